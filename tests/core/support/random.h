/* Seeded random numbers, which are the same on every machine. */
#ifndef TESTS_CORE_SUPPORT_RANDOM_H
#define TESTS_CORE_SUPPORT_RANDOM_H

#include <stdint.h>

static inline unsigned random_below(uint64_t *state, unsigned bound)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)(*state >> 33) % bound;
}

#endif
