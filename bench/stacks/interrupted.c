/* Computes for a second under 24 KB of stack, and prints how many times longer that took for being
 * interrupted. Gaps between readings of the clock show it with far less noise than a total time. */
#include <stdio.h>
#include <string.h>
#include <time.h>

/* A longer gap is another task's turn. */
enum { SHORTEST_GAP_NS = 1000, LONGEST_GAP_NS = 300000, RUN_NS = 1000000000 };

static long now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * RUN_NS + now.tv_nsec;
}

int main(void)
{
    char frame[24 << 10];
    long computed = 0, interrupted = 0;

    memset(frame, 1, sizeof frame);
    __asm__ volatile("" : : "r"(frame) : "memory");
    for (long before = now_ns(), now; computed < RUN_NS; before = now) {
        now = now_ns();
        if (now - before < SHORTEST_GAP_NS)
            computed += now - before;
        else if (now - before < LONGEST_GAP_NS)
            interrupted += now - before;
    }
    printf("%f\n", (double)(computed + interrupted) / (double)computed);
    return 0;
}
