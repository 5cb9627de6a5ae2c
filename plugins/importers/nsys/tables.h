/* The tables of Nsight Systems' export. It has only those for which it recorded something. */
#ifndef PLUGINS_IMPORTERS_NSYS_TABLES_H
#define PLUGINS_IMPORTERS_NSYS_TABLES_H

#include "lib/gpu_trace/trace.h"
#include "lib/sqlite/database.h"

/* 1, 0 or a failure. */
int tables_have(struct database *database, const char *table, struct pmux_error *error);

int tables_read(struct database *database, struct trace *trace, const struct pmux_sink *sink,
                struct pmux_error *error);

/* Gives the sink the mean of each of --gpu-metrics-devices' counters. */
int tables_emit_metrics(struct database *database, const struct trace *trace,
                        const struct pmux_sink *sink, struct pmux_error *error);

#endif
