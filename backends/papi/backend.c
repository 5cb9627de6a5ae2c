/* The entry point, PAPI's components as devices, and what `pmux doctor` says of them. */
#include "backends/papi/internal.h"
#include "lib/perf_event/silence.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* PAPI does not say which components see the whole machine, or return levels. One that is not
 * listed is taken to see only its caller, so that pmux is never measured in place of a command. */
static const struct {
    const char *name;
    bool gauges;
} machine_wide[] = {
    {"amd_smi", true},     {"coretemp", true},
    {"infiniband", false}, {"lmsensors", true},
    {"lustre", false},     {"net", false},
    {"nvml", true},        {"perf_event_uncore", false},
    {"pcp", false},        {"powercap", false},
    {"rapl", false},       {"rocm_smi", true},
    {"stealtime", false},  {"sensors_ppc", true},
};

static void classify(struct component *component, const PAPI_component_info_t *info)
{
    component->reach = info->attach || component->index == 0 ? REACH_TARGET : REACH_CALLER;
    for (size_t i = 0; i < COUNT_OF(machine_wide); i++) {
        if (strcmp(info->name, machine_wide[i].name) == 0) {
            component->reach = REACH_MACHINE;
            component->gauges = machine_wide[i].gauges;
        }
    }
}

/* Some components start only when their events are first asked for. */
static const PAPI_component_info_t *wake_component(int index)
{
    const PAPI_component_info_t *info = PAPI_get_component_info(index);
    int code = (int)PAPI_NATIVE_MASK;

    if (info && info->disabled)
        PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, index);
    return info;
}

static bool can_count(const PAPI_component_info_t *info)
{
    return info && !info->disabled && info->num_native_events != 0;
}

/* The CPU's component is always a device, so that its presets can say why they do not work. */
static int add_component(struct papi *papi, int index)
{
    const PAPI_component_info_t *info = wake_component(index);
    struct component component = {.index = index};

    if (!info || (index > 0 && !can_count(info)))
        return 0;
    component.device = (struct pmux_device){
        .size = sizeof component.device,
        .name = index ? arena_printf(&papi->arena, "papi_%s", info->name) : "papi",
        .description = arena_strdup(&papi->arena, info->description),
    };
    if (!can_count(info))
        component.disabled =
            arena_printf(&papi->arena, "PAPI's %s component is off (%s); run `pmux doctor`",
                         info->name, info->disabled_reason);
    classify(&component, info);
    return !papi->arena.failed && ARRAY_PUSH(papi->components, component) ? 0 : -ENOMEM;
}

static int choose_domain(struct papi *papi, struct pmux_error *error)
{
    const char *domain = papi->host->option(papi->host, "papi.domain");

    if (!domain || name_equal(domain, "user"))
        papi->domain = PAPI_DOM_USER;
    else if (name_equal(domain, "kernel"))
        papi->domain = PAPI_DOM_KERNEL;
    else if (name_equal(domain, "all"))
        papi->domain = PAPI_DOM_USER | PAPI_DOM_KERNEL;
    else
        return fail(error, -EINVAL, "papi.domain is user, kernel or all, not \"%s\"", domain);
    return 0;
}

static void papi_close(void *self)
{
    struct papi *papi = self;

    FOR_EACH (component, papi->components) {
        map_free(&component->names);
        free(component->events.items);
    }
    free(papi->components.items);
    perf_source_free(&papi->kernel);
    map_free(&papi->trials);
    free(papi->trial_results.items);
    arena_free(&papi->arena);
    free(papi);
}

static int find_components(struct papi *papi, struct pmux_error *error)
{
    int code = library_start();

    if (code != PAPI_OK)
        return fail(error, -ENODEV, "PAPI does not start: %s", explain_code(code));
    for (int index = 0; index < PAPI_num_components(); index++)
        if (add_component(papi, index) < 0)
            return fail_memory(error);
    if (papi->components.count == 0)
        return fail(error, -ENODEV, "PAPI has no components");
    if (papi->components.count == 1 && papi->components.items->disabled &&
        papi->target_kind != PMUX_TARGET_NONE)
        return fail(error, -ENODEV, "%s", papi->components.items->disabled);
    return 0;
}

