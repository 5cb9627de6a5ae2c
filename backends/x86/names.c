/* What the name of a core event means. */
#include "backends/x86/core.h"
#include "backends/x86/terms.h"
#include "lib/perf_event/syntax.h"

#include <stdio.h>
#include <string.h>

/* The kernel's names and Intel's for the slots counter and the bytes of PERF_METRICS. */
static const struct topdown {
    uint64_t config;
    const char *name, *intel_name, *description;
} topdowns[] = {
    {INTEL_SLOTS, "slots", "TOPDOWN.SLOTS", "Issue slots that this thread had"},
    {0x8000, "topdown-retiring", "PERF_METRICS.RETIRING", "Slots whose operation retired"},
    {0x8100, "topdown-bad-spec", "PERF_METRICS.BAD_SPECULATION", "Slots lost to a wrong guess"},
    {0x8200, "topdown-fe-bound", "PERF_METRICS.FRONTEND_BOUND", "Slots the front end left empty"},
    {0x8300, "topdown-be-bound", "PERF_METRICS.BACKEND_BOUND", "Slots the back end could not take"},
    {0x8400, "topdown-heavy-ops", "PERF_METRICS.HEAVY_OPERATIONS",
     "Slots of instructions that need several operations"},
    {0x8500, "topdown-br-mispredict", "PERF_METRICS.BRANCH_MISPREDICTS",
     "Slots lost to mispredicted branches"},
    {0x8600, "topdown-fetch-lat", "PERF_METRICS.FETCH_LATENCY",
     "Slots of cycles in which fetch gave nothing"},
    {0x8700, "topdown-mem-bound", "PERF_METRICS.MEMORY_BOUND", "Slots spent waiting for memory"},
};

const char *topdown_name(uint64_t config)
{
    for (size_t i = 0; i < COUNT_OF(topdowns); i++)
        if (topdowns[i].config == config)
            return topdowns[i].name;
    return NULL;
}

static int set_code(struct terms *terms, uint64_t config, struct pmux_error *error)
{
    int rc = terms_set(terms, "event", config & 0xff, error);

    return rc < 0 ? rc : terms_set(terms, "umask", config >> 8, error);
}

static int find_topdown(struct core *core, const char *name, struct perf_counter *counter,
                        struct terms *terms, struct pmux_error *error)
{
    for (const struct topdown *entry = topdowns; entry < topdowns + COUNT_OF(topdowns); entry++) {
        if ((!name_equal(name, entry->name) && !name_equal(name, entry->intel_name)) ||
            !core_has_slots(core))
            continue;
        counter->base.description = entry->description;
        return set_code(terms, entry->config, error);
    }
    return -ENOENT;
}

/* A generic name takes the code that the kernel gives it, and so equals the vendor's name. */
static int find_alias(struct core *core, const char *name, struct perf_counter *counter,
                      struct terms *terms, struct pmux_error *error)
{
    const struct perf_generic *generic = perf_generic_find(name);
    const struct perf_alias *alias;

    if (!generic || generic->type != PERF_TYPE_HARDWARE)
        return -ENOENT;
    alias = perf_pmu_alias(core->source.pmu, generic->name);
    if (!alias && generic->alias)
        alias = perf_pmu_alias(core->source.pmu, generic->alias);
    if (!alias)
        return -ENOENT;
    counter->base.description = generic->description;
    return terms_parse(terms, alias->terms, error);
}

/* Intel's tables number the fixed counters in `umask`. For most of them the kernel wants the code
 * of the general event that counts the same. */
static int replace_pseudo_code(const char *name, struct terms *terms, struct pmux_error *error)
{
    static const uint64_t codes[] = {[1] = INTEL_INSTRUCTIONS,
                                     [2] = INTEL_CYCLES,
                                     [3] = INTEL_REFERENCE_CYCLES,
                                     [4] = INTEL_SLOTS,
                                     [5] = 0x0073,
                                     [6] = 0x019c,
                                     [7] = 0x02c2};
    uint64_t number = terms_get(terms, "umask");

    if (terms_get(terms, "event") || number >= COUNT_OF(codes) || strcasestr(name, "PREC_DIST"))
        return 0;
    if (!number) /* the oldest tables give no number */
        number = strcasestr(name, "INST_RETIRED") ? 1 : strcasestr(name, ".REF") ? 3 : 2;
    return set_code(terms, codes[number], error);
}

