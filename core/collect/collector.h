/* What the files of the collector share. */
#ifndef CORE_COLLECT_COLLECTOR_H
#define CORE_COLLECT_COLLECTOR_H

#include "core/collect/watch.h"
#include "core/plan.h"

/* Stands before the analysis' sink, and drops the records of the warm-up. */
struct gate {
    struct pmux_sink sink;
    const struct pmux_sink *next;
    uint64_t opens_ns;
    uint64_t waits_from_ns, waits_until_ns; /* waits are cut to this span */
};

struct collector {
    struct session *session;
    struct analysis *analysis;
    const struct pmux_sink *sink;
    const struct collect_options *options;
    struct collect_result *result;
    struct watch watch;
    struct gate gate;
    uint32_t group_base, pass_base; /* what the earlier rounds have used */
    unsigned whole_runs;
    uint64_t elapsed_ns; /* of their first passes */
    bool has_status, interrupted;
    struct pmux_error *error;
};

/* One plan, taken through all the runs. --drill and --by function add rounds after the first. */
struct round {
    const struct request *request; /* that `counted` was planned for; NULL if there is none */
    struct plan counted, sampled;
};

static inline bool collector_can_rerun(const struct collector *collector)
{
    return collector->options->command.count && collector->options->kind != PMUX_TARGET_PROCESS;
}

/* pass.c: starts the command once, or watches the target once. */
int pass_run(struct collector *collector, const struct round *round, unsigned run, unsigned pass);

/* sampling.c: plans what is sampled in the first round. It returns 1 where the bottleneck must be
 * found before its events can be sampled, which may then turn out to be none. */
bool sampling_is_wanted(const struct collector *collector);
int sampling_plan_first(struct collector *collector, struct round *round);
int sampling_plan_bottleneck(struct collector *collector, struct plan *sampled);

/* describe.c: the facts of the run that are known before it, and after it. */
int describe_start(const struct collector *collector);
int describe_end(const struct collector *collector);
int describe_number(const struct collector *collector, const char *key, uint64_t number);

#endif
