/* Finds Arm's JSON files, and writes the catalog that includes each for its cores. */
#include "plugins/converters/arm/arm.h"

#include "lib/formats/folder.h"
#include "lib/formats/input.h"
#include "lib/plugin/entry.h"
#include "lib/support/name.h"

#include <pmux/plugin.h>
#include <stdlib.h>
#include <string.h>

enum { FOLDER_DEPTH = 7, HEAD_SIZE = 2 << 20, DOCUMENT_LIMIT = 1000 };

struct database {
    const struct pmux_host *host;
    bool is_folder;
    struct file_list files;
    document_array documents;
    json_t *mapping;
    struct arena arena;
};

static int find_files(struct file_list *files, const char *path, struct pmux_error *error)
{
    return folder_find(files, path, is_folder(path) ? "*.json" : "*", FOLDER_DEPTH, error);
}

/* Schemas name the same keys. The whole text is searched, since a tool may have sorted them. */
static bool looks_like_ours(const char *path)
{
    char *head = malloc(HEAD_SIZE);
    bool fits = head && !strstr(base_name(path), "schema") && input_head(path, head, HEAD_SIZE) &&
                (strstr(head, "\"product_configuration\"") ||
                 (strstr(head, "\"_type\"") && strstr(head, "\"Events\"")));

    free(head);
    return fits;
}

static int probe(const char *path)
{
    struct file_list files = {0};
    struct pmux_error ignored;
    bool found = false;

    if (find_files(&files, path, &ignored) == 0)
        for (size_t i = 0; i < files.paths.count && !found; i++)
            found = looks_like_ours(files.paths.items[i]);
    file_list_free(&files);
    return found ? 85 : 0;
}

static const struct document *find_twin(const struct database *database,
                                        const struct document *document)
{
    FOR_EACH (other, database->documents)
        if (other->part == document->part && other->part != EVERY_CORE &&
            other->revision == document->revision && other->is_telemetry == document->is_telemetry)
            return other;
    return NULL;
}

/* A folder can also hold lists for cores without a MIDR, and specifications of interconnects. */
static bool names_no_core(const struct document *document)
{
    const json_t *product = json_object_get(document->root, "product_configuration");

    return document->is_telemetry ? !json_object_get(product, "part_num")
                                  : !json_object_get(document->root, "cpuid");
}

static int add_document(struct database *database, const char *path, struct pmux_error *error)
{
    struct document document = {.path = path};
    const struct document *twin;
    int rc = json_read_file(path, 0, &document.root, error);

    if (rc < 0)
        return rc;
    document.is_telemetry = json_object_get(document.root, "product_configuration");
    rc = identity_read(&document, error);
    if (rc < 0 && database->is_folder && names_no_core(&document)) {
        host_log(database->host, PMUX_LEVEL_WARNING, "left out %s, which names no core", path);
        rc = 0;
    } else if (rc == 0 && (twin = find_twin(database, &document))) {
        if (!json_equal(document.root, twin->root))
            host_log(database->host, PMUX_LEVEL_WARNING,
                     "left out %s, which is for the same core as %s", path, twin->path);
    } else if (rc == 0 && database->documents.count == DOCUMENT_LIMIT) {
        rc = fail(error, -EFBIG, "%s: more than %d cores", path, DOCUMENT_LIMIT);
    } else if (rc == 0) {
        if (ARRAY_PUSH(database->documents, document))
            return 0;
        rc = fail_memory(error);
    }
    json_decref(document.root);
    return rc;
}

static int add_mapping(struct database *database, const char *path, struct pmux_error *error)
{
    json_t *mapping = NULL;
    int rc = json_read_file(path, 0, &mapping, error);

    if (rc == 0 && !json_is_object(mapping))
        rc = fail(error, -EINVAL, "%s: expected a map from MIDRs to specifications", path);
    if (rc == 0 && !database->mapping)
        database->mapping = json_incref(mapping);
    else if (rc == 0 && json_object_update_missing(database->mapping, mapping) < 0)
        rc = fail_memory(error);
    json_decref(mapping);
    return rc;
}

/* The first definition wins, so the fullest source comes first. */
static int compare_documents(const void *left, const void *right)
{
    const struct document *a = left, *b = right;

    if (a->is_telemetry != b->is_telemetry)
        return b->is_telemetry - a->is_telemetry;
    if ((a->part == EVERY_CORE) != (b->part == EVERY_CORE))
        return a->part == EVERY_CORE ? 1 : -1;
    return strverscmp(a->path, b->path);
}

