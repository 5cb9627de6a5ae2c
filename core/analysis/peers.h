/* Finds the rank, or the accelerator of a lone run, that the others wait for. A collective ends for
 * all at once, so whoever joins last spends the least time in it. The activity owns the peers;
 * zeroed, there are none. */
#ifndef CORE_ANALYSIS_PEERS_H
#define CORE_ANALYSIS_PEERS_H

#include "core/analysis/manifest.h"

/* One accelerator of one part. */
struct peer {
    uint32_t part;
    size_t device;
    uint64_t kernels, total_ns; /* that communicated */
};

struct peers {
    struct peer *items;
    size_t count, capacity;
};

int peers_add(struct peers *peers, struct manifest *manifest, size_t device, uint64_t duration_ns);
void peers_remark(const struct peers *peers, struct manifest *manifest);

#endif
