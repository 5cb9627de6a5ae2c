/* What `pmux why` says: the cause, its place in the code, and what to try, in a few sentences.
 *
 * The report owns the findings, and shows them what it writes: first the samples, then the total,
 * from which the causes follow, and then the scopes in which the YAML says that each cause is
 * found. */
#ifndef CORE_FINDINGS_FINDINGS_H
#define CORE_FINDINGS_FINDINGS_H

#include "core/analysis/layout.h"
#include "lib/stacks/tree.h"

struct finding {
    const char *kind;     /* "cause" or "also" */
    const char *sentence; /* NULL for one that has only a place */
    const char *where;    /* from the YAML */
    const char *event;    /* whose samples locate it; NULL for time */
    struct names inputs;  /* its counters, by which the rows of a scope may be ranked */
    const char *place, *advice;
    const struct metric *node; /* of a tree, or NULL */
    bool is_time;              /* a part of the elapsed time */
};

/* Zeroed, there are none. */
struct findings {
    struct stack_tree stacks;
    ARRAY_OF(struct finding) all;
    const char *busiest_process; /* a sentence, where there are several */
    ARRAY_OF(struct pmux_pair) lines;
    struct arena memory; /* whose `failed` stands for every failure here */
};

/* ---- causes.c ---- */

/* `cells` are the total's. `window_ns` is what the tree `elapsed` covers, or 0 for all. */
void findings_see_total(struct findings *findings, const struct layout *layout,
                        const struct pmux_cell *cells, double elapsed_ns, double window_ns);

/* `cells` are those of the kernel that took longest. */
void findings_see_kernel(struct findings *findings, const struct layout *layout,
                         const struct pmux_cell *cells);

/* ---- findings.c ---- */

int findings_see_sample(struct findings *findings, const struct pmux_record *record,
                        struct pmux_error *error);

/* All the rows of a scope, largest first. */
void findings_see_rows(struct findings *findings, const struct manifest *manifest,
                       enum scope_id scope, const struct row *rows, size_t count);

/* Fills `lines`. */
int findings_finish(struct findings *findings, struct pmux_error *error);
void findings_free(struct findings *findings);

#endif
