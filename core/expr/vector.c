#include "core/expr/vector.h"

static node_id only_sum_is_known(struct graph *graph)
{
    return graph_constant(graph, 0, QUALITY_FAILED | REASON_ONLY_SUM);
}

node_id vector_at(struct graph *graph, const struct vector *vector, uint32_t index)
{
    if (vector->only_sum)
        return only_sum_is_known(graph);
    return vector->items ? vector->items[index] : vector->sum;
}

node_id *vector_new(struct graph *graph, struct arena *memory, uint32_t count,
                    struct vector *vector)
{
    node_id *items;

    /* Shared nodes make repeating a long vector free for the graph, but not for time and memory. */
    if ((graph->vector_items += count) > 16 * GRAPH_NODE_LIMIT && !graph->failure)
        graph->failure = -E2BIG;
    items = graph->failure ? NULL : ARENA_NEW(memory, node_id, count);
    *vector = items ? (struct vector){.items = items, .count = count} : vector_of(0);
    if (!items && !graph->failure)
        graph->failure = -ENOMEM;
    return items;
}

bool vector_map(struct graph *graph, struct arena *memory, struct node pattern,
                const struct vector *operands, struct vector *result)
{
    unsigned arity = op_arity(pattern.op);
    struct vector made = vector_of(0);
    node_id *items = &made.sum;
    uint32_t count = 0;

    for (unsigned i = 0; i < arity; i++) {
        if (operands[i].items && count && count != operands[i].count)
            return false;
        count = operands[i].items ? operands[i].count : count;
    }
    if (count)
        items = vector_new(graph, memory, count, &made);
    for (uint32_t index = 0; items && index < made.count; index++) {
        for (unsigned i = 0; i < arity; i++)
            pattern.operands[i] = vector_at(graph, &operands[i], index);
        items[index] =
            arity == 2 ? graph_binary(graph, pattern.op, pattern.operands[0], pattern.operands[1])
                       : graph_add(graph, pattern);
    }
    *result = made;
    return true;
}

node_id vector_reduce(struct graph *graph, enum op op, const struct vector *vector)
{
    node_id result;

    if (vector->only_sum && op == OP_ADD)
        return vector->sum;
    result = vector_at(graph, vector, 0);
    for (uint32_t i = 1; vector->items && i < vector->count; i++)
        result = graph_binary(graph, op, result, vector->items[i]);
    return result;
}

node_id vector_count(struct graph *graph, const struct vector *vector)
{
    const struct node *single = graph_node(graph, vector->sum);

    if (!vector->items && single->op == OP_CONSTANT && !quality_has_value(single->tag))
        return vector->sum;
    return vector->count ? graph_constant(graph, vector->count, QUALITY_MEASURED)
                         : only_sum_is_known(graph);
}
