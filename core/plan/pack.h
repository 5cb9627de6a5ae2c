/* Packs sets of items into as few groups as a test of what fits allows. An item can be in several
 * groups. The caller fills a packing, and frees its two arrays. */
#ifndef CORE_PLAN_PACK_H
#define CORE_PLAN_PACK_H

#include "lib/support/arena.h"
#include "lib/support/array.h"

struct item_set {
    uint32_t *items;
    uint32_t count;
};

struct packing {
    /* Items are numbered below `item_count`. A superset of what does not fit must not fit. */
    size_t item_count;
    bool (*fits)(void *context, const uint32_t *items, size_t count);
    void *context;
    struct arena *memory;
    /* Each of these fits, and ends up whole in some group. The first `leading` start groups. */
    ARRAY_OF(struct item_set) units;
    size_t leading;
    ARRAY_OF(struct item_set) groups;
};

/* Fills `groups`. False if memory ran out. */
bool pack(struct packing *packing);

#endif
