/* $SIMULATED_OPTIONS has rocprofv3's options, and $UNSEEN_IN_PASS the pass in which its services
 * cannot be seen. */
#include "tests/backends/amdgpu/simulated/rocm.h"

#include <stdlib.h>
#include <string.h>

static uint64_t client;

static bool has(const char *variable, const char *text)
{
    const char *value = getenv(variable);

    return value && text && strstr(value, text);
}

static void check(int status)
{
    if (status)
        abort();
}

static void trace(const char *option, int kind)
{
    if (has("SIMULATED_OPTIONS", option))
        check(rocprofiler_configure_buffer_tracing_service(client, kind, NULL, 0, 1));
}

/* From ROCm 7.0 on, counting has a context of its own, which no option of the tool stops. */
static void count(void)
{
    uint64_t context = 0;

    if (has("RELEASE", "6."))
        context = client;
    else
        check(rocprofiler_create_context(&context));
    check(rocprofiler_configure_callback_dispatch_counting_service(context, &client, &client,
                                                                   &client, &client));
    if (context != client)
        check(rocprofiler_start_context(context));
}

void tool_start(void)
{
    bool counts = has("SIMULATED_OPTIONS", "--pmc");

    sdk_write("agent_info", "Node_Id,Logical_Node_Id,Agent_Type,Name", "2,2,GPU,%s",
              getenv("ARCHITECTURE"));
    check(rocprofiler_create_context(&client));
    if (has("UNSEEN_IN_PASS", getenv("SIMULATED_PASS"))) {
        sdk_configure_unseen(client, counts);
    } else {
        trace("--kernel-trace", TRACE_DISPATCHES);
        trace("--memory-copy-trace", TRACE_COPIES);
        trace("--memory-allocation-trace", TRACE_ALLOCATIONS);
        trace("--hip-runtime-trace", TRACE_CALLS);
        if (counts)
            count();
    }
    check(rocprofiler_start_context(client));
    sdk_lock_configuration();
}

void tool_finish(void)
{
    rocprofiler_stop_context(client);
}

/* ROCm 6 aborts at the end of a range that began while it was paused. So under a window no range
 * may reach the tool. */
int roctxRangePushA(const char *name)
{
    (void)name;
    abort();
}

int roctxRangePop(void)
{
    abort();
}

uint64_t roctxRangeStartA(const char *name)
{
    (void)name;
    abort();
}

void roctxRangeStop(uint64_t id)
{
    (void)id;
    abort();
}
