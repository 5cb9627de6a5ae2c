/* Compiles the text of a formula into a graph. docs/metrics.md describes the language.
 * It keeps no state; the caller's scope says what names mean. */
#ifndef CORE_EXPR_PARSE_H
#define CORE_EXPR_PARSE_H

#include "core/expr/vector.h"

/* Brackets and references to other metrics count together. */
enum { EXPR_DEPTH_LIMIT = 400 };

/* Shared by a formula and those of the metrics that it uses. */
struct expr_depth {
    unsigned now, deepest;
};

/* Notes that the formula in hand goes this many levels further down, if the limit allows. */
int expr_reach_depth(struct expr_depth *depth, unsigned levels, struct pmux_error *error);

struct expr_scope {
    struct graph *graph;
    struct arena *memory;
    struct reasons *reasons;
    void *context;
    /* Gives all the instances of a name. `probing` is set inside has(). */
    int (*resolve)(void *context, const char *name, size_t offset, bool probing,
                   struct vector *value, struct pmux_error *error);
    /* Whether a node that `resolve` gave can have a value. */
    bool (*is_available)(void *context, node_id node);
    struct expr_depth *depth;
    bool zero_on_division;
};

/* On failure, *offset is the place in the text. */
int expr_compile(const struct expr_scope *scope, const char *text, struct vector *result,
                 size_t *offset, struct pmux_error *error);

#endif
