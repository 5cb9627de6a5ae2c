/* Which of perf stat's formats a file is in, as its start shows. */
#ifndef PERF_STAT_DIALECT_H
#define PERF_STAT_DIALECT_H

#include "plugins/importers/perf_stat/line.h"

#define TITLE "Performance counter stats for "
#define STARTED "# started on "

enum format { FORMAT_TEXT, FORMAT_SEPARATED, FORMAT_JSON };

struct dialect {
    enum format format;
    struct separator separator;
    bool titled;  /* the lines are under a title */
    bool is_bare; /* the file has neither a title nor a line that only perf would print */
    /* Where runs follow each other with nothing between them, the counts of each; else 0. */
    size_t run_length;
};

/* Returns how sure it is that this is perf stat's output, from 0 to 100, or -ENOMEM. `dialect` is
 * zeroed, or NULL for a probe. */
int dialect_detect(const char *path, struct dialect *dialect);

/* A whole count in another format changes the dialect, as a file can hold several runs. */
enum line_kind dialect_parse(struct dialect *dialect, struct span text, struct line *line);

#endif
