/* Divides a program's elapsed time. While any of its threads runs, it is on a CPU. While none runs
 * but one could, it is starved. The rest are gaps, each of which is some wait's fault. */
#ifndef BACKENDS_LINUX_ELAPSED_ELAPSED_H
#define BACKENDS_LINUX_ELAPSED_ELAPSED_H

#include "backends/linux/elapsed/gaps.h"
#include "backends/linux/elapsed/quota.h"

struct thread_counts {
    int running, ready, blocked;
};

/* Zeroed, its time has not begun. */
struct elapsed {
    uint64_t until_ns; /* all before this is divided */
    struct gaps gaps;
    struct quota quota;
    int cpu_count; /* that the program may use; 0 if unknown */

    /* Since the last settling. */
    struct {
        int64_t on_cpu_ns, starved_ns, crowded_ns;
        int64_t vacant_ns; /* the last thread had left the records, and may have been exiting */
    } fresh;
    int64_t throttled_ns; /* that the quota has reported, and no starvation has matched yet */
    int64_t placed_cpu_ns;

    int64_t value[FIGURE_COUNT];
    int64_t inferred_ns[FIGURE_COUNT], unknown_ns;
    struct delays unchecked;
};

/* The threads have been in these states since the last call. */
void elapsed_advance(struct elapsed *elapsed, uint64_t now_ns, struct thread_counts counts);

/* Where the order is not known: since the last call, this much was on a CPU, and this starved. */
void elapsed_leap(struct elapsed *elapsed, uint64_t now_ns, int64_t on_cpu_ns, int64_t starved_ns);

/* Reads the limits that process `pid` is under; with 0, only what they have cost. */
void elapsed_look(struct elapsed *elapsed, int pid);

/* Brings `value` up to date. `unseen_cpu_ns` is the CPU time so far that no thread was seen to
 * use: of exits, and of processes that could not be followed. */
void elapsed_settle(struct elapsed *elapsed, int64_t unseen_cpu_ns, bool is_last);

int64_t elapsed_total_ns(const struct elapsed *elapsed);
void elapsed_free(struct elapsed *elapsed);

#endif
