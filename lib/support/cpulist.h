/* Sets of CPUs in the kernel's notation, "0-3,8". */
#ifndef LIB_SUPPORT_CPULIST_H
#define LIB_SUPPORT_CPULIST_H

#include <stdbool.h>
#include <stdint.h>

enum { CPU_LIMIT = 8192 };

struct cpulist {
    uint64_t bits[CPU_LIMIT / 64];
};

bool cpulist_parse(struct cpulist *list, const char *text);
bool cpulist_has(const struct cpulist *list, unsigned cpu);
unsigned cpulist_count(const struct cpulist *list);

/* The first CPU after `cpu`, or -1. Start from -1. */
int cpulist_next(const struct cpulist *list, int cpu);

#endif
