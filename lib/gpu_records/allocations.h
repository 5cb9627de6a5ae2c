/* The device memory that one process holds, followed through its allocations and frees. A zeroed
 * table is empty. The caller serializes the calls. */
#ifndef LIB_GPU_RECORDS_ALLOCATIONS_H
#define LIB_GPU_RECORDS_ALLOCATIONS_H

#include "lib/support/array.h"

#include <stdint.h>

struct device_total {
    uint64_t device, bytes;
};

struct allocations {
    void *tree;
    ARRAY_OF(struct device_total) totals;
};

/* The device's new total, which is valid until the next call; NULL if memory ran out. An address
 * that is still in the table was freed unseen, and is replaced. */
const struct device_total *allocations_add(struct allocations *table, uint64_t address,
                                           uint64_t device, uint64_t bytes);

/* Likewise; NULL for an address that is not in the table. */
const struct device_total *allocations_remove(struct allocations *table, uint64_t address);

/* Forgets all that one device holds. */
void allocations_drop_device(struct allocations *table, uint64_t device);

void allocations_free(struct allocations *table);

#endif
