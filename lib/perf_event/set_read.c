/* Reading a set through the kernel: one read(2) for each group. */
#include "lib/perf_event/set_internal.h"

#include "lib/support/guest.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { READ_ATTEMPTS = 200, RETRY_NS = 500000 };
/* RAPL advances at least this often. */
enum { ENERGY_PERIOD_NS = 1000000 };

/* A thread runs while it reads, so its group's time stands still only where the program has used
 * prctl to disable the thread's events. The set is then as lost as if it had been closed. */
static bool is_switched_off(struct perf_set *set, const struct lane *lane)
{
    if (set->values->enabled_ns != set->enabled_ns) {
        set->enabled_ns = set->values->enabled_ns;
        return false;
    }
    return set->enabled_ns && set->is_own_thread && set->is_started && guest_keeps(lane->leader);
}

/* Inline, since each return after a system call is mispredicted. */
static inline __attribute__((always_inline)) int read_lane(struct perf_set *set,
                                                           const struct lane *lane)
{
    size_t room = sizeof *set->values + set->member_count * sizeof *set->values->values;
    ssize_t length = guest_read(lane->leader, set->values, room);

    if (length < 0)
        return -errno;
    /* A pinned group that lost its counters reads as the end of the file. */
    if ((size_t)length < sizeof *set->values)
        return -EBUSY;
    return is_switched_off(set, lane) ? -EBADF : 0;
}

int set_read_lane(struct perf_set *set, const struct lane *lane)
{
    return read_lane(set, lane);
}

/* While a child is being born or is exiting, its copy of the group is incomplete. */
static int read_settled_lane(struct perf_set *set, const struct lane *lane)
{
    int result = set_read_lane(set, lane);

    for (int i = 0; (result == -ECHILD || result == -EINTR) && i < READ_ATTEMPTS; i++) {
        if (i > 2)
            nanosleep(&(struct timespec){.tv_nsec = RETRY_NS}, NULL);
        result = set_read_lane(set, lane);
    }
    return result;
}

static void add_lane(const struct perf_set *set, size_t lane, struct pmux_reading *readings,
                     size_t stride)
{
    const struct group_values *values = set->values;
    const uint64_t *value = values->values;

    for (size_t i = 0; i < set->member_count; i++) {
        const struct member *member = &set->members[i];
        struct pmux_reading *reading;

        if (set->lanes.items[lane].descriptors[i] < 0)
            continue;
        if (member->reading >= 0) {
            reading = PMUX_AT(struct pmux_reading, readings, stride,
                              (size_t)member->reading + (member->has_boxes ? lane : 0));
            reading->value.u64 += *value;
            if (set->shares_counters) {
                reading->enabled_ns += values->enabled_ns;
                reading->running_ns += values->running_ns;
            }
        }
        value++;
    }
}

/* Marks the readings of members that did not open, or of all if `reason` is given. */
static void mark_unavailable(const struct perf_set *set, const char *reason,
                             struct pmux_reading *readings, size_t stride)
{
    for (const struct member *member = set->members; member < set->members + set->member_count;
         member++) {
        size_t count = member->has_boxes ? set->source->box_count : 1;

        for (size_t i = 0; i < count && member->reading >= 0 && (reason || member->refusal); i++) {
            struct pmux_reading *reading =
                PMUX_AT(struct pmux_reading, readings, stride, (size_t)member->reading + i);

            fill_reading(reading, 0, 0, 0);
            reading->status = PMUX_UNAVAILABLE;
            reading->reason = member->refusal ? member->refusal : reason;
        }
    }
}

/* Hypervisors and some firmware offer energy counters that open, and stay at 0. */
static void mark_still_energy(const struct perf_set *set, struct pmux_reading *readings,
                              size_t stride)
{
    for (const struct member *member = set->members; member < set->members + set->member_count;
         member++) {
        struct pmux_reading *reading;

        if (!member->is_energy || member->reading < 0)
            continue;
        reading = PMUX_AT(struct pmux_reading, readings, stride, (size_t)member->reading);
        if (reading->value.u64 == 0) {
            reading->status = PMUX_UNAVAILABLE;
            reading->reason = "this energy counter does not advance, as in most virtual machines";
        }
    }
}

static void leave_out_time_elsewhere(struct perf_set *set, uint64_t resident_ns,
                                     uint64_t enabled_ns, uint64_t running_ns,
                                     struct pmux_reading *readings, size_t stride)
{
    enabled_ns = residency_settle(&set->residency, resident_ns, enabled_ns, running_ns);
    for (size_t i = 0; i < set->reading_count; i++) {
        struct pmux_reading *reading = PMUX_AT(struct pmux_reading, readings, stride, i);

        reading->enabled_ns = enabled_ns;
        if (set->residency.is_unknown && set->residency.gap_ns) {
            reading->status = PMUX_ESTIMATED;
            reading->reason = "not scaled: multiplexing could not be told from time on other CPUs";
        }
    }
}

static void check_exec(struct perf_set *set, uint64_t enabled_ns)
{
    if (proc_escaped_at_exec(set->command, enabled_ns)) {
        for (size_t i = 0; i < set->member_count; i++)
            set->members[i].refusal = PERF_ESCAPED_AT_EXEC;
        set->is_plain = false;
    }
    set->command = 0;
}

static int read_general(struct perf_set *set, struct pmux_reading *readings, size_t stride,
                        struct pmux_error *error)
{
    uint64_t resident_ns = residency_read(&set->residency), enabled_ns = 0, running_ns = 0;
    int result = 0;

    for (size_t i = 0; i < set->reading_count; i++)
        fill_reading(PMUX_AT(struct pmux_reading, readings, stride, i), 0, 0, 0);
    for (size_t lane = 0; lane < set->lanes.count; lane++) {
        if ((result = read_settled_lane(set, &set->lanes.items[lane])) < 0)
            break;
        add_lane(set, lane, readings, stride);
        enabled_ns += set->values->enabled_ns;
        running_ns += set->values->running_ns;
    }
    if (set->command && enabled_ns)
        check_exec(set, enabled_ns);
    if (!result && set->residency.is_needed)
        leave_out_time_elsewhere(set, resident_ns, enabled_ns, running_ns, readings, stride);
    if (running_ns > ENERGY_PERIOD_NS)
        mark_still_energy(set, readings, stride);
    mark_unavailable(set,
                     !result             ? NULL
                     : result == -EBUSY  ? "the pinned event could not keep its counter"
                     : result == -ECHILD ? "the kernel could not add up the children's counts"
                                         : "the kernel would not give the count",
                     readings, stride);
    if (result < 0 && result != -EBUSY && result != -ECHILD)
        return fail(error, result, "cannot read perf events: %s", strerror(-result));
    return 0;
}

int set_read_kernel(struct perf_set *set, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error)
{
    const struct group_values *values = set->values;
    uint64_t enabled_ns, running_ns;

    if (!set->is_plain || set->command || read_lane(set, set->lanes.items) < 0)
        return read_general(set, readings, stride, error);
    enabled_ns = set->shares_counters ? values->enabled_ns : 0;
    running_ns = set->shares_counters ? values->running_ns : 0;
    for (size_t i = 0; i < set->reading_count; i++)
        fill_reading(PMUX_AT(struct pmux_reading, readings, stride, i), values->values[i],
                     enabled_ns, running_ns);
    return 0;
}
