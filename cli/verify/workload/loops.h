/* The workloads' inner loops, in assembly so that no compiler changes what they count. One file
 * for each architecture defines them. `turns` is at least 1. */
#ifndef CLI_VERIFY_WORKLOAD_LOOPS_H
#define CLI_VERIFY_WORKLOAD_LOOPS_H

#include <stdint.h>

enum { LINE_BYTES = 64 };

/* A full-period generator, modulo any power of two. */
#define RANDOM_FACTOR UINT64_C(6364136223846793005)
#define RANDOM_STEP UINT64_C(1442695040888963407)

/* Two instructions a turn, of which one is a taken branch. */
void loop_count(uint64_t turns);

/* One store, which no sanitizer adds to. */
void loop_store(void *address);

/* Independent operations, which nothing holds up. */
void loop_flow(uint64_t turns);

/* A branch on the top bit of a random number. Returns the generator's next state. */
uint64_t loop_guess(uint64_t turns, uint64_t state);

/* Follows one pointer a turn, and returns the last. */
void *loop_chase(uint64_t turns, void *at);

/* Eight divisions a turn, each of the last one's result. */
void loop_divide(uint64_t turns);

/* Writes a few instructions at `line` that jump to `next`, or return if that is NULL. */
void loop_write_jump(unsigned char *line, const unsigned char *next);

#endif
