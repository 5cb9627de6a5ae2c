/* What the files of the analysis share. Their functions run under the analysis' lock, and write the
 * message of a failure to analysis->error. */
#ifndef CORE_ANALYSIS_STATE_H
#define CORE_ANALYSIS_STATE_H

#include "core/analysis.h"
#include "core/analysis/intake.h"
#include "core/analysis/layout.h"
#include "lib/support/buffer.h"

#include <regex.h>

enum scope_id {
    SCOPE_TOTAL,
    SCOPE_SOCKET,
    SCOPE_CORE,
    SCOPE_CPU,
    SCOPE_THREAD,
    SCOPE_REGION,
    SCOPE_REGION_THREAD,
    SCOPE_FUNCTION,
    SCOPE_LINE,
    SCOPE_KERNEL,
    SCOPE_COUNT,
    PLACE_SCOPE_COUNT = SCOPE_REGION
};

/* Series that the core makes. Those from DERIVED_CALLS on exist for each accelerator. */
enum derived {
    DERIVED_DURATION,
    DERIVED_DISPATCHES,
    DERIVED_DISPATCH_NS,
    DERIVED_COPIES,
    DERIVED_COPY_BYTES,
    DERIVED_COMPUTE_NS,
    DERIVED_COPY_NS,
    DERIVED_IDLE_NS,
    DERIVED_SAMPLES,
    DERIVED_CALLS,
    DERIVED_TOTAL_NS,
    DERIVED_SHARE,
    DERIVED_MEAN_NS,
    DERIVED_MIN_NS,
    DERIVED_MAX_NS,
    DERIVED_DEVIATION_NS,
    DERIVED_COUNT
};

struct device_state {
    int derived[DERIVED_COUNT]; /* series, from 1 */
    const struct provider *provider;
    bool modelled;     /* `provider` has been looked for */
    bool is_variant;   /* another part has a different model under the same name */
    bool has_dispatch; /* so `excluded` is known */
    bool excluded;
};

struct part {
    const char *rank, *host;
    uint32_t run_count;
    bool has_data;
};

/* Rows that are written as they come. Those past `count` keep their memory for reuse. */
struct stream {
    struct layout layout;
    ARRAY_OF(struct pending) pending;
    ARRAY_OF(struct row) rows;
    size_t count;
};

struct pending {
    struct row row;
    struct amounts amounts;
    char id[48];
    char *texts; /* of a dispatch's label */
};

struct period {
    uint64_t begin_ns, end_ns;
};

struct periods {
    struct period *items;
    size_t count, capacity;
    bool unsorted;
};

/* When accelerators were busy in one run of one part. */
struct activity {
    struct tally *total;
    struct periods computing, copying;
    struct period extent;
    bool untimed, without_rows;
    bool has_timeline; /* some record has a beginning, and not only a duration */
};

/* A dispatch that is kept for mean_of() and the like. */
struct member {
    const struct tally *tally;
    size_t first_value;
    uint32_t value_count;
    uint32_t earlier; /* of the same kernel, from 1 */
};

struct member_value {
    double number;
    uint32_t series;
    quality quality;
};

struct filters {
    bool ready, has_kernel, has_device, has_cpus;
    regex_t kernel, device;
    struct cpulist cpus;
};

struct fact {
    const char *value;
    uint32_t part;
};

struct analysis {
    struct session *session;
    struct analysis_options options;
    struct request request; /* with what a profile remembers */
    struct pmux_sink sink;
    pthread_mutex_t lock;
    int failure;
    struct pmux_error error;
    unsigned generation; /* counts the changes that outdate the model */

    /* What the sink was told. */
    struct intake intake;
    struct hardware hardware;
    ARRAY_OF(struct device_state) devices;
    struct map renamed_keys;
    ARRAY_OF(size_t) renamed;
    struct series_table table;
    struct reasons reasons;
    struct map fact_keys;
    ARRAY_OF(struct fact) facts;
    ARRAY_OF(struct part) parts;
    struct map ranks;
    uint32_t part;
    uint64_t start_ns;
    bool was_live;

    /* The sums. */
    struct scope scopes[SCOPE_COUNT];
    struct filters filters;
    ARRAY_OF(struct addend) addends;
    struct buffer key;
    uint64_t slice_count;
    struct {
        uint64_t slice, time_ns;
        uint32_t run;
        bool open;
    } interval;
    struct stream streams[PLACE_SCOPE_COUNT], dispatches;
    ARRAY_OF(struct activity) activities;
    ARRAY_OF(struct member) members;
    ARRAY_OF(struct member_value) member_values;
    bool keeps_members, has_accelerator, has_copies, has_intervals, lost_records;

    /* The metrics, as of `model_generation`. */
    struct model model;
    struct selection selection;
    unsigned model_generation;
    uint64_t layout_count;

    /* The report. */
    struct pmux_report report;
    ARRAY_OF(struct pmux_pair) report_pairs;
    struct notes remarks; /* notes about this report, which a profile does not keep */
    ARRAY_OF(struct pmux_cell) cells;
    ARRAY_OF(struct pmux_label) labels;
    uint64_t division_count;
    const char *first_division;

