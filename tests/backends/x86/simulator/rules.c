#include "tests/backends/x86/simulator/rules.h"

#include <errno.h>

#define FIXED(index) (UINT64_C(1) << (32 + (index)))
#define METRIC(index) (UINT64_C(1) << (48 + (index)))

enum { ANY_THREAD = 1 << 21, SCHEDULE_LIMIT = 3 * GROUP_LIMIT };

/* Events `first` to `last`, with this umask if it is not 0. The first entry that fits holds. */
struct constraint {
    uint8_t first, last, umask, counters;
};

static const struct constraint *const constraints[] = {
    [SKYLAKE] = (const struct constraint[]){{0xc0, 0xc0, 0x01, 0x02},
                                            {0xd0, 0xd2, 0, 0x0f},
                                            {0xcd, 0xcd, 0, 0x0f},
                                            {0xc6, 0xc6, 0, 0x0f},
                                            {0}},
    [ICELAKE] = (const struct constraint[]){{0xa3, 0xa3, 0x04, 0xff},
                                            {0xa3, 0xa3, 0x10, 0xff},
                                            {0xa3, 0xa3, 0x14, 0xff},
                                            {0xa3, 0xa3, 0, 0x0f},
                                            {0x03, 0x0a, 0, 0x0f},
                                            {0x1f, 0x28, 0, 0x0f},
                                            {0x32, 0x32, 0, 0x0f},
                                            {0x48, 0x56, 0, 0x0f},
                                            {0x60, 0x8b, 0, 0x0f},
                                            {0xa8, 0xb0, 0, 0x0f},
                                            {0xb7, 0xbd, 0, 0x0f},
                                            {0xd0, 0xe6, 0, 0x0f},
                                            {0xef, 0xf4, 0, 0x0f},
                                            {0}},
    [GOLDEN_COVE] = (const struct constraint[]){{0x2e, 0x2e, 0, 0xff},
                                                {0x3c, 0x3c, 0, 0xff},
                                                {0x01, 0x8f, 0, 0x0f},
                                                {0xa3, 0xa3, 0x01, 0x0f},
                                                {0xa3, 0xa3, 0x02, 0x0f},
                                                {0xa3, 0xa3, 0x08, 0x0f},
                                                {0xa4, 0xa4, 0x04, 0x01},
                                                {0xa4, 0xa4, 0x08, 0x01},
                                                {0xcd, 0xcd, 0x02, 0x01},
                                                {0xce, 0xce, 0, 0x01},
                                                {0xd0, 0xdf, 0, 0x0f},
                                                {0}},
    [UNCORE] = NULL,
};

static bool is_intel_core(const struct simulated_pmu *pmu)
{
    return pmu->driver != ZEN && pmu->driver != UNCORE;
}

int metric_byte(const struct simulated_pmu *pmu, uint64_t config)
{
    bool is_metric = is_intel_core(pmu) && (config & 0xf8ff) == 0x8000;

    return is_metric ? (int)(config >> 8 & 7) : -1;
}

static bool is_pair(const struct simulated_pmu *pmu, uint64_t config)
{
    return pmu->driver == ZEN && (config & UINT64_C(0xf000000ff)) == 3;
}

static uint64_t listed_counters(const struct simulated_pmu *pmu, uint64_t config)
{
    uint8_t event = config & 0xff, umask = config >> 8 & 0xff;

    for (const struct constraint *rule = constraints[pmu->driver]; rule && rule->counters; rule++)
        if (event >= rule->first && event <= rule->last && (!rule->umask || rule->umask == umask))
            return rule->counters;
    return 0xff;
}

static uint64_t counters_for(const struct simulated_pmu *pmu, uint64_t config)
{
    uint64_t general = (UINT64_C(1) << pmu->general) - 1;
    uint64_t fixed = FIXED(pmu->fixed) - FIXED(0), plain = config & ~(uint64_t)ANY_THREAD;

    if (!is_intel_core(pmu))
        return is_pair(pmu, config) ? general & 0x15 : general;
    if (metric_byte(pmu, config) >= 0)
        return METRIC(metric_byte(pmu, config)) & (METRIC(pmu->metrics) - METRIC(0));
    if (plain == 0xc0 || plain == 0x3c)
        return general | (fixed & FIXED(plain == 0x3c));
    if (!(config & 0xff))
        return plain == 0x100 ? FIXED(0) : plain >> 8 <= 4 ? fixed & FIXED((plain >> 8) - 1) : 0;
    return general & listed_counters(pmu, config);
}

