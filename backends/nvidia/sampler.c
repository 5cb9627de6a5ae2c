#include "backends/nvidia/sampler.h"

#include "backends/nvidia/sample_stream.h"
#include "lib/channel/thread.h"
#include "lib/support/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DECODE_MS = 50,
    /* Samples that are kept for records which come late: 13 s at the usual interval. */
    KEPT_SAMPLES = 1 << 17,
    /* The reader is behind if it needs more than one part in this many of the interval. */
    HEADROOM = 2,
    TELLING_SAMPLES = 8,
    LONGEST_INTERVAL_NS = 1000000000,
    LAST_READING_NS = 2000000000 /* for which the end of the run waits */
};

struct waiting {
    struct activity activity;
    bool given; /* to the log; it stays while it shares samples with later work */
};

struct sampler {
    struct nvidia *self;
    const struct gpu *gpu;
    pthread_mutex_t *lock;
    pthread_t thread;
    _Atomic uint32_t stopping;
    _Atomic uint64_t gives_up_ns;
    const _Atomic uint64_t *closes_ns;

    /* The thread's, until it is joined. */
    struct sample_stream stream;
    uint64_t reached_ns; /* by the samples so far */
    bool has_gap;        /* after that */
    uint64_t lost;
    unsigned cuts_in_a_row;
    uint64_t slow_count, slow_ns; /* of the last batch's samples, those that took too long */
    struct pmux_error problem;    /* that ended sampling early */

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
        struct counts counts = {coverage[i] > 0 ? &values[i * sampler->samples.metric_count] : NULL,
                                "no sample covers the kernel", coverage[i], .is_sampled = true};

        if (waiting->given || waiting->activity.is.end_ns > until_ns)
            continue;
        waiting->given = true;
        if (waiting->activity.is.kind == MESSAGE_DISPATCH)
            rc = dispatch_log_add(&sampler->self->dispatches, &waiting->activity, &counts);
    }
    return rc;
}

