/* Opening, switching and closing a set. */
#include "lib/perf_event/set_internal.h"

#include "lib/support/guest.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ATTACH_ATTEMPTS = 4 };

static bool same_configuration(const struct perf_counter *a, const struct perf_counter *b)
{
    return a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
           a->attr.config1 == b->attr.config1 && a->attr.config2 == b->attr.config2;
}

static void put_leader_first(struct perf_set *set)
{
    const struct member *follower = NULL;
    struct member leader;
    size_t index = 0;

    for (size_t i = 0; i < set->member_count && !follower; i++)
        if (set->members[i].counter->leader && !set->members[i].refusal)
            follower = &set->members[i];
    if (!follower)
        return;
    while (index < set->member_count &&
           !same_configuration(set->members[index].counter, follower->counter->leader))
        index++;
    if (index < set->member_count) {
        leader = set->members[index];
    } else {
        leader =
            (struct member){.counter = follower->counter->leader, .reading = -1, .position = -1};
        leader.attr = leader.counter->attr;
        leader.attr.exclude_user = follower->attr.exclude_user;
        leader.attr.exclude_kernel = follower->attr.exclude_kernel;
        leader.attr.exclude_hv = follower->attr.exclude_hv;
        set->member_count++;
    }
    memmove(set->members + 1, set->members, index * sizeof *set->members);
    set->members[0] = leader;
}

static int add_members(struct perf_set *set, const struct pmux_group *group)
{
    size_t room = (size_t)group->counter_count + 1;

    set->members = calloc(room, sizeof *set->members);
    set->values = calloc(1, sizeof *set->values + room * sizeof *set->values->values);
    if (!set->members || !set->values)
        return -ENOMEM;
    for (uint32_t i = 0; i < group->counter_count; i++) {
        const struct perf_counter *counter = perf_counter_of(group->counters[i]);
        bool has_boxes = set->source->box_count > 1 && !(counter->base.flags & PMUX_COUNTER_SUMMED);
        bool is_energy = counter->base.unit && strcmp(counter->base.unit, "Joules") == 0;

        set->members[set->member_count++] = (struct member){.counter = counter,
                                                            .attr = counter->attr,
                                                            .refusal = counter->base.unavailable,
                                                            .reading = (int)set->reading_count,
                                                            .position = (int)i,
                                                            .has_boxes = has_boxes,
                                                            .is_energy = is_energy};
        set->reading_count += has_boxes ? set->source->box_count : 1;
        set->shares_counters |= perf_takes_counter(&counter->attr);
    }
    put_leader_first(set);
    return 0;
}

static void close_lane(const struct perf_set *set, struct lane *lane)
{
    for (size_t i = set->member_count; i-- > 0;)
        if (lane->descriptors[i] >= 0)
            guest_close(lane->descriptors[i]);
    free(lane->descriptors);
}

static void close_lanes(struct perf_set *set)
{
    FOR_EACH (lane, set->lanes)
        close_lane(set, lane);
    set->lanes.count = 0;
    residency_close(&set->residency);
}

static void refuse(struct perf_set *set, struct member *member, struct perf_place place, int code)
{
    struct pmux_error error;
    const char *reason;

    perf_explain(set->source->host, &member->attr, place, code, &error);
    reason = map_intern(&set->source->reasons, error.message);
    member->refusal = reason ? reason : "out of memory";
}

static int open_member(struct member *member, struct perf_place place, int leader)
{
    struct perf_event_attr attr = member->attr;
    int descriptor;

    attr.disabled = leader < 0;
    if (leader >= 0)
        attr.enable_on_exec = attr.pinned = attr.exclusive = 0;
    descriptor = guest_keep_event(perf_open_counter(member->counter, &attr, place, leader));
    member->attr.exclude_kernel = attr.exclude_kernel;
    member->attr.exclude_hv = attr.exclude_hv;
    return descriptor;
}

