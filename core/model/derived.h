/* The counters that the core itself derives from rows and records. This is the one list of their
 * names, which no backend's counter should take. */
#ifndef CORE_MODEL_DERIVED_H
#define CORE_MODEL_DERIVED_H

#include <pmux/data.h>
#include <stdbool.h>

/* Beside enum pmux_kind: the longest of places and ranks, added up over intervals. */
enum { KIND_ELAPSED = PMUX_KIND_PEAK + 1 };

enum derived {
    DERIVED_DURATION,
    DERIVED_DISPATCHES,
    DERIVED_DISPATCH_NS,
    DERIVED_COPIES,
    DERIVED_COPY_BYTES,
    DERIVED_COMPUTE_NS,
    DERIVED_COPY_NS,
    DERIVED_IDLE_NS,
    DERIVED_IDLE_HOST_WORK_NS,
    DERIVED_IDLE_LAUNCH_NS,
    DERIVED_IDLE_SYNC_NS,
    DERIVED_IDLE_ALLOCATION_NS,
    DERIVED_IDLE_STALL_NS,
    DERIVED_COMPUTATION_NS,
    DERIVED_COMMUNICATION_NS,
    DERIVED_OVERLAP_NS,
    DERIVED_WINDOW_NS,
    DERIVED_MEMORY_PEAK,
    /* From here on they are statistics: about a row itself, and not counted for a formula. */
    DERIVED_SAMPLES,
    DERIVED_WHOLE_STACKS,
    DERIVED_INCLUSIVE_SHARE,
    DERIVED_INCLUSIVE_NS,
    DERIVED_OWN_COPY_NS,
    DERIVED_CRITICAL_NS,
    /* From here on each accelerator has its own. */
    DERIVED_CALLS,
    DERIVED_TOTAL_NS,
    DERIVED_SHARE,
    DERIVED_MEAN_NS,
    DERIVED_MIN_NS,
    DERIVED_MAX_NS,
    DERIVED_DEVIATION_NS,
    DERIVED_COUNT
};

struct derivation {
    const char *name, *unit, *description;
    uint32_t kind;
};

extern const struct derivation derivations[DERIVED_COUNT];

/* Whether a formula can name it before there is a run. Of the statistics, only `calls` and
 * `total_ns` are such. */
bool is_derived_name(const char *name);

#endif
