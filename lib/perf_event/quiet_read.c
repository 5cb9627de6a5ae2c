/* Reading a thread's own software events without a system call, in a program with regions. While
 * the thread stays on its CPU, its clocks run with the time and it has no switches. Each event for
 * faults has a copy, its wire, which writes a record for each into a mapped ring. The kernel
 * rewrites a ring's first page when the thread returns to a CPU, and is then asked again. */
#include "lib/perf_event/set_internal.h"

#include "lib/support/clock.h"
#include "lib/support/guest.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* A record adds to the cost of a fault. So wires are on only after many reads that were close
     * together with few faults between them, and the kernel turns each off again. */
    READS_TO_ARM = 64,
    FEW_FAULTS = 4,
    FAULTS_TO_DISARM = 512,
    /* Nothing shows that the program has switched its events off, until the kernel is asked. */
    TRUST_NS = 500000,
    /* Rings take at most this part of the memory that the program may lock. */
    LOCKED_DIVISOR = 4,
    RING_PAGES = 2
};

typedef const volatile struct perf_event_mmap_page ring_page;

struct quiet_member {
    bool is_clock;
    uint64_t value; /* as the kernel last gave it */
    int wire;
    ring_page *ring;  /* NULL without a wire */
    uint64_t records; /* at that time */
    uint64_t limit;   /* of records, at which the wire turns off */
};

struct quiet_reader {
    int owner;
    unsigned close_reads;
    bool has_answered; /* in the kernel's stead, since the group was last known to run */
    ring_page *page;   /* of any wire */
    uint32_t sequence; /* the page's, at the kernel's last reading */
    uint64_t read_ns, until_ns;
    uint64_t elapsed_ns; /* since that reading, as last reported */
    struct quiet_member *end;
    struct quiet_member members[];
};

static atomic_size_t ring_count;

static bool is_fault(const struct perf_event_attr *attr)
{
    return attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
           attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
           attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
}

static bool is_switch(const struct perf_event_attr *attr)
{
    return attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
           attr->config == PERF_COUNT_SW_CPU_MIGRATIONS;
}

static bool can_serve(const struct perf_set *set)
{
    for (size_t i = 0; i < set->member_count; i++) {
        const struct perf_event_attr *attr = &set->members[i].attr;

        if (attr->type != PERF_TYPE_SOFTWARE ||
            !(perf_is_clock(attr) || is_fault(attr) || is_switch(attr)))
            return false;
    }
    return set->is_plain && guest_keeps(set->lanes.items[0].leader);
}

static size_t ring_size(void)
{
    return RING_PAGES * (size_t)getpagesize();
}

static bool has_room_for_ring(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
           (ring_count + 1) * ring_size() <= limit.rlim_cur / LOCKED_DIVISOR;
}

static uint64_t count_records(const struct quiet_member *member)
{
    return member->ring->data_head / sizeof(struct perf_event_header);
}

static bool open_wire(struct quiet_reader *reader, struct quiet_member *member,
                      const struct perf_event_attr *model)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = is_fault(model) ? model->config : PERF_COUNT_SW_DUMMY,
                                   .sample_period = 1,
                                   .disabled = 1,
                                   .exclude_user = model->exclude_user,
                                   .exclude_kernel = model->exclude_kernel,
                                   .exclude_hv = model->exclude_hv};
    void *ring;

    if (!has_room_for_ring())
        return false;
    member->wire = guest_keep_spare_event(perf_open(&attr, (struct perf_place){.cpu = -1}, -1));
    if (member->wire < 0)
        return false;
    /* A ring that its reader cannot write to is never full. */
    if ((ring = mmap(NULL, ring_size(), PROT_READ, MAP_SHARED, member->wire, 0)) == MAP_FAILED) {
        guest_close(member->wire);
        return false;
    }
    ring_count++;
    reader->page = member->ring = ring;
    member->records = count_records(member); /* so that no region has this page's fault */
    return true;
}

void quiet_reader_open(struct perf_set *set)
{
    struct quiet_reader *reader;
    bool is_open = true;

    if (!can_serve(set) ||
        !(reader = calloc(1, sizeof *reader + set->member_count * sizeof *reader->members)))
        return;
    set->quiet = reader;
    reader->owner = getpid();
    reader->end = reader->members + set->member_count;
    for (size_t i = 0; i < set->member_count && is_open; i++) {
        const struct perf_event_attr *attr = &set->members[i].attr;

        reader->members[i].is_clock = perf_is_clock(attr);
        if (is_fault(attr) || (!reader->page && i + 1 == set->member_count))
            is_open = open_wire(reader, &reader->members[i], attr);
    }
    if (!is_open)
        quiet_reader_close(set);
}

