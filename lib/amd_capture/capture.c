#include "lib/amd_capture/capture.h"

#include "lib/gpu_names/marks.h"
#include "lib/support/name.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PROPERTY(title, measure, text)                                                             \
    {                                                                                              \
        .size = sizeof(struct pmux_counter), .kind = PMUX_KIND_GAUGE,                              \
        .scope = PMUX_SCOPE_DISPATCH, .name = title, .unit = measure, .description = text,         \
        .encoding = "property=" title                                                              \
    }

const struct pmux_counter property_counters[PROPERTY_COUNT] = {
    PROPERTY("Grid_Size", NULL, "Work-items in a dispatch"),
    PROPERTY("Workgroup_Size", NULL, "Work-items in a workgroup"),
    PROPERTY("LDS_Per_Workgroup", "bytes", "Local data share that a workgroup holds"),
    PROPERTY("Scratch_Per_Workitem", "bytes", "Stack and spill memory that a work-item holds"),
    PROPERTY("Arch_VGPR", NULL, "Vector registers that a wave holds"),
    PROPERTY("Accum_VGPR", NULL, "Accumulation registers that a wave holds"),
    PROPERTY("SGPR", NULL, "Scalar registers that a wave holds"),
};

const char *const agent_properties[] = {"simd_count",
                                        "simd_per_cu",
                                        "array_count",
                                        "simd_arrays_per_engine",
                                        "wave_front_size",
                                        "max_waves_per_simd",
                                        "lds_size_in_kb",
                                        "max_engine_clk_fcompute",
                                        "num_xcc",
                                        "cu_per_simd_array",
                                        "device_id",
                                        "gfx_target_version",
                                        NULL};

bool needs_stable_power(const char *architecture)
{
    return architecture &&
           (!strncasecmp(architecture, "gfx11", 5) || !strncasecmp(architecture, "gfx12", 5));
}

bool dispatch_set_size(struct dispatch *dispatch, enum property property, const uint64_t size[3])
{
    uint64_t product;

    if (__builtin_mul_overflow(size[0], size[1], &product) ||
        __builtin_mul_overflow(product, size[2], &product))
        return false;
    dispatch_set(dispatch, property, product);
    return true;
}

static int add_agent(struct capture *capture, struct agent agent, uint64_t number,
                     struct pmux_error *error)
{
    if (capture->agents.count == AGENT_LIMIT)
        return fail(error, -E2BIG, "the capture has more than %d GPUs", AGENT_LIMIT);
    agent.name = arena_printf(&capture->arena, "gpu%" PRIu64, number);
    if (capture->arena.failed || !ARRAY_PUSH(capture->agents, agent))
        return fail_memory(error);
    return (int)capture->agents.count - 1;
}

static int find_numbered(const struct capture *capture, uint64_t number)
{
    FOR_EACH (agent, capture->agents)
        if (strtoull(agent->name + strlen("gpu"), NULL, 10) == number)
            return (int)(agent - capture->agents.items);
    return -1;
}

int capture_agent(struct capture *capture, uint64_t node, const char *id, const char *description,
                  struct pmux_error *error)
{
    struct agent added = {.node = node};
    uint64_t number = 0;

    FOR_EACH (agent, capture->agents)
        if (agent->node == node && !strcmp(or_empty(agent->id), or_empty(id)))
            return (int)(agent - capture->agents.items);
    while (find_numbered(capture, number) >= 0)
        number++;
    if (id && *id)
        added.id = arena_strdup(&capture->arena, id);
    if (description && *description)
        added.description = arena_strdup(&capture->arena, description);
    return add_agent(capture, added, number, error);
}

static int copy_model(struct capture *capture, uint64_t node, struct pmux_error *error)
{
    const struct agent *model = capture->model;
    int agent = capture_agent(capture, node, model->id, model->description, error);

    FOR_EACH (constant, model->constants)
        if (agent >= 0 &&
            capture_constant(capture, agent, constant->name, constant->value, error) < 0)
            return -ENOMEM;
    return agent;
}

int capture_numbered(struct capture *capture, uint64_t number, struct pmux_error *error)
{
    if (capture->model)
        return copy_model(capture, number, error);

    int agent = find_numbered(capture, number);

    return agent >= 0 ? agent
                      : add_agent(capture, (struct agent){.node = UINT64_MAX}, number, error);
}

int capture_constant(struct capture *capture, int agent, const char *name, double value,
                     struct pmux_error *error)
{
    struct agent *owner = &capture->agents.items[agent];

    /* The tools write 0 for a clock or size that they could not read. */
    if (!(value > 0))
        return 0;
    FOR_EACH (constant, owner->constants)
        if (!strcmp(constant->name, name))
            return 0;
    return ARRAY_PUSH(owner->constants, (struct constant){name, value}) ? 0 : fail_memory(error);
}

int capture_alias(struct capture *capture, uint64_t key, int agent, struct pmux_error *error)
{
    int alias = map_add(&capture->aliases, &key, sizeof key);

    if (alias < 0 || !ARRAY_EXTEND(capture->aliased, (size_t)alias + 1))
        return fail_memory(error);
    capture->aliased.items[alias] = (uint32_t)agent;
    return 0;
}

