/* The layer's entry points, and its part in making queues and waiting for them. Every queue is made
 * to profile, and a program that did not ask for that is not shown it. */
#include "backends/opencl/layer/layer.h"

#include "backends/opencl/protocol.h"
#include "lib/support/array.h"
#include "lib/support/clock.h"

#include <string.h>

cl_icd_dispatch below;

static cl_int answer(const void *data, size_t length, size_t size, void *value, size_t *size_ret)
{
    if (value && size < length)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, length);
    if (size_ret)
        *size_ret = length;
    return CL_SUCCESS;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    struct queue_disguise disguise = {.hides_profiling = !(properties & CL_QUEUE_PROFILING_ENABLE)};
    cl_command_queue queue =
        below.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);

    if (!queue)
        return below.clCreateCommandQueue(context, device, properties, status);
    tracker_add_queue(queue, device, &disguise);
    return queue;
}

/* Copies the list to `changed` with profiling on. False for one that is to be left alone. */
static bool add_profiling(const cl_queue_properties *list, struct queue_disguise *disguise,
                          cl_queue_properties *changed)
{
    size_t count = 0, flags = SIZE_MAX;

    for (; list && list[count]; count += 2) {
        if (count + 5 > COUNT_OF(disguise->properties))
            return false;
        if (list[count] == CL_QUEUE_PROPERTIES)
            flags = count + 1;
        changed[count] = disguise->properties[count] = list[count];
        changed[count + 1] = disguise->properties[count + 1] = list[count + 1];
    }
    disguise->property_count = list ? count + 1 : 0;
    if (flags == SIZE_MAX) {
        changed[count] = CL_QUEUE_PROPERTIES;
        flags = count + 1;
    }
    disguise->hides_profiling = !(changed[flags] & CL_QUEUE_PROFILING_ENABLE);
    changed[flags] |= CL_QUEUE_PROFILING_ENABLE;
    return !(changed[flags] & CL_QUEUE_ON_DEVICE);
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device,
                                          const cl_queue_properties *properties, cl_int *status)
{
    struct queue_disguise disguise = {0};
    cl_queue_properties changed[COUNT_OF(disguise.properties)] = {0};
    cl_command_queue queue = NULL;

    if (add_profiling(properties, &disguise, changed))
        queue = below.clCreateCommandQueueWithProperties(context, device, changed, status);
    if (!queue) {
        disguise.hides_profiling = false;
        queue = below.clCreateCommandQueueWithProperties(context, device, properties, status);
    }
    if (queue)
        tracker_add_queue(queue, device, &disguise);
    return queue;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size,
                             void *value, size_t *size_ret)
{
    struct queue_disguise disguise;
    cl_int status;

    if (!tracker_is_disguised(queue, &disguise))
        return below.clGetCommandQueueInfo(queue, name, size, value, size_ret);
    if (name == CL_QUEUE_PROPERTIES_ARRAY) {
        size_t ignored;

        status = below.clGetCommandQueueInfo(queue, name, 0, NULL, &ignored);
        return status != CL_SUCCESS ? status
                                    : answer(disguise.properties,
                                             disguise.property_count * sizeof *disguise.properties,
                                             size, value, size_ret);
    }
    status = below.clGetCommandQueueInfo(queue, name, size, value, size_ret);
    if (status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value)
        *(cl_command_queue_properties *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value,
                                 size_t *size_ret)
{
    cl_command_queue queue = NULL;

    below.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (queue && tracker_is_disguised(queue, NULL))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return below.clGetEventProfilingInfo(event, name, size, value, size_ret);
}

static cl_int after_collecting(cl_int status)
{
    tracker_collect();
    return status;
}

uint64_t call_begin(void)
{
    uint64_t now_ns = clock_now_ns();

    return channel_window_is_open(now_ns, channel_current_region()) ? now_ns : 0;
}

void call_end(uint64_t begin_ns, const char *function, uint32_t flags)
{
    if (begin_ns)
        channel_send_call(function, flags, begin_ns, clock_now_ns());
}

/* The layer's own work after a wait is part of that wait, and none of the program's. */
static cl_int finish(cl_command_queue queue)
{
    uint64_t begin_ns = call_begin();
    cl_int status = after_collecting(below.clFinish(queue));

    call_end(begin_ns, "clFinish", PMUX_CALL_SYNCHRONIZES);
    return status;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    uint64_t begin_ns = call_begin();
    cl_int status = after_collecting(below.clWaitForEvents(count, events));

    call_end(begin_ns, "clWaitForEvents", PMUX_CALL_SYNCHRONIZES);
    return status;
}

static cl_int release_queue(cl_command_queue queue)
{
    return after_collecting(below.clReleaseCommandQueue(queue));
}

/* The layer's events would keep the context alive. */
static cl_int release_context(cl_context context)
{
    tracker_collect();
    return below.clReleaseContext(context);
}

/* Some programs never wait, and poll instead. */
static cl_int get_event_info(cl_event event, cl_event_info name, size_t size, void *value,
                             size_t *size_ret)
{
    cl_int status = below.clGetEventInfo(event, name, size, value, size_ret);

    if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
        *(cl_int *)value == CL_COMPLETE)
        tracker_collect();
    return status;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

    if (param_name == CL_LAYER_API_VERSION)
        return answer(&version, sizeof version, param_value_size, param_value,
                      param_value_size_ret);
#ifdef CL_LAYER_NAME
    if (param_name == CL_LAYER_NAME)
        return answer("pmux", sizeof "pmux", param_value_size, param_value, param_value_size_ret);
#endif
    return CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    static bool in_use;
    size_t count = sizeof table / sizeof(void *);

    /* A second loader in the process would have the layer call itself. */
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || in_use)
        return CL_INVALID_VALUE;
    in_use = true;
    count = num_entries < count ? num_entries : count;
    memcpy(&below, target_dispatch, count * sizeof(void *));
    table = below;
    if (channel_connect(OPENCL_CHANNEL)) {
        channel_send(&(struct message){.is.kind = MESSAGE_START});
        table.clCreateCommandQueue = create_queue;
        table.clCreateCommandQueueWithProperties = create_queue_with;
        table.clGetCommandQueueInfo = get_queue_info;
        table.clGetEventProfilingInfo = get_profiling_info;
        table.clGetEventInfo = get_event_info;
        table.clFinish = finish;
        table.clWaitForEvents = wait_for_events;
        table.clReleaseCommandQueue = release_queue;
        table.clReleaseContext = release_context;
        enqueue_install(&table);
        extensions_install(&table);
        memory_install(&table);
    }
    *num_entries_ret = (cl_uint)count;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
