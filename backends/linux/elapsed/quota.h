/* The time for which CPU quotas have held a process back: its cgroup's, and those above it. */
#ifndef BACKENDS_LINUX_ELAPSED_QUOTA_H
#define BACKENDS_LINUX_ELAPSED_QUOTA_H

#include "lib/support/buffer.h"

/* Zeroed, it has not been read. */
struct quota {
    struct buffer folder;
    int64_t throttled_ns; /* as last read; the kernel sums it over CPUs */
    bool is_known;
};

/* The time added since the last call. From now on it is for the cgroup that `pid` is in. */
int64_t quota_advance(struct quota *quota, int pid);
void quota_free(struct quota *quota);

#endif
