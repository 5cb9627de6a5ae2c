/* pmux catalog: vendors' databases, converted into folders of YAML under $XDG_DATA_HOME/pmux. */
#include "cli/cli.h"
#include "core/paths.h"
#include "lib/support/escape.h"
#include "lib/support/name.h"

#include <ctype.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Written last, so whatever is newer has been edited. */
#define STAMP ".converted"

enum { CATALOG_NAME_LIMIT = 100 };

struct conversion {
    const char *converter, *name;
    struct pmux_convert_extension calls;
    const char *staging; /* a hidden folder beside the catalogs, which holds "new", then "old" */
};

struct manager {
    struct options options;
    struct arena *memory;
    struct session *session;
    const char *home, *name;
    ARRAY_OF(struct conversion) conversions;
    struct pmux_error *error;
};

/* ---- Folders ---- */

typedef int entry_visitor(const FTSENT *entry, const void *context);

/* Visits each folder after its contents, and follows no links. */
static int walk(const char *folder, entry_visitor *visit, const void *context)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    const FTSENT *entry;
    int rc = tree ? 0 : -errno;

    while (rc == 0 && (entry = fts_read(tree)))
        if (entry->fts_info != FTS_D)
            rc = entry->fts_errno ? -entry->fts_errno : visit(entry, context);
    if (tree)
        fts_close(tree);
    return rc;
}

static int delete_entry(const FTSENT *entry, const void *unused)
{
    (void)unused;
    return remove(entry->fts_path) < 0 ? -errno : 0;
}

static int is_newer(const FTSENT *entry, const void *context)
{
    const struct timespec *stamp = context, *changed = &entry->fts_statp->st_mtim;

    return entry->fts_info == FTS_F &&
           (changed->tv_sec != stamp->tv_sec ? changed->tv_sec > stamp->tv_sec
                                             : changed->tv_nsec > stamp->tv_nsec);
}

static bool is_edited(struct manager *manager, const char *folder)
{
    const char *path = arena_printf(manager->memory, "%s/" STAMP, folder);
    struct stat stamp;

    return !path || stat(path, &stamp) < 0 || walk(folder, is_newer, &stamp.st_mtim) != 0;
}

static int make_home(struct manager *manager)
{
    char *path = arena_printf(manager->memory, "%s/", manager->home);

    if (!path)
        return fail_memory(manager->error);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) < 0 && errno != EEXIST)
            return fail_errno(manager->error, "%s", path);
    }
    return 0;
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || strchr("_.-", character);
}

static int check_name(const char *name, struct pmux_error *error)
{
    size_t length = 0;

    while (name[length] && is_name_character(name[length]))
        length++;
    if (!name[length] && length && length <= CATALOG_NAME_LIMIT && *name != '.' &&
        !paths_ends_with(name, ".yaml"))
        return 0;
    return fail(error, -EINVAL,
                "'%s' cannot name a catalog: use up to %d letters, digits, '_', '-' and '.'", name,
                CATALOG_NAME_LIMIT);
}

/* ---- list ---- */

static void add_column(struct buffer *line, const char *text, size_t width)
{
    size_t used = escape_terminal(line, text);

    buffer_printf(line, "%*s", used < width ? (int)(width - used) : width != 0, "");
}

static int print_line(const char *name, const char *version, const char *origin)
{
    struct buffer line = {0};

    add_column(&line, name, 28);
    add_column(&line, version, 20);
    add_column(&line, origin, 0);

    int rc = line.failed ? -ENOMEM : puts(buffer_text(&line)) < 0 ? -errno : 0;
    buffer_free(&line);
    return rc;
}

static const char *text_at(const struct yaml_file *file, const char *key)
{
    const struct yaml_node *node =
        file->root && file->root->kind == YAML_MAP ? yaml_get(file->root, key) : NULL;

    return node && node->text ? node->text : "-";
}

static int list_one(void *context, const char *name)
{
    struct manager *manager = context;
    const char *path = arena_printf(manager->memory, "%s/%s%s", manager->home, name,
                                    paths_ends_with(name, ".yaml") ? "" : "/index.yaml");
    struct yaml_file file = {0};
    struct pmux_error problem;

    if (!path || access(path, F_OK) < 0)
        return path ? 0 : -ENOMEM;

    int rc = yaml_tree_load(&file, path, &problem) < 0
                 ? print_line(name, "(broken)", problem.message)
                 : print_line(name, text_at(&file, "version"), text_at(&file, "origin"));
    arena_free(&file.memory);
    return rc;
}

static int list_catalogs(struct manager *manager)
{
    int rc = print_line("NAME", "VERSION", "ORIGIN");

    if (rc == 0)
        rc = paths_list(manager->home, list_one, manager);
    errno = -rc;
    return rc < 0 && rc != -ENOENT ? fail_errno(manager->error, "%s", manager->home) : 0;
}

