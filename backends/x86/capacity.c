/* The counters that a core PMU offers. A hypervisor may withhold some, and Skylake's number depends
 * on a firmware setting, and other programs may hold some, so a live machine is asked. */
#include "backends/x86/core.h"
#include "backends/x86/matching.h"
#include "lib/perf_event/access.h"
#include "lib/support/cpulist.h"
#include "lib/support/number.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { GENERAL_LIMIT = 32, FIXED_PROBES = 3 };

static unsigned small_number(const char *text)
{
    uint64_t value;

    return text && number_parse_u64(text, &value) && value <= GENERAL_LIMIT ? (unsigned)value : 0;
}

unsigned core_number(const struct core *core, const char *key)
{
    const struct pmux_host *host = core->source.host;

    return small_number(host->attribute(host, &core->source.device, key));
}

bool core_has_slots(const struct core *core)
{
    /* E-cores with more fixed counters leave out the fourth. */
    return !core->cpu->is_amd &&
           (core_number(core, "fixed_counters") == 4 || perf_pmu_alias(core->source.pmu, "slots"));
}

/* A group on this thread. The kernel refuses a member that it could never schedule. */
struct trial {
    const struct core *core;
    int descriptors[GENERAL_LIMIT + FIXED_PROBES];
    unsigned count;
};

/* Whatever counts on whole CPUs goes before a command's groups. With the other targets, only pinned
 * events leave them no turn, and a pinned group yields to those alone. */
static bool yields_only_to_pinned(const struct core *core)
{
    return core->target_kind >= PMUX_TARGET_THREAD;
}

static int trial_add(struct trial *trial, uint64_t config)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = trial->core->source.pmu->type,
                                   .config = config,
                                   .disabled = !trial->count,
                                   .pinned = !trial->count && yields_only_to_pinned(trial->core),
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                  PERF_FORMAT_TOTAL_TIME_RUNNING};
    int descriptor =
        perf_open(&attr, (struct perf_place){.cpu = -1}, trial->count ? trial->descriptors[0] : -1);

    if (descriptor < 0)
        return descriptor;
    trial->descriptors[trial->count++] = descriptor;
    return 0;
}

static void trial_remove(struct trial *trial, unsigned index)
{
    close(trial->descriptors[index]);
    for (trial->count--; index < trial->count; index++)
        trial->descriptors[index] = trial->descriptors[index + 1];
}

static void trial_end(struct trial *trial)
{
    while (trial->count)
        trial_remove(trial, trial->count - 1);
}

static bool is_on_own_core(const struct perf_pmu *pmu)
{
    struct cpulist cpus;

    return !pmu->is_partial ||
           (cpulist_parse(&cpus, pmu->cpus) && cpulist_has(&cpus, (unsigned)sched_getcpu()));
}

/* Whether the group finds too few counters free just now. A pinned one then reads as empty. */
static bool trial_is_kept_off(const struct trial *trial)
{
    const struct perf_pmu *pmu = trial->core->source.pmu;
    struct {
        uint64_t count, enabled_ns, running_ns;
    } values = {0};
    ssize_t length;

    if (!is_on_own_core(pmu) || ioctl(trial->descriptors[0], PERF_EVENT_IOC_ENABLE, 0) < 0)
        return false;
    length = read(trial->descriptors[0], &values, sizeof values);
    ioctl(trial->descriptors[0], PERF_EVENT_IOC_DISABLE, 0);
    return is_on_own_core(pmu) && (length == 0 || (values.enabled_ns && !values.running_ns));
}

/* Shrinks a group that fills the PMU until it runs: first by its general events, which follow the
 * leader. The watchdog is known to take one counter. */
static unsigned count_held(struct trial *trial, const struct capacity *capacity)
{
    bool takes_general = capacity->has_watchdog && !(capacity->counters & FIXED_COUNTER(1));
    unsigned held = 0;

    if (capacity->has_watchdog)
        trial_remove(trial, trial->count > 1);
    for (; trial->count && trial_is_kept_off(trial); held++)
        trial_remove(trial, trial->count > 1);
    return held < capacity->general - takes_general ? held : capacity->general - takes_general;
}

