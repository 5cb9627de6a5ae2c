#include "plugins/stages/symbols/naming.h"

#include "lib/support/stride.h"

#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { STARTING_FRAMES = 3 }; /* of the C library, below main; nobody misses their names */

static bool in_kernel(const struct pmux_frame *frame)
{
    return frame->module && strcmp(frame->module, PMUX_MODULE_KERNEL) == 0;
}

static bool add_frames(struct naming *naming, const struct step *step, bool is_of_interest)
{
    const struct site *site = step->site;
    struct module *module = site->module;

    if (!ARRAY_RESERVE(naming->frames, naming->frames.count + site->frame_count))
        return false;
    for (uint32_t i = 0; i < site->frame_count; i++) {
        struct pmux_frame *frame = &naming->frames.items[naming->frames.count++];

        *frame = site->frames[i];
        frame->address = step->address;
        if (module->kind == MODULE_ANONYMOUS) {
            frame->function = NULL;
            frame->flags = step->is_return ? FRAME_RETURNS : 0;
            naming->has_jit_frames = true;
        }
    }
    if (is_of_interest && (site->has_no_symbol || site == &module->nowhere))
        module->unnamed_frames++;
    return true;
}

/* One that has its name, or that lies in the kernel, or that stands among such frames. */
static bool add_given(struct naming *naming, const struct process *process, size_t index)
{
    const struct pmux_frame *frame = &naming->given.items[index];
    struct step step = {.address = frame->address};

    if (frame->function)
        return ARRAY_PUSH(naming->frames, *frame);
    step.is_return = index > 0 && in_kernel(frame) == in_kernel(frame - 1);
    step.site = in_kernel(frame)
                    ? module_site(naming->processes.kernel, step.address - step.is_return)
                    : processes_site(&naming->processes, process, step.address - step.is_return);
    return step.site && add_frames(naming, &step, true);
}

/* Returns how many frames come before the chain of bare addresses in user mode, or -ENOMEM. */
static ssize_t read_given(struct naming *naming, const struct pmux_record *record)
{
    size_t count = record->frame_count, first = 0;

    if (!ARRAY_RESERVE(naming->given, count) || !ARRAY_RESERVE(naming->chain, count))
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        struct pmux_frame *frame = &naming->given.items[i];

        stride_copy(frame, sizeof *frame, record->frames, record->frame_stride, i);
        if (!frame->function && frame->module && !in_kernel(frame) && !frame->address)
            frame->function = PMUX_UNKNOWN;
        if (frame->function || in_kernel(frame))
            first = i + 1;
    }
    naming->chain.count = count - first;
    for (size_t i = first; i < count; i++)
        naming->chain.items[i - first] = naming->given.items[i].address;
    return (ssize_t)first;
}

/* The kernel's copy stops at a page that was never touched, as in a large buffer that is hardly
 * used. Reading a byte of each maps the zero page there, and later copies pass. False if the copy
 * ended for another reason. */
static bool fill_hole(const struct naming *naming, const struct pmux_record *record,
                      const struct unwinding *cut)
{
    uint64_t page = (uint64_t)getpagesize(), address = cut->stack.address + cut->stack.size;
    struct iovec pages[LONGEST_COPY / 4096];
    char bytes[COUNT_OF(pages)];
    size_t count = 0;

    if (address % page)
        return false;
    if (naming->processes.origin.is_imported || record->kind != PMUX_RECORD_SAMPLE)
        return true;
    for (; address < cut->frame_end && address < cut->stack.address + LONGEST_COPY; address += page)
        pages[count++] = (struct iovec){(void *)(uintptr_t)address, 1};
    process_vm_readv((pid_t)record->tid, &(struct iovec){bytes, count}, 1, pages, count, 0);
    return true;
}

static int consult_history(struct naming *naming, const struct pmux_record *record,
                           struct unwinding *unwinding, int unwound)
{
    if (!unwinding->stack.size)
        return unwound;
    naming->copies++;
    if (unwound == UNWOUND_WHOLE && !history_remember(&naming->history, record->tid, unwinding))
        return -ENOMEM;
    if (unwound != UNWOUND_TO_END_OF_COPY)
        return unwound;
    unwound = history_complete(&naming->history, record->tid, unwinding);
    if (unwound != UNWOUND_CUT || !unwinding->frame_end || fill_hole(naming, record, unwinding))
        return unwound;
    naming->short_copies++;
    if (unwinding->stack.size > naming->longest_copy)
        naming->longest_copy = unwinding->stack.size;
    return unwound;
}

