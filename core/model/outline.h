/* The metrics that apply to one device, arranged in their trees. */
#ifndef CORE_MODEL_OUTLINE_H
#define CORE_MODEL_OUTLINE_H

#include "core/model/model.h"

struct entry {
    const struct metric *metric;
    struct entry *parent, *root, *first_child, *next_sibling;
    const char *tree;
    unsigned level; /* 0 outside a tree */
    bool matched;
    bool orphan;  /* its parent is not defined for this device */
    bool outdone; /* a better source has a tree of this name */
    /* For the selection. */
    bool wanted, named, unfolded, kept;
    int chosen;
};

struct outline {
    struct entry *items;
    size_t count;
};

/* The entries live as long as the model. */
int outline_build(struct model *model, size_t device, struct outline *outline,
                  struct pmux_error *error);

struct entry *outline_find(const struct outline *outline, const struct metric *metric);

#endif
