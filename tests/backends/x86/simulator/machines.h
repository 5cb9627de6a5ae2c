/* The simulated machines. Each has two sockets of two cores of two threads, numbered as Linux does:
 * CPUs 0-3 are the first threads and 4-7 their siblings. */
#ifndef TESTS_BACKENDS_X86_SIMULATOR_MACHINES_H
#define TESTS_BACKENDS_X86_SIMULATOR_MACHINES_H

#include <stdbool.h>
#include <stdint.h>

enum { CPU_COUNT = 8, CORE_COUNT = 4, PMU_LIMIT = 6 };

/* Whose scheduling rules a PMU follows. */
enum driver { SKYLAKE, ICELAKE, GOLDEN_COVE, GRACEMONT, ZEN, UNCORE };

struct rate {
    uint64_t config;
    double per_second;
};

struct simulated_pmu {
    const char *name;
    uint32_t type;
    enum driver driver;
    unsigned general, fixed, metrics;
    unsigned cpus; /* a mask */
    const struct rate *rates;
};

struct simulated_machine {
    const char *name, *vendor;
    unsigned family, model;
    bool has_smt;
    struct simulated_pmu pmus[PMU_LIMIT];
};

const struct simulated_machine *machine_named(const char *name);

/* An event that the table lacks has the rate of its code. */
double rate_of(const struct simulated_pmu *pmu, uint64_t config);

/* A measured task spends 3/4 of its time on CPU 0, and the rest on CPU 3. */
double task_share_of(unsigned cpus);

#endif
