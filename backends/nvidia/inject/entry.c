/* The driver's entry point, and the callbacks that CUPTI makes around its calls. */
#include "backends/nvidia/inject/inject.h"

#include "backends/nvidia/driver.h"
#include "backends/nvidia/protocol.h"
#include "lib/support/array.h"
#include "lib/support/name.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <stdlib.h>

enum call { CALL_IGNORED, CALL_KERNEL, CALL_OTHER_WORK, CALL_BEGIN_CAPTURE, CALL_END_CAPTURE };

/* Above the headers' count, so that the calls of a newer driver are found too. */
enum { CALLBACK_LIMIT = 2048 };

static unsigned char calls[CALLBACK_LIMIT];
static _Atomic uint64_t keys[ORDINAL_LIMIT];
static bool profiles_ranges;

/* While streams are captured into a graph, a launch may run nothing and must not be waited for. */
static atomic_int captures;

uint64_t device_key(uint32_t ordinal)
{
    return ordinal < ORDINAL_LIMIT ? keys[ordinal] : 0;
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
    if (ordinal >= ORDINAL_LIMIT || keys[ordinal])
        return;
    channel_send_and_wait(&(struct message){.is = {.kind = MESSAGE_DEVICE, .device = identity.key},
                                            .name = identity.name,
                                            .detail = identity.id});
    keys[ordinal] = identity.key;
    if (profiles_ranges)
        ranges_add_device(ordinal);
    else
        activity_flush_at_exit();
}

static void before_call(enum call kind, const CUpti_CallbackData *call)
{
    if (!profiles_ranges && (kind == CALL_KERNEL || kind == CALL_OTHER_WORK))
        activity_note_call(call->correlationId);
    *call->correlationData =
        kind == CALL_KERNEL && !captures && (!profiles_ranges || ranges_before_launch(call));
}

static void after_call(enum call kind, const CUpti_CallbackData *call)
{
    CUresult result = *(const CUresult *)call->functionReturnValue;

    if (kind == CALL_BEGIN_CAPTURE && result == CUDA_SUCCESS)
        captures++;
    else if (kind == CALL_END_CAPTURE && captures > 0)
        captures--;
    else if (*call->correlationData && profiles_ranges)
        ranges_after_launch(call, result == CUDA_SUCCESS);
    else if (*call->correlationData && result == CUDA_SUCCESS)
        channel_owe(1);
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
        ranges_forget_context(resource->context);
    else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CALLBACK_LIMIT)
        (call->callbackSite == CUPTI_API_ENTER ? before_call : after_call)(calls[id], call);
    errno = saved;
}

static enum call kind_of_call(const char *name)
{
    static const struct {
        const char *pattern;
        enum call kind;
    } kinds[] = {
        {"cuLaunchHostFunc*", CALL_IGNORED},      {"cuLaunch*", CALL_KERNEL},
        {"cuGraphLaunch*", CALL_OTHER_WORK},      {"cuMemcpy*", CALL_OTHER_WORK},
        {"cuMemset*", CALL_OTHER_WORK},           {"cuStreamBeginCapture*", CALL_BEGIN_CAPTURE},
        {"cuStreamEndCapture*", CALL_END_CAPTURE}};

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, name, 0) == 0)
            return kinds[i].kind;
    return CALL_IGNORED;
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

        if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
            (calls[id] = (unsigned char)kind_of_call(or_empty(name))))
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
    int rc = 0;

    if (atomic_flag_test_and_set(&started) || !channel_connect(NVIDIA_CHANNEL))
        return 1;
    profiles_ranges = metrics[0] != '\0';
    if (profiles_ranges)
        rc = ranges_start(metrics, or_empty(secure_getenv(NVIDIA_KERNELS)), &error);
    if (rc == 0 && (rc = subscribe(&error)) == 0 && !profiles_ranges)
        rc = activity_start(&error);
    if (rc < 0)
        channel_warn("a process that uses CUDA is left out: %s", error.message);
    return 1;
}
