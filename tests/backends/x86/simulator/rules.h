/* What Linux accepts on x86, and how it gives out counters. Nothing here comes from pmux. */
#ifndef TESTS_BACKENDS_X86_SIMULATOR_RULES_H
#define TESTS_BACKENDS_X86_SIMULATOR_RULES_H

#include "tests/backends/x86/simulator/machines.h"

#include <linux/perf_event.h>
#include <stddef.h>

enum { GROUP_LIMIT = 40, SLOTS_CONFIG = 0x400 };

struct attempt {
    struct perf_event_attr attr;
    int pid, cpu;
};

/* Whether the last of `count` events may join the others, of which the first leads. Returns 0 or
 * the negative errno of perf_event_open. */
int kernel_admit(const struct simulated_pmu *pmu, const struct attempt *group, size_t count,
                 bool is_privileged);

/* Whether these can be on the counters at one time. Like the kernel, it places the most constrained
 * first, each on its lowest free counter, and never moves one. */
bool kernel_schedule(const struct simulated_pmu *pmu, const struct attempt *events, size_t count);

/* The byte of PERF_METRICS that this reads, or -1. */
int metric_byte(const struct simulated_pmu *pmu, uint64_t config);

#endif
