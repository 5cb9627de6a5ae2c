/* Finds the folders of models, and writes each one's events. */
#include "plugins/converters/pmu_events/pmu_events.h"

#include "lib/convert/models.h"
#include "lib/convert/x86_events.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The folder of one architecture. Its own JSON files hold what ArchStdEvent refers to. */
struct architecture {
    struct database *database;
    const char *root; /* NULL: there is no mapfile */
    struct mapfile mapfile;
    json_t *standard;
};

/* Intel's repository has some metrics in this form too, which repeat its own. */
static bool is_perf_json(const char *path, const char *head)
{
    return *head == '[' && !strstr(path, "/metrics/perf/") &&
           (strstr(head, "\"EventName\"") || strstr(head, "\"MetricExpr\"") ||
            strstr(head, "\"ArchStdEvent\"") || strstr(head, "\"CountersNumGeneric\""));
}

/* In a kernel's tree, or part of one, only the two architectures are searched. */
static int find_json(struct file_list *list, const char *path, struct pmux_error *error)
{
    static const char *const ways[] = {"tools/perf/pmu-events/arch", "perf/pmu-events/arch",
                                       "pmu-events/arch", "arch", "."};
    static const char *const architectures[] = {"x86", "arm64"};
    char folder[PATH_MAX], mapfile[PATH_MAX + 16];
    int rc = 0;

    for (size_t i = 0; i < COUNT_OF(ways) * COUNT_OF(architectures) && rc == 0; i++) {
        snprintf(mapfile, sizeof mapfile, "%s/%s/%s/mapfile.csv", path, ways[i / 2],
                 architectures[i % 2]);
        if (!realpath(mapfile, folder))
            continue;
        *strrchr(folder, '/') = '\0';
        rc = folder_find(list, folder, "*.json", 2, error);
    }
    snprintf(mapfile, sizeof mapfile, "%s/mapfile.csv", path);
    if (rc == 0 && !list->paths.count)
        rc = folder_find(list, path, "*.json", access(mapfile, F_OK) == 0 ? 2 : 1, error);
    file_list_filter(list, is_perf_json);
    return rc;
}

/* ---- Reading ---- */

/* metricgroups.json, which only describes groups, is no list. */
static int read_folder(struct database *database, const char *path, json_t *entries)
{
    struct file_list list = {0};
    int rc = folder_find(&list, path, "*.json", 0, database->error);

    for (size_t i = 0; i < list.paths.count && rc == 0; i++) {
        json_t *root = NULL;

        rc = json_read_file(list.paths.items[i], 0, &root, database->error);
        if (json_is_array(root) && json_array_extend(entries, root) < 0)
            rc = fail_memory(database->error);
        json_decref(root);
    }
    file_list_free(&list);
    return rc;
}

static int index_entries(struct database *database, json_t *index, const json_t *entries,
                         const char *key)
{
    struct arena names = {0};
    json_t *entry;
    size_t at;
    int rc = 0;

    json_array_foreach (entries, at, entry)
        if (json_text(entry, key) &&
            json_object_set(index, lower_case(&names, json_text(entry, key)), entry) < 0)
            rc = -ENOMEM;
    rc = rc < 0 || names.failed ? fail_memory(database->error) : 0;
    arena_free(&names);
    return rc;
}

static void close_architecture(struct architecture *architecture)
{
    free(architecture->mapfile.items);
    json_decref(architecture->standard);
    *architecture = (struct architecture){.database = architecture->database};
}

static int open_architecture(struct architecture *architecture, const char *folder)
{
    struct database *database = architecture->database;
    const char *root = folder_holding(&database->arena, folder, "mapfile.csv", 2);

    if (architecture->standard && !strcmp(or_empty(root), or_empty(architecture->root)))
        return 0;
    close_architecture(architecture);
    architecture->root = root;
    architecture->standard = json_object();

    json_t *entries = json_array();
    int rc = entries && architecture->standard ? 0 : fail_memory(database->error);
    if (rc == 0 && root && (rc = mapfile_read(database, root, &architecture->mapfile)) == 0)
        rc = read_folder(database, root, entries);
    if (rc == 0 &&
        (rc = index_entries(database, architecture->standard, entries, "EventName")) == 0)
        rc = index_entries(database, architecture->standard, entries, "MetricName");
    json_decref(entries);
    return rc;
}

/* An entry takes the keys that it lacks from the standard one that it names. */
static int inherit(const struct architecture *architecture, const struct model *model)
{
    struct database *database = architecture->database;
    json_t *entry;
    size_t index;

    json_array_foreach (model->entries, index, entry) {
        const char *name = json_text(entry, "ArchStdEvent");
        json_t *standard =
            json_object_get(architecture->standard, lower_case(&database->arena, name));

        if (name && !standard)
            return fail(
                database->error, -EINVAL,
                "%s refers to the standard %s, which no JSON file beside mapfile.csv defines",
                model->name, name);
        if (name && json_object_update_missing(entry, standard) < 0)
            return fail_memory(database->error);
    }
    return 0;
}

/* ---- Events ---- */

static int add_arm_event(struct event_table *table, const json_t *entry, struct pmux_error *error)
{
    const char *name = json_text(entry, "EventName"), *brief = json_text(entry, "BriefDescription");
    struct pmux_pair errata = {"errata", json_text(entry, "Errata")};
    size_t known = table->names.entries.count;
    char encoding[32];
    uint64_t code;

    if (!number_parse_u64(or_empty(json_text(entry, "EventCode")), &code))
        return fail(error, -EINVAL, "the EventCode of %s is no number", name);
    if (map_add_text(&table->names, name) < 0)
        return fail_memory(error);
    snprintf(encoding, sizeof encoding, "event=0x%" PRIx64, code);
    if (table->names.entries.count > known)
        emit_event(&table->file,
                   &(struct emit_event){.name = name,
                                        .description =
                                            brief ? brief : json_text(entry, "PublicDescription"),
                                        .encoding = encoding,
                                        .attributes = &errata,
                                        .attribute_count = 1});
    return 0;
}

