/* The sums of every scope, and the row or record that is being added to them.
 *
 * The analysis owns them. The sink begins each row or record here; rows.c, samples.c, waits.c and
 * dispatches.c then say which subjects it is added to; and the report only reads. */
#ifndef CORE_ANALYSIS_SUMS_H
#define CORE_ANALYSIS_SUMS_H

#include "core/analysis/filters.h"
#include "core/analysis/manifest.h"
#include "core/analysis/scope.h"

#include <string.h>

/* Where something was counted. The flags are those of a row, and say which numbers are known. */
struct place {
    uint32_t flags, run, cpu, core, socket, pid, tid;
    const char *command;
};

/* A subject of a scope, or of one of its crossings. */
struct target {
    struct scope *scope;
    struct subject *subject;
};

/* A subject, and then the same one within each outer scope that is asked for. */
struct targets {
    struct target items[SCOPE_COUNT];
    size_t count;
};

struct sums {
    struct manifest *manifest;
    struct scope scopes[SCOPE_COUNT];
    struct scope *crossed[SCOPE_COUNT]; /* by inner scope, NULL or an array by outer scope */
    struct filters filters;
    struct map names; /* of threads, and of what waits were for */
    uint64_t slice_count;
    bool has_intervals;
    bool lost_records; /* other than samples */
    quality unseen;    /* where accelerators did work of which there are no records */

    /* The row or record in hand. */
    struct place place;
    uint32_t module; /* of a sample: its subject, from 1 */
    ARRAY_OF(struct addend) addends;
    struct targets targets; /* of the last sums_touch or sums_add */
    struct buffer key;      /* for building the key of its subject */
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

    /* Assigning a whole struct would go through the stack, and stall on every record. */
    memset(addend, 0, sizeof *addend);
    addend->series = (uint32_t)derived_series(sums->manifest, device, which);
    addend->kind = PMUX_KIND_CUMULATIVE;
    addend->exact = true;
    addend->number = (double)count;
    addend->count = count;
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

/* Gives the subject a row, even if nothing is added to it, and fills sums->targets. For NULL, it
 * fails with the message that is there. */
int sums_touch(struct sums *sums, enum scope_id scope, struct subject *subject);

/* As sums_touch, and adds the addends to each target. */
int sums_add(struct sums *sums, enum scope_id scope, struct subject *subject, uint64_t slice);

/* As sums_add, but only to the subject within this one of an outer scope. */
int sums_add_within(struct sums *sums, enum scope_id outer, const struct subject *outer_subject,
                    enum scope_id scope, const struct subject *subject);

/* ---- places.c ---- */

/* The total, and the scopes that a struct place can name. */
enum { PLACE_SCOPE_COUNT = 7 };
extern const enum scope_id place_scopes[PLACE_SCOPE_COUNT];

/* Whether the scope is asked for, and the place in hand is in it. */
bool places_apply(const struct sums *sums, enum scope_id scope);
struct subject *places_subject(struct sums *sums, enum scope_id scope);

/* Adds the addends to the total or command, and to the CPU, thread and so on of the place in hand.
 */
int places_add(struct sums *sums, uint64_t slice);

/* Calls the thread in hand by this name, and its process too if it is the first thread. */
int places_name(struct sums *sums, const char *name);

struct subject *places_region(struct sums *sums, const char *path, size_t length);

/* The length of the path of the region around this one; 0 if there is none. */
size_t region_parent_length(const char *path, size_t length);

#endif
