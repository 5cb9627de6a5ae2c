#include "lib/support/clock.h"
#include "tests/backends/nvidia/simulated/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct work_model work_models[] = {
    [WORK_SAXPY] = {"_Z5saxpyifPKfPf", 2030000, 134217728, 9961472, 88, 12},
    [WORK_FMA] = {"_Z9fma_chainIfLi1024EEvT_PS0_", 3050000, 1e6, 5.5e8, 4, 93},
    [WORK_CHASE] = {"chase", 1070000, 1e5, 1e4, 3, 2},
    [WORK_COPY] = {NULL, 500000, 0, 0, 5, 0},
    [WORK_NCCL] = {"_Z40ncclDevKernel_AllReduce_Sum_f32_RING_LL_v", 2000000, 1e5, 1e4, 3, 2},
};

static bool is_initialized;

bool simulated_flag(const char *flag)
{
    const char *flags = getenv("SIMULATED_FLAGS");

    return flags && strstr(flags, flag);
}

void simulated_log(const char *cost)
{
    FILE *log = fopen("costs", "a");

    if (!log)
        abort();
    fprintf(log, "%s\n", cost);
    fclose(log);
}

static int capability(void)
{
    const char *text = getenv("SIMULATED_CAPABILITY");

    return text ? (int)strtol(text, NULL, 10) : 90;
}

CUresult cuInit(unsigned flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path && !is_initialized ? dlopen(path, RTLD_NOW) : NULL;

    if (!is_initialized)
        simulated_log("start");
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
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? capability() / 10
             : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? capability() % 10
             : attribute == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE        ? 2619000
             : attribute == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH  ? 5120
                                                                         : 0;
    return check(device);
}

static void call(CUpti_CallbackId id, CUpti_ApiCallbackSite site, const char *symbol,
                 const void *parameters)
{
    static bool has_context;

    if (!has_context) {
        has_context = true;
        cuInit(0);
        tracing_announce_context();
    }
    tracing_call(id, site, symbol, parameters);
}

/* Sampling locks the clocks, here at four fifths of what they would reach. */
static uint64_t duration_of(enum work_kind kind)
{
    bool is_locked = simulated_flag("locks_clocks") && access("sampling", F_OK) == 0;

    return is_locked ? work_models[kind].ns * 5 / 4 : work_models[kind].ns;
}

void simulated_run(enum work_kind kind)
{
    CUpti_CallbackId id = kind == WORK_COPY ? CUPTI_DRIVER_TRACE_CBID_cuMemcpy
                                            : CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
    struct work work = {.kind = kind};
    FILE *timeline;

    call(id, CUPTI_API_ENTER, work_models[kind].symbol, NULL);
    work.begin_ns = clock_now_ns();
    work.end_ns = work.begin_ns + duration_of(kind);
    if (!(timeline = fopen("timeline", "a")) || fwrite(&work, sizeof work, 1, timeline) != 1)
        abort();
    fclose(timeline);
    while (clock_now_ns() < work.end_ns)
        continue;
    counters_see(kind);
    call(id, CUPTI_API_EXIT, work_models[kind].symbol, NULL);
    tracing_record(work);
}

void simulated_hang(void)
{
    call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_API_ENTER, "chase", NULL);
    call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_API_EXIT, "chase", NULL);
    tracing_record((struct work){.kind = WORK_CHASE});
}

/* Each of these keeps the host for 5 ms, with the GPU idle. */
static void slow_call(CUpti_CallbackId id, const void *parameters)
{
    call(id, CUPTI_API_ENTER, NULL, parameters);
    usleep(5000);
    call(id, CUPTI_API_EXIT, NULL, parameters);
}

void simulated_synchronize(void)
{
    slow_call(CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, &(cuStreamSynchronize_params){0});
}

CUdeviceptr simulated_allocate(size_t bytes)
{
    static CUdeviceptr next = 1 << 20;
    CUdeviceptr address = next;

    next += bytes;
    slow_call(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &(cuMemAlloc_v2_params){&address, bytes});
    return address;
}

void simulated_free(CUdeviceptr address)
{
    slow_call(CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, &(cuMemFree_v2_params){address});
}
