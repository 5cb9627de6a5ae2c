/* Takes counts, times and the figures that perf computed into the table. */
#include "lib/support/name.h"
#include "plugins/importers/perf_stat/importer.h"

#include <math.h>
#include <stdio.h>

int say_core_wide(struct importer *importer)
{
    const struct pmux_sink *sink = importer->table.sink;

    importer->said_core_wide = true;
    return sink->constant(sink, "", "core_wide", 1);
}

/* Ticks and running time are summed over the same CPUs or threads, so their ratio is the clock. */
static int say_tsc_frequency(struct importer *importer, const struct line *line)
{
    const struct pmux_sink *sink = importer->table.sink;

    if (line->outcome != COUNTED || !line->running_ns || line->coverage < 100 ||
        (!span_is(line->event, "msr/tsc/") && !span_is(line->event, "TSC")))
        return 0;
    importer->said_tsc = true;
    return sink->constant(sink, "", "tsc_hz", line->value.value / (double)line->running_ns * 1e9);
}

/* The figure on a line that is, or continues, a count or a heading. */
static int take_figure(struct importer *importer, const struct line *line)
{
    const struct figure *figure = figure_named(line);
    struct table *table = &importer->table;
    bool alone = importer->under_heading || !count_of(table);
    struct line placed = *line;
    int rc = 0;

    if (figure) {
        const char *pmu =
            alone ? importer->heading_pmu : table->slots.items[table->last_slot].event.device;

        placed.pmu = (struct span){pmu, strncmp(pmu, "cpu_", 4) ? 0 : strlen(pmu)};
        rc = figure_add(table, figure, &placed, alone);
    } else if (alone && line->figure.length) {
        enter(importer, OTHER_METRIC);
    }
    if (line->coverage < 100)
        table_cover_figures(table, line->coverage);
    return rc > 0 && alone ? enter(importer, SECOND_FIGURE) : rc;
}

static int add_count(struct importer *importer, const struct line *line)
{
    if (!span_starts(line->event, "duration_time"))
        return table_add(&importer->table, line);
    if (line->outcome == COUNTED && line->value.value > 0 && !importer->span.duration_ns)
        importer->span.duration_ns =
            line->value.whole ? line->value.count : (uint64_t)fmin(line->value.value, 0x1p63);
    return 0;
}

int take_count(struct importer *importer, const struct line *line)
{
    int rc = find_span(importer, line);

    if (rc <= 0)
        return rc;
    if (line->place.length) {
        importer->has_threads |= is_thread(line->place);
        if (!importer->has_threads && !importer->said_core_wide)
            rc = say_core_wide(importer);
    }
    if (rc >= 0 && !importer->said_tsc && !importer->table.block)
        rc = say_tsc_frequency(importer, line);
    if (line->value.value < 0 || line->is_rounded)
        enter(importer, line->value.value < 0 ? NEGATIVE : ROUNDED);
    importer->has_means |= line->is_mean;
    importer->has_cgroups |= line->cgroup.length > 0;
    importer->under_heading = false;
    if (rc >= 0 && (rc = add_count(importer, line)) > 0)
        enter(importer, rc == TABLE_OTHER_UNIT ? OTHER_UNIT : NEWCOMER);
    if (rc < 0 || !line->figure.length || span_starts(line->event, "duration_time"))
        return rc;
    return take_figure(importer, line);
}

int take_metric(struct importer *importer, const struct line *line, bool is_heading)
{
    /* In text, a metric that continues a line of an interval can lack the time. */
    bool continues = importer->stamp_length && !line->time.length && !importer->dialect.titled;
    int rc = continues ? 1 : find_span(importer, line);

    if (rc <= 0)
        return rc;
    if (is_heading) {
        importer->under_heading = true;
        snprintf(importer->heading_pmu, sizeof importer->heading_pmu, "%.*s", (int)line->pmu.length,
                 or_empty(line->pmu.text));
        table_cover_figures(&importer->table, 100);
    }
    /* -x and -j give the coverage before the figures, and text after them. */
    struct line covered = *line;
    if (importer->under_heading && importer->dialect.format != FORMAT_TEXT) {
        if (is_heading || line->coverage < 100)
            importer->heading_coverage = line->coverage;
        covered.coverage = importer->heading_coverage;
    }
    if (!importer->under_heading)
        rc = table_annotate(&importer->table, line);
    return rc < 0 ? rc : take_figure(importer, &covered);
}

int take_figure_row(struct importer *importer, const struct figure_header *header,
                    struct line *line, const struct span *cells)
{
    int rc = find_span(importer, line);

    if (rc <= 0)
        return rc;
    if (line->has_unknown)
        enter(importer, OTHER_METRIC);
    for (size_t i = 0; i < header->count && rc >= 0; i++) {
        line->figure = cells[i];
        if (!header->columns[i])
            enter(importer, OTHER_METRIC);
        else if ((rc = figure_add(&importer->table, header->columns[i], line, true)) > 0)
            enter(importer, SECOND_FIGURE);
    }
    return rc;
}

int take_time(struct importer *importer, const struct line *line)
{
    bool is_elapsed = span_is(line->event, "duration_time");

    if (importer->stamp_length)
        return importer->dialect.titled ? 0 : enter(importer, SUMMARY);
    if ((!importer->table.count && !importer->dialect.titled) || (is_elapsed && importer->ended))
        return enter(importer, OUTSIDE);
    importer->ended = true;
    importer->has_means |= line->is_mean;
    /* It is all that --null prints of repeated runs. */
    if (is_elapsed && line->is_mean && !importer->table.count && table_occupy(&importer->table) < 0)
        return -ENOMEM;
    return table_has(&importer->table, line->event) ? 0 : add_count(importer, line);
}
