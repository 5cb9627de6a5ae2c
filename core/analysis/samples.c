#include "core/analysis/samples.h"

#include <stdlib.h>
#include <string.h>

/* The key is these texts, each ended by a NUL, so that the label can point into it. */
static struct subject *find_code(struct sums *sums, enum scope_id id,
                                 const struct pmux_frame *frame)
{
    const char *texts[] = {frame->function ? frame->function : PMUX_UNKNOWN,
                           or_empty(frame->module), frame->source};
    struct scope *scope = &sums->scopes[id];
    struct subject *subject;
    const char *function;

    sums->key.length = 0;
    for (size_t i = 0; i < (id == SCOPE_LINE ? 3u : 2u); i++)
        buffer_add(&sums->key, texts[i], strlen(texts[i]) + 1);
    subject = sums_subject(sums, id, sums->key.data, sums->key.length);
    if (!subject || subject->label.id)
        return subject;
    function = scope_key(scope, subject);
    subject->label = (struct pmux_label){.id = function, .module = strchr(function, 0) + 1};
    if (id == SCOPE_LINE) {
        subject->label.id = strchr(subject->label.module, 0) + 1;
        subject->label.source = function;
    }
    return subject;
}

/* A function's `order` is the number of samples on its busiest line. */
static int add_to_code(struct sums *sums, const struct pmux_record *record)
{
    struct pmux_frame frame = record->frame_count ? *record->frames : (struct pmux_frame){0};
    struct subject *function = find_code(sums, SCOPE_FUNCTION, &frame), *line;
    int rc = sums_add(sums, SCOPE_FUNCTION, function, 1);

    if (rc < 0 || !frame.source)
        return rc;
    if (!(line = find_code(sums, SCOPE_LINE, &frame)))
        return -ENOMEM;
    if (++line->order > function->order) {
        function->order = line->order;
        function->label.source = line->label.id;
    }
    return sums->manifest->request.by & BY_LINE ? sums_add(sums, SCOPE_LINE, line, 1) : 0;
}

int samples_take(struct sums *sums, struct pmux_record *record)
{
    struct manifest *manifest = sums->manifest;
    struct addend *period = &sums->addends.items[0], one;
    struct counter *counter;
    struct series series;
    int samples, rc;

    if (sums->addends.count != 1)
        return fail(&manifest->error, -EPROTO, "a sample needs one reading");
    if (!filters_keep_cpu(&sums->filters, record->cpu))
        return 1;
    if ((samples = declare_derived(manifest, HOST_DEVICE, DERIVED_SAMPLES)) < 0 ||
        (rc = declare_derived(manifest, HOST_DEVICE, DERIVED_SHARE)) < 0)
        return samples < 0 ? samples : rc;
    manifest->table.series.items[rc].read = manifest->table.series.items[samples].read = true;
    one = addend_of_count(samples, PMUX_KIND_CUMULATIVE, 1);
    series = manifest->table.series.items[period->series];
    counter = &manifest->table.counters.items[series.counter];
    counter->copies.items[series.copy].sampled = true;
    record->name = counter->label;
    period->quality = quality_worst(period->quality, QUALITY_ESTIMATED | REASON_SAMPLED);
    sums->addends.items[sums->addends.count++] = one;
    if ((rc = add_to_code(sums, record)) < 0)
        return rc;
    /* Places get the event's count from rows. */
    sums->addends.items[0] = one;
    sums->addends.count = 1;
    return places_add(sums, 1);
}

static const struct counter *sampled_counter(const struct series_table *table, size_t id)
{
    const struct series *series = &table->series.items[id];
    const struct counter *counter = &table->counters.items[series->counter];

    return counter->copies.items[series->copy].sampled ? counter : NULL;
}

/* Functions are ranked by cycles where those were sampled, and else by the first event. */
static const char *leading_event(const struct series_table *table)
{
    const char *leader = NULL;

    for (size_t i = 0; i < table->series.count; i++) {
        const struct counter *counter = sampled_counter(table, i);

        if (counter &&
            (name_equal(counter->label, "cycles") || name_equal(counter->label, "cpu_cycles")))
            return counter->label;
        leader = leader || !counter ? leader : counter->label;
    }
    return leader;
}

/* On a hybrid CPU, each type of core has its own series of the event. */
static double weigh(const struct series_table *table, const struct values *values,
                    const char *event)
{
    double weight = 0;

    for (size_t i = 0; i < values->count; i++) {
        const struct counter *counter = values->items[i].present ? sampled_counter(table, i) : NULL;

        if (counter && strcmp(counter->label, event) == 0)
            weight += values->items[i].number;
    }
    return weight;
}

int samples_describe(struct manifest *manifest, struct row *rows, size_t count, double *whole)
{
    const char *event = leading_event(&manifest->table);
    int share = derived_series(manifest, HOST_DEVICE, DERIVED_SHARE);
    bool finds_whole = *whole == 0;

    for (struct row *row = rows; row < rows + count; row++) {
        row->weight = weigh(&manifest->table, &row->values, event);
        *whole += finds_whole ? row->weight : 0;
    }
    for (struct row *row = rows; row < rows + count; row++)
        if (!values_set(&row->values, share,
                        *whole > 0 ? value_of_number(100 * row->weight / *whole,
                                                     QUALITY_ESTIMATED | REASON_SAMPLED)
                                   : value_of_number(0, QUALITY_FAILED | REASON_DIVISION)))
            return manifest_no_memory(manifest);
    return 0;
}
