/* What a blocked thread waits for, as /proc shows it to the thread's owner. */
#ifndef BACKENDS_LINUX_ELAPSED_SITE_H
#define BACKENDS_LINUX_ELAPSED_SITE_H

#include "backends/linux/account/processes.h"
#include "lib/support/map.h"

enum wait_reason {
    WAIT_SLEEP,
    WAIT_DISK,
    WAIT_SOCKET,
    WAIT_PIPE,
    WAIT_LOCK,
    WAIT_ACCELERATOR,
    WAIT_OTHER,
    WAIT_CHILD /* in elapsed time, a part of WAIT_OTHER */
};

enum { DETAIL_SIZE = 256, FUTEX_MEMORY = 61, TIMER_SLACK_NS = 100 * MICROSECOND };

struct blocker {
    enum wait_reason reason;
    bool is_internal;     /* only another of the program's threads, or a timeout, can end it */
    bool is_sleep_if_due; /* a wait that lasts its whole timeout was only a way to sleep */
    bool is_join;         /* its child is a thread */
    bool is_listener;     /* a socket without a peer */
    char detail[DETAIL_SIZE];
};

/* One sight of a blocked thread. The waits that are taken to be like it share it. */
struct site {
    unsigned references;
    uint64_t seen_ns;
    struct blocker blocker;
    uint64_t timeout_ns, deadline_ns; /* one of them, if the wait has a limit */
    bool has_timed_out;
    bool is_contended; /* a brief wait on a futex that other threads wait on, as for Python's GIL */
    uint64_t pc, sp;   /* 0 if unknown */
    void *stack;       /* these are for whoever records waits */
    size_t stack_size;
    int mappings;
    char thread_name[16];
};

/* Zeroed, with `processes` set, it is ready. */
struct inspector {
    const struct processes *processes;
    bool wants_details;
    bool was_refused; /* the sight of some thread's system call */
    struct map pipes; /* the ends that have been looked for in the program */
    ARRAY_OF(bool) is_held;
    struct seen_futex {
        uint64_t line; /* of its address: a condition variable has two */
        struct task first;
        bool is_shared;
    } futexes[FUTEX_MEMORY];
};

/* NULL if the thread is not blocked, or memory ran out. */
struct site *site_inspect(struct inspector *inspector, struct task task);
struct site *site_hold(struct site *site);
void site_release(struct site *site);
void inspector_free(struct inspector *inspector);

/* descriptors.c: what a wait on one descriptor is for, and a wait on the members of a set, which
 * are offered in turn to a blocker from blocker_of_empty_set. */
struct blocker blocker_of_descriptor(struct inspector *inspector, struct task task, int descriptor,
                                     bool is_writing);
struct blocker blocker_of_empty_set(void);
void blocker_offer(struct blocker *best, struct inspector *inspector, struct task task,
                   int descriptor, bool is_writing);
struct blocker blocker_of_epoll(struct inspector *inspector, struct task task, int descriptor);

enum { POLLED_LIMIT = 24 }; /* members of a set that are looked at */

#endif
