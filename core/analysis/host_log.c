#include "core/analysis/host_log.h"

#include <stdlib.h>

static struct host_thread *find_thread(struct host_log *log, const struct pmux_record *record)
{
    uint32_t key[] = {record->pid, record->tid};
    int index = map_add(&log->thread_keys, key, sizeof key);

    if (index < 0 || !ARRAY_EXTEND(log->threads, (size_t)index + 1))
        return NULL;
    log->threads.items[index].pid = record->pid;
    return &log->threads.items[index];
}

const struct host_thread *main_thread_of(const struct host_log *log,
                                         const struct host_thread *thread)
{
    uint32_t key[] = {thread->pid, thread->pid};
    int index = map_find(&log->thread_keys, key, sizeof key);

    return index < 0 ? thread : &log->threads.items[index];
}

/* Until it is settled, a range's `parent` is its place in the order of arrival. */
bool host_log_add_range(struct host_log *log, const struct pmux_record *span, uint32_t name)
{
    struct host_thread *thread = find_thread(log, span);

    log->has_ranges = true;
    return thread && ARRAY_PUSH(thread->ranges, (struct range){{span->begin_ns, span->end_ns},
                                                               name,
                                                               (uint32_t)thread->ranges.count});
}

bool host_log_add_call(struct host_log *log, const struct pmux_record *call)
{
    struct period time = {call->begin_ns, call->end_ns};
    struct host_thread *thread;

    if (call->flags & PMUX_CALL_ALLOCATES)
        return periods_add(&log->allocating, time);
    if (!(call->flags & PMUX_CALL_SYNCHRONIZES))
        return true;
    thread = find_thread(log, call);
    return thread && periods_add(&thread->synchronizing, time);
}

struct launched *host_log_add_launch(struct host_log *log, const struct pmux_record *record)
{
    const struct host_thread *thread = find_thread(log, record);

    log->has_launch_times |= record->launch_ns != 0;
    if (!thread ||
        !ARRAY_PUSH(log->launches,
                    (struct launched){.time = {record->begin_ns, record->end_ns},
                                      .launch_ns = record->launch_ns,
                                      .id = record->id,
                                      .thread = (uint32_t)(thread - log->threads.items)}))
        return NULL;
    return &log->launches.items[log->launches.count - 1];
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int outermost_first(const void *left, const void *right)
{
    const struct range *a = left, *b = right;

    if (a->time.begin_ns != b->time.begin_ns)
        return compare(a->time.begin_ns, b->time.begin_ns);
    if (a->time.end_ns != b->time.end_ns)
        return compare(b->time.end_ns, a->time.end_ns);
    return compare(a->parent, b->parent);
}

static int by_start(const void *left, const void *right)
{
    const struct launched *a = left, *b = right;
    int order = compare(a->time.begin_ns, b->time.begin_ns);

    return order ? order : compare(a->launch_ns, b->launch_ns);
}

/* Ranges that are too deep are dropped, since every search may climb through all the rest. */
static void nest_ranges(struct host_log *log, struct host_thread *thread)
{
    struct range *ranges = thread->ranges.items;
    uint32_t open[RANGE_DEPTH_LIMIT], kept = 0;
    size_t depth = 0;

    if (thread->ranges.count)
        qsort(ranges, thread->ranges.count, sizeof *ranges, outermost_first);
    FOR_EACH (range, thread->ranges) {
        while (depth && ranges[open[depth - 1]].time.end_ns <= range->time.begin_ns)
            depth--;
        if (depth == RANGE_DEPTH_LIMIT) {
            log->is_too_deep = true;
            continue;
        }
        ranges[kept] = (struct range){range->time, range->name, depth ? open[depth - 1] + 1 : 0};
        open[depth++] = kept++;
    }
    thread->ranges.count = kept;
}

void host_log_settle(struct host_log *log)
{
    FOR_EACH (thread, log->threads) {
        nest_ranges(log, thread);
        periods_settle(&thread->synchronizing);
    }
    periods_settle(&log->allocating);
    if (log->launches.count)
        qsort(log->launches.items, log->launches.count, sizeof *log->launches.items, by_start);
}

const struct range *range_at(const struct host_thread *thread, uint64_t time_ns, uint64_t *until_ns)
{
    size_t low = 0, high = thread->ranges.count;
    const struct range *range;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (thread->ranges.items[middle].time.begin_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    if (low < thread->ranges.count)
        *until_ns = earlier_of(*until_ns, thread->ranges.items[low].time.begin_ns);
    range = low ? &thread->ranges.items[low - 1] : NULL;
    while (range && range->time.end_ns <= time_ns)
        range = range_parent(thread, range);
    if (range)
        *until_ns = earlier_of(*until_ns, range->time.end_ns);
    return range;
}

void host_log_free(struct host_log *log)
{
    FOR_EACH (thread, log->threads) {
        free(thread->ranges.items);
        free(thread->synchronizing.items);
    }
    free(log->threads.items);
    free(log->launches.items);
    free(log->allocating.items);
    map_free(&log->thread_keys);
    *log = (struct host_log){0};
}
