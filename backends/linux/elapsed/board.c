#include "backends/linux/elapsed/board.h"

#include <stdatomic.h>

enum { SLOT_COUNT = 2048, SLOT_REACH = 16, SLOT_BYTES = 256, COPY_ATTEMPTS = 3 };
enum { UNSEEN_PARTS = 1000, LIMIT_BITS = 56 };

/* The waits that were seen between two of a thread's readings. */
struct sightings {
    uint64_t since_ns; /* the first of those readings */
    int64_t ended_ns[BOARD_REASONS];
    int32_t short_counts[BOARD_REASONS]; /* those that stand for others like them */
    int32_t ended_count;
    struct present_wait {
        uint64_t begin_ns, seen_ns; /* seen_ns is 0 if there is none */
        uint64_t until_ns;          /* it has lasted so long at least */
        uint64_t period_ns;
        uint64_t timeout_ns, deadline_ns; /* that make it a sleep if they run out */
        uint32_t reason;
    } present;
};

struct board_slot {
    _Alignas(SLOT_BYTES) _Atomic int tid;
    _Atomic uint32_t version; /* odd while the watcher writes */
    _Atomic uint64_t read_ns;
    struct sightings seen;
};

struct board {
    _Atomic bool is_read;
    struct board_slot slots[SLOT_COUNT];
};

struct board *board_find(const struct pmux_host *host)
{
    char *memory = NULL;

    if (PMUX_HAS(host, struct pmux_host, shared_memory) && host->shared_memory)
        memory = host->shared_memory(host, "linux.waits/1", sizeof(struct board) + SLOT_BYTES);
    return memory ? (struct board *)(memory + -(uintptr_t)memory % SLOT_BYTES) : NULL;
}

static struct board_slot *slot_near(struct board *board, int tid, unsigned step)
{
    return &board->slots[((unsigned)tid + step) % SLOT_COUNT];
}

static enum wait_reason reason_after(const struct present_wait *wait, int64_t length_ns)
{
    uint64_t reach_ns = (uint64_t)length_ns + TIMER_SLACK_NS;

    if ((wait->timeout_ns && reach_ns >= wait->timeout_ns) ||
        (wait->deadline_ns && wait->begin_ns + reach_ns >= wait->deadline_ns))
        return WAIT_SLEEP;
    return (enum wait_reason)lesser(wait->reason, WAIT_OTHER);
}

/* The memory may hold anything, and sums of what it holds must not overflow. */
static int64_t bounded(int64_t value)
{
    return value & (((int64_t)1 << LIMIT_BITS) - 1);
}

static void end_present(struct sightings *seen, int64_t length_ns)
{
    enum wait_reason reason = reason_after(&seen->present, length_ns);

    seen->ended_ns[reason] = bounded(seen->ended_ns[reason]) + bounded(length_ns);
    seen->short_counts[reason] = (int32_t)lesser(
        (int64_t)seen->short_counts[reason] + ((uint64_t)length_ns < seen->present.period_ns),
        INT32_MAX);
    seen->ended_count = (int32_t)lesser((int64_t)seen->ended_count + 1, INT32_MAX);
    seen->present.seen_ns = 0;
}

/* ---- The watcher ---- */

bool board_is_read(const struct board *board)
{
    return board && atomic_load_explicit(&board->is_read, memory_order_relaxed);
}

static struct board_slot *find_slot(struct board *board, int tid)
{
    for (unsigned step = 0; board_is_read(board) && step < SLOT_REACH; step++)
        if (slot_near(board, tid, step)->tid == tid)
            return slot_near(board, tid, step);
    return NULL;
}

static void publish(struct board_slot *slot, const struct sightings *seen)
{
    slot->version |= 1;
    atomic_thread_fence(memory_order_release);
    slot->seen = *seen;
    slot->version++;
}

void board_see(struct board *board, int tid, const struct site *site, uint64_t begin_ns,
               uint64_t period_ns)
{
    struct board_slot *slot = find_slot(board, tid);
    struct sightings seen;
    uint64_t read_ns;

    if (!slot || site->seen_ns < (read_ns = slot->read_ns))
        return;
    seen = slot->seen.since_ns == read_ns ? slot->seen : (struct sightings){.since_ns = read_ns};
    seen.present = (struct present_wait){.begin_ns = begin_ns > read_ns ? begin_ns : read_ns,
                                         .seen_ns = site->seen_ns,
                                         .until_ns = site->seen_ns,
                                         .period_ns = period_ns,
                                         .reason = site->blocker.reason};
    if (site->blocker.is_sleep_if_due && !site->is_contended) {
        seen.present.timeout_ns = site->timeout_ns;
        seen.present.deadline_ns = site->deadline_ns;
    }
    publish(slot, &seen);
}

