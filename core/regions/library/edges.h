/* What happens at the two edges of a region, on its own thread and stack. Nothing here takes a lock
 * or allocates. The common case is inline, for api.c. */
#ifndef CORE_REGIONS_LIBRARY_EDGES_H
#define CORE_REGIONS_LIBRARY_EDGES_H

#include "core/regions/library/thread.h"
#include "core/regions/library/ticks.h"

#define HOT static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Begins or ends a call, whatever the thread's state. */
void edge_begin(struct thread *thread, struct node *node);
void edge_end(struct thread *thread);

void edge_pause(struct thread *thread);
void edge_resume(struct thread *thread);

/* Keeps the worst status that each reading had at the call's edges. */
void edge_keep_flaws(struct thread *thread, const struct node *node, const struct snapshot *end);

static inline void edge_update_plain(struct thread *thread)
{
    thread->is_plain =
        !thread->pauses && !thread->refused && !thread->wants_spans && !thread->has_special;
}

/* Reads the lanes after the first, and marks those that fail. `rc` is the first one's result.
 * False if the thread has lost lanes. */
bool edge_read_rest(struct thread *thread, struct snapshot *snapshot, int rc);

/* False if the thread has lost lanes. */
HOT bool read_counters(struct thread *thread, struct snapshot *snapshot)
{
    int saved_errno = *thread->errno_address;
    int rc = thread->read_first(thread->first_argument, snapshot->readings,
                                sizeof *snapshot->readings, &thread->error);
    bool is_whole = LIKELY((rc | thread->later_lanes) == 0) || edge_read_rest(thread, snapshot, rc);

    *thread->errno_address = saved_errno;
    return is_whole;
}

/* A signal's handler may call exit at any point of an edge, which then ends the open calls. So a
 * node is current only from when its start is whole until its sums begin to change. */
HOT void enter_node(struct thread *thread, struct node *node)
{
    atomic_signal_fence(memory_order_release);
    thread->current = node;
    RELAXED_STORE(node->tally->is_open, true);
}

/* A reader sees a torn sum by `calls_begun`, so plain stores do, and can be paired. */
#ifdef __SANITIZE_THREAD__
#define ADD_TO(total, amount) RELAXED_STORE(total, RELAXED_LOAD(total) + (amount))
#else
#define ADD_TO(total, amount) (*(uint64_t *)&(total) += (amount))
#endif

typedef void value_adder(const struct node *node, size_t index, const struct pmux_reading *end);

/* Adds up the call of the current node. Without `add_special`, every counter is a plain sum. */
HOT void leave_node(struct thread *thread, const struct snapshot *end, value_adder *add_special)
{
    const struct node *node = thread->current;
    struct tally_block *tally = node->tally;
    const struct pmux_reading *from = node->start->readings, *to = end->readings;
    const struct pmux_reading *last = to + thread->count;
    struct sum *sum = tally->sums;
    uint64_t calls = RELAXED_LOAD(tally->calls) + 1;
    uint32_t statuses = PMUX_MEASURED; /* which is 1, so the product is 1 only if all are */

    RELAXED_STORE(tally->calls_begun, calls);
    thread->current = node->parent;
    STORE_FENCE(memory_order_release);
    for (; to != last; sum++, from++, to++) {
        uint64_t count = to->value.u64 - from->value.u64;
        uint64_t enabled_ns = to->enabled_ns - from->enabled_ns;
        uint64_t running_ns = to->running_ns - from->running_ns;

        statuses *= from->status * to->status;
        if (add_special)
            add_special(node, (size_t)(sum - tally->sums), to);
        else
            ADD_TO(sum->value, count);
        ADD_TO(sum->enabled_ns, enabled_ns);
        ADD_TO(sum->running_ns, running_ns);
    }
    RELAXED_STORE(((struct tally_span *)sum)->last_ticks, end->ticks);
    if (!LIKELY(statuses == PMUX_MEASURED))
        edge_keep_flaws(thread, node, end);
    ADD_TO(tally->ticks, end->ticks - node->start->ticks);
    atomic_store_explicit(&tally->calls, calls, memory_order_release);
    RELAXED_STORE(tally->is_open, false);
}

/* The counters are read last here and first at the end, to count as little of pmux as can be. */
HOT bool take_start(struct thread *thread, struct snapshot *snapshot)
{
    snapshot->ticks = ticks_now();
    return read_counters(thread, snapshot);
}

HOT void take_end(struct thread *thread, struct snapshot *snapshot)
{
    read_counters(thread, snapshot);
    snapshot->ticks = ticks_now();
}

#endif
