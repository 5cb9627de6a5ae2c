#include "backends/nvidia/ledger.h"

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

void ledger_clear(struct ledger *ledger)
{
    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++) {
        free(ledger->devices[i].blank.items);
        free(ledger->devices[i].whole.items);
    }
    map_free(&ledger->texts);
    map_free(&ledger->symbols);
    join_free(&ledger->join);
    free(ledger->demangled.items);
    free(ledger->held.items);
    free(ledger->of_graphs.items);
    free(ledger->readings.items);
    arena_free(&ledger->memory);
    memset(ledger, 0, sizeof *ledger);
}

void ledger_begin_pass(struct ledger *ledger, const struct pmux_record_request *request)
{
    if (request->pass == 0)
        ledger_clear(ledger);
    ledger->sink = request->sink;
    ledger->run = request->run;
    ledger->pass = request->pass;
    ledger->joins = request->pass_count > 1;
    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++)
        ledger->devices[i].first = ledger->devices[i].blank.count;
}

int ledger_declare(struct ledger *ledger, const struct keyed_device *device,
                   const struct pmux_group *group)
{
    struct ledger_device *own = &ledger->devices[device->index];
    struct pmux_series series = {.size = sizeof series,
                                 .group = GROUP_BASE + ledger->pass * KEYED_DEVICE_LIMIT +
                                          (uint32_t)device->index,
                                 .pass = ledger->pass,
                                 .device = device->device.name};

    for (uint32_t i = 0; i < group->counter_count; i++) {
        const char *suffix = strrchr(group->counters[i]->encoding, '.');
        int id;

        series.counter = group->counters[i];
        if ((id = ledger->sink->series(ledger->sink, &series)) < 0)
            return id;
        if (!ARRAY_PUSH(own->whole, suffix && strcmp(suffix, ".sum") == 0) ||
            !ARRAY_PUSH(own->blank, (struct pmux_reading){.series = (uint32_t)id}))
            return -ENOMEM;
    }
    return 0;
}

static const char *kernel_name(struct ledger *ledger, const char *symbol)
{
    int index = -ENOMEM;

    if (ARRAY_RESERVE(ledger->demangled, ledger->demangled.count + 1))
        index = map_add_text(&ledger->symbols, symbol);
    if (index >= 0 && (size_t)index == ledger->demangled.count) {
        char *name = kernel_demangle(symbol);

        ledger->demangled.items[ledger->demangled.count++] =
            map_intern(&ledger->texts, name ? name : symbol);
        free(name);
    }
    return index < 0 ? NULL : ledger->demangled.items[index];
}

