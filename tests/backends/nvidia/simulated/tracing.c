/* Callbacks and activity records. Records stay in their buffer until it is full or flushed, and a
 * buffer with an unfinished record until the flush is forced. The last client to register gets
 * them. */
#include "tests/backends/nvidia/simulated/gpu.h"

#include <pthread.h>
#include <string.h>

/* Each takes the room of the largest. */
union record {
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
};

static CUpti_CallbackFunc callback;
static bool wants_context, wants_calls[CUPTI_DRIVER_TRACE_CBID_SIZE],
    kinds[CUPTI_ACTIVITY_KIND_COUNT];
static bool has_own_clock, has_unfinished;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *buffer;
static size_t size, filled, dropped;
static uint32_t correlation;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function,
                           void *context)
{
    (void)context;
    if (callback || simulated_flag("busy"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    callback = function;
    *subscriber = (CUpti_SubscriberHandle)&callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (subscriber != (CUpti_SubscriberHandle)&callback)
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        wants_context = enable;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE)
        wants_calls[id] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *ordinal)
{
    *ordinal = 0;
    return context ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_CONTEXT;
}

void tracing_announce_context(void)
{
    if (wants_context)
        callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                 &(CUpti_ResourceData){.context = (CUcontext)&lock});
}

void tracing_call(CUpti_CallbackId id, CUpti_ApiCallbackSite site, const char *symbol,
                  const void *parameters)
{
    static uint64_t carried;
    CUresult result = CUDA_SUCCESS;

    correlation += site == CUPTI_API_ENTER;
    if (wants_calls[id])
        callback(
            NULL, CUPTI_CB_DOMAIN_DRIVER_API, id,
            &(CUpti_CallbackData){.callbackSite = site,
                                  .functionReturnValue = site == CUPTI_API_EXIT ? &result : NULL,
                                  .functionParams = parameters,
                                  .symbolName = symbol,
                                  .context = (CUcontext)&lock,
                                  .correlationData = &carried,
                                  .correlationId = correlation});
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock)
{
    /* It must come before any activity is enabled. */
    has_own_clock = clock && !kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    request_buffer = request;
    complete_buffer = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    kinds[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    kinds[kind] = false;
    return CUPTI_SUCCESS;
}

static void hand_back(void)
{
    if (buffer)
        complete_buffer(NULL, 0, buffer, size, filled);
    buffer = NULL;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    pthread_mutex_lock(&lock);
    if (!has_unfinished || flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
        hand_back();
    pthread_mutex_unlock(&lock);
    return complete_buffer ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

void tracing_record(struct work work)
{
    uint64_t shift = has_own_clock ? 0 : UINT64_C(1) << 60;
    union record record = {.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                      .start = work.begin_ns + shift,
                                      .end = work.end_ns + shift,
                                      .correlationId = correlation,
                                      .name = work_models[work.kind].symbol}};
    size_t limit;

    if (work.kind == WORK_COPY)
        record.copy = (CUpti_ActivityMemcpy5){.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                              .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                              .bytes = 4096,
                                              .start = work.begin_ns + shift,
                                              .end = work.end_ns + shift,
                                              .correlationId = correlation};
    if (!kinds[record.kernel.kind] || !request_buffer)
        return;
    simulated_log("record");
    pthread_mutex_lock(&lock);
    has_unfinished |= !work.end_ns;
    if (filled + sizeof record > size)
        hand_back();
    if (!buffer) {
        request_buffer(&buffer, &size, &limit);
        filled = 0;
    }
    if (simulated_flag("drop") && correlation % 2 == 0) {
        dropped++;
    } else {
        memcpy(buffer + filled, &record, sizeof record);
        filled += sizeof record;
    }
    pthread_mutex_unlock(&lock);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *start, size_t length, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : start;

    *record = (CUpti_Activity *)next;
    return next < start + length ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
    (void)context, (void)stream;
    *count = dropped;
    dropped = 0;
    return CUPTI_SUCCESS;
}
