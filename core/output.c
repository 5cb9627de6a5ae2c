#include "core/output.h"

#include "core/paths.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *output_format_for(const char *format, const char *path)
{
    static const struct pmux_pair endings[] = {{".csv", "csv"},
                                               {".json", "json"},
                                               {".html", "html"},
                                               {".prom", "prometheus"},
                                               {".folded", "folded"}};

    for (size_t i = 0; i < COUNT_OF(endings) && !format && path; i++)
        if (paths_ends_with(path, endings[i].key))
            format = endings[i].value;
    return format ? format : "text";
}

int output_open_file(struct output *output, const char *path, bool in_place,
                     struct pmux_error *error)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;

    output->settings.path = path;
    /* Devices, pipes and links are written through. So is a file in a folder that is closed. */
    if (!in_place && (!exists || (S_ISREG(status.st_mode) && access(path, W_OK) == 0))) {
        if (asprintf(&output->temporary, "%s.%ld.part", path, (long)getpid()) < 0) {
            output->temporary = NULL;
            return fail_memory(error);
        }
        output->file = fopen(output->temporary, "wxe");
        if (output->file && exists)
            fchmod(fileno(output->file), status.st_mode & 0777);
        if (!output->file) {
            free(output->temporary);
            output->temporary = NULL;
        }
    }
    if (!output->file && !(output->file = fopen(path, "we")))
        return fail_errno(error, "cannot write %s", path);
    output->settings.stream = output->file;
    return 0;
}

bool output_wants_color(FILE *stream)
{
    const char *never = getenv("NO_COLOR");

    return stream && isatty(fileno(stream)) && !(never && *never) &&
           strcmp(or_empty(getenv("TERM")), "dumb") != 0;
}

int output_open(struct session *session, const struct output_options *options,
                struct output *output, struct pmux_error *error)
{
    const char *format = output_format_for(options->format, options->path);
    struct pmux_write_extension calls;
    int rc = loader_open_plugin(&session->modules, "writers", format, PMUX_EXTENSION_WRITE, &calls,
                                sizeof calls, error);

    if (rc == -ENOENT)
        return fail(error, -EINVAL, "unknown format: %s", error->message);
    if (rc == 0 && !(calls.open && calls.table && calls.finish && calls.close))
        rc = fail(error, -EPROTO, "plugin '%s' is broken: its table lacks a call", format);
    if (rc < 0)
        return rc;
    output->settings = (struct pmux_output){sizeof output->settings, options->flags,
                                            session->request.top, options->stream, options->path};
    if (options->path && calls.flags & PMUX_WRITE_OWN_FILE)
        output->settings.stream = NULL;
    else if (options->path && (rc = output_open_file(output, options->path,
                                                     options->flags & PMUX_OUTPUT_LIVE, error)) < 0)
        return rc;
    if (output_wants_color(output->settings.stream))
        output->settings.flags |= PMUX_OUTPUT_COLOR;
    if ((rc = calls.open(&session->host, &output->settings, &output->writer.self, error)) == 0)
        output->writer.calls = calls;
    return rc;
}

int output_close(struct output *output, int rc, struct pmux_error *error)
{
    const char *name = output->settings.path ? output->settings.path : "the report";
    FILE *stream = output->settings.stream;

    if (output->writer.calls.close)
        output->writer.calls.close(output->writer.self);
    if (stream && (fflush(stream) != 0 || ferror(stream)) && rc >= 0)
        rc = fail_errno(error, "cannot write %s", name);
    if (output->file && fclose(output->file) != 0 && rc >= 0)
        rc = fail_errno(error, "cannot write %s", name);
    if (output->temporary && rc >= 0 && rename(output->temporary, output->settings.path) < 0)
        rc = fail_errno(error, "cannot write %s", name);
    if (output->temporary && rc < 0)
        unlink(output->temporary);
    free(output->temporary);
    *output = (struct output){0};
    return rc;
}
