/* Hardware counters, which the YAML defines, and the limits of their blocks. */
#include "backends/amdgpu/amdgpu.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SMALLEST_BLOCK = 2, EVENT_LIMIT = 120 /* in one pass */ };

/* Suffixes of a hardware counter's name, with their meaning in rocprofv3's language. */
static const struct variant {
    const char *suffix, *function, *argument;
} variants[] = {
    {"_ACCUM", "accumulate", "HIGH_RES"},
    {"_ACCUM_LOW", "accumulate", "LOW_RES"},
    {"_max", "reduce", "max"},
    {"_min", "reduce", "min"},
    {"_avr", "reduce", "avr"},
};

static const char *event_attribute(const struct pmux_event *event, const char *key)
{
    for (uint32_t i = 0; i < event->attribute_count; i++)
        if (!strcmp(event->attributes[i].key, key))
            return event->attributes[i].value;
    return NULL;
}

/* The event's attribute KEY, or else the file's KEY.BLOCK, or else 0. */
static unsigned block_number(const struct amdgpu *self, const struct gpu *gpu,
                             const struct pmux_event *event, const char *key, const char *block)
{
    const char *text = event_attribute(event, key);
    char name[128];
    uint64_t number;

    snprintf(name, sizeof name, "%s.%s", key, block);
    if (!text)
        text = self->host->attribute(self->host, &gpu->device, name);
    return text && number_parse_u64(text, &number) && number <= INSTANCE_LIMIT ? (unsigned)number
                                                                               : 0;
}

static int find_block(const struct amdgpu *self, struct gpu *gpu, const struct pmux_event *event,
                      char block[64], struct pmux_error *error)
{
    const char *start = strstr(or_empty(event->encoding), "block=");

    if (!start || sscanf(start, "block=%63[^, ]", block) != 1)
        return fail(error, -EINVAL, "%s: its encoding must be like block=SQ,event=4", event->name);

    /* GPUPerfAPI has limits of its own for blocks of the same names. */
    char key[96];
    snprintf(key, sizeof key, "%s %s", block, or_empty(event_attribute(event, "collector")));
    int index = map_add_text(&gpu->blocks, key);
    if (index < 0)
        return fail_memory(error);
    if (index >= BLOCK_LIMIT)
        return fail(error, -E2BIG, "%s: more than %d blocks", event->name, BLOCK_LIMIT);

    unsigned limit = block_number(self, gpu, event, "limit", block);
    gpu->limits[index] = limit ? limit : SMALLEST_BLOCK;
    return index;
}

/* A counter of what is in flight, which means something only when added up in every cycle. */
static bool is_level(const char *name)
{
    return !strncmp(name, "SQ_", 3) && strstr(name, "_LEVEL") && !strstr(name, "_PERF_");
}

/* The counter of an event that the YAML has under this name, or NULL. */
static const struct counter *find_hardware(struct amdgpu *self, struct gpu *gpu, const char *name)
{
    const struct pmux_counter *found;
    struct pmux_error ignored;

    if (!self->host->find_event(self->host, &gpu->device, name) ||
        counters_describe(self, &gpu->device, name, &found, &ignored) < 0)
        return NULL;
    return (const struct counter *)found;
}

/* What GPUPerfAPI calls TA_PERF_SEL_TA_BUSY is ROCm's TA_TA_BUSY. */
static void borrow_rocm_counter(struct amdgpu *self, struct gpu *gpu, const char *collector,
                                struct counter *counter)
{
    const char *name = counter->public.name;
    const char *start = strncmp(name, "SQWGP_", 6) ? name : name + 6;
    const char *mark = strstr(start, "_PERF_SEL_");
    const struct counter *twin = NULL;
    char spelled[NAME_LIMIT + 1];

    if (mark) {
        snprintf(spelled, sizeof spelled, "%.*s%s", (int)(mark - start), start,
                 mark + strlen("_PERF_SEL"));
        twin = strstr(spelled, "_PERF_SEL_") ? NULL : find_hardware(self, gpu, spelled);
    }
    if (twin && self->live) {
        *counter = *twin;
        counter->public.name = name;
    } else if (twin) {
        counter->public.encoding = twin->public.encoding;
    } else if (self->live) {
        counter->public.unavailable =
            arena_printf(&self->arena, "only %s can count it, and rocprofv3 cannot", collector);
    }
}

static int describe_event(struct amdgpu *self, struct gpu *gpu, const struct pmux_event *event,
                          struct counter *counter, struct pmux_error *error)
{
    const char *collector = event_attribute(event, "collector");
    char block[64];

    if ((counter->block = find_block(self, gpu, event, block, error)) < 0)
        return counter->block;
    if ((counter->identity = map_add_text(&gpu->identities, event->encoding)) < 0)
        return fail_memory(error);

