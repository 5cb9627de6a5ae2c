/* A sampling backend. Every millisecond it asks in which of the kernel's functions the target's
 * first thread is waiting. */
#define _POSIX_C_SOURCE 200809L
#include <pmux/backend.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

struct recording {
    const struct pmux_host *host;
    const struct pmux_sink *sink;
    uint32_t run, series, pid;
    pthread_t thread;
    bool has_thread;
    atomic_bool must_stop;
    int failure; /* of the sink */
};

static const struct pmux_device device = {.size = sizeof device, .name = ""};
static const struct pmux_counter polls = {
    .size = sizeof polls, .name = "polls", .description = "Looks at the first thread"};

static int fail(struct pmux_error *error, int code, const char *what)
{
    snprintf(error->message, sizeof error->message, "%s: %s", what, strerror(-code));
    return code;
}

static int open_backend(const struct pmux_host *host, const struct pmux_open_request *request,
                        void **self, struct pmux_error *error)
{
    (void)request, (void)error;
    *self = (void *)host;
    return 0;
}

static void close_backend(void *self)
{
    (void)self;
}

static const struct pmux_device *get_device(void *self, size_t index)
{
    (void)self;
    return index == 0 ? &device : NULL;
}

static int list(void *self, const struct pmux_device *on, pmux_counter_visitor *visit,
                void *context)
{
    (void)self, (void)on;
    return visit(context, &polls);
}

static int describe(void *self, const struct pmux_device *on, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    (void)self, (void)on, (void)error;
    *counter = &polls;
    return strcasecmp(name, polls.name) == 0 ? 0 : -ENOENT;
}

/* A frame with only an address would be named by pmux, from mapping records. */
static int push_sample(const struct recording *recording, const char *function)
{
    bool is_running = strcmp(function, "0") == 0;
    struct pmux_frame frame = {.function = is_running ? "running" : function,
                               .module = is_running ? NULL : PMUX_MODULE_KERNEL};
    struct pmux_reading period = {
        .value.u64 = 1, .status = PMUX_ESTIMATED, .series = recording->series, .reason = "sampled"};
    struct pmux_record sample = {.size = sizeof sample,
                                 .kind = PMUX_RECORD_SAMPLE,
                                 .run = recording->run,
                                 .pid = recording->pid,
                                 .tid = recording->pid,
                                 .readings = &period,
                                 .reading_count = 1,
                                 .reading_stride = sizeof period,
                                 .frames = &frame,
                                 .frame_count = 1,
                                 .frame_stride = sizeof frame};
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    sample.begin_ns = sample.end_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return recording->sink->record(recording->sink, &sample);
}

static void *poll_target(void *self)
{
    struct recording *recording = self;
    char path[64], function[256];

    snprintf(path, sizeof path, "/proc/%u/wchan", recording->pid);
    while (!recording->must_stop && !recording->failure) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        if (recording->host->read_file(recording->host, path, function, sizeof function) > 0)
            recording->failure = push_sample(recording, function);
    }
    return NULL;
}

/* With only one counter, there is no need to look at the request's groups. */
static int begin(void *host, const struct pmux_record_request *request, void **out,
                 struct pmux_error *error)
{
    struct pmux_series series = {
        .size = sizeof series, .pass = request->pass, .device = device.name, .counter = &polls};
    int id = request->sink->series(request->sink, &series);
    struct recording *recording;

    if (id < 0)
        return id;
    if (!(recording = malloc(sizeof *recording)))
        return fail(error, -ENOMEM, "the recording");
    *recording = (struct recording){
        .host = host, .sink = request->sink, .run = request->run, .series = (uint32_t)id};
    *out = recording;
    return 0;
}

static int attach(void *self, const struct pmux_target *target, struct pmux_error *error)
{
    struct recording *recording = self;
    sigset_t all, before;
    int code;

    if (recording->has_thread ||
        (target->kind != PMUX_TARGET_COMMAND && target->kind != PMUX_TARGET_PROCESS))
        return fail(error, -ENOTSUP, "more than one process");
    recording->pid = (uint32_t)target->pid;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    code = pthread_create(&recording->thread, NULL, poll_target, recording);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    recording->has_thread = code == 0;
    return code ? fail(error, -code, "the thread that polls") : 0;
}

static int end(void *self, struct pmux_error *error)
{
    struct recording *recording = self;
    int rc;

    (void)error;
    recording->must_stop = true;
    if (recording->has_thread)
        pthread_join(recording->thread, NULL);
    rc = recording->failure;
    free(recording);
    return rc;
}

static const void *extension(const char *id)
{
    static const struct pmux_record_extension sample = {
        .size = sizeof sample, .begin = begin, .attach = attach, .end = end};

    return strcmp(id, PMUX_EXTENSION_SAMPLE) == 0 ? &sample : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {.size = sizeof backend,
                                                .abi_major = PMUX_ABI_MAJOR,
                                                .name = "wchan",
                                                .description = "Where the kernel keeps a thread",
                                                .open = open_backend,
                                                .close = close_backend,
                                                .device = get_device,
                                                .list = list,
                                                .describe = describe,
                                                .extension = extension,
                                                .role = PMUX_ROLE_HOST};

    (void)host;
    return &backend;
}
