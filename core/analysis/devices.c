/* The devices of an input, and their constants. */
#include "core/analysis/manifest.h"

#include <stdio.h>
#include <string.h>

enum { KEY_SIZE = NAME_LIMIT + 16 };

static int add_device(struct manifest *manifest, const char *name)
{
    size_t known = manifest->hardware.devices.count;
    int index = hardware_device(&manifest->hardware, name);

    if (index < 0 || !ARRAY_EXTEND(manifest->devices, manifest->hardware.devices.count))
        return manifest_fail_limit(manifest, index, HARDWARE_DEVICE_LIMIT, "devices");
    manifest->generation += manifest->hardware.devices.count != known;
    return index;
}

static const char *variant_key(const struct manifest *manifest, const char *name, char *key)
{
    snprintf(key, KEY_SIZE, "%u %s", manifest->part, or_empty(name));
    return key;
}

int devices_find(struct manifest *manifest, const char *name)
{
    char key[KEY_SIZE];
    int variant = -1;

    if (manifest->variants.count)
        variant = map_find_text(&manifest->variant_keys, variant_key(manifest, name, key));
    return variant < 0 ? add_device(manifest, name) : (int)manifest->variants.items[variant];
}

/* Ranks on different models have different formulas, so their counts stay apart. */
static int add_variant(struct manifest *manifest, size_t first, const struct pmux_device *device)
{
    const char *name = arena_printf(&manifest->memory, "%s@%s", device->name, device->id);
    int index = name ? add_device(manifest, name) : manifest_no_memory(manifest), variant;
    char key[KEY_SIZE];

    if (index < 0)
        return index;
    variant = map_add_text(&manifest->variant_keys, variant_key(manifest, device->name, key));
    if (variant < 0 || !ARRAY_EXTEND(manifest->variants, (size_t)variant + 1))
        return manifest_no_memory(manifest);
    manifest->variants.items[variant] = (size_t)index;
    manifest->devices.items[first].is_variant = manifest->devices.items[index].is_variant = true;
    return index;
}

/* A report's heading names the first CPU and the first GPU. */
static int name_model(struct manifest *manifest, const struct pmux_device *device)
{
    const char *key = device->kind == PMUX_DEVICE_CPU ? "cpu" : "gpu";
    const char *name = device->description ? device->description : device->id;

    if (device->kind == PMUX_DEVICE_OTHER || !name || facts_get(manifest, key))
        return 0;
    return facts_take(manifest, key, name);
}

/* --cpu and --gpu say what a capture was made on. */
static void override_model(const struct manifest *manifest, struct pmux_device *device)
{
    if (manifest->live)
        return;
    if (device->kind == PMUX_DEVICE_CPU && manifest->request.cpu)
        device->id = manifest->request.cpu;
    if (device->kind == PMUX_DEVICE_GPU && manifest->request.gpu)
        device->id = manifest->request.gpu;
}

int devices_take(struct manifest *manifest, const struct pmux_device *given)
{
    struct pmux_device device, known;
    int index, rc;

    adopt(&device, sizeof device, given);
    device.size = sizeof device;
    device.name = or_empty(device.name);
    override_model(manifest, &device);
    if ((rc = name_model(manifest, &device)) < 0)
        return rc;
    SAVE(&manifest->saving, device, &device);
    if ((index = add_device(manifest, device.name)) < 0)
        return index;
    known = manifest->hardware.devices.items[index];
    if (manifest->part && known.id && device.id && strcmp(known.id, device.id) != 0 &&
        (index = add_variant(manifest, (size_t)index, &device)) < 0)
        return index;
    known = manifest->hardware.devices.items[index];
    if (known.kind == device.kind && (!device.id || strcmp(or_empty(known.id), device.id) == 0) &&
        (known.description || !device.description))
        return 0;
    device.name = known.name;
    manifest->generation++;
    return hardware_declare(&manifest->hardware, &device) < 0 ? manifest_no_memory(manifest) : 0;
}

int devices_take_constant(struct manifest *manifest, const char *device, const char *name,
                          double value)
{
    int index = devices_find(manifest, device), rc;
    double before;

    SAVE(&manifest->saving, constant, device, name, value);
    if (index < 0)
        return index;
    if (!hardware_constant(&manifest->hardware, (size_t)index, name, &before) || before != value)
        manifest->generation++;
    rc = hardware_set_constant(&manifest->hardware, manifest->hardware.devices.items[index].name,
                               name, value);
    return rc < 0 ? manifest_no_memory(manifest) : 0;
}
