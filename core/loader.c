#include "core/loader.h"

#include "core/paths.h"
#include "lib/support/name.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool adopt(void *ours, size_t size, const void *theirs)
{
    uint32_t their_size = theirs ? *(const uint32_t *)theirs : 0;

    memset(ours, 0, size);
    if (theirs)
        memcpy(ours, theirs, their_size < size ? their_size : size);
    return theirs != NULL;
}

bool adopt_extension(const struct pmux_backend *calls, const char *id, void *table, size_t size)
{
    return adopt(table, size, calls->extension ? calls->extension(id) : NULL);
}

/* Empty entries never mean the current folder. */
int loader_visit_folders(struct modules *modules, const char *folder, pmux_name_visitor *visit,
                         void *context)
{
    bool backends = strcmp(folder, "backends") == 0;
    const char *list = or_empty(secure_getenv(backends ? "PMUX_BACKEND_PATH" : "PMUX_PLUGIN_PATH"));
    char directory[PATH_MAX];
    int rc = 0;

    for (size_t length; *list && rc == 0; list += length + (list[length] == ':')) {
        length = strcspn(list, ":");
        snprintf(directory, sizeof directory, "%.*s", (int)length, list);
        rc = length ? visit(context, directory) : 0;
    }
    snprintf(directory, sizeof directory, "%s/%s", modules->host->library_directory, folder);
    return rc ? rc : visit(context, directory);
}

struct search {
    struct modules *modules;
    const char *name, *path;
    struct strings *names;
};

static int look_in(void *context, const char *directory)
{
    struct search *search = context;

    search->path = arena_printf(&search->modules->memory, "%s/%s.so", directory, search->name);
    return search->path ? access(search->path, F_OK) == 0 : -ENOMEM;
}

static int fail_not_installed(struct modules *modules, const char *folder, const char *name,
                              struct pmux_error *error)
{
    struct suggestion suggestion = {.wanted = name};
    struct strings names = {0};
    int rc = loader_list(modules, folder, &names, error);

    FOR_EACH (known, names)
        suggestion_offer(&suggestion, *known);
    free(names.items);
    if (rc < 0)
        return rc;
    if (suggestion.best[0])
        return fail(error, -ENOENT, "not installed; did you mean '%s'?", suggestion.best);
    return fail(error, -ENOENT, "not installed: there is no %s.so in %s/%s", name,
                modules->host->library_directory, folder);
}

int loader_find(struct modules *modules, const char *folder, const char *name, const char **path,
                struct pmux_error *error)
{
    struct search search = {.modules = modules, .name = name};
    int rc;

    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_' && *at != '-')
            return fail(error, -ENOENT,
                        "not a name; pmux loads no paths, so install the file or "
                        "add its folder to PMUX_BACKEND_PATH or PMUX_PLUGIN_PATH");
    rc = loader_visit_folders(modules, folder, look_in, &search);
    if (rc < 0)
        return fail_memory(error);
    *path = search.path;
    return rc ? 0 : fail_not_installed(modules, folder, name, error);
}

static int add_name(void *context, const char *file)
{
    struct search *search = context;
    const char *name;

    if (!paths_ends_with(file, ".so"))
        return 0;
    name = arena_strndup(&search->modules->memory, file, strlen(file) - 3);
    FOR_EACH (known, *search->names)
        if (name && strcmp(*known, name) == 0)
            return 0;
    return name && ARRAY_PUSH(*search->names, name) ? 0 : -ENOMEM;
}

static int add_names(void *context, const char *directory)
{
    return paths_list(directory, add_name, context) == -ENOMEM ? -ENOMEM : 0;
}

int loader_list(struct modules *modules, const char *folder, struct strings *names,
                struct pmux_error *error)
{
    struct search search = {.modules = modules, .names = names};

    return loader_visit_folders(modules, folder, add_names, &search) < 0 ? fail_memory(error) : 0;
}

/* Both kinds of table start with their size and ABI number. */
static int open_table(const struct pmux_host *host, const char *path, const char *symbol,
                      void *table, size_t size, struct pmux_error *error)
{
    const uint32_t *(*entry)(const struct pmux_host *), *theirs;
    void *object, *address;
    int rc = paths_check_trust(path, error);

    if (rc < 0)
        return rc;
    object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!object)
        return fail(error, -ELIBBAD, "cannot be loaded: %s", dlerror());
    address = dlsym(object, symbol);
    if (!address)
        return fail(error, -ELIBBAD, "%s does not export %s", path, symbol);
    memcpy(&entry, &address, sizeof entry);
    theirs = entry(host);
    if (!theirs || theirs[0] < 2 * sizeof *theirs)
        return fail(error, -EPROTO, "%s of %s gives no table with a size", symbol, path);
    if (theirs[1] != PMUX_ABI_MAJOR)
        return fail(error, -EPROTO, "%s is %s: it has ABI %u, and this pmux has ABI %d", path,
                    theirs[1] > PMUX_ABI_MAJOR ? "too new" : "broken", theirs[1], PMUX_ABI_MAJOR);
    adopt(table, size, theirs);
    return 0;
}

