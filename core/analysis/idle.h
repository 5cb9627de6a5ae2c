/* Why the accelerators were idle. Each gap between their records is divided by what the host did in
 * it, and charged to the operators that the host was in. docs/accelerators.md gives the rules. */
#ifndef CORE_ANALYSIS_IDLE_H
#define CORE_ANALYSIS_IDLE_H

#include "core/analysis/operators.h"

struct idle_time {
    uint64_t cause_ns[IDLE_CAUSE_COUNT];
    uint64_t guessed_ns; /* of that, in gaps whose next launch is not known */
};

/* Divides what is in `bounds` and not in `busy`. All must be settled. */
struct idle_time idle_divide(const struct host_log *log, const struct periods *busy,
                             const struct periods *bounds, struct operators *operators);

#endif
