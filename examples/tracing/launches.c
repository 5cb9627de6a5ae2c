/* A tracing backend, for an accelerator whose runtime can log its launches. It appends a line
 * "BEGIN_NS END_NS NAME" for each to the file that $LAUNCH_LOG names. */
#define _POSIX_C_SOURCE 200809L
#include <pmux/backend.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct recording {
    const struct pmux_sink *sink;
    uint32_t run;
    FILE *log;
};

static const struct pmux_device device = {
    .size = sizeof device, .kind = PMUX_DEVICE_GPU, .name = "example0"};

static int fail(struct pmux_error *error, int code, const char *what)
{
    snprintf(error->message, sizeof error->message, "%s: %s", what, strerror(-code));
    return code;
}

static int open_backend(const struct pmux_host *host, const struct pmux_open_request *request,
                        void **self, struct pmux_error *error)
{
    (void)host, (void)request, (void)error;
    *self = NULL;
    return 0;
}

static void close_backend(void *self)
{
    (void)self;
}

static int begin(void *self, const struct pmux_record_request *request, void **out,
                 struct pmux_error *error)
{
    struct recording *recording;
    char path[64];
    int rc;

    (void)self;
    if (!request->launch)
        return fail(error, -ENOTSUP, "a program that pmux does not start");
    if ((rc = request->sink->device(request->sink, &device)) < 0)
        return rc;
    if (!(recording = malloc(sizeof *recording)))
        return fail(error, -ENOMEM, "the recording");
    *recording = (struct recording){request->sink, request->run, tmpfile()};
    if (!recording->log) {
        rc = fail(error, -errno, "the log");
        free(recording);
        return rc;
    }
    /* A file without a name leaves nothing behind, even if pmux is killed. */
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), fileno(recording->log));
    if ((rc = request->launch->set_variable(request->launch, "LAUNCH_LOG", path)) < 0) {
        fclose(recording->log);
        free(recording);
        return fail(error, rc, "LAUNCH_LOG");
    }
    *out = recording;
    return 0;
}

/* The name stays in the line. Returns whether the line is a whole launch. */
static int parse(char *line, struct pmux_record *launch)
{
    char *rest, *newline = strchr(line, '\n');

    launch->begin_ns = strtoull(line, &rest, 10);
    launch->end_ns = strtoull(rest, &rest, 10);
    launch->name = rest + 1;
    if (newline)
        *newline = '\0';
    return newline && *rest == ' ' && launch->begin_ns && launch->begin_ns <= launch->end_ns;
}

static int end(void *self, struct pmux_error *error)
{
    struct recording *recording = self;
    const struct pmux_sink *sink = recording->sink;
    struct pmux_record launch = {.size = sizeof launch,
                                 .kind = PMUX_RECORD_DISPATCH,
                                 .run = recording->run,
                                 .device = device.name};
    struct pmux_record lost = {
        .size = sizeof lost, .kind = PMUX_RECORD_LOST, .run = recording->run, .name = "launches"};
    char *line = NULL;
    size_t capacity = 0;
    int rc = 0;

    while (rc == 0 && getline(&line, &capacity, recording->log) > 0) {
        launch.id++;
        if (parse(line, &launch))
            rc = sink->record(sink, &launch);
        else
            lost.id++;
    }
    if (rc == 0 && !feof(recording->log))
        rc = fail(error, -EIO, "the log");
    /* Told of a loss, pmux no longer calls the totals measured. */
    if (rc == 0 && lost.id)
        rc = sink->record(sink, &lost);
    free(line);
    fclose(recording->log);
    free(recording);
    return rc;
}

static const void *extension(const char *id)
{
    static const struct pmux_record_extension trace = {
        .size = sizeof trace, .begin = begin, .end = end};

    return strcmp(id, PMUX_EXTENSION_TRACE) == 0 ? &trace : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {.size = sizeof backend,
                                                .abi_major = PMUX_ABI_MAJOR,
                                                .name = "launches",
                                                .description = "Kernels, from a runtime's log",
                                                .open = open_backend,
                                                .close = close_backend,
                                                .extension = extension,
                                                .role = PMUX_ROLE_ACCELERATOR};

    (void)host;
    return &backend;
}