/* Gives the log the dispatches that had ended by then. */
static int settle(struct sampler *sampler, uint64_t until_ns)
{
    size_t count = sampler->waiting.count;
    struct arena memory = {0};
    struct work *works = ARENA_NEW(&memory, struct work, count + 1);
    double *values = ARENA_NEW(&memory, double, count * sampler->samples.metric_count + 1);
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

/* ---- The reader's thread ---- */

/* CUPTI does not say how many samples it dropped, but the time that they would have covered does.
 */
static void count_gap(struct sampler *sampler, uint64_t until_ns)
{
    if (sampler->has_gap && until_ns > sampler->reached_ns) {
        sampler->lost += (until_ns - sampler->reached_ns) / sampler->stream.interval_ns;
        sampler->reached_ns = until_ns;
    }
    sampler->has_gap = false;
}

static int read_batch(struct sampler *sampler, struct batch *batch)
{
    int rc = stream_decode(&sampler->stream, batch, &sampler->problem);

    sampler->slow_count = sampler->slow_ns = 0;
    for (size_t i = 0; i < batch->count && rc >= 0; i++) {
        uint64_t began_ns = clock_now_ns(), taken_ns;
        double values[MESSAGE_VALUE_LIMIT];
        struct period period;

        if (began_ns > sampler->gives_up_ns) {
            batch->was_cut = true;
            break;
        }
        if ((rc = stream_read(&sampler->stream, i, &period, values, &sampler->problem)) <= 0)
            continue;
        if ((taken_ns = clock_now_ns() - began_ns) > sampler->stream.interval_ns / HEADROOM) {
            sampler->slow_count++;
            sampler->slow_ns += taken_ns;
        }
        count_gap(sampler, period.begin_ns);
        sampler->reached_ns = period.end_ns;
        pthread_mutex_lock(sampler->lock);
        if (sampler->failure >= 0)
            sampler->failure = keep_sample(sampler, period, values);
        pthread_mutex_unlock(sampler->lock);
    }
    sampler->has_gap |= batch->was_cut;
    return rc;
}

static int restart(struct sampler *sampler, uint64_t interval_ns)
{
    sampler->has_gap = true;
    count_gap(sampler, clock_now_ns());
    sampler->cuts_in_a_row = 0;
    return stream_start(&sampler->stream, interval_ns, &sampler->problem);
}

/* A few slow samples, or one full image, may be the scheduler's doing. Past that, the interval
 * grows until a sample takes well under half of it to read. */
static int keep_pace(struct sampler *sampler, const struct batch *batch)
{
    bool is_slow = sampler->slow_count >= TELLING_SAMPLES && sampler->slow_count > batch->count / 2;
    uint64_t needed_ns = is_slow ? HEADROOM * sampler->slow_ns / sampler->slow_count : 0;
    uint64_t interval_ns = sampler->stream.interval_ns;

    sampler->cuts_in_a_row = batch->was_cut ? sampler->cuts_in_a_row + 1 : 0;
    if ((!is_slow && sampler->cuts_in_a_row < 2) || interval_ns > LONGEST_INTERVAL_NS / 2)
        return batch->overflowed ? restart(sampler, interval_ns) : 0;
    do
        interval_ns *= 2;
    while (interval_ns < 2 * needed_ns && interval_ns <= LONGEST_INTERVAL_NS / 2);
    return restart(sampler, interval_ns);
}

/* Long enough for about an eighth of the image to fill. */
static long pause_ms(const struct sampler *sampler)
{
    uint64_t milliseconds = sampler->stream.interval_ns * (IMAGE_SAMPLES / 8) / 1000000;

    return milliseconds < DECODE_MS ? (long)milliseconds + 1 : DECODE_MS;
}

static bool goes_on(const struct sampler *sampler)
{
    return !sampler->stopping && clock_now_ns() < *sampler->closes_ns;
}

static void *keep_reading(void *argument)
{
    struct sampler *sampler = argument;
    struct batch batch;
    uint64_t stopped_ns;
    int rc = 0;

    while (rc >= 0) {
        word_wait(&sampler->stopping, 0, pause_ms(sampler));
        if (!goes_on(sampler))
            break;
        if ((rc = read_batch(sampler, &batch)) >= 0 && goes_on(sampler))
            rc = keep_pace(sampler, &batch);
    }
    stopped_ns = clock_now_ns();
    if (rc >= 0 && stream_stop(&sampler->stream, &sampler->problem) == 0)
        read_batch(sampler, &batch);
    count_gap(sampler, stopped_ns);
    return NULL;
}

/* ---- Its life ---- */

static void free_sampler(struct sampler *sampler)
{
    stream_close(&sampler->stream);
    free(sampler->samples.periods.items);
    free(sampler->samples.values.items);
    free(sampler->waiting.items);
    free(sampler);
}

int sampler_start(struct nvidia *self, const struct gpu *gpu, const struct pmux_group *group,
                  pthread_mutex_t *lock, const _Atomic uint64_t *closes_ns, struct sampler **out,
                  struct pmux_error *error)
{
    struct sampler *sampler = malloc(sizeof *sampler);
    int rc;

    if (!sampler)
        return fail_memory(error);
    *sampler = (struct sampler){
        .self = self, .gpu = gpu, .lock = lock, .gives_up_ns = UINT64_MAX, .closes_ns = closes_ns};
    if ((rc = stream_open(&sampler->stream, gpu, group, error)) == 0)
        rc = stream_start(&sampler->stream, self->interval_ns, error);
    sampler->reached_ns = clock_now_ns();
    sampler->samples = (struct samples){.names = sampler->stream.schedule.names,
                                        .metric_count = group->counter_count};
    if (rc == 0 && (rc = thread_start(&sampler->thread, keep_reading, sampler)) < 0)
        fail(error, rc, "cannot start a thread: %s", strerror(-rc));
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

static int tell_how_it_went(const struct sampler *sampler)
{
    const struct dispatch_log *dispatches = &sampler->self->dispatches;
    const struct pmux_sink *sink = dispatches->sink;
    const char *name = sampler->gpu->device.name;
    int rc = sink_note(sink, PMUX_LEVEL_INFO,
                       "sampling can lock a GPU's clocks, and so change its kernels' times: "
                       "--option nvidia.counters=off or exact leaves them alone");

    if (rc >= 0 && sampler->problem.message[0])
        rc = sink_note(sink, PMUX_LEVEL_WARNING, "sampling of %s ended early: %s", name,
                       sampler->problem.message);
    if (rc >= 0 && sampler->stream.interval_ns != sampler->self->interval_ns)
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "samples of %s came faster than they could be read, so pmux raised "
                       "nvidia.interval to %" PRIu64,
                       name, sampler->stream.interval_ns / 1000);
    if (rc >= 0 && sampler->lost)
        rc = sink->record(sink, &(struct pmux_record){.size = sizeof(struct pmux_record),
                                                      .kind = PMUX_RECORD_LOST,
                                                      .run = dispatches->run,
                                                      .id = sampler->lost,
                                                      .name = PMUX_LOST_SAMPLES});
    return rc;
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler)
        return;
    sampler->gives_up_ns = clock_now_ns() + LAST_READING_NS;
    sampler->stopping = 1;
    word_wake(&sampler->stopping);
}

int sampler_finish(struct sampler *sampler)
{
    int rc;

    if (!sampler)
        return 0;
    pthread_join(sampler->thread, NULL);
    pthread_mutex_lock(sampler->lock);
    rc = sampler->failure < 0 ? sampler->failure : settle(sampler, UINT64_MAX);
    pthread_mutex_unlock(sampler->lock);
    if (rc >= 0)
        rc = tell_how_it_went(sampler);
    free_sampler(sampler);
    return rc;
}
