/* A row on its way to the writer, and the queue of those that are written as they come. */
#ifndef CORE_ANALYSIS_ROW_H
#define CORE_ANALYSIS_ROW_H

#include "core/analysis/scope.h"

/* Which dispatches a row's mean_of() and the like go over. */
struct membership {
    bool applies;
    const struct subject *kernel; /* NULL: all */
    int part, run;                /* or ANY */
};

struct row {
    struct pmux_label label;
    struct values values;
    size_t device; /* other accelerators' columns do not apply, unless this is HOST_DEVICE */
    struct membership members;
    struct subject *subject;
    double weight, lesser_weight; /* for sorting */
    uint64_t order;               /* likewise, where rows have no weights */
    bool too_few_samples;         /* for a verdict */
};

struct pending {
    struct row row;
    struct amounts amounts;
    char id[48];
    char *texts; /* of a dispatch's label */
};

/* Its owner fills it, and the report empties it. Rows past `count` keep their memory for reuse. */
struct stream {
    ARRAY_OF(struct pending) pending;
    size_t count;
};

/* A cleared row at the end of the stream, or NULL if memory ran out. */
struct pending *stream_add(struct stream *stream);
void stream_free(struct stream *stream);

#endif
