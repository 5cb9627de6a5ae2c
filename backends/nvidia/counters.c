/* Counters are CUPTI's metrics, under the names that ncu gives them. */
#include "backends/nvidia/nvidia.h"

#include "lib/nvidia_metrics/behavior.h"
#include "lib/support/buffer.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a name without a suffix means. */
static const char *const usual_suffixes[] = {[CUPTI_METRIC_TYPE_COUNTER] = ".sum",
                                             [CUPTI_METRIC_TYPE_RATIO] = ".pct",
                                             [CUPTI_METRIC_TYPE_THROUGHPUT] =
                                                 ".avg.pct_of_peak_sustained_elapsed"};

void chip_free(struct chip *chip)
{
    for (size_t i = 0; i < COUNT_OF(chip->hosts); i++)
        cupti_host_close(chip->hosts[i]);
    map_free(&chip->asked);
    free(chip->can_sample.items);
}

static CUpti_Profiler_Host_Object *host_of(const struct gpu *gpu, CUpti_ProfilerType type)
{
    struct pmux_error ignored;

    if (gpu->chip && !gpu->chip->hosts[type])
        cupti_host_open(type, gpu->chip->name, gpu->availability, &gpu->chip->hosts[type],
                        &ignored);
    return gpu->chip ? gpu->chip->hosts[type] : NULL;
}

/* A sampling host must not be made for a chip that cannot sample: CUPTI then crashes. */
static bool samples(const struct nvidia *self, const struct gpu *gpu)
{
    return self->counting == COUNTING_SAMPLED && !gpu->unavailable;
}

static bool can_sample(const struct gpu *gpu, const char **names, size_t count)
{
    struct schedule schedule = {.names = names, .count = count};
    struct chip *chip = gpu->chip;
    struct buffer key = {0};
    struct pmux_error ignored;
    int index = -ENOMEM;

    for (size_t i = 0; i < count; i++)
        buffer_printf(&key, "%s,", names[i]);
    if (!key.failed && ARRAY_RESERVE(chip->can_sample, chip->can_sample.count + 1))
        index = map_add(&chip->asked, key.data, key.length);
    buffer_free(&key);
    if (index >= 0 && (size_t)index == chip->can_sample.count) {
        chip->can_sample.items[chip->can_sample.count++] =
            schedule_make(&schedule, CUPTI_PROFILER_TYPE_PM_SAMPLING, chip->name, gpu->availability,
                          &ignored) == 0 &&
            schedule.passes <= 1;
        schedule_free(&schedule);
    }
    return index >= 0 && chip->can_sample.items[index];
}

/* The range profiler replays each kernel as often as its metrics need. */
int counters_fit(void *self, const struct pmux_group *group)
{
    const struct gpu *gpu = (const struct gpu *)group->device;
    const char *names[MESSAGE_VALUE_LIMIT];

    if (group->counter_count > COUNT_OF(names))
        return 0;
    for (uint32_t i = 0; i < group->counter_count; i++)
        names[i] = group->counters[i]->encoding;
    return !group->counter_count || !samples(self, gpu) ||
           can_sample(gpu, names, group->counter_count);
}

static const char *unit_of(const char *dimension)
{
    static const struct pmux_pair units[] = {
        {"byte", "bytes"}, {"byte/second", "bytes/s"}, {"percent", "%"}, {"nanosecond", "ns"}};

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(or_empty(dimension), units[i].key) == 0)
            return units[i].value;
    return NULL;
}

/* Fills in all but the counter's names. Its description is borrowed from the host. */
static bool look_up(CUpti_Profiler_Host_Object *host, const char *name,
                    struct pmux_counter *counter, CUpti_MetricType *type)
{
    CUpti_Profiler_Host_GetMetricProperties_Params properties = PARAMS(
        CUpti_Profiler_Host_GetMetricProperties_Params, .pHostObject = host, .pMetricName = name);

    if (!host || cupti.cuptiProfilerHostGetMetricProperties(&properties) != CUPTI_SUCCESS ||
        properties.metricType >= COUNT_OF(usual_suffixes))
        return false;
    *type = properties.metricType;
    *counter = (struct pmux_counter){.size = sizeof *counter,
                                     .type = PMUX_TYPE_F64,
                                     .kind = behavior_kind(behavior_of(name)),
                                     .scope = PMUX_SCOPE_DISPATCH,
                                     .flags = PMUX_COUNTER_SCALED,
                                     .description = properties.pDescription,
                                     .unit = unit_of(properties.pDimUnit)};
    return true;
}

static CUpti_Profiler_Host_GetBaseMetrics_Params bases_of(CUpti_Profiler_Host_Object *host,
                                                          CUpti_MetricType type)
{
    CUpti_Profiler_Host_GetBaseMetrics_Params bases =
        PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, .pHostObject = host, .metricType = type);

    if (!host || cupti.cuptiProfilerHostGetBaseMetrics(&bases) != CUPTI_SUCCESS)
        bases.numMetrics = 0;
    return bases;
}

