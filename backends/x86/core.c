/* A core PMU as a device. */
#include "backends/x86/core.h"

#include "backends/x86/terms.h"
#include "lib/perf_event/access.h"
#include "lib/perf_event/set.h"
#include "lib/perf_event/syntax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMON_FORMAT "edge=config:18 inv=config:23 cmask=config:24-31 "

/* The formats and generic events of every model of a vendor, as Linux gives them. */
static int load_model(const struct core *core, struct perf_pmu **pmu, struct pmux_error *error)
{
    const char *name = core->source.device.name;

    if (core->cpu->is_amd)
        return perf_pmu_from_text(
            name, COMMON_FORMAT "event=config:0-7,32-35 umask=config:8-15",
            core->cpu->family < 23
                ? "cpu-cycles:event=0x76 instructions:event=0xc0 "
                  "branch-instructions:event=0xc2 branch-misses:event=0xc3"
                : "cpu-cycles:event=0x76 instructions:event=0xc0 "
                  "branch-instructions:event=0xc2 branch-misses:event=0xc3 "
                  "cache-references:event=0x60,umask=0xff cache-misses:event=0x64,umask=0x9",
            pmu, error);
    return perf_pmu_from_text(
        name,
        COMMON_FORMAT "event=config:0-7 umask=config:8-15,40-47 pc=config:19 any=config:21 "
                      "in_tx=config:32 in_tx_cp=config:33 eq=config:36 offcore_rsp=config1:0-63 "
                      "snoop_rsp=config1:0-63 ldlat=config1:0-15 frontend=config1:0-23",
        "cpu-cycles:event=0x3c instructions:event=0xc0 branch-instructions:event=0xc4 "
        "branch-misses:event=0xc5 cache-references:event=0x2e,umask=0x4f "
        "cache-misses:event=0x2e,umask=0x41 ref-cycles:event=0x0,umask=0x3 "
        "bus-cycles:event=0x3c,umask=0x1",
        pmu, error);
}

/* The leader counts in the same modes as the counter that needs it. */
static int set_leader(struct core *core, struct perf_counter *counter, const char *leader,
                      struct pmux_error *error)
{
    const struct pmux_counter *found;
    char modifiers[8], name[64];
    int rc;

    perf_modifiers_print(modifiers, &counter->attr);
    snprintf(name, sizeof name, "%s%s%s", leader, modifiers[0] ? ":" : "", modifiers);
    if ((rc = perf_source_describe(&core->source, name, &found, error)) == 0)
        counter->leader = perf_counter_of(found);
    return rc;
}

static int finish_intel(struct core *core, struct perf_counter *counter, struct pmux_error *error)
{
    const struct perf_event_attr *attr = &counter->attr;

    if (attr->config & INTEL_ANY_THREAD)
        counter->base.scope = PMUX_SCOPE_CORE;
    if ((attr->config & 0xffff) == INTEL_LOAD_LATENCY &&
        perf_pmu_alias(core->source.pmu, "mem-loads-aux"))
        return set_leader(core, counter, "mem-loads-aux", error);
    if (attr->config == INTEL_SLOTS || !topdown_name(attr->config & 0xffff) ||
        !core_has_slots(core))
        return 0;
    if (attr->config >> 16 || attr->config1)
        return fail(error, -EINVAL, "%s takes no other terms", topdown_name(attr->config & 0xffff));
    counter->flags |= PERF_COUNTER_TOPDOWN;
    return set_leader(core, counter, "slots", error);
}

/* It sees what the other hardware thread does, so the kernel treats it as CPU-wide. */
static void check_any_thread(struct perf_counter *counter)
{
    struct perf_access access = perf_access_read(counter->source->host);

    if (access.paranoid > 0 && !access.is_capable)
        counter->base.unavailable = "it counts both threads of a core, which needs CAP_PERFMON "
                                    "or: sysctl kernel.perf_event_paranoid=0";
}

static int finish(struct perf_source *source, struct perf_counter *counter,
                  struct pmux_error *error)
{
    struct core *core = core_of(&source->device);
    bool is_intel = !core->cpu->is_amd && is_raw(core, &counter->attr);
    int rc;

