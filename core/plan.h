/* The groups and passes that count what a request needs. */
#ifndef CORE_PLAN_H
#define CORE_PLAN_H

#include "core/session.h"

/* Facts that a plan leaves for the analysis: FACT_SHOWN + a counter that -e asked for, and
 * FACT_ALIAS + "device/spelling", whose value is the counter that a formula's spelling means. */
#define FACT_SHOWN "request.shown/"
#define FACT_ALIAS "request.alias/"
/* The sampled event that shares are taken of, where others are sampled only for formulas. */
#define FACT_LEADING "request.leading"
/* The nodes that --drill has opened so far, one on each line. */
#define FACT_DRILLED "request.drilled"

struct plan_counter {
    const struct provider *provider;   /* NULL for an unavailable one that no backend knows */
    const struct pmux_counter *handle; /* the backend's own */
    struct pmux_counter counter;       /* under the name that the report uses */
};

struct plan_group {
    const struct provider *provider;
    struct pmux_group group; /* for the backend's `create` */
    const struct plan_counter **counters;
    enum pmux_scope scope; /* THREAD also stands for CORE */
    uint32_t number;       /* from 1 */
    uint32_t pass;
    uint32_t reading_count; /* the instances of all its counters */
    uint32_t *series;       /* of each reading, after plan_declare */
};

struct plan {
    ARRAY_OF(struct plan_group) groups;
    ARRAY_OF(const struct plan_counter *) unavailable;
    ARRAY_OF(struct pmux_pair) facts;
    struct strings
        samples;         /* the events that locate rules, and metrics that were named one by one */
    unsigned depth;      /* the level of the deepest node */
    bool has_cpu_tree;   /* in which a bottleneck can be found */
    bool uses_duration;  /* some metric needs duration_time */
    bool samples_groups; /* each group is to be sampled as one */
    uint32_t pass_count;
    struct arena memory;
};

/* Plans `request`, which is usually the session's, on the session's open backends. Without
 * `can_rerun`, what needs a second pass is unavailable. A zeroed plan is empty. */
int plan_build(struct session *session, const struct request *request, bool can_rerun,
               struct plan *plan, struct pmux_error *error);
void plan_free(struct plan *plan);

/* Declares the plan's series, other than those of dispatches, and fills each group's `series`.
 * The bases are added to the numbers of groups and passes, to keep several plans apart. */
int plan_declare(struct plan *plan, uint32_t group_base, uint32_t pass_base,
                 const struct pmux_sink *sink);

uint32_t counter_reading_count(const struct pmux_counter *counter);

/* Declares the session's devices, their constants and the machine's. */
int plan_declare_machine(const struct session *session, const struct pmux_sink *sink);

#endif
