/* PM sampling and the range profiler. */
#include "lib/support/clock.h"
#include "tests/backends/nvidia/simulated/gpu.h"

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* CUPTI's own clock is not CLOCK_MONOTONIC. */
static const uint64_t CLOCK_SHIFT = UINT64_C(1) << 60;
enum { WORK_LIMIT = 4096, LATENCY_NS = 20000000 };

enum state { COLD, INITIALIZED, ENABLED, CONFIGURED, STARTED };

struct image {
    bool is_initialized;
    size_t count;
    struct sample {
        uint64_t begin_ns, end_ns;
        double done[WORK_KIND_COUNT]; /* how many works of each kind fell in it */
    } samples[];
};

static enum state state;
static uint64_t interval_ns, sampled_ns, stopped_ns;
static struct image *range_image;
static int range_kind = -1;

/* Defines a call that is allowed from state `from` up, and leads to `to`, unless that is COLD. */
#define CALL(name, type, from, to, ...)                                                            \
    CUptiResult name(type *params)                                                                 \
    {                                                                                              \
        if (params->structSize != type##_STRUCT_SIZE || params->pPriv)                             \
            return CUPTI_ERROR_INVALID_PARAMETER;                                                  \
        if (state < (from))                                                                        \
            return CUPTI_ERROR_INVALID_OPERATION;                                                  \
        if ((to) == ENABLED && simulated_flag("restricted"))                                       \
            return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;                                            \
        __VA_ARGS__;                                                                               \
        state = (to) != COLD ? (to) : state;                                                       \
        return CUPTI_SUCCESS;                                                                      \
    }
#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    return CUPTI_ERROR_INVALID_PARAMETER

static size_t image_size(size_t samples)
{
    return sizeof(struct image) + samples * sizeof(struct sample);
}

CUptiResult cuptiGetTimestamp(uint64_t *ns)
{
    *ns = clock_now_ns() + CLOCK_SHIFT;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *params)
{
    static __typeof__(cuptiProfilerHostInitialize) *real;

    real = real ? real : dlsym(dlopen("libcupti.so", RTLD_NOW), "cuptiProfilerHostInitialize");
    params->pCounterAvailabilityImage = NULL;
    return real(params);
}

static size_t count_passes(const uint8_t *config, size_t size)
{
    __typeof__(cuptiProfilerHostGetNumOfPasses) *real =
        dlsym(dlopen("libcupti.so", RTLD_NOW), "cuptiProfilerHostGetNumOfPasses");
    CUpti_Profiler_Host_GetNumOfPasses_Params params = {
        CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE, NULL, size, (uint8_t *)config, 0};

    return real(&params) == CUPTI_SUCCESS ? params.numOfPasses : 0;
}

static void decode(struct image *image, size_t size, CUpti_PmSampling_DecodeStopReason *reason)
{
    static struct work works[WORK_LIMIT];
    uint64_t until_ns = state == STARTED ? clock_now_ns() - LATENCY_NS : stopped_ns;
    FILE *timeline = fopen("timeline", "r");
    size_t count = timeline ? fread(works, sizeof *works, WORK_LIMIT, timeline) : 0;

    *reason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS;
    for (; sampled_ns + interval_ns <= until_ns; sampled_ns += interval_ns) {
        struct sample sample = {sampled_ns, sampled_ns + interval_ns, {0}};

        if (image_size(image->count + 1) > size) {
            /* The hardware's buffer is emptied all the same. */
            *reason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
            sampled_ns = until_ns;
            break;
        }
        for (const struct work *work = works; work < works + count; work++) {
            uint64_t from = work->begin_ns > sample.begin_ns ? work->begin_ns : sample.begin_ns;
            uint64_t to = work->end_ns < sample.end_ns ? work->end_ns : sample.end_ns;

            if (to > from)
                sample.done[work->kind] += (double)(to - from) / (double)work_models[work->kind].ns;
        }
        image->samples[image->count++] = sample;
    }
    if (timeline)
        fclose(timeline);
}

static double value_of(const struct sample *sample, const char *name)
{
    double sum = 0;

    for (int kind = 0; kind < WORK_KIND_COUNT; kind++) {
        const struct work_model *model = &work_models[kind];
        double done = sample->done[kind];

        if (done == 0)
            continue;

        double share = done * (double)model->ns / (double)(sample->end_ns - sample->begin_ns);

#define IS(pattern) (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
        sum += IS("dram__bytes*read.sum")                     ? done * model->read_bytes
               : IS("sm?(sp)__inst_executed?(_realtime).sum") ? done * model->instructions
               : IS("*@(dram|memory)_*pct*")                  ? share * model->dram_percent
               : IS("sm__@(inst_executed_realtime|throughput|issue_active).*pct*")
                   ? share * model->issue_percent
               : IS("sm__cycles_active.*pct*") ? share * 95
               : IS("*pct*")                   ? share
                                               : done * 1000;
    }
    return sum;
}

void counters_see(enum work_kind kind)
{
    if (state == STARTED && range_image && kind != WORK_COPY) {
        range_kind = (int)kind;
        simulated_log("range");
    }
}

static void decode_range(void)
{
    struct sample *sample = range_image->samples;

    if (range_kind < 0)
        return;
    *sample = (struct sample){.end_ns = work_models[range_kind].ns};
    sample->done[range_kind] = 1;
    range_image->count++;
    range_kind = -1;
}

static void mark_sampling(bool is_on)
{
    FILE *mark = is_on ? fopen("sampling", "w") : NULL;

    if (mark)
        fclose(mark);
    else
        remove("sampling");
}

/* Evaluating takes the host's time, and the hardware does not wait. */
static void spend_host_time(void)
{
    static bool has_stalled;

    if (simulated_flag("slow_decode"))
        usleep(2000);
    if (simulated_flag("stall") && !has_stalled)
        usleep(700000);
    has_stalled = true;
}

#define IMAGE(member) ((struct image *)params->member)

// clang-format off
CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, COLD, COLD,
     state = state ? state : INITIALIZED)
CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, INITIALIZED, COLD,
     params->pChipName = getenv("SIMULATED_CHIP") ? getenv("SIMULATED_CHIP") : "GH100")
CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params, COLD,
     COLD, REQUIRE(params->rangeIndex < IMAGE(pCounterDataImage)->count);
     spend_host_time();
     for (size_t i = 0; i < params->numMetrics; i++)
         params->pMetricValues[i] = value_of(
             &IMAGE(pCounterDataImage)->samples[params->rangeIndex], params->ppMetricNames[i]))

CALL(cuptiPmSamplingGetCounterAvailability, CUpti_PmSampling_GetCounterAvailability_Params,
     INITIALIZED, COLD,
     if (simulated_flag("restricted")) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
     params->counterAvailabilityImageSize = 8)
CALL(cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params, INITIALIZED, ENABLED,
     REQUIRE(state == INITIALIZED); params->pPmSamplingObject = (void *)&state)
CALL(cuptiPmSamplingSetConfig, CUpti_PmSampling_SetConfig_Params, ENABLED, CONFIGURED,
     REQUIRE(count_passes(params->pConfig, params->configSize) == 1 && params->hardwareBufferSize);
     interval_ns = params->samplingInterval)
CALL(cuptiPmSamplingGetCounterDataSize, CUpti_PmSampling_GetCounterDataSize_Params, ENABLED, COLD,
     params->counterDataSize = image_size(params->maxSamples))
CALL(cuptiPmSamplingCounterDataImageInitialize, CUpti_PmSampling_CounterDataImage_Initialize_Params,
     ENABLED, COLD, *IMAGE(pCounterData) = (struct image){.is_initialized = true})
CALL(cuptiPmSamplingStart, CUpti_PmSampling_Start_Params, CONFIGURED, STARTED,
     mark_sampling(true); simulated_log("sample"); sampled_ns = clock_now_ns())
CALL(cuptiPmSamplingStop, CUpti_PmSampling_Stop_Params, STARTED, CONFIGURED,
     mark_sampling(false); stopped_ns = clock_now_ns() + interval_ns)
CALL(cuptiPmSamplingDecodeData, CUpti_PmSampling_DecodeData_Params, CONFIGURED, COLD,
     REQUIRE(IMAGE(pCounterDataImage)->is_initialized);
     decode(IMAGE(pCounterDataImage), params->counterDataImageSize, &params->decodeStopReason))
CALL(cuptiPmSamplingGetCounterDataInfo, CUpti_PmSampling_GetCounterDataInfo_Params, COLD, COLD,
     params->numCompletedSamples = IMAGE(pCounterDataImage)->count)
CALL(cuptiPmSamplingCounterDataGetSampleInfo, CUpti_PmSampling_CounterData_GetSampleInfo_Params,
     COLD, COLD, const struct sample *at = &IMAGE(pCounterDataImage)->samples[params->sampleIndex];
     params->startTimestamp = at->begin_ns + CLOCK_SHIFT;
     params->endTimestamp = at->end_ns + CLOCK_SHIFT)
CALL(cuptiPmSamplingDisable, CUpti_PmSampling_Disable_Params, ENABLED, INITIALIZED,
     REQUIRE(state != STARTED))

CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, INITIALIZED, ENABLED,
     REQUIRE(params->ctx && state == INITIALIZED); params->pRangeProfilerObject = (void *)&state)
CALL(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params, ENABLED,
     COLD, params->counterDataSize = image_size(params->maxNumOfRanges))
CALL(cuptiRangeProfilerCounterDataImageInitialize,
     CUpti_RangeProfiler_CounterDataImage_Initialize_Params, ENABLED, COLD,
     *IMAGE(pCounterData) = (struct image){.is_initialized = true})
CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, ENABLED, CONFIGURED,
     REQUIRE(IMAGE(pCounterDataImage)->is_initialized && params->range == CUPTI_AutoRange);
     REQUIRE(params->replayMode == CUPTI_KernelReplay ||
             count_passes(params->pConfig, params->configSize) == 1);
     range_image = IMAGE(pCounterDataImage))
CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, CONFIGURED, STARTED,
     REQUIRE(state != STARTED))
CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, STARTED, CONFIGURED,
     params->isAllPassSubmitted = 1)
CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params, CONFIGURED, COLD,
     decode_range())
CALL(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params, COLD,
     COLD, params->numTotalRanges = IMAGE(pCounterDataImage)->count)
CALL(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, ENABLED, INITIALIZED,
     range_image = NULL)
// clang-format on