static int find_event(struct core *core, const char *name, struct perf_counter *counter,
                      struct terms *terms, struct pmux_error *error)
{
    const struct pmux_host *host = core->source.host;
    const struct pmux_event *event;
    int rc;

    if (perf_generic_find(name) || !(event = host->find_event(host, &core->source.device, name)))
        return -ENOENT;
    counter->event = event;
    if (event_attribute(event, "pmu"))
        return 0; /* to be turned away with those that the library finds */
    counter->base.description = event_description(&core->source.arena, event);
    counter->base.unavailable = event_attribute(event, "unavailable");
    counter->base.unit = event->unit;
    counter->base.scale = event->scale;
    if (!event->encoding && !counter->base.unavailable)
        return fail(error, -EINVAL, "the event %s has no encoding", event->name);
    if ((rc = terms_parse(terms, or_empty(event->encoding), error)) < 0)
        return fail(error, rc, "the encoding of %s: %s", event->name, error->message);
    return core->cpu->is_amd || !event->encoding ? 0
                                                 : replace_pseudo_code(event->name, terms, error);
}

/* The kernel lets this join a group of hardware events, and it takes no counter. */
static int resolve_tsc(struct core *core, struct perf_counter *counter, struct pmux_error *error)
{
    struct perf_pmu *msr = NULL;
    int rc;

    counter->base.description = "Ticks of the time stamp counter";
    counter->base.encoding = "msr/tsc/";
    counter->flags |= PERF_COUNTER_KERNEL_ONLY;
    counter->attr.type = PERF_TYPE_SOFTWARE;
    counter->attr.config = 0;
    if (!core->source.pmu->is_present)
        return 0;
    if ((rc = perf_pmu_load(core->source.host, "msr", &msr, error)) == 0)
        counter->attr.type = msr->type;
    else
        counter->base.unavailable = "the kernel has no msr PMU";
    perf_pmu_free(msr);
    return rc == -ENOMEM ? rc : 0;
}

/* A field that the model has and this kernel or hypervisor hides costs only that event. */
static int encode(struct core *core, const struct terms *terms, struct perf_counter *counter,
                  struct pmux_error *error)
{
    struct pmux_error refusal;
    int rc = terms_apply(terms, core->source.pmu, &counter->attr, &refusal);

    if (rc == 0)
        return 0;
    counter->attr.config = counter->attr.config1 = counter->attr.config2 = 0;
    if (rc == -ENOMEM || terms_apply(terms, core->model, &counter->attr, error) < 0)
        return fail(error, rc, "%s", refusal.message);
    counter->base.unavailable = arena_strdup(&core->source.arena, refusal.message);
    counter->base.encoding = core_encoding(core, core->model, &counter->attr);
    return counter->base.unavailable && counter->base.encoding ? 0 : fail_memory(error);
}

int core_resolve(struct perf_source *source, const char *name, struct perf_counter *counter,
                 struct pmux_error *error)
{
    struct core *core = core_of(&source->device);
    int length = (int)strcspn(name, ":"), rc;
    char base[NAME_LIMIT + 1];
    struct terms terms = {0};

    if (name_equal(name, "TSC"))
        return resolve_tsc(core, counter, error);
    snprintf(base, sizeof base, "%.*s", length, name);
    rc = find_topdown(core, base, counter, &terms, error);
    if (rc == -ENOENT)
        rc = find_alias(core, base, counter, &terms, error);
    if (rc == -ENOENT)
        rc = find_event(core, base, counter, &terms, error);
    if (rc < 0 || event_attribute(counter->event, "pmu"))
        return rc;
    if ((rc = terms_parse_suffixes(&terms, name + length, false, error)) < 0)
        return rc;
    counter->attr.type = source->pmu->type;
    if (terms.modifiers[0])
        perf_modifiers_apply(&counter->attr, terms.modifiers);
    return encode(core, &terms, counter, error);
}
