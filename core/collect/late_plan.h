/* Devices that are slow to find stay out of a run's plan, unless the request names something of
 * theirs. Their counters are planned when the command first uses them, if it ever does. */
#ifndef CORE_COLLECT_LATE_PLAN_H
#define CORE_COLLECT_LATE_PLAN_H

#include "core/analysis.h"
#include "core/plan.h"

/* One backend's, for one pass. Set all but `plan`, and free that at the end. */
struct late_plan {
    struct pmux_late_plan calls;
    struct session *session;
    struct backend *backend;
    struct plan plan;
};

/* For `calls.make`, with the late plan as `calls.context`. */
int late_plan_make(const struct pmux_late_plan *calls, const struct pmux_group *const **groups,
                   struct pmux_error *error);

/* As plan_build for the session's request. If that has an unknown name, it finds and declares all
 * devices, and tries again. */
int plan_build_first(struct session *session, const struct pmux_sink *sink, bool can_rerun,
                     struct plan *plan, struct pmux_error *error);

#endif
