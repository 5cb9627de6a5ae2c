/* The events of a command or of running processes, and the figures that count the same. */
#include "backends/linux/set.h"
#include "lib/perf_event/access.h"

#include <sys/sysinfo.h>

/* Counts of faults may differ by one part in so many, and by those from before the exec. */
enum { FAULT_PARTS = 32, FAULT_SLACK = 8, EXEC_FAULTS = 100 };

/* Events do not follow a process that gains privileges, but the kernel's accounts do. */
void twins_make_up(const struct set *set, const struct slot *slot, struct pmux_reading *reading)
{
    const struct figures *shown = &set->shown;

    if (reading->status == PMUX_UNAVAILABLE)
        return;
    reading->status = PMUX_ESTIMATED;
    reading->reason = NOT_FOLLOWED;
    if (slot->twin && !(shown->missing & FIGURE_BIT(slot->twin)))
        reading->value.u64 =
            (uint64_t)greater((int64_t)reading->value.u64, shown->value[slot->twin]);
}

/* Both count faults. Events follow even a process that nobody waits for, so more in them shows a
 * loss too small to show in CPU time. Without privilege they miss those that system calls take. */
static void compare_faults(struct set *set, struct slot *slot)
{
    struct pmux_reading *reading = &set->event_readings[slot->event];
    int64_t counted = (int64_t)reading->value.u64, accounted = set->shown.value[slot->twin];
    int64_t earlier = set->shown.is_at_rest ? counted : slot->count_before;

    if (earlier > accounted + accounted / FAULT_PARTS + FAULT_SLACK)
        figures_doubt(&set->shown, FIGURES_IO | FIGURE_BIT(FIGURE_PEAK_RSS),
                      "the kernel's accounts lack a process that nobody waited for");
    if (!slot->is_outdone && accounted > counted + counted / FAULT_PARTS + EXEC_FAULTS) {
        struct perf_access access = perf_access_read(set->host);

        slot->is_outdone = access.paranoid > 1 && !access.is_capable;
    }
    if (slot->is_outdone)
        reading->value.u64 = (uint64_t)greater(counted, accounted);
}

/* `lag_ns` is the time between the readings of the two. */
static void compare_clock(struct set *set, const struct slot *slot, int64_t lag_ns)
{
    struct figures *shown = &set->shown;
    int64_t counted_ns = (int64_t)set->event_readings[slot->event].value.u64;
    int64_t missed_ns = counted_ns - shown->value[FIGURE_CPU_NS];
    int64_t sure_ns = missed_ns - lag_ns * get_nprocs();

    if (!is_tolerable(-missed_ns - shown->clock_slack_ns, counted_ns)) {
        shown->events_fell_short = true;
    } else if (!is_tolerable(sure_ns - shown->clock_slack_ns, counted_ns)) {
        shown->value[FIGURE_CPU_NS] += missed_ns;
        shown->value[FIGURE_USER_NS] += missed_ns;
        set->has_missed_process = true;
    } else if (!is_tolerable(sure_ns, counted_ns)) {
        figures_doubt(shown, FIGURES_CPU, "task-clock counted more time than /proc showed");
    }
    if (set->has_missed_process)
        figures_doubt(shown, FIGURES_ALL,
                      "task-clock counted time that /proc did not show: a process left its parent "
                      "between two readings");
}

/* task-clock misses the end of each exit, and part of each wake-up. */
static void prefer_account(struct set *set, struct slot *slot)
{
    struct pmux_reading *reading = &set->event_readings[slot->event];
    int64_t counted_ns = (int64_t)reading->value.u64, accounted_ns = set->shown.value[slot->twin];
    bool was_outdone = slot->is_outdone;

    slot->is_outdone |= !is_tolerable(accounted_ns - set->shown.blur_ns - counted_ns, counted_ns);
    if (!slot->is_outdone || reading->status != PMUX_MEASURED)
        return;
    reading->value.u64 = (uint64_t)greater(counted_ns, accounted_ns);
    if (set->shown.estimated & FIGURE_BIT(slot->twin)) {
        reading->status = PMUX_ESTIMATED;
        reading->reason = set->shown.reason[slot->twin];
    } else if (!was_outdone && set->was_read) {
        reading->status = PMUX_ESTIMATED;
        reading->reason = "it includes CPU time that task-clock had missed in earlier intervals";
    }
}

bool twins_are_compared(const struct slot *slot)
{
    return !slot->refusal && (slot->twin == FIGURE_CPU_NS || slot->twin == FIGURE_FAULTS ||
                              slot->twin == FIGURE_MINOR_FAULTS);
}

void twins_compare(struct set *set, int64_t lag_ns)
{
    /* An account that is kept for no figure of its own is not watched between readings. */
    figure_set unfit = set->shown.missing | (set->wanted ? 0 : set->shown.estimated);

    for (struct slot *slot = set->slots; slot < set->slots + set->count; slot++) {
        if (!twins_are_compared(slot) || (unfit & FIGURE_BIT(slot->twin) && !slot->is_outdone))
            continue;
        if (slot->twin != FIGURE_CPU_NS)
            compare_faults(set, slot);
        else if (set->wanted && set->shown.clock_slack_ns)
            compare_clock(set, slot, lag_ns);
        if (slot->twin == FIGURE_CPU_NS)
            prefer_account(set, slot);
        set->is_checked_rarely &= !slot->is_outdone;
    }
    set->was_read = true;
}
