/* rocprofv3's output folder. The files of one run share the prefix in PREFIX_KIND.csv. */
#include "lib/amd_capture/table.h"

#include "lib/amd_capture/host_calls.h"
#include "lib/formats/csv.h"
#include "lib/formats/folder.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { DEPTH = 3 };
static const char *const patterns[] = {"*kernel_trace.csv", "*counter_collection.csv",
                                       "*memory_copy_trace.csv"};

static size_t prefix_length(const char *path)
{
    const char *name = base_name(path);

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        const char *kind = strcasestr(name, patterns[i] + 1);

        if (kind)
            return (size_t)(kind - path);
    }
    return (size_t)(name - path);
}

static int read_agent(struct capture *capture, struct csv *csv, struct pmux_error *error)
{
    uint64_t node = 0;
    int rc = csv_u64(csv, csv_column(csv, "Node_Id"), &node, error);
    uint64_t logical = node;

    if (rc < 0 || (rc = csv_u64(csv, csv_column(csv, "Logical_Node_Id"), &logical, error)) < 0)
        return rc;

    int agent = capture_agent(capture, node, csv_text(csv, csv_column(csv, "Name")),
                              csv_text(csv, csv_column(csv, "Product_Name")), error);
    rc = agent < 0 ? agent : capture_alias(capture, logical, agent, error);
    for (const char *const *name = agent_properties; *name && rc >= 0; name++) {
        double value;

        if ((rc = csv_double(csv, csv_column(csv, *name), &value, error)) > 0)
            rc = capture_constant(capture, agent, *name, value, error);
    }
    return rc;
}

static bool has_content(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_size > 0;
}

/* Whether the run of `table` has a file of this kind. */
static bool find_beside(char path[PATH_MAX], const char *table, const char *kind)
{
    int length = (int)prefix_length(table);

    snprintf(path, PATH_MAX, "%.*s%s.csv", length, table, kind);
    if (!has_content(path))
        snprintf(path, PATH_MAX, "%.*s%s.csv.gz", length, table, kind);
    return has_content(path);
}

/* A run with counters does not give the times. The tool leaves quotes in a range's name unescaped,
 * and a file that this spoils must not cost the kernels. */
static int read_host(struct capture *capture, const char *table, struct pmux_error *error)
{
    static const struct {
        const char *kind;
        int (*read)(struct capture *capture, const char *path, struct pmux_error *error);
    } files[] = {{"hip_api_trace", host_calls_read},
                 {"marker_api_trace", host_ranges_read},
                 {"memory_allocation_trace", host_allocations_read}};
    char path[PATH_MAX];
    int rc = 0;

    if (find_beside(path, table, "counter_collection"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(files) && rc >= 0; i++)
        if (find_beside(path, table, files[i].kind) &&
            (rc = files[i].read(capture, path, error)) == -EINVAL)
            rc = sink_note(capture->sink, PMUX_LEVEL_WARNING,
                           "%s; the rest of that file is left out", error->message);
    return rc;
}

static int read_agents(struct capture *capture, const char *table, struct pmux_error *error)
{
    char path[PATH_MAX];
    struct csv csv;

    if (!find_beside(path, table, "agent_info"))
        return 0;

    int rc = csv_open(&csv, path, (const char *[]){"Agent_Type", NULL}, error);
    while (rc >= 0 && (rc = csv_next(&csv, error)) > 0)
        if (!strcasecmp(csv_text(&csv, csv_column(&csv, "Agent_Type")), "GPU"))
            rc = read_agent(capture, &csv, error);
    csv_close(&csv);
    return rc;
}

static bool same_run(const char *a, const char *b)
{
    return prefix_length(a) == prefix_length(b) && !strncmp(a, b, prefix_length(a));
}

static int read_run(struct capture *capture, struct file_list *files, size_t first, int pass,
                    struct pmux_error *error)
{
    const char *leader = files->paths.items[first];
    int rc = capture_next_run(capture, pass, error);

    if (rc >= 0)
        rc = read_agents(capture, leader, error);
    if (rc >= 0)
        rc = read_host(capture, leader, error);
    for (size_t i = first; i < files->paths.count && rc >= 0; i++) {
        const char *path = files->paths.items[i];

        if (path && same_run(path, leader)) {
            files->paths.items[i] = NULL;
            rc = table_read(capture, path, error);
        }
    }
    return rc;
}

static int find_tables(struct file_list *files, const char *path, struct pmux_error *error)
{
    int rc = 0;

    if (!is_folder(path))
        return ARRAY_PUSH(files->paths, path) ? 0 : fail_memory(error);
    for (size_t i = 0; i < COUNT_OF(patterns) && rc >= 0; i++)
        rc = folder_find(files, path, patterns[i], DEPTH, error);
    return rc;
}

bool rocprofv3_probe(const char *path)
{
    struct file_list files = {0};
    struct pmux_error ignored;
    bool found = find_tables(&files, path, &ignored) >= 0 && files.paths.count > 0;

    file_list_free(&files);
    return found;
}

int rocprofv3_read(struct capture *capture, const char *path, int pass, struct pmux_error *error)
{
    struct file_list files = {0};
    int rc = find_tables(&files, path, error);

    FOR_EACH (file, files.paths) {
        if (!has_content(*file))
            *file = NULL; /* a process that launched nothing */
        else if (!capture->keep)
            capture->keep = table_probe(*file) == TABLE_COUNTERS;
    }
    for (size_t i = 0; i < files.paths.count && rc >= 0; i++)
        if (files.paths.items[i])
            rc = read_run(capture, &files, i, pass, error);
    file_list_free(&files);
    return rc;
}
