/* The quantities that the kernel's accounts give, and how far each can be trusted. */
#ifndef BACKENDS_LINUX_ACCOUNT_FIGURES_H
#define BACKENDS_LINUX_ACCOUNT_FIGURES_H

#include <stdbool.h>
#include <stdint.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

enum figure {
    FIGURE_NONE,
    /* Summed over threads. */
    FIGURE_CPU_NS,
    FIGURE_USER_NS, /* these two can be coarse: they give the proportions of FIGURE_CPU_NS */
    FIGURE_SYSTEM_NS,
    FIGURE_IDLE_NS,
    FIGURE_RUNQUEUE_NS,
    FIGURE_BLOCKED_NS,
    FIGURE_FAULTS,
    FIGURE_MINOR_FAULTS,
    FIGURE_MAJOR_FAULTS,
    FIGURE_SWITCHES,
    FIGURE_VOLUNTARY_SWITCHES,
    FIGURE_INVOLUNTARY_SWITCHES,
    FIGURE_MIGRATIONS,
    FIGURE_READ_BYTES,
    FIGURE_WRITTEN_BYTES,
    FIGURE_STORAGE_READ_BYTES,
    FIGURE_STORAGE_WRITTEN_BYTES,
    FIGURE_PEAK_RSS,
    /* Elapsed time, in three parts. */
    FIGURE_ON_CPU_NS,
    FIGURE_STARVED_NS,
    FIGURE_OFF_CPU_NS,
    /* Parts of FIGURE_STARVED_NS. */
    FIGURE_THROTTLED_NS,
    FIGURE_CROWDED_NS,
    /* All the parts of FIGURE_OFF_CPU_NS, in the order of enum wait_reason. */
    FIGURE_SLEEP_NS,
    FIGURE_DISK_NS,
    FIGURE_SOCKET_NS,
    FIGURE_PIPE_NS,
    FIGURE_LOCK_NS,
    FIGURE_ACCELERATOR_NS,
    FIGURE_OTHER_WAIT_NS,
    /* Of a thread that reads its own: the time that those divide, and how much of it they hold. */
    FIGURE_DIVIDED_NS,
    FIGURE_SEEN_NS,
    FIGURE_COUNT
};

typedef uint64_t figure_set;

#define FIGURE_BIT(figure) ((figure_set)1 << (figure))
#define FIGURE_RANGE(first, last) (FIGURE_BIT((last) + 1) - FIGURE_BIT(first))
#define FIGURES_ALL FIGURE_RANGE(FIGURE_CPU_NS, FIGURE_COUNT - 1)
#define FIGURES_CPU FIGURE_RANGE(FIGURE_CPU_NS, FIGURE_SYSTEM_NS)
#define FIGURES_NOT_RUNNING FIGURE_RANGE(FIGURE_RUNQUEUE_NS, FIGURE_BLOCKED_NS)
#define FIGURES_FAULTS FIGURE_RANGE(FIGURE_FAULTS, FIGURE_MAJOR_FAULTS)
#define FIGURES_SWITCHES FIGURE_RANGE(FIGURE_SWITCHES, FIGURE_INVOLUNTARY_SWITCHES)
#define FIGURES_IO FIGURE_RANGE(FIGURE_READ_BYTES, FIGURE_STORAGE_WRITTEN_BYTES)
#define FIGURES_STORAGE FIGURE_RANGE(FIGURE_STORAGE_READ_BYTES, FIGURE_STORAGE_WRITTEN_BYTES)
#define FIGURES_ELAPSED FIGURE_RANGE(FIGURE_ON_CPU_NS, FIGURE_OTHER_WAIT_NS)
#define FIGURES_CAUSES FIGURE_RANGE(FIGURE_THROTTLED_NS, FIGURE_OTHER_WAIT_NS)
#define FIGURES_WAITS FIGURE_RANGE(FIGURE_SLEEP_NS, FIGURE_OTHER_WAIT_NS)
#define FIGURES_COVERAGE FIGURE_RANGE(FIGURE_DIVIDED_NS, FIGURE_SEEN_NS)

#define FOR_EACH_FIGURE(figure, set)                                                               \
    for (figure_set unvisited = (set), figure;                                                     \
         unvisited && (figure = (figure_set)__builtin_ctzll(unvisited), true);                     \
         unvisited &= unvisited - 1)

/* Totals since some moment of the account's choosing. Zeroed, they are all measured. */
struct figures {
    int64_t value[FIGURE_COUNT];
    figure_set missing, estimated;
    const char *reason[FIGURE_COUNT];
    bool is_at_rest;        /* so events that are read a little later count no more */
    bool events_fell_short; /* some of it was beyond the reach of perf events */
    bool clock_ran_ahead;   /* task-clock went on while its threads did not */
    /* Where no records have checked the CPU time: by how much task-clock may differ from it. */
    int64_t clock_slack_ns;
    int64_t blur_ns;            /* and by how much it may itself fall short */
    float unseen[FIGURE_COUNT]; /* of an estimate: the share that was not observed, if known */
};

#define NOT_FOLLOWED                                                                               \
    "some CPU time could not be followed, as happens in long exits, in wake-ups and in a "         \
    "set-user-ID program"
#define CLOCK_RAN_AHEAD                                                                            \
    "time on a CPU includes some that a hypervisor or interrupts seem to have taken"

/* The first reason given for a figure stands. Reasons are static text. */
void figures_miss(struct figures *figures, figure_set set, const char *reason);
void figures_doubt(struct figures *figures, figure_set set, const char *reason);

/* Whether a time may be off by `error_ns` and still be called measured. */
bool is_tolerable(int64_t error_ns, int64_t value_ns);

/* Doubts those of the times for which that error is not tolerable. */
void figures_allow_for(struct figures *figures, figure_set times, int64_t error_ns,
                       const char *reason);

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* value * part / whole, without overflow; 0 of no whole. */
static inline int64_t share_of(int64_t value, int64_t part, int64_t whole)
{
    return whole > 0 ? (int64_t)((double)value * ((double)part / (double)whole)) : 0;
}

#endif
