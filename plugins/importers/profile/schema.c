#include "plugins/importers/profile/schema.h"

#include "lib/support/array.h"

#include <string.h>

// clang-format off
#define NAMED(name, type, owner, member) {name, FIELD_##type, offsetof(struct owner, member)}
#define RECORD(type, member) NAMED(#member, type, record_call, record.member)
#define PERIOD(type, member) NAMED("period_" #member, type, record_call, period.member)
#define ROW(type, member) NAMED(#member, type, pmux_row, member)
#define DEVICE(type, member) NAMED(#member, type, pmux_device, member)
#define READING(type, member) NAMED(#member, type, pmux_reading, member)
#define FRAME(type, member) NAMED(#member, type, pmux_frame, member)
#define SERIES(type, member) NAMED(#member, type, series_call, series.member)
#define COUNTER(type, member) NAMED(#member, type, series_call, counter.member)
#define PLAIN(name, type, member) NAMED(name, type, plain_call, member)
#define STACK(type, member) NAMED(#member, type, stack_entry, member)
#define TABLE(name, keys) {"raw_" #name, keys, name, COUNT_OF(name)}

/* A field can be added. To drop one, or to change its meaning, needs a new PROFILE_FORMAT. */
#define READING_FIELDS(FIELD) \
    FIELD(U32, series), FIELD(VALUE, value), FIELD(U64, enabled_ns), FIELD(U64, running_ns), \
    FIELD(U32, status), FIELD(TEXT, reason)
static const struct field records[] = {
    RECORD(U32, kind), RECORD(U32, run), RECORD(U32, pid), RECORD(U32, tid), RECORD(U32, cpu),
    RECORD(U64, begin_ns), RECORD(U64, end_ns), RECORD(U64, id), RECORD(U64, queue),
    RECORD(U64, grid), RECORD(U64, workgroup), RECORD(U64, bytes), RECORD(U64, address),
    RECORD(U64, offset), RECORD(U64, weight), RECORD(TEXT, name), RECORD(TEXT, device),
    RECORD(TEXT, region), RECORD(U32, reading_count), RECORD(U32, frame_count),
    NAMED("stack", U32, record_call, stack), READING_FIELDS(PERIOD),
    RECORD(TEXT, detail),
    RECORD(U32, flags), RECORD(U64, launch_ns),
};
static const struct field rows[] = {
    ROW(U32, flags), ROW(U32, run), ROW(U32, cpu), ROW(U32, core), ROW(U32, socket), ROW(U32, pid),
    ROW(U32, tid), ROW(U64, time_ns), ROW(U64, duration_ns), ROW(TEXT, region),
    ROW(U32, reading_count), ROW(TEXT, command)};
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
static const struct field readings[] = {READING_FIELDS(READING)};
static const struct field locations[] = {
    FRAME(U64, address), FRAME(TEXT, function), FRAME(TEXT, module), FRAME(TEXT, source),
    FRAME(TEXT, path), FRAME(U32, flags)};
static const struct field stacks[] = {STACK(U32, caller), STACK(U32, location)};
// clang-format on

_Static_assert(COUNT_OF(records) <= FIELD_LIMIT, "the widest table must fit");

const struct table profile_tables[TABLE_COUNT] = {
    [TABLE_RECORDS] = TABLE(records, KEYS_CALL),
    [TABLE_ROWS] = TABLE(rows, KEYS_CALL),
    [TABLE_SERIES] = TABLE(series, KEYS_CALL),
    [TABLE_PARTS] = TABLE(parts, KEYS_CALL),
    [TABLE_FACTS] = TABLE(facts, KEYS_CALL),
    [TABLE_NOTES] = TABLE(notes, KEYS_CALL),
    [TABLE_DEVICES] = TABLE(devices, KEYS_CALL),
    [TABLE_CONSTANTS] = TABLE(constants, KEYS_CALL),
    [TABLE_DEFINITIONS] = TABLE(definitions, KEYS_CALL),
    [TABLE_READINGS] = TABLE(readings, KEYS_ITEM),
    [TABLE_LOCATIONS] = TABLE(locations, KEYS_ENTRY),
    [TABLE_STACKS] = TABLE(stacks, KEYS_ENTRY),
    [TABLE_FRAMES] = {"raw_frames", KEYS_ITEM, locations, COUNT_OF(locations)},
};

static const struct {
    const char *columns, *ending, *order;
} key_sql[] = {
    [KEYS_CALL] = {"call INTEGER PRIMARY KEY, part INTEGER", ")", "call"},
    [KEYS_ITEM] = {"call INTEGER, position INTEGER", ", PRIMARY KEY(call, position)) WITHOUT ROWID",
                   "call, position"},
    [KEYS_ENTRY] = {"id INTEGER PRIMARY KEY", ")", "id"},
};

/* Fields have no declared type, so that SQLite returns each number as it was given. */
void schema_add_create(struct buffer *sql)
{
    buffer_printf(sql,
                  "PRAGMA application_id = %d; PRAGMA user_version = %d;"
                  "CREATE TABLE profile(complete, calls, checksum);"
                  "INSERT INTO profile VALUES(0, 0, 0);"
                  "CREATE TABLE strings(id INTEGER PRIMARY KEY, text TEXT);",
                  PROFILE_APPLICATION_ID, PROFILE_FORMAT);
    for (enum table_id id = 0; id < WRITTEN_TABLE_COUNT; id++) {
        const struct table *table = &profile_tables[id];

        buffer_printf(sql, "CREATE TABLE %s(%s", table->name, key_sql[table->keys].columns);
        for (size_t i = 0; i < table->field_count; i++)
            buffer_printf(sql, ", %s", table->fields[i].name);
        buffer_printf(sql, "%s;", key_sql[table->keys].ending);
    }
}

void schema_add_insert(struct buffer *sql, enum table_id id)
{
    const struct table *table = &profile_tables[id];

    buffer_printf(sql, "INSERT INTO %s VALUES(?", table->name);
    for (size_t i = 1; i < (size_t)key_count(table) + table->field_count; i++)
        buffer_puts(sql, ", ?");
    buffer_putc(sql, ')');
}

void schema_add_select(struct buffer *sql, enum table_id id)
{
    const struct table *table = &profile_tables[id];

    buffer_printf(sql, "SELECT * FROM %s ORDER BY %s", table->name, key_sql[table->keys].order);
}

uint64_t checksum_text(const char *text)
{
    uint64_t sum = 0xcbf29ce484222325u; /* FNV-1a */

    for (; *text; text++)
        sum = (sum ^ (unsigned char)*text) * 0x100000001b3u;
    return sum;
}

uint64_t checksum_total(const struct checksums *sums)
{
    uint64_t total = sums->strings;

    for (enum table_id id = 0; id < WRITTEN_TABLE_COUNT; id++)
        total = checksum_add(total, sums->tables[id]);
    return total;
}

int fail_sqlite(struct pmux_error *error, sqlite3 *database, int code, const char *path)
{
    int cause = database ? sqlite3_system_errno(database) : 0;

    if (database && sqlite3_extended_errcode(database) == SQLITE_READONLY_DBMOVED)
        return fail(error, -ENOENT, "%s: the file was moved or deleted while it was saved", path);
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
