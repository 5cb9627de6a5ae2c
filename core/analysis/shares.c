#include "core/analysis/shares.h"

#include "core/analysis/waits.h"
#include "core/plan.h"

#include <stdlib.h>
#include <string.h>

/* Under this many samples of the clock, an event may well have been missed by chance. */
enum { ENOUGH_SAMPLES = 20 };

/* A caller under this share of a function is not a main one. */
static const double LEAST_CALLER = 0.05;

static const quality SAMPLED = QUALITY_ESTIMATED | REASON_SAMPLED;

static const struct counter *sampled_counter(const struct series_table *table, size_t id)
{
    const struct series *series = &table->series.items[id];
    const struct counter *counter = &table->counters.items[series->counter];

    return counter->copies.items[series->copy].sampled ? counter : NULL;
}

/* Rows are ranked by the event that the run names, else by cycles, else by the first event. The
 * first in a capture may only have fired first, so there a clock comes before it. */
static const char *leading_event(const struct manifest *manifest)
{
    const char *named = or_empty(facts_get(manifest, FACT_LEADING)), *first = NULL, *cycles = NULL;

    for (size_t i = 0; i < manifest->table.series.count; i++) {
        const struct counter *counter = sampled_counter(&manifest->table, i);

        if (!counter)
            continue;
        if (strcmp(counter->about.name, named) == 0)
            return counter->label;
        if (!cycles &&
            (name_equal(counter->label, "cycles") || name_equal(counter->label, "cpu_cycles")))
            cycles = counter->label;
        if (!first || (counter->is_clock && !manifest->was_live))
            first = counter->label;
    }
    return cycles ? cycles : first;
}

/* On a hybrid CPU, each type of core has its own series of the event. */
static bool is_of_event(const struct series_table *table, size_t series, const char *event)
{
    const struct counter *counter = sampled_counter(table, series);

    return counter && strcmp(counter->label, event) == 0;
}

/* ---- Callers ---- */

static void rank_in(struct heaviest *list, size_t length, struct heaviest fresh)
{
    for (size_t i = 0; i < length; i++)
        if (fresh.weight > list[i].weight) {
            struct heaviest displaced = list[i];

            list[i] = fresh;
            fresh = displaced;
        }
}

/* One caller can have a link for each series of the event, so they are added up first. */
static bool merge_callers(const struct manifest *manifest, const struct scope *scope,
                          const char *event, struct scope *merged)
{
    merged->subjects.items = scope->subjects.items;
    for (size_t i = 0; i < scope->link_weights.count; i++) {
        struct link link = scope_link_at(scope, i);

        if (is_of_event(&manifest->table, link.series, event) &&
            !scope_link(merged, &scope->subjects.items[link.subject], link.name, 0,
                        scope->link_weights.items[i]))
            return false;
    }
    return true;
}

static void add_links(struct link_sums *sums, const struct scope *scope)
{
    for (size_t i = 0; i < scope->link_weights.count; i++) {
        struct link link = scope_link_at(scope, i);
        struct link_sum *sum = &sums->subjects.items[link.subject];
        struct heaviest fresh = {link.name, scope->link_weights.items[i]};

        if (link.series == LINK_OBJECT) {
            rank_in(&sum->object, 1, fresh);
            sum->object_weight += fresh.weight;
            continue;
        }
        sum->weight += fresh.weight;
        if (link.name)
            rank_in(sum->callers, CALLER_COUNT, fresh);
    }
}

int link_sums_make(struct link_sums *sums, struct manifest *manifest, const struct scope *scope,
                   enum scope_family family)
{
    struct scope merged = {0};
    bool complete = ARRAY_EXTEND(sums->subjects, scope->subjects.count);

    sums->scope = scope;
    if (complete && family == FAMILY_CODE)
        complete = merge_callers(manifest, scope, leading_event(manifest), &merged);
    if (complete)
        add_links(sums, family == FAMILY_CODE ? &merged : scope);
    map_free(&merged.links);
    free(merged.link_weights.items);
    return complete ? 0 : manifest_no_memory(manifest);
}

void link_sums_free(struct link_sums *sums)
{
    free(sums->subjects.items);
    arena_free(&sums->memory);
}

static const struct link_sum *links_of(const struct link_sums *links, const struct row *row)
{
    return &links->subjects.items[row->subject - links->scope->subjects.items];
}

static void name_callers(struct link_sums *links, struct row *row)
{
    const struct link_sum *sum = links_of(links, row);

    for (const struct heaviest *caller = sum->callers; caller < sum->callers + CALLER_COUNT;
         caller++) {
        const char *before = row->label.callers;

        if (!caller->name || (before && caller->weight < LEAST_CALLER * sum->weight))
            break;
        row->label.callers =
            arena_printf(&links->memory, "%s%s%s %.0f%%", or_empty(before), before ? ", " : "",
                         caller->name, 100 * caller->weight / sum->weight);
    }
    row->label.object = 2 * sum->object.weight < sum->object_weight
                            ? arena_printf(&links->memory, "several, such as %s", sum->object.name)
                            : sum->object.name;
}

/* ---- Samples ---- */

static struct value share_of(double part, double whole, quality word)
{
    if (whole > 0)
        return value_of_number(100 * part / whole, word);
    return value_of_number(0, QUALITY_FAILED | REASON_DIVISION);
}

static double weigh(const struct series_table *table, const struct values *values,
                    const char *event)
{
    double weight = 0;

    for (size_t i = 0; i < values->count; i++)
        if (values->items[i].present && is_of_event(table, i, event))
            weight += values->items[i].number;
    return weight;
}

