#include "core/expr/program.h"

#include <stdlib.h>

#define FOREVER UINT32_MAX

struct placement {
    uint32_t slot, last_use, depth;
};

struct builder {
    struct program *program;
    const struct graph *graph;
    struct placement *placements; /* by node */
    struct node_list order, free_slots;
    uint32_t slot_count;
};

/* Columns that outlive a step keep their slot. The others are reused once read for the last time.
 */
static void find_last_uses(struct builder *builder, const node_id *outputs, size_t count)
{
    struct placement *placements = builder->placements;

    FOR_EACH (id, builder->order) {
        const struct node *node = graph_node(builder->graph, *id);

        if (!op_arity(node->op) || node->op == OP_ACROSS)
            placements[*id].last_use = FOREVER;
        for (unsigned i = 0; i < op_arity(node->op); i++) {
            struct placement *operand = &placements[node->operands[i]];

            if (operand->last_use != FOREVER)
                operand->last_use = node->op == OP_ACROSS ? FOREVER : *id;
            if (operand->depth > placements[*id].depth)
                placements[*id].depth = operand->depth;
        }
        placements[*id].depth += node->op == OP_ACROSS;
    }
    for (size_t i = 0; i < count; i++)
        placements[outputs[i]].last_use = FOREVER;
}

static bool place_node(struct builder *builder, node_id id)
{
    const struct node *node = graph_node(builder->graph, id);
    struct placement *placement = &builder->placements[id];
    struct node_list *free_slots = &builder->free_slots;
    struct program *program = builder->program;
    struct program_step step = {.op = node->op, .tag = node->tag};

    if (placement->last_use != FOREVER && free_slots->count)
        placement->slot = free_slots->items[--free_slots->count];
    else
        placement->slot = builder->slot_count++;
    step.result = placement->slot;
    for (unsigned i = 0; i < op_arity(node->op); i++) {
        struct placement *operand = &builder->placements[node->operands[i]];

        step.operands[i] = operand->slot;
        if (operand->last_use == id && !ARRAY_PUSH(*free_slots, operand->slot))
            return false;
        if (operand->last_use == id)
            operand->last_use = 0;
    }
    if (node->op == OP_ACROSS &&
        !ARRAY_PUSH(program->acrosses,
                    (struct program_across){step.result, step.operands[0], placement->depth,
                                            node->tag, node->value}))
        return false;
    if (node->op == OP_INPUT)
        return ARRAY_PUSH(program->inputs, (struct program_input){node->tag, step.result});
    return node->op == OP_CONSTANT || ARRAY_PUSH(program->steps, step);
}

static bool make_columns(struct builder *builder)
{
    struct program *program = builder->program;
    size_t cells = ((size_t)builder->slot_count + 1) * PROGRAM_ROWS;

    program->values = calloc(cells, sizeof *program->values);
    program->qualities = calloc(cells, sizeof *program->qualities);
    if (!program->values || !program->qualities)
        return false;
    FOR_EACH (id, builder->order) {
        const struct node *node = graph_node(builder->graph, *id);
        struct column column = program_column(program, builder->placements[*id].slot);

        for (size_t row = 0; row < PROGRAM_ROWS && node->op == OP_CONSTANT; row++) {
            column.values[row] = node->value;
            column.qualities[row] = node->tag;
        }
    }
    return true;
}

int program_build(struct program *program, struct graph *graph, const node_id *outputs,
                  size_t count, struct pmux_error *error)
{
    struct builder builder = {.program = program, .graph = graph};
    bool complete;

    builder.placements = calloc(graph->nodes.count + 1, sizeof *builder.placements);
    program->outputs = calloc(count + 1, sizeof *program->outputs);
    complete = builder.placements && program->outputs &&
               graph_reach(graph, outputs, count, false, &builder.order);
    if (complete)
        find_last_uses(&builder, outputs, count);
    for (size_t i = 0; i < builder.order.count && complete; i++)
        complete = place_node(&builder, builder.order.items[i]);
    complete = complete && make_columns(&builder);
    for (size_t i = 0; i < count && complete; i++)
        program->outputs[i] = builder.placements[outputs[i]].slot;
    free(builder.placements);
    free(builder.order.items);
    free(builder.free_slots.items);
    if (complete)
        return 0;
    return graph->failure ? graph_check(graph, error) : fail_memory(error);
}

void program_free(struct program *program)
{
    free(program->steps.items);
    free(program->inputs.items);
    free(program->acrosses.items);
    free(program->outputs);
    free(program->values);
    free(program->qualities);
    *program = (struct program){0};
}

void program_run(const struct program *program, size_t rows, bool across_given)
{
    FOR_EACH (step, program->steps) {
        struct column operands[3] = {program_column(program, step->operands[0]),
                                     program_column(program, step->operands[1]),
                                     program_column(program, step->operands[2])};

        if (step->op != OP_ACROSS || !across_given)
            op_apply(step->op, step->tag, operands, program_column(program, step->result), rows);
    }
}
