/* The language of docs/metrics.md, case by case. */
#include "tests/core/expr/engine.h"

#include <math.h>
#include <stdlib.h>

static void set_up(void)
{
    engine.inputs[0][0] = (struct cell){6, QUALITY_MEASURED};
    engine.inputs[0][1] = (struct cell){0, QUALITY_MEASURED};
    engine.inputs[0][2] = (struct cell){2, quality_of_coverage(0.25)};
    engine.inputs[0][3] = (struct cell){0, QUALITY_FAILED | REASON_NEVER_RAN};
}

TestSuite(formulas, .init = set_up, .fini = engine_reset);

static struct cell evaluate(const char *formula)
{
    node_id node = engine_node(formula);

    engine_run(&node, 1);
    return engine_output(0, 0);
}

static const char *lack_of(const char *formula)
{
    quality lack = graph_lack(&engine.graph, engine_node(formula));

    return lack ? quality_reason(&engine.reasons, lack) : "";
}

Test(formulas, have_the_values_that_the_manual_gives)
{
    static const struct {
        const char *formula;
        double value;
    } cases[] = {{"1 + 2 * a", 13},
                 {"a - 2 - 1", 3},
                 {"a / 2 / 3", 1},
                 {"-a % 4", -2},
                 {"not a < 3", 1},
                 {"1 or b and b", 1},
                 {"a >= 6 && a <= 6 && !(a != 6)", 1},
                 {"1 if b else 2 if a else 3", 2},
                 {"0x10 + 1.5e1 + .5 + TRUE", 32.5},
                 {"`a` * 2", 12},
                 {"ratio(a, b) + ratio(a, 4)", 1.5},
                 {"round(2.5) + round(3.5) + round(1.26, 1)", 7.3},
                 {"floor(-1.5) + 10 * ceil(-1.5) + 100 * trunc(-1.5)", -112},
                 {"pow(a, 2) + sqrt(16) + log(exp(2)) + abs(-1)", 43},
                 {"avg(a, 2, 1) + min(a, 2, 4) + max(a, 9)", 14},
                 {"v", 6},
                 {"sum(v[*] * v[*])", 14},
                 {"avg(v[0,2]) + max(v[0..1]) + 10 * min(v[*]) + v[2]", 17},
                 {"count(v[1..2]) + avg(summed[*]) + sum(summed[*])", 12},
                 {"has(a) + 2 * has(missing) + 4 * has(denied + a)", 1}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cell got = evaluate(cases[i].formula);

        cr_expect(got.quality == QUALITY_MEASURED && fabs(got.value - cases[i].value) < 1e-12,
                  "%s is %g, of quality %x", cases[i].formula, got.value, got.quality);
    }
}

