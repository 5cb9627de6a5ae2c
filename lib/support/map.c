#include "lib/support/map.h"

#include <stdlib.h>
#include <string.h>

static uint32_t hash_of(const void *key, size_t length)
{
    const char *bytes = key;
    uint64_t hash = length, word;

    for (; length >= 8; bytes += 8, length -= 8) {
        memcpy(&word, bytes, 8);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 29;
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*bytes++;
    return (uint32_t)(((hash ^ word) * 0x9e3779b97f4a7c15u) >> 32);
}

/* A slot holds an entry's number plus one, so that 0 is empty. */
static uint32_t *slot_for(const struct map *map, const void *key, size_t length, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &map->slots[at & (map->slot_count - 1)];
        const struct map_entry *entry;

        if (!*slot)
            return slot;
        entry = &map->entries.items[*slot - 1];
        if (entry->hash == hash && entry->length == length && !memcmp(entry->key, key, length))
            return slot;
    }
}

static bool grow(struct map *map)
{
    size_t count = map->slot_count ? map->slot_count * 4 : 32;
    uint32_t *slots = count <= INT32_MAX ? calloc(count, sizeof *slots) : NULL;

    if (!slots)
        return false;
    for (size_t i = 0; i < map->entries.count; i++) {
        size_t at = map->entries.items[i].hash;

        while (slots[at & (count - 1)])
            at++;
        slots[at & (count - 1)] = (uint32_t)i + 1;
    }
    free(map->slots);
    map->slots = slots;
    map->slot_count = count;
    return true;
}

int map_find(const struct map *map, const void *key, size_t length)
{
    return map->slots ? (int)*slot_for(map, key, length, hash_of(key, length)) - 1 : -1;
}

int map_find_text(const struct map *map, const char *key)
{
    return map_find(map, key, strlen(key));
}

int map_add(struct map *map, const void *key, size_t length)
{
    struct map_entry entry = {.length = (uint32_t)length, .hash = hash_of(key, length)};
    uint32_t *slot;

    if (map->entries.count * 2 >= map->slot_count && !grow(map))
        return -ENOMEM;
    slot = slot_for(map, key, length, entry.hash);
    if (!*slot) {
        entry.key = arena_strndup(&map->keys, key, length);
        if (!entry.key || !ARRAY_PUSH(map->entries, entry))
            return -ENOMEM;
        *slot = (uint32_t)map->entries.count;
    }
    return (int)*slot - 1;
}

int map_add_text(struct map *map, const char *key)
{
    return map_add(map, key, strlen(key));
}

const char *map_intern(struct map *map, const char *text)
{
    int index = map_add_text(map, text);

    return index < 0 ? NULL : map->entries.items[index].key;
}

void map_free(struct map *map)
{
    free(map->entries.items);
    free(map->slots);
    arena_free(&map->keys);
    *map = (struct map){0};
}
