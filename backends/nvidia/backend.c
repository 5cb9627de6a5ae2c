/* NVIDIA GPUs, through CUPTI: the entry point, the options and the devices. */
#include "backends/nvidia/nvidia.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_INTERVAL_US = 100, INTERVAL_LIMIT_US = 1000000, FIRST_SAMPLED_CAPABILITY = 75 };

static int read_options(struct nvidia *self, struct pmux_error *error)
{
    static const char *const ways[] = {
        [COUNTING_SAMPLED] = "sampled", [COUNTING_EXACT] = "exact", [COUNTING_OFF] = "off"};
    const char *way = self->host->option(self->host, "nvidia.counters");
    const char *interval = self->host->option(self->host, "nvidia.interval");
    uint64_t microseconds = DEFAULT_INTERVAL_US;

    while (way && !name_equal(way, ways[self->counting]))
        if (++self->counting == COUNT_OF(ways))
            return fail(error, -EINVAL, "nvidia.counters=%s: expected sampled, exact or off", way);
    if (interval && (!number_parse_u64(interval, &microseconds) || !microseconds ||
                     microseconds > INTERVAL_LIMIT_US))
        return fail(error, -EINVAL, "nvidia.interval=%s: expected microseconds, from 1 to %d",
                    interval, INTERVAL_LIMIT_US);
    self->interval_ns = microseconds * 1000;
    return 0;
}

static struct chip *chip_named(struct nvidia *self, const char *name)
{
    struct chip *chip;

    FOR_EACH (known, self->chips)
        if (strcmp((*known)->name, name) == 0)
            return *known;
    chip = ARENA_NEW(&self->memory, struct chip, 1);
    if (!chip || !(chip->name = arena_strdup(&self->memory, name)) ||
        !ARRAY_PUSH(self->chips, chip))
        return NULL;
    return chip;
}

static struct gpu *add_gpu(struct nvidia *self, const struct gpu_identity *identity)
{
    struct gpu *gpu = ARENA_NEW(&self->memory, struct gpu, 1);
    const struct keyed_device *keyed =
        device_table_add(&self->devices, identity->key, "cuda", (unsigned)self->gpus.count,
                         identity->id, identity->name);

    if (!gpu || !keyed || !ARRAY_PUSH(self->gpus, gpu))
        return NULL;
    *gpu = (struct gpu){.device = keyed->device, .identity = *identity, .ordinal = keyed->index};
    /* Replay distorts every time, so the exact counts get a run of their own. */
    if (self->counting == COUNTING_EXACT)
        gpu->device.flags = PMUX_DEVICE_RERUNS | PMUX_DEVICE_TIMING_PASS;
    if (self->counting == COUNTING_OFF)
        gpu->unavailable = "nvidia.counters is off";
    if (self->counting == COUNTING_SAMPLED && identity->capability < FIRST_SAMPLED_CAPABILITY)
        gpu->unavailable = "GPUs before Turing cannot sample: add --option nvidia.counters=exact";
    return gpu;
}

/* A GPU without counters still gives timings. */
static int probe_counters(struct nvidia *self, struct gpu *gpu, struct pmux_error *error)
{
    const char *chip;
    int rc = cupti_chip_of(gpu->ordinal, &chip, error);

    if (rc == 0 && !(gpu->chip = chip_named(self, chip)))
        return fail_memory(error);
    if (gpu->unavailable)
        return 0;
    if (rc == 0) {
        rc = cupti_availability(gpu->ordinal, &gpu->availability, error);
        if (rc == -EIO && self->counting == COUNTING_EXACT)
            rc = 0;
    }
    if (rc == 0 || rc == -ENOMEM)
        return rc;
    gpu->unavailable = arena_strdup(&self->memory, error->message);
    host_log(self->host, PMUX_LEVEL_WARNING, "nvidia gives only timings: %s", error->message);
    return gpu->unavailable ? 0 : fail_memory(error);
}

static int find_gpus(struct nvidia *self, struct pmux_error *error)
{
    int count = driver_start(error), rc = count;

    self->has_looked = true;
    if (count == 0)
        return fail(error, -ENODEV, "CUDA sees no GPU");
    if (rc > 0)
        rc = cupti_load(error);
    for (int ordinal = 0; ordinal < count && rc >= 0; ordinal++) {
        struct gpu_identity identity;
        struct gpu *gpu;

        if ((rc = driver_identify(ordinal, &identity, error)) < 0)
            return rc;
        gpu = add_gpu(self, &identity);
        rc = gpu ? probe_counters(self, gpu, error) : fail_memory(error);
    }
    return rc;
}

