/* Counter sets for every kind of target. These fit struct pmux_backend as they are, for groups
 * whose device is a struct perf_source and whose counters it described.
 *
 * A set is one kernel group for each thread or uncore box, read with PERF_FORMAT_GROUP and both
 * times. The leader alone is opened disabled. A counter that does not open reads as unavailable.
 *
 * Where a task is counted on one CPU, or on a partial PMU, the kernel's enabled time includes time
 * elsewhere. The set then also opens a software dummy event on each CPU concerned, and takes the
 * sum of their running times as the time in which there was something to count.
 *
 * A set for the calling thread (pid 0, created on that thread) of a core PMU reads in user space
 * where the kernel allows it. On arm64 the set itself asks for that, with the field `rdpmc`. */
#ifndef LIB_PERF_EVENT_SET_H
#define LIB_PERF_EVENT_SET_H

#include "lib/perf_event/counter.h"

int perf_set_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                    void **out, struct pmux_error *error);
int perf_set_start(void *handle, struct pmux_error *error);
int perf_set_read(void *handle, struct pmux_reading *readings, size_t stride,
                  struct pmux_error *error);
int perf_set_stop(void *handle, struct pmux_error *error);
void perf_set_destroy(void *handle);

/* Fails for a target that no set can count. */
int perf_target_check(const struct pmux_target *target, struct pmux_error *error);

/* Why the group's counter `index` did not open, or NULL if it did. */
const char *perf_set_refusal(const void *handle, size_t index);

#endif
