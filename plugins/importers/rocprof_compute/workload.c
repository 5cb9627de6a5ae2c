/* A workload folder of rocprof-compute or Omniperf. pmc_perf.csv joins most of its passes; each
 * level counter has a file of its own, with the counters that it is divided by. */
#include "lib/amd_capture/table.h"
#include "lib/formats/folder.h"
#include "lib/plugin/entry.h"
#include "plugins/importers/rocprof_compute/sysinfo.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The tool writes workloads/NAME/GPU/. */
enum { DEPTH = 2 };

struct workload {
    struct capture capture;
    struct agent model;
    char folder[PATH_MAX];
    int passes;
};

static int probe(const char *path)
{
    struct file_list tables = {0};
    struct pmux_error ignored;

    folder_find(&tables, path, "pmc_perf*.csv", DEPTH, &ignored);

    bool found = tables.paths.count && table_probe(tables.paths.items[0]) != TABLE_NONE;
    file_list_free(&tables);
    return found ? 90 : 0;
}

static int find_folder(char folder[PATH_MAX], const char *path, struct pmux_error *error)
{
    struct file_list tables = {0};
    int rc = folder_find(&tables, path, "pmc_perf*.csv", 0, error);

    if (rc >= 0 && !tables.paths.count)
        rc = folder_find(&tables, path, "pmc_perf*.csv", DEPTH, error);
    *folder = '\0';
    FOR_EACH (table, tables.paths) {
        char own[PATH_MAX];

        snprintf(own, sizeof own, "%.*s", (int)(base_name(*table) - *table), *table);
        if (rc >= 0 && table > tables.paths.items && strcmp(own, folder) != 0)
            rc = fail(error, -EINVAL, "%s holds several workloads; name one, such as %s or %s",
                      path, folder, own);
        memcpy(folder, own, strlen(own) + 1);
    }
    if (!*folder)
        snprintf(folder, PATH_MAX, ".");
    file_list_free(&tables);
    return rc;
}

static int read_pass(struct workload *workload, const char *path, struct pmux_error *error)
{
    struct capture *capture = &workload->capture;
    const char *name = base_name(path);
    int rc = capture_next_run(capture, workload->passes++, error);

    capture->level =
        strcasestr(name, "LEVEL") ? arena_strndup(&capture->arena, name, strcspn(name, ".")) : NULL;
    if (capture->arena.failed)
        return fail_memory(error);
    return rc < 0 ? rc : table_read(capture, path, error);
}

static int read_passes(struct workload *workload, const char *pattern, size_t most,
                       struct pmux_error *error)
{
    struct file_list tables = {0};
    int rc = folder_find(&tables, workload->folder, pattern, 0, error);

    for (size_t i = 0; i < tables.paths.count && i < most && rc >= 0; i++)
        rc = read_pass(workload, tables.paths.items[i], error);
    file_list_free(&tables);
    return rc;
}

static int read_model(struct workload *workload, struct pmux_error *error)
{
    struct file_list files = {0};
    int rc = folder_find(&files, workload->folder, "sysinfo.csv", 0, error);

    if (rc >= 0 && files.paths.count)
        rc = sysinfo_read(&workload->capture, files.paths.items[0], &workload->model, error);
    file_list_free(&files);
    return rc;
}

static int read_tables(struct workload *workload, const char *path, struct pmux_error *error)
{
    bool whole = is_folder(path) || !strncasecmp(base_name(path), "pmc_perf.", strlen("pmc_perf."));
    int rc = is_folder(path) ? read_passes(workload, "pmc_perf.csv", 1, error)
                             : read_pass(workload, path, error);

    workload->capture.prejoined = whole && workload->passes;
    if (rc >= 0 && !workload->passes)
        rc = read_passes(workload, "pmc_perf_*.csv", SIZE_MAX, error);
    return rc >= 0 && whole ? read_passes(workload, "SQ*_LEVEL*.csv", SIZE_MAX, error) : rc;
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct workload workload = {0};
    int rc = capture_open(&workload.capture, host, sink, "rocprof-compute");

    workload.capture.keep = true;
    workload.capture.model = &workload.model;
    if (rc >= 0 && (rc = find_folder(workload.folder, path, error)) >= 0 &&
        (rc = read_model(&workload, error)) >= 0)
        rc = read_tables(&workload, path, error);
    rc = capture_close(&workload.capture, rc, path, error);
    free(workload.model.constants.items);
    return rc;
}

DEFINE_IMPORTER("rocprof_compute", "Workload folders of rocprof-compute and Omniperf", probe,
                read_capture)
