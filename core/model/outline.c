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

static int name_trees(const struct view *view, struct outline *outline, struct pmux_error *error)
{
    ARRAY_OF(const struct entry *) winners = {0};
    int rc = 0;

    for (struct entry *entry = outline->items; entry < outline->items + outline->count; entry++) {
        const struct metric *metric = entry->metric;
        const struct entry *winner = NULL;

        entry->tree = metric->tree;
        if (!entry->tree && !metric->parent &&
            (entry->first_child || (metric->threshold && !metric->file->origin &&
                                    !source_names_a_tree(view, metric->file))))
            entry->tree = metric->file->source;
        if (!entry->tree)
            continue;
        FOR_EACH (other, winners)
            winner = name_equal((*other)->tree, entry->tree) ? *other : winner;
        entry->outdone = winner && !same_source(winner->metric->file, metric->file);
        if (!winner && !ARRAY_PUSH(winners, entry))
            rc = fail_memory(error);
    }
    free(winners.items);
    return rc;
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
        entry->outdone = entry->root->outdone;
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
    int rc;

    FOR_EACH (file, view->files)
        count += file->file->metrics.count;
    *outline = (struct outline){ARENA_NEW(&model->memory, struct entry, count), 0};
    if (!outline->items)
        return fail_memory(error);
    FOR_EACH (file, view->files)
        FOR_EACH (metric, file->file->metrics)
            outline->items[outline->count++] =
                (struct entry){.metric = *metric, .matched = file->matched, .chosen = -1};
    if ((rc = link_parents(model, device, outline, error)) < 0 ||
        (rc = name_trees(view, outline, error)) < 0)
        return rc;
    return find_levels(outline, error);
}
