/* From an event's name to its perf_event_attr, for one device. */
#ifndef LIB_PERF_EVENT_COUNTER_H
#define LIB_PERF_EVENT_COUNTER_H

#include "lib/perf_event/pmu.h"
#include "lib/support/map.h"

#include <pmux/backend.h>

enum perf_counter_flags {
    PERF_COUNTER_KERNEL_ONLY = 1,   /* would read 0 in user mode, so never falls back to it */
    PERF_COUNTER_ANY_MODE = 2,      /* counts the same whichever modes are left out */
    PERF_COUNTER_TOPDOWN = 4,       /* a byte of Intel's PERF_METRICS, chosen by its umask */
    PERF_COUNTER_IMPRECISE = 8,     /* the kernel may accept precise_ip, and then give no samples */
    PERF_COUNTER_PRECISE_ALONE = 16 /* its precise samples need hardware that others want too */
};

/* No PMU has this type. It is for a counter that its backend reads in some other way. */
#define PERF_TYPE_NO_EVENT UINT32_MAX

struct perf_counter {
    struct pmux_counter base;
    struct perf_event_attr attr; /* what to count; the set adds how */
    uint32_t flags;              /* enum perf_counter_flags */
    /* Must lead any group that holds this counter (slots, mem-loads-aux). It is added unseen,
     * unless the group has a counter with the same configuration. */
    const struct perf_counter *leader;
    const struct pmux_event *event; /* the YAML entry that named it, or NULL */
    struct perf_source *source;
    /* Why the PMU may lack the event. If set, a 0 is no value until some set has counted it. */
    const char *doubt;
    bool has_counted;
    uint64_t backend_data[4]; /* the backend's own, such as the counters that can count it */
};

/* Gives a name its meaning, by setting counter->attr (with perf_pmu_apply, say) and whatever else
 * it knows. -ENOENT leaves the name to the library. */
typedef int perf_resolver(struct perf_source *source, const char *name,
                          struct perf_counter *counter, struct pmux_error *error);

/* Sees each new counter once its terms and modifiers are applied, and before base.encoding is
 * derived from attr (unless it sets that itself). */
typedef int perf_finisher(struct perf_source *source, struct perf_counter *counter,
                          struct pmux_error *error);

/* What came of trying an event that cannot be 0; see silence.h. */
enum perf_verdict { PERF_UNTRIED, PERF_UNDECIDED, PERF_COUNTS, PERF_SILENT };

struct perf_trial {
    uint64_t config;
    enum perf_verdict verdict;
};

/* One device. Zero it, fill in the first block, and do not move it afterwards. Since `device`
 * comes first, and `base` in a counter, the core's pointers convert with the functions below. */
struct perf_source {
    struct pmux_device device;
    const struct pmux_host *host;
    struct perf_pmu *pmu; /* owned; NULL only where `resolve` knows every name */
    perf_resolver *resolve;
    perf_finisher *finish;
    void *context;
    /* Types of the like boxes of an uncore PMU, in `arena`; none: only `pmu`. A counter is opened
     * on each, and has an instance for each unless `finish` sets PMUX_COUNTER_SUMMED. */
    const uint32_t *box_types;
    uint32_t box_count;
    struct perf_source *next_core; /* optional: a ring of the core PMUs of a hybrid CPU */

    struct arena arena; /* the backend may allocate here too */
    struct map names, reasons;
    ARRAY_OF(struct perf_counter *) counters;
    ARRAY_OF(struct perf_trial) trials;
    enum perf_verdict pulse;
    bool is_filtered, noted_user_only;
};

static inline struct perf_source *perf_source_of(const struct pmux_device *device)
{
    return (struct perf_source *)device;
}

static inline const struct perf_counter *perf_counter_of(const struct pmux_counter *counter)
{
    return (const struct perf_counter *)counter;
}

/* Whether it takes a counter of its source's core PMU. */
bool perf_counter_is_core(const struct perf_counter *counter);

/* As pmux_backend.describe. It takes NAME[:MODIFIERS] and PMU/TERMS/[MODIFIERS], where PMU is the
 * name of the device or of its PMU (or "cpu" for any core PMU), and a term is FIELD[=VALUE],
 * name=LABEL or a NAME. A NAME is tried on `resolve`, the device's YAML events (whose `encoding`
 * is terms), the PMU's aliases, and on a core PMU as rNNN and as a generic hardware or cache
 * event. A counter of an uncore PMU gets PMUX_SCOPE_SOCKET. The same name gives the same counter.
 */
int perf_source_describe(struct perf_source *source, const char *name,
                         const struct pmux_counter **out, struct pmux_error *error);

/* As pmux_backend.list: the YAML events, the PMU's aliases and a core PMU's generic events. */
int perf_source_list(struct perf_source *source, pmux_counter_visitor *visit, void *context);

/* Frees what the source holds, but not the struct. */
void perf_source_free(struct perf_source *source);

#endif
