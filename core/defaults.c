#include "core/defaults.h"

#include "core/paths.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

#define DROP_IN_ENDING ".default.yaml"

static int read_setting(const struct yaml_file *file, const struct yaml_node *value,
                        struct default_backend *backend, struct pmux_error *error)
{
    const char *key = or_empty(value->key->text), *text = or_empty(value->text);

    if (name_equal(key, "paths")) {
        if (value->kind != YAML_LIST)
            return yaml_fail(error, file, value, 0, "'paths' must be a list");
        backend->paths = value;
    } else if (value->kind != YAML_TEXT) {
        return yaml_fail(error, file, value->key, 0, "'%s' must be a text", key);
    } else if (name_equal(key, "name")) {
        if (backend->name && strcmp(backend->name, text) != 0)
            return yaml_fail(error, file, value, 0, "the file is for '%s'", backend->name);
        backend->name = text;
    } else if (name_equal(key, "arch")) {
        backend->arch = text;
    } else if (name_equal(key, "absent")) {
        backend->absent = text;
    } else if (!name_equal(key, "models")) {
        return yaml_fail(error, file, value->key, 0,
                         "unknown key '%s'; the keys are arch, paths, absent and models", key);
    } else if (name_equal(text, "cpu") || name_equal(text, "gpu")) {
        backend->models = name_equal(text, "cpu") ? PMUX_DEVICE_CPU : PMUX_DEVICE_GPU;
    } else {
        return yaml_fail(error, file, value, 0, "'models' must be cpu or gpu");
    }
    return 0;
}

/* A package's file takes the place of a built-in entry, and the first folder's that of a later. */
static int add_entry(struct defaults *defaults, const struct yaml_file *file,
                     const struct yaml_node *entry, struct default_backend backend,
                     struct pmux_error *error)
{
    int rc;

    if (entry && entry->kind != YAML_MAP && entry->kind != YAML_NULL)
        return yaml_fail(error, file, entry, 0, "expected keys, such as 'paths:'");
    YAML_EACH (value, entry)
        if ((rc = read_setting(file, value, &backend, error)) < 0)
            return rc;
    if (!backend.name)
        return yaml_fail(error, file, entry, 0, "a backend needs a name");
    FOR_EACH (known, defaults->all) {
        if (strcmp(known->name, backend.name) != 0)
            continue;
        if (!known->is_dropped_in)
            *known = backend;
        return 0;
    }
    return ARRAY_PUSH(defaults->all, backend) ? 0 : fail_memory(error);
}

static int load(struct defaults *defaults, struct yaml_file *file, const char *path,
                struct pmux_error *error)
{
    int rc;

    if (!path || !ARRAY_RESERVE(defaults->files, defaults->files.count + 1))
        return fail_memory(error);
    rc = yaml_tree_load(file, path, error);
    defaults->files.items[defaults->files.count++] = file->memory;
    return rc;
}

struct search {
    struct defaults *defaults;
    struct modules *modules;
    const char *folder;
    struct pmux_error *error;
};

static int read_drop_in(void *context, const char *file_name)
{
    struct search *search = context;
    struct arena *memory = &search->modules->memory;
    struct default_backend backend = {.is_dropped_in = true};
    struct yaml_file file = {0};
    int rc;

    if (!paths_ends_with(file_name, DROP_IN_ENDING))
        return 0;
    backend.name = arena_strndup(memory, file_name, strlen(file_name) - strlen(DROP_IN_ENDING));
    if (!backend.name)
        return -ENOMEM;
    rc = load(search->defaults, &file, arena_printf(memory, "%s/%s", search->folder, file_name),
              search->error);
    if (rc == 0)
        rc = add_entry(search->defaults, &file, file.root, backend, search->error);
    if (rc < 0 && rc != -ENOMEM)
        host_log(search->modules->host, PMUX_LEVEL_WARNING, "%s; the file is ignored",
                 search->error->message);
    return rc == -ENOMEM ? rc : 0;
}

static int read_drop_ins(void *context, const char *folder)
{
    struct search *search = context;

    search->folder = folder;
    return paths_list(folder, read_drop_in, search) == -ENOMEM ? -ENOMEM : 0;
}

int defaults_read(struct defaults *defaults, struct modules *modules, const char *configs,
                  struct pmux_error *error)
{
    struct search search = {.defaults = defaults, .modules = modules, .error = error};
    struct yaml_file file = {0};
    int rc;

    if (defaults->is_read)
        return 0;
    rc = load(defaults, &file, arena_printf(&modules->memory, "%s/backends.yaml", configs), error);
    if (rc < 0)
        return rc;
    if (!file.root)
        return fail(error, -EINVAL, "%s is empty", file.path);
    YAML_EACH (entry, file.root)
        if ((rc = add_entry(defaults, &file, entry, (struct default_backend){0}, error)) < 0)
            return rc;
    if (loader_visit_folders(modules, "backends", read_drop_ins, &search) < 0)
        return fail_memory(error);
    defaults->is_read = true;
    return 0;
}

void defaults_free(struct defaults *defaults)
{
    FOR_EACH (memory, defaults->files)
        arena_free(memory);
    free(defaults->files.items);
    free(defaults->all.items);
}
