/* The counters that a core PMU offers. A hypervisor may withhold some, and Skylake's number depends
 * on a firmware setting, so a live machine is asked. */
#include "backends/x86/core.h"
#include "backends/x86/matching.h"
#include "lib/perf_event/access.h"
#include "lib/support/number.h"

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

/* A group that is never enabled. The kernel refuses a member that it could never schedule. */
struct trial {
    uint32_t type;
    int descriptors[GENERAL_LIMIT + FIXED_PROBES];
    unsigned count;
};

static int trial_add(struct trial *trial, uint64_t config)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = trial->type,
                                   .config = config,
                                   .disabled = !trial->count,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .read_format = PERF_FORMAT_GROUP};
    int descriptor =
        perf_open(&attr, (struct perf_place){.cpu = -1}, trial->count ? trial->descriptors[0] : -1);

    if (descriptor < 0)
        return descriptor;
    trial->descriptors[trial->count++] = descriptor;
    return 0;
}

static void trial_end(struct trial *trial)
{
    while (trial->count)
        close(trial->descriptors[--trial->count]);
}

static uint64_t first_counters(unsigned count)
{
    return (UINT64_C(1) << count) - 1;
}

static uint64_t topdown_counters(unsigned metrics)
{
    return FIXED_COUNTER(3) | first_counters(metrics) * METRIC_COUNTER(0);
}

static uint64_t probe_topdown(struct perf_pmu *pmu)
{
    struct trial trial = {.type = pmu->type};
    unsigned metrics = 0;

    if (!perf_pmu_alias(pmu, "slots") || trial_add(&trial, INTEL_SLOTS) < 0)
        return 0;
    if (perf_pmu_alias(pmu, "topdown-retiring") && trial_add(&trial, INTEL_FIRST_METRIC) == 0)
        metrics = perf_pmu_alias(pmu, "topdown-heavy-ops") ? 8 : 4;
    trial_end(&trial);
    return topdown_counters(metrics);
}

/* Where nothing opens, `capacity` stays as it is, and each counter will give the reason. */
static void probe(const struct core *core, struct capacity *capacity)
{
    static const uint64_t fixed[FIXED_PROBES] = {INTEL_INSTRUCTIONS, INTEL_CYCLES,
                                                 INTEL_REFERENCE_CYCLES};
    struct trial trial = {.type = core->source.pmu->type};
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
    trial_end(&trial);
    if (!core->cpu->is_amd)
        capacity->counters |= probe_topdown(core->source.pmu);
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
        probe(core, capacity);
        capacity->has_watchdog = perf_access_read(host).has_watchdog;
    }
    capacity->has_sibling_counters = capacity->general > capacity->expected_general;
    limit = small_number(host->option(host, "x86.counters"));
    if (limit && limit < capacity->general)
        capacity->general = limit;
    capacity->counters |= first_counters(capacity->general);
    return capacity;
}
