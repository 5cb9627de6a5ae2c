/* An analysis is these parts under one lock. Each uses only those above it, and only analysis.c
 * and sink.c, which pass rows from one to the next, see them all. */
#ifndef CORE_ANALYSIS_STATE_H
#define CORE_ANALYSIS_STATE_H

#include "core/analysis/intake.h"
#include "core/analysis/report.h"
#include "core/analysis/rows.h"
#include "core/analysis/windowing.h"

struct analysis {
    struct pmux_sink sink;
    pthread_mutex_t lock;
    int failure; /* the first, whose message is the manifest's */

    struct intake intake;
    struct manifest manifest;
    struct sums sums;
    struct intervals intervals;
    struct samples samples;
    struct activity activity;
    struct dispatches dispatches;
    struct windowing windowing;
    struct metrics metrics;
    struct report report;
};

void sink_connect(struct analysis *analysis);

/* Write what waits in the streams. */
int sink_flush_intervals(struct analysis *analysis);
int sink_flush_dispatches(struct analysis *analysis);

/* Counts and writes what has waited for the end of the current part. */
int sink_end_part(struct analysis *analysis);

#endif
