#include "lib/perf_records/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int perf_ring_map(struct perf_ring *ring, int descriptor, size_t bytes)
{
    size_t size = bytes + (size_t)getpagesize();
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    if (memory == MAP_FAILED)
        return -errno;
    *ring = (struct perf_ring){memory, size, descriptor};
    return 0;
}

void perf_ring_unmap(const struct perf_ring *ring)
{
    munmap(ring->page, ring->mapped_size);
}

struct perf_ring_cursor perf_ring_begin(const struct perf_ring *ring)
{
    struct perf_event_mmap_page *page = ring->page;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;

    return (struct perf_ring_cursor){page, tail, head, page->data_size - (head - tail)};
}

const struct perf_event_header *perf_ring_peek(struct perf_ring_cursor *cursor, void *scratch,
                                               size_t scratch_size)
{
    const char *data = (const char *)cursor->page + cursor->page->data_offset;

    while (cursor->position < cursor->end) {
        size_t start = cursor->position & (cursor->page->data_size - 1);
        size_t before_wrap = cursor->page->data_size - start;
        const struct perf_event_header *record = (const void *)(data + start);

        if (record->size <= before_wrap)
            return record;
        if (record->size <= scratch_size) {
            memcpy(scratch, record, before_wrap);
            memcpy((char *)scratch + before_wrap, data, record->size - before_wrap);
            return scratch;
        }
        perf_ring_consume(cursor, record);
    }
    return NULL;
}

void perf_ring_consume(struct perf_ring_cursor *cursor, const struct perf_event_header *record)
{
    cursor->position += record->size;
    __atomic_store_n(&cursor->page->data_tail, cursor->position, __ATOMIC_RELEASE);
}
