#include "lib/convert/database.h"

#include "lib/formats/input.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { HEAD_SIZE = 8192 };

static int save_index(struct database *database)
{
    const char *version = database->version;

    if (!version)
        version = arena_printf(&database->arena, "checksum %08lx", database->checksum);
    if (database->arena.failed)
        return fail_memory(database->error);
    if (!database->file_count)
        return fail(database->error, -EINVAL, "%s: no events or metrics of a chip that it can name",
                    database->path);
    emit_key(&database->index, "source", database->source);
    emit_key(&database->index, "version", version);
    emit_key(&database->index, "origin", database->path);
    return emit_save(&database->index, database->directory, "index.yaml", database->error);
}

int database_convert(const struct pmux_host *host, const char *path, const char *source,
                     const char *directory, int (*fill)(struct database *),
                     struct pmux_error *error)
{
    char absolute[PATH_MAX];
    struct database database = {
        .host = host, .error = error, .path = absolute, .source = source, .directory = directory};
    int rc = realpath(path, absolute) ? fill(&database) : fail_errno(error, "%s", path);

    if (rc == 0)
        rc = save_index(&database);
    emit_free(&database.index);
    map_free(&database.claims);
    arena_free(&database.arena);
    return rc;
}

int database_probe(file_finder *find, const char *path)
{
    struct file_list list = {0};
    struct pmux_error ignored;

    find(&list, path, &ignored);

    int score = list.paths.count ? 90 : 0;
    file_list_free(&list);
    return score;
}

unsigned long file_checksum(const struct emit_file *file, unsigned long checksum)
{
    for (size_t i = EMIT_HEAD + 1; i < EMIT_SECTION_COUNT; i++)
        if (file->sections[i].length)
            checksum =
                crc32_z(checksum, (const Bytef *)file->sections[i].data, file->sections[i].length);
    return checksum;
}

int database_save(struct database *database, struct emit_file *file, const char *name,
                  const char *const *cpus, const char *pmu, bool lazy)
{
    /* With its small cores off, or in a VM, a hybrid CPU has one PMU, of the usual name. */
    struct emit_match match = {.cpus = cpus,
                               .device = pmu && !strcmp(pmu, "cpu_core") ? "cpu_core|cpu" : pmu};

    return database_save_matched(database, file, name, &match, lazy);
}

int database_claim(struct database *database, const char *key, const char *path)
{
    if (map_find_text(&database->claims, key) < 0)
        return map_add_text(&database->claims, key) < 0 ? fail_memory(database->error) : 1;
    host_log(database->host, PMUX_LEVEL_WARNING,
             "%s is left out, since this catalog has another %s; add it by itself with --name",
             path, key);
    return 0;
}

int database_save_matched(struct database *database, struct emit_file *file, const char *name,
                          const struct emit_match *match, bool lazy)
{
    bool is_empty = true;

    for (size_t i = EMIT_HEAD + 1; i < EMIT_SECTION_COUNT; i++)
        is_empty &= !file->sections[i].length && !file->sections[i].failed;
    if (is_empty || database->arena.failed) {
        emit_free(file);
        return database->arena.failed ? fail_memory(database->error) : 0;
    }
    database->checksum = file_checksum(file, database->checksum);
    database->file_count++;
    emit_include(&database->index, name, match, lazy);
    return emit_save(file, database->directory, name, database->error);
}

const char *folder_holding(struct arena *arena, const char *path, const char *name, unsigned levels)
{
    char *folder = arena_strdup(arena, path), *slash;

    for (unsigned level = 0; folder && level <= levels; level++) {
        const char *file = arena_printf(arena, "%s/%s", folder, name);

        if (file && access(file, F_OK) == 0)
            return folder;
        if (!(slash = strrchr(folder, '/')))
            break;
        *slash = '\0';
    }
    return NULL;
}

bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

void file_list_filter(struct file_list *list, bool (*fits)(const char *path, const char *head))
{
    char head[HEAD_SIZE];
    size_t kept = 0;

    FOR_EACH (path, list->paths) {
        input_head(*path, head, sizeof head);
        if (fits(*path, head + strspn(head, " \t\r\n")))
            list->paths.items[kept++] = *path;
    }
    list->paths.count = kept;
}

int list_folders(const struct file_list *list, struct map *folders, struct pmux_error *error)
{
    FOR_EACH (path, list->paths)
        if (map_add(folders, *path, (size_t)(base_name(*path) - 1 - *path)) < 0)
            return fail_memory(error);
    return 0;
}