static int model_gpu(struct nvidia *self, const char *id, struct pmux_error *error)
{
    struct pmux_device model = {.size = sizeof model, .kind = PMUX_DEVICE_GPU, .name = "cuda0"};
    struct gpu_identity identity = {0};
    char folded[NAME_LIMIT + 1], key[64];
    const char *chip;
    struct gpu *gpu;

    name_fold(folded, id);
    if (strncmp(folded, "sm_", 3) == 0)
        identity.capability = (int)(strtoul(folded + 3, NULL, 10) % 10000);
    snprintf(identity.id, sizeof identity.id, "sm_%d", identity.capability);
    snprintf(key, sizeof key, "chip_%s", identity.id);
    model.id = identity.id;
    if (!identity.capability || !(chip = self->host->attribute(self->host, &model, key)))
        return fail(error, -ENODEV, "'%s' is no known compute capability, such as sm_90", id);
    if (cupti_load(error) < 0)
        return -ENODEV;
    self->has_looked = true;
    snprintf(identity.name, sizeof identity.name, "%s", chip);
    gpu = add_gpu(self, &identity);
    return gpu && (gpu->chip = chip_named(self, chip)) ? 0 : fail_memory(error);
}

static int discover(void *instance, struct pmux_error *error)
{
    struct nvidia *self = instance;

    return self->has_looked ? 0 : find_gpus(self, error);
}

static int check_for_driver(const struct pmux_host *host, struct pmux_error *error)
{
    int descriptor = host->open_file(host, "/dev/nvidiactl");

    if (descriptor < 0)
        return driver_load(error);
    close(descriptor);
    return 0;
}

/* Starting the driver takes most of a second, so a run leaves that until the command starts CUDA.
 * Exact counts cannot wait, since they decide how often the command runs. */
static int open_gpus(struct nvidia *self, const struct pmux_open_request *request,
                     struct pmux_error *error)
{
    if (request->target_kind == PMUX_TARGET_NONE && request->gpu)
        return model_gpu(self, request->gpu, error);
    if (request->target_kind != PMUX_TARGET_NONE && self->counting != COUNTING_EXACT)
        return check_for_driver(self->host, error);
    return find_gpus(self, error);
}

static void close_instance(void *instance)
{
    struct nvidia *self = instance;

    FOR_EACH (gpu, self->gpus)
        free((*gpu)->availability);
    FOR_EACH (chip, self->chips)
        chip_free(*chip);
    free(self->gpus.items);
    free(self->chips.items);
    dispatch_log_clear(&self->dispatches);
    arena_free(&self->devices.memory);
    arena_free(&self->memory);
    free(self);
}

static int open_instance(const struct pmux_host *host, const struct pmux_open_request *request,
                         void **instance, struct pmux_error *error)
{
    struct nvidia *self = calloc(1, sizeof *self);
    bool live = request->target_kind != PMUX_TARGET_NONE;
    int rc;

    if (!self)
        return fail_memory(error);
    self->host = host;
    rc = read_options(self, error);
    if (rc == 0)
        rc = helper_check_target(request, error);
    if (rc == 0 && live)
        rc = helper_path(host, "nvidia", self->library, error);
    if (rc == 0)
        rc = open_gpus(self, request, error);
    if (rc < 0) {
        close_instance(self);
        return rc;
    }
    *instance = self;
    return 0;
}

static const struct pmux_device *get_device(void *instance, size_t index)
{
    const struct nvidia *self = instance;

    return index < self->gpus.count ? &self->gpus.items[index]->device : NULL;
}

static int constants(void *instance, const struct pmux_device *device, pmux_constant_visitor *visit,
                     void *context)
{
    const struct nvidia *self = instance;
    const struct gpu_identity *identity = &((const struct gpu *)device)->identity;
    int rc = visit(context, "compute_capability", identity->capability);

    /* A capture was made by another tool, whatever the options say. */
    if (rc == 0 && (self->library[0] || self->host->option(self->host, "typical")))
        rc = visit(context, "pm_sampling", self->counting == COUNTING_SAMPLED);
    if (rc == 0 && identity->peak_bandwidth > 0)
        rc = visit(context, "rated_bandwidth", identity->peak_bandwidth);
    return rc;
}

static const void *extension(const char *id)
{
    static const struct pmux_fit_extension fit = {sizeof fit, counters_fit};
    static const struct pmux_constants_extension visit = {sizeof visit, constants};
    static const struct pmux_discover_extension late = {sizeof late, discover};

    if (strcmp(id, PMUX_EXTENSION_DISCOVER) == 0)
        return &late;
    if (strcmp(id, PMUX_EXTENSION_FIT) == 0)
        return &fit;
    if (strcmp(id, PMUX_EXTENSION_CONSTANTS) == 0)
        return &visit;
    if (strcmp(id, PMUX_EXTENSION_TRACE) == 0)
        return &trace_extension;
    return strcmp(id, PMUX_EXTENSION_DIAGNOSE) == 0 ? &diagnose_extension : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "nvidia",
        .description = "Kernels, copies, NVTX ranges and counters of NVIDIA GPUs",
        .open = open_instance,
        .close = close_instance,
        .device = get_device,
        .list = counters_list,
        .describe = counters_describe,
        .extension = extension,
        .role = PMUX_ROLE_ACCELERATOR,
    };

    (void)host;
    return &backend;
}
