#include "core/analysis/merge.h"

#include <math.h>
#include <stdlib.h>

static uint32_t runs_of_part(const struct manifest *manifest, uint32_t part)
{
    return manifest->parts.items[part].run_count;
}

int merge_part(struct manifest *manifest, enum scope_id scope, const struct tally **tally,
               struct values *values)
{
    uint32_t part = (*tally)->part;
    struct values run = {0};
    bool complete = true;

    values->count = 0;
    for (; *tally && (*tally)->part == part; *tally = (*tally)->earlier)
        complete = complete && amounts_to_values(&(*tally)->amounts, &manifest->table, &run) &&
                   values_combine(values, &run, &manifest->table, OVER_RUNS);
    free(run.items);
    values_settle(values, &manifest->table, OVER_RUNS,
                  scope_rules[scope].traits & TRAIT_SPARSE ? runs_of_part(manifest, part) : 0);
    return complete ? 0 : manifest_no_memory(manifest);
}

/* Ranks need not all have an accelerator, or the same CPU. */
static void mark_partial(struct manifest *manifest, struct values *values, size_t parts)
{
    const struct series_table *table = &manifest->table;

    for (size_t i = 0; i < values->count; i++) {
        const struct counter *counter = &table->counters.items[table->series.items[i].counter];
        const struct device_state *device = &manifest->devices.items[counter->device];
        struct value *value = &values->items[i];

        if (value->sources && value->sources < parts && !counter->derived && !device->is_variant &&
            !device->has_dispatch)
            value->quality = quality_worst(
                value->quality,
                QUALITY_ESTIMATED | reason_of(&manifest->reasons, "not counted on every rank"));
    }
}

int merge_subject(struct manifest *manifest, enum scope_id scope, const struct subject *subject,
                  struct values *values)
{
    struct values part = {0};
    size_t parts = 0;
    int rc = 0;

    for (const struct tally *tally = subject->newest; tally && rc == 0; parts++)
        if ((rc = merge_part(manifest, scope, &tally, &part)) == 0 &&
            !values_combine(values, &part, &manifest->table, OVER_RANKS))
            rc = manifest_no_memory(manifest);
    free(part.items);
    values_settle(values, &manifest->table, OVER_RANKS, 0);
    if (scope == SCOPE_TOTAL)
        mark_partial(manifest, values, parts);
    return rc;
}

/* Until the end, `deviation` holds the sum of squared distances from the mean. */
static void spread_add(struct pmux_spread *spread, double value)
{
    double distance = value - spread->mean;

    if (!spread->count || value < spread->min)
        spread->min = value;
    if (!spread->count || value > spread->max)
        spread->max = value;
    spread->mean += distance / (double)++spread->count;
    spread->deviation += distance * (value - spread->mean);
}

static int next_sample(struct manifest *manifest, enum scope_id scope, const struct tally **tally,
                       struct row *row)
{
    const struct tally *first = *tally;

    row->members.part = (int)first->part;
    if (manifest->parts.count > 1)
        return merge_part(manifest, scope, tally, &row->values);
    row->members.run = (int)first->run;
    *tally = first->earlier;
    return amounts_to_values(&first->amounts, &manifest->table, &row->values)
               ? 0
               : manifest_no_memory(manifest);
}

int merge_spreads(const struct layout *layout, const struct members *members, enum scope_id scope,
                  const struct row *row, struct pmux_spread *spreads)
{
    struct manifest *manifest = layout->metrics->manifest;
    size_t columns = layout->columns.count;
    struct row sample = {.device = row->device, .members = row->members};
    struct pmux_cell *cells = calloc(columns + 1, sizeof *cells);
    int rc = cells ? 0 : manifest_no_memory(manifest);

    for (const struct tally *tally = row->subject->newest; tally && rc == 0;) {
        if ((rc = next_sample(manifest, scope, &tally, &sample)) == 0)
            rc = layout_evaluate(layout, members, &sample, 1, cells);
        for (size_t i = 0; i < columns && rc == 0; i++)
            if (cells[i].status != PMUX_UNAVAILABLE)
                spread_add(&spreads[i], cells[i].value);
    }
    for (struct pmux_spread *spread = spreads; spread < spreads + columns; spread++)
        spread->deviation =
            spread->count > 1 ? sqrt(spread->deviation / (double)(spread->count - 1)) : 0;
    free(sample.values.items);
    free(cells);
    return rc;
}
