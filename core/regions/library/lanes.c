/* A thread's counter sets. */
#include "core/regions/library/destination.h"
#include "core/regions/library/precedence.h"
#include "core/regions/library/shelter.h"
#include "core/regions/library/thread.h"

#include <stdlib.h>

static const struct backend *backend_of(const struct lane *lane)
{
    return lane->group->provider->backend;
}

void lane_mark_unavailable(const struct lane *lane, const char *reason,
                           struct pmux_reading *readings)
{
    for (uint32_t i = 0; i < lane->group->reading_count; i++)
        readings[i] = (struct pmux_reading){.reason = reason};
}

static int read_nothing(void *argument, struct pmux_reading *readings, size_t stride,
                        struct pmux_error *error)
{
    const struct lane *lane = argument;

    (void)stride, (void)error;
    lane_mark_unavailable(lane, lane->failure, readings);
    return 0;
}

static void add_socket(const struct lane *lane, struct pmux_reading *totals)
{
    for (uint32_t i = 0; i < lane->group->reading_count; i++) {
        const struct pmux_reading *part = &lane->addend[i];

        if (process.columns.items[lane->first + i]->type == PMUX_TYPE_F64)
            totals[i].value.f64 += part->value.f64;
        else
            totals[i].value.u64 += part->value.u64;
        totals[i].enabled_ns += part->enabled_ns;
        totals[i].running_ns += part->running_ns;
        if (part->status != PMUX_MEASURED && totals[i].status != PMUX_UNAVAILABLE) {
            totals[i].status = part->status;
            totals[i].reason = part->reason;
        }
    }
}

static int read_sockets(void *argument, struct pmux_reading *readings, size_t stride,
                        struct pmux_error *error)
{
    const struct lane *lane = argument;
    int rc = 0;

    for (size_t i = 0; i < lane->sets.count && rc >= 0; i++) {
        rc = backend_of(lane)->calls.read(lane->sets.items[i], i ? lane->addend : readings, stride,
                                          error);
        if (i)
            add_socket(lane, readings);
    }
    return rc;
}

static int add_set(struct lane *lane, enum pmux_target_kind kind, int cpu, struct pmux_error *error)
{
    const struct backend *backend = backend_of(lane);
    struct pmux_target target = {
        .size = sizeof target, .kind = kind, .flags = lane->target_flags, .cpu = cpu};
    void *set;
    int rc;

    if (!ARRAY_RESERVE(lane->sets, lane->sets.count + 1))
        return fail_memory(error);
    fail(error, 0, "backend %s gives no reason", backend->name);
    if ((rc = backend->calls.create(backend->self, &lane->group->group, &target, &set, error)) < 0)
        return rc;
    lane->sets.items[lane->sets.count++] = set;
    return backend->calls.start(set, error);
}

static int add_sets(struct lane *lane, struct pmux_error *error)
{
    const char *listed = lane->group->provider->device.cpus;
    struct cpulist cpus;
    int rc = 0;

    if (lane->group->scope != PMUX_SCOPE_SOCKET)
        return add_set(lane, PMUX_TARGET_THREAD, 0, error);
    if (!listed || !cpulist_parse(&cpus, listed))
        cpus = process.session->machine.online;
    for (int cpu = -1; rc >= 0 && (cpu = cpulist_next(&cpus, cpu)) >= 0;)
        rc = add_set(lane, PMUX_TARGET_CPU, cpu, error);
    return lane->sets.count || rc < 0 ? rc : fail(error, -ENODEV, "its device has no CPU");
}

static void close_lane(struct lane *lane)
{
    FOR_EACH (set, lane->sets)
        backend_of(lane)->calls.destroy(*set);
    free(lane->sets.items);
    lane->sets.items = NULL;
    lane->sets.count = lane->sets.capacity = 0;
}

static void open_lane(struct thread *thread, struct lane *lane)
{
    lane->argument = lane;
    if (add_sets(lane, &thread->error) < 0) {
        close_lane(lane);
        process_store_text(thread->error.message, &lane->failure);
        lane->read = read_nothing;
    } else if (lane->sets.count > 1) {
        if (!lane->addend)
            lane->addend =
                ARENA_NEW(&thread->memory, struct pmux_reading, lane->group->reading_count);
        lane->read = read_sockets;
    } else {
        lane->argument = lane->sets.items[0];
        lane->read = backend_of(lane)->calls.read;
    }
}

static int read_no_lane(void *set, struct pmux_reading *readings, size_t stride,
                        struct pmux_error *error)
{
    (void)set, (void)readings, (void)stride, (void)error;
    return 0;
}

/* Opens the lanes that are lost, or new. What closed them has closed the report's file too. */
static int open_lanes(void *argument, struct pmux_error *error)
{
    struct thread *thread = argument;

    (void)error;
    for (struct lane *lane = thread->lanes; lane != thread->lanes_end; lane++) {
        if (lane->read && !lane->is_lost)
            continue;
        close_lane(lane);
        open_lane(thread, lane);
        lane->is_lost = false;
    }
    thread->has_lost_lanes = false;
    thread->read_first = thread->lanes != thread->lanes_end ? thread->lanes->read : read_no_lane;
    thread->first_argument = thread->lanes->argument;
    destination_renew();
    return 0;
}

bool lanes_open(struct thread *thread, size_t group_count)
{
    if (!thread->lanes)
        thread->lanes = ARENA_NEW(&thread->memory, struct lane, group_count + 1);
    if (!thread->lanes)
        return false;
    thread->lanes_end = thread->lanes;
    thread->count = 0;
    for (size_t i = 0; i < group_count; i++) {
        struct lane *lane = thread->lanes_end++;

        *lane = (struct lane){.first = thread->count, .group = process.groups.items[i]};
        lane->target_flags = precedence_applies(thread, lane->group) ? PMUX_TARGET_FIRST : 0;
        thread->count += lane->group->reading_count;
    }
    thread->later_lanes = group_count ? (int)group_count - 1 : 0;
    return shelter_run(open_lanes, thread, &thread->error) == 0 && !thread->memory.failed;
}

void lanes_renew(struct thread *thread)
{
    for (const struct lane *lane = thread->lanes; lane != thread->lanes_end; lane++)
        if (lane->is_lost)
            lane_mark_unavailable(lane, LANE_LOST, thread->paused_at->readings + lane->first);
    shelter_run(open_lanes, thread, &thread->error);
    process_keep_session_notes();
}

void lanes_close(struct thread *thread)
{
    for (; thread->lanes_end != thread->lanes; thread->lanes_end--)
        close_lane(thread->lanes_end - 1);
}
