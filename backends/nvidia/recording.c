/* One run of the command: injects the library, and handles what it sends. */
#include "backends/nvidia/protocol.h"
#include "backends/nvidia/sampler.h"
#include "lib/channel/reader.h"
#include "lib/support/buffer.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

struct counted_gpu {
    const struct pmux_group *group; /* NULL if this pass counts nothing there */
    struct sampler *sampler;
    bool tried;
};

struct recording {
    struct nvidia *self;
    const struct pmux_sink *sink;
    struct channel *channel;
    uint32_t run, pass;
    bool is_last;
    pthread_mutex_t lock;
    struct counted_gpu gpus[KEYED_DEVICE_LIMIT];
};

/* The command waits for this, so that sampling covers its first kernel. */
static int add_device(struct recording *recording, const struct message *message)
{
    struct nvidia *self = recording->self;
    const struct keyed_device *device = device_table_find(&self->devices, message->is.device);
    struct counted_gpu *counted;
    struct pmux_error error;

    if (!device)
        device = device_table_add(&self->devices, message->is.device, "cuda", 0, message->detail,
                                  message->name);
    if (!device)
        return self->devices.memory.failed ? -ENOMEM : 0;
    if (device->index >= self->gpus.count)
        return recording->sink->device(recording->sink, &device->device);
    counted = &recording->gpus[device->index];
    if (!counted->group || counted->tried || self->counting != COUNTING_SAMPLED)
        return 0;
    counted->tried = true;
    if (sampler_start(self, self->gpus.items[device->index], counted->group, &recording->lock,
                      &counted->sampler, &error) == 0)
        return 0;
    return sink_note(recording->sink, PMUX_LEVEL_WARNING, "%s gives only timings: %s",
                     device->device.name, error.message);
}

static int add_activity(struct recording *recording, const struct keyed_device *device,
                        const struct message *message)
{
    const struct counted_gpu *counted = &recording->gpus[device->index];
    struct ledger *ledger = &recording->self->ledger;
    struct counts counts = {.missing = "the GPU's counters could not be read: see the warning"};
    struct activity activity;
    int rc;

    if (counted->group && message->is.value_count == counted->group->counter_count)
        counts.values = message->values;
    pthread_mutex_lock(&recording->lock);
    rc = ledger_adopt(ledger, device, message, &activity);
    if (rc == 0 && counted->sampler)
        rc = sampler_add(counted->sampler, &activity);
    else if (rc == 0 && message->is.kind == MESSAGE_DISPATCH)
        rc = ledger_add(ledger, &activity, &counts);
    pthread_mutex_unlock(&recording->lock);
    return rc;
}

static int handle(void *context, const struct message *message)
{
    struct recording *recording = context;
    const struct keyed_device *device =
        device_table_find(&recording->self->devices, message->is.device);
    int rc = 0;

    if (message->is.kind == MESSAGE_DEVICE)
        return add_device(recording, message);
    if (recording->pass == 0 &&
        (message->is.kind == MESSAGE_SPAN || (message->is.kind == MESSAGE_COPY && device))) {
        struct pmux_record record =
            channel_record(message, message->is.kind == MESSAGE_COPY ? device->device.name : NULL);

        record.run = recording->run;
        rc = recording->sink->record(recording->sink, &record);
    }
    if (rc >= 0 && device &&
        (message->is.kind == MESSAGE_DISPATCH || message->is.kind == MESSAGE_COPY))
        rc = add_activity(recording, device, message);
    return rc;
}

/* Returns the number of GPUs that this pass counts on. */
static int declare_groups(struct recording *recording, const struct pmux_record_request *request)
{
    struct nvidia *self = recording->self;
    int count = 0, rc = 0;

    for (uint32_t i = 0; i < request->group_count && rc == 0; i++) {
        const struct pmux_group *group = request->groups[i];

        FOR_EACH (gpu, self->gpus) {
            if (group->device != &(*gpu)->device || !group->counter_count)
                continue;
            recording->gpus[(*gpu)->ordinal].group = group;
            rc = ledger_declare(&self->ledger, self->devices.items[(*gpu)->ordinal], group);
            count++;
        }
    }
    return rc < 0 ? rc : count;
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

static int connect_command(struct recording *recording, const struct pmux_record_request *request,
                           struct pmux_error *error)
{
    int rc = declare_groups(recording, request);

    if (rc == 0 && request->pass > 0)
        return 0;
    if (rc >= 0 && !request->launch)
        rc = sink_note(request->sink, PMUX_LEVEL_INFO,
                       "nvidia can trace only a command that `pmux stat` starts");
    else if (rc >= 0 && (rc = inject(recording, request->launch)) >= 0)
        return channel_open(request, NVIDIA_CHANNEL, handle, recording, &recording->channel, error);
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
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
    ledger_begin_pass(&recording->self->ledger, request);
    if ((rc = connect_command(recording, request, error)) < 0)
        free(recording);
    else
        *out = recording;
    return rc;
}

static int end(void *context, struct pmux_error *error)
{
    struct recording *recording = context;
    int rc = channel_close(recording->channel);

    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++) {
        int finished = sampler_finish(recording->gpus[i].sampler);

        rc = rc < 0 ? rc : finished;
    }
    if (rc >= 0 && recording->is_last)
        rc = ledger_finish(&recording->self->ledger);
    free(recording);
    return rc < 0 ? fail_records(error, rc) : 0;
}

const struct pmux_record_extension trace_extension = {sizeof trace_extension, begin, NULL, end};
