/* Finds the files to convert, and the CPUs that each is for. */
#include "lib/convert/models.h"
#include "lib/formats/csv.h"
#include "lib/support/name.h"
#include "plugins/converters/perfmon/perfmon.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROW_LIMIT = 10000, MAPFILE_LEVELS = 3 };

static bool is_perfmon_json(const char *path, const char *head)
{
    if (*head != '{')
        return false;
    return (strstr(head, "\"Events\"") && strstr(head, "\"EventName\"")) ||
           (strstr(head, "\"Metrics\"") && strstr(head, "\"MetricName\"")) ||
           strstr(base_name(path), "retire_latency");
}

int find_json(struct file_list *list, const char *path, struct pmux_error *error)
{
    int rc = folder_find(list, path, "*.json", 2, error);

    file_list_filter(list, is_perfmon_json);
    return rc;
}

bool source_file_serves(const struct source_file *file, const char *cpu)
{
    FOR_EACH (known, file->cpus)
        if (*known && strcmp(*known, cpu) == 0)
            return true;
    return false;
}

static int add_file(struct database *database, struct source_files *files, struct source_file file,
                    const char *cpu)
{
    struct source_file *found = NULL;

    if (database->arena.failed)
        return fail_memory(database->error);
    FOR_EACH (known, *files)
        if (!strcmp(known->path, file.path) && !strcmp(or_empty(known->pmu), or_empty(file.pmu)))
            found = known;
    if (!found && !ARRAY_PUSH(*files, file))
        return fail_memory(database->error);
    found = found ? found : &files->items[files->count - 1];
    if (source_file_serves(found, cpu))
        return 0;
    if (!ARRAY_EXTEND(found->cpus, found->cpus.count ? found->cpus.count + 1 : 2))
        return fail_memory(database->error);
    found->cpus.items[found->cpus.count - 2] = cpu;
    return 0;
}

/* The other types, "offcore" and "fp_arith_inst", name bits that the events already combine. */
static int kind_of_type(const char *type)
{
    if (name_equal(type, "core") || name_equal(type, "hybridcore"))
        return FILE_CORE;
    if (strncasecmp(type, "uncore", strlen("uncore")) == 0)
        return FILE_UNCORE;
    if (name_equal(type, "metrics"))
        return FILE_METRICS;
    return name_equal(type, "retire latency") ? FILE_LATENCIES : -1;
}

static const char *pmu_of_role(const char *role)
{
    if (name_equal(role, "Core"))
        return "cpu_core";
    if (name_equal(role, "LowPower_Atom"))
        return "cpu_lowpower";
    return *role ? "cpu_atom" : NULL;
}

static int add_row(struct database *database, struct source_files *files, const struct csv *csv)
{
    struct arena *arena = &database->arena;
    const char *name = csv_text(csv, csv_column(csv, "Filename"));
    const char *cpu = csv_text(csv, csv_column(csv, "Family-model"));
    int kind = kind_of_type(csv_text(csv, csv_column(csv, "EventType")));
    struct source_file file = {
        .kind = (enum file_kind)kind,
        .path = arena_printf(arena, "%s/%s", files->root, name + (*name == '/')),
        .pmu = pmu_of_role(csv_text(csv, csv_column(csv, "Core Role Name"))),
        .version = arena_strdup(arena, csv_text(csv, csv_column(csv, "Version")))};
    const char *packed = arena_printf(arena, "%s.gz", or_empty(file.path));

    if (arena->failed)
        return fail_memory(database->error);
    if (csv->lines.number > ROW_LIMIT)
        return lines_fail(&csv->lines, database->error, "more than %d rows", ROW_LIMIT);
    if (!*cpu || strstr(name, ".."))
        return lines_fail(&csv->lines, database->error, "a row needs a CPU, and a file below %s",
                          files->root);
    if (access(file.path, F_OK) < 0)
        file.path = packed;
    /* A checkout can be partial. Latencies come along with a file of metrics that is added alone.
     */
    if (kind < 0 || access(file.path, F_OK) < 0 ||
        (!is_within(file.path, database->path) && kind != FILE_LATENCIES))
        return 0;
    return add_file(database, files, file, model_from_mapfile(arena, cpu));
}

