#include "plugins/stages/symbols/rules.h"

#include "lib/support/array.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { X86_FP = 6, X86_SP = 7, X86_PC = 16, ARM64_FP = 29, ARM64_LR, ARM64_SP, ARM64_PC };

static const struct machine X86 = {EM_X86_64, X86_PC + 1, X86_SP, X86_FP, X86_PC, UINT64_MAX};
static const struct machine ARM64 = {EM_AARCH64, ARM64_SP + 1, ARM64_SP,
                                     ARM64_FP,   ARM64_LR,     (UINT64_C(1) << 48) - 1};

const struct machine *machine_find(uint32_t number)
{
    if (number == EM_X86_64)
        return &X86;
    return number == EM_AARCH64 ? &ARM64 : NULL;
}

static struct expression keep_expression(struct arena *memory, const Dwarf_Op *operations,
                                         size_t count)
{
    return (struct expression){arena_copy(memory, operations, count, sizeof *operations), count};
}

static bool fits_offset(uint64_t number)
{
    return (int64_t)number == (int32_t)number;
}

static bool read_cfa(struct arena *memory, Dwarf_Frame *frame, struct rule *rule)
{
    Dwarf_Op *operations;
    size_t count;

    if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
        return false;
    if (count == 1 && operations->atom == DW_OP_bregx && operations->number < REGISTER_LIMIT &&
        fits_offset(operations->number2)) {
        rule->cfa_register = (uint8_t)operations->number;
        rule->cfa_offset = (int32_t)operations->number2;
    } else {
        rule->cfa_register = REGISTER_LIMIT;
        rule->cfa_expression = keep_expression(memory, operations, count);
    }
    return true;
}

/* A register without a rule keeps its value: libdw's defaults call some undefined that do. */
static void read_saved(struct arena *memory, const struct machine *machine, Dwarf_Frame *frame,
                       struct rule *rule)
{
    struct saved_register all[REGISTER_LIMIT];

    for (uint8_t number = 0; number < machine->register_count; number++) {
        struct saved_register saved = {.number = number};
        Dwarf_Op room[3], *operations;
        size_t count;

        if (dwarf_frame_register(frame, number, room, &operations, &count) != 0)
            continue;
        if (count == 0 && operations && number == rule->return_register)
            rule->is_outermost = true;
        if (count == 0 || (number == machine->stack_pointer && count == 2 &&
                           operations[1].atom == DW_OP_stack_value))
            continue;
        if (count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
            operations[1].atom == DW_OP_plus_uconst && fits_offset(operations[1].number))
            saved.offset = (int32_t)operations[1].number;
        else
            saved.expression = keep_expression(memory, operations, count);
        all[rule->saved_count++] = saved;
    }
    rule->saved = arena_copy(memory, all, rule->saved_count, sizeof *all);
}

bool rule_read(struct arena *memory, const struct machine *machine, Dwarf_CFI *table,
               uint64_t address, const struct rule **rule)
{
    struct rule found = {0};
    Dwarf_Frame *frame;
    int return_register;

    if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
        return true;
    return_register = dwarf_frame_info(frame, NULL, NULL, &found.is_signal);
    found.return_register = (uint8_t)return_register;
    if (return_register >= 0 && return_register < machine->register_count &&
        read_cfa(memory, frame, &found)) {
        read_saved(memory, machine, frame, &found);
        *rule = arena_copy(memory, &found, 1, sizeof found);
    }
    free(frame);
    return !memory->failed;
}

#define RULE(base, offset, returns, ...)                                                           \
    {                                                                                              \
        .cfa_register = base, .cfa_offset = offset, .return_register = returns,                    \
        .saved = __VA_ARGS__, .saved_count = COUNT_OF(__VA_ARGS__)                                 \
    }

static const struct saved_register X86_RETURN[] = {{.number = X86_PC, .offset = -8}};

const struct rule *rule_for_frame_pointer(const struct machine *machine)
{
    static const struct saved_register x86_record[] = {{.number = X86_FP, .offset = -16},
                                                       {.number = X86_PC, .offset = -8}};
    static const struct saved_register arm64_record[] = {{.number = ARM64_FP, .offset = -16},
                                                         {.number = ARM64_LR, .offset = -8}};
    static const struct rule x86 = RULE(X86_FP, 16, X86_PC, x86_record);
    static const struct rule arm64 = RULE(ARM64_FP, 16, ARM64_LR, arm64_record);

    return machine == &X86 ? &x86 : &arm64;
}

const struct rule *rule_for_stub(const struct machine *machine)
{
    static const struct rule x86 = RULE(X86_SP, 8, X86_PC, X86_RETURN);
    static const struct rule arm64 = {.cfa_register = ARM64_SP, .return_register = ARM64_LR};

    return machine == &X86 ? &x86 : &arm64;
}

/* sub $8, %rsp; call *%rcx */
const struct rule *rule_for_python_trampoline(void)
{
    static const struct rule rule = RULE(X86_SP, 16, X86_PC, X86_RETURN);

    return &rule;
}

/* The stack holds the kernel's struct rt_sigframe, in which x0 to x30, sp and pc follow each other.
 */
const struct rule *rule_for_arm64_signal(struct arena *memory)
{
    enum { FIRST_REGISTER = 312 };
    struct saved_register *saved = ARENA_NEW(memory, struct saved_register, ARM64_PC + 1);
    struct rule rule = {.cfa_register = ARM64_SP,
                        .return_register = ARM64_PC,
                        .is_signal = true,
                        .saved = saved,
                        .saved_count = ARM64_PC + 1};

    if (!saved)
        return NULL;
    for (int i = 0; i <= ARM64_PC; i++)
        saved[i] = (struct saved_register){.number = (uint8_t)i, .offset = FIRST_REGISTER + 8 * i};
    return arena_copy(memory, &rule, 1, sizeof rule);
}

const struct saved_register *rule_find_saved(const struct rule *rule, unsigned number)
{
    for (size_t i = 0; i < rule->saved_count; i++)
        if (rule->saved[i].number == number && !rule->saved[i].expression.count)
            return &rule->saved[i];
    return NULL;
}

/* On arm64, the CFA is usually given from the stack pointer even so. */
bool rule_keeps_frame_pointer(const struct rule *rule, const struct machine *machine)
{
    const struct saved_register *pointer = rule_find_saved(rule, machine->frame_pointer);
    const struct saved_register *address = rule_find_saved(rule, rule->return_register);

    return pointer && address && address->offset - 8 == pointer->offset &&
           (machine == &ARM64 || rule->cfa_register == machine->frame_pointer);
}

bool registers_get(const struct registers *registers, uint64_t number, uint64_t *value)
{
    if (number >= REGISTER_LIMIT || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

bool stack_read(const struct stack_copy *stack, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - stack->address;

    if (offset >= stack->size || stack->size - offset < sizeof *value)
        return false;
    memcpy(value, stack->bytes + offset, sizeof *value);
    return true;
}
