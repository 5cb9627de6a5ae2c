/* One run of the command: injects the library, and handles what it sends. */
#include "backends/nvidia/protocol.h"
#include "backends/nvidia/sampler.h"
#include "lib/channel/reader.h"
#include "lib/support/buffer.h"
#include "lib/support/clock.h"
#include "lib/support/name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* From this on, the command's wait for pmux is worth a note. */
static const uint64_t LONG_WAIT_NS = 100000000;

struct counted_gpu {
    const struct pmux_group *group; /* NULL if this pass counts nothing there */
    struct sampler *sampler;
    bool is_used, tried;
};

struct recording {
    struct nvidia *self;
    const struct pmux_sink *sink;
    struct channel *channel;
    uint32_t run, pass;
    const struct pmux_late_plan *late_plan; /* until the command starts CUDA */
    bool is_last, has_reached_window;
    _Atomic uint64_t closes_ns; /* the window */
    pthread_mutex_t lock;
    struct counted_gpu gpus[KEYED_DEVICE_LIMIT];
};

/* Returns the number of GPUs that this pass counts on. */
static int declare_groups(struct recording *recording, const struct pmux_group *const *groups,
                          uint32_t group_count)
{
    struct nvidia *self = recording->self;
    int count = 0, rc = 0;

    for (uint32_t i = 0; i < group_count && rc == 0; i++) {
        const struct pmux_group *group = groups[i];

        FOR_EACH (gpu, self->gpus) {
            if (group->device != &(*gpu)->device || !group->counter_count)
                continue;
            recording->gpus[(*gpu)->ordinal].group = group;
            rc = dispatch_log_declare(&self->dispatches, self->devices.items[(*gpu)->ordinal],
                                      group);
            count++;
        }
    }
    return rc < 0 ? rc : count;
}

/* The command meanwhile starts its own driver, and waits only when it has made a context. */
static int plan_late(struct recording *recording)
{
    const struct pmux_late_plan *late = recording->late_plan;
    const struct pmux_group *const *groups;
    struct pmux_error error;
    int rc;

    if (!late)
        return 0;
    recording->late_plan = NULL;
    if ((rc = late->make(late, &groups, &error)) >= 0)
        return declare_groups(recording, groups, (uint32_t)rc);
    if (rc == -ENOMEM)
        return rc;
    return sink_note(recording->sink, PMUX_LEVEL_WARNING, "nvidia gives only timings: %s",
                     error.message);
}

/* The command waits for this, so that sampling covers its first kernel. */
static int start_samplers(struct recording *recording, uint64_t waits_since_ns)
{
    struct nvidia *self = recording->self;
    uint64_t waited_ns;
    int rc = 0;

    if (!recording->has_reached_window || self->counting != COUNTING_SAMPLED)
        return 0;
    FOR_EACH (gpu, self->gpus) {
        struct counted_gpu *counted = &recording->gpus[(*gpu)->ordinal];
        struct pmux_error error;

        if (!counted->group || !counted->is_used || counted->tried || rc < 0)
            continue;
        counted->tried = true;
        if (sampler_start(self, *gpu, counted->group, &recording->lock, &recording->closes_ns,
                          &counted->sampler, &error) < 0)
            rc = sink_note(recording->sink, PMUX_LEVEL_WARNING, "%s gives only timings: %s",
                           (*gpu)->device.name, error.message);
    }
    waited_ns = clock_now_ns() - waits_since_ns;
    if (rc >= 0 && waits_since_ns && waited_ns > LONG_WAIT_NS)
        rc = sink_note(recording->sink, PMUX_LEVEL_INFO,
                       "the command waited %" PRIu64 " ms for pmux to start the GPU's counters, "
                       "which is part of its elapsed time",
                       waited_ns / 1000000);
    return rc;
}

