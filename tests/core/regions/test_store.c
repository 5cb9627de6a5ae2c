/* The reader of the store, on memory that a faulty program has written over. */
#include "core/regions/replay.h"
#include "tests/support/run.h"

#include <stdlib.h>

struct seen {
    size_t rows, notes;
    uint64_t value;
    uint32_t status;
};

static int take_note(const struct pmux_sink *sink, uint32_t level, const char *note)
{
    (void)level;
    ((struct seen *)sink->context)->notes += strlen(note) > 0;
    return 0;
}

static int take_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    (void)sink;
    cr_assert(series->counter->name && series->device && series->counter->kind <= PMUX_KIND_PEAK);
    return 0;
}

static int take_row(const struct pmux_sink *sink, const struct pmux_row *row)
{
    struct seen *seen = sink->context;

    cr_assert(*row->region);
    seen->rows++;
    seen->value = row->readings[row->reading_count - 1].value.u64;
    seen->status = row->readings[row->reading_count - 1].status;
    cr_assert_leq(seen->status, PMUX_SUSPECT);
    return 0;
}

static int take_record(const struct pmux_sink *sink, const struct pmux_record *record)
{
    (void)sink;
    cr_assert(record->name);
    return 0;
}

static struct seen replay(const struct store *store)
{
    struct seen seen = {0};
    struct pmux_sink sink = {.size = sizeof sink,
                             .context = &seen,
                             .note = take_note,
                             .series = take_series,
                             .row = take_row,
                             .record = take_record};
    struct pmux_error error;

    cr_assert_geq(replay_store(store, &(struct replay_options){.has_ended = true}, &sink, &error),
                  0);
    return seen;
}

static struct tally_block *fill(struct store *store)
{
    struct layout_block *layout;
    struct tally_block *tally;

    *store = (struct store){aligned_alloc(STORE_ALIGNMENT, 4096), 4096};
    memset(store->header, 0, store->size);
    store->header->magic = STORE_MAGIC;
    store_reserve(store, 100); /* by a process that died */
    layout = store_reserve(store, sizeof *layout + sizeof *layout->series);
    layout->count = 1;
    layout->ns_per_tick = 1;
    layout->series[0].name = store_add_text(store, "events");
    tally = store_reserve(store, sizeof *tally + sizeof *tally->sums);
    tally->layout = store_publish(store, &layout->block, BLOCK_LAYOUT);
    tally->path = store_add_text(store, "solve");
    tally->calls = tally->calls_begun = tally->count = 1;
    tally->sums[0].value = 42;
    tally->sums[0].status = PMUX_MEASURED;
    store_publish(store, &tally->block, BLOCK_TALLY);
    return tally;
}

Test(store, a_call_cut_off_while_it_is_added_is_suspect)
{
    struct store store;
    struct tally_block *tally = fill(&store);
    struct seen seen = replay(&store);

    cr_assert(seen.rows == 1 && seen.value == 42 && seen.status == PMUX_MEASURED && !seen.notes);
    tally->calls_begun++;
    cr_assert_eq(replay(&store).status, PMUX_SUSPECT);
    free(store.header);
}

Test(store, a_wild_reference_costs_its_row_and_is_noted)
{
    struct store store;
    struct seen seen;

    fill(&store)->path = 1 << 30;
    seen = replay(&store);
    cr_assert(seen.rows == 0 && seen.notes == 1);
    free(store.header);
}

Test(store, any_word_can_hold_anything)
{
    static const uint32_t values[] = {0, 1, 5, 64, 192, 4032, 4096, 1 << 16, ~63u, ~0u};

    for (size_t word = 0; word < 160; word++) {
        for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
            struct store store;

            fill(&store);
            memcpy((char *)store.header + word * sizeof *values, &values[i], sizeof *values);
            cr_assert_leq(replay(&store).rows, 1);
            free(store.header);
        }
    }
}
