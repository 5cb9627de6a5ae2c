/* Reads files, and follows their includes for each device. */
#include "core/catalog/catalog.h"

#include "core/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INCLUDE_DEPTH_LIMIT = 32 };

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    FOR_EACH (file, catalog->files)
        definitions_free(*file);
    FOR_EACH (view, catalog->views) {
        if (!*view)
            continue;
        free((*view)->files.items);
        free((*view)->lazy.items);
    }
    free(catalog->roots.items);
    free(catalog->files.items);
    free(catalog->stored_texts.items);
    free(catalog->views.items);
    map_free(&catalog->file_keys);
    map_free(&catalog->stored_names);
    map_free(&catalog->view_keys);
    arena_free(&catalog->memory);
    free(catalog);
}

/* A new configuration, then all that a profile holds, then this machine's files. */
static unsigned order_of(const struct root *root)
{
    if (root->stored)
        return root->rank;
    return root->rank == RANK_CONFIG ? 0 : RANK_COMMON + root->rank;
}

/* The file's name, with its folder's if it is an index. */
static const char *short_name(const char *path)
{
    unsigned slashes = paths_ends_with(path, "/index.yaml") ? 2 : 1;
    const char *at = path + strlen(path);

    while (at > path && (at[-1] != '/' || --slashes))
        at--;
    return at;
}

static bool is_copy(const struct root *a, const struct root *b)
{
    return a->stored && b->stored && a->rank == b->rank &&
           strcmp(short_name(a->path), short_name(b->path)) == 0;
}

int catalog_add_root(struct catalog *catalog, struct root root, struct pmux_error *error)
{
    struct root *copy, **roots;
    size_t at;

    FOR_EACH (other, catalog->roots) {
        if ((*other)->stored == root.stored && strcmp((*other)->path, root.path) == 0)
            return 0;
        root.copy += is_copy(*other, &root);
    }
    root.path = arena_strdup(&catalog->memory, root.path);
    root.source = arena_strdup(&catalog->memory, root.source);
    copy = arena_copy(&catalog->memory, &root, 1, sizeof root);
    if (catalog->memory.failed || !ARRAY_PUSH(catalog->roots, copy))
        return fail_memory(error);
    roots = catalog->roots.items;
    for (at = catalog->roots.count - 1; at && order_of(roots[at - 1]) > order_of(copy); at--)
        roots[at] = roots[at - 1];
    roots[at] = copy;
    catalog->has_stored |= root.stored;
    catalog->generation++;
    return 0;
}

int catalog_store_file(struct catalog *catalog, const char *name, const char *text,
                       struct pmux_error *error)
{
    if (map_find_text(&catalog->stored_names, name) >= 0)
        return 0;
    text = arena_strdup(&catalog->memory, text);
    if (!text || !ARRAY_PUSH(catalog->stored_texts, text))
        return fail_memory(error);
    if (map_add_text(&catalog->stored_names, name) < 0) {
        catalog->stored_texts.count--;
        return fail_memory(error);
    }
    catalog->generation++;
    return 0;
}

static int parse_file(struct catalog *catalog, struct definitions *file, const char *path,
                      struct pmux_error *error)
{
    int rc;

    if (file->root->stored) {
        file->yaml.path = path;
        file->yaml.text = catalog->stored_texts.items[map_find_text(&catalog->stored_names, path)];
        file->yaml.length = strlen(file->yaml.text);
        rc = yaml_tree_parse(&file->yaml, error);
    } else {
        rc = yaml_tree_load(&file->yaml, path, error);
    }
    return rc < 0 ? rc : definitions_read(file, error);
}

static enum author author_of(const struct definitions *file)
{
    const struct root *root = file->root;

    if (root->rank >= RANK_BUILTIN)
        return AUTHOR_PMUX;
    if (root->rank == RANK_USER && file->origin && paths_ends_with(root->path, "/index.yaml"))
        return AUTHOR_VENDOR;
    return AUTHOR_USER;
}

/* *out stays NULL for a file that a profile did not need, and so does not hold. */
static int read_file(struct catalog *catalog, const struct root *root,
                     const struct definitions *includer, const char *path,
                     const struct definitions **out, struct pmux_error *error)
{
    char key[PATH_MAX + 2];
    struct definitions *file;
    int index, rc;

    if (root->stored && map_find_text(&catalog->stored_names, path) < 0)
        return 0;
    snprintf(key, sizeof key, "%d%s", root->stored, path);
    index = map_add_text(&catalog->file_keys, key);
    if (index < 0 || !ARRAY_EXTEND(catalog->files, (size_t)index + 1))
        return fail_memory(error);
    if ((*out = catalog->files.items[index]))
        return 0;
    if (!(file = calloc(1, sizeof *file)))
        return fail_memory(error);
    file->root = root;
    if ((rc = parse_file(catalog, file, path, error)) < 0) {
        definitions_free(file);
        return rc == -ENOMEM ? rc : -EINVAL;
    }
    if (includer && !file->source) {
        file->version = file->version ? file->version : includer->version;
        file->origin = file->origin ? file->origin : includer->origin;
    }
    if (!file->source)
        file->source = includer ? includer->source : root->source;
    file->author = author_of(file);
    *out = catalog->files.items[index] = file;
    return 0;
}