static const struct pmux_device *no_device(void *self, size_t index)
{
    (void)self, (void)index;
    return NULL;
}

static int refuse_set(void *self, const struct pmux_group *group, const struct pmux_target *target,
                      void **set, struct pmux_error *error)
{
    (void)self, (void)group, (void)target, (void)set;
    return fail(error, -ENOTSUP, "it counts no totals, and only samples, with --by function");
}

bool backend_has_sets(const struct pmux_backend *calls)
{
    return calls->create != refuse_set;
}

static bool has_extension(const struct pmux_backend *calls, const char *id)
{
    return calls->extension && calls->extension(id);
}

/* The first call that the table needs and lacks, or NULL. */
static const char *find_missing_call(const struct pmux_backend *calls)
{
    bool records = has_extension(calls, PMUX_EXTENSION_TRACE) ||
                   has_extension(calls, PMUX_EXTENSION_SAMPLE) ||
                   has_extension(calls, PMUX_EXTENSION_WAIT);
    bool sets =
        !records || calls->create || calls->start || calls->read || calls->stop || calls->destroy;
    bool counters = sets || calls->device || calls->list || calls->describe;
    const struct {
        const char *name;
        bool is_missing;
    } all[] = {
        {"name", !calls->name},
        {"open", !calls->open},
        {"close", !calls->close},
        {"device", counters && !calls->device},
        {"list", counters && !calls->list},
        {"describe", counters && !calls->describe},
        {"create", sets && !calls->create},
        {"start", sets && !calls->start},
        {"read", sets && !calls->read},
        {"stop", sets && !calls->stop},
        {"destroy", sets && !calls->destroy},
    };

    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].is_missing)
            return all[i].name;
    return NULL;
}

int loader_open_backend(const struct pmux_host *host, const char *path, struct pmux_backend *calls,
                        struct pmux_error *error)
{
    int rc = open_table(host, path, "pmux_backend_entry", calls, sizeof *calls, error);
    const char *missing;

    if (rc < 0)
        return rc;
    if ((missing = find_missing_call(calls)))
        return fail(error, -EPROTO, "%s is broken: its table lacks '%s'", path, missing);
    /* The other calls need a device or a set, so they are never reached. */
    if (!calls->device)
        calls->device = no_device;
    if (!calls->create)
        calls->create = refuse_set;
    if (calls->role != PMUX_ROLE_HOST && calls->role != PMUX_ROLE_ACCELERATOR) {
        struct pmux_record_extension trace;

        adopt_extension(calls, PMUX_EXTENSION_TRACE, &trace, sizeof trace);
        calls->role = trace.begin ? PMUX_ROLE_ACCELERATOR : PMUX_ROLE_HOST;
    }
    return 0;
}

static struct {
    const char *folder, *name;
    const struct pmux_plugin *plugin;
} linked;

void loader_link_plugin(const char *folder, const char *name, const struct pmux_plugin *plugin)
{
    linked.folder = folder;
    linked.name = name;
    linked.plugin = plugin;
}

static bool is_linked(const struct modules *modules, const char *path)
{
    char installed[PATH_MAX];

    if (!linked.plugin)
        return false;
    snprintf(installed, sizeof installed, "%s/%s/%s.so", modules->host->library_directory,
             linked.folder, linked.name);
    return strcmp(path, installed) == 0;
}

int loader_open_plugin(struct modules *modules, const char *folder, const char *name,
                       const char *id, void *table, size_t size, struct pmux_error *error)
{
    struct pmux_plugin plugin = {0};
    const char *path = NULL;
    int rc = loader_find(modules, folder, name, &path, error);

    if (rc == 0 && is_linked(modules, path))
        plugin = *linked.plugin;
    else if (rc == 0)
        rc = open_table(modules->host, path, "pmux_plugin_entry", &plugin, sizeof plugin, error);
    if (rc == 0 && !adopt(table, size, plugin.extension ? plugin.extension(id) : NULL))
        rc = fail(error, -ENOTSUP, "it does not offer %s", id);
    return rc < 0 ? fail(error, rc, "plugin '%s': %s", name, error->message) : 0;
}