static int read_database(struct database *database, const char *path, struct pmux_error *error)
{
    int rc = find_files(&database->files, path, error);

    for (size_t i = 0; i < database->files.paths.count && rc == 0; i++) {
        const char *file = database->files.paths.items[i];

        if (!database->is_folder || looks_like_ours(file))
            rc = add_document(database, file, error);
        else if (strcmp(base_name(file), "mapping.json") == 0)
            rc = add_mapping(database, file, error);
    }
    if (rc < 0)
        return rc;
    if (!database->documents.count)
        return fail(error, -EINVAL, "%s: no telemetry specification or event list of Arm's", path);
    qsort(database->documents.items, database->documents.count, sizeof(struct document),
          compare_documents);
    return 0;
}

static const char *stem_of(struct arena *arena, const struct document *document, size_t index)
{
    if (document->part == EVERY_CORE)
        return arena_printf(arena, "common-%zu", index);
    if (!document->is_telemetry)
        return arena_printf(arena, "0x%05x", document->part);
    return arena_printf(arena, "0x%05x-r%up%u", document->part, document->revision / 16,
                        document->revision % 16);
}

static const char *version_of(const struct document *document)
{
    const json_t *about = json_object_get(document->root, "document");

    return json_text(about ? about : document->root, "timestamp");
}

static void describe_core(struct arena *arena, const struct document *document,
                          struct emit_file *core)
{
    uint32_t counters;

    emit_key(core, "version", version_of(document));
    emit_key(core, "origin", document->path);
    if (document->part != EVERY_CORE)
        emit_attribute(core, "model", document->model);
    if (arm_number(json_object_get(document->root, "counters"), UINT8_MAX, &counters))
        emit_attribute(core, "counters", arena_printf(arena, "%u", counters));
}

static int write_core(struct database *database, size_t index, struct emit_file *catalog,
                      const char *directory, struct pmux_error *error)
{
    const struct document *document = &database->documents.items[index];
    struct arena *arena = &database->arena;
    const char *stem = or_empty(stem_of(arena, document, index));
    const char *core_name = arena_printf(arena, "%s.yaml", stem);
    const char *events_name = arena_printf(arena, "%s-events.yaml", stem);
    struct emit_match match = {
        .cpus = identity_patterns(arena, document, &database->documents, database->mapping)};
    struct emit_file core = {0}, events = {0};
    int rc;

    describe_core(arena, document, &core);
    rc = arena->failed ? fail_memory(error) : events_convert(document, &core, &events, error);
    if (rc == -ENODATA && database->is_folder) {
        host_log(database->host, PMUX_LEVEL_WARNING, "left out %s", error->message);
        emit_free(&core);
        return 0;
    }
    if (rc == 0 && document->is_telemetry)
        rc = telemetry_convert(document, &core, error);
    if (rc == 0) {
        emit_include(catalog, core_name, &match, false);
        emit_include(&core, events_name, NULL, true);
        rc = emit_save(&events, directory, events_name, error);
    }
    if (rc == 0)
        rc = emit_save(&core, directory, core_name, error);
    emit_free(&events);
    emit_free(&core);
    return rc;
}

static int write_catalog(struct database *database, const char *path, const char *source,
                         const char *directory, struct pmux_error *error)
{
    struct emit_file catalog = {0};
    int rc = 0;

    emit_key(&catalog, "source", source);
    emit_key(&catalog, "version", version_of(database->documents.items));
    emit_key(&catalog, "origin", path);
    for (size_t i = 0; i < database->documents.count && rc == 0; i++)
        rc = write_core(database, i, &catalog, directory, error);
    if (rc == 0)
        rc = emit_save(&catalog, directory, "index.yaml", error);
    emit_free(&catalog);
    return rc;
}

static int convert(const struct pmux_host *host, const char *path, const char *source,
                   const char *directory, struct pmux_error *error)
{
    struct database database = {.host = host, .is_folder = is_folder(path)};
    int rc = read_database(&database, path, error);

    if (rc == 0)
        rc = write_catalog(&database, path, source, directory, error);
    FOR_EACH (document, database.documents)
        json_decref(document->root);
    free(database.documents.items);
    json_decref(database.mapping);
    file_list_free(&database.files);
    arena_free(&database.arena);
    return rc;
}

DEFINE_CONVERTER("arm", "Arm's telemetry specifications and event lists", probe, convert)
