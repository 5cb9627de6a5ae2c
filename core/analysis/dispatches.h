/* Adds dispatches and copies to kernels, regions and the total, and keeps the dispatches that
 * --by dispatch or a formula asks for. The analysis owns it. */
#ifndef CORE_ANALYSIS_DISPATCHES_H
#define CORE_ANALYSIS_DISPATCHES_H

#include "core/analysis/activity.h"
#include "core/analysis/row.h"

/* A dispatch that is kept for mean_of() and the like. */
struct member {
    const struct tally *tally;
    size_t first_value;
    uint32_t value_count;
    uint32_t earlier; /* of the same kernel, from 1 */
};

struct member_value {
    double number;
    uint32_t series;
    quality quality;
};

struct members {
    ARRAY_OF(struct member) all;
    ARRAY_OF(struct member_value) values;
    bool wanted;
};

struct dispatches {
    struct sums *sums;
    struct activity *activity;
    ARRAY_OF(bool) excluded; /* by device, for those that have had a dispatch */
    struct members members;
    struct stream stream; /* with --top, a heap until it is sorted */
    bool lists;
    struct pmux_demangle_extension demangler;
    bool sought_demangler;
};

/* Makes an accelerator of a device that has had no dispatch yet. */
int dispatches_meet_device(struct dispatches *dispatches, size_t device);

/* The record is the one that the sums have in hand. 1 where a filter leaves it out. */
int dispatches_take(struct dispatches *dispatches, size_t device, const struct pmux_record *record);

/* For one from outside the window, which only kept its accelerator busy. */
int dispatches_pass_over(struct dispatches *dispatches, size_t device,
                         const struct pmux_record *record);

/* Puts the stream in the order in which it is written. */
void dispatches_sort(struct dispatches *dispatches);

/* Weighs the rows of kernels, and gives them their statistics. */
int dispatches_describe(const struct sums *sums, struct row *rows, size_t count);

void dispatches_free(struct dispatches *dispatches);

#endif
