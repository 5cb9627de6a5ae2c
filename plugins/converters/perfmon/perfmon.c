/* Writes one YAML file for each JSON file, under the same name. */
#include "plugins/converters/perfmon/perfmon.h"

#include "lib/convert/x86_events.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <string.h>

#define SPREADSHEET "E-core_TMA_Metrics.csv"

struct converter {
    struct database *database;
    struct source_files files;
    struct map names; /* of the files written */
};

/* One file of events can serve both a hybrid CPU and a plain one. */
static int save(struct converter *converter, const struct source_file *source,
                struct emit_file *file, const char *suffix)
{
    struct database *database = converter->database;
    const char *stem = base_name(source->path);
    size_t known = converter->names.entries.count;
    char name[NAME_LIMIT], number[16] = "";

    for (unsigned copy = 2; converter->names.entries.count == known; copy++) {
        snprintf(name, sizeof name, "%.*s%s%s.yaml", (int)strcspn(stem, "."), stem, suffix, number);
        snprintf(number, sizeof number, "-%u", copy);
        if (map_add_text(&converter->names, name) < 0)
            return fail_memory(database->error);
    }
    return database_save(database, file, name, source->cpus.items, source->pmu,
                         source->kind == FILE_UNCORE);
}

/* The catalog's version is the day of its newest file. */
static void note_version(struct database *database, const struct source_file *source,
                         const json_t *root, struct emit_file *file)
{
    const json_t *header = json_object_get(root, "Header");
    const char *version = json_text(header, "Version"), *tma = json_text(header, "TmaVersion");
    const char *date = or_empty(json_text(header, "DatePublished"));

    version = version ? version : source->version;
    if (version && *version)
        emit_key(
            file, "version",
            arena_printf(&database->arena, "%s%s%s", version, tma ? ", TMA " : "", or_empty(tma)));
    if (strlen(date) != strlen("MM/DD/YYYY"))
        return;
    date = arena_printf(&database->arena, "%.4s-%.2s-%.2s", date + 6, date, date + 3);
    if (date && strcmp(date, or_empty(database->version)) > 0)
        database->version = date;
}

/* The oldest releases have the bare list. */
static int find_list(const json_t *root, const char *key, const json_t **list,
                     struct pmux_error *error)
{
    *list = json_is_array(root) ? root : json_object_get(root, key);
    return json_is_array(*list) ? 0 : fail(error, -EINVAL, "there is no list of \"%s\"", key);
}

static int convert_events(struct converter *converter, const struct source_file *source,
                          const json_t *root)
{
    struct pmux_error *error = converter->database->error;
    struct event_table table = {0};
    const json_t *events;
    int rc = find_list(root, "Events", &events, error);

    for (size_t i = 0; rc == 0 && i < json_array_size(events); i++)
        rc = x86_event_add(&table, json_array_get(events, i), error);
    note_version(converter->database, source, root, &table.file);
    if (source->kind == FILE_CORE)
        x86_table_finish(&table);
    if (rc == 0)
        rc = save(converter, source, &table.file, "");
    event_table_free(&table);
    return rc;
}

/* Another file for the same core. */
static const struct source_file *find_companion(const struct converter *converter,
                                                const struct source_file *source,
                                                enum file_kind kind)
{
    FOR_EACH (other, converter->files)
        if (other->kind == kind && source_file_serves(other, source->cpus.items[0]) &&
            strcmp(or_empty(other->pmu), or_empty(source->pmu)) == 0)
            return other;
    return NULL;
}

static int convert_metrics(struct converter *converter, const struct source_file *source,
                           const json_t *root)
{
    const struct source_file *defaults = find_companion(converter, source, FILE_LATENCIES);
    struct pmux_error *error = converter->database->error;
    struct sheet sheet = {0};
    json_t *latencies = NULL;
    const json_t *metrics;
    int rc = find_list(root, "Metrics", &metrics, error);

    if (rc == 0 && defaults)
        rc = json_read_file(defaults->path, 0, &latencies, error);
    if (rc == 0)
        rc = read_metrics(&sheet, metrics, json_object_get(latencies, "Data"), error);
    if (rc == 0)
        rc = sheet_write(&sheet, true, error);
    note_version(converter->database, source, root, &sheet.file);
    if (rc == 0)
        rc = save(converter, source, &sheet.file, "");
    sheet_free(&sheet);
    json_decref(latencies);
    return rc;
}

static int convert_spreadsheet(struct converter *converter, const struct source_file *source)
{
    struct database *database = converter->database;
    const char *folder = folder_holding(&database->arena, source->path, SPREADSHEET, 3);
    const char *path = folder ? arena_printf(&database->arena, "%s/" SPREADSHEET, folder) : NULL;
    struct sheet sheet = {0};
    int rc = path ? read_spreadsheet(&sheet, path, source->path, database->error) : 0;

    if (rc == 0)
        rc = sheet_write(&sheet, false, database->error);
    if (rc == 0)
        rc = save(converter, source, &sheet.file, "_metrics");
    sheet_free(&sheet);
    return rc;
}

static int convert_file(struct converter *converter, const struct source_file *source)
{
    struct pmux_error *error = converter->database->error;
    json_t *root = NULL;
    int rc = json_read_file(source->path, 0, &root, error);

    if (rc < 0)
        return rc;
    rc = source->kind == FILE_METRICS ? convert_metrics(converter, source, root)
                                      : convert_events(converter, source, root);
    json_decref(root);
    if (rc < 0)
        return fail(error, rc, "%s: %s", source->path, error->message);
    if (source->kind == FILE_CORE && !find_companion(converter, source, FILE_METRICS))
        return convert_spreadsheet(converter, source);
    return 0;
}

static bool has_third_pmu(const struct converter *converter, const char *cpu)
{
    FOR_EACH (file, converter->files)
        if (!strcmp(or_empty(file->pmu), "cpu_lowpower") && source_file_serves(file, cpu))
            return true;
    return false;
}

/* Tells the backend the PMUs of a hybrid CPU that is not at hand. */
static int save_core_pmus(struct converter *converter, const struct source_file *big, bool three)
{
    const char **cpus = ARENA_NEW(&converter->database->arena, const char *, big->cpus.count);
    struct source_file chosen = {.path = big->path, .cpus = {cpus}};
    struct emit_file file = {0};

    if (!cpus)
        return fail_memory(converter->database->error);
    FOR_EACH (cpu, big->cpus)
        if (*cpu && has_third_pmu(converter, *cpu) == three)
            cpus[chosen.cpus.count++] = *cpu;
    if (!chosen.cpus.count)
        return 0;
    emit_attribute(&file, "core_pmus",
                   three ? "cpu_core,cpu_atom,cpu_lowpower" : "cpu_core,cpu_atom");

    int rc = save(converter, &chosen, &file, "_pmus");
    emit_free(&file);
    return rc;
}

static int fill(struct database *database)
{
    struct converter converter = {.database = database};
    int rc = source_files_find(database, &converter.files);

    FOR_EACH (source, converter.files) {
        if (rc == 0 && source->kind != FILE_LATENCIES)
            rc = convert_file(&converter, source);
        if (rc == 0 && source->kind == FILE_CORE && !strcmp(or_empty(source->pmu), "cpu_core") &&
            (rc = save_core_pmus(&converter, source, false)) == 0)
            rc = save_core_pmus(&converter, source, true);
    }
    source_files_free(&converter.files);
    map_free(&converter.names);
    return rc;
}

DEFINE_DATABASE_CONVERTER("perfmon", "Intel's perfmon repository", find_json, fill)
