#include "backends/nvidia/sampler.h"

#include "backends/nvidia/attribution.h"
#include "lib/channel/thread.h"
#include "lib/support/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    HARDWARE_BUFFER_SIZE = 256 << 20,
    IMAGE_SAMPLES = 1024,
    DECODE_MS = 50,
    /* Samples that are kept for records which come late: 13 s at the usual interval. */
    KEPT_SAMPLES = 1 << 17,
    FIRST_TIMED_CAPABILITY = 86 /* before it, the interval is in cycles of a clock near 1 GHz */
};

struct waiting {
    struct activity activity;
    bool given; /* to the ledger; it stays while it shares samples with later work */
};

struct sampler {
    struct nvidia *self;
    const struct gpu *gpu;
    pthread_mutex_t *lock;
    pthread_t thread;
    _Atomic uint32_t stopping;

    /* The thread's, until it is joined. */
    CUpti_PmSampling_Object *object;
    struct schedule schedule;
    uint8_t *image;
    size_t image_size;
    bool overflowed;
    struct pmux_error problem; /* that ended sampling early */

    /* Under the lock. */
    struct samples samples;
    ARRAY_OF(struct waiting) waiting;
    int failure;
};

static int give_out(struct sampler *sampler, uint64_t until_ns, const double *values,
                    const double *coverage)
{
    int rc = 0;

    for (size_t i = 0; i < sampler->waiting.count && rc >= 0; i++) {
        struct waiting *waiting = &sampler->waiting.items[i];
        struct counts counts = {coverage[i] > 0 ? &values[i * sampler->schedule.count] : NULL,
                                "no sample covers the kernel", coverage[i]};

        if (waiting->given || waiting->activity.is.end_ns > until_ns)
            continue;
        waiting->given = true;
        if (waiting->activity.is.kind == MESSAGE_DISPATCH)
            rc = ledger_add(&sampler->self->ledger, &waiting->activity, &counts);
    }
    return rc;
}

/* Gives the ledger the dispatches that had ended by then. */
static int settle(struct sampler *sampler, uint64_t until_ns)
{
    size_t count = sampler->waiting.count;
    struct arena memory = {0};
    struct work *works = ARENA_NEW(&memory, struct work, count + 1);
    double *values = ARENA_NEW(&memory, double, count * sampler->schedule.count + 1);
    double *coverage = ARENA_NEW(&memory, double, count + 1);
    int rc = memory.failed ? -ENOMEM : 0;

    for (size_t i = 0; i < count && rc == 0; i++) {
        const struct activity *activity = &sampler->waiting.items[i].activity;

        works[i] = (struct work){activity->is.begin_ns, activity->is.end_ns, activity->name,
                                 activity->is.kind == MESSAGE_DISPATCH};
    }
    if (rc == 0 && (rc = attribute(&sampler->samples, works, count, values, coverage)) == 0)
        rc = give_out(sampler, until_ns, values, coverage);
    arena_free(&memory);
    return rc;
}

/* Keeps memory bounded. Work that ends just after the settled time still finds its samples. */
static int forget_oldest(struct sampler *sampler)
{
    struct samples *samples = &sampler->samples;
    size_t forgotten = KEPT_SAMPLES / 2, kept = 0;
    uint64_t from_ns = samples->periods.items[forgotten].begin_ns;
    int rc = settle(sampler, samples->periods.items[KEPT_SAMPLES].begin_ns);

    FOR_EACH (waiting, sampler->waiting)
        if (!waiting->given || waiting->activity.is.end_ns > from_ns)
            sampler->waiting.items[kept++] = *waiting;
    sampler->waiting.count = kept;
    samples->periods.count -= forgotten;
    samples->values.count -= forgotten * samples->metric_count;
    memmove(samples->periods.items, samples->periods.items + forgotten,
            samples->periods.count * sizeof *samples->periods.items);
    memmove(samples->values.items, samples->values.items + forgotten * samples->metric_count,
            samples->values.count * sizeof *samples->values.items);
    return rc;
}

static int keep_sample(struct sampler *sampler, struct period period, const double *values)
{
    struct samples *samples = &sampler->samples;
    size_t count = samples->periods.count;

    /* Rounding of the clocks' offset can make neighbors overlap. */
    if (count && period.begin_ns < samples->periods.items[count - 1].end_ns)
        period.begin_ns = samples->periods.items[count - 1].end_ns;
    if (period.end_ns <= period.begin_ns)
        return 0;
    if (!ARRAY_RESERVE(samples->values, samples->values.count + samples->metric_count) ||
        !ARRAY_PUSH(samples->periods, period))
        return -ENOMEM;
    memcpy(samples->values.items + samples->values.count, values,
           samples->metric_count * sizeof *values);
    samples->values.count += samples->metric_count;
    return samples->periods.count >= 2 * KEPT_SAMPLES ? forget_oldest(sampler) : 0;
}

