#include "core/model/hardware.h"

#include "lib/support/name.h"

#include <stdlib.h>

struct constant_key {
    uint32_t device;
    char name[NAME_LIMIT + 1];
};

void hardware_free(struct hardware *hardware)
{
    free(hardware->devices.items);
    free(hardware->constants.items);
    map_free(&hardware->names);
    map_free(&hardware->constant_keys);
    arena_free(&hardware->memory);
    *hardware = (struct hardware){0};
}

int hardware_device(struct hardware *hardware, const char *name)
{
    int index = map_find_text(&hardware->names, or_empty(name));

    if (index >= 0)
        return index;
    if (!hardware->devices.count && name && *name && hardware_device(hardware, "") < 0)
        return -ENOMEM;
    if (hardware->devices.count >= HARDWARE_DEVICE_LIMIT)
        return -E2BIG;
    if (!ARRAY_RESERVE(hardware->devices, hardware->devices.count + 1) ||
        (index = map_add_text(&hardware->names, or_empty(name))) < 0)
        return -ENOMEM;
    hardware->devices.items[hardware->devices.count++] = (struct pmux_device){
        .size = sizeof(struct pmux_device), .name = hardware->names.entries.items[index].key};
    return index;
}

int hardware_declare(struct hardware *hardware, const struct pmux_device *device)
{
    int index = hardware_device(hardware, device->name);
    struct pmux_device *ours;

    if (index <= HOST_DEVICE)
        return index;
    ours = &hardware->devices.items[index];
    ours->kind = device->kind;
    if (device->id)
        ours->id = arena_strdup(&hardware->memory, device->id);
    if (device->description)
        ours->description = arena_strdup(&hardware->memory, device->description);
    return hardware->memory.failed ? -ENOMEM : index;
}

int hardware_set_constant(struct hardware *hardware, const char *device, const char *name,
                          double value)
{
    struct constant_key key;
    int index = hardware_device(hardware, device);

    if (index < 0)
        return index;
    key.device = (uint32_t)index;
    if (!ARRAY_EXTEND(hardware->constants, hardware->constant_keys.entries.count + 1))
        return -ENOMEM;
    index = map_add(&hardware->constant_keys, &key, sizeof key.device + name_fold(key.name, name));
    if (index >= 0)
        hardware->constants.items[index] = value;
    return index < 0 ? index : 0;
}

bool hardware_constant(const struct hardware *hardware, size_t device, const char *name,
                       double *value)
{
    const struct pmux_device *devices = hardware->devices.items;
    struct constant_key key;
    size_t length = sizeof key.device + name_fold(key.name, name);
    int index;

    key.device = (uint32_t)device;
    index = map_find(&hardware->constant_keys, &key, length);
    for (key.device = 0; key.device < hardware->devices.count && index < 0; key.device++)
        if (key.device == HOST_DEVICE || devices[key.device].kind != devices[device].kind)
            index = map_find(&hardware->constant_keys, &key, length);
    if (index >= 0)
        *value = hardware->constants.items[index];
    return index >= 0;
}
