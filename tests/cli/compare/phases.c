/* A program with a fixed amount of work in each of three functions, and a sleep in a fourth.
 *
 *     phases PARSE SOLVE REPORT [SLEEP_MS]
 *
 * A unit of work takes about a tenth of a millisecond. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

/* Neither inlined, nor merged with its like, nor left by a tail call. */
#define NAMED __attribute__((noinline, noipa, optimize("no-optimize-sibling-calls")))

/* One chain of dependent steps, whose speed does not depend on where the code lies. */
#define PHASE(name)                                                                                \
    NAMED void name(long units)                                                                    \
    {                                                                                              \
        uint64_t state = 1;                                                                        \
                                                                                                   \
        for (long i = 0; i < units * 80000; i++)                                                   \
            state = state * state + 3;                                                             \
        result = state;                                                                            \
    }

static volatile uint64_t result;

PHASE(parse)
PHASE(solve)
PHASE(report)

NAMED void back_off(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    parse(strtol(argv[1], NULL, 10));
    solve(strtol(argv[2], NULL, 10));
    report(strtol(argv[3], NULL, 10));
    if (argc > 4)
        back_off(strtol(argv[4], NULL, 10));
    return 0;
}
