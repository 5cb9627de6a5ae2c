/* The memory that regions count into. All the threads and processes of a run share it, and so does
 * `pmux stat`. Blocks are only ever appended, without a lock, so a crash leaves it readable. */
#ifndef CORE_REGIONS_STORE_H
#define CORE_REGIONS_STORE_H

#include "lib/support/arena.h"
#include "lib/support/shared_memory.h"

#include <stdatomic.h>

/* Change it with any struct below, unless that only grows. */
#define STORE_MAGIC UINT64_C(0x3130676572786d70)

enum {
    STORE_BYTES = 256 << 20, /* of address space: only what is used takes memory */
    STORE_ALIGNMENT = 64,    /* so that threads share no cache line */
    STORE_SPAN_LIMIT = 1 << 20,
    SPANS_PER_BLOCK = 512,
    COLUMN_LIMIT = 1 << 16,
};

/* A block's distance from the start of the store. 0 is none. */
typedef uint32_t store_ref;

struct store_header {
    _Alignas(STORE_ALIGNMENT) uint64_t magic;
    _Atomic store_ref free_hint;
    _Atomic uint32_t is_full;
    _Atomic uint32_t span_blocks;
    _Atomic uint32_t machine_reader; /* the one thread that reads what the whole machine shares */
    _Atomic uint32_t owner_has_left;
    _Atomic uint64_t lost_spans;
    uint32_t takes_totals;      /* `pmux stat` adds each BLOCK_TOTALS to its own counts */
    _Atomic uint64_t set_up_ns; /* the CPU time that all processes took to begin counting */
};

enum block_kind {
    BLOCK_UNFINISHED,
    BLOCK_TEXT,
    BLOCK_NOTE,
    BLOCK_REQUEST,
    BLOCK_LAYOUT,
    BLOCK_TALLY,
    BLOCK_SPANS,
    BLOCK_TOTALS,
    BLOCK_SHARED
};

struct block {
    _Atomic uint32_t size;
    _Atomic uint32_t kind;
};

/* BLOCK_TEXT, and BLOCK_NOTE, whose tag is its level. */
struct text_block {
    struct block block;
    uint32_t tag;
    char text[];
};

struct stored_series {
    uint32_t instance, group;
    uint32_t type, kind, scope, flags, instances;
    double scale;
    store_ref device, name, description, unit, shape, encoding, modifiers;
};

/* What the sums of a process's tallies are. */
struct layout_block {
    struct block block;
    uint32_t count;
    double ns_per_tick;
    struct stored_series series[];
};

struct sum {
    _Atomic uint64_t value; /* the bits of a double for PMUX_TYPE_F64 */
    _Atomic uint64_t enabled_ns, running_ns;
    _Atomic uint32_t status;
    _Atomic store_ref reason;
};

/* When a tally's first call began, and its last one ended. It follows the sums, in a block that has
 * room for it. */
struct tally_span {
    _Atomic uint64_t first_ticks, last_ticks;
};

/* The ended calls of one path on one thread, which alone writes to it. */
struct tally_block {
    struct block block;
    store_ref path, layout;
    uint32_t pid, tid;
    uint32_t count; /* the first so many series of the layout */
    _Atomic uint32_t is_open;
    _Atomic uint64_t calls_begun; /* runs ahead of `calls` while the sums change */
    _Atomic uint64_t calls, ticks;
    struct sum sums[];
};

/* What a thread has counted since its first region, with groups that kept the counters from those
 * of `pmux stat`. It is followed by the thread's latest snapshot: the ticks, and `count` readings.
 */
struct totals_block {
    struct block block;
    store_ref layout;
    uint32_t count;
    uint64_t groups; /* a mask of their numbers */
    uint64_t snapshot[];
};

/* Memory for a backend. These all follow the request, and precede what the command adds. */
struct shared_block {
    struct block block;
    store_ref name;
    uint32_t size;
    _Alignas(STORE_ALIGNMENT) char memory[];
};

struct stored_span {
    uint64_t begin_ns, end_ns;
    store_ref name;
};

struct span_block {
    struct block block;
    uint32_t pid, tid;
    _Atomic uint32_t count;
    struct stored_span spans[SPANS_PER_BLOCK];
};

/* A view of the memory, which its holder maps and unmaps. */
struct store {
    struct store_header *header;
    size_t size;
};

static inline struct store store_in(const struct shared_memory *memory)
{
    return (struct store){memory->start, memory->size};
}

/* STORE_BYTES, or less where the address space is limited and the program needs it. */
size_t store_size(void);

/* A zeroed block, with its pages touched; NULL if the store is full. Readers pass over it until it
 * is published. */
void *store_reserve(const struct store *store, size_t size);
store_ref store_publish(const struct store *store, struct block *block, enum block_kind kind);

/* The memory of a BLOCK_SHARED, made if there is none. Only what is used of it is touched. */
void *store_share(const struct store *store, const char *name, size_t size);

/* 0 for NULL, and if the store is full. */
store_ref store_add_text(const struct store *store, const char *text);
void store_add_note(const struct store *store, enum pmux_level level, const char *text);

/* The rest trust nothing that the store holds. */

/* The block after `ref`, or the first for 0. 0 past the last. */
store_ref store_next(const struct store *store, store_ref ref);

/* The block, if it is of this kind and has `size` bytes; else NULL. */
const void *store_get(const struct store *store, store_ref ref, enum block_kind kind, size_t size);

/* The memory of a BLOCK_SHARED; NULL if there is none. */
void *store_find_shared(const struct store *store, const char *name, size_t size);

/* A copy of the text of a BLOCK_TEXT or BLOCK_NOTE; NULL if there is none. */
const char *store_copy_text(const struct store *store, store_ref ref, enum block_kind kind,
                            struct arena *arena);

#define RELAXED_LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define RELAXED_STORE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

/* ThreadSanitizer has no fences, and sees no race between atomic accesses anyway. */
#ifdef __SANITIZE_THREAD__
#define STORE_FENCE(order) atomic_signal_fence(order)
#else
#define STORE_FENCE(order) atomic_thread_fence(order)
#endif

#endif
