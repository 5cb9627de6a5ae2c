/* A set is one group of perf events, and an account for the figures that they cannot give. */
#include "lib/perf_event/set.h"
#include "backends/linux/internal.h"

#include <stdlib.h>
#include <string.h>

struct slot {
    int event;           /* its place among the perf events, or -1 */
    enum figure figure;  /* used in the event's stead, or FIGURE_NONE */
    const char *refusal; /* why it has no event */
};

struct set {
    void *events;
    struct account *account; /* NULL if no figure is needed */
    bool is_all_events;
    bool has_begun, is_running, at_exec;
    uint32_t wanted;
    struct tally base;  /* the account at the last start */
    struct tally kept;  /* the totals at the last stop */
    struct tally shown; /* the totals as last read */
    struct pmux_reading *event_readings;
    size_t count;
    struct slot slots[];
};

static int open_events(struct set *set, const struct pmux_group *group,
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
        bool is_event = perf_counter_of(group->counters[i])->attr.type != ACCOUNT_ONLY;

        set->slots[i].event = is_event ? (int)events.counter_count : -1;
        if (is_event)
            counters[events.counter_count++] = group->counters[i];
    }
    if (events.counter_count)
        rc = perf_set_create(NULL, &events, target, &set->events, error);
    free(counters);
    return rc;
}

static void note_fallback(struct instance *instance, const char *refusal)
{
    if (!__atomic_exchange_n(&instance->noted_fallback, true, __ATOMIC_RELAXED))
        host_log(instance->host, PMUX_LEVEL_INFO,
                 "times, faults and switches come from rusage and /proc, because %s", refusal);
}

static void assign_figure(struct instance *instance, struct set *set, struct slot *slot,
                          const struct perf_counter *counter, const struct pmux_target *target)
{
    bool is_task = target->kind < PMUX_TARGET_CPU;
    const char *why_not;
    uint32_t possible = figures_for(target->kind, &why_not);

    if (is_task && target->flags & PMUX_TARGET_ON_CPU) {
        possible = 0;
        why_not = "the kernel does not keep this for each CPU";
    }
    if (slot->event >= 0) {
        /* A clock event on a whole CPU counts its idle time too, which no figure does. */
        if (!(slot->refusal = perf_set_refusal(set->events, (size_t)slot->event)) || !is_task)
            return;
    } else {
        slot->refusal = counter->base.unavailable ? counter->base.unavailable : why_not;
    }
    if (counter->base.unavailable || !(possible & FIGURE_BIT(figure_of(counter))))
        return;
    slot->figure = figure_of(counter);
    set->wanted |= FIGURE_BIT(slot->figure);
    if (slot->event >= 0 && !(counter->flags & PERF_COUNTER_KERNEL_ONLY))
        note_fallback(instance, slot->refusal);
}

static struct account *open_account(const struct instance *instance,
                                    const struct pmux_target *target, uint32_t wanted)
{
    switch (target->kind) {
    case PMUX_TARGET_THREAD:
        return account_of_thread(target->pid, wanted);
    case PMUX_TARGET_CPU:
        return account_of_cpu(instance->host, target->cpu);
    case PMUX_TARGET_CGROUP:
        return account_of_cgroup(target->cgroup);
    default:
        return account_of_family(target, wanted);
    }
}