static int read_mapfile(struct database *database, struct source_files *files)
{
    const char *path = arena_printf(&database->arena, "%s/mapfile.csv", files->root);
    struct pmux_error *error = database->error;
    struct csv csv = {0};
    int rc = path ? csv_open(&csv, path, (const char *[]){"Family-model", NULL}, error)
                  : fail_memory(error);

    if (rc == 0 && (rc = csv_require(&csv, "Filename", error)) >= 0)
        rc = csv_require(&csv, "EventType", error);
    while (rc >= 0 && (rc = csv_next(&csv, error)) > 0)
        rc = add_row(database, files, &csv);
    csv_close(&csv);
    return rc;
}

/* ---- Files that no mapfile lists ---- */

static const char *model_folder(struct arena *arena, const char *path)
{
    char *folder = arena_strdup(arena, path);

    for (int level = 0; folder && level < 2; level++)
        if (!level || !strcmp(base_name(folder), "events") || !strcmp(base_name(folder), "metrics"))
            *strrchr(folder, '/') = '\0';
    return folder;
}

/* A hybrid CPU's files name their cores: alderlake_gracemont_core.json. */
static struct source_file guess_file(const char *path)
{
    const char *name = base_name(path);
    struct source_file file = {.path = path};

    file.kind = strstr(name, "retire_latency") ? FILE_LATENCIES
                : strstr(name, "metrics")      ? FILE_METRICS
                : strstr(name, "uncore")       ? FILE_UNCORE
                                               : FILE_CORE;
    if (strstr(name, "cove_core"))
        file.pmu = "cpu_core";
    else if (strstr(name, "_core") && strchr(name, '_') != strstr(name, "_core"))
        file.pmu = strstr(name, "arrowlake_crestmont") ? "cpu_lowpower" : "cpu_atom";
    return file;
}

static bool is_covered(const struct source_files *files, size_t listed, const char *folder)
{
    for (size_t i = 0; i < listed; i++)
        if (is_within(files->items[i].path, folder) && files->items[i].kind != FILE_LATENCIES)
            return true;
    return false;
}

static bool is_listed(const struct source_files *files, const char *path)
{
    FOR_EACH (file, *files)
        if (strcmp(file->path, path) == 0)
            return true;
    return false;
}

/* In a folder that the mapfile knows, a file that it does not list is for a variant of the CPU. */
static int add_unlisted(struct database *database, struct source_files *files)
{
    struct file_list list = {0};
    const char *previous = "", *pattern = NULL;
    size_t listed = files->count;
    int rc = find_json(&list, database->path, database->error);

    for (size_t i = 0; i < list.paths.count && rc == 0; i++) {
        const char *path = arena_strdup(&database->arena, list.paths.items[i]);
        const char *folder = model_folder(&database->arena, path);

        if (!folder) {
            rc = fail_memory(database->error);
        } else if (!is_covered(files, listed, folder)) {
            pattern = strcmp(folder, previous) == 0 ? pattern : model_pattern(database, folder);
            previous = folder;
            rc = pattern ? add_file(database, files, guess_file(path), pattern) : 0;
        } else if (!is_listed(files, path)) {
            host_log(database->host, PMUX_LEVEL_WARNING,
                     "%s is left out, since the mapfile does not list it; to use it, add that file",
                     path);
        }
    }
    file_list_free(&list);
    return rc;
}

int source_files_find(struct database *database, struct source_files *files)
{
    files->root = folder_holding(&database->arena, database->path, "mapfile.csv", MAPFILE_LEVELS);

    int rc = files->root && !model_is_chosen(database) ? read_mapfile(database, files) : 0;
    return rc < 0 ? rc : add_unlisted(database, files);
}

void source_files_free(struct source_files *files)
{
    FOR_EACH (file, *files)
        free((void *)file->cpus.items);
    free(files->items);
}
