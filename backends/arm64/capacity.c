/* How many events count at one time. Hypervisors and watchdogs keep counters for themselves, and
 * the kernel can open a group that it will never run, so the answer comes from running one. */
#include "backends/arm64/internal.h"

#include "lib/perf_event/access.h"
#include "lib/support/cpulist.h"
#include "lib/support/number.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_COUNTERS = 6, MOST_COUNTERS = 31 };

struct trial {
    int descriptors[MOST_COUNTERS + 1];
    unsigned count;
};

/* Without enable_on_exec, the kernel would leave a disabled leader out of its check of the
 * group's size. Being pinned, the group does not wait for its turn behind other users. */
static bool trial_add(struct trial *trial, const struct perf_pmu *pmu, unsigned code)
{
    bool leads = trial->count == 0;
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = pmu->type,
        .config = code,
        .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leads,
        .enable_on_exec = leads,
        .pinned = leads,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int descriptor =
        perf_open(&attr, (struct perf_place){.cpu = -1}, leads ? -1 : trial->descriptors[0]);

    if (descriptor >= 0)
        trial->descriptors[trial->count++] = descriptor;
    return descriptor >= 0;
}

static void trial_drop(struct trial *trial)
{
    close(trial->descriptors[--trial->count]);
}

/* A pinned group that finds no room reads as the end of a file. */
static bool trial_runs(const struct trial *trial)
{
    struct {
        uint64_t value, running_ns;
    } reading = {0};
    int leader = trial->descriptors[0];
    bool runs = ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0 &&
                read(leader, &reading, sizeof reading) == sizeof reading && reading.running_ns > 0;

    ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
    return runs;
}

/* Where this thread cannot get onto the PMU's CPUs, the kernel's check of the size has to do. */
static struct capacity try_groups(const struct perf_pmu *pmu, bool can_run)
{
    struct trial trial = {0};
    struct capacity found = {0};

    while (trial.count < MOST_COUNTERS && trial_add(&trial, pmu, EVENT_L1D_CACHE_REFILL))
        continue;
    while (can_run && trial.count && !trial_runs(&trial))
        trial_drop(&trial);
    found.counters = trial.count;
    found.has_cycle_counter =
        trial.count && trial_add(&trial, pmu, EVENT_CPU_CYCLES) && (!can_run || trial_runs(&trial));
    while (trial.count)
        trial_drop(&trial);
    return found;
}

static struct capacity probe(const struct perf_pmu *pmu)
{
    struct cpulist before, wanted;
    struct capacity found;
    bool moved;

    if (!pmu->is_partial)
        return try_groups(pmu, true);
    moved = cpulist_parse(&wanted, pmu->cpus) &&
            sched_getaffinity(0, sizeof before.bits, (cpu_set_t *)before.bits) == 0 &&
            sched_setaffinity(0, sizeof wanted.bits, (cpu_set_t *)wanted.bits) == 0;
    found = try_groups(pmu, moved);
    if (moved && sched_setaffinity(0, sizeof before.bits, (cpu_set_t *)before.bits) < 0)
        host_log(pmu->host, PMUX_LEVEL_WARNING, "could not leave the CPUs of %s after trying it",
                 pmu->name);
    return found;
}

const struct capacity *core_capacity(struct core *core)
{
    const struct pmux_host *host = core->source.host;

    if (!core->capacity.counters && core->source.pmu->is_present)
        core->capacity = probe(core->source.pmu);
    if (!core->capacity.counters) {
        const char *text = host->attribute(host, &core->source.device, "counters");
        uint64_t count;

        if (!text || !number_parse_u64(text, &count) || count < 1 || count > MOST_COUNTERS)
            count = USUAL_COUNTERS;
        core->capacity = (struct capacity){(unsigned)count, true};
    }
    return &core->capacity;
}

int capacity_fits(void *self, const struct pmux_group *group)
{
    struct core *core = core_of(group->device);
    struct perf_pmu *pmu = core->source.pmu;
    unsigned needed = 0;
    bool cycle_counter_is_free;

    (void)self;
    if (group->counter_count <= 1)
        return 1;
    cycle_counter_is_free = core_capacity(core)->has_cycle_counter;
    for (uint32_t i = 0; i < group->counter_count; i++) {
        const struct perf_counter *counter = perf_counter_of(group->counters[i]);
        const struct perf_event_attr *attr = &counter->attr;

        if (cycle_counter_is_free && counter_event_code(counter) == EVENT_CPU_CYCLES &&
            !(attr->config1 && perf_pmu_get(pmu, attr, "threshold")))
            cycle_counter_is_free = false;
        else /* before PMUv3p5, a 64-bit event chains two counters */
            needed += attr->config1 && perf_pmu_get(pmu, attr, "long") ? 2 : 1;
    }
    return needed <= core->capacity.counters;
}