int set_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
               void **out, struct pmux_error *error)
{
    struct set *set;
    int rc = perf_target_check(target, error);

    if (rc < 0)
        return rc;
    if (!(set = calloc(1, sizeof *set + group->counter_count * sizeof *set->slots)))
        return fail_memory(error);
    set->count = group->counter_count;
    set->at_exec = target->kind == PMUX_TARGET_COMMAND && target->flags & PMUX_TARGET_AT_EXEC;
    rc = open_events(set, group, target, error);
    set->is_all_events = set->events;
    for (size_t i = 0; i < set->count && rc == 0; i++) {
        assign_figure(self, set, &set->slots[i], perf_counter_of(group->counters[i]), target);
        set->is_all_events &= set->slots[i].event >= 0 && !set->slots[i].figure;
    }
    if (rc == 0 && set->wanted && !(set->account = open_account(self, target, set->wanted)))
        rc = fail_memory(error);
    if (rc < 0)
        set_destroy(set);
    else
        *out = set;
    return rc;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* The kernel learns the mode only at its timer ticks, but knows the sum exactly. So the sum is
 * divided in the ticks' proportion, in such a way that neither part ever steps back. */
static void divide_cpu_time(int64_t value[FIGURE_COUNT], const struct tally *lifetime,
                            const int64_t shown[FIGURE_COUNT])
{
    const int64_t *ticks =
        value[FIGURE_USER_NS] > 0 || value[FIGURE_SYSTEM_NS] > 0 ? value : lifetime->value;
    /* Integers, since the floating-point flags may be those of a program with regions. */
    __int128 user = clamp(ticks[FIGURE_USER_NS], 0, INT64_MAX);
    __int128 system = clamp(ticks[FIGURE_SYSTEM_NS], 0, INT64_MAX);
    int64_t total_ns = clamp(value[FIGURE_CPU_NS], shown[FIGURE_CPU_NS], INT64_MAX);
    int64_t system_ns = system > 0 ? (int64_t)(total_ns * system / (user + system)) : 0;

    value[FIGURE_SYSTEM_NS] =
        clamp(system_ns, shown[FIGURE_SYSTEM_NS], total_ns - shown[FIGURE_USER_NS]);
    value[FIGURE_USER_NS] = total_ns - value[FIGURE_SYSTEM_NS];
}

static void update_shown(struct set *set)
{
    struct tally now = {0}, *shown = &set->shown;
    int64_t value[FIGURE_COUNT];

    set->account->sample(set->account, &now);
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        value[figure] = set->kept.value[figure] + now.value[figure] - set->base.value[figure];
    value[FIGURE_PEAK_RSS] = now.value[FIGURE_PEAK_RSS];
    if (set->wanted & FIGURES_CPU)
        divide_cpu_time(value, &now, shown->value);
    shown->missing = now.missing | set->base.missing;
    shown->estimated = now.estimated;
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        bool lacks_base = set->base.missing & FIGURE_BIT(figure);

        shown->reason[figure] = lacks_base ? set->base.reason[figure] : now.reason[figure];
        if (!(shown->missing & FIGURE_BIT(figure)) && value[figure] > shown->value[figure])
            shown->value[figure] = value[figure];
    }
}

int set_start(void *handle, struct pmux_error *error)
{
    struct set *set = handle;
    struct account *account = set->account;

    if (account && !set->is_running) {
        if (!set->has_begun && account->begin)
            account->begin(account);
        /* A command that is yet to exec has nothing to subtract. */
        set->base = (struct tally){0};
        if (set->has_begun || !set->at_exec)
            account->sample(account, &set->base);
        set->has_begun = set->is_running = true;
    }
    return set->events ? perf_set_start(set->events, error) : 0;
}

static void fill(const struct set *set, const struct slot *slot, struct pmux_reading *reading)
{
    const struct tally *shown = &set->shown;
    struct pmux_reading result = {.reason = slot->refusal};
    uint32_t bit = FIGURE_BIT(slot->figure);

    if (slot->figure && !(shown->missing & bit)) {
        result.value.u64 = (uint64_t)shown->value[slot->figure];
        result.status = shown->estimated & bit ? PMUX_ESTIMATED : PMUX_MEASURED;
        result.reason = shown->reason[slot->figure];
    } else if (slot->event >= 0) {
        result = set->event_readings[slot->event];
    } else if (slot->figure) {
        result.reason = shown->reason[slot->figure];
    }
    result.series = reading->series;
    *reading = result;
}

int set_read(void *handle, struct pmux_reading *readings, size_t stride, struct pmux_error *error)
{
    struct set *set = handle;
    int rc = 0;

    if (set->is_all_events)
        return perf_set_read(set->events, readings, stride, error);
    if (set->events)
        rc = perf_set_read(set->events, set->event_readings, sizeof *set->event_readings, error);
    if (set->is_running)
        update_shown(set);
    for (size_t i = 0; i < set->count; i++)
        fill(set, &set->slots[i], PMUX_AT(struct pmux_reading, readings, stride, i));
    return rc;
}

int set_stop(void *handle, struct pmux_error *error)
{
    struct set *set = handle;
    int rc = set->events ? perf_set_stop(set->events, error) : 0;

    if (set->is_running) {
        update_shown(set);
        set->kept = set->shown;
        set->is_running = false;
    }
    return rc;
}

void set_destroy(void *handle)
{
    struct set *set = handle;

    if (set->account)
        set->account->destroy(set->account);
    perf_set_destroy(set->events);
    free(set->event_readings);
    free(set);
}
