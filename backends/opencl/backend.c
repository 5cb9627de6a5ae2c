/* Kernels and copies of any OpenCL device, through a layer that the ICD loader puts in the command.
 * It never loads OpenCL itself, so it learns of devices as the command uses them. */
#include "backends/opencl/protocol.h"
#include "lib/channel/devices.h"
#include "lib/channel/inject.h"
#include "lib/channel/reader.h"
#include "lib/support/buffer.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

#define LAYERS "OPENCL_LAYERS"
#define VENDORS "/etc/OpenCL/vendors"

struct instance {
    const struct pmux_host *host;
    char layer[PATH_MAX];
    struct device_table devices; /* kept between runs, so that names stay */
};

struct recording {
    struct instance *instance;
    const struct pmux_sink *sink;
    struct channel *channel;
    uint32_t run;
    bool layer_loaded;
    uint64_t dispatches;
};

static int add_device(struct recording *recording, const struct message *message)
{
    struct device_table *table = &recording->instance->devices;
    const struct keyed_device *known = device_table_find(table, message->is.device);

    if (!known)
        known = device_table_add(table, message->is.device, "opencl",
                                 message->is.device & OPENCL_NUMBER_MASK, "opencl", message->name);
    if (!known)
        return table->memory.failed ? -ENOMEM : 0;
    return recording->sink->device(recording->sink, &known->device);
}

static int add_record(struct recording *recording, const struct message *message)
{
    const struct keyed_device *known =
        device_table_find(&recording->instance->devices, message->is.device);
    struct pmux_record record = channel_record(message, known ? known->device.name : "opencl");

    if (message->is.kind == MESSAGE_CALL)
        record.device = NULL;
    record.run = recording->run;
    if (message->is.kind == MESSAGE_DISPATCH)
        record.id = ++recording->dispatches;
    return recording->sink->record(recording->sink, &record);
}

static int handle(void *context, const struct message *message)
{
    struct recording *recording = context;

    recording->layer_loaded = true;
    switch (message->is.kind) {
    case MESSAGE_DEVICE:
        return add_device(recording, message);
    case MESSAGE_DISPATCH:
    case MESSAGE_COPY:
    case MESSAGE_CALL:
    case MESSAGE_MEMORY:
        return add_record(recording, message);
    default:
        return 0;
    }
}

/* The first layer of the list is the nearest to the driver, and so sees what others add. */
static int add_layer(const struct pmux_launch *launch, const char *layer, struct pmux_error *error)
{
    const char *others = or_empty(launch->get_variable(launch, LAYERS));
    struct buffer list = {0};
    int rc;

    if (strchr(layer, ':'))
        return fail(error, -EINVAL, LAYERS " cannot hold a path with a colon: %s", layer);
    if (strstr(others, layer))
        return 0;
    buffer_printf(&list, "%s%s%s", layer, others[0] ? ":" : "", others);
    rc = list.failed ? -ENOMEM : launch->set_variable(launch, LAYERS, buffer_text(&list));
    buffer_free(&list);
    return rc < 0 ? fail_memory(error) : 0;
}

static int begin(void *self, const struct pmux_record_request *request, void **out,
                 struct pmux_error *error)
{
    struct instance *instance = self;
    struct recording *recording = calloc(1, sizeof *recording);
    struct window window;
    int rc = 0;

    if (!recording)
        return fail_memory(error);
    *recording =
        (struct recording){.instance = instance, .sink = request->sink, .run = request->run};
    if (!request->launch) {
        rc = sink_note(request->sink, PMUX_LEVEL_WARNING,
                       "opencl can trace only a command that `pmux stat` starts");
    } else if (request->pass == 0 &&
               (rc = channel_read_window(instance->host, &window, error)) == 0 &&
               (rc = add_layer(request->launch, instance->layer, error)) == 0) {
        /* Later passes are run for another device's sake, and would count each kernel again. */
        rc = channel_open(request, OPENCL_CHANNEL, &window, handle, recording, &recording->channel,
                          error);
    }
    if (rc < 0) {
        free(recording);
        return rc;
    }
    *out = recording;
    return 0;
}

static int attach(void *context, const struct pmux_target *target, struct pmux_error *error)
{
    (void)target, (void)error;
    channel_attach(((struct recording *)context)->channel);
    return 0;
}

static int end(void *context, struct pmux_error *error)
{
    struct recording *recording = context;
    int rc = channel_close(recording->channel);

    if (rc == 0 && recording->channel && !recording->layer_loaded)
        rc = sink_note(
            recording->sink, PMUX_LEVEL_WARNING,
            "opencl saw nothing: the command did not use OpenCL, or its libOpenCL.so.1 "
            "has no layers (ocl-icd has them from 2.3.0; the CUDA toolkit's copy may not)");
    free(recording);
    return rc < 0 ? fail(error, rc, "cannot keep OpenCL's records: %s", strerror(-rc)) : 0;
}

static int open_instance(const struct pmux_host *host, const struct pmux_open_request *request,
                         void **self, struct pmux_error *error)
{
    struct instance *instance = calloc(1, sizeof *instance);
    int rc = instance ? helper_check_target(request, error) : fail_memory(error);

    if (rc == 0 && request->target_kind != PMUX_TARGET_NONE)
        rc = helper_path(host, "opencl", instance->layer, error);
    if (rc < 0) {
        free(instance);
        return rc;
    }
    instance->host = host;
    *self = instance;
    return 0;
}

static void close_instance(void *self)
{
    arena_free(&((struct instance *)self)->devices.memory);
    free(self);
}

static int stop_at_driver(void *context, const char *name)
{
    (void)context;
    return strstr(name, ".icd") != NULL;
}

static int diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context)
{
    struct pmux_error error;
    char path[PATH_MAX];

    if (host->list_directory(host, VENDORS, stop_at_driver, NULL) <= 0)
        return helper_finding(visit, context, PMUX_LEVEL_WARNING, "opencl",
                              "no OpenCL driver is listed in " VENDORS,
                              "install the device's OpenCL driver");
    if (helper_path(host, "opencl", path, &error) < 0)
        return helper_finding(visit, context, PMUX_LEVEL_ERROR, "opencl", error.message,
                              "install opencl-c-headers and build pmux again");
    return helper_finding(visit, context, PMUX_LEVEL_INFO, "opencl",
                          "a driver and the layer are installed; select them with -b opencl", NULL);
}

static const void *extension(const char *id)
{
    static const struct pmux_record_extension trace = {sizeof trace, begin, attach, end};
    static const struct pmux_diagnose_extension doctor = {sizeof doctor, diagnose};

    if (strcmp(id, PMUX_EXTENSION_TRACE) == 0)
        return &trace;
    return strcmp(id, PMUX_EXTENSION_DIAGNOSE) == 0 ? &doctor : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "opencl",
        .description = "Kernels and copies of any OpenCL device",
        .open = open_instance,
        .close = close_instance,
        .extension = extension,
        .role = PMUX_ROLE_ACCELERATOR,
    };

    (void)host;
    return &backend;
}
