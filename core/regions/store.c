#include "core/regions/store.h"

#include <string.h>
#include <sys/resource.h>

enum { ADDRESS_SPACE_PARTS = 32, SHARED_PARTS = 8 };

size_t store_size(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_AS, &limit) < 0 || limit.rlim_cur / ADDRESS_SPACE_PARTS >= STORE_BYTES)
        return STORE_BYTES;
    return limit.rlim_cur / ADDRESS_SPACE_PARTS / STORE_ALIGNMENT * STORE_ALIGNMENT;
}

static struct block *block_at(const struct store *store, size_t offset)
{
    bool is_inside = offset >= sizeof *store->header && offset % STORE_ALIGNMENT == 0 &&
                     offset + STORE_ALIGNMENT <= store->size;

    return is_inside ? PMUX_AT(struct block, store->header, 1, offset) : NULL;
}

/* A block is claimed by writing its size, so the chain has no gap whenever a process dies. */
static struct block *claim(const struct store *store, size_t size)
{
    size_t offset = RELAXED_LOAD(store->header->free_hint);
    struct block *block;

    size = (size + STORE_ALIGNMENT - 1) / STORE_ALIGNMENT * STORE_ALIGNMENT;
    offset = offset ? offset : sizeof *store->header;
    while ((block = block_at(store, offset)) && size <= store->size - offset) {
        uint32_t taken = 0;

        if (atomic_compare_exchange_strong(&block->size, &taken, (uint32_t)size)) {
            RELAXED_STORE(store->header->free_hint, (store_ref)(offset + size));
            return block;
        }
        offset += taken;
    }
    RELAXED_STORE(store->header->is_full, true);
    return NULL;
}

void *store_reserve(const struct store *store, size_t size)
{
    struct block *block = claim(store, size);

    if (block)
        memset(block + 1, 0, size - sizeof *block);
    return block;
}

store_ref store_publish(const struct store *store, struct block *block, enum block_kind kind)
{
    atomic_store(&block->kind, kind);
    return (store_ref)((char *)block - (char *)store->header);
}

static store_ref add_text(const struct store *store, enum block_kind kind, uint32_t tag,
                          const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    struct text_block *block = text ? store_reserve(store, sizeof *block + size) : NULL;

    if (!block)
        return 0;
    block->tag = tag;
    memcpy(block->text, text, size);
    return store_publish(store, &block->block, kind);
}

store_ref store_add_text(const struct store *store, const char *text)
{
    return add_text(store, BLOCK_TEXT, 0, text);
}

void store_add_note(const struct store *store, enum pmux_level level, const char *text)
{
    add_text(store, BLOCK_NOTE, level, text);
}

/* 0 unless a whole block lies there. */
static size_t size_at(const struct store *store, size_t offset)
{
    const struct block *block = block_at(store, offset);
    size_t size = block ? RELAXED_LOAD(block->size) : 0;

    return size % STORE_ALIGNMENT == 0 && size <= store->size - offset ? size : 0;
}

store_ref store_next(const struct store *store, store_ref ref)
{
    size_t next = ref ? ref + size_at(store, ref) : sizeof *store->header;

    return next != ref && size_at(store, next) ? (store_ref)next : 0;
}

const void *store_get(const struct store *store, store_ref ref, enum block_kind kind, size_t size)
{
    const struct block *block = block_at(store, ref);

    return block && atomic_load(&block->kind) == kind && size_at(store, ref) >= size ? block : NULL;
}

const char *store_copy_text(const struct store *store, store_ref ref, enum block_kind kind,
                            struct arena *arena)
{
    const struct text_block *block = store_get(store, ref, kind, sizeof *block);
    size_t size = size_at(store, ref);

    if (!block || !size)
        return NULL;
    return arena_strndup(arena, block->text, strnlen(block->text, size - sizeof *block));
}

static bool has_text(const struct store *store, store_ref ref, const char *text)
{
    size_t size = strlen(text) + 1;
    const struct text_block *block = store_get(store, ref, BLOCK_TEXT, sizeof *block + size);

    return block && memcmp(block->text, text, size) == 0;
}

void *store_find_shared(const struct store *store, const char *name, size_t size)
{
    for (store_ref ref = 0; (ref = store_next(store, ref));) {
        const struct shared_block *block =
            store_get(store, ref, BLOCK_SHARED, sizeof *block + size);

        if (block && block->size == size && has_text(store, block->name, name))
            return (void *)block->memory;
        if (store_get(store, ref, BLOCK_LAYOUT, 0))
            break;
    }
    return NULL;
}

void *store_share(const struct store *store, const char *name, size_t size)
{
    struct shared_block *block;
    store_ref name_ref;
    void *known;

    if (size > store->size / SHARED_PARTS)
        return NULL;
    if ((known = store_find_shared(store, name, size)))
        return known;
    if (!(name_ref = store_add_text(store, name)))
        return NULL;
    if (!(block = (struct shared_block *)claim(store, sizeof *block + size)))
        return NULL;
    block->name = name_ref;
    block->size = (uint32_t)size;
    store_publish(store, &block->block, BLOCK_SHARED);
    return block->memory;
}
