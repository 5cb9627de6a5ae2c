#include "core/analysis/merge.h"

#include <math.h>
#include <stdlib.h>

static uint32_t runs_of_part(const struct analysis *analysis, uint32_t part)
{
    return analysis->parts.items[part].run_count;
}

int merge_part(struct analysis *analysis, enum scope_id scope, const struct tally **tally,
               struct values *values)
{
    uint32_t part = (*tally)->part;
    struct values run = {0};
    bool complete = true;

    values->count = 0;
    for (; *tally && (*tally)->part == part; *tally = (*tally)->earlier)
        complete = complete && amounts_to_values(&(*tally)->amounts, &analysis->table, &run) &&
                   values_combine(values, &run, &analysis->table, OVER_RUNS);
    free(run.items);
    /* A run without some kernel, region or function spent nothing in it. */
    values_settle(
        values, &analysis->table, OVER_RUNS,
        scope == SCOPE_REGION || scope > SCOPE_REGION_THREAD ? runs_of_part(analysis, part) : 0);
    return complete ? 0 : analysis_out_of_memory(analysis);
}

/* Ranks need not all have an accelerator, or the same CPU. */
static void mark_partial(struct analysis *analysis, struct values *values, size_t parts)
{
    const struct series_table *table = &analysis->table;

    for (size_t i = 0; i < values->count; i++) {
        const struct counter *counter = &table->counters.items[table->series.items[i].counter];
        const struct device_state *device = &analysis->devices.items[counter->device];
        struct value *value = &values->items[i];

        if (value->sources && value->sources < parts && !counter->derived && !device->is_variant &&
            !device->has_dispatch)
            value->quality = quality_worst(
                value->quality,
                QUALITY_ESTIMATED | reason_of(&analysis->reasons, "not counted on every rank"));
    }
}

int merge_subject(struct analysis *analysis, enum scope_id scope, const struct subject *subject,
                  struct values *values)
{
    struct values part = {0};
    size_t parts = 0;
    int rc = 0;

    for (const struct tally *tally = subject->newest; tally && rc == 0; parts++)
        if ((rc = merge_part(analysis, scope, &tally, &part)) == 0 &&
            !values_combine(values, &part, &analysis->table, OVER_RANKS))
            rc = analysis_out_of_memory(analysis);
    free(part.items);
    values_settle(values, &analysis->table, OVER_RANKS, 0);
    if (scope == SCOPE_TOTAL)
        mark_partial(analysis, values, parts);
    return rc;
}

/* Until the end, `deviation` holds the sum of squared distances from the mean. */
static void spread_add(struct pmux_spread *spread, double value)
{
    double distance = value - spread->mean;

    spread->min = !spread->count || value < spread->min ? value : spread->min;
    spread->max = !spread->count || value > spread->max ? value : spread->max;
    spread->mean += distance / (double)++spread->count;
    spread->deviation += distance * (value - spread->mean);
}

static int next_sample(struct analysis *analysis, enum scope_id scope, const struct tally **tally,
                       struct row *row)
{
    const struct tally *first = *tally;

    row->members.part = (int)first->part;
    if (analysis->parts.count > 1)
        return merge_part(analysis, scope, tally, &row->values);
    row->members.run = (int)first->run;
    *tally = first->earlier;
    return amounts_to_values(&first->amounts, &analysis->table, &row->values)
               ? 0
               : analysis_out_of_memory(analysis);
}

int merge_spreads(struct analysis *analysis, enum scope_id scope, const struct layout *layout,
                  const struct row *row, struct pmux_spread *spreads)
{
    size_t columns = layout->columns.count;
    struct row sample = {.device = row->device, .members = row->members};
    int rc = ARRAY_RESERVE(analysis->cells, columns + 1) ? 0 : analysis_out_of_memory(analysis);

    for (const struct tally *tally = row->subject->newest; tally && rc == 0;) {
        if ((rc = next_sample(analysis, scope, &tally, &sample)) == 0)
            rc = layout_evaluate(analysis, layout, &sample, 1, analysis->cells.items);
        for (size_t i = 0; i < columns && rc == 0; i++)
            if (analysis->cells.items[i].status != PMUX_UNAVAILABLE)
                spread_add(&spreads[i], analysis->cells.items[i].value);
    }
    for (struct pmux_spread *spread = spreads; spread < spreads + columns; spread++)
        spread->deviation =
            spread->count > 1 ? sqrt(spread->deviation / (double)(spread->count - 1)) : 0;
    free(sample.values.items);
    return rc;
}
