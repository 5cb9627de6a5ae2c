#include "core/expr/operators.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EACH_ROW for (size_t i = 0; i < rows; i++)

static double round_to(double value, double digits)
{
    double scale = pow(10, digits);

    return nearbyint(value * scale) / scale;
}

static void compute(enum op op, const double *restrict a, const double *restrict b,
                    double *restrict out, size_t rows)
{
#define CASE(name, formula)                                                                        \
    case name:                                                                                     \
        EACH_ROW out[i] = (formula);                                                               \
        break
    switch (op) {
        CASE(OP_NEGATE, -a[i]);
        CASE(OP_NOT, a[i] == 0);
        CASE(OP_ABS, fabs(a[i]));
        CASE(OP_FLOOR, floor(a[i]));
        CASE(OP_CEIL, ceil(a[i]));
        CASE(OP_TRUNC, trunc(a[i]));
        CASE(OP_SQRT, sqrt(a[i]));
        CASE(OP_EXP, exp(a[i]));
        CASE(OP_LOG, log(a[i]));
        CASE(OP_ADD, a[i] + b[i]);
        CASE(OP_SUBTRACT, a[i] - b[i]);
        CASE(OP_MULTIPLY, a[i] * b[i]);
        CASE(OP_DIVIDE, a[i] / b[i]);
        CASE(OP_RATIO, b[i] == 0 ? 0 : a[i] / b[i]);
        CASE(OP_MODULO, fmod(a[i], b[i]));
        CASE(OP_POW, pow(a[i], b[i]));
        CASE(OP_ROUND, round_to(a[i], b[i]));
        CASE(OP_MIN, a[i] < b[i] ? a[i] : b[i]);
        CASE(OP_MAX, a[i] > b[i] ? a[i] : b[i]);
        CASE(OP_LESS, a[i] < b[i]);
        CASE(OP_LESS_EQUAL, a[i] <= b[i]);
        CASE(OP_EQUAL, a[i] == b[i]);
    default:
        memcpy(out, a, rows * sizeof *out);
    }
#undef CASE
}

/* A side that decides the result makes the other side's lack of a value harmless. */
static void apply_logic(bool deciding, struct column a, struct column b, struct column result,
                        size_t rows)
{
    EACH_ROW
    {
        bool by_a = quality_has_value(a.qualities[i]) && (a.values[i] != 0) == deciding;
        bool by_b = quality_has_value(b.qualities[i]) && (b.values[i] != 0) == deciding;

        result.values[i] = by_a || by_b ? deciding : !deciding;
        if (by_a || by_b)
            result.qualities[i] = by_a ? a.qualities[i] : b.qualities[i];
        else
            result.qualities[i] = quality_worst(a.qualities[i], b.qualities[i]);
    }
}

static void apply_if(const struct column operands[3], struct column result, size_t rows)
{
    EACH_ROW
    {
        quality condition = operands[0].qualities[i];
        struct column taken = operands[operands[0].values[i] != 0 ? 1 : 2];

        result.values[i] = taken.values[i];
        result.qualities[i] =
            quality_has_value(condition) ? quality_worst(condition, taken.qualities[i]) : condition;
    }
}

static void apply_range(quality outside, const struct column operands[3], struct column result,
                        size_t rows)
{
    const double slack = 1e-9; /* of rounding, as in 100 - (a + b) */

    EACH_ROW
    {
        double value = operands[0].values[i];
        bool inside =
            value >= operands[1].values[i] - slack && value <= operands[2].values[i] + slack;

        result.values[i] = value;
        result.qualities[i] = quality_worst(operands[0].qualities[i], inside ? 0 : outside);
    }
}

void op_apply(enum op op, uint32_t tag, const struct column operands[3], struct column result,
              size_t rows)
{
    struct column a = operands[0], b = operands[op_arity(op) > 1];
    bool divides = op == OP_DIVIDE || op == OP_MODULO;
    quality floor = op == OP_DEGRADE ? tag : QUALITY_MEASURED;

    if (op == OP_ACROSS && tag == ACROSS_DEVIATION)
        floor = QUALITY_FAILED | REASON_TOO_FEW;
    if (op == OP_AND || op == OP_OR) {
        apply_logic(op == OP_OR, a, b, result, rows);
    } else if (op == OP_IF) {
        apply_if(operands, result, rows);
    } else if (op == OP_RANGE) {
        apply_range(tag, operands, result, rows);
    } else {
        compute(op, a.values, b.values, result.values, rows);
        EACH_ROW
        {
            quality worst = quality_worst(floor, quality_worst(a.qualities[i], b.qualities[i]));

            if (!isfinite(result.values[i]) && quality_has_value(worst))
                worst = QUALITY_FAILED |
                        (divides && b.values[i] == 0 ? REASON_DIVISION : REASON_NOT_FINITE);
            result.qualities[i] = worst;
        }
    }
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static double quantile_of(double *values, size_t count, double quantile)
{
    double position = quantile * (double)(count - 1);
    size_t below = (size_t)position, above = below + (below + 1 < count);

    qsort(values, count, sizeof *values, ascending);
    return values[below] + (values[above] - values[below]) * (position - (double)below);
}

bool op_across(enum across how, double quantile, double *values, size_t count, double *result)
{
    double sum = 0, squares = 0, mean;

    if (count < (how == ACROSS_DEVIATION ? 2 : 1))
        return false;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    mean = sum / (double)count;
    if (how == ACROSS_SUM || how == ACROSS_MEAN) {
        *result = how == ACROSS_SUM ? sum : mean;
    } else if (how == ACROSS_DEVIATION) {
        for (size_t i = 0; i < count; i++)
            squares += (values[i] - mean) * (values[i] - mean);
        *result = sqrt(squares / (double)(count - 1));
    } else {
        *result = quantile_of(values, count, how == ACROSS_QUANTILE ? quantile : how == ACROSS_MAX);
    }
    return isfinite(*result);
}