/* ---- remove ---- */

static int offer_name(void *suggestion, const char *name)
{
    suggestion_offer(suggestion, name);
    return 0;
}

/* The index goes first, so that nothing ever reads half a catalog. */
static int remove_catalog(struct manager *manager, const char *name)
{
    const char *folder = arena_printf(manager->memory, "%s/%s", manager->home, name);
    const char *index = arena_printf(manager->memory, "%s/%s/index.yaml", manager->home, name);
    struct suggestion suggestion = {.wanted = name};
    struct stat status;
    int rc =
        manager->memory->failed ? fail_memory(manager->error) : check_name(name, manager->error);

    if (rc < 0)
        return rc;
    if (lstat(folder, &status) < 0 || access(index, F_OK) < 0) {
        paths_list(manager->home, offer_name, &suggestion);
        return fail(manager->error, -EINVAL, "no catalog is named '%s'%s%s%s", name,
                    suggestion.best[0] ? "; did you mean '" : "", suggestion.best,
                    suggestion.best[0] ? "'?" : "");
    }
    if (S_ISDIR(status.st_mode) && unlink(index) < 0)
        return fail_errno(manager->error, "%s", index);
    errno = -walk(folder, delete_entry, NULL);
    return errno ? fail_errno(manager->error, "%s", folder) : 0;
}

/* ---- add ---- */

/* The folder's name, after the converter's unless it has that already: perfmon-SPR. */
static const char *default_name(struct manager *manager, const char *converter, const char *path)
{
    char absolute[PATH_MAX], folded_base[NAME_LIMIT + 1], folded_converter[NAME_LIMIT + 1];
    const char *base = realpath(path, absolute) ? strrchr(absolute, '/') + 1 : "";

    name_fold(folded_base, base);
    name_fold(folded_converter, converter);

    bool has_it = strstr(folded_base, folded_converter) && *base != '.';
    char *name = arena_printf(manager->memory, "%s%s%.60s", has_it ? "" : converter,
                              has_it ? "" : "-", base);
    for (char *at = name; at && *at; at++)
        if (!is_name_character(*at))
            *at = '_';
    return name;
}

static int find_converters(struct manager *manager, const char *path)
{
    struct modules *modules = &manager->session->modules;
    struct strings names = {0};
    struct buffer known = {0};
    int rc = loader_list(modules, "converters", &names, manager->error);

    for (size_t i = 0; i < names.count && rc == 0; i++) {
        struct conversion conversion = {.converter = names.items[i]};
        struct pmux_convert_extension *calls = &conversion.calls;
        struct pmux_error problem;

        buffer_printf(&known, "%s%s", i ? ", " : "", names.items[i]);
        if (loader_open_plugin(modules, "converters", names.items[i], PMUX_EXTENSION_CONVERT, calls,
                               sizeof *calls, &problem) < 0)
            say("%s", problem.message);
        else if (calls->probe && calls->convert && calls->probe(path) > 0 &&
                 !ARRAY_PUSH(manager->conversions, conversion))
            rc = fail_memory(manager->error);
    }
    if (rc == 0 && !manager->conversions.count)
        rc = fail(manager->error, -EINVAL,
                  "%s is not a database that pmux knows (%s); name the top of one checkout, or the "
                  "folder of one chip",
                  path, buffer_text(&known));
    free((void *)names.items);
    buffer_free(&known);
    return rc;
}

static const char *choose_name(struct manager *manager, const char *converter, const char *path)
{
    if (!manager->name)
        return default_name(manager, converter, path);
    return manager->conversions.count == 1
               ? manager->name
               : arena_printf(manager->memory, "%s-%s", manager->name, converter);
}

static int convert(struct manager *manager, struct conversion *conversion, const char *path)
{
    struct pmux_error *error = manager->error;
    const char *name = conversion->name = choose_name(manager, conversion->converter, path);
    const char *target = arena_printf(manager->memory, "%s/%s", manager->home, or_empty(name));
    char *staging = arena_printf(manager->memory, "%s/.adding-XXXXXX", manager->home);
    int rc = manager->memory->failed ? fail_memory(error) : check_name(name, error);

    if (rc < 0)
        return rc;
    if (access(target, F_OK) == 0 && is_edited(manager, target))
        return fail(error, -EEXIST,
                    "%s has been edited, and is not replaced; give another --name, or first run "
                    "`pmux catalog remove %s`",
                    target, name);
    if (!(conversion->staging = mkdtemp(staging)))
        return fail_errno(error, "%s", manager->home);

    const char *fresh = arena_printf(manager->memory, "%s/new", staging);
    const char *stamp = arena_printf(manager->memory, "%s/new/" STAMP, staging);
    if (manager->memory->failed)
        return fail_memory(error);
    if (mkdir(fresh, 0777) < 0)
        return fail_errno(error, "%s", fresh);
    if ((rc = conversion->calls.convert(&manager->session->host, path, name, fresh, error)) < 0)
        return rc;

    int descriptor = creat(stamp, 0666);
    return descriptor < 0 || close(descriptor) < 0 ? fail_errno(error, "%s", stamp) : 0;
}

