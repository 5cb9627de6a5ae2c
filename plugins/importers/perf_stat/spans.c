/* Cuts the counts into intervals and runs. */
#include "lib/support/name.h"
#include "plugins/importers/perf_stat/importer.h"

static int flush(struct importer *importer)
{
    struct pmux_row *span = &importer->span;

    if (span->flags & PMUX_ROW_INTERVAL) {
        if (!span->duration_ns)
            span->duration_ns = span->time_ns - importer->begin_ns;
        importer->begin_ns = span->time_ns;
        span->run = importer->interval_runs;
    }
    importer->previous_count = count_of(&importer->table);

    int rc = table_flush(&importer->table, span);
    span->duration_ns = 0;
    return rc;
}

/* Half an interval would skew every total, as when perf is killed while it prints. */
static int flush_last(struct importer *importer)
{
    struct table *table = &importer->table;

    if (count_of(table) >= importer->previous_count || importer->has_threads)
        return flush(importer);
    table_skip(table);
    return sink_note(table->sink, PMUX_LEVEL_WARNING,
                     "%s: the interval that ends at %.*s s is incomplete, and is left out",
                     importer->lines.input.path, (int)importer->stamp_length, importer->stamp);
}

int end_run(struct importer *importer)
{
    bool has_counts = importer->table.occupied.count;
    int rc = has_counts ? flush_last(importer) : 0;

    if (!has_counts && importer->command)
        ledger_add_number(&importer->ledgers[EMPTY_RUN], importer->lines.input.path,
                          importer->first_line);
    if (importer->stamp_length)
        importer->interval_runs++;
    else if (rc >= 0 && has_counts)
        rc = runs_close(&importer->table.runs, or_empty(importer->command), importer->first_line);
    importer->span = (struct pmux_row){0};
    importer->table.first_block = importer->table.block;
    importer->command = NULL;
    importer->first_line = importer->lines.number;
    importer->begin_ns = importer->previous_count = importer->stamp_length = 0;
    importer->ended = importer->under_heading = false;
    return rc;
}

static int enter_interval(struct importer *importer, struct span stamp)
{
    uint64_t time_ns;
    int rc = 0;

    if (stamp.length > STAMP_SIZE || !parse_seconds(stamp, &time_ns))
        return lines_fail(&importer->lines, importer->error, "\"%.*s\" is not a time in seconds",
                          (int)stamp.length, stamp.text);
    if (!importer->stamp_length || time_ns < importer->span.time_ns)
        rc = end_run(importer);
    else if (time_ns > importer->span.time_ns)
        rc = flush(importer);
    memcpy(importer->stamp, stamp.text, stamp.length);
    importer->stamp_length = stamp.length;
    importer->span.flags = PMUX_ROW_INTERVAL;
    importer->span.time_ns = time_ns;
    return rc;
}

/* perf marks nothing between runs that were appended to one file with -x or -j. */
static int check_repeat(struct importer *importer, const struct line *line)
{
    size_t run_length = importer->dialect.run_length;

    if (importer->dialect.titled || !table_repeats(&importer->table, line))
        return 0;

    bool is_run = run_length && count_of(&importer->table) >= run_length;
    struct ledger *ledger = &importer->ledgers[is_run ? TAKEN_FOR_RUN : TAKEN_FOR_GROUP];
    if (!importer->repeats_are_settled && !ledger->range_count)
        ledger_add(ledger, &importer->lines);
    return is_run ? end_run(importer) : 0;
}

int find_span(struct importer *importer, const struct line *line)
{
    const struct dialect *dialect = &importer->dialect;
    int rc = 0;

    if (span_is(line->time, "summary"))
        return 0;
    if (line->time.length) {
        if (!span_equal(line->time, (struct span){importer->stamp, importer->stamp_length}))
            rc = enter_interval(importer, line->time);
    } else if (importer->stamp_length) {
        return enter(importer, SUMMARY);
    } else if (dialect->format == FORMAT_TEXT && !dialect->is_bare &&
               (importer->ended || !dialect->titled)) {
        return enter(importer, OUTSIDE);
    } else if (importer->ended || (importer->command && !dialect->titled)) {
        rc = end_run(importer);
    } else if (line->event.length) {
        rc = check_repeat(importer, line);
    }
    return rc < 0 ? rc : 1;
}
