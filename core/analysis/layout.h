/* The columns of one scope's tables, and the program that fills them. */
#ifndef CORE_ANALYSIS_LAYOUT_H
#define CORE_ANALYSIS_LAYOUT_H

#include "core/analysis/scope.h"
#include "core/expr/program.h"
#include "core/model/selection.h"

struct analysis;

enum layout_kind {
    LAYOUT_PLACES,  /* intervals, CPUs, threads and regions */
    LAYOUT_TOTAL,   /* also shows what was never read */
    LAYOUT_KERNELS, /* only accelerators */
    LAYOUT_SAMPLES  /* only what was sampled */
};

/* By series. */
struct presence {
    bool *items;
    size_t count, capacity;
};

struct recipe {
    size_t device;
    /* A counter. */
    uint32_t counter, copy;
    quality unavailable;
    /* Or a metric: its outputs of the program, and its relatives' columns. */
    const struct chosen *chosen;
    uint32_t output, threshold;
    int parent;
    uint32_t tree_end, subtree_end;
    const uint32_t *siblings;
    uint32_t sibling_count;
};

/* A zeroed layout is empty. */
struct layout {
    uint64_t number;
    unsigned generation; /* of the analysis when it was made */
    enum layout_kind kind;
    struct presence present;
    ARRAY_OF(struct pmux_column) columns;
    ARRAY_OF(struct recipe) recipes;
    struct program program; /* whose inputs are series */
    struct arena memory;
};

/* Which dispatches a row's mean_of() and the like go over. */
struct membership {
    bool applies;
    const struct subject *kernel; /* NULL: all */
    int part, run;                /* or ANY */
};

struct row {
    struct pmux_label label;
    struct values values;
    size_t device; /* other accelerators' columns do not apply, unless this is HOST_DEVICE */
    struct membership members;
    struct subject *subject;
    double weight; /* for sorting */
};

/* Remakes the layout if the rows have series that it lacks, or the analysis has changed. */
int layout_update(struct analysis *analysis, struct layout *layout, const struct row *rows,
                  size_t count);
void layout_free(struct layout *layout);

/* ---- bind.c ---- */

/* Turns the model's nodes, whose inputs are counters, into nodes whose inputs are series. */
struct binder {
    struct analysis *analysis;
    const struct layout *layout;
    struct graph graph;
    node_id *cloned, *bound; /* by the model's node; `bound` counts from 1 */
    int *choices;            /* by counter: the copy for the formula in hand */
};

node_id bind_formula(struct binder *binder, node_id root);

/* The copy that stands for the counter in this layout, or -1. */
int bind_first_copy(const struct analysis *analysis, const struct layout *layout,
                    const struct counter *counter);

/* The quality of a copy that has no readings in this layout, else 0. */
quality bind_lack(struct analysis *analysis, const struct layout *layout, const struct copy *copy);

/* ---- evaluate.c ---- */

/* Fills a cell for each row and column. */
int layout_evaluate(struct analysis *analysis, const struct layout *layout, const struct row *rows,
                    size_t count, struct pmux_cell *cells);

/* ---- marks.c ---- */

/* Given one row's values and PMUX_CELL_OVER, checks partitions, folds, and marks bottlenecks. */
void marks_apply(const struct layout *layout, struct pmux_cell *cells);

#endif
