/* Counters that open and then stay at 0, as a hypervisor's event filter or a PMU that is only
 * pretended makes them. Events that cannot be 0 are tried on a few microseconds of work in this
 * thread. Once one is silent, no other 0 of that PMU can be trusted. */
#ifndef LIB_PERF_EVENT_SILENCE_H
#define LIB_PERF_EVENT_SILENCE_H

#include "lib/perf_event/counter.h"

#define PERF_DEAD_PMU                                                                              \
    "the CPU's counters open but stay at 0, as when a hypervisor only pretends to have them"
#define PERF_SILENCE_FIX "use a bare-metal machine, or a type of instance whose PMU is switched on"

/* Whether a core PMU that is present counts neither cycles nor instructions. */
bool perf_source_is_dead(struct perf_source *source);
/* The same of the kernel's default PMU, for a module that has no source. It is tried each time. */
bool perf_cpu_is_dead(void);

/* Tries the raw event `config`, which branches, mispredictions and loads from memory must move.
 * If they do not, this sets source->is_filtered. Each is tried once. */
bool perf_source_is_silent(struct perf_source *source, uint64_t config);

/* For a `finish`: makes the counter unavailable if `config`, its event, is silent. */
void perf_counter_try(struct perf_counter *counter, uint64_t config);

#endif
