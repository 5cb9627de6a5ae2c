/* Counts uncore events through one CPU: a kernel group on each box that the CPU stands for. */
#include "backends/x86/uncore.h"
#include "lib/perf_event/access.h"
#include "lib/support/cpulist.h"
#include "lib/support/guest.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MEMBER_LIMIT = 64 };

struct box_group {
    const struct perf_pmu *pmu;
    uint32_t count;
    int descriptors[MEMBER_LIMIT];
    uint32_t counters[MEMBER_LIMIT]; /* each member's place in the set */
};

struct uncore_set {
    ARRAY_OF(struct box_group) groups;
    uint32_t counter_count;
    const char *refusals[]; /* for each counter: why some box did not open */
};

static bool stands_for(const struct perf_pmu *pmu, int cpu)
{
    struct cpulist cpus;

    return pmu->cpus && cpulist_parse(&cpus, pmu->cpus) && cpulist_has(&cpus, (unsigned)cpu);
}

static struct box_group *group_of(struct uncore_set *set, const struct perf_pmu *pmu)
{
    FOR_EACH (group, set->groups)
        if (group->pmu == pmu && group->count < MEMBER_LIMIT)
            return group;
    return ARRAY_EXTEND(set->groups, set->groups.count + 1)
               ? &set->groups.items[set->groups.count - 1]
               : NULL;
}

static int open_counter(const struct uncore *uncore, struct uncore_set *set,
                        const struct uncore_counter *counter, uint32_t index, int cpu,
                        struct pmux_error *error)
{
    struct perf_place place = {.pid = -1, .cpu = cpu};

    for (uint32_t i = 0; i < counter->base.instances; i++) {
        struct perf_event_attr attr = counter->attr;
        struct box_group *group;
        int descriptor;

        if (!stands_for(counter->pmus[i], cpu))
            continue;
        if (!(group = group_of(set, counter->pmus[i])))
            return fail_memory(error);
        group->pmu = counter->pmus[i];
        attr.type = group->pmu->type;
        attr.disabled = !group->count;
        attr.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        descriptor =
            guest_keep_event(perf_open(&attr, place, group->count ? group->descriptors[0] : -1));
        if (descriptor < 0)
            return perf_explain(uncore->host, &attr, place, descriptor, error);
        group->descriptors[group->count] = descriptor;
        group->counters[group->count++] = index;
    }
    return 0;
}

int uncore_set_create(struct uncore *uncore, const struct pmux_group *group,
                      const struct pmux_target *target, struct uncore_set **out,
                      struct pmux_error *error)
{
    struct uncore_set *set;

    if (!uncore->is_present)
        return fail(error, -ENODEV, "this backend was opened for absent hardware");
    if (target->kind != PMUX_TARGET_CPU && !(target->flags & PMUX_TARGET_ON_CPU))
        return fail(error, -EINVAL, "uncore events count a whole socket, and cannot follow a task");
    if (!(set = calloc(1, sizeof *set + group->counter_count * sizeof *set->refusals)))
        return fail_memory(error);
    set->counter_count = group->counter_count;
    for (uint32_t i = 0; i < group->counter_count; i++) {
        const struct uncore_counter *counter = uncore_counter_of(group->counters[i]);
        int rc = 0;

        if (!(set->refusals[i] = counter->base.unavailable))
            rc = open_counter(uncore, set, counter, i, target->cpu, error);
        if (rc < 0 && rc != -ENOMEM)
            set->refusals[i] = arena_strdup(&uncore->arena, error->message);
        if (rc < 0 && !set->refusals[i]) {
            uncore_set_destroy(set);
            return fail_memory(error);
        }
    }
    *out = set;
    return 0;
}

int uncore_set_enable(struct uncore_set *set, bool enable, struct pmux_error *error)
{
    FOR_EACH (group, set->groups)
        if (group->count && ioctl(guest_checked(group->descriptors[0]),
                                  enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) < 0)
            return fail_errno(error, "cannot %s %s", enable ? "start" : "stop", group->pmu->name);
    return 0;
}

static int add_group(const struct box_group *group, struct pmux_reading *readings, size_t stride,
                     struct pmux_error *error)
{
    struct {
        uint64_t count, enabled_ns, running_ns, values[MEMBER_LIMIT];
    } data;
    ssize_t length = guest_read(group->descriptors[0], &data, sizeof data);

    if (length < 0)
        return fail_errno(error, "cannot read %s", group->pmu->name);
    if ((size_t)length != (3 + group->count) * sizeof(uint64_t))
        return fail(error, -EIO, "%s gave a reading of the wrong size", group->pmu->name);
    for (uint32_t i = 0; i < group->count; i++) {
        struct pmux_reading *reading =
            PMUX_AT(struct pmux_reading, readings, stride, group->counters[i]);

        reading->value.u64 += data.values[i];
        reading->enabled_ns += data.enabled_ns;
        reading->running_ns += data.running_ns;
    }
    return 0;
}

int uncore_set_read(struct uncore_set *set, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error)
{
    int rc = 0;

    for (uint32_t i = 0; i < set->counter_count; i++) {
        struct pmux_reading *reading = PMUX_AT(struct pmux_reading, readings, stride, i);

        *reading = (struct pmux_reading){
            .status = set->refusals[i] ? PMUX_UNAVAILABLE : PMUX_MEASURED,
            .series = reading->series,
            .reason = set->refusals[i],
        };
    }
    FOR_EACH (group, set->groups)
        if (rc == 0 && group->count)
            rc = add_group(group, readings, stride, error);
    return rc;
}

void uncore_set_destroy(struct uncore_set *set)
{
    FOR_EACH (group, set->groups)
        while (group->count)
            guest_close(group->descriptors[--group->count]);
    free(set->groups.items);
    free(set);
}
