/* The metrics that apply to one device, arranged in their trees. A selection makes one outline for
 * each device, and marks in it what is wanted. Its memory is the model's. */
#ifndef CORE_MODEL_OUTLINE_H
#define CORE_MODEL_OUTLINE_H

#include "core/model/model.h"

/* One source's tree of one name. */
struct outline_tree {
    const char *name;
    const struct definitions *file;       /* of its first root */
    const struct tree *about;             /* NULL if `trees` does not list it */
    struct entry *first_root, *last_root; /* linked by next_sibling */
    struct outline_tree *best;            /* the best source's tree of this name; maybe itself */
    struct outline_tree *next_namesake;   /* from the best down */
    /* For the selection. */
    size_t anchor;
    bool has_anchor, kept, name_is_used;
    bool is_replaced; /* roots of it have been handed over to another tree */
};

struct entry {
    const struct metric *metric;
    struct entry *parent, *root, *first_child, *next_sibling;
    struct outline_tree *tree; /* NULL outside a tree */
    unsigned level;            /* 0 outside a tree */
    struct entry *graft;       /* its copy in a catalog's tree */
    bool is_graft, matched;
    bool orphan; /* its parent is not defined for this device */
    /* For the selection. */
    const struct entry *yields_to; /* it is wanted unless this one is */
    const char *prefix;            /* the source, as -m spelled it before the name */
    bool wanted, named, unfolded, kept;
};

struct outline {
    struct entry *items;
    size_t count;
};

int outline_build(struct model *model, size_t device, struct outline *outline,
                  struct pmux_error *error);

/* Part of outline_build (graft.c). The outline needs room for a copy of each entry. */
void outline_graft(const struct view *view, struct outline *outline);

/* The metric must be one of the outline's device. */
struct entry *outline_find(const struct outline *outline, const struct metric *metric);

/* Gives the children of one root, and what is wanted of it, to a root of another tree. */
void outline_hand_over(struct entry *from, struct entry *to);

#endif
