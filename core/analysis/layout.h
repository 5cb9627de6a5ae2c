/* The columns of one scope's tables, and the program that fills them: the metrics, bound to the
 * series that this scope's rows have. The report owns the layouts. */
#ifndef CORE_ANALYSIS_LAYOUT_H
#define CORE_ANALYSIS_LAYOUT_H

#include "core/analysis/dispatches.h"
#include "core/analysis/metrics.h"
#include "core/expr/program.h"

/* By series. */
struct presence {
    bool *items;
    size_t count, capacity;
};

/* How one column is filled. */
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

/* Set `metrics` and `family`; with the rest zeroed, it is empty. */
struct layout {
    struct metrics *metrics;
    enum scope_family family;
    uint64_t number;     /* given by the report, and 0 again when the columns change */
    unsigned generation; /* of the manifest when it was made */
    struct presence present;
    ARRAY_OF(struct pmux_column) columns;
    ARRAY_OF(struct recipe) recipes;
    struct program program; /* whose inputs are series */
    struct arena memory;
};

/* Remakes the layout if the rows have series that it lacks, or the manifest has changed. */
int layout_update(struct layout *layout, const struct row *rows, size_t count);
void layout_free(struct layout *layout);

/* ---- bind.c ---- */

/* Turns the model's nodes, whose inputs are counters, into nodes whose inputs are series. */
struct binder {
    const struct layout *layout;
    struct graph graph;
    node_id *cloned, *bound; /* by the model's node; `bound` counts from 1 */
    int *choices;            /* by counter: the copy for the formula in hand */
};

node_id bind_formula(struct binder *binder, node_id root);

/* The copy that stands for the counter in this layout, or -1. */
int bind_first_copy(const struct layout *layout, const struct counter *counter);

/* The quality of a copy that has no readings in this layout, else 0. */
quality bind_lack(const struct layout *layout, const struct copy *copy);

/* ---- evaluate.c ---- */

/* Fills a cell for each row and column. */
int layout_evaluate(const struct layout *layout, const struct members *members,
                    const struct row *rows, size_t count, struct pmux_cell *cells);

/* ---- marks.c ---- */

/* Given one row's values and PMUX_CELL_OVER, checks partitions, folds, and marks bottlenecks. */
void marks_apply(const struct layout *layout, struct pmux_cell *cells);

#endif
