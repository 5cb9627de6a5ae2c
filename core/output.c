#include "core/output.h"

#include "core/paths.h"
#include "lib/support/buffer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct pmux_pair endings[] = {
    {".csv", "csv"},     {".json", "json"},       {".html", "html"},     {".htm", "html"},
    {".md", "markdown"}, {".prom", "prometheus"}, {".folded", "folded"}, {".svg", "svg"},
    {".pprof", "pprof"}, {".pb.gz", "pprof"}};

/* Other programs would fail to open text under these. Any ending that is in neither list is text.
 */
static const char *const foreign_endings[] = {".png",
                                              ".jpg",
                                              ".jpeg",
                                              ".gif",
                                              ".bmp",
                                              ".tif",
                                              ".tiff",
                                              ".webp",
                                              ".svgz",
                                              ".pdf",
                                              ".ps",
                                              ".eps",
                                              ".xls",
                                              ".xlsx",
                                              ".ods",
                                              ".doc",
                                              ".docx",
                                              ".odt",
                                              ".rtf",
                                              ".ppt",
                                              ".pptx",
                                              ".xml",
                                              ".yaml",
                                              ".yml",
                                              ".toml",
                                              ".tsv",
                                              ".jsonl",
                                              ".ndjson",
                                              ".parquet",
                                              ".arrow",
                                              ".h5",
                                              ".hdf5",
                                              ".npy",
                                              ".pkl",
                                              ".db",
                                              ".sqlite",
                                              ".sqlite3",
                                              ".pmux",
                                              ".pb",
                                              ".pftrace",
                                              ".perfetto-trace",
                                              ".gz",
                                              ".bz2",
                                              ".xz",
                                              ".zst",
                                              ".zip",
                                              ".tar",
                                              ".tgz",
                                              ".7z"};

const char *output_format_for(const char *format, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(endings) && !format && path; i++)
        if (paths_ends_with(path, endings[i].key))
            format = endings[i].value;
    return format ? format : "text";
}

int output_check_ending(const char *format, const char *path, struct pmux_error *error)
{
    const char *foreign = NULL;
    struct buffer known = {0};

    if (format || !path || strcmp(output_format_for(NULL, path), "text") != 0)
        return 0;
    for (size_t i = 0; i < COUNT_OF(foreign_endings); i++)
        if (paths_ends_with(path, foreign_endings[i]))
            foreign = foreign_endings[i];
    if (!foreign)
        return 0;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        buffer_printf(&known, "%s, ", endings[i].key);
    fail(error, -EINVAL,
         "%.200s: no report is written as %s%s; end the name in %sor .txt, or name a format", path,
         foreign, strcmp(foreign, ".pmux") == 0 ? " (--save writes a profile)" : "",
         buffer_text(&known));
    buffer_free(&known);
    return -EINVAL;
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

static int load(struct session *session, const char *format, struct output_format *found,
                struct pmux_error *error)
{
    found->name = format;
    return loader_open_plugin(&session->modules, "writers", format, PMUX_EXTENSION_WRITE,
                              &found->calls, sizeof found->calls, error);
}

int output_load_format(struct session *session, const char *format, const char *path,
                       struct output_format *found, struct pmux_error *error)
{
    const struct pmux_write_extension *calls = &found->calls;
    int rc = output_check_ending(format, path, error);

    if (rc == 0)
        rc = load(session, output_format_for(format, path), found, error);
    /* That writer is the user's to add, and until then a .md file can hold text. */
    if (rc == -ENOENT && !format && strcmp(found->name, "markdown") == 0)
        rc = load(session, "text", found, error);
    if (rc == -ENOENT)
        return fail(error, -EINVAL, "unknown format: %s", error->message);
    if (rc == 0 && !(calls->open && calls->table && calls->finish && calls->close))
        return fail(error, -EPROTO, "plugin '%s' is broken: its table lacks a call", found->name);
    return rc;
}

int output_open(struct session *session, const struct output_options *options,
                struct output *output, struct pmux_error *error)
{
    struct output_format format;
    int rc = output_load_format(session, options->format, options->path, &format, error);

    return rc < 0 ? rc : output_open_as(session, &format, options, output, error);
}

int output_open_as(struct session *session, const struct output_format *format,
                   const struct output_options *options, struct output *output,
                   struct pmux_error *error)
{
    struct pmux_write_extension calls = format->calls;
    int rc;

    output->format = format->name;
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
    errno = EIO; /* for a write that failed earlier, whose own errno is gone */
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
