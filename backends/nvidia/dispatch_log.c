#include "backends/nvidia/dispatch_log.h"

#include "backends/nvidia/vendor.h"
#include "lib/channel/reader.h"
#include "lib/gpu_names/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With less than this of its samples to itself, a dispatch's values are mostly its neighbors'. */
#define BLURRED_COVERAGE 0.25
#define BLURRED_FIX "lower nvidia.interval, or add --option nvidia.counters=exact"

/* Clear of the numbers that the core gives to the groups of sets. */
enum { GROUP_BASE = 1 << 24 };

/* A dispatch, and what its pass counted for it. */
struct held {
    struct activity dispatch;
    struct counts counts;
    size_t first, count; /* among the device's series */
};

void dispatch_log_clear(struct dispatch_log *dispatches)
{
    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++) {
        free(dispatches->devices[i].blank.items);
        free(dispatches->devices[i].whole.items);
    }
    map_free(&dispatches->texts);
    map_free(&dispatches->symbols);
    join_free(&dispatches->join);
    free(dispatches->demangled.items);
    free(dispatches->held.items);
    free(dispatches->of_graphs.items);
    free(dispatches->readings.items);
    arena_free(&dispatches->memory);
    memset(dispatches, 0, sizeof *dispatches);
}

void dispatch_log_begin_pass(struct dispatch_log *dispatches,
                             const struct pmux_record_request *request)
{
    if (request->pass == 0)
        dispatch_log_clear(dispatches);
    dispatches->sink = request->sink;
    dispatches->run = request->run;
    dispatches->pass = request->pass;
    dispatches->joins = request->pass_count > 1;
    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++)
        dispatches->devices[i].first = dispatches->devices[i].blank.count;
}

int dispatch_log_declare(struct dispatch_log *dispatches, const struct keyed_device *device,
                         const struct pmux_group *group)
{
    struct logged_device *own = &dispatches->devices[device->index];
    struct pmux_series series = {.size = sizeof series,
                                 .group = GROUP_BASE + dispatches->pass * KEYED_DEVICE_LIMIT +
                                          (uint32_t)device->index,
                                 .pass = dispatches->pass,
                                 .device = device->device.name};

    for (uint32_t i = 0; i < group->counter_count; i++) {
        const char *suffix = strrchr(group->counters[i]->encoding, '.');
        int id;

        series.counter = group->counters[i];
        if ((id = dispatches->sink->series(dispatches->sink, &series)) < 0)
            return id;
        if (!ARRAY_PUSH(own->whole, suffix && strcmp(suffix, ".sum") == 0) ||
            !ARRAY_PUSH(own->blank, (struct pmux_reading){.series = (uint32_t)id}))
            return -ENOMEM;
    }
    return 0;
}

static const char *kernel_name(struct dispatch_log *dispatches, const char *symbol)
{
    int index = -ENOMEM;

    if (ARRAY_RESERVE(dispatches->demangled, dispatches->demangled.count + 1))
        index = map_add_text(&dispatches->symbols, symbol);
    if (index >= 0 && (size_t)index == dispatches->demangled.count) {
        char *name = kernel_demangle(symbol);

        dispatches->demangled.items[dispatches->demangled.count++] =
            map_intern(&dispatches->texts, name ? name : symbol);
        free(name);
    }
    return index < 0 ? NULL : dispatches->demangled.items[index];
}

int dispatch_log_adopt(struct dispatch_log *dispatches, const struct keyed_device *device,
                       const struct message *message, struct activity *activity)
{
    *activity = (struct activity){message->is, device, kernel_name(dispatches, message->name),
                                  map_intern(&dispatches->texts, message->detail)};
    return activity->name && activity->region ? 0 : -ENOMEM;
}

static void fill_reading(struct pmux_reading *reading, const struct counts *counts, double value,
                         uint64_t duration_ns)
{
    if (!isfinite(value)) {
        reading->reason = counts->values ? "the GPU gave no value for it" : counts->missing;
        /* The kernel's other dispatches then stand for this one, and its coverage shows that. */
        reading->enabled_ns = counts->is_sampled && !counts->values ? duration_ns : 0;
        return;
    }
    reading->value.f64 = value;
    reading->status = PMUX_MEASURED;
    reading->reason = NULL;
    if (counts->coverage <= 0)
        return;
    reading->enabled_ns = duration_ns;
    reading->running_ns = (uint64_t)ceil(fmin(counts->coverage, 1) * (double)duration_ns);
    reading->status = counts->coverage < BLURRED_COVERAGE ? PMUX_SUSPECT : PMUX_ESTIMATED;
    reading->reason = counts->coverage < BLURRED_COVERAGE
                          ? "the kernel had too few samples to itself: " BLURRED_FIX
                          : "sampled for the whole GPU, and attributed by time";
}

static bool clear_readings(struct dispatch_log *dispatches, const struct activity *dispatch)
{
    const struct logged_device *own = &dispatches->devices[dispatch->device->index];

    if (!ARRAY_RESERVE(dispatches->readings, own->blank.count))
        return false;
    dispatches->readings.count = own->blank.count;
    for (size_t i = 0; i < own->blank.count; i++) {
        dispatches->readings.items[i] = own->blank.items[i];
        dispatches->readings.items[i].reason =
            dispatch->is.graph ? "kernels of CUDA graphs are counted only by sampling, in one run"
                               : "the run that counted it had no such dispatch";
    }
    return true;
}

