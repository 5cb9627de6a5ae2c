/* What the sink was told about a run, apart from its counts: parts, facts, devices and series.
 *
 * The analysis owns it, and every other part of the analysis reads it. Their functions all run
 * under the analysis' lock, and write the message of a failure to manifest->error. */
#ifndef CORE_ANALYSIS_MANIFEST_H
#define CORE_ANALYSIS_MANIFEST_H

#include "core/analysis/saving.h"
#include "core/analysis/series.h"
#include "core/model/hardware.h"

/* One rank on one host. A lone run is the only part. */
struct part {
    const char *rank, *host;
    uint64_t elapsed_ns; /* 0: not known */
    uint32_t run_count;
    bool has_data, has_own_rank;
};

struct fact {
    const char *value;
    uint32_t part;
};

struct device_state {
    int derived[DERIVED_COUNT]; /* series, from 1 */
    bool is_variant;            /* another part has a different model under the same name */
    bool has_dispatch;
};

struct manifest {
    struct session *session;
    struct request request; /* with what a profile remembers */
    struct saving saving;
    bool live;           /* the counts come from the session's backends, by a plan */
    bool was_live;       /* they did so then or when the profile was made */
    unsigned generation; /* counts the changes that outdate the model */

    ARRAY_OF(struct part) parts;
    struct map ranks;
    uint32_t part; /* that the sink is being told of */

    struct map fact_keys;
    ARRAY_OF(struct fact) facts;
    uint64_t start_ns;
    bool states_start; /* start_ns is from a fact, and not from the first record */

    struct hardware hardware;
    ARRAY_OF(struct device_state) devices;
    struct map variant_keys; /* "PART NAME" */
    ARRAY_OF(size_t) variants;

    struct series_table table;
    struct reasons reasons;
    struct notes remarks; /* notes about this report, which a profile does not keep */
    struct pmux_error error;
    struct arena memory;
};

/* Set `session`, `live` and `saving.store` first. After a failure it still needs manifest_free. */
int manifest_open(struct manifest *manifest);
void manifest_free(struct manifest *manifest);

static inline int manifest_no_memory(struct manifest *manifest)
{
    return fail_memory(&manifest->error);
}

/* For -E2BIG, says that the input has more than `limit` of `what`. Any other `rc` is a lack of
 * memory. */
int manifest_fail_limit(struct manifest *manifest, int rc, int limit, const char *what);

void manifest_remark(struct manifest *manifest, enum pmux_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* ---- parts.c ---- */

int parts_add(struct manifest *manifest, const char *rank, const char *host);

/* Called for each row and record. 1 for the first of its part. */
int parts_begin_data(struct manifest *manifest, uint32_t run);

/* Which rank or run a streamed row belongs to; NULL where there is only one. */
const char *parts_label(struct manifest *manifest, uint32_t run);

/* Once all are in: the job's elapsed time is that of its slowest rank, which becomes a fact too. */
int parts_compare_times(struct manifest *manifest);

/* ---- facts.c ---- */

/* Facts whose key starts with this are for the analysis, not for the report. */
#define FACT_REQUEST "request."

int facts_take(struct manifest *manifest, const char *key, const char *value);
/* A fact about all parts together. A profile does not keep it, since merging can change it. */
int facts_conclude(struct manifest *manifest, const char *key, const char *value);
const char *facts_get(const struct manifest *manifest, const char *key);
int facts_take_definitions(struct manifest *manifest, const char *name, const char *text);

/* ---- recall.c ---- */

/* Saves the selection, so that a report on the profile repeats it. */
int recall_save_request(struct manifest *manifest);

/* Takes back one fact of that, unless the user now asks for something else. */
int recall_fact(struct manifest *manifest, const char *key, const char *value);

/* ---- devices.c ---- */

/* The index of the device that the current part calls `name`, which is added if it is new. */
int devices_find(struct manifest *manifest, const char *name);
int devices_take(struct manifest *manifest, const struct pmux_device *given);
int devices_take_constant(struct manifest *manifest, const char *device, const char *name,
                          double value);

/* ---- declare.c: each gives the series' id, declaring it if need be ---- */

int declare_given(struct manifest *manifest, const struct pmux_series *given);
int declare_count(struct manifest *manifest, const char *name, const char *unit);
int declare_derived(struct manifest *manifest, size_t device, enum derived which);

/* Declares these as having been read, so that only scopes with a value of one show it. Gives 0. */
int declare_derived_range(struct manifest *manifest, size_t device, enum derived first,
                          enum derived last);

/* NO_SERIES if it has not been declared. */
static inline int derived_series(const struct manifest *manifest, size_t device, enum derived which)
{
    return manifest->devices.items[device].derived[which] - 1;
}

#endif
