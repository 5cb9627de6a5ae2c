#include "plugins/stages/symbols/history.h"

#include <stdlib.h>
#include <string.h>

enum { USES_PER_CONFIRMATION = 8, LEAST_CONFIRMATIONS = 16, COMPARED_BYTES = 1024 };

static bool is_same_frame(const struct step *a, const struct step *b)
{
    return a->stack_pointer == b->stack_pointer && a->address == b->address && a->site == b->site;
}

static size_t doubt_bit(const struct step *step)
{
    return (size_t)((step->address * 0x9e3779b97f4a7c15u ^ step->stack_pointer) *
                        0x9e3779b97f4a7c15u >>
                    32) %
           HISTORY_DOUBT_BITS;
}

/* The two stacks differ from `shared` steps inward, so what they have in common there is doubtful.
 */
static void doubt_common_frames(struct history *history, const struct past_stack *past,
                                const step_array *steps, size_t shared)
{
    size_t older = shared, newer = steps->count - shared;

    while (older < past->steps.count && newer > 0) {
        const struct step *before = &past->steps.items[older].step, *now = &steps->items[newer - 1];

        if (now->is_return && is_same_frame(before, now))
            history->doubted[doubt_bit(now) / 8] |= (uint8_t)(1 << doubt_bit(now) % 8);
        if (before->stack_pointer >= now->stack_pointer)
            older++;
        else
            newer--;
    }
}

bool history_remember(struct history *history, uint32_t tid, const struct unwinding *whole)
{
    struct past_stack *past = &history->threads[tid % HISTORY_THREADS];
    const step_array *steps = whole->steps;
    size_t shared = 0;

    if (past->tid != tid)
        past->steps.count = 0;
    if (!ARRAY_RESERVE(past->steps, steps->count))
        return false;
    while (shared < past->steps.count && shared < steps->count &&
           is_same_frame(&past->steps.items[shared].step, &steps->items[steps->count - 1 - shared]))
        past->steps.items[shared++].credit += USES_PER_CONFIRMATION;
    doubt_common_frames(history, past, steps, shared);
    for (size_t i = shared; i < steps->count; i++)
        past->steps.items[i] = (struct past_step){.step = steps->items[steps->count - 1 - i]};
    past->steps.count = steps->count;
    past->tid = tid;
    past->address = whole->stack.address;
    past->bytes.length = 0;
    if (whole->stack.size)
        buffer_add(&past->bytes, whole->stack.bytes, whole->stack.size);
    return !past->bytes.failed;
}

static bool ends_alike(const struct past_stack *past, const struct stack_copy *copy)
{
    uint64_t start = copy->size - COMPARED_BYTES, offset = copy->address + start - past->address;

    return copy->size >= COMPARED_BYTES && offset < past->bytes.length &&
           past->bytes.length - offset >= COMPARED_BYTES &&
           memcmp(past->bytes.data + offset, copy->bytes + start, COMPARED_BYTES) == 0;
}

int history_complete(struct history *history, uint32_t tid, struct unwinding *cut)
{
    struct past_stack *past = &history->threads[tid % HISTORY_THREADS];
    const struct step *last = &cut->steps->items[cut->steps->count - 1];
    size_t index = 0;

    while (index < past->steps.count && !is_same_frame(&past->steps.items[index].step, last))
        index++;
    if (past->tid != tid || index == past->steps.count ||
        past->steps.items[index].credit < LEAST_CONFIRMATIONS * USES_PER_CONFIRMATION ||
        history->doubted[doubt_bit(last) / 8] >> doubt_bit(last) % 8 & 1 ||
        !ends_alike(past, &cut->stack))
        return UNWOUND_CUT;
    past->steps.items[index].credit--;
    while (index-- > 0)
        if (!ARRAY_PUSH(*cut->steps, past->steps.items[index].step))
            return -ENOMEM;
    return UNWOUND_WHOLE;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < HISTORY_THREADS; i++) {
        free(history->threads[i].steps.items);
        buffer_free(&history->threads[i].bytes);
    }
}
