/* The account of a command, or of running processes, with all that they start. The kernel forgets
 * a thread's times when it exits, and says what it waits for only while it waits, so a watcher
 * thread keeps up with the family between samples. */
#ifndef BACKENDS_LINUX_ACCOUNT_FAMILY_H
#define BACKENDS_LINUX_ACCOUNT_FAMILY_H

#include "backends/linux/account/threads.h"
#include "backends/linux/elapsed/board.h"

#include <poll.h>
#include <pthread.h>

#define FIGURES_OF_THREADS                                                                         \
    (FIGURES_NOT_RUNNING | FIGURES_SWITCHES | FIGURE_BIT(FIGURE_MIGRATIONS) | FIGURES_ELAPSED)

/* For whoever records waits. Both are called with the family's lock held. */
struct wait_listener {
    void *context;
    void (*saw)(void *context, struct task task, struct site *site);
    void (*report)(void *context, const struct wait *wait);
};

enum { WATCHER_FIRST_REST_NS = 2 * MILLISECOND };

/* A thread that calls `tick` soon, then when that asks for it and when a ring is filling. */
struct watcher {
    uint64_t (*tick)(void *context); /* returns the time of the next call */
    void *context;
    pthread_t thread;
    struct pollfd *waits; /* the request to stop, then the rings; NULL if there is no thread */
    size_t wait_count;
    bool is_for_one; /* the rings follow one thread, so they tell when all is over */
};

struct family {
    struct account account;
    const struct pmux_host *host;
    struct family **shared; /* where the backend keeps it for others to join, or NULL */
    unsigned references;
    figure_set wanted;
    id_array roots;
    bool at_exec, has_proc;
    int owner;
    struct wait_listener listener;
    struct watcher watcher;

    pthread_mutex_t lock; /* for all that follows */
    struct switches switches;
    bool has_records;
    struct threads threads;
    struct processes processes;
    struct inspector inspector;
    struct board *board; /* NULL unless the command's regions can be told of their waits */
    id_array ids;

    /* How the kernel's CPU time for the processes compares with that of their threads. */
    int64_t prior_cpu_ns;  /* the part of it from before the start */
    int64_t unseen_cpu_ns; /* by which it is more */
    int64_t excess_cpu_ns; /* by which it is less */
    int64_t stolen_ticks;  /* of the machine, near the start; -1 until they are read */
    bool has_steal;        /* they have grown, and may explain the excess */
    bool has_escapee;      /* a process left the records at an exec */
    bool has_command_escaped;

    bool has_exits, has_told_cost;
    uint64_t looked_ns, next_look_ns, rested_ns, sampled_ns, settled_ns;
    uint64_t due_ns; /* of the next tick */
    uint64_t next_probe_ns, probe_period_ns;
    size_t probe_position, sample_count;
};

/* Joins *shared if that is for this target, or makes a family and leaves it there. All running
 * processes are one family, since they share their elapsed time. *is_further says that the target
 * was added to one, whose first set counts it. A command of which nothing is `wanted` is not
 * watched. NULL if memory ran out. */
struct family *family_join(struct family **shared, const struct pmux_host *host,
                           const struct pmux_target *target, figure_set wanted,
                           const struct wait_listener *listener, bool *is_further);

/* For a further set, which gives no 0 for what the first cannot count. */
void family_tell_missing(struct family *family, struct figures *figures);

/* Reports the waits that are left, and no more after them. */
void family_end_waits(struct family *family);

/* watcher.c. A forked child has no thread to stop. */
void watcher_start(struct watcher *watcher, const struct switches *switches);
void watcher_stop(struct watcher *watcher, bool is_owner);

/* audit.c: the family's figures, each from its best source, and marked where sources disagree. */
void family_audit(const struct family *family, struct figures *figures);
void family_check_failures(const struct family *family, struct figures *figures);

#endif