void board_apply(struct board *board, const struct change *change)
{
    struct board_slot *slot = find_slot(board, change->task.tid);
    struct sightings seen;

    if (slot && change->kind == CHANGE_EXIT)
        slot->tid = 0;
    if (!slot || !slot->seen.present.seen_ns)
        return;
    seen = slot->seen;
    /* The records lag, so the sight may be of a later wait than they had told of. */
    if (change->kind == CHANGE_SLEEP && change->time_ns <= seen.present.seen_ns)
        seen.present.begin_ns = change->time_ns;
    else if (change->kind == CHANGE_RUN && change->time_ns > seen.present.seen_ns)
        end_present(&seen, (int64_t)(change->time_ns - seen.present.begin_ns));
    publish(slot, &seen);
}

void board_extend(struct board *board, int tid, uint64_t now_ns)
{
    struct board_slot *slot = find_slot(board, tid);
    struct sightings seen;

    if (!slot || !slot->seen.present.seen_ns)
        return;
    seen = slot->seen;
    seen.present.until_ns = now_ns;
    publish(slot, &seen);
}

/* ---- A thread ---- */

struct board_slot *board_join(struct board *board, int tid, uint64_t now_ns)
{
    struct board_slot *slot = find_slot(board, tid);

    board->is_read = true;
    for (unsigned step = 0; !slot && step < SLOT_REACH; step++)
        if (atomic_compare_exchange_strong(&slot_near(board, tid, step)->tid, &(int){0}, tid))
            slot = slot_near(board, tid, step);
    if (slot)
        slot->read_ns = now_ns;
    return slot;
}

static struct sightings take_sightings(struct board_slot *slot, uint64_t now_ns)
{
    uint64_t since_ns = atomic_exchange(&slot->read_ns, now_ns);

    for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
        uint32_t version = slot->version;
        struct sightings seen = slot->seen;

        atomic_thread_fence(memory_order_acquire);
        if (!(version & 1) && version == slot->version && seen.since_ns == since_ns)
            return seen;
    }
    return (struct sightings){0};
}

static int64_t sum_of(const int64_t ns[BOARD_REASONS])
{
    int64_t sum = 0;

    for (int reason = 0; reason < BOARD_REASONS; reason++)
        sum += ns[reason];
    return sum;
}

/* Integers, since the floating-point flags are the program's. Rounding goes to the largest. */
static void add_in_proportion(int64_t ns[BOARD_REASONS], int64_t whole_ns,
                              const int64_t weights[BOARD_REASONS])
{
    int64_t total = sum_of(weights), left_ns = whole_ns;
    int largest = 0;

    for (int reason = 0; reason < BOARD_REASONS && total; reason++) {
        int64_t part_ns = (int64_t)((__int128)whole_ns * weights[reason] / total);

        ns[reason] += part_ns;
        left_ns -= part_ns;
        largest = weights[reason] > weights[largest] ? reason : largest;
    }
    ns[largest] += total ? left_ns : 0;
}

int64_t board_divide(struct board_slot *slot, int64_t blocked_ns, int64_t wait_count,
                     uint64_t now_ns, int64_t ns[BOARD_REASONS])
{
    struct sightings seen = take_sightings(slot, now_ns);
    int64_t *lengths = seen.ended_ns, short_counts[BOARD_REASONS], seen_ns;

    if (blocked_ns <= 0)
        return 0;
    for (int reason = 0; reason < BOARD_REASONS; reason++)
        lengths[reason] = bounded(lengths[reason]);
    /* The last wait is over, but the watcher may not know yet. */
    if (seen.present.seen_ns && wait_count - 1 == seen.ended_count)
        end_present(&seen, greater(blocked_ns - sum_of(lengths), 1));
    else if (seen.present.seen_ns)
        end_present(&seen, (int64_t)(seen.present.until_ns - seen.present.begin_ns));
    seen_ns = sum_of(lengths);
    /* With no time seen at all, the core would take the counters for ones that never ran. */
    if (!seen_ns) {
        ns[WAIT_OTHER]++;
        return 1;
    }
    if (wait_count <= seen.ended_count || blocked_ns - seen_ns <= blocked_ns / UNSEEN_PARTS) {
        add_in_proportion(ns, blocked_ns, lengths);
        return blocked_ns;
    }
    for (int reason = 0; reason < BOARD_REASONS; reason++)
        short_counts[reason] = greater(seen.short_counts[reason], 0);
    add_in_proportion(lengths, blocked_ns - seen_ns, short_counts);
    add_in_proportion(ns, seen_ns, lengths);
    return seen_ns;
}
