/* A PMU as /sys/bus/event_source/devices describes it, or as text does for absent hardware. */
#ifndef LIB_PERF_EVENT_PMU_H
#define LIB_PERF_EVENT_PMU_H

#include "lib/support/arena.h"
#include "lib/support/array.h"
#include "lib/support/buffer.h"

#include <linux/perf_event.h>

#define PERF_PMU_FOLDER "/sys/bus/event_source/devices"

/* A file of format/. A value's bits fill those of `mask`, from the lowest up. */
struct perf_field {
    const char *name;
    unsigned word; /* 0: config, 1: config1, 2: config2 */
    uint64_t mask;
};

/* A file of events/. */
struct perf_alias {
    const char *name;
    const char *terms; /* "event=0x3c,umask=0x1" */
    const char *unit;
    double scale; /* 0: none */
    bool is_snapshot;
};

/* Fields and aliases are read on first use, so that loading costs a few small files. */
struct perf_pmu {
    const struct pmux_host *host;
    const char *name;
    uint32_t type;
    const char *cpus; /* its `cpus` or `cpumask` file, or NULL */
    bool is_core;     /* named "cpu", or has a `cpus` file */
    bool is_uncore;   /* has a `cpumask` file, and cannot follow a task */
    bool is_partial;  /* a core PMU that some online CPUs lack */
    bool is_present;  /* from sysfs, not from text */

    struct arena arena;
    ARRAY_OF(struct perf_field) fields;
    ARRAY_OF(struct perf_alias) aliases;
    bool has_fields, has_aliases;
};

/* Visits the names of the machine's PMUs. */
int perf_pmu_list(const struct pmux_host *host, pmux_name_visitor *visit, void *context);

/* -ENOENT if there is none of that name, or all its CPUs are offline. */
int perf_pmu_load(const struct pmux_host *host, const char *name, struct perf_pmu **out,
                  struct pmux_error *error);

/* Entries are separated by spaces or line ends, and `events` may be NULL:
 *   format: "event=config:0-7,32-35 umask=config:8-15 edge=config:18"
 *   events: "slots:event=0x00,umask=0x4 cpu-cycles:event=0x3c"
 * The result is a core PMU of type PERF_TYPE_RAW; change its members as needed. */
int perf_pmu_from_text(const char *name, const char *format, const char *events,
                       struct perf_pmu **out, struct pmux_error *error);

void perf_pmu_free(struct perf_pmu *pmu);

/* What the config of a generic event needs in its upper half, to mean this PMU. */
static inline uint64_t perf_pmu_selector(const struct perf_pmu *pmu)
{
    return pmu->is_partial ? (uint64_t)pmu->type << 32 : 0;
}

/* The number in caps/NAME, if there is one. */
bool perf_pmu_capability(const struct perf_pmu *pmu, const char *name, uint64_t *value);

/* These take a name in any spelling, and give NULL for an unknown one. */
const struct perf_field *perf_pmu_field(struct perf_pmu *pmu, const char *name);
const struct perf_alias *perf_pmu_alias(struct perf_pmu *pmu, const char *name);

/* NULL past the last. */
const struct perf_alias *perf_pmu_alias_at(struct perf_pmu *pmu, size_t index);

/* A field's value; 0 if the PMU has no such field. */
uint64_t perf_pmu_get(struct perf_pmu *pmu, const struct perf_event_attr *attr, const char *name);

/* Replaces a field, or all of config, config1 or config2. -EINVAL: no such field (setting one to
 * 0 is allowed), or the value is too wide. */
int perf_pmu_set(struct perf_pmu *pmu, struct perf_event_attr *attr, const char *name,
                 uint64_t value, struct pmux_error *error);

/* Sets each of "event=0x3c,umask=1,edge". `period` sets attr->sample_period, which counting
 * ignores. */
int perf_pmu_apply(struct perf_pmu *pmu, struct perf_event_attr *attr, const char *terms,
                   struct pmux_error *error);

/* Appends "config=0x1c2", and ",config1=0x.." and ",config2=0x.." where they are not 0. It needs
 * no format, so it is the same for a PMU from sysfs and one from text. */
void perf_encoding_print(struct buffer *out, const struct perf_event_attr *attr);

#endif
