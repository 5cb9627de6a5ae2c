/* A hash table that numbers its keys from 0, in the order of their arrival. Keep the values in an
 * array beside it. A zeroed map is empty. */
#ifndef LIB_SUPPORT_MAP_H
#define LIB_SUPPORT_MAP_H

#include "lib/support/arena.h"
#include "lib/support/array.h"

struct map_entry {
    const char *key; /* a copy, ended by a NUL, that lives as long as the map */
    uint32_t length, hash;
};

struct map {
    ARRAY_OF(struct map_entry) entries;
    uint32_t *slots;
    size_t slot_count;
    struct arena keys;
};

/* The key's number, or -1. */
int map_find(const struct map *map, const void *key, size_t length);
int map_find_text(const struct map *map, const char *key);

/* The key's number, which is the former count of entries if it is new; or -ENOMEM. */
int map_add(struct map *map, const void *key, size_t length);
int map_add_text(struct map *map, const char *key);

/* The map's own copy of the text, or NULL if memory ran out. */
const char *map_intern(struct map *map, const char *text);

void map_free(struct map *map);

#endif
