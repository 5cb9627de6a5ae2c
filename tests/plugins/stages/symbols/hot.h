#ifndef TESTS_PLUGINS_STAGES_SYMBOLS_HOT_H
#define TESTS_PLUGINS_STAGES_SYMBOLS_HOT_H

#include <time.h>

static inline long thread_time_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* By the clock, since a fixed amount of work takes a varying time on a busy machine. */
#define SPIN(ns)                                                                                   \
    for (long until = thread_time_ns() + (ns); thread_time_ns() < until;)                          \
        for (volatile int i = 0; i < 200000; i++)

/* Under its C++ name, physics::one_quarter(long). */
__attribute__((visibility("default"))) void
one_quarter(long ns) __asm__("_ZN7physics11one_quarterEl");

#endif
