#include "core/model/outline.h"

#include <stdlib.h>
#include <string.h>

/* A file's entries are adjacent and in its order, so this steps from file to file. */
struct entry *outline_find(const struct outline *outline, const struct metric *metric)
{
    size_t at = 0;

    while (outline->items[at].metric->file != metric->file)
        at += outline->items[at].metric->file->metrics.count;
    return &outline->items[at + metric->position];
}

static int find_parent(const struct view *view, const struct metric *child,
                       struct found_metric *found, struct pmux_error *error)
{
    int rc = view_find_metric(view, child->parent->text, child->file, found, error);

    if (rc == 0 && !found->metric)
        rc = view_find_metric(view, child->parent->text, NULL, found, error);
    return rc < 0 ? yaml_fail(error, &child->file->yaml, child->parent, 0, "%s", error->message)
                  : 0;
}

static int check_orphan(struct model *model, const struct metric *child, struct pmux_error *error)
{
    struct suggestion suggestion = {.wanted = child->parent->text};
    struct found_metric found;

    if (!model_is_strict(model, child->file))
        return 0;
    for (size_t i = 0; i < model->hardware->devices.count; i++)
        if (find_parent(model->views[i], child, &found, error) < 0 || found.metric)
            return 0;
    model_suggest(model, false, &suggestion);
    return yaml_fail(error, &child->file->yaml, child->parent, 0, "unknown parent '%s'%s%s%s",
                     child->parent->text, suggestion.best[0] ? "; did you mean '" : "",
                     suggestion.best, suggestion.best[0] ? "'?" : "");
}

/* Goes backwards, so that pushing each child to the front leaves them in the files' order. */
static int link_parents(struct model *model, size_t device, struct outline *outline,
                        struct pmux_error *error)
{
    for (size_t i = outline->count; i--;) {
        struct entry *entry = &outline->items[i];
        struct found_metric found;
        int rc;

        if (!entry->metric->parent)
            continue;
        if ((rc = find_parent(model->views[device], entry->metric, &found, error)) < 0 ||
            (!found.metric && (rc = check_orphan(model, entry->metric, error)) < 0))
            return rc;
        entry->orphan = !found.metric;
        if (entry->orphan)
            continue;
        entry->parent = outline_find(outline, found.metric);
        entry->next_sibling = entry->parent->first_child;
        entry->parent->first_child = entry;
    }
    return 0;
}

static bool source_names_a_tree(const struct view *view, const struct definitions *file)
{
    FOR_EACH (other, view->files)
        if (other->file->names_a_tree && same_source(file, other->file))
            return true;
    return false;
}

/* A device's trees, by their folded names. */
struct forest {
    struct map names;
    ARRAY_OF(struct outline_tree *) best;
    struct arena *memory;
};

/* The source's tree of this name. With `create` it is added if need be, and NULL is a failure. */
static struct outline_tree *tree_of(struct forest *forest, const struct definitions *file,
                                    const char *name, bool create)
{
    char folded[NAME_LIMIT + 1];
    size_t length = name_fold(folded, name);
    int index =
        create ? map_add(&forest->names, folded, length) : map_find(&forest->names, folded, length);
    struct outline_tree **link;

    if (index < 0 || !ARRAY_EXTEND(forest->best, (size_t)index + 1))
        return NULL;
    link = &forest->best.items[index];
    while (*link && !same_source((*link)->file, file))
        link = &(*link)->next_namesake;
    if (!*link && create && (*link = ARENA_NEW(forest->memory, struct outline_tree, 1)))
        **link =
            (struct outline_tree){.name = name, .file = file, .best = forest->best.items[index]};
    return *link;
}

/* NULL if the entry is no root of a tree. */
static const char *tree_name(const struct view *view, const struct entry *entry)
{
    const struct metric *metric = entry->metric;

    if (metric->tree || metric->parent)
        return metric->tree;
    if (entry->first_child ||
        (metric->threshold && !metric->file->origin && !source_names_a_tree(view, metric->file)))
        return metric->file->source;
    return NULL;
}

static bool plant_roots(struct forest *forest, const struct view *view, struct outline *outline)
{
    FOR_EACH (entry, *outline) {
        const char *name = tree_name(view, entry);

        if (!name)
            continue;
        if (!(entry->tree = tree_of(forest, entry->metric->file, name, true)))
            return false;
        if (entry->tree->last_root)
            entry->tree->last_root->next_sibling = entry;
        else
            entry->tree->first_root = entry;
        entry->tree->last_root = entry;
    }
    return true;
}

static int find_trees(struct model *model, const struct view *view, struct outline *outline,
                      struct pmux_error *error)
{
    struct forest forest = {.memory = &model->memory};
    bool complete = plant_roots(&forest, view, outline);

    FOR_EACH (seen, view->files)
        FOR_EACH (about, seen->file->trees) {
            struct outline_tree *tree = tree_of(&forest, seen->file, about->name, false);

            if (tree && !tree->about)
                tree->about = about;
        }
    map_free(&forest.names);
    free((void *)forest.best.items);
    return complete ? 0 : fail_memory(error);
}

static int find_levels(struct outline *outline, struct pmux_error *error)
{
    FOR_EACH (entry, *outline) {
        unsigned level = 1;

        for (entry->root = entry; entry->root->parent; entry->root = entry->root->parent)
            if (++level > LEVEL_LIMIT)
                return yaml_fail(error, &entry->metric->file->yaml, entry->metric->parent, 0,
                                 "the parents of %s form a cycle, or more than %d levels",
                                 entry->metric->name, LEVEL_LIMIT);
        entry->tree = entry->root->tree;
        entry->orphan = entry->root->orphan;
        entry->level = entry->tree ? level : 0;
    }
    return 0;
}

int outline_build(struct model *model, size_t device, struct outline *outline,
                  struct pmux_error *error)
{
    const struct view *view = model->views[device];
    size_t count = 0;
    bool has_catalog = false;
    int rc;

    FOR_EACH (file, view->files) {
        has_catalog |= file->file->author == AUTHOR_VENDOR;
        count += file->file->metrics.count;
    }
    if (has_catalog)
        count *= 2;
    *outline = (struct outline){ARENA_NEW(&model->memory, struct entry, count), 0};
    if (!outline->items)
        return fail_memory(error);
    FOR_EACH (file, view->files)
        FOR_EACH (metric, file->file->metrics)
            outline->items[outline->count++] =
                (struct entry){.metric = *metric, .matched = file->matched};
    if ((rc = link_parents(model, device, outline, error)) < 0 ||
        (rc = find_trees(model, view, outline, error)) < 0 ||
        (rc = find_levels(outline, error)) < 0)
        return rc;
    if (has_catalog)
        outline_graft(view, outline);
    return 0;
}

static void move_under(struct entry *parent)
{
    for (struct entry *child = parent->first_child; child; child = child->next_sibling) {
        child->parent = parent;
        child->root = parent->root;
        child->tree = parent->tree;
        move_under(child);
    }
}

void outline_hand_over(struct entry *from, struct entry *to)
{
    struct entry **end = &to->first_child;

    while (*end)
        end = &(*end)->next_sibling;
    *end = from->first_child;
    move_under(to);
    to->wanted = true;
    to->named |= from->named;
    to->unfolded |= from->unfolded;
    from->first_child = NULL;
    from->wanted = false;
}
