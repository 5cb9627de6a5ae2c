/* Expressions as one graph, in which equal subexpressions are one node and constants are folded.
 * A node's operands have lower numbers than it has. A model owns one, whose inputs are counters;
 * a report's layout makes another, whose inputs are series. */
#ifndef CORE_EXPR_GRAPH_H
#define CORE_EXPR_GRAPH_H

#include "core/expr/operators.h"

enum { GRAPH_NODE_LIMIT = 2 << 20 };

typedef uint32_t node_id;

/* It is hashed as bytes, so it has no padding. */
struct node {
    double value;
    uint32_t op, tag;
    node_id operands[3];
    uint32_t zero;
};

struct node_list {
    node_id *items;
    size_t count, capacity;
};

/* A zeroed graph is empty. After a failure every call gives node 0, so check once at the end. */
struct graph {
    ARRAY_OF(struct node) nodes;
    ARRAY_OF(quality) lacks; /* by node: see graph_lack */
    struct map known;
    ARRAY_OF(uint32_t) visits;
    uint32_t visit;
    size_t vector_items;
    bool has_across; /* some formula asked for OP_ACROSS, even if that was folded away */
    int failure;     /* -ENOMEM or -E2BIG */
};

void graph_free(struct graph *graph);
int graph_check(const struct graph *graph, struct pmux_error *error);
const struct node *graph_node(const struct graph *graph, node_id id);

node_id graph_add(struct graph *graph, struct node node);
node_id graph_constant(struct graph *graph, double value, quality word);
node_id graph_input(struct graph *graph, uint32_t input, uint32_t instance);
node_id graph_unary(struct graph *graph, enum op op, uint32_t tag, node_id a);
node_id graph_binary(struct graph *graph, enum op op, node_id a, node_id b);

/* Why the node can have a value in no row, or 0 if it may have one. */
quality graph_lack(const struct graph *graph, node_id id);

/* Says that an input will have no values. Call it before the node is an operand. */
void graph_mark_lacking(struct graph *graph, node_id input, quality lack);

/* Lists the nodes that the roots depend on, and the roots, in ascending order. With `shallow`, it
 * lists an OP_METRIC node other than a root, but not what is behind it. */
bool graph_reach(struct graph *graph, const node_id *roots, size_t count, bool shallow,
                 struct node_list *reached);

#endif
