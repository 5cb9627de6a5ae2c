/* Scales up the sampled counters of regions. Each region's own time is scaled by what was seen in
 * it, or else on other threads, and nested regions are then added, so that a region is the sum of
 * its parts. A zeroed struct is empty. */
#ifndef CORE_REGIONS_SAMPLED_H
#define CORE_REGIONS_SAMPLED_H

#include "lib/support/buffer.h"
#include "lib/support/map.h"

#include <pmux/data.h>

struct sampled {
    struct map keys;
    struct buffer key; /* room to write one */
    ARRAY_OF(struct sampled_sum) sums;
};

/* One counter of one region on one thread. */
struct sampled_key {
    uint32_t pid, tid, series;
    const char *path;
};

/* A region comes before those inside it. False if memory ran out. */
bool sampled_add(struct sampled *sampled, struct sampled_key key, double value,
                 const struct pmux_reading *times);
void sampled_finish(struct sampled *sampled);

/* The scaled form of a value that was added, or of one that stands alone. NaN if most of its
 * time was not seen on any thread. */
double sampled_scale(struct sampled *sampled, struct sampled_key key, double value,
                     const struct pmux_reading *times);

void sampled_free(struct sampled *sampled);

#endif
