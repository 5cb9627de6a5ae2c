/* The metrics and events that a request asks for, in the order of the report. It points into
 * its model, and is freed with it. */
#ifndef CORE_MODEL_SELECTION_H
#define CORE_MODEL_SELECTION_H

#include "core/model/outline.h"

enum selection_mode {
    SELECT_FOR_RUN,     /* trees go to level 2 unless told otherwise */
    SELECT_FOR_CAPTURE, /* trees go as deep as there are counts */
    SELECT_EVERYTHING   /* for listing: by default also what is outdone or has no inputs */
};

struct chosen {
    struct instance instance;
    /* As the report shows them: with their source in front where a user has taken the name. */
    const char *name, *parent_name, *tree;
    const struct tree *about_tree;
    const char *advice; /* its own, or the nearest that there is */
    unsigned level;
    int parent; /* its index, or -1 where it is not chosen */
    const struct metric *parent_metric;
    bool named;            /* it was asked for, so it is reported even without a value */
    bool unfolded;         /* it was asked for by -m, so its threshold does not hide it */
    bool has_all_siblings; /* so it can be compared with them */
};

/* A zeroed selection is empty. */
struct selection {
    ARRAY_OF(struct chosen) metrics;
    struct outline *outlines; /* by device; the model's memory */
    struct strings events;    /* lists in perf's syntax */
};

int selection_make(struct model *model, enum selection_mode mode, struct selection *selection,
                   struct pmux_error *error);
void selection_free(struct selection *selection);

#endif
