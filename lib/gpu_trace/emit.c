/* Joins a trace's work to the calls that launched it, and gives it all to the sink. */
#include "lib/gpu_names/marks.h"
#include "lib/gpu_trace/trace.h"
#include "lib/nvidia_metrics/behavior.h"
#include "lib/support/window.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Beside enum pmux_record_marks. */
#define CALL_LAUNCHES (UINT32_C(1) << 31)
#define MARKS_KNOWN (UINT32_C(1) << 30)

struct extent {
    uint64_t begin_ns, end_ns;
};

struct emitter {
    struct trace *trace;
    const struct pmux_sink *sink;
    struct extent all, of_work;
    uint64_t timed_kernels, dispatches;
    uint32_t *marks; /* by name */
    struct trace_device_name *device_names;
    struct pmux_reading *readings;
};

static void extend(struct extent *extent, const struct trace_event *event)
{
    if (event->begin_ns < extent->begin_ns)
        extent->begin_ns = event->begin_ns;
    if (event->end_ns > extent->end_ns)
        extent->end_ns = event->end_ns;
}

static void survey(struct emitter *emitter)
{
    struct trace *trace = emitter->trace;

    FOR_EACH (range, trace->ranges)
        extend(&emitter->all, range);
    FOR_EACH (call, trace->calls)
        extend(&emitter->all, &call->event);
    FOR_EACH (work, trace->work) {
        extend(&emitter->all, &work->event);
        if (work->kind != PMUX_RECORD_MEMORY)
            extend(&emitter->of_work, &work->event);
        emitter->timed_kernels += work->kind == PMUX_RECORD_DISPATCH;
    }
    /* A record's time of 0 means that it has none. */
    if (!trace->base_ns && !emitter->all.begin_ns)
        trace->base_ns = 1000000000;
}

static const char *name_of(const struct emitter *emitter, uint32_t name)
{
    return emitter->trace->names.entries.items[name].key;
}

static uint32_t marks_of(struct emitter *emitter, uint32_t name, uint32_t wanted)
{
    if (!emitter->marks[name])
        emitter->marks[name] = MARKS_KNOWN | marks_of_call(name_of(emitter, name)) |
                               marks_of_kernel(name_of(emitter, name));
    return emitter->marks[name] & wanted;
}

static struct pmux_record record_of(const struct emitter *emitter, uint32_t kind,
                                    const struct trace_event *event)
{
    return (struct pmux_record){.size = sizeof(struct pmux_record),
                                .kind = kind,
                                .pid = event->pid,
                                .tid = event->tid,
                                .begin_ns = emitter->trace->base_ns + event->begin_ns,
                                .end_ns = emitter->trace->base_ns + event->end_ns,
                                .name = name_of(emitter, event->name),
                                .flags = event->flags & ~CALL_LAUNCHES};
}

/* ---- Before the records ---- */

static int emit_device(struct emitter *emitter, uint32_t number)
{
    const struct trace_device *device = &emitter->trace->devices[number];
    char id[32] = "cuda";

    /* HIP's compute capability does not tell one architecture from another. CUDA's loads the
     * chip's tables, for 0.4 s and 120 MB, and only counters need those. */
    if (emitter->trace->is_hip)
        snprintf(id, sizeof id, "hip");
    else if (device->major && emitter->trace->counted.count)
        snprintf(id, sizeof id, "sm_%u%u", device->major, device->minor);
    emitter->device_names[number] = trace_device_name(emitter->trace, number);
    return emitter->sink->device(emitter->sink,
                                 &(struct pmux_device){.size = sizeof(struct pmux_device),
                                                       .kind = PMUX_DEVICE_GPU,
                                                       .name = emitter->device_names[number].text,
                                                       .id = id,
                                                       .description = device->description});
}

static int emit_heading(struct emitter *emitter)
{
    const struct pmux_sink *sink = emitter->sink;
    const struct trace *trace = emitter->trace;
    char start[32];
    int rc = sink->part(sink, trace->rank, trace->host);

    snprintf(start, sizeof start, "%" PRIu64, trace->base_ns + emitter->all.begin_ns);
    if (rc >= 0)
        rc = sink->fact(sink, "format", trace->format);
    if (rc >= 0 && emitter->all.end_ns)
        rc = sink->fact(sink, "start_ns", start);
    for (uint32_t i = 0; i < TRACE_DEVICE_LIMIT && rc >= 0; i++)
        if (trace->devices[i].is_used)
            rc = emit_device(emitter, i);
    return rc;
}

