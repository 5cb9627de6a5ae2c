/* The sink: checks what it is given, passes it to the store, and hands it on. */
#include "core/analysis/state.h"

#include "lib/support/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PART_LIMIT = 1 << 20, RUN_LIMIT = 1 << 20 };

#define LOCKED(sink, action)                                                                       \
    struct analysis *analysis = (sink)->context;                                                   \
    int failure = analysis_lock(analysis);                                                         \
    return analysis_unlock(analysis, failure ? failure : (action))

static int fail_limit(struct analysis *analysis, int rc, const char *what)
{
    return rc == -E2BIG ? fail(&analysis->error, rc, "the input is past the limit on %s", what)
                        : analysis_out_of_memory(analysis);
}

/* ---- Parts ---- */

int sink_add_part(struct analysis *analysis, const char *rank, const char *host)
{
    struct part *part = &analysis->parts.items[analysis->part];
    int rc = part->has_data ? rows_flush(analysis) : 0;

    if (rc < 0 || (rc = SAVE(analysis, part, rank, host)) < 0)
        return rc;
    if (part->has_data) {
        if (analysis->parts.count == PART_LIMIT || !ARRAY_PUSH(analysis->parts, (struct part){0}))
            return fail_limit(analysis, analysis->parts.count == PART_LIMIT ? -E2BIG : 0, "ranks");
        part = &analysis->parts.items[++analysis->part];
    }
    part->rank = rank ? arena_strdup(&analysis->memory, rank) : part->rank;
    part->host = host ? arena_strdup(&analysis->memory, host) : part->host;
    return analysis->memory.failed ? analysis_out_of_memory(analysis) : 0;
}

/* A part without a rank is numbered. A rank that is taken gets its host, then a number. */
static int name_part(struct analysis *analysis, struct part *part)
{
    struct arena *memory = &analysis->memory;
    const char *rank = part->rank ? part->rank : arena_printf(memory, "%u", analysis->part);
    const char *name = rank;

    if (name && part->host && map_find_text(&analysis->ranks, name) >= 0)
        name = arena_printf(memory, "%s@%s", rank, part->host);
    if (name && map_find_text(&analysis->ranks, name) >= 0)
        name = arena_printf(memory, "%s#%u", rank, analysis->part);
    part->rank = name;
    return name && map_add_text(&analysis->ranks, name) >= 0 ? 0 : analysis_out_of_memory(analysis);
}

static int begin_data(struct analysis *analysis, uint32_t run)
{
    struct part *part = &analysis->parts.items[analysis->part];
    int rc;

    if (run >= RUN_LIMIT)
        return fail_limit(analysis, -E2BIG, "runs");
    if (run >= part->run_count)
        part->run_count = run + 1;
    if (part->has_data)
        return 0;
    part->has_data = true;
    if ((rc = name_part(analysis, part)) < 0 || (rc = filters_prepare(analysis)) < 0)
        return rc;
    /* A run that is killed must leave its definitions behind. */
    return analysis->options.live ? facts_save(analysis) : 0;
}

/* ---- Devices ---- */

static int add_device(struct analysis *analysis, const char *name)
{
    size_t known = analysis->hardware.devices.count;
    int index = hardware_device(&analysis->hardware, name);

    if (index < 0 || !ARRAY_EXTEND(analysis->devices, analysis->hardware.devices.count))
        return fail_limit(analysis, index, "devices");
    analysis->generation += analysis->hardware.devices.count != known;
    return index;
}

static const char *renaming_key(struct analysis *analysis, const char *name)
{
    analysis->key.length = 0;
    buffer_printf(&analysis->key, "%u %s", analysis->part, or_empty(name));
    return buffer_text(&analysis->key);
}

int sink_device(struct analysis *analysis, const char *name)
{
    int renamed = analysis->renamed.count
                      ? map_find_text(&analysis->renamed_keys, renaming_key(analysis, name))
                      : -1;

    return renamed < 0 ? add_device(analysis, name) : (int)analysis->renamed.items[renamed];
}