static int read_included(struct catalog *catalog, const struct definitions *includer,
                         const struct include *include, const struct definitions **file,
                         struct pmux_error *error)
{
    const char *path = paths_beside(&catalog->memory, includer->yaml.path, include->path->text);
    int rc =
        path ? read_file(catalog, includer->root, includer, path, file, error) : fail_memory(error);
    size_t length = path ? strlen(path) : 0;

    /* A message with no line of its own is about opening the file. */
    if (rc == -EINVAL && strncmp(error->message, path, length) == 0 &&
        strncmp(error->message + length, ": ", 2) == 0)
        return yaml_fail(error, &includer->yaml, include->path, 0, "cannot include %s",
                         error->message);
    return rc;
}

int catalog_read_lazy(struct catalog *catalog, struct lazy_file *lazy, struct pmux_error *error)
{
    if (lazy->file)
        return 0;
    return read_included(catalog, lazy->includer, lazy->include, &lazy->file, error);
}

struct walk {
    struct catalog *catalog;
    struct view *view;
    const struct definitions *stack[INCLUDE_DEPTH_LIMIT];
    size_t depth;
    struct pmux_error *error;
};

static int walk_file(struct walk *walk, const struct definitions *file, bool matched);

static int walk_include(struct walk *walk, const struct definitions *includer,
                        const struct include *include, bool matched)
{
    const struct definitions *file = NULL;
    int rc;

    if (include->lazy)
        return ARRAY_PUSH(walk->view->lazy, (struct lazy_file){includer, include, NULL})
                   ? 0
                   : fail_memory(walk->error);
    if (walk->depth == INCLUDE_DEPTH_LIMIT)
        return yaml_fail(walk->error, &includer->yaml, include->path, 0,
                         "includes are nested deeper than the limit of %d", INCLUDE_DEPTH_LIMIT);
    if ((rc = read_included(walk->catalog, includer, include, &file, walk->error)) < 0 || !file)
        return rc;
    for (size_t i = 0; i < walk->depth; i++)
        if (walk->stack[i] == file)
            return yaml_fail(walk->error, &includer->yaml, include->path, 0,
                             "a cycle of includes leads back to %s", file->yaml.path);
    return walk_file(walk, file, matched || match_is_set(&include->match));
}

static int walk_includes(struct walk *walk, const struct definitions *file, bool matched)
{
    bool has_fit = false;

    FOR_EACH (include, file->includes) {
        int rc;

        if (include->otherwise && has_fit)
            continue;
        rc = match_test(file, &include->match, &walk->view->device, walk->error);
        has_fit |= rc > 0 && match_is_set(&include->match);
        if (rc > 0)
            rc = walk_include(walk, file, include, matched);
        if (rc < 0)
            return rc;
    }
    return 0;
}

static int walk_file(struct walk *walk, const struct definitions *file, bool matched)
{
    int rc = match_test(file, &file->match, &walk->view->device, walk->error);

    if (rc <= 0)
        return rc;
    FOR_EACH (seen, walk->view->files)
        if (seen->file == file)
            return 0;
    matched |= match_is_set(&file->match);
    if (!ARRAY_PUSH(walk->view->files, (struct view_file){file, matched}))
        return fail_memory(walk->error);
    walk->stack[walk->depth++] = file;
    if ((rc = walk_includes(walk, file, matched)) < 0)
        return rc;
    walk->depth--;
    return 0;
}

static int fill_view(struct catalog *catalog, struct view *view, struct pmux_error *error)
{
    struct walk walk = {.catalog = catalog, .view = view, .error = error};

    FOR_EACH (root, catalog->roots) {
        const struct definitions *file = NULL;
        int rc = read_file(catalog, *root, NULL, (*root)->path, &file, error);

        if (rc < 0 || (file && (rc = walk_file(&walk, file, false)) < 0))
            return rc;
    }
    return view_check_duplicates(view, error);
}

int catalog_view(struct catalog *catalog, const struct pmux_device *device, struct view **out,
                 struct pmux_error *error)
{
    char key[512];
    struct view *view;
    int index, rc;

    snprintf(key, sizeof key, "%u %u %s\n%s", catalog->generation, device->kind,
             or_empty(device->id), or_empty(device->name));
    index = map_add_text(&catalog->view_keys, key);
    if (index < 0 || !ARRAY_EXTEND(catalog->views, (size_t)index + 1))
        return fail_memory(error);
    if ((*out = catalog->views.items[index]))
        return 0;
    if (!(view = ARENA_NEW(&catalog->memory, struct view, 1)))
        return fail_memory(error);
    view->device.kind = device->kind;
    view->device.id = arena_strdup(&catalog->memory, device->id);
    view->device.name = arena_strdup(&catalog->memory, or_empty(device->name));
    rc = catalog->memory.failed ? fail_memory(error) : fill_view(catalog, view, error);
    if (rc < 0) {
        free(view->files.items);
        free(view->lazy.items);
        return rc;
    }
    *out = catalog->views.items[index] = view;
    return 0;
}