/* -ESRCH: the task is gone. -EMFILE: no descriptor is left. Any other refusal costs one member. */
static int open_lane(struct perf_set *set, struct perf_place place)
{
    struct lane lane = {.descriptors = malloc((set->member_count + 1) * sizeof(int)), .leader = -1};
    int result = 0;

    if (!lane.descriptors)
        return -ENOMEM;
    memset(lane.descriptors, -1, set->member_count * sizeof(int));
    for (size_t i = 0; i < set->member_count && !result; i++) {
        struct member *member = &set->members[i];
        int descriptor;

        if (i && member->counter->leader && !member->refusal)
            member->refusal = set->members[0].refusal;
        if (member->refusal)
            continue;
        descriptor = open_member(member, place, lane.leader);
        if (descriptor == -ESRCH || descriptor == -EMFILE || descriptor == -ENFILE)
            result = descriptor;
        else if (descriptor < 0)
            refuse(set, member, place, descriptor);
        else if (lane.descriptors[i] = descriptor, lane.leader < 0)
            lane.leader = descriptor;
    }
    if (!result && lane.leader >= 0) {
        if (ARRAY_PUSH(set->lanes, lane))
            return 0;
        result = -ENOMEM;
    }
    close_lane(set, &lane);
    return result;
}

static int open_task(struct perf_set *set, int pid, int cpu)
{
    size_t before = set->lanes.count;
    int result = open_lane(set, (struct perf_place){.pid = pid, .cpu = cpu});

    if (set->lanes.count > before)
        residency_add(&set->residency, pid, &set->members[0].attr);
    return result;
}

/* A task that forks while its group is half open leaves a child whose group cannot be read. */
static int open_running_task(struct perf_set *set, int pid, int cpu)
{
    size_t before = set->lanes.count;
    int result = 0;

    for (int attempt = 0; attempt < ATTACH_ATTEMPTS * 4; attempt++) {
        if (set->lanes.count > before)
            close_lane(set, &set->lanes.items[--set->lanes.count]);
        result = open_lane(set, (struct perf_place){.pid = pid, .cpu = cpu});
        if (set->lanes.count == before)
            return result;
        if (set_read_lane(set, &set->lanes.items[before]) != -ECHILD)
            break;
    }
    residency_add(&set->residency, pid, &set->members[0].attr);
    return result;
}

/* A thread born meanwhile may or may not have inherited the events, and nothing tells which. So
 * this starts again until the threads hold still, and in the end would rather miss than double. */
static int open_process(struct perf_set *set, int pid, int cpu)
{
    id_array threads = {0}, later = {0};
    int result = 0;

    for (int attempt = 0; attempt < ATTACH_ATTEMPTS && !result; attempt++) {
        size_t gone = 0;

        close_lanes(set);
        result = proc_list_threads(pid, &threads);
        for (size_t i = 0; i < threads.count && !result; i++)
            if ((result = open_running_task(set, threads.items[i], cpu)) == -ESRCH)
                result = ++gone < threads.count ? 0 : -ESRCH;
        if (result || proc_list_threads(pid, &later) < 0 || !ids_have_newcomer(&threads, &later))
            break;
    }
    free(threads.items);
    free(later.items);
    return result;
}

static int open_boxes(struct perf_set *set, struct perf_place place)
{
    const struct perf_source *source = set->source;
    int result = source->box_count ? 0 : open_lane(set, place);

    for (uint32_t box = 0; box < source->box_count && !result; box++) {
        for (size_t i = 0; i < set->member_count; i++)
            set->members[i].attr.type = source->box_types[box];
        result = open_lane(set, place);
    }
    return result;
}

static int open_cgroup(struct perf_set *set, const struct pmux_target *target)
{
    int folder = open(target->cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC), result;

    if (folder < 0)
        return -errno;
    result = open_lane(set, (struct perf_place){folder, target->cpu, true});
    close(folder);
    return result;
}