/* Ranks on different models have different formulas, so their counts stay apart. */
static int add_variant(struct analysis *analysis, size_t first, struct pmux_device *device)
{
    const char *name = arena_printf(&analysis->memory, "%s@%s", device->name, device->id);
    int index = name ? add_device(analysis, name) : analysis_out_of_memory(analysis), key;

    if (index < 0)
        return index;
    key = map_add_text(&analysis->renamed_keys, renaming_key(analysis, device->name));
    if (key < 0 || analysis->key.failed || !ARRAY_EXTEND(analysis->renamed, (size_t)key + 1))
        return analysis_out_of_memory(analysis);
    analysis->renamed.items[key] = (size_t)index;
    analysis->devices.items[first].is_variant = analysis->devices.items[index].is_variant = true;
    return index;
}

/* A report's heading names the first CPU and the first GPU. */
static int name_model(struct analysis *analysis, const struct pmux_device *device)
{
    const char *key = device->kind == PMUX_DEVICE_CPU ? "cpu" : "gpu";
    const char *name = device->description ? device->description : device->id;

    return device->kind == PMUX_DEVICE_OTHER || !name || facts_get(analysis, key)
               ? 0
               : facts_take(analysis, key, name);
}

static int take_device(struct analysis *analysis, const struct pmux_device *given)
{
    const struct request *request = &analysis->request;
    struct pmux_device device, known;
    const char *model;
    int index, rc;

    adopt(&device, sizeof device, given);
    device.size = sizeof device;
    device.name = or_empty(device.name);
    model = device.kind == PMUX_DEVICE_CPU   ? request->cpu
            : device.kind == PMUX_DEVICE_GPU ? request->gpu
                                             : NULL;
    if (model && !analysis->options.live)
        device.id = model;
    if ((rc = name_model(analysis, &device)) < 0 || (rc = SAVE(analysis, device, &device)) < 0)
        return rc;
    if ((index = add_device(analysis, device.name)) < 0)
        return index;
    known = analysis->hardware.devices.items[index];
    if (analysis->part && known.id && device.id && strcmp(known.id, device.id) != 0 &&
        (index = add_variant(analysis, (size_t)index, &device)) < 0)
        return index;
    known = analysis->hardware.devices.items[index];
    if (known.kind == device.kind && (!device.id || strcmp(or_empty(known.id), device.id) == 0) &&
        (known.description || !device.description))
        return 0;
    device.name = known.name;
    analysis->generation++;
    return hardware_declare(&analysis->hardware, &device) < 0 ? analysis_out_of_memory(analysis)
                                                              : 0;
}

static int take_constant(struct analysis *analysis, const char *device, const char *name,
                         double value)
{
    int rc = SAVE(analysis, constant, device, name, value);
    int index = rc < 0 ? rc : sink_device(analysis, device);
    double before;

    if (index < 0)
        return index;
    if (!hardware_constant(&analysis->hardware, (size_t)index, name, &before) || before != value)
        analysis->generation++;
    rc = hardware_set_constant(&analysis->hardware, analysis->hardware.devices.items[index].name,
                               name, value);
    return rc < 0 ? analysis_out_of_memory(analysis) : 0;
}

/* ---- Series ---- */

int sink_declare(struct analysis *analysis, size_t device, const struct pmux_series *series,
                 const struct pmux_counter *counter)
{
    size_t known = analysis->table.series.count;
    int id = series_declare(&analysis->table, device, series, counter), rc;
    struct pmux_series whole = *series;

    if (id < 0)
        return fail_limit(analysis, id, "counters, their instances or the length of a name");
    if (analysis->table.series.count == known)
        return id;
    analysis->generation++;
    whole.size = sizeof whole;
    whole.counter = counter;
    whole.device = series->device ? series->device : analysis->hardware.devices.items[device].name;
    rc = SAVE(analysis, series, &whole);
    return rc < 0 ? rc : id;
}

