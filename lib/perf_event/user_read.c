/* Reading a thread's own counters without a system call, through each event's mapped page. Whenever
 * a page changes during a read, or an event is not on a counter, the kernel is asked instead. */
#include "lib/perf_event/registers.h"
#include "lib/perf_event/set_internal.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* PERF_METRICS holds 8-bit shares of the slots since the kernel last read it, which resets both.
 * Letting it do so after this many slots bounds the error of a value at about 2,000 slots. */
enum { TOPDOWN_SLOT_LIMIT = 1 << 19, TOPDOWN_FIRST_UMASK = 0x80, TOPDOWN_WHOLE = 0xff };

typedef const volatile struct perf_event_mmap_page event_page;

struct user_counter {
    event_page *page;
    /* What the page said at `sequence`. */
    uint64_t offset;
    uint32_t index, spare_bits, sequence;

    uint64_t base; /* as the kernel last gave it */
    uint64_t last; /* as last read, in either way */
    uint64_t reported;
};

struct user_reader {
    bool is_simple; /* in order, on cores that are all alike, with no top-down or hidden event */
    bool is_guarded;
    bool has_topdown;
    bool has_base;
    int owner;
    uint32_t base_sequence;
    uint64_t enabled_ns, running_ns; /* as last reported */
    uint64_t cached_ns;
    struct user_counter *end;
    struct user_counter counters[]; /* for each member */
};

bool user_reader_request(const struct perf_set *set, struct perf_event_attr *attr)
{
    const struct perf_pmu *pmu = set->source->pmu;

    if (!REGISTERS_EXIST || !pmu || !pmu->is_core || (pmu->is_partial && !registers_can_guard()))
        return false;
#ifdef __aarch64__
    /* Bit 0 asks for 64 bits, which may take two chained counters that only the kernel can join. */
    if (attr->config1 & 1)
        return false;
    attr->config1 |= 2;
#else
    (void)attr;
#endif
    return true;
}

void user_reader_open(struct perf_set *set)
{
    struct user_reader *reader =
        calloc(1, sizeof *reader + set->member_count * sizeof *reader->counters);

    if (!(set->user = reader))
        return;
    reader->owner = getpid();
    reader->end = reader->counters;
    reader->is_guarded = set->residency.is_needed;
    reader->is_simple = !reader->is_guarded;
    for (size_t i = 0; i < set->member_count; i++) {
        const struct member *member = &set->members[i];
        void *page = member->refusal ? MAP_FAILED
                                     : mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED,
                                            set->lanes.items[0].descriptors[i], 0);

        if (page != MAP_FAILED)
            reader->end++->page = page;
        if (page == MAP_FAILED || !reader->counters[i].page->cap_user_rdpmc ||
            set->residency.is_unknown) {
            user_reader_close(set);
            return;
        }
        reader->has_topdown |= (member->counter->flags & PERF_COUNTER_TOPDOWN) != 0;
        reader->is_simple &= member->reading == (int)i && !reader->has_topdown;
    }
}

void user_reader_close(struct perf_set *set)
{
    struct user_reader *reader = set->user;

    /* A forked child does not get these pages, and may have other memory at their addresses. */
    while (reader && reader->end > reader->counters && reader->owner == getpid())
        munmap((void *)(--reader->end)->page, (size_t)getpagesize());
    free(reader);
    set->cached = set->user = NULL;
}

static ALWAYS_INLINE uint64_t count_of(uint64_t offset, unsigned spare_bits, uint64_t raw)
{
    return offset + (uint64_t)((int64_t)(raw << spare_bits) >> spare_bits);
}

static unsigned spare_bits_of(event_page *page)
{
    return (unsigned)-page->pmc_width & 63;
}

/* The time since the kernel wrote the page. */
static uint64_t time_since_update(event_page *page)
{
    uint64_t ticks = register_clock(), multiplier = page->time_mult;
    unsigned shift = page->time_shift;

    if (page->cap_user_time_short)
        ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
    return page->time_offset + (ticks >> shift) * multiplier +
           ((ticks & ((UINT64_C(1) << shift) - 1)) * multiplier >> shift);
}