static uint64_t first_counters(unsigned count)
{
    return (UINT64_C(1) << count) - 1;
}

static uint64_t topdown_counters(unsigned metrics)
{
    return FIXED_COUNTER(3) | first_counters(metrics) * METRIC_COUNTER(0);
}

static void probe_topdown(const struct core *core, struct capacity *capacity)
{
    struct perf_pmu *pmu = core->source.pmu;
    struct trial trial = {.core = core};
    unsigned metrics = 0;

    if (!perf_pmu_alias(pmu, "slots") || trial_add(&trial, INTEL_SLOTS) < 0)
        return;
    if (perf_pmu_alias(pmu, "topdown-retiring") && trial_add(&trial, INTEL_FIRST_METRIC) == 0)
        metrics = perf_pmu_alias(pmu, "topdown-heavy-ops") ? 8 : 4;
    capacity->slots_are_held = trial_is_kept_off(&trial);
    if (!capacity->slots_are_held)
        capacity->counters |= topdown_counters(metrics);
    trial_end(&trial);
}

/* Where nothing opens, `capacity` stays as it is, and each counter will give the reason. */
static void probe(const struct core *core, struct capacity *capacity)
{
    static const uint64_t fixed[FIXED_PROBES] = {INTEL_INSTRUCTIONS, INTEL_CYCLES,
                                                 INTEL_REFERENCE_CYCLES};
    struct trial trial = {.core = core};
    int rc = 0;

    while (rc == 0 && trial.count < GENERAL_LIMIT)
        rc = trial_add(&trial, core->cpu->is_amd ? AMD_BRANCHES : INTEL_BRANCHES);
    if (!trial.count || (rc != -EINVAL && rc != -ENOSPC)) {
        trial_end(&trial);
        return;
    }
    capacity->general = trial.count;
    capacity->counters = 0;
    for (unsigned i = 0; i < FIXED_PROBES && !core->cpu->is_amd; i++)
        if (trial_add(&trial, fixed[i]) == 0)
            capacity->counters |= FIXED_COUNTER(i);
    /* No general counter could stand in for reference cycles. */
    if (capacity->counters & FIXED_COUNTER(2))
        trial_remove(&trial, trial.count - 1);
    capacity->held = count_held(&trial, capacity);
    trial_end(&trial);
    if (!core->cpu->is_amd)
        probe_topdown(core, capacity);
}

static void assume(const struct core *core, struct capacity *capacity)
{
    unsigned fixed = core_number(core, "fixed_counters");

    capacity->expected_general = core_number(core, "counters");
    capacity->general = capacity->expected_general;
    if (capacity->has_sibling_counters && core_number(core, "counters_smt_off"))
        capacity->general = core_number(core, "counters_smt_off");
    if (!capacity->general)
        capacity->general = core->cpu->is_amd && core->cpu->family >= 21 ? 6 : 4;
    if (!core->cpu->is_amd)
        capacity->counters = first_counters(fixed && fixed < 3 ? fixed : 3) * FIXED_COUNTER(0);
    if (core_has_slots(core))
        capacity->counters |= topdown_counters(8);
}

const struct capacity *core_capacity(struct core *core)
{
    const struct pmux_host *host = core->source.host;
    struct capacity *capacity = &core->capacity;
    unsigned limit;

    if (capacity->is_known)
        return capacity;
    capacity->is_known = true;
    assume(core, capacity);
    if (core->source.pmu->is_present) {
        capacity->has_watchdog = perf_access_read(host).has_watchdog;
        probe(core, capacity);
    }
    if (capacity->held && core->target_kind != PMUX_TARGET_NONE)
        host_log(host, PMUX_LEVEL_INFO,
                 "other programs hold %u of the %u counters of %s; " HELD_FIX, capacity->held,
                 capacity->general, core->source.device.name);
    capacity->has_sibling_counters = capacity->general > capacity->expected_general;
    limit = small_number(host->option(host, "x86.counters"));
    if (limit && limit + capacity->held < capacity->general)
        capacity->general = limit + capacity->held;
    capacity->counters |= first_counters(capacity->general);
    return capacity;
}
