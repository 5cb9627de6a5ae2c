/* Sets of time. A zeroed set is empty, and free(periods.items) ends it. Add to it in any order, and
 * settle it before anything else. A function that returns bool gives false if memory ran out. */
#ifndef CORE_ANALYSIS_PERIODS_H
#define CORE_ANALYSIS_PERIODS_H

#include "lib/support/array.h"

#include <stdint.h>

/* Its end is not in it. */
struct period {
    uint64_t begin_ns, end_ns;
};

struct periods {
    struct period *items;
    size_t count, capacity;
    bool unsorted;
};

static inline uint64_t earlier_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t later_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

bool periods_add(struct periods *periods, struct period period);

/* Puts the periods in order, and joins those that touch. */
void periods_settle(struct periods *periods);

bool periods_unite(struct periods *periods, const struct periods *more);

void periods_clip(struct periods *periods, struct period bounds);

/* The first period that ends after this time, or NULL. */
const struct period *periods_from(const struct periods *periods, uint64_t time_ns);

/* Whether any of the set is in the period, or at its time if it has no length. */
bool periods_meet(const struct periods *periods, struct period period);

/* How much of the set is in the other. */
uint64_t periods_length_in(const struct periods *periods, const struct periods *bounds);

#endif