static uint64_t at_least(uint64_t value, uint64_t floor)
{
    return value > floor ? value : floor;
}

/* Only a group that has never been multiplexed is cached, since its stale times do no harm. */
static bool cache_pages(struct user_reader *reader)
{
    event_page *leader = reader->counters[0].page;
    uint64_t time_ns;

    for (struct user_counter *counter = reader->counters; counter < reader->end; counter++) {
        counter->sequence = counter->page->lock;
        counter->index = counter->page->index;
        counter->offset = (uint64_t)counter->page->offset;
        counter->spare_bits = spare_bits_of(counter->page);
        if (!register_exists(counter->index))
            return false;
    }
    time_ns = leader->time_enabled;
    /* The page can be older than what the kernel last said. */
    reader->cached_ns = at_least(time_ns, reader->running_ns);
    return time_ns == leader->time_running;
}

/* The common case: no page has changed since it was cached. The leader's changes whenever the group
 * leaves its counters. */
static ALWAYS_INLINE bool read_cached(const struct user_reader *reader,
                                      struct pmux_reading *reading, size_t stride)
{
    const struct user_counter *counter = reader->counters, *end = reader->end;
    uint64_t time_ns = reader->cached_ns, raw;

    if (counter->page->lock != counter->sequence)
        return false;
    do {
        uint32_t index = counter->index;

        if (!register_exists(index))
            __builtin_unreachable();
        register_read(index, &raw);
        fill_reading(reading, count_of(counter->offset, counter->spare_bits, raw), time_ns,
                     time_ns);
        if (counter->page->lock != counter->sequence)
            return false;
        reading = PMUX_AT(struct pmux_reading, reading, stride, 1);
    } while (++counter < end);
    return true;
}

static bool read_register(const struct user_reader *reader, event_page *page, uint64_t *raw,
                          uint64_t *count)
{
    uint32_t sequence = page->lock, index = page->index;

    if (reader->is_guarded ? !register_read_guarded(index, &page->lock, sequence, raw)
                           : !register_read(index, raw))
        return false;
    *count = count_of((uint64_t)page->offset, spare_bits_of(page), *raw);
    return page->lock == sequence;
}

/* The pages' offsets do not hold for slots and their shares, which count from the last reset. */
static bool read_values(const struct perf_set *set, struct user_reader *reader)
{
    uint64_t slots = 0, metrics = 0, raw, count;
    bool has_metrics = false;

    for (size_t i = 0; i < set->member_count; i++) {
        const struct perf_counter *event = set->members[i].counter;
        struct user_counter *counter = &reader->counters[i];

        if (event->flags & PERF_COUNTER_TOPDOWN) {
            unsigned byte = ((unsigned)(event->attr.config >> 8) - TOPDOWN_FIRST_UMASK) & 7;

            if (!has_metrics && !read_register(reader, counter->page, &metrics, &count))
                return false;
            has_metrics = true;
            count = counter->base + slots * (metrics >> byte * 8 & TOPDOWN_WHOLE) / TOPDOWN_WHOLE;
        } else if (!read_register(reader, counter->page, &raw, &count)) {
            return false;
        } else if (i == 0 && reader->has_topdown) {
            if (raw > TOPDOWN_SLOT_LIMIT)
                return false;
            slots = raw;
            count = counter->base + slots;
        }
        counter->last = count;
    }
    return true;
}

static bool read_times(const struct perf_set *set, struct user_reader *reader, uint64_t *enabled_ns,
                       uint64_t *running_ns)
{
    event_page *leader = reader->counters[0].page;
    uint64_t gap_ns;

    *running_ns = leader->time_running;
    gap_ns = leader->time_enabled - *running_ns;
    if (gap_ns && !leader->cap_user_time)
        return false;
    if (gap_ns)
        *running_ns += time_since_update(leader);
    /* Only the kernel can tell how much of a new gap was spent on other cores. */
    if (reader->is_guarded && gap_ns != set->residency.gap_ns)
        return false;
    *running_ns = at_least(*running_ns, reader->running_ns);
    *enabled_ns = *running_ns + (reader->is_guarded ? set->residency.lost_ns : gap_ns);
    return true;
}

