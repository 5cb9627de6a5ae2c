/* `pmux compare`: runs two commands in turn, and fills the comparison that cli/diff judges. */
#ifndef CLI_COMPARE_COMPARE_H
#define CLI_COMPARE_COMPARE_H

#include "cli/diff/steps.h"

enum { PAIR_LIMIT = 10000 };

struct contest {
    struct diff_job job;
    uint64_t runs; /* -r, or 0 */
    uint64_t limit_ns;
    int statuses[SIDE_COUNT]; /* of each side's first run that failed, or 0 */
    size_t default_count;     /* the request's first metrics, which only spell out the defaults */
    bool has_progress;
    bool b_leads; /* in the last pair */
};

/* How a command is run, and where its values go. */
struct setup {
    struct comparison *comparison;
    struct pairing *pairs;
    struct request request;
    bool stacks, shows_errors;
};

/* ---- turns.c ---- */

/* From now on, a signal that asks pmux to stop only ends the runs. */
void turns_catch_signals(void);
/* That signal, or 0. */
int turns_signal(void);

/* These return 0, 1 if a signal cut them short, or a failure. */
int turns_run_one(struct contest *contest, const struct setup *setup, enum side side,
                  struct pmux_error *error);
int turns_run_pair(struct contest *contest, const struct setup *setup, struct pmux_error *error);

/* Replaces the line of progress on a terminal. */
void turns_show(const struct contest *contest, const char *format, ...) PRINTF_LIKE(2, 3);

/* ---- stages.c ---- */

/* Warms up, times the commands, and samples them if there is something to explain. */
int stages_run(struct contest *contest, struct pmux_error *error);

#endif
