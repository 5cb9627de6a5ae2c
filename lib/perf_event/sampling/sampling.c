#include "lib/perf_event/sampling/sampling.h"

#include "lib/perf_event/sampling/recording.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <elf.h>
#include <stdlib.h>

#if defined(__x86_64__)
enum { THIS_MACHINE = EM_X86_64 };
#elif defined(__aarch64__)
enum { THIS_MACHINE = EM_AARCH64 };
#else
enum { THIS_MACHINE = EM_NONE };
#endif

static void free_recording(struct recording *recording)
{
    streams_close(recording);
    free(recording->events.items);
    perf_decoder_free(&recording->decoder);
    perf_queue_free(&recording->backlog);
    free(recording);
}

static int read_option(const struct pmux_host *host, const char *key, uint64_t *value,
                       struct pmux_error *error)
{
    const char *text = host->option(host, key);

    if (text && (!number_parse_u64(text, value) || *value == 0 || *value > INT64_MAX))
        return fail(error, -EINVAL, "%s must be a whole number above 0, not '%s'", key, text);
    return 0;
}

static int read_stack_option(struct recording *recording, struct pmux_error *error)
{
    const char *text = recording->host->option(recording->host, "sample.stack");
    uint64_t *bytes = &recording->stack_bytes;

    recording->stacks = STACKS_FRAME_POINTERS;
    if (text && name_equal(text, "fp"))
        return 0;
    if (text && (!number_parse_u64(text, bytes) || *bytes < 8 || *bytes > PERF_RECORD_LIMIT))
        return fail(error, -EINVAL, "sample.stack must be fp, or from 8 to %d bytes, not '%s'",
                    PERF_RECORD_LIMIT, text);
    if (perf_unwinding_registers(THIS_MACHINE))
        recording->stacks = STACKS_COPIED;
    return 0;
}

static int read_options(struct recording *recording, const struct pmux_record_request *request,
                        struct pmux_error *error)
{
    int rc;

    recording->host = perf_source_of(request->groups[0]->device)->host;
    rc = read_option(recording->host, "sample.frequency", &recording->frequency, error);
    if (rc == 0)
        rc = read_option(recording->host, "sample.period", &recording->period, error);
    if (rc == 0 && request->flags & PMUX_RECORD_STACKS)
        rc = read_stack_option(recording, error);
    return rc;
}

static int begin_sampling(void *self, const struct pmux_record_request *request, void **out,
                          struct pmux_error *error)
{
    struct recording *recording = calloc(1, sizeof *recording);
    int rc = 0;

    (void)self;
    if (!recording)
        return fail_memory(error);
    recording->sink = request->sink;
    recording->pass = request->pass;
    recording->decoder =
        (struct perf_decoder){.sink = request->sink, .run = request->run, .machine = THIS_MACHINE};
    if (request->group_count)
        rc = read_options(recording, request, error);
    for (uint32_t i = 0; i < request->group_count && rc == 0; i++)
        rc = events_add_group(recording, request->groups[i], i + 1,
                              request->flags & PMUX_RECORD_GROUPS, error);
    if (rc < 0)
        free_recording(recording);
    else
        *out = recording;
    return rc;
}

static int attach_sampling(void *handle, const struct pmux_target *target, struct pmux_error *error)
{
    struct recording *recording = handle;
    bool everything = target->kind == PMUX_TARGET_CPU || target->kind == PMUX_TARGET_CGROUP;
    int rc;

    if (recording->events.count == 0)
        return 0;
    /* A further target adds streams, which the threads must not see change. */
    pump_finish(recording);
    if ((rc = streams_open(recording, target, error)) < 0)
        return rc;
    if ((rc = events_declare(recording)) < 0)
        return fail(error, rc, "cannot keep the samples");
    if (!recording->decoder.first_event) { /* the kernel refused them all */
        streams_close(recording);
        return 0;
    }
    if (everything || !(target->flags & PMUX_TARGET_AT_EXEC)) {
        streams_switch(recording, true);
        rc = announce_running(recording, everything ? -1 : target->pid);
    }
    return rc < 0 ? fail(error, rc, "cannot follow the target's mappings")
                  : pump_start(recording, error);
}

static int report_losses(const struct recording *recording)
{
    const struct perf_decoder *decoder = &recording->decoder;
    uint64_t counted = streams_count_lost(recording);
    struct pmux_record lost = {
        .size = sizeof lost,
        .kind = PMUX_RECORD_LOST,
        .run = recording->decoder.run,
        .name = PMUX_LOST_SAMPLES,
        /* A ring tells of its losses only with the next record that fits. */
        .id = (counted > decoder->lost_in_rings ? counted : decoder->lost_in_rings) +
              decoder->lost_samples,
    };
    int rc = lost.id ? recording->sink->record(recording->sink, &lost) : 0;

    if (rc == 0 && decoder->throttled)
        rc = sink_note(recording->sink, PMUX_LEVEL_WARNING,
                       "the kernel throttled sampling, so counts by function are too low; lower "
                       "the rate with --option sample.frequency=HZ");
    return rc < 0 ? rc : coverage_report(recording);
}

static int end_sampling(void *handle, struct pmux_error *error)
{
    struct recording *recording = handle;
    int rc;

    streams_switch(recording, false);
    pump_finish(recording);
    rc = recording->failure ? recording->failure : report_losses(recording);
    free_recording(recording);
    if (rc == -ENOMEM)
        return fail_memory(error);
    return rc < 0 ? fail(error, rc, "cannot keep the samples") : 0;
}

const struct pmux_record_extension perf_sample_extension = {
    .size = sizeof perf_sample_extension,
    .begin = begin_sampling,
    .attach = attach_sampling,
    .end = end_sampling,
};
