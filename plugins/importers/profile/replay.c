/* Makes a profile's calls again, in their order, by walking all of its tables side by side. */
#include "lib/support/arena.h"
#include "lib/support/array.h"
#include "lib/support/name.h"
#include "plugins/importers/profile/profile.h"

#include <stdlib.h>
#include <string.h>

struct string {
    const char *text;
    uint64_t sum;
};

struct cursor {
    sqlite3_stmt *statement;
    int64_t call; /* of the current row; 0 past the last */
};

struct replay {
    const char *path;
    const struct pmux_sink *sink;
    struct pmux_error *error;
    sqlite3 *database;
    struct cursor cursors[TABLE_COUNT];
    struct arena memory;
    ARRAY_OF(struct string) strings;
    ARRAY_OF(uint32_t) series; /* the sink's id for each of ours */
    ARRAY_OF(struct pmux_reading) readings;
    ARRAY_OF(struct pmux_frame) frames;
    int64_t call, call_count;
    int64_t torn_call; /* where the rows of an interval that was only partly saved begin, or 0 */
    uint64_t checksum, expected_checksum;
    bool complete;
};

static int damaged(struct replay *replay, const char *cause)
{
    return fail(replay->error, -EBADMSG, "%s: the profile is damaged: %s", replay->path, cause);
}

static int prepare(struct replay *replay, const char *sql, sqlite3_stmt **statement)
{
    int code = sqlite3_prepare_v2(replay->database, sql, -1, statement, NULL);

    return code == SQLITE_OK ? 0 : fail_sqlite(replay->error, replay->database, code, replay->path);
}

/* 1 for a row, 0 at the end. */
static int step(struct replay *replay, sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);

    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return code == SQLITE_ROW;
    return fail_sqlite(replay->error, replay->database, code, replay->path);
}

static int each_row(struct replay *replay, const char *sql,
                    int (*take)(struct replay *replay, sqlite3_stmt *row))
{
    sqlite3_stmt *statement = NULL;
    int rc = prepare(replay, sql, &statement);

    while (rc == 0 && (rc = step(replay, statement)) > 0)
        rc = take(replay, statement);
    sqlite3_finalize(statement);
    return rc;
}

static int take_summary(struct replay *replay, sqlite3_stmt *row)
{
    replay->complete = sqlite3_column_int(row, 0);
    replay->call_count = sqlite3_column_int64(row, 1);
    replay->expected_checksum = (uint64_t)sqlite3_column_int64(row, 2);
    return 0;
}

static int take_string(struct replay *replay, sqlite3_stmt *row)
{
    const char *text;

    if (sqlite3_column_int64(row, 0) != (int64_t)replay->strings.count + 1 ||
        sqlite3_column_type(row, 1) != SQLITE_TEXT)
        return damaged(replay, "a string is missing");
    text = arena_strdup(&replay->memory, (const char *)sqlite3_column_text(row, 1));
    if (!text || !ARRAY_PUSH(replay->strings, (struct string){text, checksum_text(text)}))
        return fail_memory(replay->error);
    return 0;
}

/* A last interval with fewer rows than the one before lacks some CPUs or threads. */
static const char find_torn_interval[] =
    "WITH last AS (SELECT min(call) AS call, count(*) AS size FROM raw_rows WHERE flags & 1"
    "              GROUP BY part, run, time_ns ORDER BY 1 DESC LIMIT 2)"
    "SELECT a.call FROM last a, last b WHERE a.call > b.call AND a.size < b.size";

static int take_torn_interval(struct replay *replay, sqlite3_stmt *row)
{
    replay->torn_call = sqlite3_column_int64(row, 0);
    return 0;
}

static int advance(struct replay *replay, struct cursor *cursor)
{
    int rc = step(replay, cursor->statement);

    cursor->call = rc > 0 ? sqlite3_column_int64(cursor->statement, 0) : 0;
    return rc < 0 ? rc : 0;
}

static int open_cursors(struct replay *replay)
{
    struct buffer sql = {0};
    int rc = 0;

    for (enum table_id id = 0; id < TABLE_COUNT && rc == 0; id++) {
        sql.length = 0;
        schema_add_select(&sql, id);
        if (sql.failed)
            rc = fail_memory(replay->error);
        else if ((rc = prepare(replay, buffer_text(&sql), &replay->cursors[id].statement)) == 0)
            rc = advance(replay, &replay->cursors[id]);
    }
    buffer_free(&sql);
    return rc;
}

