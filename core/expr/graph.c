#include "core/expr/graph.h"

#include <stdlib.h>

void graph_free(struct graph *graph)
{
    free(graph->nodes.items);
    free(graph->lacks.items);
    free(graph->visits.items);
    map_free(&graph->known);
    *graph = (struct graph){0};
}

int graph_check(const struct graph *graph, struct pmux_error *error)
{
    if (graph->failure == -E2BIG)
        return fail(error, -EINVAL, "the formulas have more than the limit of %d operations",
                    GRAPH_NODE_LIMIT);
    return graph->failure ? fail_memory(error) : 0;
}

const struct node *graph_node(const struct graph *graph, node_id id)
{
    static const struct node after_failure = {.op = OP_CONSTANT, .tag = QUALITY_FAILED};

    return graph->failure ? &after_failure : &graph->nodes.items[id];
}

quality graph_lack(const struct graph *graph, node_id id)
{
    return graph->failure ? QUALITY_FAILED : graph->lacks.items[id];
}

void graph_mark_lacking(struct graph *graph, node_id input, quality lack)
{
    if (!graph->failure)
        graph->lacks.items[input] = lack;
}

/* Of two nodes, either of which would do. */
static quality lack_of_both(const struct graph *graph, const node_id *pair)
{
    quality first = graph_lack(graph, pair[0]), second = graph_lack(graph, pair[1]);

    return first < second ? first : second;
}

static quality lack_of(const struct graph *graph, const struct node *node)
{
    quality lack = 0;

    if (node->op == OP_CONSTANT)
        return quality_has_value(node->tag) ? 0 : node->tag;
    if (node->op == OP_AND || node->op == OP_OR)
        return lack_of_both(graph, node->operands);
    if (node->op == OP_IF)
        return quality_worst(graph_lack(graph, node->operands[0]),
                             lack_of_both(graph, node->operands + 1));
    for (unsigned i = 0; i < op_arity(node->op); i++)
        lack = quality_worst(lack, graph_lack(graph, node->operands[i]));
    return lack;
}

static node_id intern(struct graph *graph, const struct node *node)
{
    int id;

    if (graph->nodes.count >= GRAPH_NODE_LIMIT)
        graph->failure = -E2BIG;
    if (graph->failure)
        return 0;
    id = map_add(&graph->known, node, sizeof *node);
    if (id >= 0 && (size_t)id < graph->nodes.count)
        return (node_id)id;
    if (id < 0 || !ARRAY_PUSH(graph->lacks, lack_of(graph, node)) ||
        !ARRAY_PUSH(graph->nodes, *node)) {
        graph->failure = -ENOMEM;
        return 0;
    }
    return (node_id)id;
}

node_id graph_constant(struct graph *graph, double value, quality word)
{
    return intern(graph, &(struct node){.value = quality_has_value(word) ? value : 0,
                                        .op = OP_CONSTANT,
                                        .tag = word});
}

node_id graph_input(struct graph *graph, uint32_t input, uint32_t instance)
{
    return intern(graph, &(struct node){.value = instance, .op = OP_INPUT, .tag = input});
}

/* A run counts none of a formula's inputs if one is unavailable. That one is then the cause. */
static node_id fold_unavailable(struct graph *graph, const struct node *node, quality word)
{
    quality lack = lack_of(graph, node);

    if (quality_is_missing(word) && lack >= QUALITY_BLOCKED)
        word = QUALITY_BLOCKED | (lack & QUALITY_REASON_BITS);
    return graph_constant(graph, 0, word);
}

static node_id fold_if(struct graph *graph, const struct node *node)
{
    struct node condition = *graph_node(graph, node->operands[0]);
    node_id taken = node->operands[condition.value != 0 ? 1 : 2];

    if (!quality_has_value(condition.tag))
        return fold_unavailable(graph, node, condition.tag);
    return condition.tag ? graph_unary(graph, OP_DEGRADE, condition.tag, taken) : taken;
}

