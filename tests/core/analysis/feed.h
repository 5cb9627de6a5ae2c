/* An analysis on the rig's session, which a test feeds by hand and whose cells it can look up. */
#ifndef TESTS_CORE_ANALYSIS_FEED_H
#define TESTS_CORE_ANALYSIS_FEED_H

#include "core/analysis.h"
#include "tests/core/support/rig.h"

struct written {
    const char *scope, *name;
    struct pmux_label label;
    struct pmux_cell cell, exclusive;
    struct pmux_spread spread;
};

extern const struct pmux_sink *sink;

/* After rig_open and any definitions. `by` is as --by takes it, or NULL. */
void feed_open(const char *by);
void feed_close(void);

uint32_t feed_series(const char *device, const char *name, uint32_t group);
struct pmux_reading count_of(uint32_t series, uint64_t value);

/* The rest are its readings. */
#define FEED_ROW(row, ...)                                                                         \
    feed_row(row, (struct pmux_reading[]){__VA_ARGS__},                                            \
             sizeof((struct pmux_reading[]){__VA_ARGS__}) / sizeof(struct pmux_reading))
void feed_row(struct pmux_row row, const struct pmux_reading *readings, size_t count);

/* `stack` is "leaf@module:line;caller;main", where a '+' in front marks an inlined frame. */
void feed_record(struct pmux_record record, const char *stack);

/* Ends the input. */
void feed_finish(void);

/* `row` is the id, with "PART|" in front where it has a part. NULL if the cell is absent. */
const struct written *written(const char *scope, const char *row, const char *name);

/* The cell must have a value. */
double written_value(const char *scope, const char *row, const char *name);

/* The rows of the scope in their order, with a space between them. */
const char *written_rows(const char *scope);
const char *written_notes(void);

#endif