    uint32_t instances = block_number(self, gpu, event, "instances", block);
    /* The files give the instances in one XCC. */
    if (!collector)
        instances *= (uint32_t)(gpu_constant(gpu, "num_xcc") > 0
                                    ? gpu_constant(gpu, "num_xcc")
                                    : block_number(self, gpu, event, "instances", "XCC"));
    counter->tool_name = event->name;
    counter->stage = event_attribute(event, "stage");
    counter->slots = is_level(event->name) ? 2 : 1;
    counter->public = (struct pmux_counter){
        .size = sizeof counter->public,
        .scope = PMUX_SCOPE_DISPATCH,
        .flags = instances == 1 || collector ? 0 : PMUX_COUNTER_SUMMED,
        .instances = instances,
        .scale = event->scale,
        .name = event->name,
        .description = event->description,
        .unit = event->unit,
        .shape = instances > 1 ? arena_printf(&self->arena, "instance=%u", instances) : NULL,
        .encoding = event->encoding,
        .unavailable = collector ? self->no_dispatches : tool_lacks(self, gpu, event->name),
    };
    if (collector)
        borrow_rocm_counter(self, gpu, collector, counter);
    else if (self->live && !strncmp(event->name, "SQ_ACCUM_PREV", strlen("SQ_ACCUM_PREV")))
        counter->public.unavailable = "name what it is to add up, as in SQ_LEVEL_WAVES_ACCUM";
    return 0;
}

/* The hardware counter whose name is followed by `suffix` in `name`, or NULL. */
static const struct counter *find_stem(struct amdgpu *self, struct gpu *gpu, const char *name,
                                       const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    char stem[NAME_LIMIT + 1];

    if (length <= tail || !name_equal(name + length - tail, suffix))
        return NULL;
    snprintf(stem, sizeof stem, "%.*s", (int)(length - tail), name);
    return find_hardware(self, gpu, stem);
}

/* Makes `counter` one value that rocprofv3 computes from the stem's instances. */
static void derive(struct amdgpu *self, struct counter *counter, const struct counter *stem,
                   const char *suffix, const char *key, const char *value)
{
    *counter = *stem;
    counter->public.flags = 0;
    counter->public.instances = 0;
    counter->public.shape = NULL;
    counter->public.name = arena_printf(&self->arena, "%s%s", stem->public.name, suffix);
    counter->public.encoding =
        arena_printf(&self->arena, "%s,%s=%s", stem->public.encoding, key, value);
    if (!counter->public.unavailable && self->tool.lacks_extra_counters)
        counter->public.unavailable = "pmux defines it with rocprofv3 -E, which needs ROCm 7.0";
    /* The prefix keeps clear of the names that some release of ROCm defines. */
    counter->tool_name = arena_printf(&self->arena, "pmux_%s_%s", stem->tool_name, value);
}

static bool describe_variant(struct amdgpu *self, struct gpu *gpu, const char *name,
                             struct counter *counter)
{
    const struct counter *stem = find_stem(self, gpu, name, "_sum");

    if (stem) {
        *counter = *stem;
        counter->public.name = arena_printf(&self->arena, "%s_sum", stem->public.name);
        return true;
    }
    for (const struct variant *variant = variants; variant < variants + COUNT_OF(variants);
         variant++) {
        bool accumulates = !strcmp(variant->function, "accumulate");

        stem = find_stem(self, gpu, name, variant->suffix);
        if (!stem || (accumulates && !is_level(stem->public.name)))
            continue;
        derive(self, counter, stem, variant->suffix, variant->function, variant->argument);
        counter->expression = arena_printf(&self->arena, "%s(%s,%s)", variant->function,
                                           stem->tool_name, variant->argument);
        if (accumulates)
            counter->public.flags = PMUX_COUNTER_SUMMED;
        return true;
    }
    return false;
}

/* One channel of the L2 cache, as TCC_HIT[3]. Channels are numbered through the XCCs. */
static int describe_channel(struct amdgpu *self, struct gpu *gpu, const char *name,
                            struct counter *counter, struct pmux_error *error)
{
    char family[NAME_LIMIT + 1], number[16], suffix[20];
    int channel = instance_split(family, name);
    const struct counter *stem = channel < 0 ? NULL : find_hardware(self, gpu, family);
    const char *text = self->host->attribute(self->host, &gpu->device, "instances.TCC");
    uint64_t per_xcc;