static const struct derivation {
    const char *name, *unit, *description;
    uint32_t kind;
} derivations[DERIVED_COUNT] = {
    {"duration_time", "ns", "Elapsed time", KIND_ELAPSED},
    {"dispatches", NULL, "Kernels that ran on any accelerator", PMUX_KIND_CUMULATIVE},
    {"dispatch_ns", "ns", "The durations of those kernels, added up", PMUX_KIND_CUMULATIVE},
    {"copies", NULL, "Copies to, from and on accelerators", PMUX_KIND_CUMULATIVE},
    {"copy_bytes", "bytes", "What those copies moved", PMUX_KIND_CUMULATIVE},
    {"accelerator_compute_ns", "ns", "Time in which some kernel ran", PMUX_KIND_GAUGE},
    {"accelerator_copy_ns", "ns", "Time in which only copies ran", PMUX_KIND_GAUGE},
    {"accelerator_idle_ns", "ns", "Time in which no kernel or copy ran", PMUX_KIND_GAUGE},
    {"samples", NULL, "Samples of any event", PMUX_KIND_CUMULATIVE},
    {"calls", NULL, "How often it ran", PMUX_KIND_CUMULATIVE},
    {"total_ns", "ns", "The time of all its calls", PMUX_KIND_CUMULATIVE},
    {"share", "%", "Its part of all kernels' time, or of the first sampled event", PMUX_KIND_GAUGE},
    {"mean_ns", "ns", "The mean time of a call", PMUX_KIND_GAUGE},
    {"min_ns", "ns", "The shortest call", PMUX_KIND_GAUGE},
    {"max_ns", "ns", "The longest call", PMUX_KIND_GAUGE},
    {"stddev_ns", "ns", "The standard deviation of the calls", PMUX_KIND_GAUGE},
};

static void mark_derived(struct analysis *analysis, size_t device, enum derived which, int id)
{
    struct series *series = &analysis->table.series.items[id];
    int *first = &analysis->devices.items[device].derived[which];

    *first = *first ? *first : id + 1;
    series->kind = derivations[which].kind;
    analysis->table.counters.items[series->counter].derived = true;
}

int sink_derived(struct analysis *analysis, size_t device, enum derived which)
{
    const struct derivation *derivation = &derivations[which];
    int id = derived_series(analysis, device, which);

    if (id != NO_SERIES)
        return id;
    id = sink_declare(analysis, device, &(struct pmux_series){0},
                      &(struct pmux_counter){.size = sizeof(struct pmux_counter),
                                             .name = derivation->name,
                                             .unit = derivation->unit,
                                             .description = derivation->description});
    if (id >= 0)
        mark_derived(analysis, device, which, id);
    return id;
}

static int take_series(struct analysis *analysis, const struct pmux_series *given)
{
    struct pmux_counter counter;
    struct pmux_series series;
    int device, id;

    adopt(&series, sizeof series, given);
    if (!adopt(&counter, sizeof counter, series.counter) || !counter.name ||
        counter.kind > PMUX_KIND_PEAK)
        return fail(&analysis->error, -EPROTO, "a series has no name, or is of an unknown kind");
    counter.size = sizeof counter;
    if ((device = sink_device(analysis, series.device)) < 0 ||
        (id = sink_declare(analysis, (size_t)device, &series, &counter)) < 0)
        return device < 0 ? device : id;
    for (enum derived which = 0; which < DERIVED_COUNT; which++)
        if (strcmp(derivations[which].name, counter.name) == 0 &&
            (device == HOST_DEVICE || which >= DERIVED_CALLS))
            mark_derived(analysis, (size_t)device, which, id);
    return id;
}

/* ---- Rows and records ---- */

static int take_row(struct analysis *analysis, const struct pmux_row *given)
{
    struct pmux_row row;
    int rc;

    if ((rc = intake_row(&analysis->intake, given, &row, &analysis->error)) < 0 ||
        (rc = begin_data(analysis, row.run)) < 0 ||
        (rc = rows_scale(analysis, row.readings, row.reading_count, row.duration_ns)) < 0 ||
        (rc = SAVE(analysis, row, &row)) < 0)
        return rc;
    return rows_take(analysis, &row);
}

static int take_loss(struct analysis *analysis, const struct pmux_record *record)
{
    const char *what = record->name ? record->name : "records";
    char name[NAME_LIMIT + 1], folded[NAME_LIMIT + 1];
    struct pmux_counter counter = {.size = sizeof counter, .name = name};
    int id;

    name_fold(folded, what);
    snprintf(name, sizeof name, "lost_%.100s", folded);
    if ((id = sink_declare(analysis, HOST_DEVICE, &(struct pmux_series){0}, &counter)) < 0)
        return id;
    analysis->lost_records |= record->id && strcmp(what, "samples") != 0;
    if (record->id)
        analysis_remark(analysis, PMUX_LEVEL_WARNING, "%" PRIu64 " %s were lost", record->id, what);
    analysis->addends.items[0] = addend_of_count(id, PMUX_KIND_CUMULATIVE, record->id);
    analysis->addends.count = 1;
    return rows_add_to_places(analysis, &(struct pmux_row){.run = record->run}, 1);
}

