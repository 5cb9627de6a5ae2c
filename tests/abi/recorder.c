/* A backend that only traces and samples. It pushes one record at the end, and MOCK_FLAW names the
 * one rule that it breaks. MOCK_ROLE is the number of its role. */
#include <pmux/backend.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct pmux_device device = {.size = sizeof device, .name = "recorder0"};
static struct pmux_counter counter = {.size = sizeof counter, .name = "ticks"};
static struct pmux_record_request request;

static int has_flaw(const char *name)
{
    const char *flaw = getenv("MOCK_FLAW");

    return flaw && strcmp(flaw, name) == 0;
}

static int open_recorder(const struct pmux_host *host, const struct pmux_open_request *given,
                         void **self, struct pmux_error *error)
{
    (void)host, (void)given, (void)error;
    *self = NULL;
    if (has_flaw("reserved"))
        counter.name = "Total-NS";
    return 0;
}

static const struct pmux_device *get_device(void *self, size_t index)
{
    (void)self;
    return index ? NULL : &device;
}

static int list(void *self, const struct pmux_device *on, pmux_counter_visitor *visit,
                void *context)
{
    (void)self, (void)on;
    return visit(context, &counter);
}

static int describe(void *self, const struct pmux_device *on, const char *name,
                    const struct pmux_counter **found, struct pmux_error *error)
{
    (void)self, (void)on, (void)error;
    *found = &counter;
    return strcasecmp(name, counter.name) == 0 ? 0 : -ENOENT;
}

static int begin(void *self, const struct pmux_record_request *given, void **recording,
                 struct pmux_error *error)
{
    (void)self, (void)error;
    request = *given;
    *recording = NULL;
    if (has_flaw("needs_launch") && !request.launch)
        abort();
    return has_flaw("silent") ? -ENODEV : 0;
}

static void *push_for_ever(void *argument)
{
    const struct pmux_sink *sink = argument;

    while (sink->note(sink, PMUX_LEVEL_DEBUG, "still here") == 0)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    return NULL;
}

static void spoil(struct pmux_record *record, struct pmux_reading *reading)
{
    record->size *= !has_flaw("no_size");
    record->run *= !has_flaw("run");
    record->reading_count *= !has_flaw("no_period");
    record->reading_stride *= !has_flaw("reading_stride");
    record->frame_stride *= !has_flaw("frame_stride");
    reading->series += (uint32_t)has_flaw("series");
    if (has_flaw("no_reason"))
        reading->status = PMUX_ESTIMATED;
    if (has_flaw("no_name"))
        record->name = NULL;
    if (has_flaw("backwards"))
        record->end_ns = record->begin_ns - 1;
}

static int push(uint32_t kind)
{
    const struct pmux_sink *sink = request.sink;
    struct pmux_series series = {.size = sizeof series, .device = device.name, .counter = &counter};
    struct pmux_reading reading = {.value.u64 = 42, .status = PMUX_MEASURED};
    struct pmux_frame frame = {.function = "work"};
    struct pmux_record record = {.size = sizeof record,
                                 .kind = kind,
                                 .run = request.run,
                                 .name = "work",
                                 .readings = &reading,
                                 .reading_count = 1,
                                 .reading_stride = sizeof reading,
                                 .frames = &frame,
                                 .frame_count = 1,
                                 .frame_stride = sizeof frame};
    struct timespec now;
    pthread_t thread;
    int rc;

    reading.series = (uint32_t)sink->series(sink, &series);
    clock_gettime(has_flaw("clock") ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
    record.begin_ns = record.end_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    spoil(&record, &reading);
    rc = has_flaw("idle") ? 0 : sink->record(sink, &record);
    if (has_flaw("straggles"))
        pthread_create(&thread, NULL, push_for_ever, (void *)sink);
    return has_flaw("swallows") ? 0 : rc;
}

static int end_trace(void *recording, struct pmux_error *error)
{
    (void)recording, (void)error;
    return push(PMUX_RECORD_SPAN);
}

static int end_samples(void *recording, struct pmux_error *error)
{
    (void)recording, (void)error;
    return push(PMUX_RECORD_SAMPLE);
}

static const void *extension(const char *id)
{
    static const struct pmux_record_extension trace = {sizeof trace, begin, .end = end_trace};
    static const struct pmux_record_extension sample = {sizeof sample, begin, .end = end_samples};

    if (strcmp(id, PMUX_EXTENSION_TRACE) == 0)
        return &trace;
    return strcmp(id, PMUX_EXTENSION_SAMPLE) == 0 ? &sample : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static struct pmux_backend table = {
        sizeof table,          PMUX_ABI_MAJOR,       "recorder",
        .open = open_recorder, .close = free,        .device = get_device,
        .list = list,          .describe = describe, .extension = extension};
    const char *role = getenv("MOCK_ROLE");

    (void)host;
    table.role = role ? (uint32_t)strtoul(role, NULL, 10) : 0;
    if (has_flaw("some_set_calls"))
        table.destroy = free;
    if (has_flaw("some_counter_calls"))
        table.list = NULL;
    if (has_flaw("does_nothing"))
        table.extension = NULL;
    return &table;
}