    if (!stem || strncmp(stem->public.encoding, "block=TCC,", strlen("block=TCC,")) != 0 || !text ||
        !number_parse_u64(text, &per_xcc) || !per_xcc || strstr(name, "_PERF_"))
        return -ENOENT;
    if (stem->public.instances && (uint32_t)channel >= stem->public.instances)
        return fail(error, -EINVAL, "%s has the channels 0 to %u", family,
                    stem->public.instances - 1);
    snprintf(number, sizeof number, "%d", channel);
    snprintf(suffix, sizeof suffix, "[%d]", channel);
    derive(self, counter, stem, suffix, "instance", number);
    counter->expression =
        arena_printf(&self->arena, "select(%s,[DIMENSION_XCC=[%d],DIMENSION_INSTANCE=[%d]])",
                     stem->tool_name, channel / (int)per_xcc, channel % (int)per_xcc);
    return 0;
}

static int describe_new(struct amdgpu *self, struct gpu *gpu, const char *name,
                        struct counter *counter, struct pmux_error *error)
{
    for (size_t i = 0; i < PROPERTY_COUNT; i++) {
        if (name_equal(name, property_counters[i].name)) {
            counter->public = property_counters[i];
            counter->public.unavailable = self->no_dispatches;
            return 0;
        }
    }
    if (sensor_describe(self, gpu, name, counter))
        return 0;

    const struct pmux_event *event = self->host->find_event(self->host, &gpu->device, name);
    if (event)
        return describe_event(self, gpu, event, counter, error);
    return describe_variant(self, gpu, name, counter)
               ? 0
               : describe_channel(self, gpu, name, counter, error);
}

int counters_describe(void *instance, const struct pmux_device *device, const char *name,
                      const struct pmux_counter **found, struct pmux_error *error)
{
    struct amdgpu *self = instance;
    struct gpu *gpu = gpu_of(device);
    struct counter fresh = {0};
    int index = map_find_text(&gpu->counter_names, name);

    if (strlen(name) > NAME_LIMIT)
        return -ENOENT;
    if (index < 0) {
        int rc = describe_new(self, gpu, name, &fresh, error);

        if (rc < 0 && !self->arena.failed)
            return rc;

        struct counter *counter = arena_copy(&self->arena, &fresh, 1, sizeof fresh);
        if (self->arena.failed || !ARRAY_RESERVE(gpu->counters, gpu->counters.count + 1) ||
            (index = map_add_text(&gpu->counter_names, name)) < 0)
            return fail_memory(error);
        gpu->counters.items[gpu->counters.count++] = counter;
    }
    *found = &gpu->counters.items[index]->public;
    return 0;
}

struct listing {
    struct amdgpu *self;
    const struct pmux_device *device;
    pmux_counter_visitor *visit;
    void *context;
};

static int list_name(const struct listing *listing, const char *name)
{
    const struct pmux_counter *counter;
    struct pmux_error error;
    int rc = counters_describe(listing->self, listing->device, name, &counter, &error);

    /* An event without a block belongs to another backend. */
    return rc == -ENOMEM ? rc : rc < 0 ? 0 : listing->visit(listing->context, counter);
}

static int list_event(void *listing, const struct pmux_event *event)
{
    return list_name(listing, event->name);
}

int counters_list(void *instance, const struct pmux_device *device, pmux_counter_visitor *visit,
                  void *context)
{
    struct listing listing = {instance, device, visit, context};
    const struct pmux_host *host = listing.self->host;
    int rc = 0;

    for (size_t i = 0; sensor_name(i) && rc == 0; i++)
        rc = list_name(&listing, sensor_name(i));
    for (size_t i = 0; i < PROPERTY_COUNT && rc == 0; i++)
        rc = list_name(&listing, property_counters[i].name);
    return rc ? rc : host->list_events(host, device, list_event, &listing);
}

static bool is_timer(const char *stage)
{
    return stage && !strncmp(stage, "timer", strlen("timer"));
}

static bool stages_clash(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) != 0 : is_timer(a) || is_timer(b);
}

/* An event takes one slot of its block, on all instances at once and under any of its names. A
 * level counter takes a second one, in which it is added up. */
int counters_fit(void *instance, const struct pmux_group *group)
{
    const struct counter *const *counters = (const struct counter *const *)group->counters;
    const struct gpu *gpu = gpu_of(group->device);
    const struct counter *events[EVENT_LIMIT];
    unsigned used[BLOCK_LIMIT] = {0};
    size_t count = 0;

    (void)instance;
    for (uint32_t i = 0; i < group->counter_count; i++) {
        const struct counter *counter = counters[i];
        size_t seen = 0;

        if (!counter->tool_name)
            continue;
        for (; seen < count && events[seen]->identity != counter->identity; seen++)
            if (stages_clash(events[seen]->stage, counter->stage))
                return 0;
        if (seen < count)
            continue;
        used[counter->block] += counter->slots;
        if (used[counter->block] > gpu->limits[counter->block] || count == EVENT_LIMIT)
            return 0;
        events[count++] = counter;
    }
    return 1;
}
