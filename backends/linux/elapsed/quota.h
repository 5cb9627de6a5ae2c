/* The periods in which a process used up a CPU quota: its cgroup's, or one above it. In such a
 * period it got all that it may have, so whatever kept it from a CPU, the quota is what cost the
 * time. */
#ifndef BACKENDS_LINUX_ELAPSED_QUOTA_H
#define BACKENDS_LINUX_ELAPSED_QUOTA_H

#include "lib/support/buffer.h"

/* Zeroed, it has not been read. */
struct quota {
    struct buffer folder;
    int64_t throttled_ns; /* their length in all, as last read */
    bool is_known;        /* it has been read twice, or was never used up */
};

/* The time added since the last call. From now on it is for the cgroup that `pid` is in. */
int64_t quota_advance(struct quota *quota, int pid);
void quota_free(struct quota *quota);

#endif
