/* Shares out a device's periodic samples among the kernels and copies that ran during them.
 *
 * Work that has whole samples to itself shows its own rate. In a sample that it shares, it takes
 * what that rate predicts, and the rest goes to the shorter work there, by time. */
#ifndef BACKENDS_NVIDIA_ATTRIBUTION_H
#define BACKENDS_NVIDIA_ATTRIBUTION_H

#include "lib/support/array.h"

#include <stdint.h>

/* A kernel or copy. Its `name` is compared by address. */
struct work {
    uint64_t begin_ns, end_ns;
    const char *name;
    bool is_kernel;
};

struct period {
    uint64_t begin_ns, end_ns;
};

struct samples {
    const char *const *names; /* of the metrics */
    size_t metric_count;
    ARRAY_OF(struct period) periods; /* in order, without overlaps */
    ARRAY_OF(double) values;         /* metric_count for each period */
};

/* Gives work i its values at values[i * metric_count], and as coverage[i] the part of its time that
 * was sampled, less as far as the samples also held work of other names. Where that is 0, there are
 * no values. Returns 0 or -ENOMEM. */
int attribute(const struct samples *samples, const struct work *works, size_t work_count,
              double *values, double *coverage);

#endif
