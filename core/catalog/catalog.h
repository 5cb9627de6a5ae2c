/* All the metric YAML that a session can reach. Files are read when a device first needs them.
 * The session owns the catalog, and all that it gives out lives as long. */
#ifndef CORE_CATALOG_CATALOG_H
#define CORE_CATALOG_CATALOG_H

#include "core/catalog/definitions.h"
#include "lib/support/name.h"

/* Best first. The numbers are stored in profiles. */
enum rank { RANK_CONFIG = 1, RANK_USER = 2, RANK_BACKEND = 3, RANK_BUILTIN = 4, RANK_COMMON = 5 };

/* A file that the search starts from. */
struct root {
    const char *path, *source;
    enum rank rank;
    bool stored; /* its files come from a profile, never from the disk */
    /* Profiles from several installations or homes each bring the same root, under another path.
     * Each copy is a source of its own, so that the first wins. The catalog numbers them. */
    unsigned copy;
};

struct view_file {
    const struct definitions *file;
    bool matched; /* reached through a `match`, so its metrics belong to this device */
};

struct lazy_file {
    const struct definitions *includer;
    const struct include *include;
    const struct definitions *file; /* once it is read */
};

/* The files that apply to one device, best first. */
struct view {
    struct pmux_device device;
    ARRAY_OF(struct view_file) files;
    ARRAY_OF(struct lazy_file) lazy;
};

struct catalog {
    ARRAY_OF(struct root *) roots;
    struct map file_keys, stored_names, view_keys;
    ARRAY_OF(struct definitions *) files;
    ARRAY_OF(const char *) stored_texts;
    ARRAY_OF(struct view *) views;
    unsigned generation; /* counts the changes to `roots` */
    bool has_stored;
    /* Backends have no way to hear of a bad file, so the first failure waits here. */
    int failure;
    struct pmux_error failure_text;
    struct arena memory;
};

void catalog_free(struct catalog *catalog);

/* Within a rank, an earlier root wins. Adding a root again does nothing. */
int catalog_add_root(struct catalog *catalog, struct root root, struct pmux_error *error);
int catalog_store_file(struct catalog *catalog, const char *name, const char *text,
                       struct pmux_error *error);

/* The view lives as long as the catalog, and shows the roots that there were when it was made. */
int catalog_view(struct catalog *catalog, const struct pmux_device *device, struct view **view,
                 struct pmux_error *error);

/* Reads a lazy file of a view, if that has not been done. lazy->file stays NULL if there is none.
 */
int catalog_read_lazy(struct catalog *catalog, struct lazy_file *lazy, struct pmux_error *error);

/* Beside a profile's own definitions, this machine's serve only what is asked for by name. */
static inline bool catalog_is_primary(const struct catalog *catalog, const struct definitions *file)
{
    return !catalog->has_stored || file->root->stored || file->root->rank == RANK_CONFIG;
}

/* ---- Look-ups (view.c) ---- */

/* Before a name, this means the one that comes with pmux, whoever else defines it. */
#define BUILTIN_PREFIX "builtin:"

/* What follows BUILTIN_PREFIX, or NULL if the name lacks it. */
const char *after_builtin_prefix(const char *name);

/* Whether the file is in the source that stands before the first colon of `name`. */
bool is_named_source(const struct definitions *file, const char *name);

bool same_source(const struct definitions *a, const struct definitions *b);

struct found_metric {
    const struct metric *metric; /* NULL if there is none */
    bool exact, matched;
};

/* Takes "name" or "source:name". With `within`, only its source is searched. An ambiguous name
 * is -EINVAL. */
int view_find_metric(const struct view *view, const char *name, const struct definitions *within,
                     struct found_metric *found, struct pmux_error *error);

/* As view_find_metric, among the files of some `authors`. */
int view_find_metric_by(const struct view *view, const char *name, unsigned authors,
                        struct found_metric *found, struct pmux_error *error);

/* What the metric's name or aliases would mean without its source and the better ones. */
void view_find_outranked(const struct view *view, const struct metric *metric,
                         struct found_metric *found);

int view_find_event(struct catalog *catalog, struct view *view, const char *name,
                    const struct pmux_event **event, struct pmux_error *error);
int view_list_events(struct catalog *catalog, struct view *view, pmux_event_visitor *visit,
                     void *context, struct pmux_error *error);
const char *view_attribute(const struct view *view, const char *key);
void view_suggest_metric(const struct view *view, struct suggestion *suggestion);
int view_check_duplicates(const struct view *view, struct pmux_error *error);

#endif
