/* The edges of regions on a thread that is paused, records spans, or has unusual counters. */
#include "core/regions/library/edges.h"

#include <string.h>

static void keep_worse(struct pmux_reading *kept, const struct pmux_reading *other)
{
    if (kept->status != PMUX_UNAVAILABLE &&
        (other->status == PMUX_UNAVAILABLE || other->status > kept->status)) {
        kept->status = other->status;
        kept->reason = other->reason;
    }
}

bool edge_read_rest(struct thread *thread, struct snapshot *snapshot, int rc)
{
    for (struct lane *lane = thread->lanes; lane != thread->lanes_end; lane++) {
        struct pmux_reading *readings = snapshot->readings + lane->first;

        if (lane != thread->lanes)
            rc = lane->read(lane->argument, readings, sizeof *readings, &thread->error);
        if (rc == -EBADF)
            lane->is_lost = thread->has_lost_lanes = true;
        if (rc < 0)
            lane_mark_unavailable(lane, lane->is_lost ? LANE_LOST : "the counter could not be read",
                                  readings);
    }
    return !thread->has_lost_lanes;
}

void edge_keep_flaws(struct thread *thread, const struct node *node, const struct snapshot *end)
{
    for (size_t i = 0; i < thread->count; i++) {
        struct sum *sum = &node->tally->sums[i];
        struct known_reason *known = &thread->reasons[i];
        struct pmux_reading worst = {.status = RELAXED_LOAD(sum->status)};

        keep_worse(&worst, &node->start->readings[i]);
        keep_worse(&worst, &end->readings[i]);
        if (worst.status == RELAXED_LOAD(sum->status))
            continue;
        if (known->text != worst.reason)
            *known =
                (struct known_reason){worst.reason, store_add_text(&process.store, worst.reason)};
        atomic_store(&sum->reason, known->ref);
        RELAXED_STORE(sum->status, worst.status);
    }
}

/* A gauge is sampled at the end of each call, and divided by the calls when it is reported. */
static void add_any_value(const struct node *node, size_t index, const struct pmux_reading *end)
{
    const struct pmux_counter *counter = process.columns.items[index];
    struct sum *sum = &node->tally->sums[index];
    struct pmux_reading total = {.value.u64 = RELAXED_LOAD(sum->value)}, start = {0};
    bool is_float = counter->type == PMUX_TYPE_F64;

    if (counter->kind == PMUX_KIND_CUMULATIVE)
        start = node->start->readings[index];
    if (counter->kind != PMUX_KIND_PEAK && is_float)
        total.value.f64 += end->value.f64 - start.value.f64;
    else if (counter->kind != PMUX_KIND_PEAK)
        total.value.u64 += end->value.u64 - start.value.u64;
    else if (!RELAXED_LOAD(node->tally->calls) ||
             (is_float ? end->value.f64 > total.value.f64 : end->value.u64 > total.value.u64))
        total.value = end->value;
    RELAXED_STORE(sum->value, total.value.u64);
}

void edge_begin(struct thread *thread, struct node *node)
{
    if (process.tell_window && node->name)
        process.tell_window(node->name, true);
    if (thread->wants_spans)
        node->begin_ns = clock_now_ns();
    if (thread->pauses)
        memcpy(node->start, thread->paused_at,
               sizeof *node->start + thread->count * sizeof *node->start->readings);
    else
        take_start(thread, node->start);
    enter_node(thread, node);
}

static void start_span_block(struct thread *thread)
{
    _Atomic uint32_t *blocks = &process.store.header->span_blocks;

    thread->spans = NULL;
    if (RELAXED_LOAD(*blocks) >= STORE_SPAN_LIMIT / SPANS_PER_BLOCK)
        return;
    atomic_fetch_add(blocks, 1);
    edge_pause(thread);
    if ((thread->spans = store_reserve(&process.store, sizeof *thread->spans))) {
        thread->spans->pid = thread->pid;
        thread->spans->tid = thread->tid;
        store_publish(&process.store, &thread->spans->block, BLOCK_SPANS);
    }
    edge_resume(thread);
}

static void add_span(struct thread *thread, struct stored_span span)
{
    uint32_t count;

    if (!thread->spans || RELAXED_LOAD(thread->spans->count) >= SPANS_PER_BLOCK)
        start_span_block(thread);
    if (!thread->spans) {
        atomic_fetch_add_explicit(&process.store.header->lost_spans, 1, memory_order_relaxed);
        return;
    }
    count = RELAXED_LOAD(thread->spans->count);
    thread->spans->spans[count] = span;
    atomic_store_explicit(&thread->spans->count, count + 1, memory_order_release);
}

void edge_end(struct thread *thread)
{
    const struct node *node = thread->current;

    if (!thread->pauses)
        take_end(thread, thread->now);
    leave_node(thread, thread->pauses ? thread->paused_at : thread->now, add_any_value);
    if (node->name_ref)
        add_span(thread, (struct stored_span){node->begin_ns, clock_now_ns(), node->name_ref});
    if (process.tell_window && node->name)
        process.tell_window(node->name, false);
}

void edge_pause(struct thread *thread)
{
    if (!thread->pauses)
        take_end(thread, thread->paused_at);
    thread->pauses++;
    edge_update_plain(thread);
}

/* Moves a call's start forward by what was counted during the pause. */
static void skip_pause(const struct thread *thread, struct snapshot *start)
{
    start->ticks += thread->now->ticks - thread->paused_at->ticks;
    for (size_t i = 0; i < thread->count; i++) {
        const struct pmux_reading *from = &thread->paused_at->readings[i];
        const struct pmux_reading *to = &thread->now->readings[i];
        struct pmux_reading *reading = &start->readings[i];

        if (process.columns.items[i]->type == PMUX_TYPE_F64)
            reading->value.f64 += to->value.f64 - from->value.f64;
        else
            reading->value.u64 += to->value.u64 - from->value.u64;
        reading->enabled_ns += to->enabled_ns - from->enabled_ns;
        reading->running_ns += to->running_ns - from->running_ns;
        keep_worse(reading, from);
        keep_worse(reading, to);
    }
}

void edge_resume(struct thread *thread)
{
    if (--thread->pauses == 0) {
        take_start(thread, thread->now);
        for (const struct node *node = thread->current; node->parent; node = node->parent)
            skip_pause(thread, node->start);
    }
    edge_update_plain(thread);
}
