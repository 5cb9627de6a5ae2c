/* How often pmux diff is wrong, over many seeded comparisons. */
#include "cli/diff/diff.h"
#include "tests/support/run.h"

#include <stdlib.h>

enum { TRIALS = 1000 };

struct trial {
    size_t values;
    unsigned runs[SIDE_COUNT];
    double noise;
    double (*draw)(void);
    double factor; /* of B's first value */
};

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Timings have a floor and a long tail. */
static double skewed(void)
{
    return -log(1 - drand48()) - 1;
}

static struct measurement measure(const struct trial *trial, enum side side, double factor)
{
    double sum = 0, squares = 0, runs = trial->runs[side];

    for (unsigned run = 0; run < trial->runs[side]; run++) {
        double value = factor * (1 + trial->noise * trial->draw());

        sum += value;
        squares += value * value;
    }
    return (struct measurement){
        .present = true,
        .cell = {.value = sum / runs, .status = PMUX_MEASURED},
        .runs = trial->runs[side],
        .deviation = runs > 1 ? sqrt(fmax(squares - sum * sum / runs, 0) / (runs - 1)) : 0,
        .unit = ""};
}

/* The number of trials in which one of the first `watched` values is said to have changed. */
static unsigned count_claims(struct trial trial, size_t watched)
{
    struct comparison comparison = {0};
    unsigned claims = 0;

    srand48(2024);
    cr_assert(map_add_text(&comparison.rows, "total") == 0);
    cr_assert(ARRAY_EXTEND(comparison.entries, trial.values));
    for (int i = 0; i < TRIALS; i++) {
        bool claimed = false;

        for (size_t v = 0; v < trial.values; v++)
            comparison.entries.items[v] =
                (struct entry){.scope = "total",
                               .name = "value",
                               .inputs = "",
                               .kind = PMUX_COLUMN_METRIC,
                               .sides = {measure(&trial, SIDE_A, 1),
                                         measure(&trial, SIDE_B, v ? 1 : trial.factor)}};
        comparison.order.count = 0;
        diff_judge(&comparison);
        for (size_t v = 0; v < watched; v++)
            claimed |= comparison.entries.items[v].verdict >= VERDICT_HIGHER;
        claims += claimed;
    }
    free(comparison.entries.items);
    free(comparison.order.items);
    map_free(&comparison.rows);
    arena_free(&comparison.memory);
    return claims;
}

Test(noise, is_called_a_change_in_at_most_70_of_1000)
{
    static const struct trial trials[] = {
        {1, {5, 5}, 0.02, normal, 1},   {200, {5, 5}, 0.02, normal, 1},
        {30, {2, 2}, 0.02, normal, 1},  {30, {3, 12}, 0.02, normal, 1},
        {30, {10, 1}, 0.02, normal, 1}, {30, {8, 8}, 0.02, skewed, 1},

    };

    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        unsigned claims = count_claims(trials[i], trials[i].values);

        cr_expect_leq(claims, 70, "case %zu: %u claims", i, claims);
    }
}

Test(noise, does_not_hide_a_regression_of_10_percent)
{
    cr_assert_geq(count_claims((struct trial){100, {5, 5}, 0.01, normal, 1.1}, 1), 995);
    cr_assert_geq(count_claims((struct trial){100, {12, 3}, 0.01, normal, 1.1}, 1), 995);
    cr_assert_geq(count_claims((struct trial){100, {10, 10}, 0.02, normal, 1.1}, 1), 995);
}

Test(noise, limits_agree_with_tables_of_t)
{
    assert_near(student_limit(1, 0.05), 12.706, 0.001);
    assert_near(student_limit(4, 0.01), 4.604, 0.001);
    assert_near(student_limit(9, 0.05), 2.262, 0.001);
    assert_near(student_limit(120, 0.001), 3.373, 0.001);
}
