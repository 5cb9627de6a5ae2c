/* A session's life, its host table, and the places that its definitions come from. */
#include "core/session.h"

#include "core/paths.h"
#include "lib/support/buffer.h"
#include "lib/support/escape.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void host_write_log(const struct pmux_host *host, uint32_t level, const char *text)
{
    struct session *session = host->context;
    struct buffer line = {0};

    if (level != PMUX_LEVEL_DEBUG && !session->muted) {
        notes_add(&session->notes, level, text);
    } else if (session->request.verbose) {
        escape_terminal(&line, text);
        fprintf(stderr, "pmux: %s\n", buffer_text(&line));
        buffer_free(&line);
    }
}

static const char *host_option(const struct pmux_host *host, const char *key)
{
    const struct request *request = &((const struct session *)host->context)->request;

    return strcmp(key, "gpu") == 0 ? request->gpu : request_option(request, key);
}

static void *host_shared_memory(const struct pmux_host *host, const char *name, size_t size)
{
    const struct session *session = host->context;

    if (!session->shared_memory.find)
        return NULL;
    return session->shared_memory.find(session->shared_memory.context, name, size);
}

static struct catalog *catalog_of(const struct pmux_host *host)
{
    return ((const struct session *)host->context)->catalog;
}

static struct view *host_view(const struct pmux_host *host, const struct pmux_device *device)
{
    struct catalog *catalog = catalog_of(host);
    struct view *view = NULL;

    if (!catalog->failure)
        catalog->failure = catalog_view(catalog, device, &view, &catalog->failure_text);
    return view;
}

static const struct pmux_event *host_find_event(const struct pmux_host *host,
                                                const struct pmux_device *device, const char *name)
{
    struct catalog *catalog = catalog_of(host);
    struct view *view = host_view(host, device);
    const struct pmux_event *event = NULL;

    if (view)
        catalog->failure = view_find_event(catalog, view, name, &event, &catalog->failure_text);
    return event;
}

static int host_list_events(const struct pmux_host *host, const struct pmux_device *device,
                            pmux_event_visitor *visit, void *context)
{
    struct catalog *catalog = catalog_of(host);
    struct view *view = host_view(host, device);
    struct pmux_error error = {""};
    int rc = view ? view_list_events(catalog, view, visit, context, &error) : catalog->failure;

    if (error.message[0]) {
        catalog->failure = rc;
        catalog->failure_text = error;
    }
    return rc;
}

static const char *host_attribute(const struct pmux_host *host, const struct pmux_device *device,
                                  const char *key)
{
    const struct view *view = host_view(host, device);

    return view ? view_attribute(view, key) : NULL;
}

static int add_root(struct session *session, const char *path, enum rank rank,
                    struct pmux_error *error)
{
    const char *slash = strrchr(path, '/');
    char *source = arena_strdup(&session->memory, path), *name, *dot;

    if (!source)
        return fail_memory(error);
    if (slash && rank == RANK_USER && strcmp(slash, "/index.yaml") == 0)
        source[slash - path] = '\0';
    else if ((dot = strrchr(source + (slash ? slash - path : 0), '.')))
        *dot = '\0';
    name = strrchr(source, '/');
    return catalog_add_root(session->catalog,
                            (struct root){path, name ? name + 1 : source, .rank = rank}, error);
}

int session_add_definitions(struct session *session, const char *folder, const char *library,
                            struct pmux_error *error)
{
    bool common = strcmp(folder, "common") == 0;
    const char *index =
        arena_printf(&session->memory, "%s/%s/index.yaml", session->configs, folder);
    const char *beside =
        library ? arena_printf(&session->memory, "%.*s.yaml", (int)strlen(library) - 3, library)
                : "";
    int rc = index && beside ? 0 : fail_memory(error);

    if (rc == 0 && library && access(beside, F_OK) == 0)
        rc = add_root(session, beside, RANK_BACKEND, error);
    if (rc == 0 && access(index, F_OK) == 0)
        rc = catalog_add_root(session->catalog,
                              (struct root){index, common ? "common" : "builtin",
                                            .rank = common ? RANK_COMMON : RANK_BUILTIN},
                              error);
    return rc;
}

struct user_file {
    const char *path;
    struct timespec changed;
};

struct user_files {
    struct session *session;
    const char *directory;
    ARRAY_OF(struct user_file) found;
};

static int find_user_file(void *context, const char *name)
{
    struct user_files *files = context;
    bool is_file = paths_ends_with(name, ".yaml") || paths_ends_with(name, ".yml");
    const char *path = arena_printf(&files->session->memory, "%s/%s%s", files->directory, name,
                                    is_file ? "" : "/index.yaml");
    struct stat status;

    if (path && stat(path, &status) < 0)
        return 0;
    return path && ARRAY_PUSH(files->found, (struct user_file){path, status.st_mtim}) ? 0 : -ENOMEM;
}

static int newest_first(const void *left, const void *right)
{
    const struct user_file *a = left, *b = right;

    if (a->changed.tv_sec != b->changed.tv_sec)
        return a->changed.tv_sec < b->changed.tv_sec ? 1 : -1;
    if (a->changed.tv_nsec != b->changed.tv_nsec)
        return a->changed.tv_nsec < b->changed.tv_nsec ? 1 : -1;
    return strcmp(a->path, b->path);
}

