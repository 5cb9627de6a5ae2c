/* The table of the x86 backend. Each call goes to a core PMU or to the uncore. */
#include "backends/x86/machine.h"
#include "lib/perf_event/sampling/sampling.h"
#include "lib/perf_event/set.h"

#include <stdlib.h>
#include <string.h>

struct set {
    void *core;
    struct uncore_set *uncore;
};

static bool is_core(const struct pmux_device *device)
{
    return device->kind == PMUX_DEVICE_CPU;
}

static struct uncore *uncore_of(void *self)
{
    return &((struct x86_machine *)self)->uncore;
}

static const struct pmux_device *device_at(void *self, size_t index)
{
    struct x86_machine *machine = self;

    if (index < machine->core_count)
        return &machine->cores[index].source.device;
    return index == machine->core_count ? &machine->uncore.device : NULL;
}

static int list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                void *context)
{
    return is_core(device) ? core_list(core_of(device), visit, context)
                           : uncore_list(uncore_of(self), visit, context);
}

static int describe(void *self, const struct pmux_device *device, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    return is_core(device) ? core_describe(core_of(device), name, counter, error)
                           : uncore_describe(uncore_of(self), name, counter, error);
}

static int create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                  void **out, struct pmux_error *error)
{
    struct set *set = calloc(1, sizeof *set);
    int rc;

    if (!set)
        return fail_memory(error);
    rc = is_core(group->device)
             ? core_set_create(group, target, &set->core, error)
             : uncore_set_create(uncore_of(self), group, target, &set->uncore, error);
    if (rc < 0)
        free(set);
    else
        *out = set;
    return rc;
}

static int start(void *handle, struct pmux_error *error)
{
    const struct set *set = handle;

    return set->core ? perf_set_start(set->core, error)
                     : uncore_set_enable(set->uncore, true, error);
}

static int read_set(void *handle, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error)
{
    const struct set *set = handle;

    return set->core ? perf_set_read(set->core, readings, stride, error)
                     : uncore_set_read(set->uncore, readings, stride, error);
}

static int stop(void *handle, struct pmux_error *error)
{
    const struct set *set = handle;

    return set->core ? perf_set_stop(set->core, error)
                     : uncore_set_enable(set->uncore, false, error);
}

static void destroy(void *handle)
{
    struct set *set = handle;

    if (set->core)
        perf_set_destroy(set->core);
    else
        uncore_set_destroy(set->uncore);
    free(set);
}

static int fits(void *self, const struct pmux_group *group)
{
    (void)self;
    return is_core(group->device) ? core_fits(core_of(group->device), group) : uncore_fits(group);
}

static int constants(void *self, const struct pmux_device *device, pmux_constant_visitor *visit,
                     void *context)
{
    const struct x86_machine *machine = self;
    unsigned chas = uncore_box_count(&machine->uncore, "cha");
    int rc = 0;

    (void)device;
    if (machine->cpu.tsc_hz > 0)
        rc = visit(context, "tsc_hz", machine->cpu.tsc_hz);
    return rc == 0 && chas ? visit(context, "chas_per_socket", chas) : rc;
}

/* Only the cores can be sampled. */
static int begin_sampling(void *self, const struct pmux_record_request *request, void **recording,
                          struct pmux_error *error)
{
    const struct pmux_group **groups = calloc(request->group_count + 1, sizeof(void *));
    struct pmux_record_request ours = *request;
    int rc;

    if (!groups)
        return fail_memory(error);
    ours.groups = groups;
    ours.group_count = 0;
    for (uint32_t i = 0; i < request->group_count; i++)
        if (is_core(request->groups[i]->device))
            groups[ours.group_count++] = request->groups[i];
    if (ours.group_count < request->group_count)
        host_log(uncore_of(self)->host, PMUX_LEVEL_WARNING,
                 "uncore events cannot be sampled: they do not follow a program");
    rc = perf_sample_extension.begin(self, &ours, recording, error);
    free(groups);
    return rc;
}

static int attach_sampling(void *recording, const struct pmux_target *target,
                           struct pmux_error *error)
{
    return perf_sample_extension.attach(recording, target, error);
}

static int end_sampling(void *recording, struct pmux_error *error)
{
    return perf_sample_extension.end(recording, error);
}

static const void *extension(const char *id)
{
    static const struct pmux_fit_extension fit = {sizeof fit, fits};
    static const struct pmux_constants_extension values = {sizeof values, constants};
    static const struct pmux_diagnose_extension diagnose = {sizeof diagnose, x86_diagnose};
    static const struct pmux_record_extension sample = {sizeof sample, begin_sampling,
                                                        attach_sampling, end_sampling};

    if (strcmp(id, PMUX_EXTENSION_SAMPLE) == 0)
        return &sample;
    if (strcmp(id, PMUX_EXTENSION_FIT) == 0)
        return &fit;
    if (strcmp(id, PMUX_EXTENSION_CONSTANTS) == 0)
        return &values;
    return strcmp(id, PMUX_EXTENSION_DIAGNOSE) == 0 ? &diagnose : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "x86",
        .description = "Core and uncore counters of Intel and AMD CPUs",
        .open = x86_open,
        .close = x86_close,
        .device = device_at,
        .list = list,
        .describe = describe,
        .create = create,
        .start = start,
        .read = read_set,
        .stop = stop,
        .destroy = destroy,
        .extension = extension,
    };

    (void)host;
    return &backend;
}
