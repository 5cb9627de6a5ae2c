#include "lib/formats/folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool name_fits(const char *name, const char *pattern)
{
    char packed[NAME_MAX + 1];

    snprintf(packed, sizeof packed, "%s.gz", pattern);
    return !fnmatch(pattern, name, FNM_CASEFOLD) || !fnmatch(packed, name, FNM_CASEFOLD);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int add_file(struct file_list *list, const char *path, const char *pattern,
                    struct pmux_error *error)
{
    if (!name_fits(base_name(path), pattern))
        return 0;

    const char *copy = arena_strdup(&list->arena, path);
    return copy && ARRAY_PUSH(list->paths, copy) ? 0 : fail_memory(error);
}

static int add_entry(struct file_list *list, const char *folder, const char *name,
                     const char *pattern, unsigned depth, struct pmux_error *error)
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char path[PATH_MAX];
    struct stat status;

    if (++list->visited > FOLDER_ENTRY_LIMIT)
        return fail(error, -EFBIG, "%s: more than %d files to search", folder, FOLDER_ENTRY_LIMIT);
    if (snprintf(path, sizeof path, "%s%s%s", folder, slash, name) >= (int)sizeof path)
        return fail(error, -ENAMETOOLONG, "%s: the path of %s is too long", folder, name);
    if (stat(path, &status) < 0) {
        bool dangling = errno == ENOENT || errno == ELOOP;

        return dangling && !name_fits(name, pattern) ? 0 : fail_errno(error, "%s", path);
    }
    if (S_ISDIR(status.st_mode))
        return depth ? folder_find(list, path, pattern, depth - 1, error) : 0;
    return S_ISREG(status.st_mode) ? add_file(list, path, pattern, error) : 0;
}

int folder_find(struct file_list *list, const char *path, const char *pattern, unsigned depth,
                struct pmux_error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    int rc = 0;

    if (count < 0)
        return errno == ENOTDIR ? add_file(list, path, pattern, error)
                                : fail_errno(error, "%s", path);
    for (int i = 0; i < count; i++) {
        if (rc == 0)
            rc = add_entry(list, path, entries[i]->d_name, pattern, depth, error);
        free(entries[i]);
    }
    free((void *)entries);
    return rc;
}

void file_list_free(struct file_list *list)
{
    free((void *)list->paths.items);
    arena_free(&list->arena);
    *list = (struct file_list){0};
}

bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}