/* Only a name with a prefix, as in CTC.TriageCompute.ctc__rx_bytes, has capitals. */
static bool restore_case(CUpti_Profiler_Host_Object *host, char *name)
{
    const char *unit = strstr(name, "__");
    size_t length = unit ? (size_t)(unit - name) + strcspn(unit, ".") : 0;

    for (CUpti_MetricType type = 0; type < COUNT_OF(usual_suffixes) && strcspn(name, ".") < length;
         type++) {
        CUpti_Profiler_Host_GetBaseMetrics_Params bases = bases_of(host, type);

        for (size_t i = 0; i < bases.numMetrics; i++)
            if (strncasecmp(bases.ppMetricNames[i], name, length) == 0 &&
                !bases.ppMetricNames[i][length])
                return memcpy(name, bases.ppMetricNames[i], length);
    }
    return false;
}

static bool look_up_spelling(CUpti_Profiler_Host_Object *host, const char *name,
                             char canonical[NAME_LIMIT + 64], struct pmux_counter *counter)
{
    CUpti_MetricType type;
    size_t length;

    snprintf(canonical, NAME_LIMIT + 1, "%s", name);
    if (!look_up(host, canonical, counter, &type)) {
        name_fold(canonical, name);
        if (!look_up(host, canonical, counter, &type) &&
            !(restore_case(host, canonical) && look_up(host, canonical, counter, &type)))
            return false;
    }
    if (strchr(or_empty(strstr(canonical, "__")), '.'))
        return true;
    length = strlen(canonical);
    snprintf(canonical + length, NAME_LIMIT + 64 - length, "%s", usual_suffixes[type]);
    return look_up(host, canonical, counter, &type);
}

int counters_describe(void *instance, const struct pmux_device *device, const char *name,
                      const struct pmux_counter **out, struct pmux_error *error)
{
    struct nvidia *self = instance;
    const struct gpu *gpu = (const struct gpu *)device;
    struct pmux_counter counter = {.size = sizeof counter, .scope = PMUX_SCOPE_DISPATCH};
    char canonical[NAME_LIMIT + 64];
    bool sampled = false;

    name_fold(canonical, name);
    if (!strstr(canonical, "__"))
        return -ENOENT;
    if (samples(self, gpu))
        sampled = look_up_spelling(host_of(gpu, CUPTI_PROFILER_TYPE_PM_SAMPLING), name, canonical,
                                   &counter);
    if (!sampled && gpu->chip &&
        !look_up_spelling(host_of(gpu, CUPTI_PROFILER_TYPE_RANGE_PROFILER), name, canonical,
                          &counter))
        return -ENOENT;
    if (!gpu->chip && !gpu->unavailable)
        return -ENOENT;
    counter.name = counter.encoding = arena_strdup(&self->memory, canonical);
    counter.description = arena_strdup(&self->memory, counter.description);
    counter.unavailable = gpu->unavailable;
    if (!self->memory.failed && samples(self, gpu) &&
        !(sampled && can_sample(gpu, &counter.encoding, 1)))
        counter.unavailable = "it cannot be sampled: add --option nvidia.counters=exact";
    /* CUPTI refuses the whole list where one of these stands beside the GPU's own. */
    if (self->counting == COUNTING_EXACT && strncmp(canonical, "mcc__", strlen("mcc__")) == 0)
        counter.unavailable = "the memory controller can only be sampled";
    *out = arena_copy(&self->memory, &counter, 1, sizeof counter);
    return self->memory.failed ? fail_memory(error) : 0;
}

int counters_list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                  void *context)
{
    const struct gpu *gpu = (const struct gpu *)device;
    CUpti_Profiler_Host_Object *host =
        host_of(gpu, samples(self, gpu) ? CUPTI_PROFILER_TYPE_PM_SAMPLING
                                        : CUPTI_PROFILER_TYPE_RANGE_PROFILER);
    int rc = 0;

    for (CUpti_MetricType type = 0; host && type < COUNT_OF(usual_suffixes) && rc == 0; type++) {
        CUpti_Profiler_Host_GetBaseMetrics_Params bases = bases_of(host, type);

        for (size_t i = 0; i < bases.numMetrics && rc == 0; i++) {
            char canonical[NAME_LIMIT + 64];
            struct pmux_counter counter;

            if (!look_up_spelling(host, bases.ppMetricNames[i], canonical, &counter))
                continue;
            counter.name = counter.encoding = canonical;
            counter.unavailable = gpu->unavailable;
            rc = visit(context, &counter);
        }
    }
    return rc;
}
