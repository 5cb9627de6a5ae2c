/* Adds samples to modules, functions, lines and places, and their stacks to the callers of
 * functions. The analysis owns the state; zeroed, there have been none. */
#ifndef CORE_ANALYSIS_SAMPLES_H
#define CORE_ANALYSIS_SAMPLES_H

#include "core/analysis/sums.h"

struct samples {
    struct sums *sums;
    uint64_t count;
    uint64_t whole_count, cut_count; /* of their stacks */
    bool has_stacks;
};

/* The row of --by line for samples that have none. */
#define NO_LINE "[no line]"

/* The record is the one that the sums have in hand. 1 where a filter leaves it out. */
int samples_take(struct samples *samples, struct pmux_record *record);

/* Says how many stacks are whole, and whether there are lines. */
void samples_remark(const struct samples *samples);

#endif
