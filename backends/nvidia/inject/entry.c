/* The driver's entry point, and the callbacks that CUPTI makes around its calls. */
#include "backends/nvidia/inject/inject.h"

#include "backends/nvidia/driver.h"
#include "backends/nvidia/protocol.h"
#include "lib/gpu_names/marks.h"
#include "lib/support/array.h"
#include "lib/support/clock.h"
#include "lib/support/name.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <stdlib.h>

enum call { CALL_OTHER, CALL_KERNEL, CALL_OTHER_WORK, CALL_BEGIN_CAPTURE, CALL_END_CAPTURE };

/* Above the headers' count, so that the calls of a newer driver are found too. */
enum { CALLBACK_LIMIT = 2048 };

static struct function {
    const char *name;
    enum call kind;
    uint32_t marks;
} functions[CALLBACK_LIMIT];

static _Atomic uint64_t keys[ORDINAL_LIMIT];
static atomic_int contexts[ORDINAL_LIMIT];
static atomic_bool has_device, has_window;
static bool profiles_ranges, is_sampled;

/* While streams are captured into a graph, a launch may run nothing and must not be waited for. */
static atomic_int captures;

uint64_t device_key(uint32_t ordinal)
{
    return ordinal < ORDINAL_LIMIT ? keys[ordinal] : 0;
}

/* Sampling begins when the process has both a device and the window, whichever comes second. */
static void announce(struct message message, bool starts_sampling)
{
    if (!is_sampled || !starts_sampling) {
        channel_send(&message);
        return;
    }
    message.is.begin_ns = clock_now_ns();
    channel_send_and_wait(&message);
}

void announce_window(void)
{
    if (!atomic_exchange(&has_window, true))
        announce((struct message){.is.kind = MESSAGE_WINDOW}, has_device);
}

static void add_context(CUcontext context)
{
    struct gpu_identity identity;
    struct pmux_error error;
    uint32_t ordinal;

    if (CUPTI(&error, cuptiGetDeviceId, context, &ordinal) < 0 ||
        driver_identify((int)ordinal, &identity, &error) < 0) {
        channel_warn("a GPU is left out: %s", error.message);
        return;
    }
    if (ordinal >= ORDINAL_LIMIT)
        return;
    contexts[ordinal]++;
    if (keys[ordinal])
        return;
    has_device = true;
    announce((struct message){.is = {.kind = MESSAGE_DEVICE, .device = identity.key},
                              .name = identity.name,
                              .detail = identity.id},
             has_window);
    keys[ordinal] = identity.key;
    if (profiles_ranges)
        ranges_add_device(ordinal);
    else
        activity_flush_at_exit();
}

/* A device's last context takes its memory with it. */
static void drop_context(CUcontext context)
{
    uint32_t ordinal;

    ranges_forget_context(context);
    if (!profiles_ranges && cupti.cuptiGetDeviceId(context, &ordinal) == CUPTI_SUCCESS &&
        device_key(ordinal) && --contexts[ordinal] == 0)
        channel_freed_all(device_key(ordinal));
}

static bool starts_work(const struct function *function)
{
    return function->kind == CALL_KERNEL || function->kind == CALL_OTHER_WORK;
}

static uint64_t number_launch(const struct function *function, CUcontext context)
{
    uint32_t ordinal;

    if (function->kind != CALL_KERNEL || captures || !channel_numbers_launches() ||
        cupti.cuptiGetDeviceId(context, &ordinal) != CUPTI_SUCCESS)
        return 0;
    return channel_count_launch(device_key(ordinal));
}

/* What it leaves for after the call is the time, or 0 if the call is not followed. */
static void before_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const struct function *function = &functions[id];
    const char *region = channel_current_region();
    uint64_t number = number_launch(function, call->context), now_ns = clock_now_ns();

    if (!channel_window_is_open(now_ns, region))
        now_ns = 0;
    if (profiles_ranges) {
        *call->correlationData =
            now_ns && function->kind == CALL_KERNEL && !captures && ranges_before_launch(call);
        return;
    }
    *call->correlationData = now_ns;
    if (!starts_work(function))
        return;
    if (now_ns)
        activity_need();
    launch_begin(call->correlationId,
                 &(struct launch){.tid = channel_thread_id(),
                                  .begin_ns = now_ns,
                                  .number = number,
                                  .function = function->name,
                                  .region = region ? region : nvtx_current_path()});
}

