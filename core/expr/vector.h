/* Vectors over instances. Their length is known when a formula is compiled, so they become plain
 * nodes, and the program never sees one. */
#ifndef CORE_EXPR_VECTOR_H
#define CORE_EXPR_VECTOR_H

#include "core/expr/graph.h"

enum { VECTOR_LIMIT = 1 << 16 };

struct vector {
    const node_id *items; /* NULL for a single value, and where only the sum is known */
    node_id sum;          /* the single value, or that sum */
    uint32_t count;       /* where only the sum is known, 0 means an unknown number */
    bool only_sum;
};

static inline struct vector vector_of(node_id node)
{
    return (struct vector){.sum = node, .count = 1};
}

/* A single value stands for any index. */
node_id vector_at(struct graph *graph, const struct vector *vector, uint32_t index);

/* Storage for the items of a new vector; NULL sets the graph's failure. */
node_id *vector_new(struct graph *graph, struct arena *memory, uint32_t count,
                    struct vector *vector);

/* Applies `pattern`, less its operands, element by element. False if the lengths differ. */
bool vector_map(struct graph *graph, struct arena *memory, struct node pattern,
                const struct vector *operands, struct vector *result);

/* Combines the instances with OP_ADD, OP_MIN or OP_MAX. */
node_id vector_reduce(struct graph *graph, enum op op, const struct vector *vector);

node_id vector_count(struct graph *graph, const struct vector *vector);

#endif
