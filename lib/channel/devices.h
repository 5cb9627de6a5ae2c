/* The devices of a backend, by the keys that messages use. A zeroed table is empty. */
#ifndef LIB_CHANNEL_DEVICES_H
#define LIB_CHANNEL_DEVICES_H

#include "lib/support/arena.h"

enum { KEYED_DEVICE_LIMIT = 256 };

struct keyed_device {
    struct pmux_device device;
    uint64_t key;
    size_t index; /* in the table */
};

struct device_table {
    struct keyed_device *items[KEYED_DEVICE_LIMIT];
    size_t count;
    struct arena memory;
};

const struct keyed_device *device_table_find(const struct device_table *table, uint64_t key);

/* Adds a GPU named `prefix` and the first free number from `number` on. NULL if the table is full
 * or memory ran out. */
const struct keyed_device *device_table_add(struct device_table *table, uint64_t key,
                                            const char *prefix, unsigned number, const char *id,
                                            const char *description);

#endif
