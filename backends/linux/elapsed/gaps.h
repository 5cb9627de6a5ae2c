/* Decides which wait is to blame for a gap: a span in which no thread ran, or was ready to.
 *
 * Every thread waits throughout a gap, so each wait, once it is over, claims the gaps that it
 * covered, and the strongest claim stands. Settling makes the claims final. The caller serializes
 * all calls, and gives times in order. */
#ifndef BACKENDS_LINUX_ELAPSED_GAPS_H
#define BACKENDS_LINUX_ELAPSED_GAPS_H

#include "backends/linux/elapsed/site.h"

/* One wait that was seen, or several of one thread that were not, and were of like length. */
struct wait {
    struct task task;
    struct site *site; /* NULL if no wait like it was seen */
    uint64_t begin_ns, count;
    int64_t total_ns;
    int64_t weight_ns; /* the elapsed time that it is to blame for */
    bool is_idle;

    struct waiter *waiter; /* NULL once it is over and settled */
    int64_t unsettled_ns;
    bool is_seen, is_over;
};

enum { LENGTH_CLASS_COUNT = 8, EXIT_COUNT = 16 };

/* When a wait was, in time and among the gaps. */
struct stay {
    uint64_t begin_ns, end_ns, first_gap, end_gap;
    struct wait *seen;
    uint64_t repeats; /* further waits that it stands for, where they are not followed one by one */
    bool ends_gap;    /* its thread was the first to run after one */
};

struct waiter {
    struct task task;
    uint64_t born_ns;
    struct stay stay; /* the present one, or the last until it has made its claim */
    bool is_waiting, has_claim_due, is_gone, was_brief;
    struct site *sight; /* of a wait that may be the present one */
    struct {
        struct site *example;
        struct wait *unseen;
    } classes[LENGTH_CLASS_COUNT];

    int64_t ran_ns;  /* since it last woke */
    int64_t work_ns; /* in all its runs that were long enough to be work */
    unsigned event_count;
    unsigned wake_count, gap_wake_count; /* since waiter_was_late */
    int64_t late_ns;                     /* of its gaps, in which it was in fact ready to run */
    int64_t unsettled_ns;
};

struct gap {
    int64_t length_ns;
    uint64_t strength; /* of the owner's claim */
    struct wait *owner;
};

/* Zeroed, it is ready. */
struct gaps {
    ARRAY_OF(struct gap) unsettled;
    uint64_t settled_count;
    bool is_open; /* the last gap still grows */
    ARRAY_OF(struct waiter *) waiters;
    ARRAY_OF(struct wait *) waits;
    struct exit {
        struct task task;
        uint64_t time_ns;
    } exits[EXIT_COUNT]; /* the latest */
    size_t exit_count;
    struct site *brief_examples[LENGTH_CLASS_COUNT]; /* of threads that soon left */
    uint64_t blur_ns; /* by which a stay can be shorter than its wait */
    bool has_failed;  /* memory ran out */

    /* Optional: is given each wait when it is over and settled, also those that cover no gap. */
    void (*report)(void *context, const struct wait *wait);
    void *context;

    int64_t missed_ns; /* about how long those unseen waits took that matter */
};

/* Waits for a CPU, or wake-ups that might hide them. */
struct delays {
    int64_t count, total_ns;
};

/* What some gaps were for. */
struct blame {
    int64_t ns[WAIT_CHILD + 1];
    int64_t inferred_ns[WAIT_CHILD + 1]; /* the part of that which rests on an example */
    int64_t unknown_ns;                  /* the part of WAIT_OTHER that has not even that */
    int64_t late_ns;                     /* no part of it: the thread had woken, but had no CPU */
    struct delays unchecked;             /* of threads that left before they could tell of that */
};

/* Lengthens the open gap, or opens one. */
void gaps_add(struct gaps *gaps, int64_t length_ns);
void gaps_close(struct gaps *gaps);

/* Whether so much is unsettled that it is time to. */
bool gaps_are_many(const struct gaps *gaps);
/* With `is_last`, the waits that go on are taken never to end. */
struct blame gaps_settle(struct gaps *gaps, uint64_t now_ns, bool is_last);
void gaps_free(struct gaps *gaps);

/* NULL if memory ran out. It is freed some time after the caller sets is_gone. */
struct waiter *waiter_join(struct gaps *gaps, struct task task, uint64_t now_ns);
void waiter_sleep(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns);
void waiter_wake(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns);
/* `has_first_left` is about the first thread of its process. */
void waiter_leave(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns, bool has_first_left);

struct lateness {
    int64_t ns;
    bool is_known; /* or else that is the most that it can be */
};

/* For one that has just run after a wait: how long it had been ready to. */
struct lateness waiter_lateness(const struct gaps *gaps, const struct waiter *waiter);

/* Whether it waits, and nobody has seen what for. */
bool waiter_is_unseen(const struct waiter *waiter);
/* Takes over the site. */
void waiter_see(struct waiter *waiter, struct site *site);
/* Since the last call, its waits seemed this much longer than they were, for want of a CPU. */
void waiter_was_late(struct waiter *waiter, int64_t late_ns);

enum wait_reason wait_reason(const struct wait *wait);

#endif
