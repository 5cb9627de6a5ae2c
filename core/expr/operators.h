/* What each operator does to columns of values. Constant folding uses a column of one. */
#ifndef CORE_EXPR_OPERATORS_H
#define CORE_EXPR_OPERATORS_H

#include "core/expr/quality.h"

enum op {
    /* No operands. */
    OP_CONSTANT, /* `value`, of quality `tag` */
    OP_INPUT,    /* instance `value` of the input `tag` */
    /* One. */
    OP_METRIC,  /* marks where the formula of instance `tag` ends */
    OP_DEGRADE, /* at least as bad as the quality `tag` */
    OP_ACROSS,  /* over a row's dispatches; `tag` is an enum across, and `value` a quantile */
    OP_NEGATE,
    OP_NOT,
    OP_ABS,
    OP_FLOOR,
    OP_CEIL,
    OP_TRUNC,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    /* Two. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_RATIO,
    OP_MODULO,
    OP_POW,
    OP_ROUND,
    OP_MIN,
    OP_MAX,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_AND,
    OP_OR,
    /* Three. */
    OP_IF,    /* condition, then, else */
    OP_RANGE, /* value, low, high; outside them it has the quality `tag` */
};

enum across { ACROSS_MEAN, ACROSS_MIN, ACROSS_MAX, ACROSS_SUM, ACROSS_DEVIATION, ACROSS_QUANTILE };

static inline unsigned op_arity(enum op op)
{
    return (unsigned)(op >= OP_METRIC) + (op >= OP_ADD) + (op >= OP_IF);
}

struct column {
    double *values;
    quality *qualities;
};

/* `result` overlaps no operand. OP_ACROSS treats each row as a single dispatch. */
void op_apply(enum op op, uint32_t tag, const struct column operands[3], struct column result,
              size_t rows);

/* Combines the values of a row's dispatches, which it may reorder. False if there are too few. */
bool op_across(enum across how, double quantile, double *values, size_t count, double *result);

#endif
