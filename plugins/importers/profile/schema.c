#include "plugins/importers/profile/schema.h"

#include "lib/support/array.h"

#include <string.h>

// clang-format off
#define NAMED(name, type, owner, member) {name, FIELD_##type, offsetof(struct owner, member)}
#define RECORD(type, member) NAMED(#member, type, pmux_record, member)
#define ROW(type, member) NAMED(#member, type, pmux_row, member)
#define DEVICE(type, member) NAMED(#member, type, pmux_device, member)
#define READING(type, member) NAMED(#member, type, pmux_reading, member)
#define FRAME(type, member) NAMED(#member, type, pmux_frame, member)
#define SERIES(type, member) NAMED(#member, type, series_call, series.member)
#define COUNTER(type, member) NAMED(#member, type, series_call, counter.member)
#define PLAIN(name, type, member) NAMED(name, type, plain_call, member)
#define TABLE(name) {"raw_" #name, name, COUNT_OF(name)}

/* These lists are format 1: any change to them needs a new PROFILE_FORMAT. */
static const struct field records[] = {
    RECORD(U32, kind), RECORD(U32, run), RECORD(U32, pid), RECORD(U32, tid), RECORD(U32, cpu),
    RECORD(U64, begin_ns), RECORD(U64, end_ns), RECORD(U64, id), RECORD(U64, queue),
    RECORD(U64, grid), RECORD(U64, workgroup), RECORD(U64, bytes), RECORD(U64, address),
    RECORD(U64, offset), RECORD(U64, weight), RECORD(TEXT, name), RECORD(TEXT, device),
    RECORD(TEXT, region), RECORD(U32, reading_count), RECORD(U32, frame_count)};
static const struct field rows[] = {
    ROW(U32, flags), ROW(U32, run), ROW(U32, cpu), ROW(U32, core), ROW(U32, socket), ROW(U32, pid),
    ROW(U32, tid), ROW(U64, time_ns), ROW(U64, duration_ns), ROW(TEXT, region),
    ROW(U32, reading_count)};
static const struct field series[] = {
    NAMED("id", U32, series_call, id), SERIES(TEXT, device), COUNTER(TEXT, name),
    SERIES(U32, instance), NAMED("group_id", U32, series_call, series.group), SERIES(U32, pass),
    SERIES(TEXT, serves), COUNTER(U32, type), COUNTER(U32, kind), COUNTER(U32, scope),
    COUNTER(U32, flags), COUNTER(U32, instances), COUNTER(F64, scale), COUNTER(TEXT, description),
    COUNTER(TEXT, unit), COUNTER(TEXT, shape), COUNTER(TEXT, encoding), COUNTER(TEXT, modifiers),
    COUNTER(TEXT, unavailable)};
static const struct field parts[] = {PLAIN("rank", TEXT, first), PLAIN("host", TEXT, second)};
static const struct field facts[] = {PLAIN("key", TEXT, first), PLAIN("value", TEXT, second)};
static const struct field notes[] = {PLAIN("level", U32, level), PLAIN("text", TEXT, first)};
static const struct field devices[] = {
    DEVICE(U32, kind), DEVICE(U32, flags), DEVICE(TEXT, name), DEVICE(TEXT, id),
    DEVICE(TEXT, description), DEVICE(TEXT, cpus)};
static const struct field constants[] = {
    PLAIN("device", TEXT, first), PLAIN("name", TEXT, second), PLAIN("value", F64, value)};
static const struct field definitions[] = {PLAIN("name", TEXT, first), PLAIN("text", TEXT, second)};
static const struct field readings[] = {
    READING(U32, series), READING(VALUE, value), READING(U64, enabled_ns),
    READING(U64, running_ns), READING(U32, status), READING(TEXT, reason)};
static const struct field frames[] = {
    FRAME(U64, address), FRAME(TEXT, function), FRAME(TEXT, module), FRAME(TEXT, source)};