static int uncore_cpu(const struct perf_pmu *pmu, const struct pmux_target *target)
{
    struct cpulist cpus;

    if (target->flags & PMUX_TARGET_ON_CPU || target->kind >= PMUX_TARGET_CPU)
        return target->cpu;
    return pmu->cpus && cpulist_parse(&cpus, pmu->cpus) ? cpulist_next(&cpus, -1) : 0;
}

/* The two clocks each have a PMU apart from the other software events. */
static bool has_same_pmu(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
    return a->type == b->type &&
           (a->config == b->config || !(perf_is_clock(a) || perf_is_clock(b)));
}

/* When a program switches all its events on by prctl, the kernel restarts only the PMU of each in
 * turn, so a member on another than its leader's stands still until the next context switch. An
 * idle copy of the leader, whose turn comes last, restarts the whole group. */
static void open_restarter(struct perf_set *set)
{
    const struct lane *lane = set->lanes.items;
    const struct perf_event_attr *leader = NULL, *last = NULL;
    struct perf_event_attr attr;

    for (size_t i = 0; i < set->member_count; i++) {
        if (lane->descriptors[i] >= 0)
            last = &set->members[i].attr;
        leader = leader ? leader : last;
    }
    if (!leader || has_same_pmu(leader, last))
        return;
    attr = *leader;
    attr.disabled = 1;
    set->restarter = guest_keep_spare_event(perf_open(&attr, (struct perf_place){.cpu = -1}, -1));
}

static int open_own_thread(struct perf_set *set, int cpu)
{
    bool is_worth_trying = cpu < 0;
    int result;

    for (size_t i = 0; i < set->member_count && is_worth_trying; i++)
        is_worth_trying = user_reader_request(set, &set->members[i].attr);
    result = open_task(set, 0, cpu);
    if (!result && is_worth_trying && set->lanes.count)
        user_reader_open(set);
    if (!result && set->lanes.count && !set->shares_counters &&
        guest_keeps(set->lanes.items->leader))
        open_restarter(set);
    return result;
}

static int open_target(struct perf_set *set, const struct pmux_target *target)
{
    const struct perf_pmu *pmu = set->source->pmu;
    bool is_uncore = pmu && pmu->is_uncore, is_task = !is_uncore && target->kind < PMUX_TARGET_CPU;
    int cpu = target->flags & PMUX_TARGET_ON_CPU ? target->cpu : -1;

    set->waits_for_exec = is_task && target->flags & PMUX_TARGET_AT_EXEC;
    set->is_own_thread = is_task && target->kind == PMUX_TARGET_THREAD && !target->pid;
    set->command = set->waits_for_exec ? target->pid : 0;
    for (size_t i = 0; i < set->member_count; i++) {
        struct perf_event_attr *attr = &set->members[i].attr;

        attr->read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attr->sample_period = attr->precise_ip = 0;
        attr->inherit = is_task && target->kind != PMUX_TARGET_THREAD;
        attr->enable_on_exec = set->waits_for_exec;
        attr->pinned |= (target->flags & PMUX_TARGET_FIRST) != 0;
    }
    if (is_uncore)
        return open_boxes(set, (struct perf_place){.pid = -1, .cpu = uncore_cpu(pmu, target)});
    if (target->kind == PMUX_TARGET_CPU)
        return open_boxes(set, (struct perf_place){.pid = -1, .cpu = target->cpu});
    if (target->kind == PMUX_TARGET_CGROUP)
        return open_cgroup(set, target);
    if (set->shares_counters && residency_prepare(&set->residency, pmu, cpu) < 0)
        return -ENOMEM;
    if (target->kind == PMUX_TARGET_PROCESS)
        return open_process(set, target->pid, cpu);
    return target->pid ? open_task(set, target->pid, cpu) : open_own_thread(set, cpu);
}