static uint64_t column_bits(sqlite3_stmt *row, int column, enum field_type type)
{
    uint64_t bits;
    double real;

    if ((type != FIELD_F64 && type != FIELD_VALUE) ||
        sqlite3_column_type(row, column) != SQLITE_FLOAT)
        return (uint64_t)sqlite3_column_int64(row, column);
    real = sqlite3_column_double(row, column);
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* Fills `item` from the table's next row, which must belong to the current call. */
static int take(struct replay *replay, enum table_id id, void *item)
{
    const struct table *table = &profile_tables[id];
    struct cursor *cursor = &replay->cursors[id];

    if (cursor->call != replay->call)
        return damaged(replay, "a row is missing");
    for (size_t i = 0; i < table->field_count; i++) {
        const struct field *field = &table->fields[i];
        uint64_t bits = column_bits(cursor->statement, (int)i + KEY_COUNT, field->type);
        void *member = (char *)item + field->offset;

        if (field->type == FIELD_U32) {
            *(uint32_t *)member = (uint32_t)bits;
        } else if (field->type != FIELD_TEXT) {
            memcpy(member, &bits, sizeof bits);
        } else if (bits > replay->strings.count) {
            return damaged(replay, "a string is missing");
        } else if (bits) {
            *(const char **)member = replay->strings.items[bits - 1].text;
            replay->checksum = checksum_add(replay->checksum, replay->strings.items[bits - 1].sum);
        }
        replay->checksum = checksum_add(replay->checksum, bits);
    }
    return advance(replay, cursor);
}

static int take_readings(struct replay *replay, uint32_t count)
{
    if (count > PROFILE_ITEM_LIMIT)
        return damaged(replay, "a row has too many readings");
    for (replay->readings.count = 0; replay->readings.count < count;) {
        struct pmux_reading reading = {0};
        int rc = take(replay, TABLE_READINGS, &reading);

        if (rc < 0)
            return rc;
        if (reading.series >= replay->series.count || reading.status > PMUX_SUSPECT)
            return damaged(replay, "a reading has an unknown series or status");
        reading.series = replay->series.items[reading.series];
        if (!ARRAY_PUSH(replay->readings, reading))
            return fail_memory(replay->error);
    }
    return 0;
}

static int take_frames(struct replay *replay, uint32_t count)
{
    if (count > PROFILE_ITEM_LIMIT)
        return damaged(replay, "a stack has too many frames");
    for (replay->frames.count = 0; replay->frames.count < count;) {
        struct pmux_frame frame = {0};
        int rc = take(replay, TABLE_FRAMES, &frame);

        if (rc < 0)
            return rc;
        if (!ARRAY_PUSH(replay->frames, frame))
            return fail_memory(replay->error);
    }
    return 0;
}

static int replay_record(struct replay *replay)
{
    struct pmux_record record = {.size = sizeof record,
                                 .reading_stride = sizeof *record.readings,
                                 .frame_stride = sizeof *record.frames};
    int rc;

    if ((rc = take(replay, TABLE_RECORDS, &record)) < 0 ||
        (rc = take_readings(replay, record.reading_count)) < 0 ||
        (rc = take_frames(replay, record.frame_count)) < 0)
        return rc;
    record.readings = replay->readings.items;
    record.frames = replay->frames.items;
    return replay->sink->record(replay->sink, &record);
}

static int replay_row(struct replay *replay)
{
    struct pmux_row row = {.size = sizeof row, .reading_stride = sizeof *row.readings};
    int rc;

    if ((rc = take(replay, TABLE_ROWS, &row)) < 0 ||
        (rc = take_readings(replay, row.reading_count)) < 0)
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
    return ARRAY_PUSH(replay->series, (uint32_t)rc) ? 0 : fail_memory(replay->error);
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

    while (id < CALL_TABLE_COUNT && replay->cursors[id].call != replay->call)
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
    int rc = 0;

    for (replay->call = 1; replay->call <= replay->call_count && rc >= 0; replay->call++)
        rc = replay_call(replay);
    if (rc < 0)
        return rc;
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (replay->cursors[id].call)
            return damaged(replay, "it has rows that pmux did not write");
    if (replay->checksum != replay->expected_checksum)
        return damaged(replay, "its values do not match their checksum");
    if (replay->complete)
        return 0;
    return sink_note(replay->sink, PMUX_LEVEL_WARNING,
                     "%s is incomplete: its run was killed, failed or is still going, so this "
                     "covers only what was saved until then",
                     replay->path);
}

int profile_replay(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                   struct pmux_error *error)
{
    struct replay replay = {.path = path, .sink = sink, .error = error};
    int rc = profile_open(path, &replay.database, error);

    (void)host;
    if (rc == 0)
        rc = each_row(&replay, "SELECT complete, calls, checksum FROM profile", take_summary);
    if (rc == 0)
        rc = each_row(&replay, "SELECT id, text FROM strings ORDER BY id", take_string);
    if (rc == 0 && !replay.complete)
        rc = each_row(&replay, find_torn_interval, take_torn_interval);
    if (rc == 0)
        rc = open_cursors(&replay);
    if (rc == 0)
        rc = replay_calls(&replay);
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        sqlite3_finalize(replay.cursors[id].statement);
    sqlite3_close(replay.database);
    arena_free(&replay.memory);
    free(replay.strings.items);
    free(replay.series.items);
    free(replay.readings.items);
    free(replay.frames.items);
    return rc;
}