/* ---- Work ---- */

static int compare_correlations(struct correlation a, struct correlation b)
{
    if (a.process != b.process)
        return a.process < b.process ? -1 : 1;
    return (a.number > b.number) - (a.number < b.number);
}

static int compare_times(const struct trace_event *a, const struct trace_event *b)
{
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static int by_correlation(const void *left, const void *right)
{
    const struct trace_call *a = left, *b = right;
    int order = compare_correlations(a->correlation, b->correlation);

    return order ? order : compare_times(&a->event, &b->event);
}

static int by_time(const void *left, const void *right)
{
    return compare_times(&((const struct trace_work *)left)->event,
                         &((const struct trace_work *)right)->event);
}

/* The first, since a call of the runtime and the driver's inside it can share a number. */
static struct trace_call *find_call(const struct trace *trace, struct correlation correlation)
{
    size_t low = 0, high = trace->calls.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_correlations(trace->calls.items[middle].correlation, correlation) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (!correlation.number || low == trace->calls.count ||
        compare_correlations(trace->calls.items[low].correlation, correlation) != 0)
        return NULL;
    return &trace->calls.items[low];
}

static int attach_counters(struct emitter *emitter, const struct trace_counted *counted,
                           struct pmux_record *record)
{
    const struct trace *trace = emitter->trace;

    for (size_t i = 0; i < counted->value_count; i++) {
        const struct trace_value *value = &trace->values.items[counted->first_value + i];
        const char *name = trace->counters.entries.items[value->counter].key;
        struct pmux_counter counter = {.size = sizeof counter,
                                       .type = PMUX_TYPE_F64,
                                       .kind = behavior_kind(behavior_of(name)),
                                       .scope = PMUX_SCOPE_DISPATCH,
                                       .name = name,
                                       .encoding = name};
        int series = emitter->sink->series(emitter->sink,
                                           &(struct pmux_series){.size = sizeof(struct pmux_series),
                                                                 .group = 1,
                                                                 .device = record->device,
                                                                 .counter = &counter});

        if (series < 0)
            return series;
        emitter->readings[i] = (struct pmux_reading){
            .value.f64 = value->number, .status = PMUX_MEASURED, .series = (uint32_t)series};
    }
    record->readings = emitter->readings;
    record->reading_count = (uint32_t)counted->value_count;
    record->reading_stride = sizeof *emitter->readings;
    return 0;
}

static int emit_work(struct emitter *emitter, const struct trace_work *work)
{
    const struct trace *trace = emitter->trace;
    struct pmux_record record = record_of(emitter, work->kind, &work->event);
    struct trace_call *call = find_call(trace, work->correlation);
    int rc = 0;

    record.device = emitter->device_names[work->device].text;
    record.queue = work->queue;
    record.grid = work->grid;
    record.workgroup = work->workgroup;
    record.bytes = work->bytes;
    if (call) {
        call->event.flags |= CALL_LAUNCHES | (work->blocks_host ? PMUX_CALL_SYNCHRONIZES : 0);
        record.pid = call->event.pid;
        record.tid = call->event.tid;
        record.launch_ns = trace->base_ns + call->event.begin_ns;
    }
    if (work->kind == PMUX_RECORD_DISPATCH) {
        record.flags = marks_of(emitter, work->event.name, PMUX_DISPATCH_COMMUNICATES);
        if (trace->counted.count == emitter->timed_kernels)
            rc = attach_counters(emitter, &trace->counted.items[emitter->dispatches], &record);
        record.id = ++emitter->dispatches;
    }
    return rc < 0 ? rc : emitter->sink->record(emitter->sink, &record);
}

static int emit_untimed(struct emitter *emitter, const struct trace_counted *counted)
{
    struct pmux_record record = {.size = sizeof record,
                                 .kind = PMUX_RECORD_DISPATCH,
                                 .id = ++emitter->dispatches,
                                 .name = name_of(emitter, counted->name),
                                 .device = emitter->device_names[counted->device].text};
    int rc = attach_counters(emitter, counted, &record);

    return rc < 0 ? rc : emitter->sink->record(emitter->sink, &record);
}

/* Calls that only ask or set something would double the records, and explain nothing. */
static int emit_call(struct emitter *emitter, struct trace_event call)
{
    struct pmux_record record;

    call.flags |= marks_of(emitter, call.name, PMUX_CALL_SYNCHRONIZES | PMUX_CALL_ALLOCATES);
    if (!call.flags)
        return 0;
    record = record_of(emitter, PMUX_RECORD_CALL, &call);
    return emitter->sink->record(emitter->sink, &record);
}

static int emit_records(struct emitter *emitter)
{
    struct trace *trace = emitter->trace;
    int rc = 0;

    if (trace->calls.count)
        qsort(trace->calls.items, trace->calls.count, sizeof *trace->calls.items, by_correlation);
    if (trace->work.count)
        qsort(trace->work.items, trace->work.count, sizeof *trace->work.items, by_time);
    for (size_t i = 0; i < trace->ranges.count && rc >= 0; i++) {
        struct pmux_record span = record_of(emitter, PMUX_RECORD_SPAN, &trace->ranges.items[i]);

        rc = emitter->sink->record(emitter->sink, &span);
    }
    free(trace->ranges.items); /* the sink has its own by now */
    memset(&trace->ranges, 0, sizeof trace->ranges);
    for (size_t i = 0; i < trace->work.count && rc >= 0; i++)
        rc = emit_work(emitter, &trace->work.items[i]);
    for (size_t i = 0; i < trace->counted.count && !emitter->timed_kernels && rc >= 0; i++)
        rc = emit_untimed(emitter, &trace->counted.items[i]);
    for (size_t i = 0; i < trace->calls.count && rc >= 0; i++)
        rc = emit_call(emitter, trace->calls.items[i].event);
    if (rc >= 0 && trace->damage)
        rc = emitter->sink->record(emitter->sink,
                                   &(struct pmux_record){.size = sizeof(struct pmux_record),
                                                         .kind = PMUX_RECORD_LOST,
                                                         .detail = trace->damage});
    return rc;
}

/* ---- After them ---- */

static int emit_notes(const struct emitter *emitter, const struct pmux_host *host)
{
    const struct trace *trace = emitter->trace;
    double work_ns = (double)(emitter->of_work.end_ns - emitter->of_work.begin_ns);
    double outside_ns = (double)(emitter->all.end_ns - emitter->all.begin_ns) - work_ns;

    if (trace->counted.count && emitter->timed_kernels &&
        trace->counted.count != emitter->timed_kernels)
        return sink_note(
            emitter->sink, PMUX_LEVEL_WARNING,
            "%s: its counters are left out: they are of %zu ranges, and it has %" PRIu64 " kernels",
            trace->path, trace->counted.count, emitter->timed_kernels);
    if (!emitter->of_work.end_ns && !trace->counted.count)
        return sink_note(emitter->sink, PMUX_LEVEL_WARNING,
                         "%s: the trace has no kernel or copy of a GPU", trace->path);
    if (emitter->of_work.end_ns && outside_ns > 0.1 * work_ns && !host->option(host, WINDOW_OPTION))
        return sink_note(emitter->sink, PMUX_LEVEL_INFO,
                         "elapsed time is from the first GPU record to the last. The host was "
                         "traced for %.3f %s more, which --window 0: takes in",
                         outside_ns / (outside_ns < 1e9 ? 1e6 : 1e9),
                         outside_ns < 1e9 ? "ms" : "s");
    return 0;
}

int trace_emit(struct trace *trace, const struct pmux_host *host, const struct pmux_sink *sink,
               struct pmux_error *error)
{
    struct arena *memory = &trace->memory;
    struct emitter emitter = {
        trace,
        sink,
        .all = {UINT64_MAX, 0},
        .of_work = {UINT64_MAX, 0},
        .marks = ARENA_NEW(memory, uint32_t, trace->names.entries.count + 1),
        .device_names = ARENA_NEW(memory, struct trace_device_name, TRACE_DEVICE_LIMIT),
        .readings = ARENA_NEW(memory, struct pmux_reading, TRACE_COUNTER_LIMIT)};
    int rc;

    if (memory->failed)
        return fail_memory(error);
    survey(&emitter);
    if ((rc = emit_heading(&emitter)) < 0 || (rc = emit_records(&emitter)) < 0)
        return rc;
    rc = emit_notes(&emitter, host);
    return rc < 0 ? rc : 0;
}
