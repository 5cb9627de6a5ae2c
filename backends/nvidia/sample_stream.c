#include "backends/nvidia/sample_stream.h"

#include "lib/support/clock.h"

#include <stdlib.h>

enum {
    HARDWARE_BUFFER_SIZE = 256 << 20,
    FIRST_TIMED_CAPABILITY = 86 /* before it, the interval is in cycles of a clock near 1 GHz */
};

int stream_open(struct sample_stream *stream, const struct gpu *gpu, const struct pmux_group *group,
                struct pmux_error *error)
{
    const char **names = calloc(group->counter_count, sizeof *names);

    *stream = (struct sample_stream){.gpu = gpu,
                                     .schedule = {.names = names, .count = group->counter_count}};
    if (!names)
        return fail_memory(error);
    for (uint32_t i = 0; i < group->counter_count; i++)
        names[i] = group->counters[i]->encoding;
    return schedule_make(&stream->schedule, CUPTI_PROFILER_TYPE_PM_SAMPLING, gpu->chip->name,
                         gpu->availability, error);
}

int stream_stop(struct sample_stream *stream, struct pmux_error *error)
{
    if (!stream->is_running)
        return 0;
    stream->is_running = false;
    return CUPTI(error, cuptiPmSamplingStop,
                 &PARAMS(CUpti_PmSampling_Stop_Params, .pPmSamplingObject = stream->object));
}

static void disable(struct sample_stream *stream)
{
    struct pmux_error ignored;

    stream_stop(stream, &ignored);
    if (stream->object)
        cupti.cuptiPmSamplingDisable(
            &PARAMS(CUpti_PmSampling_Disable_Params, .pPmSamplingObject = stream->object));
    free(stream->image);
    stream->object = NULL;
    stream->image = NULL;
}

void stream_close(struct sample_stream *stream)
{
    disable(stream);
    schedule_free(&stream->schedule);
    free(stream->schedule.names);
    *stream = (struct sample_stream){0};
}

static int configure(struct sample_stream *stream, struct pmux_error *error)
{
    const struct schedule *schedule = &stream->schedule;
    CUpti_PmSampling_GetCounterDataSize_Params size =
        PARAMS(CUpti_PmSampling_GetCounterDataSize_Params, .pPmSamplingObject = stream->object,
               .pMetricNames = schedule->names, .numMetrics = schedule->count,
               .maxSamples = IMAGE_SAMPLES);
    int rc = CUPTI(error, cuptiPmSamplingSetConfig,
                   &PARAMS(CUpti_PmSampling_SetConfig_Params, .pPmSamplingObject = stream->object,
                           .configSize = schedule->image_size, .pConfig = schedule->image,
                           .hardwareBufferSize = HARDWARE_BUFFER_SIZE,
                           .samplingInterval = stream->interval_ns,
                           .triggerMode = stream->gpu->identity.capability < FIRST_TIMED_CAPABILITY
                                              ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                              : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL));

    if (rc < 0 || (rc = CUPTI(error, cuptiPmSamplingGetCounterDataSize, &size)) < 0)
        return rc;
    stream->image_size = size.counterDataSize;
    stream->image = calloc(1, stream->image_size);
    return stream->image ? 0 : fail_memory(error);
}

/* Some releases of CUPTI cannot decode after a second configuration of one object. */
int stream_start(struct sample_stream *stream, uint64_t interval_ns, struct pmux_error *error)
{
    CUpti_PmSampling_Enable_Params enabled =
        PARAMS(CUpti_PmSampling_Enable_Params, .deviceIndex = stream->gpu->ordinal);
    int rc;

    disable(stream);
    stream->interval_ns = interval_ns;
    if ((rc = CUPTI(error, cuptiPmSamplingEnable, &enabled)) < 0)
        return rc;
    stream->object = enabled.pPmSamplingObject;
    if ((rc = configure(stream, error)) == 0)
        rc = CUPTI(error, cuptiPmSamplingStart,
                   &PARAMS(CUpti_PmSampling_Start_Params, .pPmSamplingObject = stream->object));
    stream->is_running = rc == 0;
    return rc;
}

/* The quickest of a few tries was not preempted. */
static int clock_offset(uint64_t *offset, struct pmux_error *error)
{
    uint64_t quickest = UINT64_MAX, theirs;
    int rc = 0;

    for (int i = 0; i < 5 && rc == 0; i++) {
        uint64_t before = clock_now_ns(), taken;

        rc = CUPTI(error, cuptiGetTimestamp, &theirs);
        if (rc == 0 && (taken = clock_now_ns() - before) < quickest) {
            quickest = taken;
            *offset = before + taken / 2 - theirs;
        }
    }
    return rc;
}

int stream_decode(struct sample_stream *stream, struct batch *batch, struct pmux_error *error)
{
    CUpti_PmSampling_DecodeData_Params decode =
        PARAMS(CUpti_PmSampling_DecodeData_Params, .pPmSamplingObject = stream->object,
               .pCounterDataImage = stream->image, .counterDataImageSize = stream->image_size);
    CUpti_PmSampling_GetCounterDataInfo_Params info =
        PARAMS(CUpti_PmSampling_GetCounterDataInfo_Params, .pCounterDataImage = stream->image,
               .counterDataImageSize = stream->image_size);
    int rc = CUPTI(error, cuptiPmSamplingCounterDataImageInitialize,
                   &PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params,
                           .pPmSamplingObject = stream->object,
                           .counterDataSize = stream->image_size, .pCounterData = stream->image));
    CUptiResult result;

    *batch = (struct batch){0};
    if (rc < 0)
        return rc;
    result = cupti.cuptiPmSamplingDecodeData(&decode);
    if (result != CUPTI_ERROR_OUT_OF_MEMORY &&
        (rc = cupti_check(result, "cuptiPmSamplingDecodeData", error)) < 0)
        return rc;
    if ((rc = clock_offset(&stream->clock_offset, error)) < 0 ||
        (rc = CUPTI(error, cuptiPmSamplingGetCounterDataInfo, &info)) < 0)
        return rc;
    batch->count = info.numCompletedSamples;
    batch->overflowed = decode.overflow || result == CUPTI_ERROR_OUT_OF_MEMORY;
    batch->was_cut =
        batch->overflowed || batch->count + 1 >= IMAGE_SAMPLES ||
        decode.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
    return 0;
}

int stream_read(const struct sample_stream *stream, size_t index, struct period *period,
                double *values, struct pmux_error *error)
{
    CUpti_PmSampling_CounterData_GetSampleInfo_Params sample =
        PARAMS(CUpti_PmSampling_CounterData_GetSampleInfo_Params,
               .pPmSamplingObject = stream->object, .pCounterDataImage = stream->image,
               .counterDataImageSize = stream->image_size, .sampleIndex = index);
    int rc = CUPTI(error, cuptiPmSamplingCounterDataGetSampleInfo, &sample);

    /* The first sample, and one after a gap, reach back to no real beginning. */
    if (rc < 0 || sample.endTimestamp - sample.startTimestamp > 16 * stream->interval_ns)
        return rc;
    *period = (struct period){sample.startTimestamp + stream->clock_offset,
                              sample.endTimestamp + stream->clock_offset};
    rc = schedule_evaluate(&stream->schedule, stream->image, stream->image_size, index, values,
                           error);
    return rc < 0 ? rc : 1;
}
