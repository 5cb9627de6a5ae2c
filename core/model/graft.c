/* A catalog's tree takes the place of the built-in one. Where it has only some of a built-in node's
 * children, or none, copies of the others are grafted onto it, so that they stay in the report.
 * Where it divides a node in another way, its own division stands alone. */
#include "core/model/outline.h"

struct grafter {
    const struct view *view;
    struct outline *outline;
    struct outline_tree *stock; /* the catalog's tree */
};

/* The stock's node that has one of this entry's names, or NULL. */
static struct entry *namesake_of(const struct grafter *grafter, const struct entry *entry)
{
    const struct metric *metric = entry->metric;
    struct pmux_error ambiguity;
    struct found_metric found = {0};
    struct entry *namesake;

    for (size_t i = 0; i <= metric->aliases.count && !found.metric; i++)
        view_find_metric(grafter->view, i ? metric->aliases.items[i - 1] : metric->name,
                         grafter->stock->file, &found, &ambiguity);
    namesake = found.metric ? outline_find(grafter->outline, found.metric) : NULL;
    return namesake && namesake->tree == grafter->stock ? namesake : NULL;
}

/* Copies the entry with all that is below it. */
static struct entry *copy_onto(struct grafter *grafter, struct entry *entry, struct entry *parent)
{
    struct entry *copy = &grafter->outline->items[grafter->outline->count++];
    struct entry **link = &copy->first_child;

    *copy = (struct entry){.metric = entry->metric,
                           .parent = parent,
                           .root = parent ? parent->root : copy,
                           .tree = grafter->stock,
                           .level = entry->level,
                           .matched = entry->matched,
                           .is_graft = true};
    entry->graft = copy;
    for (struct entry *child = entry->first_child; child; child = child->next_sibling) {
        *link = copy_onto(grafter, child, copy);
        link = &(*link)->next_sibling;
    }
    return copy;
}

/* `first` starts the children of the built-in namesake of `parent`, which is NULL for level 1. */
static void graft_siblings(struct grafter *grafter, struct entry *first, struct entry *parent)
{
    struct entry **end = parent ? &parent->first_child : &grafter->stock->first_root;
    size_t own = 0, shared = 0;

    for (; *end; end = &(*end)->next_sibling)
        own += !(*end)->metric->hidden;
    for (struct entry *entry = first; entry; entry = entry->next_sibling) {
        struct entry *namesake = namesake_of(grafter, entry);

        if (namesake && namesake->parent == parent) {
            shared++;
            graft_siblings(grafter, entry->first_child, namesake);
        }
    }
    for (struct entry *entry = first; entry && shared == own; entry = entry->next_sibling)
        if (!namesake_of(grafter, entry)) {
            *end = copy_onto(grafter, entry, parent);
            end = &(*end)->next_sibling;
        }
}

void outline_graft(const struct view *view, struct outline *outline)
{
    for (size_t i = 0, count = outline->count; i < count; i++) {
        struct entry *entry = &outline->items[i];
        struct outline_tree *tree = entry->tree;

        if (tree && entry == tree->first_root && tree->file->author == AUTHOR_PMUX &&
            tree->best->file->author == AUTHOR_VENDOR &&
            tree->file->root->stored == tree->best->file->root->stored)
            graft_siblings(&(struct grafter){view, outline, tree->best}, entry, NULL);
    }
}