    /* What the store has been given. */
    struct map saved_files;
    size_t saved_note_count;
    struct arena memory;
};

static inline int analysis_out_of_memory(struct analysis *analysis)
{
    return fail_memory(&analysis->error);
}

static inline int analysis_saved(struct analysis *analysis, int rc)
{
    return rc < 0 ? fail(&analysis->error, rc, "cannot save the profile") : 0;
}

/* The store tells the cause when it is closed. */
#define SAVE(analysis, call, ...)                                                                  \
    ((analysis)->options.store                                                                     \
         ? analysis_saved(analysis,                                                                \
                          (analysis)->options.store->call((analysis)->options.store, __VA_ARGS__)) \
         : 0)

/* ---- analysis.c ---- */

/* Keeps the first failure. Gives `rc` back. */
int analysis_unlock(struct analysis *analysis, int rc);
int analysis_lock(struct analysis *analysis);
void analysis_remark(struct analysis *analysis, enum pmux_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* ---- sink.c ---- */

void sink_connect(struct analysis *analysis);
int sink_add_part(struct analysis *analysis, const char *rank, const char *host);

/* The index of the device that the current part calls `name`. */
int sink_device(struct analysis *analysis, const char *name);
int sink_declare(struct analysis *analysis, size_t device, const struct pmux_series *series,
                 const struct pmux_counter *counter);

/* The series' id, declaring it if need be. */
int sink_derived(struct analysis *analysis, size_t device, enum derived which);

/* NO_SERIES if it has not been declared. */
static inline int derived_series(const struct analysis *analysis, size_t device, enum derived which)
{
    return analysis->devices.items[device].derived[which] - 1;
}

/* ---- facts.c ---- */

int facts_take(struct analysis *analysis, const char *key, const char *value);
const char *facts_get(const struct analysis *analysis, const char *key);
int facts_remember_request(struct analysis *analysis);
int facts_take_definitions(struct analysis *analysis, const char *name, const char *text);

/* Gives the store the definitions and notes that it does not have yet. */
int facts_save(struct analysis *analysis);

/* Brings analysis->report up to date. */
int facts_publish(struct analysis *analysis);

/* ---- rows.c ---- */

/* Replaces analysis->addends, leaving room for those that the core derives. */
int rows_scale(struct analysis *analysis, const struct pmux_reading *readings, uint32_t count,
               uint64_t duration_ns);
int rows_take(struct analysis *analysis, const struct pmux_row *row);

/* Adds analysis->addends to the total, and to the CPU, thread and so on that `where` names. */
int rows_add_to_places(struct analysis *analysis, const struct pmux_row *where, uint64_t slice);
int rows_add(struct analysis *analysis, enum scope_id scope, struct subject *subject, uint32_t run,
             uint64_t slice);
struct subject *rows_subject(struct analysis *analysis, enum scope_id scope, const void *key,
                             size_t length);
struct subject *rows_region(struct analysis *analysis, const char *path, size_t length);
int rows_flush(struct analysis *analysis);
const char *rows_part_label(struct analysis *analysis, uint32_t run);

/* The length of the path of the region around this one; 0 if there is none. */
size_t region_parent_length(const char *path, size_t length);

/* ---- filters.c ---- */

int filters_prepare(struct analysis *analysis);
void filters_free(struct filters *filters);

/* ---- dispatches.c, activity.c and samples.c ---- */

/* These give 1 where a filter leaves the record out. */
int dispatches_take(struct analysis *analysis, const struct pmux_record *record);
int samples_take(struct analysis *analysis, struct pmux_record *record);

int dispatches_flush(struct analysis *analysis);
int dispatches_describe(struct analysis *analysis, struct row *rows, size_t count);

/* Weighs the rows, and gives each its share of *whole; if that is 0, it becomes their sum. */
int samples_describe(struct analysis *analysis, struct row *rows, size_t count, double *whole);

int activity_take(struct analysis *analysis, const struct pmux_record *record);

/* Splits each run's elapsed time, and gives 0 dispatches to what had none. */
int activity_settle(struct analysis *analysis);

/* ---- lookup.c ---- */

/* Brings the model and the selection up to date. */
int lookup_update_model(struct analysis *analysis);

/* ---- tables.c ---- */

/* A cleared row at the end of the stream. */
struct pending *stream_add(struct analysis *analysis, struct stream *stream);
int stream_write(struct analysis *analysis, struct stream *stream, const char *scope,
                 uint32_t flags);
void stream_free(struct stream *stream);

/* Evaluates the rows and writes them. `table` gives the scope, flags, exclusive and spreads. */
int tables_write(struct analysis *analysis, const struct layout *layout, const struct row *rows,
                 size_t count, struct pmux_table table);

/* ---- exclusive.c ---- */

/* Fills the zeroed rows `own`. The caller frees their values, even after a failure. */
int exclusive_rows(struct analysis *analysis, const struct row *rows, size_t count,
                   struct row *own);

/* ---- summary.c ---- */

int summary_write(struct analysis *analysis);
int summary_bottleneck(struct analysis *analysis, struct bottleneck *found);

#endif
