/* The kernel's record of each birth, context switch and exit in a command's family. Any user who
 * may open a perf event can have it, and it misses no thread however short its life. */
#ifndef BACKENDS_LINUX_ACCOUNT_SWITCHES_H
#define BACKENDS_LINUX_ACCOUNT_SWITCHES_H

#include "backends/linux/account/proc.h"

#include <linux/perf_event.h>

enum change_kind {
    CHANGE_BIRTH,
    CHANGE_EXEC,
    CHANGE_RUN,
    CHANGE_PREEMPT,
    CHANGE_SLEEP,
    CHANGE_EXIT,
    CHANGE_LOSS /* records were dropped */
};

struct change {
    uint64_t time_ns;
    struct task task;
    enum change_kind kind;
    int cpu;
};

struct ring {
    struct perf_event_mmap_page *page;
    int descriptor, cpu;
};

struct switches {
    ARRAY_OF(struct ring) rings; /* one for each CPU; none if the kernel refused */
    size_t mapped_bytes;         /* of each */
    ARRAY_OF(struct change) changes;
};

/* Without `at_exec`, records begin with switches_enable. */
void switches_open(struct switches *switches, int pid, bool at_exec);
void switches_enable(const struct switches *switches);

/* Replaces switches->changes with what happened before `until_ns`, in order. False if some
 * are missing. */
bool switches_drain(struct switches *switches, uint64_t until_ns);

/* A forked child has the descriptors, but not the mappings. */
void switches_close(struct switches *switches, bool is_owner);

#endif
