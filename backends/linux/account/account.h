/* The kernel's own bookkeeping for a target, which needs no privilege and no PMU. */
#ifndef BACKENDS_LINUX_ACCOUNT_ACCOUNT_H
#define BACKENDS_LINUX_ACCOUNT_ACCOUNT_H

#include <pmux/backend.h>
#include <stdbool.h>

enum figure {
    FIGURE_NONE,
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
    FIGURE_COUNT
};

/* Sets of figures. */
#define FIGURE_BIT(figure) (1u << (figure))
#define FIGURE_RANGE(first, last) (FIGURE_BIT((last) + 1) - FIGURE_BIT(first))
#define FIGURES_ALL FIGURE_RANGE(FIGURE_CPU_NS, FIGURE_PEAK_RSS)
#define FIGURES_CPU FIGURE_RANGE(FIGURE_CPU_NS, FIGURE_SYSTEM_NS)
#define FIGURES_OFF_CPU FIGURE_RANGE(FIGURE_RUNQUEUE_NS, FIGURE_BLOCKED_NS)
#define FIGURES_FAULTS FIGURE_RANGE(FIGURE_FAULTS, FIGURE_MAJOR_FAULTS)
#define FIGURES_SWITCHES FIGURE_RANGE(FIGURE_SWITCHES, FIGURE_INVOLUNTARY_SWITCHES)
#define FIGURES_IO FIGURE_RANGE(FIGURE_READ_BYTES, FIGURE_STORAGE_WRITTEN_BYTES)
#define FIGURES_STORAGE FIGURE_RANGE(FIGURE_STORAGE_READ_BYTES, FIGURE_STORAGE_WRITTEN_BYTES)

/* Totals since some moment of the account's choosing. A zeroed tally is all measured. */
struct tally {
    int64_t value[FIGURE_COUNT];
    uint32_t missing, estimated; /* sets of figures */
    const char *reason[FIGURE_COUNT];
};

/* The first reason given for a figure stands. Reasons are static text. */
void tally_miss(struct tally *tally, uint32_t figures, const char *reason);
void tally_doubt(struct tally *tally, uint32_t figures, const char *reason);

struct account {
    /* Optional. Called once, before the first sample. */
    void (*begin)(struct account *account);
    /* Adds to a zeroed tally. */
    void (*sample)(struct account *account, struct tally *tally);
    void (*destroy)(struct account *account);
};

/* Each gives NULL if memory ran out. `wanted` is the set of figures that will be used. */

/* A command or a process, with all that it starts. */
struct account *account_of_family(const struct pmux_target *target, uint32_t wanted);
/* Thread 0 is the caller. */
struct account *account_of_thread(int tid, uint32_t wanted);
struct account *account_of_cpu(const struct pmux_host *host, int number);
struct account *account_of_cgroup(const char *folder);

#endif