static void add_readings(struct dispatch_log *dispatches, const struct held *part,
                         uint64_t duration_ns)
{
    const struct logged_device *own = &dispatches->devices[part->dispatch.device->index];

    for (size_t i = 0; i < part->count; i++) {
        double value = part->counts.values ? part->counts.values[i] : NAN;

        fill_reading(&dispatches->readings.items[part->first + i], &part->counts,
                     own->whole.items[part->first + i] ? round(value) : value, duration_ns);
    }
}

static uint64_t duration_of(const struct activity *dispatch)
{
    return dispatch->is.end_ns - dispatch->is.begin_ns;
}

static int emit(struct dispatch_log *dispatches, const struct held *lead)
{
    const struct activity *dispatch = &lead->dispatch;
    struct pmux_record record = channel_record(
        &(struct message){.is = dispatch->is, .name = dispatch->name, .detail = dispatch->region},
        dispatch->device->device.name);

    record.run = dispatches->run;
    record.id = ++dispatches->dispatch_count;
    record.flags = marks_of_kernel(dispatch->name);
    if (lead->counts.is_sampled)
        record.flags |= PMUX_DISPATCH_DISTURBED;
    record.readings = dispatches->readings.items;
    record.reading_count = (uint32_t)dispatches->readings.count;
    record.reading_stride = sizeof *dispatches->readings.items;
    return dispatches->sink->record(dispatches->sink, &record);
}

/* The range profiler sees no launch's grid. */
static int hold(struct dispatch_log *dispatches, struct held held)
{
    struct join_key key = {.device = held.dispatch.device->index, .kernel = held.dispatch.name};
    int rc;

    if (held.counts.values && held.count)
        held.counts.values =
            arena_copy(&dispatches->memory, held.counts.values, held.count, sizeof(double));
    if (dispatches->memory.failed || !ARRAY_RESERVE(dispatches->held, dispatches->held.count + 1))
        return -ENOMEM;
    if ((rc = join_add(&dispatches->join, key, dispatches->pass)) < 0)
        return rc;
    dispatches->held.items[dispatches->held.count++] = held;
    return 0;
}

static void note_launch(struct logged_device *own, uint64_t number)
{
    if (!own->first_launch || number < own->first_launch)
        own->first_launch = number;
    if (number > own->last_launch)
        own->last_launch = number;
}

int dispatch_log_add(struct dispatch_log *dispatches, const struct activity *dispatch,
                     const struct counts *counts)
{
    struct logged_device *own = &dispatches->devices[dispatch->device->index];
    struct held held = {*dispatch, *counts, own->first, own->blank.count - own->first};

    dispatches->blurred += counts->coverage > 0 && counts->coverage < BLURRED_COVERAGE;
    if (!dispatches->pass && dispatch->is.number)
        note_launch(own, dispatch->is.number);
    if (dispatches->joins && !dispatch->is.graph)
        return hold(dispatches, held);
    if (dispatches->joins)
        return dispatches->pass || ARRAY_PUSH(dispatches->of_graphs, *dispatch) ? 0 : -ENOMEM;
    if (!clear_readings(dispatches, dispatch))
        return -ENOMEM;
    add_readings(dispatches, &held, duration_of(dispatch));
    return emit(dispatches, &held);
}

static int emit_joined(struct dispatch_log *dispatches, uint32_t index)
{
    const struct held *lead = &dispatches->held.items[index];

    if (!clear_readings(dispatches, &lead->dispatch))
        return -ENOMEM;
    for (uint32_t at = index + 1; at; at = dispatches->join.links.items[at - 1].next)
        add_readings(dispatches, &dispatches->held.items[at - 1], duration_of(&lead->dispatch));
    join_even_out(&dispatches->join, index, duration_of(&lead->dispatch),
                  dispatches->readings.items, dispatches->readings.count);
    return emit(dispatches, lead);
}

int dispatch_log_finish(struct dispatch_log *dispatches)
{
    int rc = join_finish(&dispatches->join, dispatches->sink);

    for (uint32_t i = 0; i < dispatches->held.count && rc >= 0; i++)
        if (dispatches->join.links.items[i].lead == (int)i)
            rc = emit_joined(dispatches, i);
    FOR_EACH (dispatch, dispatches->of_graphs)
        if (rc >= 0)
            rc = clear_readings(dispatches, dispatch)
                     ? emit(dispatches, &(struct held){.dispatch = *dispatch})
                     : -ENOMEM;
    if (rc >= 0 && dispatches->blurred)
        rc = sink_note(dispatches->sink, PMUX_LEVEL_INFO,
                       "%llu dispatches had too few samples to themselves, so their counters are "
                       "suspect: " BLURRED_FIX,
                       (unsigned long long)dispatches->blurred);
    dispatch_log_clear(dispatches);
    return rc;
}
