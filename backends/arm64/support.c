/* Whether a core has an event. The kernel opens any code, and one that the core lacks reads 0. */
#include "backends/arm64/internal.h"

#include <stdlib.h>
#include <string.h>

/* Linux has named the codes up to this one in sysfs ever since it had PMUv3 events there. */
enum { LAST_ALWAYS_NAMED = 0x26, LAST_COMMON = 0x3f };

int terms_event_code(struct perf_pmu *pmu, const char *terms)
{
    struct perf_event_attr attr = {0};
    struct pmux_error ignored;

    if (!terms || perf_pmu_apply(pmu, &attr, terms, &ignored) < 0)
        return -1;
    return attr.config < EVENT_CODE_COUNT ? (int)attr.config : -1;
}

static bool parse_codes(struct code_set *set, const char *text)
{
    while (*(text += strspn(text, ", \n"))) {
        char *end;
        unsigned long first = strtoul(text, &end, 0), last = first;

        if (end != text && *end == '-')
            last = strtoul(text = end + 1, &end, 0);
        if (end == text || first > last || last >= EVENT_CODE_COUNT)
            return false;
        while (first <= last)
            code_set_add(set, (unsigned)first++);
        text = end;
    }
    return true;
}

static int learn_support(struct core *core, struct pmux_error *error)
{
    const struct pmux_host *host = core->source.host;
    const char *table = host->attribute(host, &core->source.device, "implemented");
    struct perf_pmu *pmu = core->source.pmu;
    const struct perf_alias *alias;
    uint64_t slots;

    if (table && !parse_codes(&core->in_table, table))
        return fail(error, -EINVAL,
                    "the attribute 'implemented' of CPU %s must list event codes, as 0x0-0x5,0x8",
                    core->source.device.id);
    for (size_t i = 0; (alias = perf_pmu_alias_at(pmu, i)); i++) {
        int code = terms_event_code(pmu, alias->terms);

        if (code >= 0)
            code_set_add(&core->in_sysfs, (unsigned)code);
    }
    if (pmu->arena.failed)
        return fail_memory(error);
    /* The names of the last common events came in the same release as caps/slots, 5.10. */
    core->kernel_names_common = pmu->is_present && perf_pmu_capability(pmu, "slots", &slots);
    core->has_table = table != NULL;
    core->has_support = true;
    return 0;
}

static bool is_architectural(unsigned code)
{
    return code < 0xc0 || (code >= 0x4000 && code < 0x4040) || (code >= 0x8000 && code < 0xc000);
}

static enum support judge_model(const struct core *core, unsigned code, bool is_named)
{
    bool is_own = is_named && !is_architectural(code);

    return !core->has_table || code_set_has(&core->in_table, code) || is_own ? SUPPORT_CERTAIN
                                                                             : SUPPORT_NOT_IN_TABLE;
}

static enum support judge_present(const struct core *core, unsigned code, bool is_named)
{
    /* An emulator or a hypervisor's filter shows a real core's MIDR, but few of its events. */
    bool is_whole = code_set_has(&core->in_sysfs, EVENT_L1D_CACHE);

    if (code_set_has(&core->in_sysfs, code))
        return SUPPORT_CERTAIN;
    if (code <= (core->kernel_names_common ? LAST_COMMON : LAST_ALWAYS_NAMED))
        return SUPPORT_NOT_IN_SYSFS;
    if (!is_architectural(code)) /* vendors use codes that they do not publish */
        return is_named && is_whole ? SUPPORT_CERTAIN : SUPPORT_DOUBTFUL;
    if (core->has_table && !code_set_has(&core->in_table, code))
        return SUPPORT_NOT_IN_TABLE;
    return core->has_table && is_whole ? SUPPORT_CERTAIN : SUPPORT_DOUBTFUL;
}

int support_judge(struct core *core, unsigned code, bool is_named, struct pmux_error *error)
{
    int rc = core->has_support ? 0 : learn_support(core, error);

    if (rc < 0)
        return rc;
    if (!core->source.pmu->is_present)
        return (int)judge_model(core, code, is_named);
    if (!core->is_pmuv3)
        return is_named || code_set_has(&core->in_sysfs, code) ? SUPPORT_CERTAIN : SUPPORT_DOUBTFUL;
    return (int)judge_present(core, code, is_named);
}
