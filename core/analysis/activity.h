/* When accelerators were busy, which splits each run's elapsed time. Overlapping work counts once.
 * The analysis owns it; set the two `sums`, and zero the rest. */
#ifndef CORE_ANALYSIS_ACTIVITY_H
#define CORE_ANALYSIS_ACTIVITY_H

#include "core/analysis/copies.h"
#include "core/analysis/idle.h"
#include "core/analysis/peers.h"

#define DISTURBED_REASON "timed while counters were sampled, which can lock the clocks"

/* One run of one part. */
struct run_activity {
    struct tally *total;
    struct period extent;
    struct period bounds; /* of the program, within its tracing tool's run */
    bool untimed, disturbed;
    bool has_timeline;  /* some record has a beginning, and not only a duration */
    bool has_durations; /* some record has only that, as one that only a later pass ran */
    bool has_memory, is_windowed;
    bool lacks_untimed; /* its window left out work that does not say when it ran */
    uint64_t memory_peak;

    /* Until its part ends. */
    struct periods computing, communicating, copying, window;
    struct host_log log;
    uint64_t start_ns; /* 0: not known */

    /* From then on. */
    uint64_t elapsed_ns, computation_ns, communication_ns, kernel_ns, busy_ns;
    uint64_t start_up_ns, first_work_ns; /* idle before the first work, and its time in the run */
    struct idle_time idle;
    bool knows_causes;
};

struct activity {
    struct sums *sums;
    ARRAY_OF(struct run_activity) runs;
    size_t ended; /* runs, which are those of earlier parts */
    struct operators operators;
    struct peers peers;
    struct copies copies;
    bool has_accelerator, has_copies;
};

/* NULL, with a message, if memory ran out. It is valid until the next call. */
struct run_activity *activity_run(struct activity *activity, uint32_t number);

/* Takes a dispatch or copy. *launched is its entry in the host's log, or NULL if it needs none. */
int activity_take_work(struct activity *activity, const struct pmux_record *record,
                       struct launched **launched);

/* Takes a span, a call or an amount of memory. 1 if it is not for the writer. */
int activity_take_other(struct activity *activity, const struct pmux_record *record);

/* The elapsed time that the run's rows have given, or 0. */
uint64_t activity_row_time(const struct activity *activity, const struct run_activity *run);

/* Measures the current part's runs, and forgets their records. */
int activity_end_part(struct activity *activity);

void activity_free(struct activity *activity);

/* ---- elapsed.c ---- */

/* After the last part: gives the totals their split, and 0 dispatches to what had none. */
int activity_settle(struct activity *activity);

#endif
