/* Looks names up in the files that apply to one device. */
#include "core/catalog/catalog.h"

#include <stdlib.h>
#include <string.h>

const char *after_builtin_prefix(const char *name)
{
    size_t length = strlen(BUILTIN_PREFIX);

    return strncasecmp(name, BUILTIN_PREFIX, length) == 0 ? name + length : NULL;
}

bool is_named_source(const struct definitions *file, const char *name)
{
    size_t length = strcspn(name, ":");

    if (file->author == AUTHOR_PMUX && after_builtin_prefix(name))
        return true;
    return name[length] && strncasecmp(file->source, name, length) == 0 && !file->source[length];
}

bool same_source(const struct definitions *a, const struct definitions *b)
{
    return a->root->stored == b->root->stored && a->root->rank == b->root->rank &&
           a->root->copy == b->root->copy &&
           (a->source == b->source || strcmp(a->source, b->source) == 0);
}

struct search {
    const char *name;
    char folded[NAME_LIMIT + 1];
    size_t length;
    const struct name_entry *best, *rival;
    int score;
};

static void begin_search(struct search *search, const char *name)
{
    search->name = name;
    search->length = name_fold(search->folded, name);
    search->best = search->rival = NULL;
    search->score = 0;
}

/* An exact name, then an exact alias, then other spellings of each. True if the best changed. */
static bool search_index(struct search *search, const struct name_index *index)
{
    const struct name_entry *before = search->best;

    for (const struct name_entry *entry = name_index_first(index, search->folded, search->length);
         entry; entry = name_index_next(index, entry)) {
        int score = (strcmp(entry->spelling, search->name) == 0 ? 3 : 1) + !entry->is_alias;

        if (score > search->score) {
            search->best = entry;
            search->rival = NULL;
            search->score = score;
        } else if (score == search->score && entry->item != search->best->item) {
            search->rival = entry;
        }
    }
    return search->best != before;
}

/* The files that a search looks in. */
struct among {
    const struct view_file *first, *end;
    unsigned authors;
    const struct definitions *within, *without; /* each stands for its source, and is optional */
};

static struct among whole_view(const struct view *view, unsigned authors)
{
    const struct view_file *first = view->files.items;

    return (struct among){first, first ? first + view->files.count : NULL, authors, NULL, NULL};
}

/* The first source that has the name in any spelling decides. */
static int find_metric(struct among among, const char *name, struct found_metric *found,
                       struct pmux_error *error)
{
    const struct definitions *within = among.within;
    struct search search;

    *found = (struct found_metric){0};
    begin_search(&search, name);
    for (const struct view_file *entry = among.first; entry != among.end; entry++) {
        if (!(entry->file->author & among.authors) ||
            (within && !same_source(within, entry->file)) ||
            (among.without && same_source(among.without, entry->file)) ||
            !search_index(&search, &entry->file->metric_names))
            continue;
        *found = (struct found_metric){search.best->item, search.score > 2, entry->matched};
        within = entry->file;
    }
    /* A constant can be given again, and its first value wins. */
    if (!search.rival ||
        (found->metric->is_constant && strcmp(search.rival->spelling, search.best->spelling) == 0))
        return 0;
    return fail(error, -EINVAL, "'%s' is ambiguous: it fits %s:%s and %s:%s", name, within->source,
                ((const struct metric *)search.rival->item)->name, within->source,
                found->metric->name);
}

static int find_qualified(struct among among, const char *name, struct found_metric *found,
                          struct pmux_error *error)
{
    const char *colon = strchr(name, ':');
    int rc = find_metric(among, name, found, error);

    if (rc < 0 || found->metric || !colon)
        return rc;
    if (after_builtin_prefix(name)) {
        struct among builtin = {among.first, among.end, among.authors & AUTHOR_PMUX, NULL, NULL};

        rc = find_metric(builtin, colon + 1, found, error);
    }
    for (const struct view_file *entry = among.first;
         entry != among.end && rc == 0 && !found->metric; entry++) {
        among.within = entry->file;
        if (is_named_source(entry->file, name))
            rc = find_metric(among, colon + 1, found, error);
    }
    return rc;
}

int view_find_metric(const struct view *view, const char *name, const struct definitions *within,
                     struct found_metric *found, struct pmux_error *error)
{
    struct among among = whole_view(view, AUTHOR_ANY);

    among.within = within;
    return find_qualified(among, name, found, error);
}

int view_find_metric_by(const struct view *view, const char *name, unsigned authors,
                        struct found_metric *found, struct pmux_error *error)
{
    return find_qualified(whole_view(view, authors), name, found, error);
}

