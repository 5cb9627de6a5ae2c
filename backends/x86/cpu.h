/* Which CPU this is. */
#ifndef BACKENDS_X86_CPU_H
#define BACKENDS_X86_CPU_H

#include <pmux/data.h>
#include <stdbool.h>

struct cpu {
    char id[64]; /* "GenuineIntel-6-8F-8" */
    char name[128];
    bool is_amd; /* has AMD's counters, not Intel's */
    bool is_virtual;
    unsigned family;
    double tsc_hz; /* 0: not known */
};

/* From the host's /proc/cpuinfo. False if that is no x86 CPU. */
bool cpu_read(const struct pmux_host *host, struct cpu *cpu);

/* Replaces the model with that of an id. False if the id is not an x86 CPU's. */
bool cpu_parse(const char *id, struct cpu *cpu);

#endif
