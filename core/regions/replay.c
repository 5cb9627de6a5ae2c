#include "core/regions/replay.h"

#include "core/regions/sampled.h"
#include "core/regions/together.h"
#include "lib/support/map.h"
#include "lib/support/name.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CALLS, TOTAL_NS, OWN_SERIES, COPY_ATTEMPTS = 400, SPINS = 200, PAUSE_NS = 1000 * 1000 };
enum { SKEW_DIVISOR = 100 };

struct column {
    uint32_t series;
    bool is_gauge, is_float, is_sampled;
    uint32_t group;
};

struct layout {
    struct column *columns; /* NULL if it is damaged */
    uint32_t count;
    double ns_per_tick;
};

struct replay {
    const struct store *store;
    const struct replay_options *options;
    const struct pmux_sink *sink;
    struct arena memory;
    struct map text_refs, layout_refs;
    ARRAY_OF(const char *) texts;
    ARRAY_OF(struct layout) layouts;
    ARRAY_OF(struct pmux_reading) readings;
    struct sampled sampled;
    struct together together;
    bool is_gathering; /* the sampled counters, before any row is given */
    uint32_t own_series[OWN_SERIES];
    int rows;
    bool is_damaged;
};

static const char *text_at(struct replay *replay, store_ref ref)
{
    int number = map_add(&replay->text_refs, &ref, sizeof ref);

    if (number < 0 || !ARRAY_EXTEND(replay->texts, (size_t)number + 1)) {
        replay->memory.failed = true;
        return NULL;
    }
    if (!replay->texts.items[number])
        replay->texts.items[number] =
            store_copy_text(replay->store, ref, BLOCK_TEXT, &replay->memory);
    return replay->texts.items[number];
}

static int declare_own_series(struct replay *replay)
{
    static const struct pmux_counter counters[OWN_SERIES] = {
        [CALLS] = {.size = sizeof *counters, .name = "calls"},
        [TOTAL_NS] = {.size = sizeof *counters, .name = "total_ns", .unit = "ns"},
    };
    struct pmux_series series = {.size = sizeof series,
                                 .pass = replay->options->pass_base + replay->options->pass,
                                 .device = ""};

    for (size_t i = 0; i < OWN_SERIES; i++) {
        int id;

        series.counter = &counters[i];
        if ((id = replay->sink->series(replay->sink, &series)) < 0)
            return id;
        replay->own_series[i] = (uint32_t)id;
    }
    return 0;
}

/* Returns 1 if it is damaged. */
static int declare_column(struct replay *replay, struct stored_series stored, struct column *column)
{
    struct pmux_counter counter = {
        .size = sizeof counter,
        .type = stored.type,
        .kind = stored.kind,
        .scope = stored.scope,
        .flags = stored.flags,
        .instances = stored.instances,
        .scale = stored.scale,
        .name = text_at(replay, stored.name),
        .description = text_at(replay, stored.description),
        .unit = text_at(replay, stored.unit),
        .shape = text_at(replay, stored.shape),
        .encoding = text_at(replay, stored.encoding),
        .modifiers = text_at(replay, stored.modifiers),
    };
    struct pmux_series series = {
        .size = sizeof series,
        .instance = stored.instance,
        .group = replay->options->group_base + stored.group,
        .pass = replay->options->pass_base + replay->options->pass,
        .device = or_empty(text_at(replay, stored.device)),
        .counter = &counter,
    };
    int id;

    /* The command's own counter shares the series, so each row is scaled here. */
    if (counter.flags & PMUX_COUNTER_SAMPLED)
        counter.flags |= PMUX_COUNTER_SCALED;
    if (!counter.name || counter.type > PMUX_TYPE_F64 || counter.kind > PMUX_KIND_PEAK ||
        counter.scope > PMUX_SCOPE_DEVICE || counter.instances > COLUMN_LIMIT ||
        (series.instance && series.instance >= counter.instances))
        return 1;
    if ((id = replay->sink->series(replay->sink, &series)) < 0)
        return id;
    *column = (struct column){
        (uint32_t)id, counter.kind == PMUX_KIND_GAUGE, counter.type == PMUX_TYPE_F64,
        (stored.flags & (PMUX_COUNTER_SAMPLED | PMUX_COUNTER_SCALED)) == PMUX_COUNTER_SAMPLED,
        stored.group};
    return 0;
}