/* With a trampoline for each Python function, the interpreter's caller is anonymous code. */
static void look_for_python(struct naming *naming)
{
    for (size_t i = 0; i + 1 < naming->steps.count; i++)
        if (naming->steps.items[i].site->is_python) {
            naming->has_bare_python = true;
            naming->has_named_python |=
                naming->steps.items[i + 1].site->module->kind == MODULE_ANONYMOUS;
        }
}

/* Returns an enum unwound. */
static int add_user_frames(struct naming *naming, const struct process *process,
                           const struct pmux_record *record, bool starts_in_user)
{
    struct pmux_user_state user;
    struct unwinding unwinding = {.processes = &naming->processes,
                                  .process = process,
                                  .chain = naming->chain.items,
                                  .chain_length = naming->chain.count,
                                  .steps = &naming->steps};
    struct step *first;
    int unwound;

    if (record->user) {
        stride_copy(&user, sizeof user, record->user, record->user->size, 0);
        unwinding.user = &user;
    }
    if ((unwound = unwind(&unwinding)) < 0 ||
        (unwound = consult_history(naming, record, &unwinding, unwound)) < 0)
        return unwound;
    /* A precise sample's own address lies a little before that of its registers. */
    first = naming->steps.items;
    if (starts_in_user && naming->chain.count && first->address != naming->chain.items[0]) {
        first->address = naming->chain.items[0];
        if (!(first->site = processes_site(&naming->processes, process, first->address)))
            return -ENOMEM;
    }
    for (size_t i = 0; i < naming->steps.count; i++)
        if (!add_frames(naming, &first[i], i == 0 || i + STARTING_FRAMES < naming->steps.count))
            return -ENOMEM;
    look_for_python(naming);
    return unwound;
}

static int defer(struct naming *naming, struct process *process, const struct pmux_record *record,
                 size_t given_count)
{
    struct jit *jit = processes_jit(&naming->processes, process);
    struct deferred *deferred = &naming->deferred;

    /* The source's own texts are only borrowed. */
    for (size_t i = 0; i < naming->frames.count && given_count; i++) {
        struct pmux_frame *frame = &naming->frames.items[i];

        frame->function = deferred_keep_text(deferred, frame->function);
        frame->module = deferred_keep_text(deferred, frame->module);
        frame->source = deferred_keep_text(deferred, frame->source);
        frame->path = deferred_keep_text(deferred, frame->path);
    }
    return jit ? deferred_add(deferred, record, jit) : -ENOMEM;
}

int naming_take(struct naming *naming, const struct pmux_record *record)
{
    struct process *process = processes_find(&naming->processes, record->pid);
    ssize_t given_count = read_given(naming, record);
    struct pmux_record named = *record;

    if (!process || given_count < 0)
        return -ENOMEM;
    naming->records++;
    naming->frames.count = 0;
    naming->has_jit_frames = false;
    for (size_t i = 0; i < (size_t)given_count; i++)
        if (!add_given(naming, process, i))
            return -ENOMEM;
    if (record->user || naming->chain.count) {
        int unwound = add_user_frames(naming, process, record, given_count == 0);

        if (unwound < 0)
            return unwound;
        /* A lone address is no stack, unless its source says so. */
        if (record->user || naming->chain.count > 1 || record->flags & PMUX_STACK_CUT) {
            named.flags &= ~(uint32_t)PMUX_STACK_CUT;
            if (!(named.flags & PMUX_STACK_WHOLE) && unwound != UNWOUND_UNSURE)
                named.flags |= unwound == UNWOUND_WHOLE ? PMUX_STACK_WHOLE : PMUX_STACK_CUT;
        }
    }
    named.user = NULL;
    named.frames = naming->frames.items;
    named.frame_count = (uint32_t)naming->frames.count;
    named.frame_stride = sizeof *named.frames;
    if (naming->has_jit_frames)
        return defer(naming, process, &named, (size_t)given_count);
    return naming->next->record(naming->next, &named);
}

int naming_finish(struct naming *naming)
{
    int rc = deferred_flush(&naming->deferred, naming->next);

    return rc < 0 ? rc : naming_write_notes(naming);
}

void naming_free(struct naming *naming)
{
    deferred_free(&naming->deferred);
    history_free(&naming->history);
    processes_free(&naming->processes);
    free(naming->given.items);
    free(naming->frames.items);
    free(naming->chain.items);
    free(naming->steps.items);
}
