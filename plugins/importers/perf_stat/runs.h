/* The runs of a file, which are held until its end: only then is it known whether they are of one
 * command, and whether each has what the others have. */
#ifndef PERF_STAT_RUNS_H
#define PERF_STAT_RUNS_H

#include "lib/formats/ledger.h"
#include "lib/support/map.h"

enum { HELD_READING_LIMIT = 1 << 23 };

struct run {
    size_t line;      /* at which it began */
    size_t end;       /* of its rows */
    uint32_t command; /* its number in `commands` */
};

/* A zeroed list is empty. */
struct runs {
    ARRAY_OF(struct run) list;
    ARRAY_OF(struct pmux_row) rows;
    ARRAY_OF(struct pmux_reading) readings; /* of all rows, in order */
    struct map commands;                    /* "" where the file names none */
};

/* These return 0, -ENOMEM, -E2BIG past the limit, or the sink's result. */
int runs_hold(struct runs *runs, const struct pmux_row *row);
/* Makes a run of the rows held since the last one. */
int runs_close(struct runs *runs, const char *command, size_t line);
/* Numbers each command's runs from `first_run`. */
int runs_send(struct runs *runs, uint32_t first_run, const char *path,
              const struct pmux_sink *sink);
void runs_free(struct runs *runs);

#endif
