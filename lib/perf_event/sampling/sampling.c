#include "lib/perf_event/sampling/sampling.h"

#include "lib/perf_event/sampling/recording.h"
#include "lib/support/number.h"

#include <stdlib.h>

static void free_recording(struct recording *recording)
{
    streams_close(recording);
    free(recording->events.items);
    free(recording->frames.items);
    buffer_free(&recording->backlog);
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

static int add_event(struct recording *recording, const struct pmux_device *device,
                     const struct pmux_counter *counter, uint32_t pass, struct pmux_error *error)
{
    struct pmux_series series = {
        .size = sizeof series, .pass = pass, .device = device->name, .counter = counter};
    const char *problem = counter->unavailable;
    int id;

    if (counter->scope != PMUX_SCOPE_THREAD && counter->scope != PMUX_SCOPE_CORE)
        problem = "it does not follow a program";
    else if (perf_counter_of(counter)->flags & PERF_COUNTER_TOPDOWN)
        problem = "the top-down register raises no interrupts";
    if (problem)
        return sink_note(recording->sink, PMUX_LEVEL_WARNING, "%s cannot be sampled: %s",
                         counter->name, problem);
    id = recording->sink->series(recording->sink, &series);
    if (id < 0)
        return id;
    return ARRAY_PUSH(recording->events, (struct sampled_event){.counter = perf_counter_of(counter),
                                                                .series = (uint32_t)id})
               ? 0
               : fail_memory(error);
}

static int add_group(struct recording *recording, const struct pmux_group *group, uint32_t pass,
                     struct pmux_error *error)
{
    int rc;

    recording->host = perf_source_of(group->device)->host;
    rc = read_option(recording->host, "sample.frequency", &recording->frequency, error);
    if (rc == 0)
        rc = read_option(recording->host, "sample.period", &recording->period, error);
    for (uint32_t i = 0; i < group->counter_count && rc == 0; i++)
        rc = add_event(recording, group->device, group->counters[i], pass, error);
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
    recording->run = request->run;
    recording->with_stacks = request->flags & PMUX_RECORD_STACKS;
    for (uint32_t i = 0; i < request->group_count && rc == 0; i++)
        rc = add_group(recording, request->groups[i], request->pass, error);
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
    if (everything || !(target->flags & PMUX_TARGET_AT_EXEC)) {
        streams_switch(recording, true);
        rc = announce_mappings(recording, everything ? -1 : target->pid);
    }
    return rc < 0 ? fail(error, rc, "cannot follow the target's mappings")
                  : pump_start(recording, error);
}

static int report_losses(const struct recording *recording)
{
    uint64_t counted = streams_count_lost(recording);
    struct pmux_record lost = {
        .size = sizeof lost,
        .kind = PMUX_RECORD_LOST,
        .run = recording->run,
        .name = "samples",
        /* A ring tells of its losses only with the next record that fits. */
        .id = (counted > recording->lost_in_rings ? counted : recording->lost_in_rings) +
              recording->lost_in_hardware,
    };
    int rc = lost.id ? recording->sink->record(recording->sink, &lost) : 0;

    if (rc == 0 && recording->throttled)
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