// clang-format on

const struct table profile_tables[TABLE_COUNT] = {
    [TABLE_RECORDS] = TABLE(records),
    [TABLE_ROWS] = TABLE(rows),
    [TABLE_SERIES] = TABLE(series),
    [TABLE_PARTS] = TABLE(parts),
    [TABLE_FACTS] = TABLE(facts),
    [TABLE_NOTES] = TABLE(notes),
    [TABLE_DEVICES] = TABLE(devices),
    [TABLE_CONSTANTS] = TABLE(constants),
    [TABLE_DEFINITIONS] = TABLE(definitions),
    [TABLE_READINGS] = TABLE(readings),
    [TABLE_FRAMES] = TABLE(frames),
};

static void add_field_names(struct buffer *sql, enum table_id id)
{
    for (size_t i = 0; i < profile_tables[id].field_count; i++) {
        buffer_puts(sql, ", ");
        buffer_puts(sql, profile_tables[id].fields[i].name);
    }
}

/* Fields have no declared type, so that SQLite returns each number as it was given. */
void schema_add_create(struct buffer *sql)
{
    buffer_printf(sql,
                  "PRAGMA application_id = %d; PRAGMA user_version = %d;"
                  "CREATE TABLE profile(complete, calls, checksum);"
                  "INSERT INTO profile VALUES(0, 0, 0);"
                  "CREATE TABLE strings(id INTEGER PRIMARY KEY, text TEXT);",
                  PROFILE_APPLICATION_ID, PROFILE_FORMAT);
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        bool call = id < CALL_TABLE_COUNT;

        buffer_printf(sql, "CREATE TABLE %s(%s", profile_tables[id].name,
                      call ? "call INTEGER PRIMARY KEY, part INTEGER"
                           : "call INTEGER, position INTEGER");
        add_field_names(sql, id);
        buffer_puts(sql, call ? ");" : ", PRIMARY KEY(call, position)) WITHOUT ROWID;");
    }
}

void schema_add_insert(struct buffer *sql, enum table_id id)
{
    buffer_printf(sql, "INSERT INTO %s VALUES(?, ?", profile_tables[id].name);
    for (size_t i = 0; i < profile_tables[id].field_count; i++)
        buffer_puts(sql, ", ?");
    buffer_putc(sql, ')');
}

void schema_add_select(struct buffer *sql, enum table_id id)
{
    bool call = id < CALL_TABLE_COUNT;

    buffer_puts(sql, call ? "SELECT call, part" : "SELECT call, position");
    add_field_names(sql, id);
    buffer_printf(sql, " FROM %s ORDER BY call%s", profile_tables[id].name,
                  call ? "" : ", position");
}

uint64_t checksum_text(const char *text)
{
    uint64_t sum = 0xcbf29ce484222325u; /* FNV-1a */

    for (; *text; text++)
        sum = (sum ^ (unsigned char)*text) * 0x100000001b3u;
    return sum;
}

int fail_sqlite(struct pmux_error *error, sqlite3 *database, int code, const char *path)
{
    int cause = database ? sqlite3_system_errno(database) : 0;

    switch (code & 0xff) {
    case SQLITE_NOMEM:
        return fail_memory(error);
    case SQLITE_FULL:
        return fail(error, -ENOSPC, "%s: %s", path, strerror(ENOSPC));
    case SQLITE_BUSY:
        return fail(error, -EBUSY, "%s: another program keeps the profile locked", path);
    case SQLITE_TOOBIG:
        return fail(error, -EFBIG, "%s: a text is longer than the limit of %d MiB", path,
                    PROFILE_TEXT_LIMIT >> 20);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
        return fail(error, -EBADMSG, "%s: the profile is damaged: %s", path,
                    sqlite3_errmsg(database));
    default:
        return fail(error, cause ? -cause : -EIO, "%s: %s", path,
                    cause ? strerror(cause) : sqlite3_errstr(code));
    }
}
