/* The table of the linux backend, and its devices. */
#include "backends/linux/elapsed/board.h"
#include "backends/linux/internal.h"
#include "lib/perf_event/sampling/sampling.h"
#include "lib/support/guest.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

/* These have no events of their own to name, or belong to the first two devices. */
static bool is_special(const char *pmu)
{
    static const char *const names[] = {"software", "tracepoint", "breakpoint", "kprobe", "uprobe"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(pmu, names[i]) == 0)
            return true;
    return false;
}

/* A CPU's own backend calls a lone PMU "cpu", and takes it over only if the names are the same. */
static const char *device_name(const struct perf_pmu *pmu)
{
    bool is_lone = pmu->is_core && !pmu->is_partial && strncmp(pmu->name, "cpu", 3) != 0;

    return is_lone ? "cpu" : pmu->name;
}

/* Adds the newest PMU, a core's, to the ring of those before it. */
static void link_core(const struct instance *instance, struct perf_source *source)
{
    FOR_EACH (other, instance->pmus) {
        if (*other == source || (*other)->device.kind != PMUX_DEVICE_CPU)
            continue;
        source->next_core = (*other)->next_core ? (*other)->next_core : *other;
        (*other)->next_core = source;
        return;
    }
}

static int add_pmu(void *context, const char *name)
{
    struct instance *instance = context;
    struct perf_source *source;
    struct pmux_error error;
    struct perf_pmu *pmu;
    int rc = is_special(name) ? -ENOENT : perf_pmu_load(instance->host, name, &pmu, &error);

    if (rc < 0)
        return rc == -ENOENT ? 0 : rc;
    instance->has_core_pmu |= pmu->is_core;
    if (pmu->is_core && instance->is_modelling) {
        perf_pmu_free(pmu);
        return 0;
    }
    if (!(source = malloc(sizeof *source)) || !ARRAY_PUSH(instance->pmus, source)) {
        perf_pmu_free(pmu);
        free(source);
        return -ENOMEM;
    }
    *source =
        (struct perf_source){.device = {.size = sizeof source->device,
                                        .kind = pmu->is_core ? PMUX_DEVICE_CPU : PMUX_DEVICE_OTHER,
                                        .flags = PMUX_DEVICE_MULTIPLEXES,
                                        .name = device_name(pmu),
                                        .description = "A PMU, as sysfs describes it",
                                        .cpus = pmu->cpus},
                             .host = instance->host,
                             .pmu = pmu,
                             .finish = pmu_finish,
                             .context = instance};
    if (pmu->is_core)
        link_core(instance, source);
    return 0;
}

static void close_instance(void *self)
{
    struct instance *instance = self;

    perf_source_free(&instance->system);
    perf_source_free(&instance->breakpoints);
    FOR_EACH (source, instance->pmus) {
        perf_source_free(*source);
        free(*source);
    }
    free(instance->pmus.items);
    free(instance);
}

static int open_instance(const struct pmux_host *host, const struct pmux_open_request *request,
                         void **self, struct pmux_error *error)
{
    const char *switches = host->option ? host->option(host, "switches") : NULL;
    struct instance *instance;
    int rc;

    if (switches && !name_equal(switches, "on") && !name_equal(switches, "off"))
        return fail(error, -EINVAL, "the option switches is on or off, not '%s'", switches);
    if (!(instance = malloc(sizeof *instance)))
        return fail_memory(error);
    guest_enter(request);
    *instance = (struct instance){
        .host = host,
        .target_kind = request->target_kind,
        .board = request->target_kind == PMUX_TARGET_THREAD ? board_find(host) : NULL,
        .is_modelling = request->cpu && request->target_kind == PMUX_TARGET_NONE,
        .system = {.device = {.size = sizeof(struct pmux_device),
                              .flags = PMUX_DEVICE_MULTIPLEXES,
                              .name = "",
                              .description =
                                  "Software events, tracepoints and the kernel's accounts"},
                   .host = host,
                   .resolve = system_resolve,
                   .finish = system_finish,
                   .context = instance},
        .breakpoints = {.device = {.size = sizeof(struct pmux_device),
                                   .name = "breakpoint",
                                   .description = "Debug registers, as mem:ADDRESS[/LENGTH][:rwx]"},
                        .host = host,
                        .resolve = breakpoint_resolve,
                        .finish = breakpoint_finish,
                        .context = instance}};
    if ((rc = perf_pmu_list(host, add_pmu, instance)) < 0) {
        close_instance(instance);
        return fail(error, rc, "cannot list " PERF_PMU_FOLDER ": %s", strerror(-rc));
    }
    *self = instance;
    return 0;
}

static const struct pmux_device *device_at(void *self, size_t index)
{
    struct instance *instance = self;

    if (index < 2)
        return index ? &instance->breakpoints.device : &instance->system.device;
    return index - 2 < instance->pmus.count ? &instance->pmus.items[index - 2]->device : NULL;
}

static int list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                void *context)
{
    struct instance *instance = self;

    return device == &instance->system.device
               ? system_list(instance, visit, context)
               : perf_source_list(perf_source_of(device), visit, context);
}

static int describe(void *self, const struct pmux_device *device, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    struct instance *instance = self;

    return device == &instance->system.device
               ? system_describe(instance, name, counter, error)
               : perf_source_describe(perf_source_of(device), name, counter, error);
}

static const void *extension(const char *id)
{
    static const struct pmux_fit_extension fit = {sizeof fit, group_fits};
    static const struct pmux_diagnose_extension doctor = {sizeof doctor, diagnose};

    if (strcmp(id, PMUX_EXTENSION_FIT) == 0)
        return &fit;
    if (strcmp(id, PMUX_EXTENSION_SAMPLE) == 0)
        return &perf_sample_extension;
    if (strcmp(id, PMUX_EXTENSION_WAIT) == 0)
        return &wait_extension;
    return strcmp(id, PMUX_EXTENSION_DIAGNOSE) == 0 ? &doctor : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "linux",
        .description =
            "Elapsed time, waits, software events, tracepoints, breakpoints and sysfs PMUs",
        .open = open_instance,
        .close = close_instance,
        .device = device_at,
        .list = list,
        .describe = describe,
        .create = set_create,
        .start = set_start,
        .read = set_read,
        .stop = set_stop,
        .destroy = set_destroy,
        .extension = extension,
    };

    (void)host;
    return &backend;
}
