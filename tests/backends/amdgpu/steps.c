/* A program for the simulated GPU that performs its arguments in turn:
 *
 *   gemm N      so many kernels, each with as many waves as there have been launches
 *   host MS     sleeps, but only in the first pass, so that the passes' speeds differ
 *   alloc MIB   free N      the Nth allocation, from 1
 *   push NAME   pop -       a ROCTx range
 *   start NAME  stop -      one that is not bound to its thread
 *   begin NAME  end NAME    a region
 */
#include "tests/backends/amdgpu/simulated/rocm.h"

#include <pmux/pmux.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void perform(const char *step, const char *word)
{
    static uint64_t allocations, started;
    static long launches;
    const char *pass = getenv("SIMULATED_PASS");
    long number = strtol(word, NULL, 10);

    if (strcmp(step, "host") == 0)
        usleep(pass && strcmp(pass, "0") == 0 ? 1000 * number : 0);
    else if (strcmp(step, "alloc") == 0)
        gpu_allocate(++allocations, (uint64_t)number << 20);
    else if (strcmp(step, "free") == 0)
        gpu_free((uint64_t)number);
    else if (strcmp(step, "push") == 0)
        roctxRangePushA(word);
    else if (strcmp(step, "pop") == 0)
        roctxRangePop();
    else if (strcmp(step, "start") == 0)
        started = roctxRangeStartA(word);
    else if (strcmp(step, "stop") == 0)
        roctxRangeStop(started);
    else if (strcmp(step, "begin") == 0)
        pmux_begin(word);
    else if (strcmp(step, "end") == 0)
        pmux_end(word);
    else
        while (number-- > 0)
            gpu_launch(step, ++launches);
}

int main(int argc, char **argv)
{
    tool_start();
    for (char **word = argv + 1; word + 1 < argv + argc; word += 2)
        perform(word[0], word[1]);
    tool_finish();
    return 0;
}