void quiet_reader_close(struct perf_set *set)
{
    struct quiet_reader *reader = set->quiet;

    if (!reader)
        return;
    for (const struct quiet_member *member = reader->members; member < reader->end; member++) {
        if (!member->ring)
            continue;
        /* A forked child does not get these pages, and may have other memory at their address. */
        if (reader->owner == getpid())
            munmap((void *)member->ring, ring_size());
        guest_close(member->wire);
        ring_count--;
    }
    free(reader);
    set->quiet = NULL;
}

void quiet_reader_forget(struct perf_set *set)
{
    if (set->quiet)
        set->quiet->until_ns = set->quiet->read_ns = 0;
}

/* Like the kernel's clock for events, it is never slewed. */
static uint64_t raw_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC_RAW);
}

static void arm(struct quiet_reader *reader)
{
    reader->close_reads = 0;
    for (struct quiet_member *member = reader->members; member < reader->end; member++)
        if (member->ring && member->records >= member->limit &&
            ioctl(guest_checked(member->wire), PERF_EVENT_IOC_REFRESH, FAULTS_TO_DISARM) == 0)
            member->limit = member->records + FAULTS_TO_DISARM;
}

/* Says whether there were few faults. A clock never steps back behind what was reported. */
static bool keep_values(struct quiet_reader *reader, struct pmux_reading *reading, size_t stride)
{
    bool are_few = true;

    for (struct quiet_member *member = reader->members; member < reader->end; member++) {
        if (member->is_clock && reading->value.u64 < member->value + reader->elapsed_ns)
            reading->value.u64 = member->value + reader->elapsed_ns;
        are_few &= member->is_clock || reading->value.u64 - member->value <= FEW_FAULTS;
        member->value = reading->value.u64;
        reading = PMUX_AT(struct pmux_reading, reading, stride, 1);
    }
    reader->elapsed_ns = 0;
    return are_few;
}

static void note_rings(struct quiet_reader *reader)
{
    reader->sequence = reader->page->lock;
    for (struct quiet_member *member = reader->members; member < reader->end; member++)
        if (member->ring)
            member->records = count_records(member);
}

/* Whether all wires are on, and had no fault that the reading may or may not include. */
static bool are_wires_ready(const struct quiet_reader *reader)
{
    for (const struct quiet_member *member = reader->members; member < reader->end; member++)
        if (member->ring &&
            (member->records >= member->limit || member->records != count_records(member)))
            return false;
    return true;
}

/* A reading whose time has advanced shows that the group ran after the reading before it. */
static __attribute__((noinline)) int ask_kernel(struct perf_set *set, uint64_t now_ns,
                                                struct pmux_reading *readings, size_t stride,
                                                struct pmux_error *error)
{
    struct quiet_reader *reader = set->quiet;
    uint64_t ran_ns = reader->read_ns;
    bool is_close;
    int result;

    if (reader->has_answered && now_ns >= reader->until_ns) {
        set_read_lane(set, set->lanes.items);
        reader->has_answered = false;
        ran_ns = now_ns;
    }
    reader->until_ns = 0;
    note_rings(reader);
    result = set_read_kernel(set, readings, stride, error);
    reader->read_ns = raw_now_ns();
    if (result < 0 || readings->status != PMUX_MEASURED || !set->is_started)
        return result;
    is_close = keep_values(reader, readings, stride) && now_ns < ran_ns + TRUST_NS;
    if (are_wires_ready(reader))
        reader->until_ns = ran_ns + TRUST_NS;
    else if (is_close && ++reader->close_reads == READS_TO_ARM)
        arm(reader);
    return 0;
}

static bool answer(struct quiet_reader *reader, uint64_t elapsed_ns, struct pmux_reading *reading,
                   size_t stride)
{
    for (const struct quiet_member *member = reader->members; member < reader->end; member++) {
        uint64_t records = member->ring ? count_records(member) : 0;

        if (member->ring && records >= member->limit)
            return false;
        fill_reading(reading,
                     member->value + (member->is_clock ? elapsed_ns : records - member->records), 0,
                     0);
        reading = PMUX_AT(struct pmux_reading, reading, stride, 1);
    }
    reader->has_answered = true;
    reader->elapsed_ns = elapsed_ns;
    return true;
}

int quiet_read(struct perf_set *set, struct pmux_reading *readings, size_t stride,
               struct pmux_error *error)
{
    struct quiet_reader *reader = set->quiet;
    uint64_t now_ns = raw_now_ns();

    if (now_ns < reader->until_ns && reader->page->lock == reader->sequence &&
        answer(reader, now_ns - reader->read_ns, readings, stride))
        return 0;
    return ask_kernel(set, now_ns, readings, stride, error);
}
