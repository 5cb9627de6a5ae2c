/* From a core event's bits back to perf's event string. */
#include "backends/x86/core.h"
#include "backends/x86/terms.h"
#include "lib/perf_event/syntax.h"

enum extra_register extra_register_of(const struct perf_event_attr *attr)
{
    if (!attr->config1)
        return EXTRA_NONE;
    switch (attr->config & 0xff) {
    case 0x2a:
    case 0x2b:
    case 0xb7:
    case 0xbb:
        return EXTRA_OFFCORE;
    case 0xcd:
    case 0xd0: /* on E-cores */
        return EXTRA_LOAD_LATENCY;
    default:
        return attr->config1 >> 24 ? EXTRA_OFFCORE : EXTRA_FRONTEND;
    }
}

/* Moves a field from `attr` to `terms`. */
static void take_field(struct perf_pmu *pmu, struct perf_event_attr *attr, const char *name,
                       struct terms *terms)
{
    uint64_t value = perf_pmu_get(pmu, attr, name);
    struct pmux_error ignored;

    if (value && terms_set(terms, name, value, &ignored) == 0)
        perf_pmu_set(pmu, attr, name, 0, &ignored);
}

static void print_raw(struct buffer *out, const struct core *core, struct perf_pmu *pmu,
                      struct perf_event_attr attr)
{
    static const char *const fields[] = {"event", "umask", "any", "edge",  "inv",
                                         "cmask", "eq",    "pc",  "in_tx", "in_tx_cp"};
    static const char *const registers[EXTRA_COUNT] = {"config1", "offcore_rsp", "ldlat",
                                                       "frontend"};
    const char *extra = registers[core->cpu->is_amd ? EXTRA_NONE : extra_register_of(&attr)];
    struct terms terms = {0};
    struct pmux_error ignored;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        take_field(pmu, &attr, fields[i], &terms);
    terms_set(&terms, extra, attr.config1, &ignored);
    terms_set(&terms, "config", attr.config, &ignored);
    terms_set(&terms, "config2", attr.config2, &ignored);
    terms_print(out, core->source.device.name, &terms);
}

static const char *generic_name(const struct perf_event_attr *attr)
{
    const struct perf_generic *generic;

    /* The upper half names the PMU of a hybrid CPU. */
    for (size_t i = 0; (generic = perf_generic_at(i)); i++)
        if (generic->type == attr->type && generic->config == (attr->config & UINT32_MAX))
            return generic->name;
    return "";
}

const char *core_encoding(struct core *core, struct perf_pmu *pmu,
                          const struct perf_event_attr *attr)
{
    const char *name = core->cpu->is_amd ? NULL : topdown_name(attr->config), *encoding;
    struct buffer out = {0};

    if (!is_raw(core, attr))
        name = generic_name(attr);
    if (name)
        buffer_printf(&out, "%s/%s/", core->source.device.name, name);
    else
        print_raw(&out, core, pmu, *attr);
    encoding = out.failed ? NULL : arena_strdup(&core->source.arena, buffer_text(&out));
    buffer_free(&out);
    return encoding;
}
