/* What the kernel adds up for whole processes: CPU time, faults, I/O and peak memory. A process
 * takes over the totals of each child that it waits for, so the living speak for the dead. Counts
 * of faults are exact and never 0, so they show whether that has happened. */
#ifndef BACKENDS_LINUX_ACCOUNT_PROCESSES_H
#define BACKENDS_LINUX_ACCOUNT_PROCESSES_H

#include "backends/linux/account/proc.h"

struct process {
    int pid;
    bool is_root;     /* one of the running processes that were attached to */
    bool is_outsider; /* a child from before the attach, whose totals must not be taken over */
    bool is_alive;    /* at its last reading */
    bool is_final;    /* that reading was of its end */
    bool has_exit_record;
    bool ignores_children; /* so the kernel reaps them, and keeps nothing */
    bool is_abandoned;     /* when it ended, its parent had, or was ignoring it */
    int parent;            /* 0 if unknown */
    uint64_t birth;        /* 0 until it has been read */
    int64_t children_faults;
    int64_t value[FIGURE_COUNT];
};

/* Zeroed, it has no members. */
struct processes {
    ARRAY_OF(struct process) members; /* parents before their children */
    figure_set wanted;
    int command;    /* the member that is a child of this process, or 0 */
    int command_io; /* opened early, since a dead process's file is root's */
    bool has_command_ended;
    int64_t launcher_rss; /* the command's memory before its exec, which its rusage includes */

    int64_t departed[FIGURE_COUNT];
    int64_t value[FIGURE_COUNT]; /* as of the last look */
    size_t count;                /* of all that ever were members */
    size_t lost_count;           /* of those that count only up to a reading before their end */
    int64_t blur_ns;             /* by which the CPU time can fall short */
    bool has_reaped;      /* a member has taken over a child's totals since it was first read */
    bool is_peak_unsure;  /* that of the rusage may be pmux's */
    bool has_unread_peak; /* some memory was let go after its last reading, and no rusage has it */
    int failure, io_failure; /* negative errnos */
};

void processes_add(struct processes *processes, int pid, bool is_outsider);
void processes_add_command(struct processes *processes, int pid, bool is_before_exec);
struct process *processes_find(const struct processes *processes, int pid);
/* These two are for what the records tell. */
void processes_note_birth(struct processes *processes, int pid, int parent);
void processes_note_exit(struct processes *processes, int pid);
void processes_look(struct processes *processes);

/* Whether the command has exited. If so, and `usage` is given, that is filled. */
bool processes_has_command_exited(const struct processes *processes, struct rusage *usage);

void processes_close(struct processes *processes);

#endif
