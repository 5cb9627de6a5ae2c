/* The kernel's record of each birth, context switch and exit in a family. Any user who
 * may open a perf event can have it, and it misses no thread however short its life. */
#ifndef BACKENDS_LINUX_ACCOUNT_SWITCHES_H
#define BACKENDS_LINUX_ACCOUNT_SWITCHES_H

#include "backends/linux/account/proc.h"
#include "lib/perf_records/ring.h"

enum change_kind {
    CHANGE_BIRTH,
    CHANGE_EXEC,
    CHANGE_RUN,
    CHANGE_PREEMPT,
    CHANGE_SLEEP,
    CHANGE_EXIT
};

struct change {
    uint64_t time_ns;
    struct task task;
    enum change_kind kind;
    int cpu;
    int parent; /* of a birth: the process that made it */
};

struct switch_ring {
    struct perf_ring mapped;
    int cpu;
    uint64_t last_ns; /* of a record taken from it */
    bool was_full;    /* so the next record tells of a loss that is known already */
};

/* Zeroed, it follows nothing. */
struct switches {
    ARRAY_OF(struct switch_ring) rings; /* one for each CPU */
    id_array further; /* descriptors of other threads' events, which use those rings */
    ARRAY_OF(struct change) changes;
};

/* Follows one more thread, with all that it starts. -ESRCH if it is gone. */
int switches_follow(struct switches *switches, int tid, bool at_exec);

/* Replaces switches->changes with what happened before `until_ns`, in order. Returns the time
 * up to which none is missing. */
uint64_t switches_drain(struct switches *switches, uint64_t until_ns);

/* A forked child has the descriptors, but not the mappings. */
void switches_close(struct switches *switches, bool is_owner);

#endif
