/* Adds samples to functions, source lines and places, and gives those rows their shares. */
#ifndef CORE_ANALYSIS_SAMPLES_H
#define CORE_ANALYSIS_SAMPLES_H

#include "core/analysis/row.h"
#include "core/analysis/sums.h"

/* The record is the one that the sums have in hand. 1 where a filter leaves it out. */
int samples_take(struct sums *sums, struct pmux_record *record);

/* Weighs the rows, and gives each its share of *whole; if that is 0, it becomes their sum. */
int samples_describe(struct manifest *manifest, struct row *rows, size_t count, double *whole);

#endif
