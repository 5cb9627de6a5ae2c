#include "core/paths.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static char borrowed_command[PATH_MAX];

/* The pmux command, or libpmux.so. */
static bool find_own_file(char path[PATH_MAX])
{
    static const char marker;
    struct link_map *object;
    Dl_info info;
    ssize_t length;

    if (borrowed_command[0])
        return realpath(borrowed_command, path) != NULL;
    if (dladdr1(&marker, &info, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0])
        return realpath(object->l_name, path) != NULL;
    length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    if (length <= 0)
        return realpath((const char *)getauxval(AT_EXECFN), path) != NULL;
    path[length] = '\0';
    return true;
}

static bool cut_last_name(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
    return slash != NULL;
}

bool paths_borrow_installation(const char *command)
{
    struct arena memory = {0};
    const char *prefix = realpath(command, borrowed_command) ? paths_prefix(&memory) : NULL;
    const char *modules = prefix ? arena_printf(&memory, "%s/lib/pmux", prefix) : NULL;
    bool is_there = modules && access(modules, X_OK) == 0;

    arena_free(&memory);
    if (!is_there)
        borrowed_command[0] = '\0';
    return is_there;
}

const char *paths_prefix(struct arena *arena)
{
    char path[PATH_MAX];

    if (!find_own_file(path))
        return NULL;
    cut_last_name(path);
    cut_last_name(path);
    return arena_strdup(arena, path);
}

const char *paths_user_data(struct arena *arena)
{
    const char *data = secure_getenv("XDG_DATA_HOME"), *home = secure_getenv("HOME");

    if (data && *data)
        return arena_printf(arena, "%s/pmux", data);
    return home && *home ? arena_printf(arena, "%s/.local/share/pmux", home) : NULL;
}

const char *paths_beside(struct arena *arena, const char *file, const char *relative)
{
    const char *slash = relative[0] == '/' ? NULL : strrchr(file, '/');
    char *path = arena_printf(arena, "%.*s%s", slash ? (int)(slash - file + 1) : 0, file, relative);
    char *start = path && *path == '/' ? path + 1 : path, *end = start;
    size_t depth = 0;

    for (const char *name = start; name && *name;) {
        size_t length = strcspn(name, "/");
        bool up = length == 2 && name[0] == '.' && name[1] == '.';
        size_t whole = length + (name[length] == '/');

        if (up && depth) {
            for (end--, depth--; end > start && end[-1] != '/';)
                end--;
        } else if (length > 1 || (length == 1 && name[0] != '.')) {
            memmove(end, name, whole);
            end += whole;
            depth += !up;
        }
        name += whole;
    }
    if (end)
        *end = '\0';
    return path;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

int paths_list(const char *directory, pmux_name_visitor *visit, void *context)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, is_visible, versionsort), rc = 0;

    if (count < 0)
        return -errno;
    for (int i = 0; i < count; i++) {
        if (rc == 0)
            rc = visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return rc;
}

/* A checkout made under umask 002 is writable by its owner's private group, so that is allowed. */
static bool is_controlled(const struct stat *file, const struct stat *program)
{
    if (file->st_uid != 0 && file->st_uid != program->st_uid)
        return false;
    if (S_ISDIR(file->st_mode) && file->st_mode & S_ISVTX)
        return true;
    return !(file->st_mode & S_IWOTH) &&
           (!(file->st_mode & S_IWGRP) || file->st_gid == 0 || file->st_gid == program->st_gid);
}

int paths_check_trust(const char *path, struct pmux_error *error)
{
    char step[PATH_MAX];
    struct stat program, file;

    if (geteuid() != 0 && !getauxval(AT_SECURE))
        return 0;
    if (!find_own_file(step) || stat(step, &program) < 0 || !realpath(path, step))
        return fail_errno(error, "%s", path);
    do {
        if (stat(step, &file) < 0)
            return fail_errno(error, "%s", step);
        if (!is_controlled(&file, &program))
            return fail(error, -EPERM,
                        "%s is not loaded with privileges, since others than root and the owner "
                        "of pmux can change %s",
                        path, step);
    } while (cut_last_name(step) && step[0]);
    return 0;
}

bool paths_ends_with(const char *path, const char *ending)
{
    size_t length = strlen(path), wanted = strlen(ending);

    return length >= wanted && strcasecmp(path + length - wanted, ending) == 0;
}
