#include "backends/amdgpu/amdgpu.h"

#include "lib/support/name.h"

#include "lib/support/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct pmux_pair products[] = {
    {"mi100", "gfx908"},  {"mi200", "gfx90a"},  {"mi210", "gfx90a"},  {"mi250", "gfx90a"},
    {"mi250x", "gfx90a"}, {"mi300", "gfx942"},  {"mi300a", "gfx942"}, {"mi300x", "gfx942"},
    {"mi308x", "gfx942"}, {"mi325x", "gfx942"}, {"mi350", "gfx950"},  {"mi350x", "gfx950"},
    {"mi355x", "gfx950"},
};

/* Takes gfx942, GFX942, a target such as gfx90a:xnack-, or a product. */
static bool parse_architecture(char architecture[16], const char *text)
{
    size_t length = 0;

    for (size_t i = 0; i < COUNT_OF(products); i++)
        if (name_equal(text, products[i].key))
            text = products[i].value;
    for (; text[length] && text[length] != ':' && length < 15; length++)
        architecture[length] = (char)tolower((unsigned char)text[length]);
    architecture[length] = '\0';
    return length > 3 && length < 15 && !strncmp(architecture, "gfx", 3) &&
           !architecture[3 + strspn(architecture + 3, "0123456789abcdef")];
}

/* Plans and lists need some GPU's constants. A capture must never get them. */
static bool add_model(struct amdgpu *self, const char *architecture)
{
    const struct pmux_host *host = self->host;
    struct gpu *gpu = gpu_add(self, architecture);

    for (size_t i = 0; gpu && agent_properties[i] && host->option(host, "typical"); i++) {
        struct constant constant = {.name = agent_properties[i]};
        char key[64];

        snprintf(key, sizeof key, "typical.%s", constant.name);
        if (number_parse(or_empty(host->attribute(host, &gpu->device, key)), &constant.value) &&
            !ARRAY_PUSH(gpu->constants, constant))
            return false;
    }
    return gpu;
}

static int find_gpus(struct amdgpu *self, const char *model, struct pmux_error *error)
{
    char architecture[16];

    if (!model)
        return topology_read(self, error);
    if (!parse_architecture(architecture, model))
        return fail(error, -ENODEV, "%s is not an AMD GPU architecture such as gfx942", model);
    if (!self->live)
        return add_model(self, architecture) ? 0 : fail_memory(error);

    int rc = topology_read(self, error);
    FOR_EACH (gpu, self->gpus)
        if (!((*gpu)->device.id = arena_strdup(&self->arena, architecture)))
            return fail_memory(error);
    return rc;
}

static int select_gpus(struct amdgpu *self, struct pmux_error *error)
{
    const char *wanted = self->host->option(self->host, "device");
    bool found = false;
    regex_t pattern;

    if (!wanted)
        return 0;
    if (regcomp(&pattern, wanted, REG_EXTENDED | REG_NOSUB) != 0)
        return fail(error, -EINVAL, "--device %s is not a regular expression", wanted);
    FOR_EACH (gpu, self->gpus) {
        (*gpu)->left_out = regexec(&pattern, (*gpu)->device.name, 0, NULL, 0) != 0;
        found |= !(*gpu)->left_out;
    }
    regfree(&pattern);
    return found ? 0
                 : fail(error, -ENODEV, "--device %s fits no AMD GPU: there are gpu0 to gpu%zu",
                        wanted, self->gpus.count - 1);
}

static int prepare_live(struct amdgpu *self, uint32_t target_kind, struct pmux_error *error)
{
    char path[PATH_MAX];

    if (!find_tool(path))
        self->no_dispatches = TOOL_MISSING ": " TOOL_FIX;
    else if (!(self->tool.path = arena_strdup(&self->arena, path)))
        return fail_memory(error);
    else if (target_kind == PMUX_TARGET_PROCESS || target_kind == PMUX_TARGET_THREAD)
        self->no_dispatches = "rocprofv3 must start the program: use pmux stat -- COMMAND";
    else if (tool_ask_options(&self->tool) < 0)
        return fail_memory(error);
    return select_gpus(self, error);
}

static void close_backend(void *instance)
{
    amdgpu_free(instance);
    free(instance);
}

static int open_backend(const struct pmux_host *host, const struct pmux_open_request *request,
                        void **instance, struct pmux_error *error)
{
    struct amdgpu *self = calloc(1, sizeof *self);

    if (!self)
        return fail_memory(error);
    self->host = host;
    self->live = request->target_kind != PMUX_TARGET_NONE;

    int rc = find_gpus(self, request->gpu, error);
    if (rc == 0 && self->live)
        rc = prepare_live(self, request->target_kind, error);
    if (rc < 0)
        close_backend(self);
    else
        *instance = self;
    return rc;
}

static const struct pmux_device *get_device(void *instance, size_t index)
{
    struct amdgpu *self = instance;

    FOR_EACH (gpu, self->gpus)
        if (!(*gpu)->left_out && index-- == 0)
            return &(*gpu)->device;
    return NULL;
}

static int visit_constants(void *instance, const struct pmux_device *device,
                           pmux_constant_visitor *visit, void *context)
{
    int rc = 0;

    (void)instance;
    FOR_EACH (constant, gpu_of(device)->constants)
        if (rc == 0)
            rc = visit(context, constant->name, constant->value);
    return rc;
}

static const void *get_extension(const char *id)
{
    static const struct pmux_fit_extension fit = {sizeof fit, counters_fit};
    static const struct pmux_constants_extension constants = {sizeof constants, visit_constants};

    if (!strcmp(id, PMUX_EXTENSION_FIT))
        return &fit;
    if (!strcmp(id, PMUX_EXTENSION_CONSTANTS))
        return &constants;
    if (!strcmp(id, PMUX_EXTENSION_TRACE))
        return &trace_extension;
    return strcmp(id, PMUX_EXTENSION_DIAGNOSE) ? NULL : &diagnose_extension;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "amdgpu",
        .description = "AMD GPUs: kernels and counters through rocprofv3, sensors through sysfs",
        .open = open_backend,
        .close = close_backend,
        .device = get_device,
        .list = counters_list,
        .describe = counters_describe,
        .create = sensors_create,
        .start = sensors_start,
        .read = sensors_read,
        .stop = sensors_stop,
        .destroy = sensors_destroy,
        .extension = get_extension,
        .role = PMUX_ROLE_ACCELERATOR,
    };

    (void)host;
    return &backend;
}
