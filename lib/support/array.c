#include "lib/support/array.h"

#include <stdlib.h>
#include <string.h>

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t size)
{
    size_t larger = *capacity ? *capacity * 2 : size <= 8 ? 16 : 4;
    void *items;

    larger = larger < wanted ? wanted : larger;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, larger, size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = larger;
    return true;
}

bool array_zero_to(void *items, size_t *count, size_t wanted, size_t size)
{
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return true;
}
