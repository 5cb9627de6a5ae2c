/* The sums of every scope, and the row or record that is being added to them.
 *
 * The analysis owns them. The sink begins each row or record here; rows.c, samples.c and
 * dispatches.c then say which subjects it is added to; and the report only reads. */
#ifndef CORE_ANALYSIS_SUMS_H
#define CORE_ANALYSIS_SUMS_H

#include "core/analysis/filters.h"
#include "core/analysis/manifest.h"
#include "core/analysis/scope.h"

/* Where something was counted. The flags are those of a row, and say which numbers are known. */
struct place {
    uint32_t flags, run, cpu, core, socket, pid, tid;
};

struct sums {
    struct manifest *manifest;
    struct scope scopes[SCOPE_COUNT];
    struct filters filters;
    uint64_t slice_count;
    bool has_intervals;
    bool lost_records; /* other than samples */

    /* The row or record in hand. */
    struct place place;
    ARRAY_OF(struct addend) addends;
    struct buffer key; /* for building the key of its subject */
};

void sums_free(struct sums *sums);

/* Scales the readings into `addends`, leaving room for each counter that the core derives. */
int sums_begin(struct sums *sums, struct place place, const struct pmux_reading *readings,
               uint32_t count, uint64_t duration_ns);

/* Adds a derived counter, which must have been declared, to the addends. */
static inline struct addend *sums_add_derived(struct sums *sums, size_t device, enum derived which,
                                              uint64_t count)
{
    struct addend *addend = &sums->addends.items[sums->addends.count++];

    *addend =
        addend_of_count(derived_series(sums->manifest, device, which), PMUX_KIND_CUMULATIVE, count);
    return addend;
}

/* A slice that nothing has been added in. Slice 1 is the whole run. */
static inline uint64_t sums_new_slice(struct sums *sums)
{
    return ++sums->slice_count + 1;
}

/* As scope_subject, with a message where it gives NULL. A new subject needs its `label.id`. */
struct subject *sums_subject(struct sums *sums, enum scope_id scope, const void *key,
                             size_t length);

/* Adds the addends to the subject. For NULL, it fails with the message that is there. */
int sums_add(struct sums *sums, enum scope_id scope, struct subject *subject, uint64_t slice);

/* ---- places.c ---- */

/* The total, and the scopes that a struct place can name. */
enum { PLACE_SCOPE_COUNT = 5 };
extern const enum scope_id place_scopes[PLACE_SCOPE_COUNT];

/* Whether the scope is asked for, and the place in hand is in it. */
bool places_apply(const struct sums *sums, enum scope_id scope);
struct subject *places_subject(struct sums *sums, enum scope_id scope);

/* Adds the addends to the total, and to the CPU, thread and so on of the place in hand. */
int places_add(struct sums *sums, uint64_t slice);

struct subject *places_region(struct sums *sums, const char *path, size_t length);

/* The length of the path of the region around this one; 0 if there is none. */
size_t region_parent_length(const char *path, size_t length);

#endif