    if (event_attribute(counter->event, "pmu"))
        return -ENOENT;
    if ((is_intel && (rc = finish_intel(core, counter, error)) < 0) ||
        (rc = core_constrain(core, counter, error)) < 0)
        return rc;
    counter->flags |= core_precision_flags(core, counter);
    if (!counter->base.encoding)
        counter->base.encoding = core_encoding(core, source->pmu, &counter->attr);
    if (source->arena.failed || !counter->base.encoding)
        return fail_memory(error);
    if (source->pmu->is_present)
        core_distrust(core, counter);
    if (!source->pmu->is_present || counter->base.unavailable)
        return 0;
    if (counter->base.scope == PMUX_SCOPE_CORE)
        check_any_thread(counter);
    /* A formula can choose other events only if it knows beforehand. */
    if (!counter->base.unavailable && core->target_kind != PMUX_TARGET_NONE &&
        (counter->base.scope == PMUX_SCOPE_CORE || !is_raw(core, &counter->attr)))
        perf_counter_probe(counter);
    return 0;
}

int core_init(struct core *core, const struct pmux_host *host, const struct cpu *cpu,
              const char *name, struct perf_pmu *pmu, struct pmux_error *error)
{
    struct perf_source *source = &core->source;
    int rc;

    core->cpu = cpu;
    core->uncountable.source = source;
    core->uncountable.base.unavailable = "it counts only while it is sampled; add --by function";
    source->host = host;
    source->pmu = pmu;
    source->resolve = core_resolve;
    source->finish = finish;
    source->device = (struct pmux_device){.size = sizeof source->device,
                                          .kind = PMUX_DEVICE_CPU,
                                          .flags = PMUX_DEVICE_MULTIPLEXES,
                                          .name = arena_strdup(&source->arena, name),
                                          .id = cpu->id,
                                          .description = cpu->name[0] ? cpu->name : NULL,
                                          .cpus = pmu ? pmu->cpus : NULL};
    if (!source->device.name)
        return fail_memory(error);
    rc = load_model(core, &core->model, error);
    if (!pmu)
        source->pmu = core->model;
    return rc;
}

void core_free(struct core *core)
{
    if (core->model != core->source.pmu)
        perf_pmu_free(core->model);
    perf_source_free(&core->source);
    free(core->codes.items);
}

int core_describe(struct core *core, const char *name, const struct pmux_counter **counter,
                  struct pmux_error *error)
{
    const struct perf_generic *generic = perf_generic_find(name);

    /* Looking for these in the YAML would read every table. */
    if (generic && generic->type == PERF_TYPE_SOFTWARE)
        return -ENOENT;
    /* On a live machine, that spelling is left to the backend that has the msr PMU. */
    if (!core->source.pmu->is_present && name_equal(name, "msr/tsc/"))
        name = "TSC";
    return perf_source_describe(&core->source, name, counter, error);
}

int core_list(struct core *core, pmux_counter_visitor *visit, void *context)
{
    return perf_source_list(&core->source, visit, context);
}

/* Loads are timed by the precise sampling hardware, without which their event stays at 0. */
static bool needs_sampling(const struct core *core, const struct perf_event_attr *attr)
{
    return !core->cpu->is_amd && is_raw(core, attr) &&
           extra_register_of(attr) == EXTRA_LOAD_LATENCY;
}

int core_set_create(const struct pmux_group *group, const struct pmux_target *target, void **set,
                    struct pmux_error *error)
{
    const struct pmux_counter **counters = calloc(group->counter_count + 1, sizeof(void *));
    const struct core *core = core_of(group->device);
    struct pmux_group countable = {sizeof countable, group->counter_count, group->device, counters};
    int rc;

    if (!counters)
        return fail_memory(error);
    for (uint32_t i = 0; i < group->counter_count; i++)
        counters[i] = needs_sampling(core, &perf_counter_of(group->counters[i])->attr)
                          ? &core->uncountable.base
                          : group->counters[i];
    rc = perf_set_create(NULL, &countable, target, set, error);
    free(counters);
    return rc;
}
