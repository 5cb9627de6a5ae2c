/* Compiles formulas and runs them over columns. There is one engine for each test.
 *
 * The names are a to d (inputs 0 to 3), v (the vector of 1, 2 and 3), "summed" (four instances
 * whose sum, 8, is all that is known), "denied" (an input that will have no values) and "missing".
 */
#ifndef TESTS_CORE_EXPR_ENGINE_H
#define TESTS_CORE_EXPR_ENGINE_H

#include "core/expr/parse.h"
#include "core/expr/program.h"
#include "tests/support/run.h"

enum { INPUT_COUNT = 4 };

struct cell {
    double value;
    quality quality;
};

struct engine {
    struct graph graph;
    struct arena memory;
    struct reasons reasons;
    struct program program;
    struct cell inputs[PROGRAM_ROWS][INPUT_COUNT];
    bool folds; /* names are constants, with the values of row `folded_row` */
    bool zero_on_division;
    size_t folded_row, offset;
    struct pmux_error error;
};

extern struct engine engine;

void engine_reset(void);
int engine_compile(const char *formula, struct vector *result);

/* The formula must compile, to a single value. */
node_id engine_node(const char *formula);

void engine_run(const node_id *outputs, size_t count);
struct cell engine_output(size_t output, size_t row);

#endif
