#include "backends/linux/account/switches.h"

#include "lib/perf_event/access.h"
#include "lib/support/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

/* A switch takes 48 bytes. The rings share a budget, since mapping them is part of start-up. */
enum { RING_MOST_BYTES = 128 << 10, RING_LEAST_BYTES = 16 << 10, BUDGET_BYTES = 2 << 20 };

/* The watcher is woken when one such part of a ring is full. */
enum { WAKE_PARTS = 4 };

/* A running process takes a descriptor for each thread on each CPU. */
enum { DESCRIPTOR_LIMIT = 8192 };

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
    uint64_t words[8];
};

static size_t ring_bytes(long cpu_count)
{
    size_t bytes = RING_MOST_BYTES, page = (size_t)getpagesize();

    while (bytes > RING_LEAST_BYTES && bytes * (size_t)cpu_count > BUDGET_BYTES)
        bytes /= 2;
    return bytes > page ? bytes : page;
}

static struct switch_ring *find_ring(const struct switches *switches, int cpu)
{
    FOR_EACH (ring, switches->rings)
        if (ring->cpu == cpu)
            return ring;
    return NULL;
}

static int add_ring(struct switches *switches, int descriptor, int cpu, size_t bytes)
{
    struct switch_ring ring = {.cpu = cpu, .last_ns = clock_now_ns()};

    if (!ARRAY_RESERVE(switches->rings, switches->rings.count + 1) ||
        perf_ring_map(&ring.mapped, descriptor, bytes) < 0)
        return -ENOMEM;
    switches->rings.items[switches->rings.count++] = ring;
    return 0;
}

static int follow_on(struct switches *switches, struct perf_event_attr *attr, int tid, int cpu)
{
    const struct switch_ring *ring = find_ring(switches, cpu);
    int descriptor = perf_open(attr, (struct perf_place){.pid = tid, .cpu = cpu}, -1), rc = 0;

    if (descriptor < 0)
        return descriptor == -ENODEV ? 0 : descriptor; /* that CPU is offline */
    if (!ring)
        rc = add_ring(switches, descriptor, cpu, attr->wakeup_watermark * WAKE_PARTS);
    else if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->mapped.descriptor) < 0)
        rc = -errno;
    else if (!ARRAY_PUSH(switches->further, descriptor))
        rc = -ENOMEM;
    if (rc < 0)
        close(descriptor);
    return rc;
}

int switches_follow(struct switches *switches, int tid, bool at_exec)
{
    long cpu_count = sysconf(_SC_NPROCESSORS_CONF);
    size_t bytes = ring_bytes(cpu_count);
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                   .sample_id_all = 1,
                                   .disabled = at_exec,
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
                                   .wakeup_watermark = (uint32_t)(bytes / WAKE_PARTS)};
    int rc = switches->further.count < DESCRIPTOR_LIMIT ? 0 : -EMFILE;

    for (int cpu = 0; cpu < cpu_count && rc == 0; cpu++)
        rc = follow_on(switches, &attr, tid, cpu);
    return rc;
}

/* False for a record that changes nothing. */
static bool interpret(const union record *record, struct change *change)
{
    uint16_t misc = record->header.misc;

    switch (record->header.type) {
    case PERF_RECORD_SWITCH:
        change->kind = CHANGE_RUN;
        if (misc & PERF_RECORD_MISC_SWITCH_OUT)
            change->kind =
                misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? CHANGE_PREEMPT : CHANGE_SLEEP;
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        change->kind = record->header.type == PERF_RECORD_FORK ? CHANGE_BIRTH : CHANGE_EXIT;
        change->task = (struct task){(int)record->task.pid, (int)record->task.tid};
        change->parent = (int)record->task.parent_pid;
        return true;
    case PERF_RECORD_COMM:
        change->kind = CHANGE_EXEC;
        return misc & PERF_RECORD_MISC_COMM_EXEC;
    default:
        return false;
    }
}

/* Returns the time up to which the ring's records are whole. */
static uint64_t drain_ring(struct switches *switches, struct switch_ring *ring, uint64_t until_ns)
{
    struct perf_ring_cursor cursor = perf_ring_begin(&ring->mapped);
    /* The kernel owns up to a loss only with the next record, and there may be none. */
    bool is_full = cursor.room <= sizeof(union record);
    const struct perf_event_header *header;
    uint64_t whole_ns = until_ns;
    union record scratch;

    while ((header = perf_ring_peek(&cursor, &scratch, sizeof scratch))) {
        struct trailer trailer;
        struct change change;
        bool is_whole;

        memcpy(&trailer, (const char *)header + header->size - sizeof trailer, sizeof trailer);
        if (trailer.time_ns >= until_ns)
            break;
        change = (struct change){.time_ns = trailer.time_ns,
                                 .task = {(int)trailer.pid, (int)trailer.tid},
                                 .cpu = ring->cpu};
        is_whole = header->type != PERF_RECORD_LOST || ring->was_full;
        /* A task beyond this PID namespace, or one already unhashed, has no id. */
        if (interpret((const void *)header, &change) && change.task.tid > 0)
            is_whole = ARRAY_PUSH(switches->changes, change);
        if (!is_whole && ring->last_ns < whole_ns)
            whole_ns = ring->last_ns;
        ring->was_full = false;
        ring->last_ns = trailer.time_ns;
        perf_ring_consume(&cursor, header);
    }
    ring->was_full |= is_full;
    return is_full && ring->last_ns < whole_ns ? ring->last_ns : whole_ns;
}

static int compare_times(const void *a, const void *b)
{
    const struct change *first = a, *second = b;

    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

uint64_t switches_drain(struct switches *switches, uint64_t until_ns)
{
    uint64_t whole_ns = until_ns;

    switches->changes.count = 0;
    FOR_EACH (ring, switches->rings)
        whole_ns =
            (uint64_t)lesser((int64_t)whole_ns, (int64_t)drain_ring(switches, ring, until_ns));
    if (switches->changes.count > 1)
        qsort(switches->changes.items, switches->changes.count, sizeof *switches->changes.items,
              compare_times);
    return whole_ns;
}

void switches_close(struct switches *switches, bool is_owner)
{
    FOR_EACH (ring, switches->rings) {
        if (is_owner)
            perf_ring_unmap(&ring->mapped);
        close(ring->mapped.descriptor);
    }
    FOR_EACH (descriptor, switches->further)
        close(*descriptor);
    free(switches->further.items);
    free(switches->rings.items);
    free(switches->changes.items);
    *switches = (struct switches){0};
}
