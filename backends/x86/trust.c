/* Events that the kernel would open here, and whose counts would still be false. */
#include "backends/x86/core.h"
#include "lib/perf_event/silence.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <string.h>

/* The bits of a config that a hypervisor's filter looks at: the event and its mask. */
#define EVENT_BITS UINT64_C(0xff0f0000ffff)

enum { INTEL_RETIRED_SLOTS = 0x2c2 };

static bool is_architectural(const struct core *core, uint64_t config)
{
    static const uint64_t intel[] = {
        INTEL_CYCLES,           INTEL_INSTRUCTIONS,     INTEL_BRANCHES,    INTEL_BRANCH_MISSES,
        INTEL_REFERENCE_CYCLES, INTEL_CACHE_REFERENCES, INTEL_CACHE_MISSES};

    if (core->cpu->is_amd)
        return config == AMD_CYCLES || config == AMD_INSTRUCTIONS || config == AMD_BRANCHES ||
               config == AMD_BRANCH_MISSES;
    for (size_t i = 0; i < COUNT_OF(intel); i++)
        if (intel[i] == config)
            return true;
    return false;
}

/* By name, since the codes differ between models; each stands for all that begin so. */
static bool is_never_zero(const struct pmux_event *event)
{
    static const char *const names[] = {"CPU_CLK_UNHALTED.REF_XCLK",
                                        "CYCLE_ACTIVITY.STALLS_MEM_ANY",
                                        "CYCLE_ACTIVITY.STALLS_TOTAL",
                                        "IDQ_BUBBLES.C",
                                        "IDQ_UOPS_NOT_DELIVERED.C",
                                        "INT_MISC.RECOVERY_CYCLES",
                                        "MEM_INST_RETIRED.ALL_LOADS",
                                        "MEM_LOAD_RETIRED.L1_MISS",
                                        "MEM_LOAD_RETIRED.L2_MISS",
                                        "MEM_LOAD_UOPS_RETIRED.L1_MISS",
                                        "MEM_UOPS_RETIRED.ALL_LOADS",
                                        "TOPDOWN.BACKEND_BOUND_SLOTS",
                                        "TOPDOWN.BR_MISPREDICT_SLOTS",
                                        "TOPDOWN.MEMORY_BOUND_SLOTS",
                                        "TOPDOWN.SLOTS",
                                        "TOPDOWN_BAD_SPECULATION.ALL",
                                        "TOPDOWN_BE_BOUND.ALL",
                                        "TOPDOWN_FE_BOUND.ALL",
                                        "TOPDOWN_RETIRING.ALL",
                                        "UOPS_ISSUED.ANY",
                                        "UOPS_RETIRED.RETIRE_SLOTS",
                                        "UOPS_RETIRED.SLOTS",
                                        "de_no_dispatch_per_slot.backend_stalls",
                                        "de_no_dispatch_per_slot.no_ops_from_frontend",
                                        "de_src_op_disp.all",
                                        "ex_no_retire.not_complete",
                                        "ex_ret_ops"};

    for (size_t i = 0; event && i < COUNT_OF(names); i++)
        if (strncasecmp(event->name, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

/* The name of the model that the kernel's driver took the CPU for. */
static bool driver_is(const struct core *core, const char *start)
{
    const struct pmux_host *host = core->source.host;
    char path[128], name[64];

    snprintf(path, sizeof path, PERF_PMU_FOLDER "/%s/caps/pmu_name", core->source.pmu->name);
    return host->read_file(host, path, name, sizeof name) > 0 &&
           strncmp(name, start, strlen(start)) == 0;
}

/* Retired operations stand for all the events that are not architectural. */
static void try_witness(struct core *core)
{
    if (core->has_tried_witness)
        return;
    core->has_tried_witness = true;
    if (core->cpu->is_amd)
        perf_source_is_silent(&core->source, AMD_OPERATIONS);
    else if (core_has_slots(core) || driver_is(core, "skylake") || driver_is(core, "broadwell") ||
             driver_is(core, "haswell"))
        perf_source_is_silent(&core->source, INTEL_RETIRED_SLOTS);
}

bool core_is_filtered(struct core *core)
{
    if (core->cpu->is_virtual) {
        try_witness(core);
        if (!core->cpu->is_amd)
            perf_source_is_silent(&core->source, INTEL_CACHE_MISSES);
    }
    return core->source.is_filtered;
}

/* A hybrid CPU whose E-cores are disabled also has only `cpu`, but under its model's driver. */
bool core_is_mixed(const struct core *core)
{
    const struct pmux_host *host = core->source.host;

    return core->source.pmu->is_present && strcmp(core->source.device.name, "cpu") == 0 &&
           host->attribute(host, &core->source.device, "core_pmus") &&
           driver_is(core, "generic_arch");
}

void core_distrust(struct core *core, struct perf_counter *counter)
{
    uint64_t event = counter->attr.config & EVENT_BITS;

    if (!is_raw(core, &counter->attr))
        return;
    if (counter->event && !is_architectural(core, event) && core_is_mixed(core)) {
        counter->base.unavailable =
            MIXED_CORES ", so only architectural events count; use a newer kernel";
    } else if (counter->flags & PERF_COUNTER_TOPDOWN) {
        if (!counter->base.unavailable)
            counter->base.unavailable = counter->leader->base.unavailable;
    } else if (core->cpu->is_virtual) {
        if (is_architectural(core, event) || (event == INTEL_SLOTS && !core->cpu->is_amd) ||
            is_never_zero(counter->event))
            perf_counter_try(counter, event);
        else
            try_witness(core);
    }
}