/* What turns CUPTI's time into CLOCK_MONOTONIC. The quickest of a few tries was not preempted. */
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

static int read_sample(struct sampler *sampler, size_t index, uint64_t offset,
                       struct pmux_error *error)
{
    CUpti_PmSampling_CounterData_GetSampleInfo_Params sample =
        PARAMS(CUpti_PmSampling_CounterData_GetSampleInfo_Params,
               .pPmSamplingObject = sampler->object, .pCounterDataImage = sampler->image,
               .counterDataImageSize = sampler->image_size, .sampleIndex = index);
    double values[MESSAGE_VALUE_LIMIT];
    int rc = CUPTI(error, cuptiPmSamplingCounterDataGetSampleInfo, &sample);

    /* The first sample, and one after a gap, reach back to no real beginning. */
    if (rc < 0 || sample.endTimestamp - sample.startTimestamp > 16 * sampler->self->interval_ns)
        return rc;
    rc = schedule_evaluate(&sampler->schedule, sampler->image, sampler->image_size, index, values,
                           error);
    pthread_mutex_lock(sampler->lock);
    if (rc == 0 && sampler->failure >= 0)
        sampler->failure = keep_sample(
            sampler, (struct period){sample.startTimestamp + offset, sample.endTimestamp + offset},
            values);
    pthread_mutex_unlock(sampler->lock);
    return rc;
}

static int clear_image(struct sampler *sampler, struct pmux_error *error)
{
    return CUPTI(error, cuptiPmSamplingCounterDataImageInitialize,
                 &PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params,
                         .pPmSamplingObject = sampler->object,
                         .counterDataSize = sampler->image_size, .pCounterData = sampler->image));
}

static int read_image(struct sampler *sampler, struct pmux_error *error)
{
    CUpti_PmSampling_GetCounterDataInfo_Params info =
        PARAMS(CUpti_PmSampling_GetCounterDataInfo_Params, .pCounterDataImage = sampler->image,
               .counterDataImageSize = sampler->image_size);
    uint64_t offset = 0;
    int rc = clock_offset(&offset, error);

    if (rc == 0)
        rc = CUPTI(error, cuptiPmSamplingGetCounterDataInfo, &info);
    for (size_t i = 0; i < info.numCompletedSamples && rc == 0; i++)
        rc = read_sample(sampler, i, offset, error);
    return rc < 0 ? rc : clear_image(sampler, error);
}

/* Reads all that the hardware holds. 1 if its buffer had overflowed. */
static int drain(struct sampler *sampler, struct pmux_error *error)
{
    CUpti_PmSampling_DecodeData_Params decode;
    bool overflowed = false;
    int rc;

    do {
        CUptiResult result;

        decode = PARAMS(CUpti_PmSampling_DecodeData_Params, .pPmSamplingObject = sampler->object,
                        .pCounterDataImage = sampler->image,
                        .counterDataImageSize = sampler->image_size);
        result = cuptiPmSamplingDecodeData(&decode);
        overflowed |= decode.overflow || result == CUPTI_ERROR_OUT_OF_MEMORY;
        rc = result == CUPTI_ERROR_OUT_OF_MEMORY
                 ? 0
                 : cupti_check(result, "cuptiPmSamplingDecodeData", error);
        if (rc == 0)
            rc = read_image(sampler, error);
    } while (rc == 0 &&
             decode.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL &&
             !(overflowed && sampler->stopping));
    sampler->overflowed |= overflowed;
    return rc < 0 ? rc : overflowed;
}

static int switch_on(struct sampler *sampler, struct pmux_error *error)
{
    return CUPTI(error, cuptiPmSamplingStart,
                 &PARAMS(CUpti_PmSampling_Start_Params, .pPmSamplingObject = sampler->object));
}

static int switch_off(struct sampler *sampler, struct pmux_error *error)
{
    return CUPTI(error, cuptiPmSamplingStop,
                 &PARAMS(CUpti_PmSampling_Stop_Params, .pPmSamplingObject = sampler->object));
}

static void *keep_draining(void *argument)
{
    struct sampler *sampler = argument;
    struct pmux_error *problem = &sampler->problem;
    int rc = 0;

    while (rc >= 0 && !sampler->stopping) {
        word_wait(&sampler->stopping, 0, DECODE_MS);
        /* A buffer that has overflowed takes no more samples until it is started again. */
        if ((rc = drain(sampler, problem)) > 0 && (rc = switch_off(sampler, problem)) == 0)
            rc = switch_on(sampler, problem);
    }
    if (rc >= 0 && switch_off(sampler, problem) == 0)
        drain(sampler, problem);
    return NULL;
}

