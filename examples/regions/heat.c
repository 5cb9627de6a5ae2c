/*
 * Heat spreads over a square plate from its hot top edge. The two versions give the same result:
 *
 *     pmux stat -- heat slow
 *     pmux stat -- heat fast
 *
 * The slow one makes two common mistakes. It takes a new grid for each step, which shows as page
 * faults in step/prepare. And it walks down the columns, which shows as time, cache misses and
 * Backend_Bound in step/sweep.
 */
#include <pmux/pmux.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 2048, DEFAULT_STEPS = 10 };

struct grid {
    double at[SIDE][SIDE];
};

static struct grid *copy_of(const struct grid *grid)
{
    struct grid *copy = malloc(sizeof *copy);

    if (!copy) {
        perror("heat");
        exit(1);
    }
    return memcpy(copy, grid, sizeof *copy);
}

static inline double mean_around(const struct grid *grid, int row, int column)
{
    return 0.25 * (grid->at[row - 1][column] + grid->at[row + 1][column] +
                   grid->at[row][column - 1] + grid->at[row][column + 1]);
}

__attribute__((noinline)) static void sweep_columns(struct grid *next, const struct grid *now)
{
    for (int column = 1; column < SIDE - 1; column++)
        for (int row = 1; row < SIDE - 1; row++)
            next->at[row][column] = mean_around(now, row, column);
}

__attribute__((noinline)) static void sweep_rows(struct grid *next, const struct grid *now)
{
    for (int row = 1; row < SIDE - 1; row++)
        for (int column = 1; column < SIDE - 1; column++)
            next->at[row][column] = mean_around(now, row, column);
}

/* Makes *now the next state. *spare is the one before, or NULL. */
static void step(struct grid **now, struct grid **spare, bool is_fast)
{
    PMUX_SCOPE("step");
    struct grid *next = *spare;

    pmux_begin("prepare");
    if (!is_fast || !next) {
        free(next);
        next = copy_of(*now);
    }
    pmux_end("prepare");

    pmux_begin("sweep");
    if (is_fast)
        sweep_rows(next, *now);
    else
        sweep_columns(next, *now);
    pmux_end("sweep");

    *spare = *now;
    *now = next;
}

int main(int argc, char **argv)
{
    bool is_fast = argc > 1 && strcmp(argv[1], "fast") == 0;
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : DEFAULT_STEPS;
    struct grid *now, *spare = NULL;
    double heat = 0;

    if (argc < 2 || (!is_fast && strcmp(argv[1], "slow") != 0) || steps < 1) {
        fputs("usage: heat slow|fast [STEPS]\n", stderr);
        return 2;
    }
    if (!(now = calloc(1, sizeof *now))) {
        perror("heat");
        return 1;
    }
    for (int column = 0; column < SIDE; column++)
        now->at[0][column] = 100;
    for (long i = 0; i < steps; i++)
        step(&now, &spare, is_fast);
    for (int row = 1; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            heat += now->at[row][column];
    printf("heat taken up after %ld steps: %.6f\n", steps, heat);
    free(now);
    free(spare);
    return 0;
}
