/* Exact counts for each kernel. The range profiler runs for one launch at a time, and replays it as
 * often as the metrics need, restoring the GPU's memory in between. */
#include "backends/nvidia/inject/inject.h"

#include "backends/nvidia/protocol.h"
#include "lib/support/clock.h"
#include "lib/support/map.h"

#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More than the one that is expected, to notice work that another thread slipped in. */
enum { RANGE_LIMIT = 2 };

struct profiler {
    struct schedule schedule; /* without metrics on a device that is not counted */
    bool broken, started;
    CUcontext context;
    CUpti_RangeProfiler_Object *object;
    uint8_t *image;
    size_t image_size;
};

/* Held from before a launch until after it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct profiler profilers[ORDINAL_LIMIT];
static struct profiler *current;
static uint64_t current_key;
static struct arena memory;
static const char *all_metrics;
static regex_t wanted_kernels;
static bool filters_kernels;

int ranges_start(const char *metrics, const char *kernels, struct pmux_error *error)
{
    if (!(all_metrics = arena_strdup(&memory, metrics)))
        return fail_memory(error);
    filters_kernels =
        kernels[0] && regcomp(&wanted_kernels, kernels, REG_EXTENDED | REG_NOSUB) == 0;
    return 0;
}

static bool is_wanted(const char *symbol)
{
    char *name;
    bool wanted;

    if (!filters_kernels)
        return true;
    name = kernel_demangle(symbol);
    wanted = regexec(&wanted_kernels, name ? name : symbol, 0, NULL, 0) == 0;
    free(name);
    return wanted;
}

static int read_names(uint64_t key, struct schedule *schedule, struct pmux_error *error)
{
    char label[32], *list, *name;
    int length = snprintf(label, sizeof label, NVIDIA_METRICS_KEY, (unsigned long long)key);
    const char *entry = strstr(all_metrics, label);

    if (!entry)
        return 0;
    list = arena_strndup(&memory, entry + length, strcspn(entry + length, ";"));
    schedule->names = ARENA_NEW(&memory, const char *, MESSAGE_VALUE_LIMIT);
    if (!list || !schedule->names)
        return fail_memory(error);
    while (schedule->count < MESSAGE_VALUE_LIMIT && (name = strsep(&list, ",")))
        schedule->names[schedule->count++] = name;
    return 0;
}

static void disable(struct profiler *profiler)
{
    if (profiler->object)
        cupti.cuptiRangeProfilerDisable(
            &PARAMS(CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler->object));
    free(profiler->image);
    profiler->object = NULL;
    profiler->context = NULL;
    profiler->image = NULL;
}

static void give_up(struct profiler *profiler, const struct pmux_error *error)
{
    channel_warn("the range profiler has stopped, and later kernels have only timings: %s",
                 error->message);
    profiler->broken = true;
    disable(profiler);
}

void ranges_add_device(uint32_t ordinal)
{
    struct profiler *profiler = &profilers[ordinal];
    struct pmux_error error;
    const char *chip;

    pthread_mutex_lock(&lock);
    if (!profiler->schedule.names &&
        (read_names(device_key(ordinal), &profiler->schedule, &error) < 0 ||
         (profiler->schedule.count &&
          (cupti_chip_of(ordinal, &chip, &error) < 0 ||
           schedule_make(&profiler->schedule, CUPTI_PROFILER_TYPE_RANGE_PROFILER, chip, NULL,
                         &error) < 0))))
        give_up(profiler, &error);
    pthread_mutex_unlock(&lock);
}

void ranges_forget_context(CUcontext context)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < ORDINAL_LIMIT; i++)
        if (profilers[i].context == context)
            disable(&profilers[i]);
    pthread_mutex_unlock(&lock);
}

/* A device's counters serve one context at a time. */
static int enable(struct profiler *profiler, CUcontext context, struct pmux_error *error)
{
    CUpti_RangeProfiler_Enable_Params enabled =
        PARAMS(CUpti_RangeProfiler_Enable_Params, .ctx = context);
    CUpti_RangeProfiler_GetCounterDataSize_Params size =
        PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params,
               .pMetricNames = profiler->schedule.names, .numMetrics = profiler->schedule.count,
               .maxNumOfRanges = RANGE_LIMIT, .maxNumRangeTreeNodes = RANGE_LIMIT);
    int rc;

    disable(profiler);
    if ((rc = CUPTI(error, cuptiRangeProfilerEnable, &enabled)) < 0)
        return rc;
    profiler->context = context;
    size.pRangeProfilerObject = profiler->object = enabled.pRangeProfilerObject;
    if ((rc = CUPTI(error, cuptiRangeProfilerGetCounterDataSize, &size)) < 0)
        return rc;
    profiler->image_size = size.counterDataSize;
    profiler->image = calloc(1, profiler->image_size);
    return profiler->image ? 0 : fail_memory(error);
}