static bool is_uncore(const json_t *entry)
{
    char pmu[PMU_NAME_SIZE];

    x86_uncore_pmu(entry, pmu);
    return pmu[0];
}

static int convert_events(struct database *database, const struct model *model, const char *pmu,
                          bool uncore, const char *file_name)
{
    struct event_table table = {0};
    const json_t *entry;
    size_t index;
    int rc = 0;

    json_array_foreach (model->entries, index, entry) {
        const char *own = entry_pmu(entry);

        if (rc < 0 || !json_text(entry, "EventName") || is_uncore(entry) != uncore ||
            (pmu && own && strcmp(own, pmu) != 0))
            continue;
        if (model->is_arm && uncore)
            host_log(database->host, PMUX_LEVEL_INFO,
                     "%s: the events of %s are left out; count them by the names that the kernel "
                     "gives that PMU",
                     model->name, json_text(entry, "Unit"));
        else
            rc = (model->is_arm ? add_arm_event : x86_event_add)(&table, entry, database->error);
    }
    x86_table_finish(&table);
    if (rc == 0)
        rc = save_versioned(database, model, &table.file, file_name, pmu, uncore);
    event_table_free(&table);
    return rc;
}

static bool has_pmu(const struct model *model, const char *pmu)
{
    const json_t *entry;
    size_t index;

    json_array_foreach (model->entries, index, entry)
        if (strcmp(or_empty(entry_pmu(entry)), pmu) == 0)
            return true;
    return false;
}

static int convert_core(struct database *database, const struct model *model, const char *pmu)
{
    char events[PMU_NAME_SIZE], metrics[PMU_NAME_SIZE];

    snprintf(events, sizeof events, "%s%sevents.yaml", or_empty(pmu), pmu ? "-" : "");
    snprintf(metrics, sizeof metrics, "%s%smetrics.yaml", or_empty(pmu), pmu ? "-" : "");

    int rc = convert_events(database, model, pmu, false, events);
    return rc < 0 ? rc : convert_metrics(database, model, pmu, metrics);
}

static int write_model(struct database *database, const struct model *model)
{
    static const char *const hybrid[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    struct emit_file file = {0};
    const char *pmus = "";
    int rc = 0;

    for (size_t i = 0; i < COUNT_OF(hybrid) && rc == 0; i++) {
        if (!has_pmu(model, hybrid[i]))
            continue;
        pmus =
            or_empty(arena_printf(&database->arena, "%s%s%s", pmus, *pmus ? "," : "", hybrid[i]));
        rc = convert_core(database, model, hybrid[i]);
    }
    if (rc == 0 && !*pmus)
        rc = convert_core(database, model, NULL);
    if (rc == 0)
        rc = convert_events(database, model, NULL, true, "uncore.yaml");
    if (rc < 0)
        return fail(database->error, rc, "%s: %s", model->name, database->error->message);
    emit_attribute(&file, "core_pmus", pmus);
    return save_versioned(database, model, &file, "pmus.yaml", NULL, false);
}

/* ---- Folders ---- */

static int find_cpus(struct architecture *architecture, const char *folder, struct model *model)
{
    struct database *database = architecture->database;
    int rc = model_is_chosen(database) ? 0 : mapfile_match(database, &architecture->mapfile, model);

    /* An architecture's own files are no model, unless they are all that there is. */
    if (rc < 0 || model->cpus.count ||
        (!strcmp(folder, or_empty(architecture->root)) && !model_is_chosen(database)))
        return rc;
    if (!ARRAY_EXTEND(model->cpus, 2))
        return fail_memory(database->error);
    model->cpus.items[0] = model_pattern(database, folder);
    model->cpus.count = model->cpus.items[0] != NULL;
    return 0;
}

/* `path` is the folder, or the one file of it that was named. */
static int convert_model(struct architecture *architecture, const char *folder, const char *path)
{
    struct database *database = architecture->database;
    struct model model = {
        .name = base_name(folder), .entries = json_array(), .events = json_object()};
    int rc = model.entries && model.events ? open_architecture(architecture, folder)
                                           : fail_memory(database->error);

    if (rc == 0)
        rc = find_cpus(architecture, folder, &model);
    if (rc == 0 && model.cpus.count) {
        model.is_arm = strncasecmp(model.cpus.items[0], "0x", 2) == 0;
        if ((rc = read_folder(database, path, model.entries)) == 0 &&
            (rc = inherit(architecture, &model)) == 0 &&
            (rc = index_entries(database, model.events, model.entries, "EventName")) == 0)
            rc = write_model(database, &model);
    }
    free((void *)model.cpus.items);
    json_decref(model.entries);
    json_decref(model.events);
    return rc;
}

static int fill(struct database *database)
{
    struct architecture architecture = {.database = database};
    struct file_list list = {0};
    struct map folders = {0};
    int rc = find_json(&list, database->path, database->error);

    if (rc == 0)
        rc = list_folders(&list, &folders, database->error);
    FOR_EACH (folder, folders.entries)
        if (rc == 0)
            rc = convert_model(&architecture, folder->key,
                               is_folder(database->path) ? folder->key : database->path);
    close_architecture(&architecture);
    file_list_free(&list);
    map_free(&folders);
    return rc;
}

DEFINE_DATABASE_CONVERTER("pmu_events", "the kernel's pmu-events, for x86 and arm64", find_json,
                          fill)
