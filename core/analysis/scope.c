#include "core/analysis/scope.h"

#include <stdlib.h>
#include <string.h>

void scope_free(struct scope *scope)
{
    FOR_EACH (subject, scope->subjects)
        for (struct tally *tally = subject->newest; tally; tally = tally->earlier)
            free(tally->amounts.items);
    free(scope->subjects.items);
    map_free(&scope->keys);
    map_free(&scope->links);
    free(scope->link_weights.items);
    arena_free(&scope->memory);
}

struct subject *scope_subject(struct scope *scope, const void *key, size_t length)
{
    int index = map_add(&scope->keys, key, length);

    if (index < 0 || index >= SUBJECT_LIMIT || !ARRAY_EXTEND(scope->subjects, (size_t)index + 1))
        return NULL;
    return &scope->subjects.items[index];
}

struct tally *scope_tally(struct scope *scope, struct subject *subject, uint32_t part, uint32_t run)
{
    struct tally *tally;

    /* Runs mostly come in order, and a new one then needs no search. */
    for (tally = run <= subject->highest_run ? subject->newest : NULL; tally && tally->part == part;
         tally = tally->earlier)
        if (tally->run == run)
            return tally;
    if (!(tally = ARENA_NEW(&scope->memory, struct tally, 1)))
        return NULL;
    if (run > subject->highest_run || (subject->newest && subject->newest->part != part))
        subject->highest_run = run;
    *tally = (struct tally){.part = part, .run = run, .earlier = subject->newest};
    return subject->newest = tally;
}

bool scope_link(struct scope *scope, struct subject *subject, const char *name, uint32_t series,
                double weight)
{
    struct link link = {name, (uint32_t)(subject - scope->subjects.items), series};
    int index = (int)subject->last_link - 1;

    if (index < 0 || (size_t)index >= scope->link_weights.count ||
        memcmp(scope->links.entries.items[index].key, &link, sizeof link) != 0) {
        index = map_add(&scope->links, &link, sizeof link);
        if (index < 0 || !ARRAY_EXTEND(scope->link_weights, (size_t)index + 1))
            return false;
        subject->last_link = (uint32_t)index + 1;
    }
    scope->link_weights.items[index] += weight;
    return true;
}

struct link scope_link_at(const struct scope *scope, size_t index)
{
    struct link link;

    memcpy(&link, scope->links.entries.items[index].key, sizeof link);
    return link;
}

void timing_add(struct timing *timing, uint64_t duration_ns, uint64_t id)
{
    double distance = (double)duration_ns - timing->mean_ns;

    if (!timing->count || duration_ns < timing->min_ns) {
        timing->min_ns = duration_ns;
        timing->shortest = id;
    }
    if (!timing->count || duration_ns > timing->max_ns) {
        timing->max_ns = duration_ns;
        timing->longest = id;
    }
    timing->mean_ns += distance / (double)++timing->count;
    timing->squares += distance * ((double)duration_ns - timing->mean_ns);
}
