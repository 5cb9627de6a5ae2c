/* Three rounds of a copy and three kernels on the simulated GPU. With an argument, it then dies. */
#include "tests/backends/nvidia/simulated/gpu.h"

#include <nvtx3/nvToolsExt.h>
#include <pmux/pmux.h>
#include <signal.h>

int main(int argc, char **argv)
{
    (void)argv;
    for (int round = 0; round < 3; round++) {
        nvtxRangePushA("forward");
        simulated_run(WORK_COPY);
        simulated_run(WORK_SAXPY);
        nvtxRangePop();
        pmux_begin("solve");
        simulated_run(WORK_FMA);
        simulated_run(WORK_CHASE);
        pmux_end("solve");
    }
    return argc > 1 ? raise(SIGKILL) : 0;
}
