#include "core/regions/handover.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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
                   int *descriptor, struct store *store, struct pmux_error *error)
{
    /* The command opens it through /proc, which is closed to it if pmux has capabilities. */
    unsigned flags = MFD_ALLOW_SEALING | (getauxval(AT_SECURE) ? 0 : MFD_CLOEXEC);
    struct rlimit limit = {STORE_BYTES, STORE_BYTES};
    struct stat status;
    char address[64];
    size_t size;
    int rc;

    getrlimit(RLIMIT_FSIZE, &limit);
    size = limit.rlim_cur < STORE_BYTES ? limit.rlim_cur : STORE_BYTES;
    *descriptor = memfd_create("pmux-regions", flags);
    if (*descriptor < 0 || ftruncate(*descriptor, (off_t)size) < 0 ||
        fcntl(*descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0 ||
        fstat(*descriptor, &status) < 0)
        return fail_errno(error, "cannot make the memory for regions");
    if ((rc = store_map(store, *descriptor, size, error)) < 0)
        return rc;
    store->header->magic = STORE_MAGIC;
    write_request(store, request, pass);
    snprintf(address, sizeof address, "%d:%d:%llu", getpid(), *descriptor,
             (unsigned long long)status.st_ino);
    return launch->set_variable(launch, HANDOVER_VARIABLE, address) < 0 ? fail_memory(error) : 0;
}

static bool is_store(const struct stat *status, unsigned long long inode)
{
    return S_ISREG(status->st_mode) && status->st_nlink == 0 && status->st_ino == inode &&
           status->st_size <= STORE_BYTES;
}

static int map_offered(const char *address, struct store *store, struct pmux_error *error)
{
    char *end, path[64];
    long pid = strtol(address, &end, 10);
    int descriptor = *end == ':' ? (int)strtol(end + 1, &end, 10) : -1, rc;
    unsigned long long inode = *end == ':' ? strtoull(end + 1, &end, 10) : 0;
    struct stat status;

    if (fstat(descriptor, &status) == 0 && is_store(&status, inode))
        return store_map(store, descriptor, (size_t)status.st_size, error);
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", pid, descriptor);
    if (stat(path, &status) < 0 || !is_store(&status, inode) ||
        (descriptor = open(path, O_RDWR | O_CLOEXEC)) < 0)
        return fail(error, -ECONNREFUSED,
                    "`pmux stat` has ended, or runs as another user or outside this container");
    rc = store_map(store, descriptor, (size_t)status.st_size, error);
    close(descriptor);
    return rc;
}

int handover_accept(const char *address, struct store *store, struct request *request,
                    unsigned *pass, struct arena *memory, struct pmux_error *error)
{
    struct strings *lists[] = LISTS_OF(request);
    const struct request_block *block;
    store_ref ref;
    int rc = map_offered(address, store, error);

    if (rc < 0)
        return rc;
    ref = store_next(store, 0);
    block = store_get(store, ref, BLOCK_REQUEST, sizeof *block);
    if (store->header->magic != STORE_MAGIC || !block) {
        store_unmap(store);
        return fail(error, -EPROTO, "libpmux and `pmux stat` are of different versions");
    }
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
