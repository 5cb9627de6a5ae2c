#include "lib/channel/devices.h"

#include <stdio.h>
#include <string.h>

const struct keyed_device *device_table_find(const struct device_table *table, uint64_t key)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->items[i]->key == key)
            return table->items[i];
    return NULL;
}

static bool is_taken(const struct device_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->items[i]->device.name, name) == 0)
            return true;
    return false;
}

const struct keyed_device *device_table_add(struct device_table *table, uint64_t key,
                                            const char *prefix, unsigned number, const char *id,
                                            const char *description)
{
    struct keyed_device *added;
    char name[64];

    if (table->count == KEYED_DEVICE_LIMIT)
        return NULL;
    do
        snprintf(name, sizeof name, "%s%u", prefix, number++);
    while (is_taken(table, name));
    added = ARENA_NEW(&table->memory, struct keyed_device, 1);
    if (!added)
        return NULL;
    added->device = (struct pmux_device){.size = sizeof added->device,
                                         .kind = PMUX_DEVICE_GPU,
                                         .name = arena_strdup(&table->memory, name),
                                         .id = arena_strdup(&table->memory, id),
                                         .description = arena_strdup(&table->memory, description)};
    added->key = key;
    added->index = table->count;
    return table->memory.failed ? NULL : (table->items[table->count++] = added);
}