static int start(struct profiler *profiler, CUcontext context, struct pmux_error *error)
{
    int rc = profiler->context == context ? 0 : enable(profiler, context, error);

    if (rc == 0)
        rc = CUPTI(error, cuptiRangeProfilerCounterDataImageInitialize,
                   &PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                           .pRangeProfilerObject = profiler->object,
                           .counterDataSize = profiler->image_size,
                           .pCounterData = profiler->image));
    if (rc == 0)
        rc = CUPTI(error, cuptiRangeProfilerSetConfig,
                   &PARAMS(CUpti_RangeProfiler_SetConfig_Params,
                           .pRangeProfilerObject = profiler->object,
                           .configSize = profiler->schedule.image_size,
                           .pConfig = profiler->schedule.image,
                           .counterDataImageSize = profiler->image_size,
                           .pCounterDataImage = profiler->image, .range = CUPTI_AutoRange,
                           .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = RANGE_LIMIT,
                           .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1));
    if (rc == 0)
        rc = CUPTI(
            error, cuptiRangeProfilerStart,
            &PARAMS(CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler->object));
    return rc;
}

/* Returns the number of values: none unless the launch was the one range. */
static int stop(struct profiler *profiler, double *values, struct pmux_error *error)
{
    CUpti_RangeProfiler_Stop_Params stopped =
        PARAMS(CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler->object);
    CUpti_RangeProfiler_GetCounterDataInfo_Params info =
        PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params, .pCounterDataImage = profiler->image,
               .counterDataImageSize = profiler->image_size);
    int rc = CUPTI(error, cuptiRangeProfilerStop, &stopped);

    if (rc == 0)
        rc = CUPTI(error, cuptiRangeProfilerDecodeData,
                   &PARAMS(CUpti_RangeProfiler_DecodeData_Params,
                           .pRangeProfilerObject = profiler->object));
    if (rc == 0)
        rc = CUPTI(error, cuptiRangeProfilerGetCounterDataInfo, &info);
    if (rc < 0 || info.numTotalRanges != 1)
        return rc;
    rc = schedule_evaluate(&profiler->schedule, profiler->image, profiler->image_size, 0, values,
                           error);
    return rc < 0 ? rc : (int)profiler->schedule.count;
}

bool ranges_before_launch(const CUpti_CallbackData *call)
{
    struct pmux_error error;
    uint32_t ordinal;

    if (!call->symbolName || cupti.cuptiGetDeviceId(call->context, &ordinal) != CUPTI_SUCCESS ||
        !device_key(ordinal))
        return false;
    pthread_mutex_lock(&lock);
    current = &profilers[ordinal];
    current_key = device_key(ordinal);
    if (current->schedule.count && !current->broken && is_wanted(call->symbolName)) {
        current->started = start(current, call->context, &error) == 0;
        if (!current->started)
            give_up(current, &error);
    }
    return true;
}

/* A launch without values is sent too, since dispatches are matched by their order. */
void ranges_after_launch(const CUpti_CallbackData *call, bool launched)
{
    double values[MESSAGE_VALUE_LIMIT];
    struct pmux_error error;
    int count = current->started ? stop(current, values, &error) : 0;
    uint64_t now = clock_now_ns();

    if (count < 0)
        give_up(current, &error);
    else if (count == 0 && current->started && launched)
        channel_warn("the range profiler could not count some launches apart from other work");
    current->started = false;
    if (launched)
        channel_send(&(struct message){.is = {.kind = MESSAGE_DISPATCH,
                                              .value_count = count < 0 ? 0 : (uint32_t)count,
                                              .device = current_key,
                                              .begin_ns = now,
                                              .end_ns = now},
                                       .name = call->symbolName,
                                       .values = values});
    pthread_mutex_unlock(&lock);
}
