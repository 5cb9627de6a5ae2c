/* The backends that push timed records during one pass: traces, samples and waits. */
#ifndef CORE_COLLECT_RECORDERS_H
#define CORE_COLLECT_RECORDERS_H

#include "core/collect/late_plan.h"

#include <pmux/plugin.h>

struct recorder {
    const struct backend *backend;
    const struct pmux_record_extension *calls;
    void *recording;
    const struct pmux_sink *stage; /* that names its samples' frames */
    struct late_plan *late_plan;
    bool has_begun;
};

/* Zeroed, with `session` set, it is empty. */
struct recorders {
    struct session *session;
    struct pmux_symbols_extension symbols;
    ARRAY_OF(struct recorder) all;
    struct arena memory;
};

/* Begins every backend that traces, with its groups of `request`'s pass. */
int recorders_trace(struct recorders *recorders, const struct plan *plan,
                    struct pmux_record_request request, struct pmux_error *error);

/* Begins to sample all the counters of the plan. */
int recorders_sample(struct recorders *recorders, const struct plan *plan,
                     struct pmux_record_request request, struct pmux_error *error);

int recorders_follow_waits(struct recorders *recorders, struct pmux_record_request request,
                           struct pmux_error *error);

int recorders_attach(struct recorders *recorders, const struct pmux_target *target,
                     struct pmux_error *error);

/* Ends and frees them all. Returns the first failure, which can be `rc`. */
int recorders_end(struct recorders *recorders, int rc, struct pmux_error *error);

#endif