static int papi_open(const struct pmux_host *host, const struct pmux_open_request *request,
                     void **self, struct pmux_error *error)
{
    struct papi *papi;
    int rc;

    if (request->target_kind == PMUX_TARGET_NONE && (request->cpu || request->gpu))
        return fail(error, -ENODEV, "PAPI can describe only the machine that it runs on");
    papi = calloc(1, sizeof *papi);
    if (!papi)
        return fail_memory(error);
    papi->host = host;
    papi->target_kind = request->target_kind;
    papi->has_dead_pmu = perf_cpu_is_dead();
    rc = choose_domain(papi, error);
    if (rc == 0)
        rc = find_components(papi, error);
    if (rc < 0) {
        papi_close(papi);
        return rc;
    }
    *self = papi;
    return 0;
}

static const struct pmux_device *papi_device(void *self, size_t index)
{
    struct papi *papi = self;

    return index < papi->components.count ? &papi->components.items[index].device : NULL;
}

/* Only PAPI knows the constraints, so it is asked, once for each group. */
static int papi_fits(void *self, const struct pmux_group *group)
{
    struct papi *papi = self;
    ARRAY_OF(const struct pmux_counter *) working = {0};
    size_t length = group->counter_count * sizeof *group->counters;
    int trial = map_find(&papi->trials, group->counters, length);
    bool fits = true;

    if (trial >= 0)
        return papi->trial_results.items[trial];
    for (size_t i = 0; i < group->counter_count && fits; i++)
        fits = group->counters[i]->unavailable || ARRAY_PUSH(working, group->counters[i]);
    if (fits && working.count > 1) {
        fits = eventset_try(papi, component_of(group->device), working.items, working.count) ==
               PAPI_OK;
        if (ARRAY_PUSH(papi->trial_results, fits) &&
            map_add(&papi->trials, group->counters, length) < 0)
            papi->trial_results.count--;
    }
    free(working.items);
    return fits;
}

static bool any_component_counts(void)
{
    for (int index = 0; index < PAPI_num_components(); index++)
        if (can_count(wake_component(index)))
            return true;
    return false;
}

static int diagnose_component(int index, pmux_finding_visitor *visit, void *context)
{
    const PAPI_component_info_t *info = wake_component(index);
    char text[2 * PAPI_HUGE_STR_LEN];
    struct pmux_finding finding = {
        .size = sizeof finding, .level = PMUX_LEVEL_INFO, .subject = "PAPI", .text = text};

    if (can_count(info)) {
        snprintf(text, sizeof text, "its %s component has %d native events and %d presets",
                 info->name, info->num_native_events, info->num_preset_events);
    } else if (info && index == 0) {
        snprintf(text, sizeof text, "its %s component is off: %s", info->name,
                 info->disabled_reason);
        finding.level = any_component_counts() ? PMUX_LEVEL_WARNING : PMUX_LEVEL_ERROR;
        finding.fix = strstr(info->disabled_reason, "paranoid")
                          ? "sudo sysctl kernel.perf_event_paranoid=2"
                          : "install a PAPI and libpfm that know this CPU, or use another backend";
    } else {
        return 0;
    }
    return visit(context, &finding);
}

static int papi_diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context)
{
    int code = library_start(), rc = 0;

    (void)host;
    if (code != PAPI_OK)
        return visit(context, &(struct pmux_finding){
                                  .size = sizeof(struct pmux_finding),
                                  .level = PMUX_LEVEL_ERROR,
                                  .subject = "PAPI",
                                  .text = explain_code(code),
                                  .fix = "build pmux against the libpapi that is installed",
                              });
    for (int index = 0; index < PAPI_num_components() && rc == 0; index++)
        rc = diagnose_component(index, visit, context);
    return rc;
}

static const void *papi_extension(const char *id)
{
    static const struct pmux_fit_extension fit = {sizeof fit, papi_fits};
    static const struct pmux_diagnose_extension diagnose = {sizeof diagnose, papi_diagnose};

    if (strcmp(id, PMUX_EXTENSION_FIT) == 0)
        return &fit;
    return strcmp(id, PMUX_EXTENSION_DIAGNOSE) == 0 ? &diagnose : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "papi",
        .description = "Presets and native events of every PAPI component",
        .open = papi_open,
        .close = papi_close,
        .device = papi_device,
        .list = papi_list,
        .describe = papi_describe,
        .create = papi_create,
        .start = papi_start,
        .read = papi_read,
        .stop = papi_stop,
        .destroy = papi_destroy,
        .extension = papi_extension,
    };

    (void)host;
    return &backend;
}
