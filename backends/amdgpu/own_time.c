/* rocprofv3 takes seconds to start and to write its files, with the GPU idle. The program's own
 * time runs from the first entry into the main of a process that launched kernels, to the last
 * exit. */
#include "backends/amdgpu/amdgpu.h"

#include "backends/amdgpu/protocol.h"
#include "lib/formats/folder.h"

#include <stdio.h>
#include <string.h>

#define TRACE_SUFFIX "_kernel_trace.csv"

int own_time_prepare(const struct amdgpu *self, const struct pmux_launch *launch,
                     const char *folder, struct pmux_error *error)
{
    int rc = tool_preload(self->host, launch, "amdgpu");

    if (rc == -ENOMEM || launch->set_variable(launch, AMDGPU_FOLDER, folder) < 0)
        return fail_memory(error);
    return 0;
}

static bool read_times(const char *trace, struct main_times *times)
{
    char path[PATH_MAX];
    FILE *file;
    bool is_whole;

    snprintf(path, sizeof path, "%.*s" MAIN_SUFFIX, (int)(strlen(trace) - strlen(TRACE_SUFFIX)),
             trace);
    if (!(file = fopen(path, "re")))
        return false;
    is_whole = fread(times, sizeof *times, 1, file) == 1;
    fclose(file);
    return is_whole;
}

int own_time_push(const struct amdgpu *self, const char *folder, struct pmux_error *error)
{
    const struct capture *capture = &self->capture;
    struct pmux_record span = {.size = sizeof span,
                               .kind = PMUX_RECORD_SPAN,
                               .run = capture->repeat,
                               .begin_ns = capture_time(capture, capture->first_ns),
                               .end_ns = capture_time(capture, capture->last_ns),
                               .name = "the program",
                               .flags = PMUX_SPAN_BOUNDS};
    struct file_list traces = {0};
    int rc = folder_find(&traces, folder, "*" TRACE_SUFFIX, 0, error);

    FOR_EACH (trace, traces.paths) {
        struct main_times times = {0};

        if (!read_times(*trace, &times) || !times.end_ns)
            host_log(self->host, PMUX_LEVEL_INFO,
                     "a process's main was not timed, so its elapsed time goes by its first and "
                     "last use of the GPU");
        if (times.begin_ns && times.begin_ns < span.begin_ns)
            span.begin_ns = times.begin_ns;
        if (times.end_ns > span.end_ns)
            span.end_ns = times.end_ns;
    }
    file_list_free(&traces);
    /* On a busy machine tracing can start late, and the GPU is not known to be idle before. */
    if (self->window.opened_ns > span.begin_ns && self->window.opened_ns < span.end_ns)
        span.begin_ns = self->window.opened_ns;
    return rc < 0 || !capture->first_ns ? rc : capture->sink->record(capture->sink, &span);
}