static int read_layout(struct replay *replay, store_ref ref, struct layout *layout)
{
    const struct layout_block *block = store_get(replay->store, ref, BLOCK_LAYOUT, sizeof *block);
    struct column *columns;
    int rc = 0;

    if (!block)
        return 0;
    *layout = (struct layout){NULL, block->count, block->ns_per_tick};
    if (layout->count > COLUMN_LIMIT || !(layout->ns_per_tick > 0 && layout->ns_per_tick < 1e6) ||
        !store_get(replay->store, ref, BLOCK_LAYOUT,
                   sizeof *block + layout->count * sizeof *block->series))
        return 0;
    if (!(columns = ARENA_NEW(&replay->memory, struct column, layout->count + 1)))
        return -ENOMEM;
    for (uint32_t i = 0; i < layout->count && rc == 0; i++)
        rc = declare_column(replay, block->series[i], &columns[i]);
    layout->columns = rc == 0 ? columns : NULL;
    return rc < 0 ? rc : declare_own_series(replay);
}

static int find_layout(struct replay *replay, store_ref ref, struct layout *layout)
{
    int number = map_add(&replay->layout_refs, &ref, sizeof ref), rc;

    if (number < 0)
        return -ENOMEM;
    if ((size_t)number < replay->layouts.count) {
        *layout = replay->layouts.items[number];
        return 0;
    }
    if ((rc = read_layout(replay, ref, layout)) < 0)
        return rc;
    return ARRAY_PUSH(replay->layouts, *layout) ? 0 : -ENOMEM;
}

/* False if the thread was changing the sums meanwhile. */
static bool copy_sums(struct replay *replay, const struct tally_block *tally, uint32_t count)
{
    struct pmux_reading *own = replay->readings.items, *readings = own + OWN_SERIES;

    own[CALLS] = (struct pmux_reading){.value.u64 = atomic_load(&tally->calls)};
    own[TOTAL_NS] = (struct pmux_reading){.value.u64 = RELAXED_LOAD(tally->ticks)};
    for (uint32_t i = 0; i < count; i++) {
        const struct sum *sum = &tally->sums[i];

        readings[i] = (struct pmux_reading){.value.u64 = RELAXED_LOAD(sum->value),
                                            .enabled_ns = RELAXED_LOAD(sum->enabled_ns),
                                            .running_ns = RELAXED_LOAD(sum->running_ns),
                                            .status = RELAXED_LOAD(sum->status)};
    }
    STORE_FENCE(memory_order_acquire);
    return RELAXED_LOAD(tally->calls_begun) == own[CALLS].value.u64;
}