static int add_device(struct recording *recording, const struct message *message)
{
    struct nvidia *self = recording->self;
    const struct keyed_device *device = device_table_find(&self->devices, message->is.device);

    if (!device)
        device = device_table_add(&self->devices, message->is.device, "cuda", 0, message->detail,
                                  message->name);
    if (!device)
        return self->devices.memory.failed ? -ENOMEM : 0;
    if (device->index >= self->gpus.count)
        return recording->sink->device(recording->sink, &device->device);
    recording->gpus[device->index].is_used = true;
    return start_samplers(recording, message->is.begin_ns);
}

static int add_activity(struct recording *recording, const struct keyed_device *device,
                        const struct message *message)
{
    const struct counted_gpu *counted = &recording->gpus[device->index];
    struct dispatch_log *dispatches = &recording->self->dispatches;
    struct counts counts = {.missing = "the GPU's counters could not be read: see the warning"};
    struct activity activity;
    int rc;

    if (counted->group && message->is.value_count == counted->group->counter_count)
        counts.values = message->values;
    pthread_mutex_lock(&recording->lock);
    rc = dispatch_log_adopt(dispatches, device, message, &activity);
    if (rc == 0 && counted->sampler)
        rc = sampler_add(counted->sampler, &activity);
    else if (rc == 0 && message->is.kind == MESSAGE_DISPATCH)
        rc = dispatch_log_add(dispatches, &activity, &counts);
    pthread_mutex_unlock(&recording->lock);
    return rc;
}

/* Only the first pass gives times. */
static int pass_on(const struct recording *recording, const struct message *message,
                   const char *device)
{
    struct pmux_record record = channel_record(message, device);

    record.run = recording->run;
    return recording->pass ? 0 : recording->sink->record(recording->sink, &record);
}

static int handle(void *context, const struct message *message)
{
    struct recording *recording = context;
    const struct keyed_device *device =
        device_table_find(&recording->self->devices, message->is.device);
    int rc;

    switch (message->is.kind) {
    case MESSAGE_START:
        return plan_late(recording);
    case MESSAGE_DEVICE:
        rc = plan_late(recording);
        return rc < 0 ? rc : add_device(recording, message);
    case MESSAGE_WINDOW:
        recording->has_reached_window = true;
        return start_samplers(recording, message->is.begin_ns);
    case MESSAGE_SPAN:
    case MESSAGE_CALL:
        return pass_on(recording, message, NULL);
    case MESSAGE_MEMORY:
        return device ? pass_on(recording, message, device->device.name) : 0;
    case MESSAGE_COPY:
        if (!device)
            return 0;
        rc = pass_on(recording, message, device->device.name);
        return rc < 0 ? rc : add_activity(recording, device, message);
    case MESSAGE_DISPATCH:
        return device ? add_activity(recording, device, message) : 0;
    default:
        return 0;
    }
}

static void list_exact_metrics(const struct recording *recording, struct buffer *list)
{
    FOR_EACH (gpu, recording->self->gpus) {
        const struct pmux_group *group = recording->gpus[(*gpu)->ordinal].group;

        if (!group)
            continue;
        buffer_printf(list, NVIDIA_METRICS_KEY, (unsigned long long)(*gpu)->identity.key);
        for (uint32_t i = 0; i < group->counter_count; i++)
            buffer_printf(list, "%s%s", i ? "," : "", group->counters[i]->encoding);
    }
}

static int inject(const struct recording *recording, const struct pmux_launch *launch)
{
    const struct nvidia *self = recording->self;
    struct buffer metrics = {0};
    int rc = 0;

    if (self->counting == COUNTING_EXACT)
        list_exact_metrics(recording, &metrics);

    const struct pmux_pair variables[] = {
        {"CUDA_INJECTION64_PATH", self->library},
        {"NVTX_INJECTION64_PATH", self->library},
        {NVIDIA_METRICS, buffer_text(&metrics)},
        {NVIDIA_SAMPLES, self->counting == COUNTING_SAMPLED ? "1" : ""},
        {NVIDIA_KERNELS, or_empty(self->host->option(self->host, "kernel"))}};
    const char *former = or_empty(launch->get_variable(launch, variables[0].key));

    if (former[0] && strcmp(former, self->library) != 0)
        rc = sink_note(recording->sink, PMUX_LEVEL_WARNING,
                       "CUDA takes one injected tool, so pmux has taken the place of %s", former);
    for (size_t i = 0; i < COUNT_OF(variables) && rc >= 0; i++)
        rc = metrics.failed ? -ENOMEM
                            : launch->set_variable(launch, variables[i].key, variables[i].value);
    buffer_free(&metrics);
    return rc;
}

