/* Giving each event a counter of its own. */
#ifndef BACKENDS_X86_MATCHING_H
#define BACKENDS_X86_MATCHING_H

#include <stdbool.h>
#include <stdint.h>

/* A mask of counters has the general ones from bit 0, then the fixed ones, then the bytes of
 * PERF_METRICS. */
#define GENERAL_COUNTERS UINT64_C(0xffffffff)
#define FIXED_COUNTER(index) (UINT64_C(1) << (32 + (index)))
#define METRIC_COUNTER(index) (UINT64_C(1) << (48 + (index)))

/* Set `used` to 0 to begin. */
struct matching {
    uint64_t used;
    uint64_t holders[64]; /* for each used counter, the mask of the event that has it */
};

/* Places an event on one of the counters of `mask`, moving others as needed. */
bool matching_add(struct matching *matching, uint64_t mask);

#endif
