/* The columns of the counts table. A counter has a copy for each group that counted it, and a copy
 * has a series for each instance. */
#ifndef CORE_ANALYSIS_SERIES_H
#define CORE_ANALYSIS_SERIES_H

#include "core/expr/quality.h"
#include "core/model/derived.h"

enum { SERIES_LIMIT = 1 << 20, NO_SERIES = -1 };

struct series {
    uint32_t counter, copy;
    uint32_t kind;
    bool real, scaled, sampled;
    bool read; /* some row or record had a reading of it */
    double scale;
};

struct copy {
    uint32_t group, pass;
    const char *serves, *unavailable;
    ARRAY_OF(int) series; /* by instance; NO_SERIES where one was not declared */
    bool sampled;
};

struct counter {
    struct pmux_counter about;
    size_t device;
    ARRAY_OF(struct copy) copies;
    bool derived;   /* from rows and records, by the core */
    bool described; /* a backend was asked for its encoding */
    bool is_clock;  /* its samples are samples of time */
    bool used;      /* by some metric */
    bool asked;     /* by -e */
    const char *label;
};

/* A zeroed table is empty. */
struct series_table {
    ARRAY_OF(struct series) series;
    ARRAY_OF(struct counter) counters;
    struct map names, folded_names;
    ARRAY_OF(uint32_t) by_folded_name;
    bool has_passes;
    struct arena memory;
};

void series_table_free(struct series_table *table);

/* The series' id, which is the former count of series if it is new; or a negative errno. */
int series_declare(struct series_table *table, size_t device, const struct pmux_series *series,
                   const struct pmux_counter *counter);

/* The counter's number, or -1. */
int series_find_counter(const struct series_table *table, size_t device, const char *name,
                        bool exact);

uint32_t counter_instances(const struct counter *counter);

/* By its label, whatever its modifiers. */
bool counts_cycles(const struct counter *counter);
bool counts_cpu_time(const struct counter *counter);

#endif
