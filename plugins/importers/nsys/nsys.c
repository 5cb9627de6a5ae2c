/* Nsight Systems' exports to SQLite. Its own reports are in a format that is not published. */
#include "lib/formats/input.h"
#include "lib/plugin/entry.h"
#include "plugins/importers/nsys/tables.h"

#include <fnmatch.h>
#include <stdlib.h>

#define FORMAT "Nsight Systems"

static bool starts_with(const char *path, const char *magic)
{
    char head[64];

    return input_head(path, head, sizeof head) && strncmp(head, magic, strlen(magic)) == 0;
}

static bool is_database(const char *path)
{
    return starts_with(path, "SQLite format 3");
}

static bool is_report(const char *path)
{
    return starts_with(path, "NVIDIA Tegra Profiler Report") ||
           (fnmatch("*.@(nsys-rep|qdrep)?(.gz)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0 &&
            !is_database(path));
}

/* A database that cannot be opened is tried last, for the sake of its message. */
static int probe(const char *path)
{
    struct pmux_error ignored;
    struct database database;
    int rc;

    if (is_report(path))
        return 95;
    if (!is_database(path))
        return 0;
    if ((rc = database_open(&database, path, FORMAT, &ignored)) == 0)
        rc = tables_have(&database, "StringIds", &ignored);
    database_close(&database);
    if (rc < 0)
        return fnmatch("*.sqlite?(.gz)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ? 5 : 0;
    return rc ? 100 : 0;
}

static int read_export(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                       struct pmux_error *error)
{
    struct database database;
    struct trace *trace;
    int rc;

    if (is_report(path))
        return fail(error, -EINVAL,
                    "%s: only Nsight Systems reads its reports; give pmux the file that this "
                    "writes: nsys export --type sqlite %s",
                    path, path);
    if (!(trace = calloc(1, sizeof *trace)))
        return fail_memory(error);
    trace->path = path;
    trace->format = FORMAT;
    if ((rc = database_open(&database, path, FORMAT, error)) == 0 &&
        (rc = tables_read(&database, trace, sink, error)) >= 0 &&
        (rc = trace_emit(trace, host, sink, error)) >= 0)
        rc = tables_emit_metrics(&database, trace, sink, error);
    database_close(&database);
    trace_free(trace);
    free(trace);
    return rc < 0 ? rc : 0;
}

DEFINE_IMPORTER("nsys", "Nsight Systems' exports to SQLite", probe, read_export)