static void after_traced_call(CUpti_CallbackId id, const CUpti_CallbackData *call, bool succeeded)
{
    const struct function *function = &functions[id];
    uint64_t begin_ns = *call->correlationData;

    if (begin_ns && succeeded && starts_work(function) && !captures)
        launch_end(call->correlationId, function->kind == CALL_KERNEL);
    if (begin_ns && function->marks)
        channel_send_call(function->name, function->marks, begin_ns, clock_now_ns());
    if (succeeded && function->marks & PMUX_CALL_ALLOCATES && !captures)
        memory_follow(id, call);
}

static void after_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    bool succeeded = *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS;

    if (functions[id].kind == CALL_BEGIN_CAPTURE && succeeded)
        captures++;
    else if (functions[id].kind == CALL_END_CAPTURE && captures > 0)
        captures--;
    else if (!profiles_ranges)
        after_traced_call(id, call, succeeded);
    else if (*call->correlationData)
        ranges_after_launch(call, succeeded);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    const CUpti_ResourceData *resource = data;
    const CUpti_CallbackData *call = data;
    int saved = errno;

    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        add_context(resource->context);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE &&
             id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        drop_context(resource->context);
    else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CALLBACK_LIMIT)
        (call->callbackSite == CUPTI_API_ENTER ? before_call : after_call)(id, call);
    errno = saved;
}

static enum call kind_of_call(const char *name)
{
    static const struct {
        const char *pattern;
        enum call kind;
    } kinds[] = {
        {"cuLaunchHostFunc*", CALL_OTHER},        {"cuLaunch*", CALL_KERNEL},
        {"cuGraphLaunch*", CALL_OTHER_WORK},      {"cuMemcpy*", CALL_OTHER_WORK},
        {"cuMemset*", CALL_OTHER_WORK},           {"cuStreamBeginCapture*", CALL_BEGIN_CAPTURE},
        {"cuStreamEndCapture*", CALL_END_CAPTURE}};

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, name, 0) == 0)
            return kinds[i].kind;
    return CALL_OTHER;
}

static int subscribe(struct pmux_error *error)
{
    CUpti_SubscriberHandle subscriber;
    int rc = CUPTI(error, cuptiSubscribe, &subscriber, on_callback, NULL);

    if (rc == 0)
        rc = CUPTI(error, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                   CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
    if (rc == 0)
        rc = CUPTI(error, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                   CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    for (uint32_t id = 1; id < CALLBACK_LIMIT && rc == 0; id++) {
        const char *name = NULL;

        if (cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS ||
            !name)
            continue;
        functions[id] = (struct function){name, kind_of_call(name), marks_of_call(name)};
        if (functions[id].kind != CALL_OTHER || functions[id].marks)
            rc = CUPTI(error, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    return rc;
}

/* The driver calls this from cuInit. */
PMUX_EXPORT int InitializeInjection(void);
int InitializeInjection(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    const char *metrics = or_empty(secure_getenv(NVIDIA_METRICS));
    struct pmux_error error;
    int rc;

    if (atomic_flag_test_and_set(&started) || !channel_connect(NVIDIA_CHANNEL))
        return 1;
    channel_send(&(struct message){.is.kind = MESSAGE_START});
    is_sampled = or_empty(secure_getenv(NVIDIA_SAMPLES))[0] != '\0';
    profiles_ranges = metrics[0] != '\0';
    if ((rc = cupti_load(&error)) == 0 && profiles_ranges)
        rc = ranges_start(metrics, or_empty(secure_getenv(NVIDIA_KERNELS)), &error);
    if (rc == 0 && (rc = subscribe(&error)) == 0 && !profiles_ranges)
        rc = activity_start(&error);
    if (rc == 0)
        return 1;
    fail(&error, rc, "a process that uses CUDA is left out: %s", error.message);
    if (profiles_ranges)
        channel_warn("%s", error.message);
    else
        channel_tell_unseen(error.message);
    return 1;
}