/* Two renames, since NFS cannot exchange. If the second fails, the first is undone. */
static int install(struct manager *manager, struct conversion *conversion)
{
    const char *target = arena_printf(manager->memory, "%s/%s", manager->home, conversion->name);
    const char *fresh = arena_printf(manager->memory, "%s/new", conversion->staging);
    const char *old = arena_printf(manager->memory, "%s/old", conversion->staging);

    if (manager->memory->failed)
        return fail_memory(manager->error);

    bool replaces = rename(target, old) == 0;
    if (rename(fresh, target) == 0) {
        printf("%s %s in %s\n", replaces ? "Replaced" : "Added", conversion->name, manager->home);
        return 0;
    }

    int rc = fail_errno(manager->error, "%s", target);
    if (replaces && rename(old, target) < 0) {
        conversion->staging = NULL;
        fail(manager->error, rc, "%s; the earlier catalog is in %s", manager->error->message, old);
    }
    return rc;
}

static int add_catalog(struct manager *manager, const char *path)
{
    int rc;

    if (access(path, R_OK) < 0)
        return fail(manager->error, -EINVAL, "%s: %s", path, strerror(errno));
    if ((rc = find_converters(manager, path)) == 0)
        rc = make_home(manager);
    FOR_EACH (conversion, manager->conversions)
        rc = rc < 0 ? rc : convert(manager, conversion, path);
    FOR_EACH (conversion, manager->conversions) {
        rc = rc < 0 ? rc : install(manager, conversion);
        if (conversion->staging)
            walk(conversion->staging, delete_entry, NULL);
    }
    manager->conversions.count = 0;
    return rc;
}

/* ---- The command ---- */

static int take_name(void *context, const char *argument, struct pmux_error *error)
{
    ((struct manager *)context)->name = argument;
    return check_name(argument, error);
}

static int take_cpu(void *context, const char *argument, struct pmux_error *error)
{
    return options_set(&((struct manager *)context)->options, "cpu", argument) ? 0
                                                                               : fail_memory(error);
}

static int run(struct manager *manager)
{
    const struct strings *operands = &manager->options.operands;
    const char *verb = operands->count ? operands->items[0] : "";
    bool adds = strcmp(verb, "add") == 0;
    int rc = 0;

    if (!(manager->home = paths_user_data(manager->memory)))
        return fail(manager->error, -ENOENT, "catalogs need a home: set XDG_DATA_HOME or HOME");
    if (strcmp(verb, "list") == 0 && operands->count == 1)
        return list_catalogs(manager);
    if ((!adds && strcmp(verb, "remove") != 0) || operands->count < 2)
        return fail(manager->error, -EINVAL, "expected add PATH, list or remove NAME");
    if (manager->name && operands->count > 2)
        return fail(manager->error, -EINVAL, "--name is for one PATH");
    if (adds)
        rc = session_open(&manager->options.request, &manager->session, manager->error);
    for (size_t i = 1; i < operands->count && rc == 0; i++)
        rc = (adds ? add_catalog : remove_catalog)(manager, operands->items[i]);
    return rc;
}

int command_catalog(int argc, char **argv)
{
    static const struct option_spec own[] = {
        {0, "name", "NAME", "The catalog's name, in place of the folder's", take_name},
        {0, "cpu", "ID", "The CPU that one chip's folder is for, where no mapfile says", take_cpu},
        {0}};
    static const struct command_spec command = {
        .usage = "catalog add PATH... | list | remove NAME...",
        .about = "Converts a vendor's database of events and metrics to YAML, which then wins over "
                 "the built-in.",
        .examples = "  pmux catalog add ~/src/perfmon\n"
                    "  pmux catalog add linux/tools/perf/pmu-events/arch/x86/amdzen4\n"
                    "  pmux catalog remove perfmon\n",
        .own = own};
    struct pmux_error error;
    struct manager manager = {.memory = &manager.options.memory, .error = &error};
    int rc = options_parse(&command, &manager, argc, argv, &manager.options, &error);

    if (rc == 0)
        rc = run(&manager);
    say_notes(manager.session, PMUX_LEVEL_INFO);
    session_close(manager.session);
    free(manager.conversions.items);
    options_free(&manager.options);
    return exit_status(rc, &error);
}
