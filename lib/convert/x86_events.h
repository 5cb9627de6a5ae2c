/* Events in the JSON that Intel publishes and the kernel adapts, as the x86 backend wants them. */
#ifndef LIB_CONVERT_X86_EVENTS_H
#define LIB_CONVERT_X86_EVENTS_H

#include "lib/formats/emit.h"
#include "lib/formats/json.h"
#include "lib/support/map.h"

enum { PMU_NAME_SIZE = 64 };

/* A zeroed table is empty. */
struct event_table {
    struct emit_file file;
    struct map names;
    uint64_t counters, counters_smt_off, fixed_counters; /* masks of those that its events use */
};

/* Of events with one name, the first is kept. A field that is no number gives -EINVAL. */
int x86_event_add(struct event_table *table, const json_t *event, struct pmux_error *error);

/* Adds the numbers of counters to a core PMU's file. */
void x86_table_finish(struct event_table *table);
void event_table_free(struct event_table *table);

/* The event's uncore PMU, or "" for a core's event. */
void x86_uncore_pmu(const json_t *event, char pmu[PMU_NAME_SIZE]);

/* Splits "64Bytes". Returns the unit, which is NULL if there is none. */
const char *scale_and_unit(const json_t *entry, double *scale);

#endif
