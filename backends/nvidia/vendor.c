#include "backends/nvidia/vendor.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct cupti_functions cupti;

static struct pmux_error load_error;

/* As the dynamic linker would: a copy that the command has loaded for all to use comes first. */
static void *find(void *library, const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);

    if (!function && !(function = dlsym(library, name)))
        fail(&load_error, 0, "CUPTI has no %s: it must be that of CUDA 12.6 or later", name);
    return function;
}

static void load_once(void)
{
    char name[32];
    void *library;

    snprintf(name, sizeof name, "libcupti.so.%d", CUDA_VERSION / 1000);
    if (!(library = dlopen(name, RTLD_NOW))) {
        fail(&load_error, 0, "cannot load CUPTI: %s", dlerror());
        return;
    }
#define FIND(name) cupti.name = (__typeof__(name) *)find(library, #name);
    CUPTI_FUNCTIONS(FIND)
    dlerror(); /* or the command would find a failed search as its own */
}

int cupti_load(struct pmux_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_once);
    return load_error.message[0] ? fail(error, -ENODEV, "%s", load_error.message) : 0;
}

char *kernel_demangle(const char *symbol)
{
    static char *(*_Atomic demangle)(const char *, char *, size_t *, int *);
    void *runtime;
    int status;

    if (symbol[0] != '_' || symbol[1] != 'Z')
        return NULL;
    if (!demangle && (runtime = dlopen("libstdc++.so.6", RTLD_NOW)))
        demangle =
            (char *(*)(const char *, char *, size_t *, int *))dlsym(runtime, "__cxa_demangle");
    return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}

int cupti_check(CUptiResult result, const char *function, struct pmux_error *error)
{
    const char *text = NULL;

    switch (result) {
    case CUPTI_SUCCESS:
        return 0;
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return fail(error, -EACCES,
                    "GPU counters are restricted to administrators: " PERMISSION_FIX);
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return fail(error, -EIO, "%s: another profiler is at work, such as DCGM or Nsight",
                    function);
    default:
        cupti.cuptiGetResultString(result, &text);
        return fail(error, -EIO, "%s: %s", function, text ? text : "unknown error");
    }
}

int cupti_chip_of(size_t ordinal, const char **chip, struct pmux_error *error)
{
    CUpti_Device_GetChipName_Params name =
        PARAMS(CUpti_Device_GetChipName_Params, .deviceIndex = ordinal);
    int rc = CUPTI(error, cuptiProfilerInitialize, &PARAMS(CUpti_Profiler_Initialize_Params));

    if (rc == 0 && (rc = CUPTI(error, cuptiDeviceGetChipName, &name)) == 0)
        *chip = name.pChipName;
    return rc;
}

int cupti_availability(size_t ordinal, uint8_t **image, struct pmux_error *error)
{
    CUpti_PmSampling_GetCounterAvailability_Params query =
        PARAMS(CUpti_PmSampling_GetCounterAvailability_Params, .deviceIndex = ordinal);
    int rc = CUPTI(error, cuptiPmSamplingGetCounterAvailability, &query);

    if (rc < 0)
        return rc;
    if (!(query.pCounterAvailabilityImage = calloc(1, query.counterAvailabilityImageSize)))
        return fail_memory(error);
    if ((rc = CUPTI(error, cuptiPmSamplingGetCounterAvailability, &query)) < 0)
        free(query.pCounterAvailabilityImage);
    else
        *image = query.pCounterAvailabilityImage;
    return rc;
}

int cupti_host_open(CUpti_ProfilerType type, const char *chip, const uint8_t *availability,
                    CUpti_Profiler_Host_Object **host, struct pmux_error *error)
{
    CUpti_Profiler_Host_Initialize_Params initialize =
        PARAMS(CUpti_Profiler_Host_Initialize_Params, .profilerType = type, .pChipName = chip,
               .pCounterAvailabilityImage = availability);
    int rc = CUPTI(error, cuptiProfilerHostInitialize, &initialize);

    if (rc == 0)
        *host = initialize.pHostObject;
    return rc;
}

void cupti_host_close(CUpti_Profiler_Host_Object *host)
{
    if (host)
        cupti.cuptiProfilerHostDeinitialize(
            &PARAMS(CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host));
}

static int make_image(struct schedule *schedule, struct pmux_error *error)
{
    CUpti_Profiler_Host_GetConfigImageSize_Params size =
        PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = schedule->host);
    int rc = CUPTI(error, cuptiProfilerHostGetConfigImageSize, &size);

    if (rc < 0)
        return rc;
    schedule->image_size = size.configImageSize;
    if (!(schedule->image = calloc(1, schedule->image_size)))
        return fail_memory(error);
    return CUPTI(error, cuptiProfilerHostGetConfigImage,
                 &PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = schedule->host,
                         .configImageSize = schedule->image_size, .pConfigImage = schedule->image));
}

int schedule_make(struct schedule *schedule, CUpti_ProfilerType type, const char *chip,
                  const uint8_t *availability, struct pmux_error *error)
{
    CUpti_Profiler_Host_GetNumOfPasses_Params passes;
    int rc = cupti_host_open(type, chip, availability, &schedule->host, error);

    if (rc == 0)
        rc = CUPTI(error, cuptiProfilerHostConfigAddMetrics,
                   &PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params,
                           .pHostObject = schedule->host, .ppMetricNames = schedule->names,
                           .numMetrics = schedule->count));
    if (rc < 0 || (rc = make_image(schedule, error)) < 0)
        return rc;
    passes = PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params,
                    .configImageSize = schedule->image_size, .pConfigImage = schedule->image);
    rc = CUPTI(error, cuptiProfilerHostGetNumOfPasses, &passes);
    schedule->passes = passes.numOfPasses;
    return rc;
}

int schedule_evaluate(const struct schedule *schedule, const uint8_t *data, size_t data_size,
                      size_t index, double *values, struct pmux_error *error)
{
    return CUPTI(error, cuptiProfilerHostEvaluateToGpuValues,
                 &PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                         .pHostObject = schedule->host, .pCounterDataImage = data,
                         .counterDataImageSize = data_size, .rangeIndex = index,
                         .ppMetricNames = schedule->names, .numMetrics = schedule->count,
                         .pMetricValues = values));
}

void schedule_free(struct schedule *schedule)
{
    cupti_host_close(schedule->host);
    free(schedule->image);
    schedule->host = NULL;
    schedule->image = NULL;
}
