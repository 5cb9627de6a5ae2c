/* A program for the simulated GPU that performs its arguments in turn:
 *
 *   saxpy N  nccl N  copy N  sync N    so many of them
 *   hang N      kernels that never end
 *   host MS     sleeps
 *   spaced MS   launches saxpy every few milliseconds, for so long
 *   alloc MIB   free N    the Nth allocation, from 0
 *   push NAME   pop -     an NVTX range
 *   once MS     sleeps, but only in the first run in this folder
 *   profiler N  launches N kernels under torch.profiler
 *   flush -     has CUPTI deliver its records
 *   kill SIGNAL
 */
#include "lib/support/clock.h"
#include "tests/backends/nvidia/simulated/gpu.h"

#include <nvtx3/nvToolsExt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void give_buffer(uint8_t **buffer, size_t *size, size_t *limit)
{
    *buffer = malloc(*size = 1 << 20);
    *limit = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t filled)
{
    (void)context, (void)stream, (void)size, (void)filled;
    free(buffer);
}

static void repeat(const char *word, long count)
{
    while (count-- > 0) {
        if (strcmp(word, "saxpy") == 0)
            simulated_run(WORK_SAXPY);
        else if (strcmp(word, "nccl") == 0)
            simulated_run(WORK_NCCL);
        else if (strcmp(word, "copy") == 0)
            simulated_run(WORK_COPY);
        else if (strcmp(word, "sync") == 0)
            simulated_synchronize();
        else if (strcmp(word, "hang") == 0)
            simulated_hang();
        else
            abort();
    }
}

static uint64_t read_cycles(void)
{
    return 3 * clock_now_ns();
}

/* As Kineto does. It needs no subscription, and gives neither the clock nor the buffers back. */
static void launch_profiled(long count)
{
    cuptiActivityRegisterTimestampCallback(read_cycles);
    cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    repeat("saxpy", count);
    cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

static void launch_spaced(long milliseconds)
{
    simulated_run(WORK_SAXPY);
    for (uint64_t end_ns = clock_now_ns() + 1000000 * milliseconds; clock_now_ns() < end_ns;
         usleep(20000))
        simulated_run(WORK_SAXPY);
}

int main(int argc, char **argv)
{
    CUdeviceptr allocations[64];
    size_t count = 0;

    for (char **word = argv + 1; word + 1 < argv + argc; word += 2) {
        long number = strtol(word[1], NULL, 10);

        if (strcmp(*word, "host") == 0)
            usleep(1000 * number);
        else if (strcmp(*word, "spaced") == 0)
            launch_spaced(number);
        else if (strcmp(*word, "alloc") == 0)
            allocations[count++ % 64] = simulated_allocate((size_t)number << 20);
        else if (strcmp(*word, "free") == 0 && (size_t)number < count)
            simulated_free(allocations[number]);
        else if (strcmp(*word, "push") == 0)
            nvtxRangePushA(word[1]);
        else if (strcmp(*word, "pop") == 0)
            nvtxRangePop();
        else if (strcmp(*word, "once") == 0)
            usleep(mkdir("once", 0700) == 0 ? 1000 * number : 0);
        else if (strcmp(*word, "profiler") == 0)
            launch_profiled(number);
        else if (strcmp(*word, "flush") == 0)
            cuptiActivityFlushAll(0);
        else if (strcmp(*word, "kill") == 0)
            raise((int)number);
        else
            repeat(*word, number);
    }
    return 0;
}
