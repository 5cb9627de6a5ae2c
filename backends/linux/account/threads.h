/* Follows a family's threads through running, waiting for a CPU and being blocked. That gives their
 * summed times, and drives the division of elapsed time.
 *
 * It is done in one of two ways. The kernel's records tell of every switch, and /proc adds only
 * what they leave out: the wait between a wake-up and the next run. Polling /proc alone is exact
 * for threads that outlive the last look, but does not show what overlapped. */
#ifndef BACKENDS_LINUX_ACCOUNT_THREADS_H
#define BACKENDS_LINUX_ACCOUNT_THREADS_H

#include "backends/linux/account/switches.h"
#include "backends/linux/elapsed/elapsed.h"

enum thread_state { THREAD_EXITED, THREAD_RUNNING, THREAD_READY, THREAD_BLOCKED };

struct thread {
    struct task task;
    struct waiter *waiter;
    struct thread_look look; /* the last */
    enum thread_state state;
    uint64_t since_ns; /* its time is counted up to here */
    uint64_t ready_ns; /* when it last became so */
    int cpu;
    int64_t known_wait_ns; /* how much of the scheduler's wait_ns is accounted for */
    /* Since the last look. Each wake-up may hide a wait for a CPU. */
    int64_t blocked_ns, wake_count;
    struct delays foreseen; /* those of them that were due at a known time */
    struct delays possible; /* the others, with the most that they can hide */
};

/* Zeroed, it has no threads. */
struct threads {
    ARRAY_OF(struct thread) all; /* by rising id */
    struct thread_counts counts;
    struct elapsed elapsed;
    int64_t value[FIGURE_COUNT];
    int last_ready_pid;
    int64_t exit_count;
    struct thread_look unborn; /* at the command, before its exec */

    struct delays known;     /* that the records show */
    struct delays checked;   /* after wake-ups */
    struct delays unchecked; /* the possible ones of threads that are gone */
    int64_t longest_delay_ns;
    int64_t unrecorded_ns; /* elapsed time whose records were lost */
    int64_t blur_ns;       /* by which polling may have missed an overlap */
    int64_t spare_cpu_ns;  /* that polling found too soon, or too late, for its look */
    size_t cut_count;      /* of threads that count only up to a look before their end */
    bool lacks_times;      /* the scheduler does not publish them */
    int failure;           /* a negative errno, if the totals can no longer be trusted */
};

/* Begins to follow a thread, as of `look`, unless it is followed already. */
void threads_adopt(struct threads *threads, struct task task, const struct thread_look *look);
struct thread *threads_find(const struct threads *threads, int tid);
bool threads_has_living(const struct threads *threads, int pid);
/* Starts the time of those adopted so far. */
void threads_begin(struct threads *threads, uint64_t now_ns);
void threads_free(struct threads *threads);

/* ---- From records ---- */

void threads_apply(struct threads *threads, const struct change *change);
/* Counts each thread's present state up to `now_ns`. */
void threads_advance(struct threads *threads, uint64_t now_ns);
/* Asks the scheduler how long the thread, or each one, waited after its wake-ups. */
void thread_check(struct threads *threads, struct thread *thread);
void threads_check(struct threads *threads);
/* Goes on after a loss of records, during which `cpu_ns` were used. */
void threads_recover(struct threads *threads, uint64_t now_ns, int64_t cpu_ns);

/* ---- polling.c ---- */

/* Adds what a thread did between two looks. */
void thread_credit(int64_t value[FIGURE_COUNT], const struct thread_look *before,
                   const struct thread_look *after);

/* Looks at each thread. `cpu_ns` is what their processes have used since the last call. The end of
 * `last_tid` cuts nothing off, since the caller looks as soon as it happens. */
void threads_poll(struct threads *threads, uint64_t now_ns, int64_t cpu_ns, int last_tid);

/* ---- For polling.c ---- */

void thread_enter(struct threads *threads, struct thread *thread, enum thread_state state,
                  uint64_t now_ns);

#endif