static int add_user_roots(struct session *session, struct pmux_error *error)
{
    struct user_files files = {.session = session, .directory = paths_user_data(&session->memory)};
    int rc = files.directory ? paths_list(files.directory, find_user_file, &files) : 0;

    rc = rc == -ENOMEM || session->memory.failed ? fail_memory(error) : 0;
    if (files.found.count)
        qsort(files.found.items, files.found.count, sizeof *files.found.items, newest_first);
    for (size_t i = 0; i < files.found.count && rc == 0; i++)
        rc = add_root(session, files.found.items[i].path, RANK_USER, error);
    free(files.found.items);
    return rc;
}

static int add_config_root(struct session *session, const char *name, struct pmux_error *error)
{
    const char *path = name;

    if (access(name, F_OK) < 0) {
        path = arena_printf(&session->memory, "%s/%s%s", session->configs, name,
                            paths_ends_with(name, ".yaml") ? "" : ".yaml");
        if (path && access(path, F_OK) < 0)
            return fail(error, -EINVAL, "%s: no such file, and no such built-in configuration",
                        name);
    }
    path = path ? paths_beside(&session->memory, "", path) : NULL;
    return path ? add_root(session, path, RANK_CONFIG, error) : fail_memory(error);
}

static bool add_option(struct session *session, const struct pmux_pair *pair)
{
    const char *option;

    if (host_option(&session->host, pair->key))
        return true;
    option = arena_printf(&session->memory, "%s=%s", pair->key, pair->value);
    return option && ARRAY_PUSH(session->request.options, option);
}

/* The command line wins over a configuration. What is to be counted and reported depends on the
 * device, and is left to the selection. */
static int apply_configs(struct session *session, struct pmux_error *error)
{
    struct request *request = &session->request;
    bool has_backends = request->backends.count, complete = true;
    struct view *view;
    int rc = catalog_view(session->catalog, &(struct pmux_device){0}, &view, error);

    if (rc < 0)
        return rc;
    FOR_EACH (file, session->catalog->files) {
        request->level = request->level ? request->level : (*file)->level;
        for (size_t i = 0; i < (*file)->backends.count && !has_backends; i++)
            complete &= ARRAY_PUSH(request->backends, (*file)->backends.items[i]);
        FOR_EACH (option, (*file)->options)
            complete &= add_option(session, option);
    }
    return complete ? 0 : fail_memory(error);
}

/* configs/BACKEND/cpu-names.yaml gives the ids that --cpu NAME stands for. */
static int resolve_cpu_name(struct session *session, struct pmux_error *error)
{
    const char *pattern = arena_printf(&session->memory, "%s/*/cpu-names.yaml", session->configs);
    const struct yaml_node *id = NULL;
    glob_t found = {0};
    int rc = !pattern || glob(pattern, 0, NULL, &found) == GLOB_NOSPACE ? fail_memory(error) : 0;

    for (size_t i = 0; i < found.gl_pathc && rc == 0 && !id; i++) {
        struct yaml_file file = {0};

        rc = yaml_tree_load(&file, found.gl_pathv[i], error);
        id = rc == 0 && file.root ? yaml_get(file.root, session->request.cpu) : NULL;
        if (id && !(session->request.cpu = arena_strdup(&session->memory, or_empty(id->text))))
            rc = fail_memory(error);
        arena_free(&file.memory);
    }
    globfree(&found);
    return rc;
}

static int set_up(struct session *session, const struct request *request, struct pmux_error *error)
{
    const char *prefix = paths_prefix(&session->memory);
    int rc = 0;

    if (!prefix)
        return fail_errno(error, "cannot find pmux's own files");
    session->configs = arena_printf(&session->memory, "%s/share/pmux/configs", prefix);
    session->host = (struct pmux_host){
        .size = sizeof session->host,
        .abi_major = PMUX_ABI_MAJOR,
        .context = session,
        .log = host_write_log,
        .option = host_option,
        .read_file = machine_read_file,
        .open_file = machine_open_file,
        .list_directory = machine_list_directory,
        .find_event = host_find_event,
        .list_events = host_list_events,
        .attribute = host_attribute,
        .library_directory = arena_printf(&session->memory, "%s/lib/pmux", prefix),
        .shared_memory = host_shared_memory,
    };
    session->modules.host = &session->host;
    session->catalog = calloc(1, sizeof *session->catalog);
    if (!request_copy(&session->request, request) || !session->catalog || session->memory.failed)
        return fail_memory(error);

    for (size_t i = request->configs.count; i-- && rc == 0;)
        rc = add_config_root(session, request->configs.items[i], error);
    if (rc == 0 && request->configs.count)
        rc = apply_configs(session, error);
    if (rc == 0 && request->cpu)
        rc = resolve_cpu_name(session, error);
    if (rc == 0)
        rc = add_user_roots(session, error);
    return rc < 0 ? rc : session_add_definitions(session, "common", NULL, error);
}

int session_open(const struct request *request, struct session **out, struct pmux_error *error)
{
    struct session *session = calloc(1, sizeof *session);
    int rc;

    if (!session)
        return fail_memory(error);
    pthread_mutex_init(&session->notes.lock, NULL);
    if ((rc = set_up(session, request, error)) < 0)
        session_close(session);
    else
        *out = session;
    return rc;
}

void session_close(struct session *session)
{
    if (!session)
        return;
    FOR_EACH (backend, session->backends)
        if (!(*backend)->failure)
            (*backend)->calls.close((*backend)->self);
    free(session->backends.items);
    free(session->providers.items);
    catalog_free(session->catalog);
    request_free(&session->request);
    notes_free(&session->notes);
    defaults_free(&session->defaults);
    arena_free(&session->modules.memory);
    arena_free(&session->memory);
    free(session);
}
