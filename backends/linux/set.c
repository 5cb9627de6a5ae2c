/* A set is one group of perf events, and an account for the figures that they cannot give. */
#include "backends/linux/set.h"
#include "backends/linux/account/family.h"
#include "lib/perf_event/set.h"
#include "lib/support/clock.h"

#include <stdlib.h>
#include <string.h>

/* A command's last reading is known by its exit, but any may be a running process's last. */
enum { COMMAND_CHECK_PERIOD_NS = SECOND, PROCESS_CHECK_PERIOD_NS = 50 * MILLISECOND };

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
    figure_set possible = figures_for(instance, target->kind, &why_not);

    if (is_task && target->flags & PMUX_TARGET_ON_CPU) {
        possible = 0;
        why_not = "the kernel does not keep this for each CPU";
    }
    if (slot->event >= 0) {
        slot->twin = figure_of(counter);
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

static struct account *open_account(struct instance *instance, struct set *set,
                                    const struct pmux_target *target)
{
    struct family *family;

    switch (target->kind) {
    case PMUX_TARGET_THREAD:
        return account_of_thread(target->pid, set->wanted, instance->board);
    case PMUX_TARGET_CPU:
        return account_of_cpu(instance->host, target->cpu);
    case PMUX_TARGET_CGROUP:
        return account_of_cgroup(target->cgroup);
    default:
        set->is_family = true;
        set->host = instance->host;
        family = family_join(&instance->family, instance->host, target, set->wanted, NULL,
                             &set->is_further);
        return family ? &family->account : NULL;
    }
}

static bool has_twin_to_check(const struct set *set, const struct pmux_target *target)
{
    if ((target->kind != PMUX_TARGET_COMMAND && target->kind != PMUX_TARGET_PROCESS) ||
        target->flags & PMUX_TARGET_ON_CPU)
        return false;
    for (size_t i = 0; i < set->count; i++)
        if (twins_are_compared(&set->slots[i]))
            return true;
    return false;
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
    rc = set_open_events(set, group, target, error);
    set->is_all_events = set->events;
    for (size_t i = 0; i < set->count && rc == 0; i++) {
        assign_figure(self, set, &set->slots[i], perf_counter_of(group->counters[i]), target);
        set->is_all_events &= set->slots[i].event >= 0 && !set->slots[i].figure;
    }
    set->is_checked_rarely = !set->wanted && has_twin_to_check(set, target);
    set->is_all_events &= !set->is_checked_rarely;
    if (rc == 0 && (set->wanted || set->is_checked_rarely) &&
        !(set->account = open_account(self, set, target)))
        rc = fail_memory(error);
    if (rc == 0 && set->is_family)
        rc = set_pool_events(self, set, error);
    if (rc < 0)
        set_destroy(set);
    else
        *out = set;
    return rc;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : lesser(value, high);
}

/* The kernel learns the mode only at its timer ticks, but knows the sum exactly. So the sum is
 * divided in the ticks' proportion, in such a way that neither part ever steps back. */
static void divide_cpu_time(int64_t value[FIGURE_COUNT], const struct figures *lifetime,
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
    struct figures now = {0}, *shown = &set->shown;
    figure_set used = set->wanted | FIGURES_CPU | (set->is_family ? FIGURES_ALL : 0);
    int64_t value[FIGURE_COUNT];

    if (used & FIGURES_WAITS)
        used |= FIGURES_COVERAGE;
    if (set->is_further)
        family_tell_missing((struct family *)set->account, &now);
    else
        set->account->sample(set->account, &now);
    FOR_EACH_FIGURE (figure, used)
        value[figure] = set->kept.value[figure] + now.value[figure] - set->base.value[figure];
    value[FIGURE_PEAK_RSS] = now.value[FIGURE_PEAK_RSS];
    if (set->wanted & FIGURES_CPU)
        divide_cpu_time(value, &now, shown->value);
    shown->missing = now.missing | set->base.missing;
    shown->estimated = now.estimated;
    shown->clock_slack_ns = now.clock_slack_ns;
    shown->blur_ns = set->base.blur_ns;
    shown->is_at_rest = now.is_at_rest;
    shown->clock_ran_ahead = now.clock_ran_ahead;
    shown->events_fell_short = now.events_fell_short;
    FOR_EACH_FIGURE (figure, used & (shown->missing | shown->estimated)) {
        bool lacks_base = set->base.missing & FIGURE_BIT(figure);

        shown->reason[figure] = lacks_base ? set->base.reason[figure] : now.reason[figure];
        shown->unseen[figure] = now.unseen[figure];
    }
    FOR_EACH_FIGURE (figure, used & ~shown->missing)
        shown->value[figure] = greater(shown->value[figure], value[figure]);
}

/* The account is read last here and first in set_read, since a process's thousands of events take
 * long, and it must not count more than the time between the two. */
int set_start(void *handle, struct pmux_error *error)
{
    struct set *set = handle;
    struct account *account = set->account;
    int rc = set_switch_events(set, perf_set_start, error);

    if (account && !set->is_running) {
        set->base = (struct figures){0};
        if (!set->is_further && (set->has_begun || !set->at_exec || !account->counts_from_exec))
            account->sample(account, &set->base);
        /* How many of its faults a command has taken on its way to the exec is a matter of luck. */
        if (set->at_exec && !set->has_begun) {
            FOR_EACH_FIGURE (figure, FIGURES_FAULTS)
                set->base.value[figure] = 0;
            set->base.blur_ns = 0;
        }
        set->has_begun = set->is_running = true;
        set->read_ns = clock_now_ns();
    }
    return rc;
}

/* Each time advances, or the core would take the counter for one that never ran. */
static void cover(struct slot *slot, uint64_t span_ns, float unseen, struct pmux_reading *reading)
{
    int64_t due_ns;

    slot->enabled_ns += span_ns;
    due_ns = (int64_t)((double)slot->enabled_ns * (1 - (double)unseen)) - (int64_t)slot->running_ns;
    slot->running_ns +=
        unseen > 0 && span_ns ? (uint64_t)clamp(due_ns, 1, (int64_t)span_ns) : span_ns;
    reading->enabled_ns = slot->enabled_ns;
    reading->running_ns = slot->running_ns;
}

/* A thread has only the waits that were seen, and the core scales them up in each region. */
static void cover_waits(const struct figures *shown, struct pmux_reading *reading)
{
    reading->enabled_ns = (uint64_t)shown->value[FIGURE_DIVIDED_NS];
    reading->running_ns = (uint64_t)shown->value[FIGURE_SEEN_NS];
}

static void fill(struct set *set, struct slot *slot, uint64_t span_ns, struct pmux_reading *reading)
{
    const struct figures *shown = &set->shown;
    struct pmux_reading result = {.reason = slot->refusal};
    figure_set bit = FIGURE_BIT(slot->figure);

    if (slot->figure && !(shown->missing & bit)) {
        bool is_estimated = shown->estimated & bit;

        result.value.u64 = (uint64_t)shown->value[slot->figure];
        result.status = is_estimated ? PMUX_ESTIMATED : PMUX_MEASURED;
        result.reason = is_estimated ? shown->reason[slot->figure] : NULL;
        if (set->is_family && slot->event < 0)
            cover(slot, span_ns, is_estimated ? shown->unseen[slot->figure] : 0, &result);
        else if (bit & FIGURES_WAITS)
            cover_waits(shown, &result);
    } else if (slot->event >= 0) {
        result = set->event_readings[slot->event];
        if (shown->events_fell_short)
            twins_make_up(set, slot, &result);
        if (shown->clock_ran_ahead && slot->twin == FIGURE_CPU_NS &&
            result.status == PMUX_MEASURED) {
            result.status = PMUX_ESTIMATED;
            result.reason = CLOCK_RAN_AHEAD;
        }
    } else if (slot->figure) {
        result.reason = shown->reason[slot->figure];
    }
    result.series = reading->series;
    *reading = result;
}

/* Reading /proc takes longer than a short interval's events do. */
static bool is_account_due(struct set *set, uint64_t now_ns)
{
    if (set->is_checked_rarely) {
        const struct processes *processes = &((const struct family *)set->account)->processes;
        uint64_t period_ns = processes->command ? COMMAND_CHECK_PERIOD_NS : PROCESS_CHECK_PERIOD_NS;

        if (set->was_read && now_ns - set->checked_ns < period_ns &&
            !processes_has_command_exited(processes, NULL))
            return false;
    }
    set->checked_ns = now_ns;
    return true;
}

static bool is_polled(const struct set *set)
{
    return set->is_family && !set->is_checked_rarely &&
           !((const struct family *)set->account)->has_records;
}

/* Without records nothing says that the program is at rest, so events are read on both sides. */
static void note_counts_before(struct set *set)
{
    struct pmux_error ignored;

    if (set_read_events(set, &ignored) < 0)
        return;
    for (struct slot *slot = set->slots; slot < set->slots + set->count; slot++)
        if (slot->event >= 0)
            slot->count_before = (int64_t)set->event_readings[slot->event].value.u64;
}

int set_read(void *handle, struct pmux_reading *readings, size_t stride, struct pmux_error *error)
{
    struct set *set = handle;
    uint64_t span_ns = 0, began_ns;
    bool is_due;
    int rc;

    if (set->is_all_events)
        return perf_set_read(set->events, readings, stride, error);
    began_ns = set->is_family ? clock_now_ns() : 0;
    is_due = is_account_due(set, began_ns);
    if (set->is_running && is_polled(set))
        note_counts_before(set);
    if (set->is_running && is_due)
        update_shown(set);
    rc = set_read_events(set, error);
    if (set->is_family && set->is_running) {
        span_ns = clock_now_ns() - set->read_ns;
        set->read_ns += span_ns;
    }
    if (set->is_family && !set->is_further && is_due)
        twins_compare(set, (int64_t)(clock_now_ns() - began_ns));
    for (size_t i = 0; i < set->count; i++)
        fill(set, &set->slots[i], span_ns, PMUX_AT(struct pmux_reading, readings, stride, i));
    return rc;
}

int set_stop(void *handle, struct pmux_error *error)
{
    struct set *set = handle;
    int rc = set_switch_events(set, perf_set_stop, error);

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
    set_close_events(set);
    free(set);
}
