/* Calling CUPTI, and the part of it that needs no GPU: naming, scheduling and evaluating metrics.
 */
#ifndef BACKENDS_NVIDIA_VENDOR_H
#define BACKENDS_NVIDIA_VENDOR_H

#include "lib/support/error.h"

#include <cupti.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#define PERMISSION_FIX                                                                             \
    "run as root, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0"

/* A call's parameters, with their size filled in. */
#define PARAMS(type, ...) ((type){.structSize = type##_STRUCT_SIZE, __VA_ARGS__})

// clang-format off
#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiActivityDisable)                                                                        \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityRegisterTimestampCallback)                                                      \
    X(cuptiDeviceGetChipName)                                                                      \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiGetDeviceId)                                                                            \
    X(cuptiGetResultString)                                                                        \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiPmSamplingCounterDataGetSampleInfo)                                                     \
    X(cuptiPmSamplingCounterDataImageInitialize)                                                   \
    X(cuptiPmSamplingDecodeData)                                                                   \
    X(cuptiPmSamplingDisable)                                                                      \
    X(cuptiPmSamplingEnable)                                                                       \
    X(cuptiPmSamplingGetCounterAvailability)                                                       \
    X(cuptiPmSamplingGetCounterDataInfo)                                                           \
    X(cuptiPmSamplingGetCounterDataSize)                                                           \
    X(cuptiPmSamplingSetConfig)                                                                    \
    X(cuptiPmSamplingStart)                                                                        \
    X(cuptiPmSamplingStop)                                                                         \
    X(cuptiProfilerHostConfigAddMetrics)                                                           \
    X(cuptiProfilerHostDeinitialize)                                                               \
    X(cuptiProfilerHostEvaluateToGpuValues)                                                        \
    X(cuptiProfilerHostGetBaseMetrics)                                                             \
    X(cuptiProfilerHostGetConfigImage)                                                             \
    X(cuptiProfilerHostGetConfigImageSize)                                                         \
    X(cuptiProfilerHostGetMetricProperties)                                                        \
    X(cuptiProfilerHostGetNumOfPasses)                                                             \
    X(cuptiProfilerHostInitialize)                                                                 \
    X(cuptiProfilerInitialize)                                                                     \
    X(cuptiRangeProfilerCounterDataImageInitialize)                                                \
    X(cuptiRangeProfilerDecodeData)                                                                \
    X(cuptiRangeProfilerDisable)                                                                   \
    X(cuptiRangeProfilerEnable)                                                                    \
    X(cuptiRangeProfilerGetCounterDataInfo)                                                        \
    X(cuptiRangeProfilerGetCounterDataSize)                                                        \
    X(cuptiRangeProfilerSetConfig)                                                                 \
    X(cuptiRangeProfilerStart)                                                                     \
    X(cuptiRangeProfilerStop)                                                                      \
    X(cuptiSubscribe)
// clang-format on

#define DECLARE_FUNCTION(name) __typeof__(name) *name;
extern struct cupti_functions {
    CUPTI_FUNCTIONS(DECLARE_FUNCTION)
} cupti;

/* Before any other call. The library is large, and most commands never need it. */
int cupti_load(struct pmux_error *error);

/* Calls the function. 0, -EACCES for a lack of privileges, or -EIO. */
#define CUPTI(error, function, ...) cupti_check(cupti.function(__VA_ARGS__), #function, error)
int cupti_check(CUptiResult result, const char *function, struct pmux_error *error);

/* For the caller to free; NULL if the symbol is its own name. The C++ runtime is loaded only now,
 * since the command may need a newer copy than the system's. */
char *kernel_demangle(const char *symbol);

/* For a process in which CUDA is initialized. *chip lives as long as the process. */
int cupti_chip_of(size_t ordinal, const char **chip, struct pmux_error *error);

int cupti_host_open(CUpti_ProfilerType type, const char *chip, const uint8_t *availability,
                    CUpti_Profiler_Host_Object **host, struct pmux_error *error);
/* Accepts NULL. */
void cupti_host_close(CUpti_Profiler_Host_Object *host);

/* How a chip is to count some metrics. */
struct schedule {
    const char **names; /* borrowed */
    size_t count;
    CUpti_Profiler_Host_Object *host;
    uint8_t *image;
    size_t image_size;
    size_t passes;
};

/* Set `names` and `count` first. `availability` may be NULL. Free it whatever the result. */
int schedule_make(struct schedule *schedule, CUpti_ProfilerType type, const char *chip,
                  const uint8_t *availability, struct pmux_error *error);
int schedule_evaluate(const struct schedule *schedule, const uint8_t *data, size_t data_size,
                      size_t index, double *values, struct pmux_error *error);
void schedule_free(struct schedule *schedule);

/* Which counters the device lets be sampled, for the caller to free. */
int cupti_availability(size_t ordinal, uint8_t **image, struct pmux_error *error);

#endif
