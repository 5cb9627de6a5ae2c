/* Makes a profile's calls again, in their order, by walking all of its tables side by side. */
#include "lib/support/name.h"
#include "plugins/importers/profile/profile.h"
#include "plugins/importers/profile/reader.h"

#include <stdlib.h>

struct replay {
    const struct pmux_sink *sink;
    struct reader reader;
    ARRAY_OF(uint32_t) series; /* the sink's id for each of ours */
    ARRAY_OF(struct pmux_frame) locations;
    ARRAY_OF(struct stack_entry) stacks;
    ARRAY_OF(struct pmux_reading) readings;
    ARRAY_OF(struct pmux_frame) frames;
    int64_t call;
    int64_t torn_call; /* where the rows of an interval that was only partly saved begin, or 0 */
};

static int damaged(struct replay *replay, const char *cause)
{
    return reader_damaged(&replay->reader, cause);
}

static int take(struct replay *replay, enum table_id id, void *item)
{
    return reader_take(&replay->reader, id, replay->call, item);
}

/* A last interval with fewer rows than the one before lacks some CPUs or threads. */
static const char find_torn_interval[] =
    "WITH last AS (SELECT min(call) AS call, count(*) AS size FROM raw_rows WHERE flags & 1"
    "              GROUP BY part, run, time_ns ORDER BY 1 DESC LIMIT 2)"
    "SELECT a.call FROM last a, last b WHERE a.call > b.call AND a.size < b.size";

static int load_stacks(struct replay *replay)
{
    struct reader *reader = &replay->reader;
    int rc;

    while (reader->cursors[TABLE_LOCATIONS].key) {
        struct pmux_frame frame = {0};

        rc = reader_take(reader, TABLE_LOCATIONS, (int64_t)replay->locations.count + 1, &frame);
        if (rc < 0)
            return rc;
        if (!ARRAY_PUSH(replay->locations, frame))
            return fail_memory(reader->error);
    }
    while (reader->cursors[TABLE_STACKS].key) {
        struct stack_entry entry = {0};

        rc = reader_take(reader, TABLE_STACKS, (int64_t)replay->stacks.count + 1, &entry);
        if (rc < 0)
            return rc;
        if (entry.caller > replay->stacks.count || !entry.location ||
            entry.location > replay->locations.count)
            return damaged(replay, "a stack has an unknown caller or location");
        if (!ARRAY_PUSH(replay->stacks, entry))
            return fail_memory(reader->error);
    }
    return 0;
}

/* `first` is the first reading, where that is not in the table of readings. */
static int take_readings(struct replay *replay, uint32_t count, const struct pmux_reading *first)
{
    if (count > PROFILE_ITEM_LIMIT)
        return damaged(replay, "a row has too many readings");
    for (replay->readings.count = 0; replay->readings.count < count;) {
        struct pmux_reading reading = {0};
        int rc;

        if (first && !replay->readings.count)
            reading = *first;
        else if ((rc = take(replay, TABLE_READINGS, &reading)) < 0)
            return rc;
        if (reading.series >= replay->series.count || reading.status > PMUX_SUSPECT)
            return damaged(replay, "a reading has an unknown series or status");
        reading.series = replay->series.items[reading.series];
        if (!ARRAY_PUSH(replay->readings, reading))
            return fail_memory(replay->reader.error);
    }
    return 0;
}

static int take_frames(struct replay *replay, uint32_t count, uint32_t stack)
{
    if (count > PROFILE_ITEM_LIMIT)
        return damaged(replay, "a stack has too many frames");
    if (!ARRAY_RESERVE(replay->frames, count))
        return fail_memory(replay->reader.error);
    for (uint32_t depth = 0; depth < count; depth++) {
        struct pmux_frame *frame = &replay->frames.items[depth];
        int rc;

        if (replay->reader.format == 1) {
            *frame = (struct pmux_frame){0};
            if ((rc = take(replay, TABLE_FRAMES, frame)) < 0)
                return rc;
        } else if (!stack || stack > replay->stacks.count) {
            return damaged(replay, "a stack is missing");
        } else {
            *frame = replay->locations.items[replay->stacks.items[stack - 1].location - 1];
            stack = replay->stacks.items[stack - 1].caller;
        }
    }
    return 0;
}

