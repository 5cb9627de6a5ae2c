/* When accelerators were busy, which splits each run's elapsed time. Overlapping work counts once.
 * The analysis owns it; zeroed, there was no activity. */
#ifndef CORE_ANALYSIS_ACTIVITY_H
#define CORE_ANALYSIS_ACTIVITY_H

#include "core/analysis/sums.h"

struct period {
    uint64_t begin_ns, end_ns;
};

struct periods {
    struct period *items;
    size_t count, capacity;
    bool unsorted;
};

/* One run of one part. */
struct run_activity {
    struct tally *total;
    struct periods computing, copying;
    struct period extent;
    bool untimed, without_rows;
    bool has_timeline; /* some record has a beginning, and not only a duration */
};

struct activity {
    struct sums *sums;
    ARRAY_OF(struct run_activity) runs;
    bool has_accelerator, has_copies;
};

/* Takes a dispatch, copy or span. */
int activity_take(struct activity *activity, const struct pmux_record *record);

/* Splits each run's elapsed time, and gives 0 dispatches to what had none. */
int activity_settle(struct activity *activity);

void activity_free(struct activity *activity);

#endif
