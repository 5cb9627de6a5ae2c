/* Divides the lives of threads into running, waiting for a CPU and being blocked.
 *
 * A ledger is kept in one of two ways. From the kernel's records it knows every switch, and looks
 * at /proc only for what they leave out: the wait between a wake-up and the next run. From looks
 * alone it is exact for threads that outlive the last look. */
#ifndef BACKENDS_LINUX_ACCOUNT_LEDGER_H
#define BACKENDS_LINUX_ACCOUNT_LEDGER_H

#include "backends/linux/account/switches.h"

struct ledger_thread {
    struct task task;
    struct thread_look look; /* the last */
    bool is_missed;          /* the last look did not find it */

    enum figure state; /* where its time is going: CPU_NS, RUNQUEUE_NS or BLOCKED_NS */
    uint64_t since_ns;
    int cpu;
    int64_t blocked_ns;
    int64_t known_wait_ns; /* how much of the scheduler's wait_ns is accounted for */
};

struct ledger {
    ARRAY_OF(struct ledger_thread) threads; /* by rising id */
    int64_t value[FIGURE_COUNT];
    bool has_records;
    bool has_gaps;    /* some part of some life is missing */
    bool lacks_times; /* the scheduler does not publish them */
    int failure;      /* a negative errno, if the totals can no longer be trusted */
};

/* Adds what a thread did between two looks. */
void ledger_credit(int64_t value[FIGURE_COUNT], const struct thread_look *before,
                   const struct thread_look *after);

/* Begins to follow a thread, as of `look`, unless it is followed already. */
void ledger_adopt(struct ledger *ledger, struct task task, const struct thread_look *look);
bool ledger_has(const struct ledger *ledger, int tid);

void ledger_apply(struct ledger *ledger, const struct change *change);

/* With records: counts each thread's present state up to `now_ns`. */
void ledger_settle(struct ledger *ledger, uint64_t now_ns);

/* Looks at each thread in /proc, and drops those that are gone. The end of `last_tid` is no gap,
 * since the caller looks as soon as it happens. */
void ledger_look(struct ledger *ledger, int last_tid);

#endif
