#include "tests/core/expr/engine.h"

struct engine engine;

void engine_reset(void)
{
    graph_free(&engine.graph);
    program_free(&engine.program);
    map_free(&engine.reasons.texts);
    arena_free(&engine.memory);
    engine = (struct engine){0};
}

static int resolve(void *context, const char *name, size_t offset, bool probing,
                   struct vector *value, struct pmux_error *error)
{
    struct graph *graph = &engine.graph;
    uint32_t input = (uint32_t)(name[0] - 'a');

    (void)context, (void)offset, (void)probing;
    if (strcmp(name, "v") == 0) {
        node_id *items = vector_new(graph, &engine.memory, 3, value);

        for (unsigned i = 0; i < 3; i++)
            items[i] = graph_constant(graph, i + 1, 0);
    } else if (strcmp(name, "summed") == 0) {
        *value = (struct vector){.sum = graph_constant(graph, 8, 0), .count = 4, .only_sum = true};
    } else if (strcmp(name, "denied") == 0) {
        *value = vector_of(graph_input(graph, INPUT_COUNT, 0));
        graph_mark_lacking(graph, value->sum,
                           QUALITY_FAILED | reason_of(&engine.reasons, "denied"));
    } else if (strcmp(name, "missing") == 0) {
        *value = vector_of(graph_constant(graph, 0, QUALITY_MISSING | REASON_NOT_COUNTED));
    } else if (name[1] || input >= INPUT_COUNT) {
        return fail(error, -EINVAL, "unknown name '%s'", name);
    } else if (engine.folds) {
        struct cell cell = engine.inputs[engine.folded_row][input];

        *value = vector_of(graph_constant(graph, cell.value, cell.quality));
    } else {
        *value = vector_of(graph_input(graph, input, 0));
    }
    return 0;
}

static bool is_available(void *context, node_id node)
{
    (void)context;
    return !graph_lack(&engine.graph, node);
}

int engine_compile(const char *formula, struct vector *result)
{
    struct expr_depth depth = {0};
    struct expr_scope scope = {.graph = &engine.graph,
                               .memory = &engine.memory,
                               .reasons = &engine.reasons,
                               .resolve = resolve,
                               .is_available = is_available,
                               .depth = &depth,
                               .zero_on_division = engine.zero_on_division};

    return expr_compile(&scope, formula, result, &engine.offset, &engine.error);
}

node_id engine_node(const char *formula)
{
    struct vector value;

    if (engine_compile(formula, &value) < 0 || value.items)
        cr_assert_fail("%s: %s", formula, engine.error.message);
    return value.sum;
}

void engine_run(const node_id *outputs, size_t count)
{
    program_free(&engine.program);
    cr_assert_eq(program_build(&engine.program, &engine.graph, outputs, count, &engine.error), 0);
    FOR_EACH (input, engine.program.inputs) {
        struct column column = program_column(&engine.program, input->slot);

        for (size_t row = 0; row < PROGRAM_ROWS; row++) {
            column.values[row] = engine.inputs[row][input->input].value;
            column.qualities[row] = engine.inputs[row][input->input].quality;
        }
    }
    program_run(&engine.program, PROGRAM_ROWS, false);
}

struct cell engine_output(size_t output, size_t row)
{
    struct column column = program_column(&engine.program, engine.program.outputs[output]);

    return (struct cell){column.values[row], column.qualities[row]};
}
