/* The perf events of a set. */
#include "backends/linux/set.h"
#include "lib/perf_event/set.h"

#include <stdlib.h>

int set_open_events(struct set *set, const struct pmux_group *group,
                    const struct pmux_target *target, struct pmux_error *error)
{
    const struct pmux_counter **counters = calloc(set->count + 1, sizeof *counters);
    struct pmux_group events = {sizeof events, 0, group->device, counters};
    int rc = 0;

    set->event_readings = calloc(set->count + 1, sizeof *set->event_readings);
    if (!counters || !set->event_readings) {
        free(counters);
        return fail_memory(error);
    }
    for (size_t i = 0; i < set->count; i++) {
        bool is_event = perf_counter_of(group->counters[i])->attr.type != PERF_TYPE_NO_EVENT;

        set->slots[i].counter = group->counters[i];
        set->slots[i].event = is_event ? (int)events.counter_count : -1;
        if (is_event)
            counters[events.counter_count++] = group->counters[i];
    }
    if (events.counter_count)
        rc = perf_set_create(NULL, &events, target, &set->events, error);
    free(counters);
    return rc;
}

static bool has_same_counters(const struct set *set, const struct set *other)
{
    for (size_t i = 0; i < set->count && i < other->count; i++)
        if (set->slots[i].counter != other->slots[i].counter)
            return false;
    return set->count == other->count;
}

/* Where a figure stands in for the event of one process, it does so for all. */
static void hand_over(struct set *set, struct set *first, size_t index)
{
    struct slot *slot = &set->slots[index], *sum = &first->slots[index];

    if (slot->refusal && !sum->refusal) {
        sum->refusal = slot->refusal;
        sum->figure = slot->figure;
        first->wanted |= set->wanted;
        first->is_checked_rarely &= !first->wanted;
    }
    slot->figure = sum->figure;
    set->event_readings[slot->event] = (struct pmux_reading){
        .status = sum->refusal ? PMUX_UNAVAILABLE : PMUX_MEASURED, .reason = sum->refusal};
}

int set_pool_events(struct instance *instance, struct set *set, struct pmux_error *error)
{
    struct set *first = instance->first_set;

    if (!set->is_further) {
        instance->first_set = set;
        set->newest = &instance->first_set;
    } else if (set->events && first && first->account == set->account &&
               has_same_counters(set, first)) {
        if (!first->further_readings)
            first->further_readings = calloc(set->count, sizeof *first->further_readings);
        if (!first->further_readings || !ARRAY_PUSH(first->further_events, set->events))
            return fail_memory(error);
        set->events = NULL;
        for (size_t i = 0; i < set->count; i++)
            if (set->slots[i].event >= 0)
                hand_over(set, first, i);
    }
    return 0;
}

int set_switch_events(struct set *set, int (*change)(void *, struct pmux_error *),
                      struct pmux_error *error)
{
    int rc = set->events ? change(set->events, error) : 0;

    FOR_EACH (events, set->further_events)
        rc = rc < 0 ? rc : change(*events, error);
    return rc;
}

int set_read_events(struct set *set, struct pmux_error *error)
{
    struct pmux_reading *sums = set->event_readings, *parts = set->further_readings;
    int rc = set->events ? perf_set_read(set->events, sums, sizeof *sums, error) : 0;

    FOR_EACH (events, set->further_events) {
        if (rc < 0 || (rc = perf_set_read(*events, parts, sizeof *parts, error)) < 0)
            break;
        for (const struct slot *slot = set->slots; slot < set->slots + set->count; slot++) {
            if (slot->event >= 0 && parts[slot->event].status == PMUX_UNAVAILABLE)
                sums[slot->event] = parts[slot->event];
            else if (slot->event >= 0)
                sums[slot->event].value.u64 += parts[slot->event].value.u64;
        }
    }
    return rc;
}

void set_close_events(struct set *set)
{
    if (set->newest && *set->newest == set)
        *set->newest = NULL;
    perf_set_destroy(set->events);
    FOR_EACH (events, set->further_events)
        perf_set_destroy(*events);
    free(set->further_events.items);
    free(set->further_readings);
    free(set->event_readings);
}
