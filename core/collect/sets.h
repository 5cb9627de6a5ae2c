/* The backends' sets of one pass: each group, in each place that it is counted in. */
#ifndef CORE_COLLECT_SETS_H
#define CORE_COLLECT_SETS_H

#include "core/collect.h"
#include "core/plan.h"

struct set {
    const struct plan_group *group;
    void *handle;
    const char *failure; /* all its readings are unavailable for this reason */
    struct pmux_row place;
    struct pmux_reading *totals; /* as last read */
    size_t part_count;           /* of the sets that follow it, which count parts of the same */
    double *debts;               /* by reading: what they counted that it has yet to give up */
};

/* Zeroed, with `session` set, it is empty. */
struct sets {
    struct session *session;
    ARRAY_OF(struct set) all;
    /* What was read but not yet emitted: for each span, the changes of every set. */
    ARRAY_OF(struct pmux_row) spans;
    ARRAY_OF(struct pmux_reading) changes;
    ARRAY_OF(struct pmux_record) names; /* of the threads that have sets, until they are emitted */
    const struct plan_group
        *named_group; /* the first that was opened on threads, which names them */
    struct arena memory;
};

/* Opens the group on the targets, which name no CPU. What a backend refuses is no failure. */
int sets_add(struct sets *sets, const struct plan_group *group, const struct pmux_target *targets,
             size_t target_count, struct pmux_error *error);

void sets_start(struct sets *sets);
void sets_stop(struct sets *sets);

/* Keeps what was counted since the last call, for rows that have the run, the times and the flags
 * of `span`. */
int sets_read(struct sets *sets, const struct pmux_row *span, struct pmux_error *error);

/* Gives the sink all that was read. */
int sets_emit(struct sets *sets, const struct pmux_sink *sink);

void sets_free(struct sets *sets);

#endif