/* Links add up over runs, where values are their means. */
static double weigh_all_runs(const struct series_table *table, const struct subject *subject,
                             const char *event)
{
    double weight = 0;

    for (const struct tally *tally = subject->newest; tally; tally = tally->earlier)
        for (size_t i = 0; i < tally->amounts.count; i++)
            if (tally->amounts.items[i].slices && is_of_event(table, i, event))
                weight += tally->amounts.items[i].sum;
    return weight;
}

/* Code that ran only on another type of core has no events of this one, not 0 of them. */
static bool ran_elsewhere(const struct manifest *manifest, const struct values *values,
                          size_t device)
{
    const struct pmux_device *devices = manifest->hardware.devices.items;
    bool elsewhere = false;

    for (size_t i = 0; i < values->count && devices[device].kind == PMUX_DEVICE_CPU; i++) {
        const struct counter *counter = sampled_counter(&manifest->table, i);

        if (!counter || !values->items[i].present)
            continue;
        if (counter->device == device)
            return false;
        elsewhere |= devices[counter->device].kind == PMUX_DEVICE_CPU;
    }
    return elsewhere;
}

/* An event that was sampled all along, and never here, has happened about 0 times. The time that
 * code took is the time of its samples. */
static bool complete_counts(const struct manifest *manifest, struct row *row)
{
    int duration = derived_series(manifest, HOST_DEVICE, DERIVED_DURATION);
    bool complete = true;

    for (int i = 0; i < (int)manifest->table.series.count && complete; i++) {
        const struct counter *counter = sampled_counter(&manifest->table, (size_t)i);
        struct value value = values_at(&row->values, i);

        if (counter && !value.present && row->subject->clock_samples >= ENOUGH_SAMPLES &&
            !ran_elsewhere(manifest, &row->values, counter->device))
            complete = values_set(&row->values, i, value_of_count(0, SAMPLED));
        if (counter && value.present && counts_cpu_time(counter) && duration != NO_SERIES &&
            manifest->request.metrics.count && !values_at(&row->values, duration).present)
            complete = values_set(&row->values, duration, value);
    }
    return complete;
}

static bool has_clock(const struct series_table *table)
{
    FOR_EACH (counter, table->counters)
        if (counter->is_clock)
            return true;
    return false;
}

static bool add_inclusive_shares(struct manifest *manifest, struct link_sums *links,
                                 struct row *rows, size_t count, const char *event)
{
    int inclusive = derived_series(manifest, HOST_DEVICE, DERIVED_INCLUSIVE_SHARE);
    bool complete = true;
    double whole = 0;

    for (const struct row *row = rows; row < rows + count; row++)
        whole += weigh_all_runs(&manifest->table, row->subject, event);
    for (struct row *row = rows; row < rows + count && complete; row++) {
        row->lesser_weight = links_of(links, row)->weight;
        name_callers(links, row);
        complete =
            values_set(&row->values, inclusive, share_of(row->lesser_weight, whole, SAMPLED));
    }
    return complete && !links->memory.failed;
}

int shares_of_samples(struct manifest *manifest, struct link_sums *links, struct row *rows,
                      size_t count)
{
    const char *event = leading_event(manifest);
    int share = derived_series(manifest, HOST_DEVICE, DERIVED_SHARE);
    int samples = derived_series(manifest, HOST_DEVICE, DERIVED_SAMPLES);
    int duration = derived_series(manifest, HOST_DEVICE, DERIVED_DURATION);
    bool by_clock = has_clock(&manifest->table), complete = true;
    double whole = 0;

    for (struct row *row = rows; row < rows + count; row++) {
        row->weight = weigh(&manifest->table, &row->values, event);
        whole += row->weight;
    }
    for (struct row *row = rows; row < rows + count && complete; row++) {
        struct value own = values_at(&row->values, samples);
        double count_of_clock = by_clock ? (double)row->subject->clock_samples : own.number;

        /* A place with a duration has counts of its own. */
        row->too_few_samples =
            count_of_clock < ENOUGH_SAMPLES && !values_at(&row->values, duration).present;
        complete =
            complete_counts(manifest, row) &&
            values_set(&row->values, share, share_of(row->weight, whole, SAMPLED)) &&
            (own.present || values_set(&row->values, samples, value_of_count(0, QUALITY_MEASURED)));
    }
    if (complete && links)
        complete = add_inclusive_shares(manifest, links, rows, count, event);
    return complete ? 0 : manifest_no_memory(manifest);
}

/* ---- Waits ---- */

static bool is_idle(const struct row *row)
{
    return strcmp(row->label.id, IDLE_THREADS) == 0;
}

/* Those that held the program up come first, and idle threads last, outside the shares. */
int shares_of_waits(struct manifest *manifest, struct link_sums *links, struct row *rows,
                    size_t count)
{
    int time = derived_series(manifest, HOST_DEVICE, DERIVED_TOTAL_NS);
    int critical = derived_series(manifest, HOST_DEVICE, DERIVED_CRITICAL_NS);
    int share = derived_series(manifest, HOST_DEVICE, DERIVED_SHARE);
    bool complete = true;
    double whole = 0;

    for (struct row *row = rows; row < rows + count; row++) {
        row->weight = values_at(&row->values, critical).number;
        row->lesser_weight = values_at(&row->values, time).number;
        name_callers(links, row);
        if (!is_idle(row))
            whole += row->lesser_weight;
        else if (row->weight == 0)
            row->weight = -1;
    }
    for (struct row *row = rows; row < rows + count && complete; row++)
        if (!is_idle(row))
            complete = values_set(
                &row->values, share,
                share_of(row->lesser_weight, whole, values_at(&row->values, time).quality));
    return complete && !links->memory.failed ? 0 : manifest_no_memory(manifest);
}
