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

/* Once the event is known to be short, it gets the most that the account was ever ahead by. What it
 * counts later, of a process that the account lacks, then still adds to it. */
static void prefer_account(struct set *set, struct slot *slot, bool is_short)
{
    struct pmux_reading *reading = &set->event_readings[slot->event];
    bool was_outdone = slot->shortfall;

    if (!is_short && !was_outdone)
        return;
    slot->shortfall =
        greater(slot->shortfall, set->shown.value[slot->twin] - (int64_t)reading->value.u64);
    set->is_checked_rarely = false;
    if (reading->status != PMUX_MEASURED)
        return;
    reading->value.u64 += (uint64_t)slot->shortfall;
    if (set->shown.estimated & FIGURE_BIT(slot->twin)) {
        reading->status = PMUX_ESTIMATED;
        reading->reason = set->shown.reason[slot->twin];
    } else if (!was_outdone && set->was_read) {
        reading->status = PMUX_ESTIMATED;
        reading->reason = "it includes what the event had missed in earlier intervals";
    }
}

static bool counts_user_mode_only(const struct set *set)
{
    struct perf_access access = perf_access_read(set->host);

    return access.paranoid > 1 && !access.is_capable;
}

/* Both count faults. Events follow even a process that nobody waits for, so more in them shows a
 * loss too small to show in CPU time. Without privilege they miss those that system calls take. */
static void compare_faults(struct set *set, struct slot *slot)
{
    int64_t counted = (int64_t)set->event_readings[slot->event].value.u64;
    int64_t accounted = set->shown.value[slot->twin];
    int64_t least = (set->shown.is_at_rest ? counted : slot->count_before) + slot->shortfall;
    bool is_short = !slot->shortfall && accounted > counted + counted / FAULT_PARTS + EXEC_FAULTS &&
                    counts_user_mode_only(set);

    if (least > accounted + accounted / FAULT_PARTS + FAULT_SLACK)
        figures_doubt(&set->shown, FIGURES_IO | FIGURES_FAULTS | FIGURE_BIT(FIGURE_PEAK_RSS),
                      "the kernel's accounts lack a process that nobody waited for");
    if (is_short)
        host_log(set->host, PMUX_LEVEL_INFO,
                 "the total of page faults is from the kernel's accounts, and has those in system "
                 "calls too; rows of threads and regions lack them");
    prefer_account(set, slot, is_short);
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
static bool is_clock_short(const struct set *set, const struct slot *slot)
{
    int64_t counted_ns = (int64_t)set->event_readings[slot->event].value.u64;

    return !is_tolerable(set->shown.value[slot->twin] - set->shown.blur_ns - counted_ns,
                         counted_ns);
}

bool twins_are_compared(const struct slot *slot)
{
    return !slot->refusal && (slot->twin == FIGURE_CPU_NS || slot->twin == FIGURE_FAULTS ||
                              slot->twin == FIGURE_MINOR_FAULTS);
}

void twins_compare(struct set *set, int64_t lag_ns)
{
    for (struct slot *slot = set->slots; slot < set->slots + set->count; slot++) {
        if (!twins_are_compared(slot) ||
            (set->shown.missing & FIGURE_BIT(slot->twin) && !slot->shortfall))
            continue;
        if (slot->twin != FIGURE_CPU_NS) {
            compare_faults(set, slot);
            continue;
        }
        if (set->wanted && set->shown.clock_slack_ns)
            compare_clock(set, slot, lag_ns);
        prefer_account(set, slot, is_clock_short(set, slot));
    }
    set->was_read = true;
}
