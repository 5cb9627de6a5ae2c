#include "backends/amdgpu/protocol.h"
#include "tests/backends/amdgpu/simulated/rocm.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONTEXT_LIMIT = 8, COUNTING = 30, FAILURE = 2, FIRST_HANDLE = 8000 };

static struct context {
    uint32_t services; /* a bit for each kind of buffer, COUNTING, and LISTEN_TO_DISPATCHES */
    _Atomic bool runs;
} contexts[CONTEXT_LIMIT];
static size_t context_count;
static call_listener *listener;
static bool is_locked;

static struct context *context_of(uint64_t handle)
{
    if (handle - FIRST_HANDLE >= context_count)
        abort();
    return &contexts[handle - FIRST_HANDLE];
}

static bool runs(int service)
{
    for (size_t i = 0; i < context_count; i++)
        if (contexts[i].runs && contexts[i].services & 1u << service)
            return true;
    return false;
}

void sdk_lock_configuration(void)
{
    is_locked = true;
}

int rocprofiler_create_context(uint64_t *context)
{
    if (*context || is_locked || context_count == CONTEXT_LIMIT)
        return FAILURE;
    *context = FIRST_HANDLE + context_count++;
    return 0;
}

int rocprofiler_start_context(uint64_t context)
{
    context_of(context)->runs = true;
    return 0;
}

int rocprofiler_stop_context(uint64_t context)
{
    bool ran = context_of(context)->runs;

    context_of(context)->runs = false;
    return ran ? 0 : FAILURE;
}

int rocprofiler_query_buffer_tracing_kind_name(int kind, const char **name, uint64_t *length)
{
    (void)length;
    *name = kind == TRACE_ALLOCATIONS  ? "MEMORY_ALLOCATION"
            : kind == TRACE_DISPATCHES ? "KERNEL_DISPATCH"
                                       : "OTHER";
    return kind <= TRACE_ALLOCATIONS ? 0 : FAILURE;
}

int rocprofiler_query_callback_tracing_kind_name(int kind, const char **name, uint64_t *length)
{
    (void)length;
    *name = kind == LISTEN_TO_DISPATCHES ? "KERNEL_DISPATCH" : "OTHER";
    return kind <= LISTEN_TO_DISPATCHES ? 0 : FAILURE;
}

static int add_service(uint64_t context, int service)
{
    if (is_locked)
        return FAILURE;
    context_of(context)->services |= 1u << service;
    return 0;
}

int rocprofiler_configure_buffer_tracing_service(uint64_t context, int kind,
                                                 const int32_t *operations, size_t count,
                                                 uint64_t buffer)
{
    return operations || count || !buffer ? FAILURE : add_service(context, kind);
}

int rocprofiler_configure_callback_tracing_service(uint64_t context, int kind,
                                                   const int32_t *operations, size_t count,
                                                   call_listener *listen, void *argument)
{
    /* Only a dispatch's enqueuing is modelled. */
    if (kind != LISTEN_TO_DISPATCHES || count != 1 || operations[0] != 1 || argument)
        abort();
    listener = listen;
    return add_service(context, kind);
}

int rocprofiler_configure_callback_dispatch_counting_service(uint64_t context, void *choose,
                                                             void *choose_argument, void *record,
                                                             void *record_argument)
{
    return choose && choose_argument && record && record_argument ? add_service(context, COUNTING)
                                                                  : FAILURE;
}

void sdk_configure_unseen(uint64_t context, bool counts)
{
    add_service(context, counts ? COUNTING : TRACE_DISPATCHES);
}

static void log_cost(const char *cost)
{
    FILE *log = fopen("costs", "a");

    if (!log)
        abort();
    fprintf(log, "%s\n", cost);
    fclose(log);
}

void sdk_write(const char *table, const char *header, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    FILE *file;

    snprintf(path, sizeof path, "%s/%d_%s.csv", getenv("SIMULATED_FOLDER"), getpid(), table);
    if (!(file = fopen(path, "a")))
        abort();
    if (ftell(file) == 0)
        fprintf(file, "%s\n", header);
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fputc('\n', file);
    fclose(file);
}

#define TIMES "Start_Timestamp,End_Timestamp"
#define DISPATCH "Dispatch_Id,Correlation_Id,Agent_Id,Queue_Id,Kernel_Name," TIMES
#define DISPATCH_ROW "%" PRIu64 ",%" PRIu64 ",Agent 2,1,%s,%" PRIu64 ",%" PRIu64

/* A dispatch gets a number only while some service follows dispatches. Counting is decided between
 * the two calls of a listener. */
void gpu_launch(const char *kernel, long waves)
{
    static uint64_t number, correlation;
    bool traces = runs(TRACE_DISPATCHES), traces_call = runs(TRACE_CALLS),
         listens = runs(LISTEN_TO_DISPATCHES);
    uint64_t launch_ns = rocm_now_ns(), begin_ns = launch_ns + 10000, end_ns = begin_ns + 1000000;
    uint64_t kept = 0;

    correlation++;
    number += traces || runs(COUNTING) || listens;
    if (listens)
        listener((struct callback_record){.phase = 1}, &kept, NULL);

    bool counts = runs(COUNTING);
    if (listens)
        listener((struct callback_record){.phase = 2}, &kept, NULL);
    if (traces_call) {
        log_cost("call");
        sdk_write("hip_api_trace", "Domain,Function,Process_Id,Thread_Id,Correlation_Id," TIMES,
                  "HIP_RUNTIME_API,hipLaunchKernel,%d,%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64,
                  getpid(), getpid(), correlation, launch_ns, begin_ns);
    }
    if (traces) {
        log_cost("trace");
        sdk_write("kernel_trace", DISPATCH ",Grid_Size_X,Grid_Size_Y,Grid_Size_Z",
                  DISPATCH_ROW ",64,1,1", number, correlation, kernel, begin_ns, end_ns);
    }
    if (counts) {
        char name[128], value[24];
        int length;

        log_cost("count");
        /* $SIMULATED_COUNTERS has NAME,VALUE for each counter of the pass. */
        for (const char *rest = getenv("SIMULATED_COUNTERS");
             sscanf(rest, " %127[^,],%23s%n", name, value, &length) == 2; rest += length)
            sdk_write("counter_collection", DISPATCH ",Grid_Size,Counter_Name,Counter_Value",
                      DISPATCH_ROW ",64,%s,%ld", number, correlation, kernel, begin_ns, end_ns,
                      name, strcmp(name, "SQ_WAVES") == 0 ? waves : strtol(value, NULL, 10));
    }
    usleep(1010);
}

static void change_memory(const char *operation, uint64_t address, uint64_t bytes)
{
    uint64_t now_ns = rocm_now_ns();

    if (runs(TRACE_ALLOCATIONS))
        sdk_write("memory_allocation_trace", "Operation,Agent_Id,Allocation_Size,Address," TIMES,
                  "MEMORY_ALLOCATION_%s,Agent 2,%" PRIu64 ",%#" PRIx64 ",%" PRIu64 ",%" PRIu64,
                  operation, bytes, address, now_ns, now_ns);
}

void gpu_allocate(uint64_t address, uint64_t bytes)
{
    change_memory("ALLOCATE", address, bytes);
}

void gpu_free(uint64_t address)
{
    change_memory("FREE", address, 0);
}
