/* The GPUs of the KFD topology, and their constants. */
#include "backends/amdgpu/amdgpu.h"

#include "lib/support/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NODES "/sys/class/kfd/kfd/topology/nodes"

/* The value on the line "KEY VALUE", or 0. */
static uint64_t property(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0')
        if (!strncmp(line, key, length) && line[length] == ' ')
            return strtoull(line + length, NULL, 10);
    return 0;
}

struct gpu *gpu_add(struct amdgpu *self, const char *architecture)
{
    struct gpu *gpu = ARENA_NEW(&self->arena, struct gpu, 1);

    if (!gpu)
        return NULL;
    gpu->device = (struct pmux_device){
        .size = sizeof gpu->device,
        .kind = PMUX_DEVICE_GPU,
        .flags = PMUX_DEVICE_RERUNS | PMUX_DEVICE_TIMING_PASS,
        .name = arena_printf(&self->arena, "gpu%zu", self->gpus.count),
        .id = arena_strdup(&self->arena, architecture),
    };
    return !self->arena.failed && ARRAY_PUSH(self->gpus, gpu) ? gpu : NULL;
}

static bool add_constant(struct gpu *gpu, const char *name, uint64_t value)
{
    return !value || ARRAY_PUSH(gpu->constants, (struct constant){name, (double)value});
}

double gpu_constant(const struct gpu *gpu, const char *name)
{
    FOR_EACH (constant, gpu->constants)
        if (!strcmp(constant->name, name))
            return constant->value;
    return 0;
}

static bool read_under(const struct pmux_host *host, const char *folder, const char *name,
                       char *text, size_t size)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    return host->read_file(host, path, text, size) > 0;
}

static int visit_node(void *context, const char *name)
{
    struct amdgpu *self = context;
    char text[8192], folder[128], architecture[64];
    uint64_t node;

    /* The nodes that a container hides cannot be read. */
    snprintf(folder, sizeof folder, NODES "/%s", name);
    if (!number_parse_u64(name, &node) ||
        !read_under(self->host, folder, "properties", text, sizeof text) ||
        !property(text, "simd_count"))
        return 0;

    uint64_t version = property(text, "gfx_target_version");
    snprintf(architecture, sizeof architecture, "gfx%" PRIu64 "%" PRIu64 "%" PRIx64,
             version / 10000, version / 100 % 100, version % 100);
    struct gpu *gpu = gpu_add(self, architecture);
    if (!gpu)
        return -ENOMEM;
    gpu->node = node;
    gpu->folder = arena_printf(&self->arena, "/sys/class/drm/renderD%" PRIu64 "/device",
                               property(text, "drm_render_minor"));

    bool ok = gpu->folder && add_constant(gpu, "num_xcc", !property(text, "num_xcc"));
    for (const char *const *key = agent_properties; *key && ok; key++)
        ok = add_constant(gpu, *key, property(text, *key));
    if (ok && read_under(self->host, folder, "mem_banks/0/properties", text, sizeof text))
        ok = add_constant(gpu, "mem_width", property(text, "width")) &&
             add_constant(gpu, "mem_clk_max", property(text, "mem_clk_max"));
    if (ok && read_under(self->host, gpu->folder, "product_name", text, sizeof text))
        ok = (gpu->device.description = arena_strdup(&self->arena, text)) != NULL;
    return ok ? 0 : -ENOMEM;
}

int topology_read(struct amdgpu *self, struct pmux_error *error)
{
    int rc = self->host->list_directory(self->host, NODES, visit_node, self);

    if (rc == -ENOMEM)
        return fail_memory(error);
    if (rc == -ENOENT)
        return fail(error, -ENODEV, "no AMD GPU: the amdgpu driver has not made " NODES);
    if (rc < 0)
        return fail(error, rc, "cannot list " NODES ": %s", strerror(-rc));
    return self->gpus.count ? 0 : fail(error, -ENODEV, "no AMD GPU: " NODES " shows none");
}

enum power_state gpu_power_state(const struct amdgpu *self, const struct gpu *gpu)
{
    char level[64];

    if (!needs_stable_power(gpu->device.id))
        return POWER_STABLE;
    if (!gpu->folder || !read_under(self->host, gpu->folder, "power_dpm_force_performance_level",
                                    level, sizeof level))
        return POWER_UNKNOWN;
    /* Every profile_* level turns off the clock gating that stops the counters. */
    return strncmp(level, "profile_", strlen("profile_")) ? POWER_WRONG : POWER_STABLE;
}

void amdgpu_free(struct amdgpu *self)
{
    FOR_EACH (gpu, self->gpus) {
        free((*gpu)->constants.items);
        free((*gpu)->counters.items);
        map_free(&(*gpu)->counter_names);
        map_free(&(*gpu)->identities);
        map_free(&(*gpu)->blocks);
    }
    free(self->gpus.items);
    map_free(&self->tool.counters);
    capture_free(&self->capture);
    arena_free(&self->arena);
}