/* Whether the thread is on a core without this PMU, where it also was at the last read. */
static bool is_still_elsewhere(const struct perf_set *set, const struct user_reader *reader)
{
    int cpu = sched_getcpu();

    return reader->is_guarded && !reader->counters[0].page->index && cpu >= 0 &&
           !cpulist_has(set->residency.cpus, (unsigned)cpu);
}

static bool read_general(const struct perf_set *set, struct user_reader *reader)
{
    event_page *leader = reader->counters[0].page;
    uint32_t sequence = leader->lock;
    bool is_based = reader->has_base && sequence == reader->base_sequence;
    uint64_t enabled_ns, running_ns;

    if (is_based && is_still_elsewhere(set, reader))
        return leader->lock == sequence;
    if ((reader->has_topdown && !is_based) || !read_values(set, reader) ||
        !read_times(set, reader, &enabled_ns, &running_ns) || leader->lock != sequence)
        return false;
    reader->enabled_ns = enabled_ns;
    reader->running_ns = running_ns;
    return true;
}

static int rebase(struct perf_set *set, struct user_reader *reader, struct pmux_reading *readings,
                  size_t stride, struct pmux_error *error)
{
    uint32_t sequence = reader->counters[0].page->lock;
    int result = set_read_kernel(set, readings, stride, error);

    reader->has_base = !result && readings->status == PMUX_MEASURED;
    if (!reader->has_base)
        return result;
    /* The read itself may rewrite the page of a running event. An idle one's must be unchanged. */
    reader->base_sequence =
        reader->counters[0].page->index ? reader->counters[0].page->lock : sequence;
    for (size_t i = 0; i < set->member_count; i++)
        reader->counters[i].base = reader->counters[i].last = set->values->values[i];
    reader->enabled_ns = at_least(readings->enabled_ns, reader->enabled_ns);
    reader->running_ns = at_least(readings->running_ns, reader->running_ns);
    return 0;
}

static int read_in_user_space(struct perf_set *set, struct pmux_reading *readings, size_t stride,
                              struct pmux_error *error)
{
    struct user_reader *reader = set->user;
    bool is_read = false;

    set->cached = reader->is_simple && !set->has_doubts && cache_pages(reader) ? reader : NULL;
    if (set->cached && read_cached(reader, readings, stride))
        return 0;
    set->cached = NULL;
    /* A first attempt also fails where the thread was preempted. */
    for (int attempt = 0; attempt < 2 && !is_read; attempt++)
        is_read = read_general(set, reader);
    if (!is_read) {
        int result = rebase(set, reader, readings, stride, error);

        if (!reader->has_base)
            return result;
    }
    for (size_t i = 0; i < set->member_count; i++) {
        struct user_counter *counter = &reader->counters[i];

        /* A rounded share can step back, which a total must not. */
        counter->reported = at_least(counter->last, counter->reported);
        if (set->members[i].reading >= 0)
            fill_reading(PMUX_AT(struct pmux_reading, readings, stride, set->members[i].reading),
                         counter->reported, reader->enabled_ns, reader->running_ns);
    }
    return 0;
}

static __attribute__((noinline)) int read_slowly(struct perf_set *set,
                                                 struct pmux_reading *readings, size_t stride,
                                                 struct pmux_error *error)
{
    int result = set->user ? read_in_user_space(set, readings, stride, error)
                           : set_read_kernel(set, readings, stride, error);

    if (set->has_doubts && result == 0)
        set_judge_zeros(set, readings, stride);
    return result;
}

int perf_set_read(void *handle, struct pmux_reading *readings, size_t stride,
                  struct pmux_error *error)
{
    struct perf_set *set = handle;

    if (set->cached && read_cached(set->cached, readings, stride))
        return 0;
    if (set->quiet)
        return quiet_read(set, readings, stride, error);
    if (!set->user && !set->has_doubts)
        return set_read_kernel(set, readings, stride, error);
    return read_slowly(set, readings, stride, error);
}