void view_find_outranked(const struct view *view, const struct metric *metric,
                         struct found_metric *found)
{
    struct among among = whole_view(view, AUTHOR_ANY);
    struct pmux_error ambiguity;

    while (among.first != among.end && among.first->file != metric->file)
        among.first++;
    among.without = metric->file;
    for (size_t i = 0; i <= metric->aliases.count; i++) {
        const char *name = i ? metric->aliases.items[i - 1] : metric->name;

        if (find_metric(among, name, found, &ambiguity) == 0 && found->metric &&
            !found->metric->is_constant)
            return;
    }
    *found = (struct found_metric){0};
}

int view_find_event(struct catalog *catalog, struct view *view, const char *name,
                    const struct pmux_event **event, struct pmux_error *error)
{
    const struct definitions *within = NULL;
    struct search search;

    begin_search(&search, name);
    FOR_EACH (entry, view->files)
        if ((!within || same_source(within, entry->file)) &&
            search_index(&search, &entry->file->event_names))
            within = entry->file;
    for (size_t i = 0; i < view->lazy.count && !search.best; i++) {
        struct lazy_file *lazy = &view->lazy.items[i];
        int rc = catalog_read_lazy(catalog, lazy, error);

        if (rc < 0)
            return rc;
        if (lazy->file)
            search_index(&search, &lazy->file->event_names);
    }
    *event = search.best ? search.best->item : NULL;
    return 0;
}

static int visit_new_events(const struct definitions *file, struct map *seen,
                            pmux_event_visitor *visit, void *context, struct pmux_error *error)
{
    FOR_EACH (event, file->events) {
        char folded[NAME_LIMIT + 1];
        size_t before = seen->entries.count;
        int rc;

        if (map_add(seen, folded, name_fold(folded, (*event)->name)) < 0)
            return fail_memory(error);
        if (seen->entries.count > before && (rc = visit(context, *event)) != 0)
            return rc;
    }
    return 0;
}

int view_list_events(struct catalog *catalog, struct view *view, pmux_event_visitor *visit,
                     void *context, struct pmux_error *error)
{
    struct map seen = {0};
    int rc = 0;

    for (size_t i = 0; i < view->files.count && rc == 0; i++)
        rc = visit_new_events(view->files.items[i].file, &seen, visit, context, error);
    for (size_t i = 0; i < view->lazy.count && rc == 0; i++) {
        struct lazy_file *lazy = &view->lazy.items[i];

        if ((rc = catalog_read_lazy(catalog, lazy, error)) == 0 && lazy->file)
            rc = visit_new_events(lazy->file, &seen, visit, context, error);
    }
    map_free(&seen);
    return rc;
}

const char *view_attribute(const struct view *view, const char *key)
{
    FOR_EACH (entry, view->files)
        FOR_EACH (pair, entry->file->attributes)
            if (name_equal(pair->key, key))
                return pair->value;
    FOR_EACH (entry, view->files)
        if (entry->matched && entry->file->author == AUTHOR_VENDOR && name_equal(key, "catalog"))
            return entry->file->source;
    return NULL;
}

void view_suggest_metric(const struct view *view, struct suggestion *suggestion)
{
    FOR_EACH (entry, view->files)
        FOR_EACH (name, entry->file->metric_names.entries)
            suggestion_offer(suggestion, name->spelling);
}

static int check_pair(const struct definitions *first, const struct definitions *second,
                      struct pmux_error *error)
{
    FOR_EACH (metric, second->metrics) {
        struct search search;
        const struct metric *other;

        begin_search(&search, (*metric)->name);
        if (!search_index(&search, &first->metric_names) || search.score < 4)
            continue;
        other = search.best->item;
        /* A file may give a constant a value of its own, over that of a file that it includes. */
        if (!other->is_constant || !(*metric)->is_constant)
            return yaml_fail(error, &second->yaml, (*metric)->node, 0,
                             "duplicate name '%s', also at %s:%u", other->name, first->yaml.path,
                             other->node->line);
    }
    return 0;
}

int view_check_duplicates(const struct view *view, struct pmux_error *error)
{
    FOR_EACH (second, view->files)
        for (const struct view_file *first = view->files.items; first < second; first++) {
            int rc = 0;

            if (first->file->metrics.count && first->file->root == second->file->root &&
                same_source(first->file, second->file))
                rc = check_pair(first->file, second->file, error);
            if (rc < 0)
                return rc;
        }
    return 0;
}