int ledger_adopt(struct ledger *ledger, const struct keyed_device *device,
                 const struct message *message, struct activity *activity)
{
    *activity = (struct activity){message->is, device, kernel_name(ledger, message->name),
                                  map_intern(&ledger->texts, message->detail)};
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

static bool clear_readings(struct ledger *ledger, const struct activity *dispatch)
{
    const struct ledger_device *own = &ledger->devices[dispatch->device->index];

    if (!ARRAY_RESERVE(ledger->readings, own->blank.count))
        return false;
    ledger->readings.count = own->blank.count;
    for (size_t i = 0; i < own->blank.count; i++) {
        ledger->readings.items[i] = own->blank.items[i];
        ledger->readings.items[i].reason =
            dispatch->is.graph ? "kernels of CUDA graphs are counted only by sampling, in one run"
                               : "the run that counted it had no such dispatch";
    }
    return true;
}

static void add_readings(struct ledger *ledger, const struct held *part, uint64_t duration_ns)
{
    const struct ledger_device *own = &ledger->devices[part->dispatch.device->index];

    for (size_t i = 0; i < part->count; i++) {
        double value = part->counts.values ? part->counts.values[i] : NAN;

        fill_reading(&ledger->readings.items[part->first + i], &part->counts,
                     own->whole.items[part->first + i] ? round(value) : value, duration_ns);
    }
}

static uint64_t duration_of(const struct activity *dispatch)
{
    return dispatch->is.end_ns - dispatch->is.begin_ns;
}

static int emit(struct ledger *ledger, const struct held *lead)
{
    const struct activity *dispatch = &lead->dispatch;
    struct pmux_record record = channel_record(
        &(struct message){.is = dispatch->is, .name = dispatch->name, .detail = dispatch->region},
        dispatch->device->device.name);

    record.run = ledger->run;
    record.id = ++ledger->dispatch_count;
    record.flags = marks_of_kernel(dispatch->name);
    if (lead->counts.is_sampled)
        record.flags |= PMUX_DISPATCH_DISTURBED;
    record.readings = ledger->readings.items;
    record.reading_count = (uint32_t)ledger->readings.count;
    record.reading_stride = sizeof *ledger->readings.items;
    return ledger->sink->record(ledger->sink, &record);
}

/* The range profiler sees no launch's grid. */
static int hold(struct ledger *ledger, struct held held)
{
    struct join_key key = {.device = held.dispatch.device->index, .kernel = held.dispatch.name};
    int rc;

    if (held.counts.values && held.count)
        held.counts.values =
            arena_copy(&ledger->memory, held.counts.values, held.count, sizeof(double));
    if (ledger->memory.failed || !ARRAY_RESERVE(ledger->held, ledger->held.count + 1))
        return -ENOMEM;
    if ((rc = join_add(&ledger->join, key, ledger->pass)) < 0)
        return rc;
    ledger->held.items[ledger->held.count++] = held;
    return 0;
}

int ledger_add(struct ledger *ledger, const struct activity *dispatch, const struct counts *counts)
{
    const struct ledger_device *own = &ledger->devices[dispatch->device->index];
    struct held held = {*dispatch, *counts, own->first, own->blank.count - own->first};

    ledger->blurred += counts->coverage > 0 && counts->coverage < BLURRED_COVERAGE;
    if (ledger->joins && !dispatch->is.graph)
        return hold(ledger, held);
    if (ledger->joins)
        return ledger->pass || ARRAY_PUSH(ledger->of_graphs, *dispatch) ? 0 : -ENOMEM;
    if (!clear_readings(ledger, dispatch))
        return -ENOMEM;
    add_readings(ledger, &held, duration_of(dispatch));
    return emit(ledger, &held);
}

static int emit_joined(struct ledger *ledger, uint32_t index)
{
    const struct held *lead = &ledger->held.items[index];

    if (!clear_readings(ledger, &lead->dispatch))
        return -ENOMEM;
    for (uint32_t at = index + 1; at; at = ledger->join.links.items[at - 1].next)
        add_readings(ledger, &ledger->held.items[at - 1], duration_of(&lead->dispatch));
    join_even_out(&ledger->join, index, duration_of(&lead->dispatch), ledger->readings.items,
                  ledger->readings.count);
    return emit(ledger, lead);
}

int ledger_finish(struct ledger *ledger)
{
    int rc = join_finish(&ledger->join, ledger->sink);

    for (uint32_t i = 0; i < ledger->held.count && rc >= 0; i++)
        if (ledger->join.links.items[i].lead == (int)i)
            rc = emit_joined(ledger, i);
    FOR_EACH (dispatch, ledger->of_graphs)
        if (rc >= 0)
            rc = clear_readings(ledger, dispatch)
                     ? emit(ledger, &(struct held){.dispatch = *dispatch})
                     : -ENOMEM;
    if (rc >= 0 && ledger->blurred)
        rc = sink_note(ledger->sink, PMUX_LEVEL_INFO,
                       "%llu dispatches had too few samples to themselves, so their counters are "
                       "suspect: " BLURRED_FIX,
                       (unsigned long long)ledger->blurred);
    ledger_clear(ledger);
    return rc;
}