int capture_aliased(const struct capture *capture, uint64_t key)
{
    int alias = map_find(&capture->aliases, &key, sizeof key);

    return alias < 0 ? -1 : (int)capture->aliased.items[alias];
}

static void forget(struct map *map)
{
    map_free(map);
    *map = (struct map){0};
}

int capture_next_run(struct capture *capture, int pass, struct pmux_error *error)
{
    if (pass >= PASS_LIMIT)
        return fail(error, -E2BIG, "more than %d passes", PASS_LIMIT);
    forget(&capture->aliases);
    forget(&capture->identities);
    forget(&capture->correlations);
    capture->launch_calls.count = 0;
    capture->identified.count = 0;
    return ARRAY_PUSH(capture->runs, (struct run){.pass = pass}) ? 0 : fail_memory(error);
}

int capture_declare(struct capture *capture, struct agent *agent)
{
    const struct pmux_sink *sink = capture->sink;
    struct pmux_device device = {.size = sizeof device,
                                 .kind = PMUX_DEVICE_GPU,
                                 .name = agent->name,
                                 .id = agent->id,
                                 .description = agent->description};

    if (agent->declared)
        return 0;
    agent->declared = true;

    int rc = sink->device(sink, &device);
    FOR_EACH (constant, agent->constants)
        if (rc >= 0)
            rc = sink->constant(sink, agent->name, constant->name, constant->value);
    return rc < 0 ? rc : 0;
}

int capture_push(struct capture *capture, const struct dispatch *dispatch, const char *name,
                 const struct pmux_reading *readings, size_t reading_count)
{
    struct agent *agent = &capture->agents.items[dispatch->agent];
    struct pmux_record record = {
        .size = sizeof record,
        .kind = dispatch->copy ? PMUX_RECORD_COPY : PMUX_RECORD_DISPATCH,
        .run = capture->repeat,
        .pid = dispatch->pid,
        .tid = dispatch->tid,
        .begin_ns = capture_time(capture, dispatch->begin_ns),
        .end_ns = capture_time(capture, dispatch->end_ns),
        .launch_ns = capture_time(capture, dispatch->launch_ns),
        .flags = dispatch->copy ? 0 : marks_of_kernel(name),
        .id = dispatch->id,
        .queue = dispatch->queue,
        .grid = dispatch->properties[PROPERTY_GRID],
        .workgroup = dispatch->properties[PROPERTY_WORKGROUP],
        .bytes = dispatch->bytes,
        .name = name,
        .device = agent->name,
        .readings = readings,
        .reading_count = (uint32_t)reading_count,
        .reading_stride = sizeof *readings,
    };

    if (agent->left_out)
        return 0;

    int rc = capture_declare(capture, agent);
    if (rc == 0)
        rc = capture->sink->record(capture->sink, &record);
    return rc < 0 ? rc : 0;
}

/* The index of the run's dispatch that `dispatch` repeats, or else the index that it will get. */
static int identify(struct capture *capture, const struct dispatch *dispatch)
{
    uint64_t key[] = {dispatch->id, dispatch->tid, dispatch->agent, dispatch->name};
    int identity = map_add(&capture->identities, key, sizeof key);

    if (identity < 0 || ((size_t)identity == capture->identified.count &&
                         !ARRAY_PUSH(capture->identified, (uint32_t)capture->dispatches.count)))
        return -ENOMEM;
    return (int)capture->identified.items[identity];
}

static void complete(struct dispatch *kept, const struct dispatch *more)
{
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (more->known & ~kept->known & 1u << property)
            dispatch_set(kept, property, more->properties[property]);
    if (!kept->end_ns) {
        kept->begin_ns = more->begin_ns;
        kept->end_ns = more->end_ns;
    }
    if (!kept->pid)
        kept->pid = more->pid;
}

void capture_extend(struct capture *capture, uint64_t begin_ns, uint64_t end_ns)
{
    if (begin_ns && (!capture->first_ns || begin_ns < capture->first_ns))
        capture->first_ns = begin_ns;
    if (end_ns > capture->last_ns)
        capture->last_ns = end_ns;
}

int capture_add(struct capture *capture, struct dispatch *dispatch, const char *name, bool merge,
                struct pmux_error *error)
{
    capture->total++;
    name = *name ? name : "(unnamed)";
    if (dispatch->end_ns < dispatch->begin_ns) {
        dispatch->begin_ns = dispatch->end_ns = 0;
        capture->reversed++;
    }
    capture_extend(capture, dispatch->begin_ns, dispatch->end_ns);
    if (!capture->keep)
        return capture_push(capture, dispatch, name, NULL, 0);
    if (capture->dispatches.count == INT_MAX)
        return fail(error, -E2BIG, "more than %d dispatches with counters", INT_MAX);

    int index = map_add_text(&capture->names, name);
    if (index < 0)
        return fail_memory(error);
    dispatch->name = (uint32_t)index;
    dispatch->run = (uint32_t)capture->runs.count - 1;
    dispatch->last_value = 0;

