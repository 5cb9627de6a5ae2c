#include "core/analysis/periods.h"

#include <stdlib.h>

bool periods_add(struct periods *periods, struct period period)
{
    struct period *last = periods->count ? &periods->items[periods->count - 1] : NULL;

    if (last && period.begin_ns >= last->begin_ns && period.begin_ns <= last->end_ns) {
        last->end_ns = later_of(period.end_ns, last->end_ns);
        return true;
    }
    periods->unsorted |= last && period.begin_ns < last->begin_ns;
    return ARRAY_PUSH(*periods, period);
}

static int by_beginning(const void *left, const void *right)
{
    const struct period *a = left, *b = right;

    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static void join_neighbours(struct periods *periods)
{
    struct period *last = periods->items;

    for (size_t i = 1; i < periods->count; i++)
        if (periods->items[i].begin_ns <= last->end_ns)
            last->end_ns = later_of(last->end_ns, periods->items[i].end_ns);
        else
            *++last = periods->items[i];
    periods->count = (size_t)(last - periods->items) + 1;
}

void periods_settle(struct periods *periods)
{
    if (!periods->unsorted)
        return;
    qsort(periods->items, periods->count, sizeof *periods->items, by_beginning);
    join_neighbours(periods);
    periods->unsorted = false;
}

bool periods_unite(struct periods *periods, const struct periods *more)
{
    size_t own = periods->count, other = more->count;

    if (!other)
        return true;
    if (!ARRAY_RESERVE(*periods, own + other))
        return false;
    periods->count = own + other;
    for (size_t at = periods->count; other;)
        if (own && periods->items[own - 1].begin_ns > more->items[other - 1].begin_ns)
            periods->items[--at] = periods->items[--own];
        else
            periods->items[--at] = more->items[--other];
    join_neighbours(periods);
    return true;
}

void periods_clip(struct periods *periods, struct period bounds)
{
    size_t kept = 0;

    FOR_EACH (period, *periods)
        if (period->end_ns > bounds.begin_ns && period->begin_ns < bounds.end_ns)
            periods->items[kept++] = (struct period){later_of(period->begin_ns, bounds.begin_ns),
                                                     earlier_of(period->end_ns, bounds.end_ns)};
    periods->count = kept;
}

const struct period *periods_from(const struct periods *periods, uint64_t time_ns)
{
    size_t low = 0, high = periods->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (periods->items[middle].end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low < periods->count ? &periods->items[low] : NULL;
}

bool periods_meet(const struct periods *periods, struct period period)
{
    const struct period *next = periods_from(periods, period.begin_ns);

    return next && (next->begin_ns <= period.begin_ns || next->begin_ns < period.end_ns);
}

uint64_t periods_length_in(const struct periods *periods, const struct periods *bounds)
{
    uint64_t total = 0;

    FOR_EACH (bound, *bounds)
        for (const struct period *at = periods_from(periods, bound->begin_ns);
             at && at < periods->items + periods->count && at->begin_ns < bound->end_ns; at++)
            total +=
                earlier_of(at->end_ns, bound->end_ns) - later_of(at->begin_ns, bound->begin_ns);
    return total;
}
