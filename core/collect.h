/* Measures a target: runs it as often as the plan needs, and feeds an analysis. */
#ifndef CORE_COLLECT_H
#define CORE_COLLECT_H

#include "core/analysis.h"

struct collect_options {
    enum pmux_target_kind kind;
    struct strings command; /* with another kind of target, it only sets the time */
    ARRAY_OF(int32_t) pids;
    const char *cgroup; /* its folder */
    const char *rank;
    uint64_t interval_ns, delay_ns;
    unsigned runs;
    unsigned drill_level; /* how deep --drill goes; 0 without it */
    bool stacks;
    bool children; /* with `pids`: also the processes that they have started already */
    /* Optional. Called before each start of the command; all three count from 1. */
    void (*progress)(unsigned run, unsigned runs, unsigned pass);
};

struct collect_result {
    int status;             /* the command's, as a shell gives it */
    bool not_started;       /* the failure is that it could not be run, and `status` says how */
    bool died_of_interrupt; /* of a SIGINT that pmux received too */
    int signal;             /* the last that asked pmux itself to stop, or 0 */
};

/* Opens the session's backends and measures. It takes over the calling thread's signals and the
 * limit on open files until it returns, so the process must not have other threads yet. */
int collect(struct session *session, struct analysis *analysis,
            const struct collect_options *options, struct collect_result *result,
            struct pmux_error *error);

/* For when the report is out. A shell stops its loop only if what it waits for dies of SIGINT, so
 * where the command did, this ends the process in the same way. */
void collect_die_with_command(const struct collect_result *result);

#endif
