/* The CSV files of rocprof and rocprofv3, alone or as a folder of runs to join. */
#include "lib/amd_capture/select.h"
#include "lib/amd_capture/table.h"
#include "lib/formats/csv.h"
#include "lib/plugin/entry.h"
#include "plugins/importers/rocprof/rocminfo.h"

#include <limits.h>
#include <stdio.h>

static bool is_summary(const char *path)
{
    return csv_probe(path, (const char *[]){"Name", "Calls", "TotalDurationNs", NULL});
}

static bool is_version_3(const char *path)
{
    if (is_folder(path))
        return rocprofv3_probe(path);
    return csv_probe(path, (const char *[]){"Agent_Id", NULL}) || table_probe(path) == TABLE_COPIES;
}

static bool is_table(const char *path)
{
    return table_probe(path) != TABLE_NONE;
}

static int probe(const char *path)
{
    if (is_folder(path) && rocprofv3_probe(path))
        return 80;
    return folder_holds(path, "*.csv", 0, is_table) ? 79 : is_summary(path) ? 30 : 0;
}

/* A run with counters has no such file, so that of another run in the folder will do. */
static int read_machine(struct capture *capture, const char *table, struct pmux_error *error)
{
    const char *name = base_name(table), *dot = strcasestr(name, ".csv");
    size_t stem = dot ? (size_t)(dot + 1 - name) : strlen(name);
    struct file_list files = {0};
    struct pmux_error ignored;
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%.*s.", (int)(name - table), table);
    folder_find(&files, folder, "*.sysinfo.txt", 0, &ignored);

    const char *best = NULL;
    FOR_EACH (file, files.paths)
        if (!best || !strncmp(base_name(*file), name, stem)) // NOLINT(*-null-terminated-result)
            best = *file;

    int rc = best ? rocminfo_read(capture, best, error) : 0;
    file_list_free(&files);
    return rc;
}

static int read_version_1(struct capture *capture, const char *path, struct pmux_error *error)
{
    struct file_list files = {0};
    int rc = folder_select(&files, path, "*.csv", 0, is_table, error);

    FOR_EACH (file, files.paths)
        capture->keep |= table_probe(*file) == TABLE_COUNTERS;
    FOR_EACH (file, files.paths)
        if (rc >= 0 && (rc = capture_next_run(capture, PASS_BY_COUNTERS, error)) >= 0 &&
            (rc = read_machine(capture, *file, error)) >= 0)
            rc = table_read(capture, *file, error);
    file_list_free(&files);
    return rc;
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    bool version_3 = is_version_3(path);
    struct capture capture;

    if (is_summary(path))
        return fail(error, -EINVAL,
                    "%s: this is the profiler's summary; give the trace beside it, or the folder",
                    path);

    int rc = capture_open(&capture, host, sink, version_3 ? "rocprofv3 CSV" : "rocprof CSV");
    if (rc >= 0)
        rc = version_3 ? rocprofv3_read(&capture, path, PASS_BY_COUNTERS, error)
                       : read_version_1(&capture, path, error);
    return capture_close(&capture, rc, path, error);
}

DEFINE_IMPORTER("rocprof", "The CSV files of rocprof and rocprofv3", probe, read_capture)