    index = merge ? identify(capture, dispatch) : (int)capture->dispatches.count;
    if (index >= 0 && (size_t)index < capture->dispatches.count)
        complete(&capture->dispatches.items[index], dispatch);
    else if (index < 0 || !ARRAY_PUSH(capture->dispatches, *dispatch))
        return fail_memory(error);
    return index;
}

int capture_copy(struct capture *capture, struct dispatch *copy, int source, int destination,
                 struct pmux_error *error)
{
    const char *direction = source < 0        ? "host to device"
                            : destination < 0 ? "device to host"
                                              : "device to device";

    if (source < 0 && destination < 0)
        return 0;
    copy->copy = true;
    copy->agent = (uint32_t)(source < 0 ? destination : source);
    return capture_add(capture, copy, direction, false, error);
}

int capture_column(struct capture *capture, const char *name, struct pmux_error *error)
{
    struct column column = {.instance = -1};
    int index = map_find_text(&capture->column_names, name);

    if (index >= 0)
        return index;
    if (capture->columns.count == COLUMN_LIMIT)
        return fail(error, -E2BIG, "more than %d counters", COLUMN_LIMIT);

    char family[NAME_LIMIT + 1];
    if (!*name || strlen(name) > NAME_LIMIT)
        return fail(error, -EINVAL, "a counter's name must have 1 to %d characters", NAME_LIMIT);
    if ((column.instance = instance_split(family, name)) >= INSTANCE_LIMIT)
        return fail(error, -E2BIG, "%.200s: a counter has at most %d instances", name,
                    INSTANCE_LIMIT);
    column.name = arena_strdup(&capture->arena, family);
    if (!column.name || !ARRAY_PUSH(capture->columns, column) ||
        (index = map_add_text(&capture->column_names, name)) < 0)
        return fail_memory(error);
    return index;
}

static uint64_t scatter(uint64_t number)
{
    number = (number + 1) * 0x9e3779b97f4a7c15u;
    return (number ^ number >> 31) * 0xbf58476d1ce4e5b9u;
}

int capture_value(struct capture *capture, int dispatch, int column, double number,
                  struct pmux_error *error)
{
    struct column *owner = &capture->columns.items[column];
    uint32_t *last = &capture->dispatches.items[dispatch].last_value;

    if (!isfinite(number))
        return 0;
    if (capture->values.count == UINT32_MAX)
        return fail(error, -E2BIG, "more than %" PRIu32 " counter values", UINT32_MAX);
    if (!ARRAY_PUSH(capture->values, (struct value){number, (uint32_t)column, *last}))
        return fail_memory(error);
    *last = (uint32_t)capture->values.count;
    if (!(number >= 0 && number < 0x1p63) || (double)(uint64_t)number != number)
        owner->fractional = true;
    if (owner->last_run != capture->runs.count) {
        owner->last_run = (uint32_t)capture->runs.count;
        capture->runs.items[capture->runs.count - 1].signature += scatter((uint64_t)column);
    }
    return 0;
}

int capture_expect(struct capture *capture, int agent, uint32_t pass, const char *name,
                   const struct pmux_counter *counter, struct pmux_error *error)
{
    int column = capture_column(capture, name, error);
    struct expectation expectation = {counter, (uint32_t)agent, pass, (uint32_t)column};

    if (column < 0)
        return column;
    if (pass >= PASS_LIMIT)
        return fail(error, -E2BIG, "more than %d passes", PASS_LIMIT);
    return ARRAY_PUSH(capture->expectations, expectation) ? 0 : fail_memory(error);
}

int capture_finish(struct capture *capture, struct pmux_error *error)
{
    int rc = 0;

    if (capture->reversed)
        rc = sink_note(capture->sink, PMUX_LEVEL_WARNING,
                       "%" PRIu64 " records end before they begin, so their times are left out",
                       capture->reversed);
    return rc >= 0 && capture->keep ? capture_join(capture, error) : rc;
}

int capture_open(struct capture *capture, const struct pmux_host *host,
                 const struct pmux_sink *sink, const char *format)
{
    *capture = (struct capture){.sink = sink, .architecture = host->option(host, "gpu")};
    return sink->fact(sink, "format", format);
}

int capture_close(struct capture *capture, int rc, const char *path, struct pmux_error *error)
{
    if (rc >= 0 && !capture->total)
        rc = fail(error, -EINVAL, "%s: the capture holds no kernel dispatch or copy", path);
    if (rc >= 0)
        rc = capture_finish(capture, error);
    capture_free(capture);
    return rc < 0 ? rc : 0;
}

void capture_free(struct capture *capture)
{
    FOR_EACH (agent, capture->agents)
        free(agent->constants.items);
    free(capture->agents.items);
    free(capture->runs.items);
    free(capture->dispatches.items);
    free(capture->columns.items);
    free(capture->values.items);
    free(capture->expectations.items);
    free(capture->aliased.items);
    free(capture->identified.items);
    free(capture->launch_calls.items);
    map_free(&capture->correlations);
    map_free(&capture->aliases);
    map_free(&capture->identities);
    map_free(&capture->names);
    map_free(&capture->column_names);
    arena_free(&capture->arena);
    *capture = (struct capture){0};
}
