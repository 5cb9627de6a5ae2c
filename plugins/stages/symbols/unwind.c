#include "plugins/stages/symbols/unwind.h"

#include <string.h>

enum { GOES_ON = UNWOUND_CUT + 1 };

struct walk {
    struct unwinding *unwinding;
    const struct machine *machine;
    struct registers registers;
    uint64_t pc;
    bool is_return;
    bool lacks_stack_pointer; /* a frame pointer on arm64 does not tell where its frame ends */
    size_t certain_steps;     /* 0, or the number before the first that rests on a guess */
};

/* GOES_ON if the address is code. The first step is taken even if it is not. */
static int add_step(struct unwinding *unwinding, struct step step)
{
    step.site =
        processes_site(unwinding->processes, unwinding->process, step.address - step.is_return);
    if (!step.site)
        return -ENOMEM;
    if (unwinding->steps->count == STEP_LIMIT ||
        (unwinding->steps->count && step.site->module == unwinding->processes->unmapped))
        return UNWOUND_CUT;
    return ARRAY_PUSH(*unwinding->steps, step) ? GOES_ON : -ENOMEM;
}

static struct step *last_step(const struct unwinding *unwinding)
{
    return &unwinding->steps->items[unwinding->steps->count - 1];
}

static void set_register(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

/* CPython's trampolines on x86 keep no frame pointer before 3.14. */
static const struct rule *choose_rule(const struct walk *walk)
{
    const struct step *step = last_step(walk->unwinding);
    uint64_t frame_pointer = 0;

    if (step->site->rule)
        return step->site->rule;
    registers_get(&walk->registers, walk->machine->frame_pointer, &frame_pointer);
    if (walk->machine->number == EM_X86_64 && step->site->module->kind == MODULE_ANONYMOUS &&
        step->is_return && step[-1].site->is_python && frame_pointer != step->stack_pointer)
        return rule_for_python_trampoline();
    return rule_for_frame_pointer(walk->machine);
}

static bool find_cfa(struct walk *walk, const struct rule *rule, uint64_t *cfa)
{
    const struct machine *machine = walk->machine;
    const struct step *step = last_step(walk->unwinding);
    uint64_t base;
    bool is_value;

    if (rule->cfa_expression.count)
        return expression_evaluate(rule->cfa_expression, &walk->registers, &walk->unwinding->stack,
                                   0, cfa, &is_value);
    if (walk->lacks_stack_pointer && rule_keeps_frame_pointer(rule, machine) &&
        registers_get(&walk->registers, machine->frame_pointer, &base)) {
        *cfa = base - (uint64_t)(int64_t)rule_find_saved(rule, machine->frame_pointer)->offset;
        return true;
    }
    if (registers_get(&walk->registers, rule->cfa_register, &base)) {
        *cfa = base + (uint64_t)(int64_t)rule->cfa_offset;
        return true;
    }
    if (machine->number != EM_X86_64 || rule->cfa_register != machine->frame_pointer ||
        rule != step->site->rule || !prologue_frame_size(step->site, &base))
        return false;
    if (!walk->certain_steps)
        walk->certain_steps = walk->unwinding->steps->count;
    *cfa = step->stack_pointer + base;
    return true;
}

static bool is_past_copy(const struct stack_copy *stack, uint64_t address)
{
    return address >= stack->address && address - stack->address + sizeof address > stack->size;
}

/* In an epilogue, rules still point at registers that were popped, and so have their values back.
 */
static bool restore(const struct walk *walk, const struct saved_register *saved, uint64_t cfa,
                    uint64_t *value)
{
    const struct stack_copy *stack = &walk->unwinding->stack;
    bool is_value = false;

    *value = cfa + (uint64_t)(int64_t)saved->offset;
    if (saved->expression.count &&
        !expression_evaluate(saved->expression, &walk->registers, stack, cfa, value, &is_value))
        return false;
    if (is_value)
        return true;
    if (!walk->is_return && *value < last_step(walk->unwinding)->stack_pointer)
        return registers_get(&walk->registers, saved->number, value);
    return stack_read(stack, *value, value);
}

static int leave_frame(struct walk *walk)
{
    const struct machine *machine = walk->machine;
    const struct step *step = last_step(walk->unwinding);
    const struct rule *rule = choose_rule(walk);
    struct registers caller = walk->registers;
    uint64_t cfa, value, pc;

    if (rule->is_outermost)
        return UNWOUND_WHOLE;
    if (machine->number == EM_X86_64) /* a linkage table's rule asks where in an entry it is */
        set_register(&walk->registers, machine->return_address, walk->pc);
    if (!find_cfa(walk, rule, &cfa))
        return UNWOUND_CUT;
    /* Only a function that has made no call can be without a frame. */
    if (!rule->is_signal && (cfa < step->stack_pointer + walk->is_return || cfa % sizeof cfa))
        return UNWOUND_CUT;
    set_register(&caller, machine->stack_pointer, cfa);
    if (walk->is_return || machine->number == EM_X86_64)
        caller.known &= ~(UINT64_C(1) << machine->return_address);
    for (size_t i = 0; i < rule->saved_count; i++) {
        caller.known &= ~(UINT64_C(1) << rule->saved[i].number);
        if (restore(walk, &rule->saved[i], cfa, &value))
            set_register(&caller, rule->saved[i].number, value);
    }
    if (!registers_get(&caller, rule->return_register, &pc)) {
        if (!is_past_copy(&walk->unwinding->stack, cfa))
            return UNWOUND_CUT;
        walk->unwinding->frame_end = rule == step->site->rule ? cfa : 0;
        return UNWOUND_TO_END_OF_COPY;
    }
    walk->registers = caller;
    walk->pc = pc & machine->address_mask;
    walk->is_return = !rule->is_signal;
    walk->lacks_stack_pointer = machine->number == EM_AARCH64 && rule != step->site->rule;
    return GOES_ON;
}

static bool keeps_frame_pointer(const struct site *site)
{
    return !site->rule || rule_keeps_frame_pointer(site->rule, site->module->machine);
}

/* Where the kernel's chain passed the walk's last frame, or 0 if it did not. */
static size_t find_in_chain(const struct walk *walk)
{
    const struct unwinding *unwinding = walk->unwinding;
    unsigned number = walk->machine->frame_pointer;
    uint64_t pointer = unwinding->user->registers[number], wanted;

    if (!registers_get(&walk->registers, number, &wanted) ||
        !(unwinding->user->known >> number & 1))
        return 0;
    for (size_t i = 1; i < unwinding->chain_length; i++)
        if (pointer == wanted)
            return i;
        else if (!stack_read(&unwinding->stack, pointer, &pointer))
            break;
    return 0;
}

/* Past the end of the copy, the chain is right for as long as each function keeps a frame pointer.
 */
static int continue_with_chain(const struct walk *walk)
{
    struct unwinding *unwinding = walk->unwinding;
    size_t before = unwinding->steps->count;
    int rc = GOES_ON;

    for (size_t i = find_in_chain(walk); i && i < unwinding->chain_length && rc == GOES_ON &&
                                         keeps_frame_pointer(last_step(unwinding)->site);
         i++)
        rc = add_step(unwinding, (struct step){.address = unwinding->chain[i], .is_return = true});
    if (rc < 0)
        return rc;
    return unwinding->steps->count == before ? UNWOUND_TO_END_OF_COPY : UNWOUND_CUT;
}

static bool has_reached_entry(const struct unwinding *unwinding)
{
    const struct site *site = last_step(unwinding)->site;

    return site->is_entry || (site->rule && site->rule->is_outermost);
}

static int walk_copy(struct unwinding *unwinding, const struct machine *machine)
{
    const struct pmux_user_state *user = unwinding->user;
    struct walk walk = {.unwinding = unwinding, .machine = machine, .pc = user->pc};
    int rc = GOES_ON;

    walk.registers.known = user->known & UINT32_MAX;
    memcpy(walk.registers.values, user->registers, sizeof user->registers);
    unwinding->stack = (struct stack_copy){user->registers[machine->stack_pointer],
                                           user->stack ? user->stack_size : 0, user->stack};
    while (rc == GOES_ON) {
        rc = add_step(unwinding,
                      (struct step){.address = walk.pc,
                                    .stack_pointer = walk.registers.values[machine->stack_pointer],
                                    .is_return = walk.is_return});
        if (rc == GOES_ON)
            rc = leave_frame(&walk);
    }
    if (rc == UNWOUND_TO_END_OF_COPY)
        rc = continue_with_chain(&walk);
    if (rc < 0 || has_reached_entry(unwinding))
        return rc < 0 ? rc : UNWOUND_WHOLE;
    if (!walk.certain_steps)
        return rc;
    unwinding->steps->count = walk.certain_steps;
    return UNWOUND_CUT;
}

/* The chain passes over the caller of a function that keeps no frame pointer. */
static int follow_chain(struct unwinding *unwinding)
{
    bool has_gap = false;
    int rc = GOES_ON;

    for (size_t i = 0; i < unwinding->chain_length && rc == GOES_ON; i++) {
        if (i > 0 && !has_reached_entry(unwinding))
            has_gap |= !keeps_frame_pointer(last_step(unwinding)->site);
        rc = add_step(unwinding, (struct step){.address = unwinding->chain[i], .is_return = i > 0});
    }
    if (rc < 0)
        return rc;
    if (!unwinding->steps->count || has_gap)
        return UNWOUND_CUT;
    if (has_reached_entry(unwinding))
        return UNWOUND_WHOLE;
    if (last_step(unwinding)->site->module->lack == LACKS_FILE &&
        unwinding->steps->count == unwinding->chain_length && !unwinding->user)
        return UNWOUND_UNSURE;
    return UNWOUND_CUT;
}

int unwind(struct unwinding *unwinding)
{
    const struct pmux_user_state *user = unwinding->user;
    const struct machine *machine = user ? machine_find(user->machine) : NULL;

    unwinding->steps->count = 0;
    if (machine && user->known >> machine->stack_pointer & 1)
        return walk_copy(unwinding, machine);
    if (user && !unwinding->chain_length) {
        unwinding->chain = &user->pc;
        unwinding->chain_length = 1;
    }
    return follow_chain(unwinding);
}
