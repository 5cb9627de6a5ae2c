/* Finds the folders of groups, and writes one file for each chip. */
#include "plugins/converters/likwid/likwid.h"

#include "lib/convert/models.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_group(const char *path, const char *head)
{
    (void)path;
    return strstr(head, "\nEVENTSET") || strncmp(head, "EVENTSET", strlen("EVENTSET")) == 0;
}

/* A checkout has "groups", an installation "perfgroups". */
static int find_groups(struct file_list *list, const char *path, struct pmux_error *error)
{
    static const char *const ways[] = {"groups", "perfgroups", "share/likwid/perfgroups"};
    char folder[PATH_MAX];
    size_t way = 0;

    for (; way < COUNT_OF(ways); way++) {
        snprintf(folder, sizeof folder, "%s/%s", path, ways[way]);
        if (is_folder(folder))
            break;
    }

    int rc = folder_find(list, way < COUNT_OF(ways) ? folder : path, "*.txt", 1, error);
    file_list_filter(list, is_group);
    return rc;
}

static int convert_chip(struct database *database, const struct file_list *list, const char *folder)
{
    const char *cpus[] = {model_pattern(database, folder), NULL};
    struct chip chip = {.name = base_name(folder)};

    if (!cpus[0])
        return 0;
    chip.vendor = !strncasecmp(cpus[0], "0x", 2) ? VENDOR_ARM
                  : strcasestr(cpus[0], "Intel") ? VENDOR_INTEL
                                                 : VENDOR_AMD;
    chip.is_zen = chip.vendor == VENDOR_AMD &&
                  strtol(cpus[0] + strcspn(cpus[0], "0123456789"), NULL, 10) >= 23;

    int rc = read_table(&chip, folder, database->error);
    FOR_EACH (path, list->paths)
        if (rc == 0 && is_within(*path, folder) && base_name(*path) == *path + strlen(folder) + 1)
            rc = read_group(&chip, *path, database->error);
    if (rc == 0)
        rc = sheet_write(&chip.sheet, false, database->error);
    if (rc == 0)
        rc = database_save(database, &chip.sheet.file,
                           arena_printf(&database->arena, "%s.yaml", chip.name), cpus, NULL, false);
    sheet_free(&chip.sheet);
    map_free(&chip.table_names);
    map_free(&chip.defined);
    free((void *)chip.table_encodings.items);
    return rc;
}

static int fill(struct database *database)
{
    struct file_list list = {0};
    struct map folders = {0};
    int rc = find_groups(&list, database->path, database->error);

    if (rc == 0)
        rc = list_folders(&list, &folders, database->error);
    FOR_EACH (folder, folders.entries)
        if (rc == 0)
            rc = convert_chip(database, &list, folder->key);
    file_list_free(&list);
    map_free(&folders);
    return rc;
}

DEFINE_DATABASE_CONVERTER("likwid", "LIKWID's performance groups", find_groups, fill)
