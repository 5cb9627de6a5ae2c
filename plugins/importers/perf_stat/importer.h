/* The state of one import, which perf_stat.c owns. It gives each line to title.c or counts.c, and
 * spans.c cuts the counts into intervals and runs. */
#ifndef PERF_STAT_IMPORTER_H
#define PERF_STAT_IMPORTER_H

#include "lib/support/buffer.h"
#include "plugins/importers/perf_stat/dialect.h"
#include "plugins/importers/perf_stat/figures.h"

enum { STAMP_SIZE = 32, ID_SIZE = 64, QUOTING_SIZE = 8 };

/* Why a line is reported; perf_stat.c has the words. */
enum cause {
    FOREIGN,
    STRAY,
    OUTSIDE,
    EMPTY_RUN,
    SUMMARY,
    NEGATIVE,
    ROUNDED,
    OTHER_UNIT,
    NEWCOMER,
    UNKNOWN_MEMBER,
    OTHER_METRIC,
    SECOND_FIGURE,
    TAKEN_FOR_RUN,
    TAKEN_FOR_GROUP,
    CAUSE_COUNT
};

struct title {
    struct buffer text; /* after its fixed words */
    size_t first_length, first_line, last_line;
    bool is_open; /* its end has not been seen */
};

struct importer {
    struct lines lines;
    struct dialect dialect;
    struct table table;
    struct pmux_error *error;
    struct ledger ledgers[CAUSE_COUNT];
    bool repeats_are_settled; /* by the option */

    /* The run being read. */
    struct pmux_row span; /* of the counts being gathered */
    const char *command;  /* or NULL */
    struct title title;
    size_t first_line;
    char quoting[QUOTING_SIZE]; /* what stands before its title, in a mail or a comment */
    char stamp[STAMP_SIZE];
    size_t stamp_length;
    uint64_t begin_ns;
    size_t previous_count; /* of counts in the interval before */
    bool ended;            /* its elapsed time has been printed */
    struct figure_header header;
    bool under_heading; /* metrics are of a heading, not of the last count */
    char heading_pmu[ID_SIZE];
    double heading_coverage;

    uint32_t interval_runs;
    struct map subjects;       /* of the titles */
    const char *first_command; /* the first of them, if it is a command */
    bool has_means, has_cgroups, has_threads, said_core_wide, said_tsc, said_date;
    char cpu_id[ID_SIZE];
};

static inline int enter(struct importer *importer, enum cause cause)
{
    return ledger_add(&importer->ledgers[cause], &importer->lines);
}

static inline size_t count_of(const struct table *table)
{
    return table->count - table->figure_count;
}

/* `start` is where TITLE stands in the line's `text`. */
int title_begin(struct importer *importer, char *text, char *start);
/* 1 if the line belongs to the title, 0 if not. */
int title_continue(struct importer *importer, char *text, enum line_kind kind);
/* Ends a title that is still open at its first line, and reports the others. */
int title_give_up(struct importer *importer);

/* Moves on to the line's interval or run. 1 if the line is to be read, 0 if it has none. */
int find_span(struct importer *importer, const struct line *line);
int end_run(struct importer *importer);

/* Tells formulas that every hardware thread of each core was counted. */
int say_core_wide(struct importer *importer);
int take_count(struct importer *importer, const struct line *line);
int take_metric(struct importer *importer, const struct line *line, bool is_heading);
int take_figure_row(struct importer *importer, const struct figure_header *header,
                    struct line *line, const struct span *cells);
int take_time(struct importer *importer, const struct line *line);

#endif
