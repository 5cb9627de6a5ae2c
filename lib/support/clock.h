/* Time, for the core and every module. */
#ifndef LIB_SUPPORT_CLOCK_H
#define LIB_SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

/* The one clock of rows and records. */
static inline uint64_t clock_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/* The calling thread's. */
static inline uint64_t own_cpu_ns(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000u + (uint64_t)used.tv_nsec;
}

#endif
