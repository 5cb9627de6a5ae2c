/* The last part of the analysis: evaluates rows, and hands them to the writer with the facts and
 * notes. It reads the manifest, the sums and the metrics, and nothing comes back from it. */
#ifndef CORE_ANALYSIS_REPORT_H
#define CORE_ANALYSIS_REPORT_H

#include "core/analysis.h"
#include "core/analysis/layout.h"
#include "core/analysis/samples.h"
#include "core/findings/findings.h"

/* The streams of intervals, in the order of place_scopes, and then that of dispatches. */
enum { DISPATCH_STREAM = PLACE_SCOPE_COUNT, STREAM_COUNT };

struct report {
    const struct writer *writer; /* NULL: nothing is evaluated */
    struct manifest *manifest;
    const struct sums *sums;
    struct metrics *metrics;
    const struct samples *samples;
    const struct members *members;

    bool writer_wants_findings;
    struct findings findings;
    struct pmux_report published;
    ARRAY_OF(struct pmux_pair) pairs;
    struct layout stream_layouts[STREAM_COUNT];
    uint64_t layout_count;
    ARRAY_OF(struct row) rows;
    ARRAY_OF(struct pmux_cell) cells;
    ARRAY_OF(struct pmux_label) labels;
    uint64_t division_count;
    const char *first_division;
};

static inline bool report_has_findings(const struct report *report)
{
    return report->writer && (report->writer_wants_findings || report->manifest->request.findings);
}

void report_free(struct report *report);

/* Evaluates the rows and writes them. `table` gives the scope, flags, exclusive and spreads. */
int report_rows(struct report *report, struct layout *layout, const struct row *rows, size_t count,
                struct pmux_table table);

/* Writes the rows of stream number `which`, and empties it. */
int report_stream(struct report *report, size_t which, struct stream *stream);

int report_record(struct report *report, const struct pmux_record *record);

/* Calls the writer's `finish`. */
int report_finish(struct report *report);

/* ---- publish.c ---- */

/* Brings report->published up to date. */
int report_publish(struct report *report);

/* ---- summary.c ---- */

/* Writes the total and the other scopes that are not streamed. */
int report_summary(struct report *report);
int report_bottleneck(struct report *report, struct bottleneck *found);

#endif
