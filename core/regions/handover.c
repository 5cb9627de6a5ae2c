#include "core/regions/handover.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>

enum { CONFIGS, BACKENDS, EVENTS, METRICS, SETTINGS, OPTIONS, DRILLED, LIST_COUNT };

#define LISTS_OF(request)                                                                          \
    {                                                                                              \
        [CONFIGS] = &(request)->configs, [BACKENDS] = &(request)->backends,                        \
        [EVENTS] = &(request)->events, [METRICS] = &(request)->metrics,                            \
        [SETTINGS] = &(request)->settings, [OPTIONS] = &(request)->options,                        \
        [DRILLED] = &(request)->drilled,                                                           \
    }

/* The store's first block. The texts of its lists follow it, in order. */
struct request_block {
    struct block block;
    uint32_t counts[LIST_COUNT];
    store_ref cpu, gpu;
    uint32_t smt, level, no_multiplex, pass;
};

/* The command may change its folder before it reads a configuration. */
static void add_config(const struct store *store, const char *name)
{
    char *path = realpath(name, NULL);

    store_add_text(store, path ? path : name);
    free(path);
}

static void write_request(const struct store *store, const struct request *request, unsigned pass)
{
    const struct strings *lists[] = LISTS_OF(request);
    struct request_block *block = store_reserve(store, sizeof *block);

    if (!block)
        return;
    for (size_t i = 0; i < LIST_COUNT; i++) {
        block->counts[i] = (uint32_t)lists[i]->count;
        FOR_EACH (item, *lists[i]) {
            if (i == CONFIGS)
                add_config(store, *item);
            else
                store_add_text(store, *item);
        }
    }
    block->cpu = store_add_text(store, request->cpu);
    block->gpu = store_add_text(store, request->gpu);
    block->smt = request->smt;
    block->level = request->level;
    block->no_multiplex = request->no_multiplex;
    block->pass = pass;
    if (!store->header->is_full)
        store_publish(store, &block->block, BLOCK_REQUEST);
}

int handover_offer(const struct request *request, unsigned pass, const struct pmux_launch *launch,
                   struct shared_memory *shared, struct pmux_error *error)
{
    /* pmux's folder in /proc is closed to the command if pmux has capabilities. */
    struct memory_offer offer = {"pmux-regions", HANDOVER_VARIABLE, store_size(),
                                 .is_inherited = getauxval(AT_SECURE) != 0};
    struct rlimit limit;
    struct store store;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < offer.size)
        offer.size = limit.rlim_cur;
    if (shared_memory_offer(shared, &offer, launch) < 0)
        return fail_errno(error, "cannot make the memory for regions");
    store = store_in(shared);
    store.header->magic = STORE_MAGIC;
    write_request(&store, request, pass);
    return 0;
}

static const struct request_block *find_request(const struct store *store)
{
    return store_get(store, store_next(store, 0), BLOCK_REQUEST, sizeof(struct request_block));
}

int handover_join(const char *address, struct shared_memory *shared, struct pmux_error *error)
{
    int rc = shared_memory_join(shared, address, STORE_BYTES);
    struct store store = store_in(shared);

    if (rc == -ECONNREFUSED)
        return fail(error, rc,
                    "`pmux stat` has ended, or runs as another user or outside this container");
    if (rc < 0)
        return fail_errno(error, "cannot map the memory for regions");
    if (store.header->magic == STORE_MAGIC && find_request(&store))
        return 0;
    shared_memory_close(shared);
    return fail(error, -EPROTO, "libpmux and `pmux stat` are of different versions");
}

int handover_read(const struct store *store, struct request *request, unsigned *pass,
                  struct arena *memory, struct pmux_error *error)
{
    struct strings *lists[] = LISTS_OF(request);
    const struct request_block *block = find_request(store);
    store_ref ref = store_next(store, 0);

    if (!block)
        return fail(error, -EPROTO, "the program wrote over the memory for regions");
    for (size_t i = 0; i < LIST_COUNT; i++) {
        for (uint32_t item = 0; item < block->counts[i]; item++) {
            const char *text =
                store_copy_text(store, ref = store_next(store, ref), BLOCK_TEXT, memory);

            if (!text || !ARRAY_PUSH(*lists[i], text))
                return fail_memory(error);
        }
    }
    request->cpu = store_copy_text(store, block->cpu, BLOCK_TEXT, memory);
    request->gpu = store_copy_text(store, block->gpu, BLOCK_TEXT, memory);
    request->smt = block->smt;
    request->level = block->level;
    request->no_multiplex = block->no_multiplex;
    request->is_handed_over = true;
    *pass = block->pass;
    return memory->failed ? fail_memory(error) : 0;
}
