#include "lib/gpu_records/allocations.h"

#include <search.h>
#include <stdlib.h>

struct allocation {
    uint64_t address, bytes;
    size_t total; /* the index of its device's */
};

static int by_address(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

static size_t total_of(const struct allocations *table, uint64_t device)
{
    size_t index = 0;

    while (index < table->totals.count && table->totals.items[index].device != device)
        index++;
    return index;
}

const struct device_total *allocations_add(struct allocations *table, uint64_t address,
                                           uint64_t device, uint64_t bytes)
{
    size_t index = total_of(table, device);
    struct allocation *added;

    allocations_remove(table, address);
    if (!ARRAY_EXTEND(table->totals, index + 1))
        return NULL;
    table->totals.items[index].device = device;
    if (!(added = malloc(sizeof *added)))
        return NULL;
    *added = (struct allocation){address, bytes, index};
    if (!tsearch(added, &table->tree, by_address)) {
        free(added);
        return NULL;
    }
    table->totals.items[index].bytes += bytes;
    return &table->totals.items[index];
}

const struct device_total *allocations_remove(struct allocations *table, uint64_t address)
{
    struct allocation **node =
        tfind(&(struct allocation){.address = address}, &table->tree, by_address);
    struct allocation *found = node ? *node : NULL;
    struct device_total *total;

    if (!found)
        return NULL;
    total = &table->totals.items[found->total];
    total->bytes -= found->bytes;
    tdelete(found, &table->tree, by_address);
    free(found);
    return total;
}

static void empty_allocation(const void *node, VISIT visit, void *total)
{
    struct allocation *allocation = *(struct allocation *const *)node;

    (void)visit;
    if (allocation->total == *(const size_t *)total)
        allocation->bytes = 0;
}

void allocations_drop_device(struct allocations *table, uint64_t device)
{
    size_t index = total_of(table, device);

    if (index == table->totals.count)
        return;
    twalk_r(table->tree, empty_allocation, &index);
    table->totals.items[index].bytes = 0;
}

void allocations_free(struct allocations *table)
{
    tdestroy(table->tree, free);
    free(table->totals.items);
    *table = (struct allocations){0};
}
