#include "backends/linux/account/switches.h"

#include "lib/perf_event/access.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* A switch takes 48 bytes. The rings share a budget, since mapping them is part of start-up. */
enum { RING_MOST_BYTES = 128 << 10, RING_LEAST_BYTES = 16 << 10, BUDGET_BYTES = 2 << 20 };

/* Ends each record. */
struct trailer {
    uint32_t pid, tid;
    uint64_t time_ns;
};

union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint32_t pid, parent_pid, tid, parent_tid;
    } task;
    char bytes[64];
};

static size_t ring_bytes(long cpu_count)
{
    size_t bytes = RING_MOST_BYTES, page = (size_t)getpagesize();

    while (bytes > RING_LEAST_BYTES && bytes * (size_t)cpu_count > BUDGET_BYTES)
        bytes /= 2;
    return bytes > page ? bytes : page;
}

static int add_ring(struct switches *switches, struct perf_event_attr *attr, int pid, int cpu)
{
    struct ring ring = {.cpu = cpu};

    if (!ARRAY_RESERVE(switches->rings, switches->rings.count + 1))
        return -ENOMEM;
    ring.descriptor = perf_open(attr, (struct perf_place){.pid = pid, .cpu = cpu}, -1);
    if (ring.descriptor < 0)
        return ring.descriptor == -ENODEV ? 0 : ring.descriptor; /* that CPU is offline */
    ring.page =
        mmap(NULL, switches->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring.descriptor, 0);
    if (ring.page == MAP_FAILED) {
        close(ring.descriptor);
        return -ENOMEM;
    }
    switches->rings.items[switches->rings.count++] = ring;
    return 0;
}

void switches_open(struct switches *switches, int pid, bool at_exec)
{
    long cpu_count = sysconf(_SC_NPROCESSORS_CONF);
    size_t bytes = ring_bytes(cpu_count);
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                   .sample_id_all = 1,
                                   .disabled = 1,
                                   .enable_on_exec = at_exec,
                                   .inherit = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .task = 1,
                                   .comm = 1,
                                   .comm_exec = 1,
                                   .context_switch = 1,
                                   .use_clockid = 1,
                                   .clockid = CLOCK_MONOTONIC,
                                   .watermark = 1,
                                   .wakeup_watermark = (uint32_t)(bytes / 4)};

    switches->mapped_bytes = bytes + (size_t)getpagesize();
    for (int cpu = 0; cpu < cpu_count; cpu++) {
        if (add_ring(switches, &attr, pid, cpu) < 0) {
            switches_close(switches, true);
            return;
        }
    }
}

void switches_enable(const struct switches *switches)
{
    FOR_EACH (ring, switches->rings)
        ioctl(ring->descriptor, PERF_EVENT_IOC_ENABLE, 0);
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t position, void *to,
                     size_t length)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = position & (page->data_size - 1), room = page->data_size - start;

    memcpy(to, data + start, length < room ? length : room);
    if (length > room)
        memcpy((char *)to + room, data, length - room);
}

/* False for a record that changes nothing. */
static bool interpret(const union record *record, struct change *change)
{
    uint16_t misc = record->header.misc;

    switch (record->header.type) {
    case PERF_RECORD_SWITCH:
        change->kind = !(misc & PERF_RECORD_MISC_SWITCH_OUT)        ? CHANGE_RUN
                       : misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? CHANGE_PREEMPT
                                                                    : CHANGE_SLEEP;
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        change->kind = record->header.type == PERF_RECORD_FORK ? CHANGE_BIRTH : CHANGE_EXIT;
        change->task = (struct task){(int)record->task.pid, (int)record->task.tid};
        return true;
    case PERF_RECORD_COMM:
        change->kind = CHANGE_EXEC;
        return misc & PERF_RECORD_MISC_COMM_EXEC;
    default:
        change->kind = CHANGE_LOSS;
        return record->header.type == PERF_RECORD_LOST;
    }
}

static bool drain_ring(struct switches *switches, const struct ring *ring, uint64_t until_ns)
{
    struct perf_event_mmap_page *page = ring->page;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
    /* The kernel owns up to a loss only with the next record, and there may be none. */
    bool is_whole = head - tail + sizeof(union record) < page->data_size;

    while (tail < head) {
        union record record;
        struct trailer trailer;
        struct change change;

        copy_out(page, tail, &record, sizeof record);
        copy_out(page, tail + record.header.size - sizeof trailer, &trailer, sizeof trailer);
        if (trailer.time_ns >= until_ns)
            break;
        change = (struct change){.time_ns = trailer.time_ns,
                                 .task = {(int)trailer.pid, (int)trailer.tid},
                                 .cpu = ring->cpu};
        if (interpret(&record, &change))
            is_whole &= ARRAY_PUSH(switches->changes, change);
        tail += record.header.size;
    }
    __atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
    return is_whole;
}

static int compare_times(const void *a, const void *b)
{
    const struct change *first = a, *second = b;

    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

bool switches_drain(struct switches *switches, uint64_t until_ns)
{
    bool is_whole = true;

    switches->changes.count = 0;
    FOR_EACH (ring, switches->rings)
        is_whole &= drain_ring(switches, ring, until_ns);
    if (switches->changes.count > 1)
        qsort(switches->changes.items, switches->changes.count, sizeof *switches->changes.items,
              compare_times);
    return is_whole;
}

void switches_close(struct switches *switches, bool is_owner)
{
    FOR_EACH (ring, switches->rings) {
        if (is_owner)
            munmap(ring->page, switches->mapped_bytes);
        close(ring->descriptor);
    }
    free(switches->rings.items);
    free(switches->changes.items);
    *switches = (struct switches){0};
}