Test(formulas, without_a_value_say_why)
{
    static const struct pmux_pair cases[] = {
        {"a / b", "division by zero"},        {"a % b", "division by zero"},
        {"log(b)", "not a finite"},           {"a + none", "gives no value"},
        {"0 * d", "never got a counter"},     {"1 if d else 1", "never got a counter"},
        {"a and d", "never got a counter"},   {"v[3]", "only 3 instances"},
        {"max(summed[*])", "only their sum"}, {"stddev_of(a)", "too few"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        quality got = evaluate(cases[i].key).quality;

        cr_assert_eq(quality_status(got), PMUX_UNAVAILABLE, "%s", cases[i].key);
        assert_contains(quality_reason(&engine.reasons, got), cases[i].value);
    }
}

Test(formulas, take_the_worst_status_of_what_they_use)
{
    cr_expect_eq(quality_status(evaluate("a + c").quality), PMUX_ESTIMATED);
    cr_expect_float_eq(quality_coverage(evaluate("estimate(a) + c").quality), 0.25, 1e-4);
    cr_expect_eq(quality_status(evaluate("a if c else d").quality), PMUX_ESTIMATED);
    cr_expect_eq(quality_status(evaluate("a if estimate(1) else d").quality), PMUX_ESTIMATED);
    cr_expect_eq(evaluate("d if b else a").quality, QUALITY_MEASURED);
    cr_expect_eq(evaluate("d or a").quality, QUALITY_MEASURED);
    cr_expect_eq(evaluate("b and d").quality, QUALITY_MEASURED);
    cr_expect_gt(quality_of_coverage(0.1), quality_of_coverage(0.9));
    cr_expect_eq(quality_status(quality_of_coverage(0)), PMUX_ESTIMATED);
    cr_expect_gt(quality_coverage(quality_of_coverage(0.99999)), 0.999);
}

Test(formulas, divide_to_zero_only_by_a_vendors_rule)
{
    engine.zero_on_division = true;
    cr_expect_eq(evaluate("1 + a / b").value, 1);
    cr_expect_eq(evaluate("1 + a / b").quality, QUALITY_MEASURED);
}

Test(formulas, blame_the_input_that_cannot_be_counted)
{
    cr_expect_str_eq(lack_of("denied / a"), "denied");
    cr_expect_str_eq(lack_of("missing + denied / missing + missing"), "denied");
    cr_expect_str_eq(lack_of("denied if missing else 2 * denied"), "denied");
    cr_expect_str_eq(lack_of("missing + (a if 1 else denied)"), "not counted");
    cr_expect_str_eq(lack_of("a if b else denied"), "");
    cr_expect_str_eq(lack_of("a or denied"), "");
}

Test(formulas, share_their_parts_and_drop_what_is_not_taken)
{
    node_id root = engine_node("a if 2 > 1 else b + c");
    struct node_list reached = {0};

    cr_expect_eq(engine_node("(a + b) * c"), engine_node("c * (b + a)"));
    cr_expect_neq(engine_node("a - b"), engine_node("b - a"));
    cr_expect_eq(engine_node("2 * 3 + 1"), engine_node("7"));
    cr_assert(graph_reach(&engine.graph, &root, 1, false, &reached));
    cr_expect_eq(reached.count, 1);
    free(reached.items);
}

Test(formulas, with_a_mistake_give_its_place)
{
    static const struct {
        const char *formula, *cause;
        size_t offset;
    } cases[] = {{"a + * 2", "expected a name", 4}, {"(a + 2", "')'", 6},
                 {"a + q", "unknown name", 4},      {"1 + mxa(a)", "did you mean 'max'", 4},
                 {"0,5", "with a point", 1},        {"4K", "backticks", 1},
                 {"a < b < c", "do not chain", 8},  {"a if b", "'else'", 6},
                 {"`a", "never closed", 0},         {"1e999", "too large", 0},
                 {"v[2..1]", "must rise", 6},       {"v[*] + v[0..1]", "different lengths", 14}};
    struct vector ignored;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_eq(engine_compile(cases[i].formula, &ignored), -EINVAL, "%s", cases[i].formula);
        assert_contains(engine.error.message, cases[i].cause);
        cr_expect_eq(engine.offset, cases[i].offset, "%s: %zu", cases[i].formula, engine.offset);
    }
}

static double across(enum across how, double quantile)
{
    double values[] = {9, 2, 4, 1}, result = NAN;

    cr_assert(op_across(how, quantile, values, COUNT_OF(values), &result));
    return result;
}

Test(formulas, combine_dispatches)
{
    double one = 1;

    cr_expect_eq(across(ACROSS_SUM, 0), 16);
    cr_expect_eq(across(ACROSS_MEAN, 0), 4);
    cr_expect_eq(across(ACROSS_MIN, 0), 1);
    cr_expect_eq(across(ACROSS_MAX, 0), 9);
    cr_expect_eq(across(ACROSS_QUANTILE, 0.5), 3);
    cr_expect_eq(across(ACROSS_QUANTILE, 0.75), 5.25);
    cr_expect_float_eq(across(ACROSS_DEVIATION, 0), sqrt(38.0 / 3), 1e-12);
    cr_expect_not(op_across(ACROSS_DEVIATION, 0, &one, 1, &one));
}

/* The analysis reads the operand's column after the whole program has run. */
Test(formulas, keep_the_column_that_is_combined_over_dispatches)
{
    cr_expect_eq(evaluate("((mean_of(a + 1) + 2) * 3 + 4) * 5").value, 155);
    cr_assert_eq(engine.program.acrosses.count, 1);
    cr_expect_eq(program_column(&engine.program, engine.program.acrosses.items->operand).values[0],
                 7);
}

Test(formulas, are_followed_no_further_than_the_metrics_that_they_use)
{
    node_id used = graph_unary(&engine.graph, OP_METRIC, 0, engine_node("a + b"));
    node_id root = graph_unary(&engine.graph, OP_METRIC, 1, used);
    struct node_list reached = {0};

    cr_assert(graph_reach(&engine.graph, &root, 1, true, &reached));
    cr_assert_eq(reached.count, 2);
    cr_expect(reached.items[0] == used && reached.items[1] == root);
    cr_assert(graph_reach(&engine.graph, &root, 1, false, &reached));
    cr_expect_eq(reached.count, 5);
    free(reached.items);
}
