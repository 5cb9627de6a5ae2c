/* The subjects of one scope, such as its CPUs, regions or kernels, each with a tally for every run
 * of every part. The sums own one for each scope. */
#ifndef CORE_ANALYSIS_SCOPE_H
#define CORE_ANALYSIS_SCOPE_H

#include "core/analysis/amounts.h"

#include <pmux/plugin.h>

enum { SUBJECT_LIMIT = 4 << 20, ANY = -1 };

/* The durations of a kernel's dispatches. */
struct timing {
    uint64_t count, min_ns, max_ns;
    uint64_t shortest, longest; /* their ids */
    double mean_ns, squares;    /* the sum of squared distances from the mean */
};

/* One subject in one run of one part. */
struct tally {
    struct amounts amounts;
    uint32_t part, run;
    struct tally *earlier;
};

struct subject {
    struct pmux_label label;
    uint64_t order;
    size_t device;
    struct tally *newest; /* those of a part are adjacent */
    struct timing timing;
    uint64_t interval; /* the slice for which it has a pending row */
    size_t pending;
    uint64_t
        clock_samples;   /* samples of time itself, which say whether it ran long enough to judge */
    uint64_t last_stack; /* the number of the last stack that it was met in */
    uint32_t outer, inner; /* in a crossed scope: the two subjects, or the part and the subject */
    uint32_t highest_run;  /* of the newest tally's part */
    uint32_t last_link;    /* from 1; most samples repeat it */
    uint32_t last_member;  /* from 1 */
    bool excluded;
    bool communicates; /* a kernel */
};

/* What a subject's weight is split by: its callers, or the files that it waited for. */
struct link {
    const char *name; /* compared by address; NULL for the weight that has none */
    uint32_t subject;
    uint32_t series; /* that gives the weight, or LINK_OBJECT */
};

#define LINK_OBJECT UINT32_MAX

/* A zeroed scope is empty. */
struct scope {
    struct map keys;
    ARRAY_OF(struct subject) subjects;
    struct map links;
    ARRAY_OF(double) link_weights;
    struct arena memory;
};

void scope_free(struct scope *scope);

/* The subject of this key, which is valid until the next call. A new one is zeroed. NULL if memory
 * ran out, or past the limit. */
struct subject *scope_subject(struct scope *scope, const void *key, size_t length);

/* The scope's own copy of the subject's key, ended by a NUL. */
static inline const char *scope_key(const struct scope *scope, const struct subject *subject)
{
    return scope->keys.entries.items[subject - scope->subjects.items].key;
}

struct tally *scope_tally(struct scope *scope, struct subject *subject, uint32_t part,
                          uint32_t run);

/* False if memory ran out. */
bool scope_link(struct scope *scope, struct subject *subject, const char *name, uint32_t series,
                double weight);
struct link scope_link_at(const struct scope *scope, size_t index);

void timing_add(struct timing *timing, uint64_t duration_ns, uint64_t id);

#endif