node_id graph_add(struct graph *graph, struct node node)
{
    unsigned arity = op_arity(node.op), constants = 0;
    bool is_lazy = node.op == OP_AND || node.op == OP_OR || node.op == OP_IF;
    double values[4] = {0};
    quality qualities[4] = {0}, worst = QUALITY_MEASURED;
    struct column columns[4];

    graph->has_across |= node.op == OP_ACROSS;
    for (unsigned i = 0; i < 4; i++) {
        const struct node *operand = i < arity ? graph_node(graph, node.operands[i]) : NULL;

        columns[i] = (struct column){&values[i], &qualities[i]};
        if (!operand || operand->op != OP_CONSTANT)
            continue;
        if (node.op == OP_IF && i == 0)
            return fold_if(graph, &node);
        values[i] = operand->value;
        qualities[i] = operand->tag;
        worst = quality_worst(worst, operand->tag);
        constants++;
    }
    if (!is_lazy && !quality_has_value(worst))
        return fold_unavailable(graph, &node, worst);
    /* Where neither branch can be had, the condition's inputs are not worth counting. */
    if (node.op == OP_IF && !quality_has_value(qualities[1]) && !quality_has_value(qualities[2]))
        return graph_constant(graph, 0, lack_of_both(graph, node.operands + 1));
    if (!arity || constants < arity || node.op == OP_ACROSS)
        return intern(graph, &node);
    op_apply(node.op, node.tag, columns, columns[3], 1);
    return graph_constant(graph, values[3], qualities[3]);
}

node_id graph_unary(struct graph *graph, enum op op, uint32_t tag, node_id a)
{
    return graph_add(graph, (struct node){.op = op, .tag = tag, .operands = {a}});
}

node_id graph_binary(struct graph *graph, enum op op, node_id a, node_id b)
{
    bool swap = (op == OP_ADD || op == OP_MULTIPLY) && a > b;

    return graph_add(graph, (struct node){.op = op, .operands = {swap ? b : a, swap ? a : b}});
}

static int ascending(const void *left, const void *right)
{
    node_id a = *(const node_id *)left, b = *(const node_id *)right;

    return (a > b) - (a < b);
}

static bool visit(struct graph *graph, node_id id, struct node_list *reached)
{
    if (graph->visits.items[id] == graph->visit)
        return true;
    graph->visits.items[id] = graph->visit;
    return ARRAY_PUSH(*reached, id);
}

/* Where many of the nodes were reached, reading their marks in order is quicker than sorting. */
static void sort_reached(const struct graph *graph, struct node_list *reached)
{
    enum { MARKS_PER_SORTED = 64 };

    if (reached->count * MARKS_PER_SORTED < graph->nodes.count) {
        qsort(reached->items, reached->count, sizeof *reached->items, ascending);
        return;
    }
    for (node_id id = 0, found = 0; found < reached->count; id++)
        if (graph->visits.items[id] == graph->visit)
            reached->items[found++] = id;
}

bool graph_reach(struct graph *graph, const node_id *roots, size_t count, bool shallow,
                 struct node_list *reached)
{
    bool complete = !graph->failure && ARRAY_EXTEND(graph->visits, graph->nodes.count);
    size_t root_count;

    graph->visit++;
    reached->count = 0;
    for (size_t i = 0; i < count && complete; i++)
        complete = visit(graph, roots[i], reached);
    root_count = reached->count;
    for (size_t i = 0; i < reached->count && complete; i++) {
        const struct node *node = &graph->nodes.items[reached->items[i]];

        if (shallow && node->op == OP_METRIC && i >= root_count)
            continue;
        for (unsigned j = 0; j < op_arity(node->op) && complete; j++)
            complete = visit(graph, node->operands[j], reached);
    }
    if (complete && reached->count > 1)
        sort_reached(graph, reached);
    if (!complete && !graph->failure)
        graph->failure = -ENOMEM;
    return complete;
}
