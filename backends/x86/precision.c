/* Which events have precise samples. */
#include "backends/x86/core.h"
#include "backends/x86/terms.h"
#include "lib/support/name.h"

#include <stdlib.h>

enum { INTEL_PRECISE_DISTRIBUTION = 0x1c0 };

/* Before Ice Lake only some events of retirement have PEBS, and only without a threshold. The
 * kernel samples cycles through one of them. */
static bool has_early_pebs(const struct perf_counter *counter)
{
    uint64_t config = counter->attr.config, code = config & 0xff;

    if (strtol(or_empty(event_attribute(counter->event, "precise")), NULL, 10) > 0)
        return true;
    if (config >> 16)
        return false;
    return config == INTEL_CYCLES || config == INTEL_INSTRUCTIONS ||
           config == INTEL_PRECISE_DISTRIBUTION || code == 0xc6 || code == 0xcd ||
           (code >= 0xd0 && code <= 0xd4);
}

uint32_t core_precision_flags(struct core *core, const struct perf_counter *counter)
{
    /* The kernel gives this event and cycles to IBS, which takes one at a time. */
    if (core->cpu->is_amd)
        return counter->attr.config == AMD_OPERATIONS ? PERF_COUNTER_PRECISE_ALONE : 0;
    /* The cores that lost `any` are those that gained PEBS for every event. */
    if (!perf_pmu_field(core->source.pmu, "any") || core_has_slots(core))
        return 0;
    return is_raw(core, &counter->attr) && has_early_pebs(counter) ? 0 : PERF_COUNTER_IMPRECISE;
}
