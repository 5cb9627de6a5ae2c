#include "backends/nvidia/ledger.h"

#include "lib/channel/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* With less than this of its samples to itself, a dispatch's values are mostly its neighbors'. */
#define BLURRED_COVERAGE 0.25
#define BLURRED_FIX "lower nvidia.interval, or add --option nvidia.counters=exact"

/* Clear of the numbers that the core gives to the groups of sets. */
enum { GROUP_BASE = 1 << 24 };

/* What one pass counted for a dispatch. */
struct part {
    struct counts counts;
    size_t first, count; /* among the device's series */
    struct part *next;
};

struct held {
    struct activity dispatch;
    struct part *parts;
    struct held *next, *next_of_kernel;
};

struct kernel {
    struct held *first, *last;
    struct held *due; /* in pass `pass` */
    uint32_t pass;
};

void ledger_clear(struct ledger *ledger)
{
    for (size_t i = 0; i < KEYED_DEVICE_LIMIT; i++) {
        free(ledger->devices[i].blank.items);
        free(ledger->devices[i].whole.items);
    }
    map_free(&ledger->texts);
    map_free(&ledger->symbols);
    map_free(&ledger->kernel_keys);
    free(ledger->demangled.items);
    free(ledger->kernels.items);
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
    int index = -ENOMEM, status;

    if (ARRAY_RESERVE(ledger->demangled, ledger->demangled.count + 1))
        index = map_add_text(&ledger->symbols, symbol);
    if (index >= 0 && (size_t)index == ledger->demangled.count) {
        char *name = strncmp(symbol, "_Z", 2) ? NULL : __cxa_demangle(symbol, NULL, NULL, &status);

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

static int emit(struct ledger *ledger, const struct activity *dispatch, const struct part *parts)
{
    const struct ledger_device *own = &ledger->devices[dispatch->device->index];
    struct pmux_record record = channel_record(
        &(struct message){.is = dispatch->is, .name = dispatch->name, .detail = dispatch->region},
        dispatch->device->device.name);
    struct pmux_reading *readings;

    if (!ARRAY_RESERVE(ledger->readings, own->blank.count))
        return -ENOMEM;
    readings = ledger->readings.items;
    for (size_t i = 0; i < own->blank.count; i++) {
        readings[i] = own->blank.items[i];
        readings[i].reason = dispatch->is.graph
                                 ? "kernels of CUDA graphs are counted only by sampling, in one run"
                                 : "the run that counted it had no such dispatch";
    }
    for (; parts; parts = parts->next) {
        for (size_t i = 0; i < parts->count; i++) {
            double value = parts->counts.values ? parts->counts.values[i] : NAN;

            fill_reading(&readings[parts->first + i], &parts->counts,
                         own->whole.items[parts->first + i] ? round(value) : value,
                         record.end_ns - record.begin_ns);
        }
    }
    record.run = ledger->run;
    record.id = ++ledger->dispatch_count;
    record.readings = readings;
    record.reading_count = (uint32_t)own->blank.count;
    record.reading_stride = sizeof *readings;
    return ledger->sink->record(ledger->sink, &record);
}

static struct kernel *kernel_of(struct ledger *ledger, const struct activity *dispatch)
{
    const uintptr_t key[] = {(uintptr_t)dispatch->device, (uintptr_t)dispatch->name,
                             dispatch->is.graph != 0};
    int index = map_add(&ledger->kernel_keys, key, sizeof key);

    if (index < 0 || !ARRAY_EXTEND(ledger->kernels, (size_t)index + 1))
        return NULL;
    return &ledger->kernels.items[index];
}

static struct held *hold(struct ledger *ledger, struct kernel *kernel,
                         const struct activity *dispatch)
{
    struct held *held = ARENA_NEW(&ledger->memory, struct held, 1);

    if (!held)
        return NULL;
    held->dispatch = *dispatch;
    *(ledger->last ? &ledger->last->next : &ledger->first) = held;
    *(kernel->last ? &kernel->last->next_of_kernel : &kernel->first) = held;
    return ledger->last = kernel->last = held;
}

static struct held *partner(struct ledger *ledger, struct kernel *kernel)
{
    struct held *held = kernel->pass == ledger->pass ? kernel->due : kernel->first;

    kernel->pass = ledger->pass;
    kernel->due = held ? held->next_of_kernel : NULL;
    ledger->unmatched += !held;
    return held;
}

int ledger_add(struct ledger *ledger, const struct activity *dispatch, const struct counts *counts)
{
    const struct ledger_device *own = &ledger->devices[dispatch->device->index];
    struct part part = {*counts, own->first, own->blank.count - own->first, NULL};
    struct kernel *kernel;
    struct held *held;

    ledger->blurred += counts->coverage > 0 && counts->coverage < BLURRED_COVERAGE;
    if (!ledger->joins)
        return emit(ledger, dispatch, &part);
    if (!(kernel = kernel_of(ledger, dispatch)))
        return -ENOMEM;
    held = ledger->pass ? partner(ledger, kernel) : hold(ledger, kernel, dispatch);
    if (held && part.count) {
        if (counts->values)
            part.counts.values =
                arena_copy(&ledger->memory, counts->values, part.count, sizeof(double));
        part.next = held->parts;
        held->parts = arena_copy(&ledger->memory, &part, 1, sizeof part);
    }
    return ledger->memory.failed ? -ENOMEM : 0;
}

int ledger_finish(struct ledger *ledger)
{
    int rc = 0;

    for (const struct held *held = ledger->first; held && rc >= 0; held = held->next)
        rc = emit(ledger, &held->dispatch, held->parts);
    if (rc >= 0 && ledger->unmatched)
        rc = sink_note(ledger->sink, PMUX_LEVEL_WARNING,
                       "the runs of the command differ: %llu counted dispatches were not in the "
                       "first run, and are left out",
                       (unsigned long long)ledger->unmatched);
    if (rc >= 0 && ledger->blurred)
        rc = sink_note(ledger->sink, PMUX_LEVEL_INFO,
                       "%llu dispatches had too few samples to themselves, so their counters are "
                       "suspect: " BLURRED_FIX,
                       (unsigned long long)ledger->blurred);
    ledger_clear(ledger);
    return rc;
}
