#include "cli/check/inspector.h"

#include "core/loader.h"
#include "lib/support/buffer.h"
#include "lib/support/clock.h"
#include "lib/support/name.h"
#include "lib/support/stride.h"

/* A device's clock is matched to the host's only so well. */
static const uint64_t CLOCK_SLACK_NS = 1000000000;

static struct inspector *enter(const struct pmux_sink *sink)
{
    struct inspector *inspector = sink->context;

    pthread_mutex_lock(&inspector->lock);
    if (inspector->has_ended && !inspector->breach)
        inspector->breach = "uses the sink after `end` has returned";
    return inspector;
}

static int leave(struct inspector *inspector, const char *breach, int result)
{
    if (!inspector->breach)
        inspector->breach = breach;
    pthread_mutex_unlock(&inspector->lock);
    return result;
}

static int on_texts(const struct pmux_sink *sink, const char *first, const char *second)
{
    (void)first, (void)second;
    return leave(enter(sink), NULL, 0);
}

static int on_note(const struct pmux_sink *sink, uint32_t level, const char *text)
{
    bool is_sound = text && level <= PMUX_LEVEL_ERROR;

    return leave(enter(sink), is_sound ? NULL : "gives a note without a text or a level", 0);
}

static int on_device(const struct pmux_sink *sink, const struct pmux_device *given)
{
    struct pmux_device device;
    bool is_sound =
        adopt(&device, sizeof device, given) && device.name && device.kind <= PMUX_DEVICE_GPU;

    return leave(enter(sink), is_sound ? NULL : "declares a device without a size, name or kind",
                 0);
}

static int on_constant(const struct pmux_sink *sink, const char *device, const char *name,
                       double value)
{
    (void)device, (void)value;
    return leave(enter(sink), name ? NULL : "gives a constant without a name", 0);
}

static int on_series(const struct pmux_sink *sink, const struct pmux_series *given)
{
    struct inspector *inspector = enter(sink);
    struct pmux_counter counter;
    struct pmux_series series;
    struct buffer key = {0};
    int id;

    adopt(&series, sizeof series, given);
    if (!adopt(&counter, sizeof counter, series.counter) || !counter.name)
        return leave(inspector, "declares a series without a size or a counter's name", -EPROTO);
    buffer_printf(&key, "%u %u %u %s\n%s", series.instance, series.group, series.pass,
                  or_empty(series.device), counter.name);
    id = key.failed ? -ENOMEM : map_add(&inspector->series, key.data, key.length);
    buffer_free(&key);
    return leave(inspector, NULL, id);
}

static const char *inspect_readings(const struct inspector *inspector,
                                    const struct pmux_reading *readings, uint32_t count,
                                    uint32_t stride)
{
    if (count && (!readings || stride < STRIDE_THROUGH(struct pmux_reading, reason)))
        return "pushes readings without their array or its stride";
    for (uint32_t i = 0; i < count; i++) {
        struct pmux_reading reading;

        stride_copy(&reading, sizeof reading, readings, stride, i);
        if (reading.series >= inspector->series.entries.count)
            return "pushes a reading of a series that it never declared";
        if (reading.status > PMUX_SUSPECT || (reading.status != PMUX_MEASURED && !reading.reason))
            return "pushes a reading that is not measured, and has no reason";
    }
    return NULL;
}

static int on_row(const struct pmux_sink *sink, const struct pmux_row *given)
{
    struct inspector *inspector = enter(sink);
    struct pmux_row row;

    adopt(&row, sizeof row, given);
    if (row.run != inspector->run)
        return leave(inspector, "pushes a row without a size, or not of the request's `run`", 0);
    return leave(inspector,
                 inspect_readings(inspector, row.readings, row.reading_count, row.reading_stride),
                 0);
}

static const char *inspect_times(const struct inspector *inspector,
                                 const struct pmux_record *record)
{
    if (!record->begin_ns)
        return NULL;
    if (record->end_ns && record->end_ns < record->begin_ns)
        return "pushes a record that ends before it begins";
    if (record->begin_ns + CLOCK_SLACK_NS < inspector->begin_ns ||
        record->begin_ns > clock_now_ns() + CLOCK_SLACK_NS)
        return "pushes a record whose time is not the run's, in nanoseconds of CLOCK_MONOTONIC";
    return NULL;
}

/* The lack of what a record of its kind must have. */
static const char *inspect_kind(const struct pmux_record *record)
{
    switch (record->kind) {
    case 0:
        return "pushes a record without a size or a kind";
    case PMUX_RECORD_SAMPLE:
        return record->reading_count ? NULL : "pushes a sample without its period";
    case PMUX_RECORD_DISPATCH:
    case PMUX_RECORD_SPAN:
    case PMUX_RECORD_MAPPING:
    case PMUX_RECORD_NAME:
    case PMUX_RECORD_WAIT:
    case PMUX_RECORD_CALL:
        return record->name ? NULL : "pushes a record without a name";
    default:
        return NULL;
    }
}

static const char *inspect_record(const struct inspector *inspector,
                                  const struct pmux_record *record)
{
    bool is_about_mappings = record->kind == PMUX_RECORD_MAPPING ||
                             record->kind == PMUX_RECORD_FORK || record->kind == PMUX_RECORD_EXEC;
    const char *breach = inspect_kind(record);

    if (breach || (breach = inspect_times(inspector, record)))
        return breach;
    if (record->run != inspector->run && !is_about_mappings)
        return "pushes a record that is not of the request's `run`";
    if (record->frame_count &&
        (!record->frames || record->frame_stride < STRIDE_THROUGH(struct pmux_frame, source)))
        return "pushes frames without their array or its stride";
    return inspect_readings(inspector, record->readings, record->reading_count,
                            record->reading_stride);
}

static int on_record(const struct pmux_sink *sink, const struct pmux_record *given)
{
    struct inspector *inspector = enter(sink);
    struct pmux_record record;

    adopt(&record, sizeof record, given);
    inspector->records++;
    inspector->samples += record.kind == PMUX_RECORD_SAMPLE;
    return leave(inspector, inspect_record(inspector, &record), inspector->refusal);
}

void inspector_open(struct inspector *inspector, uint32_t run, int refusal)
{
    *inspector = (struct inspector){.sink = {.size = sizeof inspector->sink,
                                             .context = inspector,
                                             .part = on_texts,
                                             .fact = on_texts,
                                             .note = on_note,
                                             .device = on_device,
                                             .constant = on_constant,
                                             .definitions = on_texts,
                                             .series = on_series,
                                             .row = on_row,
                                             .record = on_record},
                                    .run = run,
                                    .begin_ns = clock_now_ns(),
                                    .refusal = refusal,
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
}

void inspector_end(struct inspector *inspector)
{
    pthread_mutex_lock(&inspector->lock);
    inspector->has_ended = true;
    pthread_mutex_unlock(&inspector->lock);
}

const char *inspector_breach(struct inspector *inspector)
{
    const char *breach;

    pthread_mutex_lock(&inspector->lock);
    breach = inspector->breach;
    pthread_mutex_unlock(&inspector->lock);
    return breach;
}
