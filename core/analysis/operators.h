/* Operators are the host's ranges, by name. Each gets the time of the kernels and copies that it
 * launched, and the time for which the accelerators were idle while the host was in it. The
 * activity owns them; set `sums`, and zero the rest. */
#ifndef CORE_ANALYSIS_OPERATORS_H
#define CORE_ANALYSIS_OPERATORS_H

#include "core/analysis/host_log.h"
#include "core/analysis/row.h"
#include "core/analysis/sums.h"

/* In the order of their derived counters. */
enum idle_cause {
    IDLE_HOST_WORK,
    IDLE_LAUNCH,
    IDLE_SYNCHRONIZATION,
    IDLE_ALLOCATION,
    IDLE_STALL,
    IDLE_CAUSE_COUNT
};

/* One operator in the run in hand. */
struct operator_times {
    uint64_t calls, self_ns, inclusive_ns, copy_ns;
    uint64_t idle_ns[IDLE_CAUSE_COUNT];
    const struct launched *counted; /* last in inclusive_ns, since operators nest in themselves */
};

struct operator_sums {
    struct operator_times run;
    uint64_t idle_ns; /* of all runs */
};

struct operators {
    struct sums *sums;
    bool have_rows;   /* in the report */
    struct map names; /* number 0 stands for no operator */
    ARRAY_OF(struct operator_sums) all;
    uint64_t stalled_ns, untraced_count; /* of all runs */
};

/* The number of the operator that a range of this name belongs to, or a failure. */
int operators_find(struct operators *operators, const char *range_name);

/* `range` is NULL for time outside all ranges. */
void operators_charge_idle(struct operators *operators, const struct range *range,
                           enum idle_cause cause, uint64_t duration_ns);

/* Adds what was charged, and the settled log's launches, to the sums of this run. */
int operators_end_run(struct operators *operators, const struct host_log *log, uint32_t run);

void operators_remark_untraced(const struct operators *operators);

/* Names those in which most idle time was spent. */
void operators_remark(const struct operators *operators);

/* Weighs the rows of operators, and gives them their shares. `ranks` is how many they are of. */
int operators_describe(const struct sums *sums, struct row *rows, size_t count, size_t ranks);

void operators_free(struct operators *operators);

#endif
