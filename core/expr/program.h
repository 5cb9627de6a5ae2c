/* A graph compiled to steps over columns of rows. It keeps nothing of the graph, and owns its
 * columns: fill the inputs', run it, and read the outputs'. */
#ifndef CORE_EXPR_PROGRAM_H
#define CORE_EXPR_PROGRAM_H

#include "core/expr/graph.h"

/* Enough to pay for each step's dispatch, and few enough to keep the columns in cache. */
enum { PROGRAM_ROWS = 32 };

struct program_step {
    uint32_t op, tag, result, operands[3];
};

struct program_input {
    uint32_t input, slot;
};

struct program_across {
    uint32_t slot, operand;
    uint32_t depth; /* 1, or more if its operand has such nodes too */
    enum across how;
    double quantile;
};

/* A zeroed program is empty. */
struct program {
    ARRAY_OF(struct program_step) steps;
    ARRAY_OF(struct program_input) inputs;
    ARRAY_OF(struct program_across) acrosses;
    uint32_t *outputs; /* the slot of each */
    double *values;
    quality *qualities;
};

int program_build(struct program *program, struct graph *graph, const node_id *outputs,
                  size_t count, struct pmux_error *error);
void program_free(struct program *program);

static inline struct column program_column(const struct program *program, uint32_t slot)
{
    return (struct column){program->values + (size_t)slot * PROGRAM_ROWS,
                           program->qualities + (size_t)slot * PROGRAM_ROWS};
}

/* Fill the inputs' columns first. With `across_given`, those of `acrosses` too. */
void program_run(const struct program *program, size_t rows, bool across_given);

#endif