static bool is_plain(const struct perf_set *set)
{
    for (size_t i = 0; i < set->member_count; i++)
        if (set->members[i].refusal || set->members[i].reading != (int)i ||
            set->members[i].is_energy)
            return false;
    return set->lanes.count == 1 && !set->residency.is_needed;
}

static int open_set(struct perf_set *set, const struct pmux_target *target,
                    struct pmux_error *error)
{
    int result = open_target(set, target);

    /* Part of the threads would be a false total, and the report needs descriptors too. */
    if (result == -EMFILE || result == -ENFILE) {
        close_lanes(set);
        for (size_t i = 0; i < set->member_count; i++)
            if (!set->members[i].refusal)
                refuse(set, &set->members[i], (struct perf_place){0}, result);
        return 0;
    }
    if (result == -ENOMEM)
        return fail_memory(error);
    if (result < 0 && target->kind == PMUX_TARGET_CGROUP)
        return fail(error, result, "cannot open the cgroup %s: %s", target->cgroup,
                    strerror(-result));
    if (result < 0)
        return fail(error, result, "cannot count process %d: %s", target->pid, strerror(-result));
    set->is_plain = is_plain(set);
    set->has_doubts = set_has_doubts(set);
    if (set->is_own_thread && !(target->flags & PMUX_TARGET_ON_CPU))
        quiet_reader_open(set);
    return 0;
}

int perf_target_check(const struct pmux_target *target, struct pmux_error *error)
{
    if (target->kind == PMUX_TARGET_NONE || target->kind > PMUX_TARGET_CGROUP ||
        (target->kind == PMUX_TARGET_CGROUP && !target->cgroup))
        return fail(error, -EINVAL, "perf events cannot count this kind of target");
    return 0;
}

int perf_set_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                    void **out, struct pmux_error *error)
{
    struct perf_set *set;
    int result;

    (void)self;
    if ((result = perf_target_check(target, error)) < 0)
        return result;
    if (!(set = calloc(1, sizeof *set)))
        return fail_memory(error);
    set->restarter = -1;
    set->source = perf_source_of(group->device);
    result = add_members(set, group) < 0 ? fail_memory(error) : open_set(set, target, error);
    if (result < 0)
        perf_set_destroy(set);
    else
        *out = set;
    return result;
}

static int switch_lanes(const struct perf_set *set, unsigned long request, struct pmux_error *error)
{
    FOR_EACH (lane, set->lanes)
        if (ioctl(guest_checked(lane->leader), request, 0) < 0)
            return fail_errno(error, "cannot start or stop perf events");
    return 0;
}

int perf_set_start(void *handle, struct pmux_error *error)
{
    struct perf_set *set = handle;
    int result;

    if (set->waits_for_exec) {
        set->waits_for_exec = false;
        return 0;
    }
    set->is_started = true;
    result = switch_lanes(set, PERF_EVENT_IOC_ENABLE, error);
    residency_switch(&set->residency, PERF_EVENT_IOC_ENABLE);
    return result;
}

int perf_set_stop(void *handle, struct pmux_error *error)
{
    struct perf_set *set = handle;

    set->is_started = false;
    quiet_reader_forget(set);
    residency_switch(&set->residency, PERF_EVENT_IOC_DISABLE);
    return switch_lanes(set, PERF_EVENT_IOC_DISABLE, error);
}

void perf_set_destroy(void *handle)
{
    struct perf_set *set = handle;

    if (!set)
        return;
    user_reader_close(set);
    quiet_reader_close(set);
    if (set->restarter >= 0)
        guest_close(set->restarter);
    close_lanes(set);
    free(set->residency.clocks.items);
    free(set->residency.cpus);
    free(set->lanes.items);
    free(set->members);
    free(set->values);
    free(set);
}

const char *perf_set_refusal(const void *handle, size_t index)
{
    const struct perf_set *set = handle;

    for (size_t i = 0; i < set->member_count; i++)
        if (set->members[i].position == (int)index)
            return set->members[i].refusal;
    return NULL;
}