/* 1 if the record is not for the writer. */
static int count_record(struct analysis *analysis, struct pmux_record *record)
{
    int rc;

    switch (record->kind) {
    case PMUX_RECORD_DISPATCH:
    case PMUX_RECORD_COPY:
        analysis->has_copies |= record->kind == PMUX_RECORD_COPY;
        return dispatches_take(analysis, record);
    case PMUX_RECORD_SPAN:
        return activity_take(analysis, record);
    case PMUX_RECORD_SAMPLE:
        return samples_take(analysis, record);
    case PMUX_RECORD_LOST:
        rc = take_loss(analysis, record);
        return rc < 0 ? rc : 1;
    default:
        return 1;
    }
}

static int take_record(struct analysis *analysis, const struct pmux_record *given)
{
    const struct writer *writer = analysis->options.writer;
    struct pmux_record record;
    int rc;

    if ((rc = intake_record(&analysis->intake, given, &record, &analysis->error)) < 0 ||
        (rc = begin_data(analysis, record.run)) < 0 ||
        (rc = rows_scale(analysis, record.readings, record.reading_count,
                         record.end_ns > record.begin_ns ? record.end_ns - record.begin_ns : 0)) <
            0 ||
        (rc = SAVE(analysis, record, &record)) < 0 || (rc = count_record(analysis, &record)) != 0)
        return rc < 0 ? rc : 0;
    if (!writer || !writer->calls.record)
        return 0;
    if (!analysis->start_ns)
        analysis->start_ns = record.begin_ns;
    if (analysis->report.start_ns != analysis->start_ns || !analysis->report.size)
        rc = facts_publish(analysis);
    return rc < 0
               ? rc
               : writer->calls.record(writer->self, &analysis->report, &record, &analysis->error);
}

/* ---- The table of calls ---- */

static int on_part(const struct pmux_sink *sink, const char *rank, const char *host)
{
    LOCKED(sink, sink_add_part(analysis, rank, host));
}

static int on_fact(const struct pmux_sink *sink, const char *key, const char *value)
{
    LOCKED(sink, facts_take(analysis, or_empty(key), or_empty(value)));
}

static int on_note(const struct pmux_sink *sink, uint32_t level, const char *text)
{
    struct session *session = ((struct analysis *)sink->context)->session;

    if (level == PMUX_LEVEL_DEBUG)
        session->host.log(&session->host, level, or_empty(text));
    else
        notes_add(&session->notes, level, or_empty(text));
    return 0;
}

static int on_device(const struct pmux_sink *sink, const struct pmux_device *device)
{
    LOCKED(sink, take_device(analysis, device));
}

static int on_constant(const struct pmux_sink *sink, const char *device, const char *name,
                       double value)
{
    LOCKED(sink, take_constant(analysis, or_empty(device), or_empty(name), value));
}

static int on_definitions(const struct pmux_sink *sink, const char *name, const char *text)
{
    LOCKED(sink, facts_take_definitions(analysis, or_empty(name), or_empty(text)));
}

static int on_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    LOCKED(sink, take_series(analysis, series));
}

static int on_row(const struct pmux_sink *sink, const struct pmux_row *row)
{
    LOCKED(sink, take_row(analysis, row));
}

static int on_record(const struct pmux_sink *sink, const struct pmux_record *record)
{
    LOCKED(sink, take_record(analysis, record));
}

void sink_connect(struct analysis *analysis)
{
    analysis->sink = (struct pmux_sink){.size = sizeof analysis->sink,
                                        .context = analysis,
                                        .part = on_part,
                                        .fact = on_fact,
                                        .note = on_note,
                                        .device = on_device,
                                        .constant = on_constant,
                                        .definitions = on_definitions,
                                        .series = on_series,
                                        .row = on_row,
                                        .record = on_record};
}
