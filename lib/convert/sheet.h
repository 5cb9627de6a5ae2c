/* The metrics of one type of core, gathered so that they can refer to each other, and then written
 * as one file. A zeroed sheet is empty. Failed allocations are reported by sheet_write. */
#ifndef LIB_CONVERT_SHEET_H
#define LIB_CONVERT_SHEET_H

#include "lib/convert/term.h"
#include "lib/formats/emit.h"

enum { SHEET_METRIC_LIMIT = 10000, SHEET_LIST_LIMIT = 256 };

/* Ended by NULL, unless it is empty. The words are the sheet's. */
struct words {
    const char **items;
    size_t count, capacity;
};

struct sheet_metric {
    /* Its texts must outlive the sheet. Formula, threshold, tree and lists come from below. */
    struct emit_metric text;
    term formula; /* before `scale` */
    term threshold;
    double scale;
    struct words aliases, groups, samples;
    struct words issues; /* nodes that share one are siblings */
    const void *origin;  /* the converter's own */
    unsigned level;      /* set by sheet_plant_tree; 0 outside the tree */
};

struct sheet {
    struct terms terms;
    struct arena arena;
    struct map names, constants;
    ARRAY_OF(struct sheet_metric *) metrics; /* by name */
    struct emit_file file;
    bool overflowed;
};

/* NULL if the name is taken in any spelling, or on a failure. */
struct sheet_metric *sheet_add(struct sheet *sheet, const char *name);
/* By the name that it was added with, in any spelling. */
struct sheet_metric *sheet_find(const struct sheet *sheet, const char *name);

/* Adds each new word of a text that any of `separators` divide. The text may be NULL. */
void sheet_words(struct sheet *sheet, struct words *words, const char *text,
                 const char *separators);

/* Parses the metric's formula. One that cannot be translated makes it unavailable, with the cause.
 */
void sheet_formula(struct sheet *sheet, struct sheet_metric *metric, const struct dialect *dialect,
                   const char *text);
/* One that cannot be translated is left out, and the description says so. */
void sheet_threshold(struct sheet *sheet, struct sheet_metric *metric,
                     const struct dialect *dialect, const char *text);

/* The value of a metric's formula, before its scale. */
term sheet_reference(struct sheet *sheet, const struct sheet_metric *metric);

/* Defines a constant, once, and names it. Without a `value`, it must come from the machine or from
 * --set. */
term sheet_constant(struct sheet *sheet, const char *name, const char *value, bool estimated);
term sheet_seconds(struct sheet *sheet);
term sheet_tsc_frequency(struct sheet *sheet);
/* The mean cycles that an event's instructions delay retirement. `mean` < 0: not known. */
term sheet_retire_latency(struct sheet *sheet, const char *event, double mean);

/* Once every metric has its parent and unit: makes the top-down tree of the first level's nodes,
 * under pmux's names for them, and of what descends from them. Other metrics lose their parents. */
void sheet_plant_tree(struct sheet *sheet);

/* Adds all to `sheet->file`. With `factored`, a part of a formula that is another metric's whole
 * formula is written as that metric's name. */
int sheet_write(struct sheet *sheet, bool factored, struct pmux_error *error);
void sheet_free(struct sheet *sheet);

#endif