/* 0: none, 1: one of two for offcore responses, 2: load latency, 3: front end. */
static int extra_register(const struct simulated_pmu *pmu, uint64_t config)
{
    uint64_t code = config & 0xffff;

    if (!is_intel_core(pmu))
        return 0;
    if (pmu->driver == GOLDEN_COVE ? code == 0x12a || code == 0x12b
                                   : code == 0x1b7 || code == 0x1bb)
        return 1;
    if (code == 0x1cd)
        return 2;
    return code == 0x1c6 || (pmu->driver == GOLDEN_COVE && (code == 0x40ad || code == 0x4c2)) ? 3
                                                                                              : 0;
}

static bool registers_suffice(const struct simulated_pmu *pmu, const struct attempt *events,
                              size_t count)
{
    int free_registers[] = {SCHEDULE_LIMIT, 2, 1, 1};

    for (size_t i = 0; i < count; i++) {
        int kind = extra_register(pmu, events[i].attr.config);
        bool is_shared = false;

        for (size_t j = 0; j < i; j++)
            is_shared |= extra_register(pmu, events[j].attr.config) == kind &&
                         events[j].attr.config1 == events[i].attr.config1;
        if (!is_shared && --free_registers[kind] < 0)
            return false;
    }
    return true;
}

bool kernel_schedule(const struct simulated_pmu *pmu, const struct attempt *events, size_t count)
{
    uint64_t used = 0, masks[SCHEDULE_LIMIT];

    if (count > SCHEDULE_LIMIT || !registers_suffice(pmu, events, count))
        return false;
    for (size_t i = 0; i < count; i++)
        masks[i] = counters_for(pmu, events[i].attr.config);
    for (int weight = 0; weight <= 16; weight++)
        for (size_t i = 0; i < count; i++) {
            uint64_t vacant = masks[i] & ~used;

            if (__builtin_popcountll(masks[i]) != weight)
                continue;
            if (!vacant)
                return false;
            vacant = vacant >= FIXED(0) ? vacant & ~(FIXED(0) - 1) : vacant;
            used |= (vacant & -vacant) * (is_pair(pmu, events[i].attr.config) ? 3 : 1);
        }
    return true;
}

static int admit_uncore(const struct attempt *event)
{
    const struct perf_event_attr *attr = &event->attr;

    return event->cpu < 0 || attr->sample_period || attr->exclude_user || attr->exclude_kernel ||
                   attr->exclude_hv
               ? -EINVAL
               : 0;
}

/* Intel's driver accepts any event, whether or not it has PEBS. Zen has no IBS here. */
static int admit_precise(const struct simulated_pmu *pmu, const struct perf_event_attr *attr)
{
    if (!attr->sample_period)
        return -EINVAL;
    return pmu->driver == ZEN ? -EOPNOTSUPP : 0;
}

static int admit_core(const struct simulated_pmu *pmu, const struct attempt *event,
                      const struct attempt *leader, bool is_privileged)
{
    const struct perf_event_attr *attr = &event->attr;

    if (event->cpu >= 0 && !(pmu->cpus >> event->cpu % CPU_COUNT & 1))
        return -ENOENT;
    if (is_intel_core(pmu) && attr->config & ANY_THREAD) {
        if (pmu->driver != SKYLAKE)
            return -EOPNOTSUPP;
        if (!is_privileged)
            return -EACCES;
    }
    if (metric_byte(pmu, attr->config) >= 0 &&
        (attr->config >> 16 || attr->config1 || attr->sample_period ||
         leader->attr.config != SLOTS_CONFIG))
        return -EINVAL;
    return attr->precise_ip ? admit_precise(pmu, attr) : 0;
}

int kernel_admit(const struct simulated_pmu *pmu, const struct attempt *group, size_t count,
                 bool is_privileged)
{
    const struct attempt *event = &group[count - 1];
    const struct perf_event_attr *attr = &event->attr;
    int rc;

    if (!is_privileged && (!attr->exclude_kernel || event->pid < 0))
        return -EACCES;
    if (event->pid < 0 && event->cpu < 0)
        return -EINVAL;
    if (count > 1 && (event->pid != group->pid || event->cpu != group->cpu ||
                      attr->inherit != group->attr.inherit || attr->pinned || attr->exclusive))
        return -EINVAL;
    rc = pmu->driver == UNCORE ? admit_uncore(event) : admit_core(pmu, event, group, is_privileged);
    /* The check is against an empty PMU, so it knows nothing of the watchdog. */
    return rc < 0 || kernel_schedule(pmu, group, count) ? rc : -EINVAL;
}