static int configure(struct sampler *sampler, struct pmux_error *error)
{
    const struct schedule *schedule = &sampler->schedule;
    CUpti_PmSampling_GetCounterDataSize_Params size =
        PARAMS(CUpti_PmSampling_GetCounterDataSize_Params, .pPmSamplingObject = sampler->object,
               .pMetricNames = schedule->names, .numMetrics = schedule->count,
               .maxSamples = IMAGE_SAMPLES);
    int rc = CUPTI(error, cuptiPmSamplingSetConfig,
                   &PARAMS(CUpti_PmSampling_SetConfig_Params, .pPmSamplingObject = sampler->object,
                           .configSize = schedule->image_size, .pConfig = schedule->image,
                           .hardwareBufferSize = HARDWARE_BUFFER_SIZE,
                           .samplingInterval = sampler->self->interval_ns,
                           .triggerMode = sampler->gpu->identity.capability < FIRST_TIMED_CAPABILITY
                                              ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                              : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL));

    if (rc < 0 || (rc = CUPTI(error, cuptiPmSamplingGetCounterDataSize, &size)) < 0)
        return rc;
    sampler->image_size = size.counterDataSize;
    sampler->image = calloc(1, sampler->image_size);
    return sampler->image ? clear_image(sampler, error) : fail_memory(error);
}

static int enable(struct sampler *sampler, const struct pmux_group *group, struct pmux_error *error)
{
    const struct gpu *gpu = sampler->gpu;
    CUpti_PmSampling_Enable_Params enabled =
        PARAMS(CUpti_PmSampling_Enable_Params, .deviceIndex = gpu->ordinal);
    const char **names = calloc(group->counter_count, sizeof *names);
    int rc;

    if (!names)
        return fail_memory(error);
    for (uint32_t i = 0; i < group->counter_count; i++)
        names[i] = group->counters[i]->encoding;
    sampler->schedule = (struct schedule){.names = names, .count = group->counter_count};
    sampler->samples = (struct samples){.names = names, .metric_count = group->counter_count};
    rc = schedule_make(&sampler->schedule, CUPTI_PROFILER_TYPE_PM_SAMPLING, gpu->chip->name,
                       gpu->availability, error);
    if (rc == 0 && (rc = CUPTI(error, cuptiPmSamplingEnable, &enabled)) == 0)
        sampler->object = enabled.pPmSamplingObject;
    return rc;
}

static void free_sampler(struct sampler *sampler)
{
    if (sampler->object)
        cuptiPmSamplingDisable(
            &PARAMS(CUpti_PmSampling_Disable_Params, .pPmSamplingObject = sampler->object));
    schedule_free(&sampler->schedule);
    free(sampler->schedule.names);
    free(sampler->image);
    free(sampler->samples.periods.items);
    free(sampler->samples.values.items);
    free(sampler->waiting.items);
    free(sampler);
}

int sampler_start(struct nvidia *self, const struct gpu *gpu, const struct pmux_group *group,
                  pthread_mutex_t *lock, struct sampler **out, struct pmux_error *error)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    int rc;

    if (!sampler)
        return fail_memory(error);
    sampler->self = self;
    sampler->gpu = gpu;
    sampler->lock = lock;
    if ((rc = enable(sampler, group, error)) == 0 && (rc = configure(sampler, error)) == 0 &&
        (rc = switch_on(sampler, error)) == 0 &&
        (rc = thread_start(&sampler->thread, keep_draining, sampler)) < 0) {
        switch_off(sampler, error);
        fail(error, rc, "cannot start a thread: %s", strerror(-rc));
    }
    if (rc < 0)
        free_sampler(sampler);
    else
        *out = sampler;
    return rc;
}

int sampler_add(struct sampler *sampler, const struct activity *activity)
{
    if (!ARRAY_PUSH(sampler->waiting, (struct waiting){.activity = *activity}))
        return -ENOMEM;
    return sampler->failure;
}

int sampler_finish(struct sampler *sampler)
{
    const struct pmux_sink *sink;
    const char *name;
    int rc;

    if (!sampler)
        return 0;
    sink = sampler->self->ledger.sink;
    name = sampler->gpu->device.name;
    sampler->stopping = 1;
    word_wake(&sampler->stopping);
    pthread_join(sampler->thread, NULL);
    pthread_mutex_lock(sampler->lock);
    rc = sampler->failure < 0 ? sampler->failure : settle(sampler, UINT64_MAX);
    pthread_mutex_unlock(sampler->lock);
    if (rc >= 0 && sampler->problem.message[0])
        rc = sink_note(sink, PMUX_LEVEL_WARNING, "sampling of %s ended early: %s", name,
                       sampler->problem.message);
    if (rc >= 0 && sampler->overflowed)
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "samples of %s came faster than they could be read, and some were lost: "
                       "raise nvidia.interval",
                       name);
    free_sampler(sampler);
    return rc;
}