static int replay_record(struct replay *replay)
{
    struct record_call call = {.record = {.size = sizeof call.record,
                                          .reading_stride = sizeof(struct pmux_reading),
                                          .frame_stride = sizeof(struct pmux_frame)}};
    struct pmux_record *record = &call.record;
    int rc = take(replay, TABLE_RECORDS, &call);
    const struct pmux_reading *period =
        replay->reader.format > 1 && has_period(record) ? &call.period : NULL;

    if (rc < 0 || (rc = take_readings(replay, record->reading_count, period)) < 0 ||
        (rc = take_frames(replay, record->frame_count, call.stack)) < 0)
        return rc;
    record->readings = replay->readings.items;
    record->frames = replay->frames.items;
    return replay->sink->record(replay->sink, record);
}

static int replay_row(struct replay *replay)
{
    struct pmux_row row = {.size = sizeof row, .reading_stride = sizeof *row.readings};
    int rc;

    if ((rc = take(replay, TABLE_ROWS, &row)) < 0 ||
        (rc = take_readings(replay, row.reading_count, NULL)) < 0)
        return rc;
    if (replay->torn_call && replay->call >= replay->torn_call && (row.flags & PMUX_ROW_INTERVAL))
        return 0;
    row.readings = replay->readings.items;
    return replay->sink->row(replay->sink, &row);
}

static int replay_series(struct replay *replay)
{
    struct series_call call = {.series = {.size = sizeof call.series, .counter = &call.counter},
                               .counter = {.size = sizeof call.counter}};
    int rc = take(replay, TABLE_SERIES, &call);

    if (rc < 0)
        return rc;
    if (!call.counter.name || call.counter.type > PMUX_TYPE_F64 ||
        call.counter.kind > PMUX_KIND_PEAK || call.counter.scope > PMUX_SCOPE_DISPATCH)
        return damaged(replay, "a counter has no name, or is of an unknown kind");
    rc = replay->sink->series(replay->sink, &call.series);
    if (rc < 0)
        return rc;
    return ARRAY_PUSH(replay->series, (uint32_t)rc) ? 0 : fail_memory(replay->reader.error);
}

static int replay_device(struct replay *replay)
{
    struct pmux_device device = {.size = sizeof device};
    int rc = take(replay, TABLE_DEVICES, &device);

    if (rc < 0)
        return rc;
    if (device.kind > PMUX_DEVICE_GPU)
        return damaged(replay, "a device is of an unknown kind");
    device.name = or_empty(device.name);
    return replay->sink->device(replay->sink, &device);
}

static int replay_plain(struct replay *replay, enum table_id id)
{
    const struct pmux_sink *sink = replay->sink;
    struct plain_call call = {0};
    int rc = take(replay, id, &call);
    const char *first = or_empty(call.first), *second = or_empty(call.second);

    if (rc < 0)
        return rc;
    switch (id) {
    case TABLE_PARTS:
        return sink->part ? sink->part(sink, call.first, call.second) : 0;
    case TABLE_FACTS:
        return sink->fact(sink, first, second);
    case TABLE_NOTES:
        return sink->note(sink, call.level, first);
    case TABLE_CONSTANTS:
        return sink->constant(sink, first, second, call.value);
    default:
        return sink->definitions(sink, first, second);
    }
}

static int replay_call(struct replay *replay)
{
    enum table_id id = 0;

    while (id < CALL_TABLE_COUNT && replay->reader.cursors[id].key != replay->call)
        id++;
    switch (id) {
    case CALL_TABLE_COUNT:
        return damaged(replay, "a row is missing");
    case TABLE_RECORDS:
        return replay_record(replay);
    case TABLE_ROWS:
        return replay_row(replay);
    case TABLE_SERIES:
        return replay_series(replay);
    case TABLE_DEVICES:
        return replay_device(replay);
    default:
        return replay_plain(replay, id);
    }
}

static int replay_calls(struct replay *replay)
{
    int rc = load_stacks(replay);

    for (replay->call = 1; replay->call <= replay->reader.call_count && rc >= 0; replay->call++)
        rc = replay_call(replay);
    if (rc < 0 || (rc = reader_finish(&replay->reader)) < 0 || replay->reader.complete)
        return rc;
    return sink_note(replay->sink, PMUX_LEVEL_WARNING,
                     "%s is incomplete: its run was killed, failed or is still going, so this "
                     "covers only what was saved until then",
                     replay->reader.path);
}

int profile_replay(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                   struct pmux_error *error)
{
    struct replay replay = {.sink = sink};
    int rc = reader_open(&replay.reader, path, error);

    (void)host;
    if (rc == 0 && !replay.reader.complete)
        rc = reader_query(&replay.reader, find_torn_interval, &replay.torn_call);
    if (rc == 0)
        rc = replay_calls(&replay);
    reader_close(&replay.reader);
    free(replay.series.items);
    free(replay.locations.items);
    free(replay.stacks.items);
    free(replay.readings.items);
    free(replay.frames.items);
    return rc;
}
