/* Adds waits to the functions that waited. */
#ifndef CORE_ANALYSIS_WAITS_H
#define CORE_ANALYSIS_WAITS_H

#include "core/analysis/sums.h"

/* The row of the threads whose one wait never ended. */
#define IDLE_THREADS "[idle]"

/* The record is the one that the sums have in hand. */
int waits_take(struct sums *sums, const struct pmux_record *record);

#endif
