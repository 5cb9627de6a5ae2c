#include "lib/support/clock.h"
#include "tests/backends/nvidia/simulated/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct work_model work_models[] = {
    [WORK_SAXPY] = {"_Z5saxpyifPKfPf", 2030000, 134217728, 9961472, 88, 12},
    [WORK_FMA] = {"_Z9fma_chainIfLi1024EEvT_PS0_", 3050000, 1e6, 5.5e8, 4, 93},
    [WORK_CHASE] = {"chase", 1070000, 1e5, 1e4, 3, 2},
    [WORK_COPY] = {NULL, 500000, 0, 0, 5, 0},
};

static bool is_initialized;

bool simulated_flag(const char *flag)
{
    const char *flags = getenv("SIMULATED_FLAGS");

    return flags && strstr(flags, flag);
}

CUresult cuInit(unsigned flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path && !is_initialized ? dlopen(path, RTLD_NOW) : NULL;

    is_initialized = true;
    if (library)
        ((int (*)(void))dlsym(library, "InitializeInjection"))();
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static CUresult check(CUdevice device)
{
    return !is_initialized ? CUDA_ERROR_NOT_INITIALIZED
           : device        ? CUDA_ERROR_INVALID_DEVICE
                           : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    *text = result ? "simulated error" : "no error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return check(0);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    return check(*device = ordinal);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
    snprintf(name, (size_t)length, "Simulated H100");
    return check(device);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    memset(uuid, 7, sizeof *uuid);
    return check(device);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR  ? 9
             : attribute == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE       ? 2619000
             : attribute == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH ? 5120
                                                                        : 0;
    return check(device);
}

void simulated_run(enum work_kind kind)
{
    static bool has_context;
    struct work work = {.kind = kind};
    FILE *timeline;

    if (!has_context) {
        has_context = true;
        cuInit(0);
        tracing_announce_context();
    }
    tracing_call(kind, CUPTI_API_ENTER);
    work.begin_ns = clock_now_ns();
    work.end_ns = work.begin_ns + work_models[kind].ns;
    if (!(timeline = fopen("timeline", "a")) || fwrite(&work, sizeof work, 1, timeline) != 1)
        abort();
    fclose(timeline);
    while (clock_now_ns() < work.end_ns)
        continue;
    counters_see(kind);
    tracing_call(kind, CUPTI_API_EXIT);
    tracing_record(work);
}