static int fail_records(struct pmux_error *error, int rc)
{
    return fail(error, rc, "cannot keep CUDA's records: %s", strerror(-rc));
}

static int open_channel(struct recording *recording, const struct pmux_record_request *request,
                        const struct window *window, struct pmux_error *error)
{
    const struct nvidia *self = recording->self;
    int rc = channel_open(request, NVIDIA_CHANNEL, window, handle, recording, &recording->channel,
                          error);

    if (rc < 0 || request->pass_count <= 1 || window->range ||
        !self->host->option(self->host, WINDOW_OPTION))
        return rc;
    channel_number_launches(recording->channel);
    for (size_t i = 0; request->pass > 0 && i < self->devices.count; i++)
        channel_choose_launches(recording->channel, self->devices.items[i]->key,
                                self->dispatches.devices[i].first_launch,
                                self->dispatches.devices[i].last_launch);
    return 0;
}

static int connect_command(struct recording *recording, const struct pmux_record_request *request,
                           struct pmux_error *error)
{
    struct window window;
    int rc = channel_read_window(recording->self->host, &window, error);

    if (rc < 0)
        return rc;
    rc = declare_groups(recording, request->groups, request->group_count);
    if (rc == 0 && request->pass > 0)
        return 0;
    if (rc >= 0 && !request->launch)
        rc = sink_note(request->sink, PMUX_LEVEL_INFO,
                       "nvidia can trace only a command that `pmux stat` starts");
    else if (rc >= 0 && (rc = inject(recording, request->launch)) >= 0)
        return open_channel(recording, request, &window, error);
    return rc < 0 ? fail_records(error, rc) : 0;
}

static int begin(void *self, const struct pmux_record_request *request, void **out,
                 struct pmux_error *error)
{
    struct recording *recording = malloc(sizeof *recording);
    int rc;

    if (!recording)
        return fail_memory(error);
    *recording = (struct recording){.self = self,
                                    .sink = request->sink,
                                    .run = request->run,
                                    .pass = request->pass,
                                    .is_last = request->pass + 1 >= request->pass_count,
                                    .closes_ns = UINT64_MAX,
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
    if (PMUX_HAS(request, struct pmux_record_request, late_plan))
        recording->late_plan = request->late_plan;
    dispatch_log_begin_pass(&recording->self->dispatches, request);
    if ((rc = connect_command(recording, request, error)) < 0)
        free(recording);
    else
        *out = recording;
    return rc;
}

static int attach(void *context, const struct pmux_target *target, struct pmux_error *error)
{
    struct recording *recording = context;

    (void)target, (void)error;
    recording->closes_ns = channel_attach(recording->channel);
    return 0;
}

static int end(void *context, struct pmux_error *error)
{
    struct recording *recording = context;
    int rc = channel_close(recording->channel);

    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++)
        sampler_stop(recording->gpus[i].sampler);
    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++) {
        int finished = sampler_finish(recording->gpus[i].sampler);

        rc = rc < 0 ? rc : finished;
    }
    if (rc >= 0 && recording->is_last)
        rc = dispatch_log_finish(&recording->self->dispatches);
    free(recording);
    return rc < 0 ? fail_records(error, rc) : 0;
}

const struct pmux_record_extension trace_extension = {sizeof trace_extension, begin, attach, end};
