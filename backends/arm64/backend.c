/* The core PMUs of 64-bit Arm processors. */
#include "backends/arm64/internal.h"

#include "lib/perf_event/sampling/sampling.h"
#include "lib/perf_event/set.h"
#include "lib/support/guest.h"

#include <stdlib.h>
#include <string.h>

static void backend_close(void *self)
{
    cores_free(self);
    free(self);
}

static int backend_open(const struct pmux_host *host, const struct pmux_open_request *request,
                        void **self, struct pmux_error *error)
{
    core_array *cores = calloc(1, sizeof *cores);
    int rc;

    if (!cores)
        return fail_memory(error);
    guest_enter(request);
    if (request->cpu && request->target_kind == PMUX_TARGET_NONE)
        rc = cores_model(host, request->cpu, cores, error);
    else
        rc = cores_find(host, request->cpu, cores, error);
    if (rc < 0) {
        backend_close(cores);
        return rc;
    }
    *self = cores;
    return 0;
}

static const struct pmux_device *backend_device(void *self, size_t index)
{
    const core_array *cores = self;

    return index < cores->count ? &cores->items[index]->source.device : NULL;
}

/* Older cores and most hypervisors give 0 for these, which leaves them to the YAML. */
static int visit_constants(void *self, const struct pmux_device *device,
                           pmux_constant_visitor *visit, void *context)
{
    static const char *const names[] = {"slots", "bus_slots", "bus_width"};
    const struct perf_pmu *pmu = core_of(device)->source.pmu;
    int rc = 0;

    (void)self;
    for (size_t i = 0; i < COUNT_OF(names) && pmu->is_present && rc == 0; i++) {
        uint64_t value = 0;

        if (perf_pmu_capability(pmu, names[i], &value) && value)
            rc = visit(context, names[i], (double)value);
    }
    return rc;
}

static const void *backend_extension(const char *id)
{
    static const struct pmux_fit_extension fit = {sizeof fit, capacity_fits};
    static const struct pmux_constants_extension constants = {sizeof constants, visit_constants};
    static const struct pmux_diagnose_extension doctor = {sizeof doctor, diagnose};

    if (strcmp(id, PMUX_EXTENSION_FIT) == 0)
        return &fit;
    if (strcmp(id, PMUX_EXTENSION_CONSTANTS) == 0)
        return &constants;
    if (strcmp(id, PMUX_EXTENSION_DIAGNOSE) == 0)
        return &doctor;
    if (strcmp(id, PMUX_EXTENSION_SAMPLE) == 0)
        return &perf_sample_extension;
    return NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "arm64",
        .description = "Core PMUs of Arm processors, and the Ascend AI CPU",
        .open = backend_open,
        .close = backend_close,
        .device = backend_device,
        .list = events_list,
        .describe = events_describe,
        .create = perf_set_create,
        .start = perf_set_start,
        .read = perf_set_read,
        .stop = perf_set_stop,
        .destroy = perf_set_destroy,
        .extension = backend_extension,
    };

    (void)host;
    return &backend;
}
