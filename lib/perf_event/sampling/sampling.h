/* Sampling through perf_event, for groups whose device is a struct perf_source. */
#ifndef LIB_PERF_EVENT_SAMPLING_SAMPLING_H
#define LIB_PERF_EVENT_SAMPLING_SAMPLING_H

#include <pmux/backend.h>

/* What a backend returns for PMUX_EXTENSION_SAMPLE. */
extern const struct pmux_record_extension perf_sample_extension;

#endif
