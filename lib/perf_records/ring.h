/* The ring buffer into which the kernel writes an event's records. The caller owns the event's
 * descriptor, and only one thread reads a ring at a time. */
#ifndef LIB_PERF_RECORDS_RING_H
#define LIB_PERF_RECORDS_RING_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

struct perf_ring {
    struct perf_event_mmap_page *page;
    size_t mapped_size;
    int descriptor;
};

/* `bytes` is a power of two, and at least a page. Returns 0 or a negative errno. */
int perf_ring_map(struct perf_ring *ring, int descriptor, size_t bytes);
void perf_ring_unmap(const struct perf_ring *ring);

/* One reading of the records that the ring held when it began. */
struct perf_ring_cursor {
    struct perf_event_mmap_page *page;
    uint64_t position, end;
    uint64_t room; /* the bytes that were free */
};

struct perf_ring_cursor perf_ring_begin(const struct perf_ring *ring);

/* The record at the cursor, or NULL at the end. One that wraps around is put together in `scratch`,
 * which is aligned to 8 bytes; if it does not fit there, it is passed over. */
const struct perf_event_header *perf_ring_peek(struct perf_ring_cursor *cursor, void *scratch,
                                               size_t scratch_size);

/* Gives the record that was peeked at back to the kernel, which may overwrite it at once. */
void perf_ring_consume(struct perf_ring_cursor *cursor, const struct perf_event_header *record);

#endif
