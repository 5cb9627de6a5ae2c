/* What the kernel adds up for whole processes: CPU time, faults, I/O and peak memory. A process
 * takes over the totals of each child that it waits for, so the living speak for the dead. */
#ifndef BACKENDS_LINUX_ACCOUNT_PROCESSES_H
#define BACKENDS_LINUX_ACCOUNT_PROCESSES_H

#include "backends/linux/account/proc.h"

struct process {
    int pid;
    bool is_outsider; /* a child from before the attach, whose totals must not be taken over */
    bool is_orphan;   /* nobody in the family will take over its totals */
    uint64_t birth;
    int64_t value[FIGURE_COUNT];
};

struct processes {
    ARRAY_OF(struct process) members; /* parents before their children */
    int root;
    int root_io; /* opened early, since a dead process's file is root's */
    bool is_root_ours;
    bool has_root_ended;
    bool is_root_gone; /* so what it did after the last look is unknown */
    uint32_t wanted;
    int64_t departed[FIGURE_COUNT];
    int64_t value[FIGURE_COUNT]; /* as of the last look */
    int failure, io_failure;     /* negative errnos */
};

/* With `is_ours`, the root is a child of this process. */
void processes_open(struct processes *processes, int root, bool is_ours, uint32_t wanted);
void processes_add(struct processes *processes, int pid, bool is_outsider);
void processes_look(struct processes *processes);

/* Whether a root of ours has exited. If so, and `usage` is given, that is filled. */
bool processes_has_root_exited(const struct processes *processes, struct rusage *usage);

void processes_close(struct processes *processes);

#endif