static bool copy_settled_sums(struct replay *replay, const struct tally_block *tally,
                              uint32_t count)
{
    for (int attempt = 0; attempt < (replay->is_damaged ? 1 : COPY_ATTEMPTS); attempt++) {
        if (copy_sums(replay, tally, count))
            return true;
        /* A thread of a command that has ended will never finish. */
        if (attempt >= SPINS && replay->options->has_ended)
            break;
        if (attempt >= SPINS)
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return false;
}

static void finish_reading(struct pmux_reading *reading, struct column column, uint64_t calls,
                           bool is_settled)
{
    reading->series = column.series;
    if (!calls || reading->status > PMUX_SUSPECT) {
        reading->status = PMUX_UNAVAILABLE;
        reading->reason = "no call of the region has ended";
        return;
    }
    if (column.is_gauge && column.is_float)
        reading->value.f64 /= (double)calls;
    else if (column.is_gauge)
        reading->value.u64 /= calls;
    if (!is_settled && reading->status != PMUX_UNAVAILABLE) {
        reading->status = PMUX_SUSPECT;
        reading->reason = "its thread was stopped while it added up a call";
    }
}

static void fill_row(struct replay *replay, const struct tally_block *tally,
                     const struct layout *layout, struct pmux_row *row)
{
    uint32_t count = row->reading_count - OWN_SERIES;
    bool is_settled = copy_settled_sums(replay, tally, count);
    struct pmux_reading *own = replay->readings.items, *readings = own + OWN_SERIES;
    uint64_t calls = own[CALLS].value.u64;
    double total_ns = (double)own[TOTAL_NS].value.u64 * layout->ns_per_tick;

    row->duration_ns = own[TOTAL_NS].value.u64 = total_ns < 0x1p63 ? (uint64_t)total_ns : 0;
    row->readings = own;
    own[CALLS].series = replay->own_series[CALLS];
    own[CALLS].status = own[TOTAL_NS].status = PMUX_MEASURED;
    finish_reading(&own[TOTAL_NS], (struct column){.series = replay->own_series[TOTAL_NS]}, calls,
                   is_settled);
    for (uint32_t i = 0; i < count; i++) {
        if (readings[i].status != PMUX_MEASURED)
            readings[i].reason = text_at(replay, atomic_load(&tally->sums[i].reason));
        finish_reading(&readings[i], layout->columns[i], calls, is_settled);
    }
}

static int take_sampled(struct replay *replay, const struct layout *layout,
                        const struct pmux_row *row)
{
    for (uint32_t i = 0; i + OWN_SERIES < row->reading_count; i++) {
        struct pmux_reading *reading = &replay->readings.items[OWN_SERIES + i];
        struct sampled_key key = {row->pid, row->tid, reading->series, row->region};
        bool is_float = layout->columns[i].is_float;
        double value = is_float ? reading->value.f64 : (double)reading->value.u64;

        if (!layout->columns[i].is_sampled || !reading->running_ns)
            continue;
        if (replay->is_gathering && !sampled_add(&replay->sampled, key, value, reading))
            return -ENOMEM;
        if (replay->is_gathering || reading->running_ns >= reading->enabled_ns)
            continue;
        value = sampled_scale(&replay->sampled, key, value, reading);
        if (isnan(value))
            *reading = (struct pmux_reading){.series = reading->series,
                                             .reason = "no sample fell in the region"};
        else if (is_float)
            reading->value.f64 = value;
        else
            reading->value.u64 = (uint64_t)fmin(fmax(value, 0), 0x1p63);
        if (reading->status == PMUX_MEASURED) {
            reading->status = PMUX_ESTIMATED;
            reading->reason = "from samples";
        }
    }
    return 0;
}

static bool note_visits(struct replay *replay, store_ref ref, const struct tally_block *tally,
                        const struct pmux_row *row, double ns_per_tick)
{
    size_t size = sizeof *tally + (row->reading_count - OWN_SERIES) * sizeof *tally->sums;
    const struct tally_span *span = (const void *)((const char *)tally + size);
    struct visits visits = {.path = row->region, .inside_ns = (double)row->duration_ns};

    if (!row->duration_ns || !store_get(replay->store, ref, BLOCK_TALLY, size + sizeof *span))
        return true;
    visits.first_ns = (double)RELAXED_LOAD(span->first_ticks) * ns_per_tick;
    visits.last_ns = (double)RELAXED_LOAD(span->last_ticks) * ns_per_tick;
    return visits.last_ns <= visits.first_ns || ARRAY_PUSH(replay->together.all, visits);
}

static int replay_tally(struct replay *replay, store_ref ref, const struct tally_block *tally)
{
    const struct replay_options *options = replay->options;
    uint32_t count = tally->count;
    struct pmux_row row = {.size = sizeof row,
                           .flags = options->only_path ? 0 : PMUX_ROW_THREAD,
                           .run = options->run,
                           .pid = tally->pid,
                           .tid = tally->tid,
                           .region = text_at(replay, tally->path),
                           .reading_count = count + OWN_SERIES,
                           .reading_stride = sizeof *row.readings};
    struct layout layout = {0};
    int rc;

    if (options->only_path &&
        (row.pid != options->only_pid || strcmp(or_empty(row.region), options->only_path) != 0))
        return 0;
    if ((rc = find_layout(replay, tally->layout, &layout)) < 0)
        return rc;
    if (!row.region || !*row.region || !layout.columns || count > layout.count ||
        !store_get(replay->store, ref, BLOCK_TALLY, sizeof *tally + count * sizeof *tally->sums)) {
        replay->is_damaged = true;
        return 0;
    }
    if (!ARRAY_RESERVE(replay->readings, row.reading_count))
        return -ENOMEM;
    fill_row(replay, tally, &layout, &row);
    if ((rc = take_sampled(replay, &layout, &row)) < 0 || replay->is_gathering)
        return rc;
    if (!note_visits(replay, ref, tally, &row, layout.ns_per_tick))
        return -ENOMEM;
    if (options->has_ended && RELAXED_LOAD(tally->is_open))
        rc = sink_note(replay->sink, PMUX_LEVEL_WARNING,
                       "region '%.200s' was still open when its program ended; that call is not "
                       "counted",
                       row.region);
    replay->rows++;
    return rc < 0 ? rc : replay->sink->row(replay->sink, &row);
}

static int replay_spans(struct replay *replay, const struct span_block *block)
{
    uint32_t count = atomic_load(&block->count);
    int rc = 0;

    for (uint32_t i = 0; i < count && i < SPANS_PER_BLOCK && rc == 0; i++) {
        struct stored_span span = block->spans[i];
        struct pmux_record record = {.size = sizeof record,
                                     .kind = PMUX_RECORD_SPAN,
                                     .run = replay->options->run,
                                     .pid = block->pid,
                                     .tid = block->tid,
                                     .begin_ns = span.begin_ns,
                                     .end_ns = span.end_ns,
                                     .name = text_at(replay, span.name)};

        if (record.name && span.begin_ns <= span.end_ns)
            rc = replay->sink->record(replay->sink, &record);
        else
            replay->is_damaged = true;
    }
    return rc;
}

static int replay_block(struct replay *replay, store_ref ref)
{
    const struct tally_block *tally = store_get(replay->store, ref, BLOCK_TALLY, sizeof *tally);
    const struct span_block *spans = store_get(replay->store, ref, BLOCK_SPANS, sizeof *spans);
    const struct text_block *note = store_get(replay->store, ref, BLOCK_NOTE, sizeof *note);

    if (tally)
        return replay_tally(replay, ref, tally);
    if (replay->options->only_path || replay->is_gathering)
        return 0;
    /* A timeline shows the first pass. */
    if (spans && replay->options->pass_base + replay->options->pass == 0)
        return replay_spans(replay, spans);
    if (!note)
        return 0;
    return replay->sink->note(
        replay->sink, note->tag == PMUX_LEVEL_INFO ? PMUX_LEVEL_INFO : PMUX_LEVEL_WARNING,
        or_empty(store_copy_text(replay->store, ref, BLOCK_NOTE, &replay->memory)));
}

static int report_losses(const struct replay *replay)
{
    const struct store_header *header = replay->store->header;
    struct pmux_record lost = {.size = sizeof lost,
                               .kind = PMUX_RECORD_LOST,
                               .run = replay->options->run,
                               .id = RELAXED_LOAD(header->lost_spans),
                               .name = "spans of regions"};
    int rc = 0;

    if (replay->is_damaged || header->magic != STORE_MAGIC)
        return sink_note(replay->sink, PMUX_LEVEL_WARNING,
                         "the program wrote over the counts of its regions, so some are missing "
                         "or wrong");
    if (RELAXED_LOAD(header->is_full))
        rc = sink_note(replay->sink, PMUX_LEVEL_WARNING,
                       "the %zu KiB for regions are full, so later regions are missing",
                       replay->store->size >> 10);
    return rc == 0 && lost.id ? replay->sink->record(replay->sink, &lost) : rc;
}

static void free_replay(struct replay *replay)
{
    free(replay->texts.items);
    free(replay->layouts.items);
    free(replay->readings.items);
    free(replay->together.all.items);
    sampled_free(&replay->sampled);
    map_free(&replay->text_refs);
    map_free(&replay->layout_refs);
    arena_free(&replay->memory);
}

static int replay_blocks(struct replay *replay)
{
    int rc = 0;

    for (store_ref ref = 0;
         rc >= 0 && !replay->memory.failed && (ref = store_next(replay->store, ref));)
        rc = replay_block(replay, ref);
    return rc;
}

int replay_store(const struct store *store, const struct replay_options *options,
                 const struct pmux_sink *sink, struct pmux_error *error)
{
    struct replay replay = {.store = store, .options = options, .sink = sink};
    int rc;

    /* Sums that still change would not be the same the second time. */
    replay.is_gathering = options->has_ended;
    rc = replay_blocks(&replay);
    if (replay.is_gathering && rc >= 0) {
        sampled_finish(&replay.sampled);
        replay.is_gathering = false;
        rc = replay_blocks(&replay);
    }
    if (replay.memory.failed)
        rc = -ENOMEM;
    if (rc >= 0)
        rc = together_send(&replay.together, options->run, sink);
    if (rc >= 0 && !options->only_path)
        rc = report_losses(&replay);
    free_replay(&replay);
    return rc < 0 ? fail(error, rc, "cannot keep the counts of regions: %s", strerror(-rc))
                  : replay.rows;
}

/* A thread's time must fit in what the reading missed; their clocks differ a little. */
static void make_up(struct pmux_reading *reading, struct pmux_reading thread)
{
    uint64_t missed_ns = reading->enabled_ns - reading->running_ns;

    if (reading->status != PMUX_MEASURED || thread.status != PMUX_MEASURED ||
        reading->running_ns >= reading->enabled_ns ||
        thread.running_ns > missed_ns + reading->enabled_ns / SKEW_DIVISOR)
        return;
    reading->value.u64 += thread.value.u64;
    reading->running_ns += thread.running_ns < missed_ns ? thread.running_ns : missed_ns;
}

static int add_totals(struct replay *replay, store_ref ref, struct pmux_reading *readings,
                      size_t count)
{
    const struct totals_block *block = store_get(replay->store, ref, BLOCK_TOTALS, sizeof *block);
    uint32_t stored = block ? block->count : 0;
    struct layout layout = {0};
    int rc = block ? find_layout(replay, block->layout, &layout) : 0;

    if (rc < 0 || !layout.columns || stored > layout.count ||
        !store_get(replay->store, ref, BLOCK_TOTALS,
                   sizeof *block + sizeof *block->snapshot + stored * sizeof *readings))
        return rc;
    for (uint32_t i = 0; i < stored; i++) {
        struct column column = layout.columns[i];
        struct pmux_reading thread;

        if (column.is_float || column.is_gauge || column.group >= 64 ||
            !(block->groups >> column.group & 1))
            continue;
        memcpy(&thread, (const char *)(block->snapshot + 1) + i * sizeof thread, sizeof thread);
        for (size_t at = 0; at < count; at++)
            if (readings[at].series == column.series)
                make_up(&readings[at], thread);
    }
    return 0;
}

int replay_totals(const struct store *store, const struct replay_options *options,
                  const struct pmux_sink *sink, struct pmux_reading *readings, size_t count)
{
    struct replay replay = {.store = store, .options = options, .sink = sink};
    int rc = 0;

    for (store_ref ref = 0; rc >= 0 && (ref = store_next(store, ref));)
        rc = add_totals(&replay, ref, readings, count);
    if (replay.memory.failed)
        rc = -ENOMEM;
    free_replay(&replay);
    return rc;
}
