/* The cheapest clock that runs at one rate on every CPU. */
#ifndef CORE_REGIONS_LIBRARY_TICKS_H
#define CORE_REGIONS_LIBRARY_TICKS_H

#include "lib/support/clock.h"

#ifdef __aarch64__

static inline uint64_t ticks_now(void)
{
    uint64_t ticks;

    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline double ticks_ns_each(void)
{
    uint64_t hertz;

    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    return 1e9 / (double)hertz;
}

#else

static inline uint64_t ticks_now(void)
{
    return clock_now_ns();
}

static inline double ticks_ns_each(void)
{
    return 1;
}

#endif

#endif
