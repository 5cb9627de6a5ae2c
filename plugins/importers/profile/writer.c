#include "plugins/importers/profile/writer.h"

#include <math.h>
#include <string.h>

enum { LOCK_WAIT_MS = 30000 };

extern const char profile_views[];

/* Keeps the first failure. Returns whether there has been none. */
static bool check(struct writer *writer, int code)
{
    if (code != SQLITE_OK && code != SQLITE_DONE && !writer->failure)
        writer->failure = fail_sqlite(&writer->error, writer->database, code, writer->name);
    return !writer->failure;
}

void writer_fail_memory(struct writer *writer)
{
    check(writer, SQLITE_NOMEM);
}

static bool run_statement(struct writer *writer, sqlite3_stmt *statement)
{
    if (writer->failure)
        return false;
    check(writer, sqlite3_step(statement));
    sqlite3_reset(statement);
    writer->pending++;
    return !writer->failure;
}

static bool run_sql(struct writer *writer, const char *sql)
{
    return check(writer, sqlite3_exec(writer->database, sql, NULL, NULL, NULL));
}

static bool prepare(struct writer *writer, const char *sql, sqlite3_stmt **statement)
{
    return check(writer, sqlite3_prepare_v2(writer->database, sql, -1, statement, NULL));
}

static void prepare_insert(struct writer *writer, enum table_id id)
{
    const struct table *table = &profile_tables[id];
    struct buffer sql = {0};

    schema_add_insert(&sql, id);
    if (sql.failed)
        writer_fail_memory(writer);
    else
        prepare(writer, buffer_text(&sql), &writer->inserts[id]);
    buffer_free(&sql);
    for (size_t i = 0; i < table->field_count && !writer->failure; i++) {
        sqlite3_bind_int(writer->inserts[id], key_count(table) + (int)i + 1, 0);
        writer->sums.tables[id] =
            checksum_add(writer->sums.tables[id], checksum_text(table->fields[i].name));
    }
}

/* A rollback journal, unlike a write-ahead log, works on network file systems and leaves one whole
 * file between commits, as long as no page is spilled early. A killed process needs no fsync. */
void writer_open(struct writer *writer, const char *path, const char *name)
{
    struct buffer sql = {0};

    writer->name = name;
    if (!check(writer, sqlite3_open_v2(path, &writer->database,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)))
        return;
    sqlite3_limit(writer->database, SQLITE_LIMIT_LENGTH, PROFILE_TEXT_LIMIT);
    buffer_puts(&sql, "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; BEGIN;");
    schema_add_create(&sql);
    buffer_puts(&sql, profile_views);
    if (sql.failed)
        writer_fail_memory(writer);
    else if (run_sql(writer, buffer_text(&sql)) &&
             prepare(writer, "INSERT INTO strings VALUES(?, ?)", &writer->insert_string))
        prepare(writer, "UPDATE profile SET complete = ?, calls = ?, checksum = ?",
                &writer->update_profile);
    buffer_free(&sql);
    for (enum table_id id = 0; id < WRITTEN_TABLE_COUNT && !writer->failure; id++)
        prepare_insert(writer, id);
    writer_commit(writer, 0, false, false);
}

bool writer_commit(struct writer *writer, int64_t calls, bool is_last, bool complete)
{
    int code;

    if (writer->failure)
        return false;
    if (is_last)
        sqlite3_busy_timeout(writer->database, LOCK_WAIT_MS);
    sqlite3_bind_int(writer->update_profile, 1, complete);
    sqlite3_bind_int64(writer->update_profile, 2, calls);
    sqlite3_bind_int64(writer->update_profile, 3, (int64_t)checksum_total(&writer->sums));
    if (!run_statement(writer, writer->update_profile))
        return false;
    code = sqlite3_exec(writer->database, "COMMIT", NULL, NULL, NULL);
    writer->pending = code == SQLITE_BUSY;
    if ((code == SQLITE_BUSY && !is_last) || !check(writer, code))
        return false;
    if (!is_last)
        run_sql(writer, "BEGIN");
    return true;
}

static uint64_t add_string(struct writer *writer, const char *text)
{
    size_t known = writer->strings.entries.count;
    int index = map_add_text(&writer->strings, text);

    if (index < 0) {
        writer_fail_memory(writer);
        return 0;
    }
    if ((size_t)index == known) {
        writer->sums.strings = checksum_add(writer->sums.strings, checksum_text(text));
        sqlite3_bind_int(writer->insert_string, 1, index + 1);
        check(writer, sqlite3_bind_text(writer->insert_string, 2, text, -1, SQLITE_STATIC));
        run_statement(writer, writer->insert_string);
    }
    return (uint64_t)index + 1;
}

uint64_t writer_field_bits(struct writer *writer, const struct field *field, const void *item)
{
    const void *member = (const char *)item + field->offset;
    uint64_t bits;

    if (field->type == FIELD_U32)
        return *(const uint32_t *)member;
    if (field->type == FIELD_TEXT) {
        const char *text = *(const char *const *)member;

        return text ? add_string(writer, text) : 0;
    }
    memcpy(&bits, member, sizeof bits);
    return bits;
}

/* SQLite has no NaN, so that is kept as its bits. */
static void bind_number(sqlite3_stmt *statement, int place, uint64_t bits, bool is_real)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    if (is_real && !isnan(real))
        sqlite3_bind_double(statement, place, real);
    else
        sqlite3_bind_int64(statement, place, (int64_t)bits);
}

void writer_insert(struct writer *writer, enum table_id id, int64_t key, int64_t second_key,
                   const void *item, bool value_is_real)
{
    const struct table *table = &profile_tables[id];
    sqlite3_stmt *statement = writer->inserts[id];
    uint64_t sum = checksum_add(writer->sums.tables[id], (uint64_t)key);
    int place = 1;

    if (writer->failure)
        return;
    sqlite3_bind_int64(statement, place++, key);
    if (key_count(table) > 1) {
        sqlite3_bind_int64(statement, place++, second_key);
        sum = checksum_add(sum, (uint64_t)second_key);
    }
    for (size_t i = 0; i < table->field_count; i++, place++) {
        const struct field *field = &table->fields[i];
        uint64_t bits = writer_field_bits(writer, field, item);

        sum = checksum_add(sum, bits);
        if (field->type == FIELD_F64 || field->type == FIELD_VALUE)
            bind_number(statement, place, bits, field->type == FIELD_F64 || value_is_real);
        else if (bits != writer->bound[id][i])
            sqlite3_bind_int64(statement, place, (int64_t)bits);
        writer->bound[id][i] = bits;
    }
    writer->sums.tables[id] = sum;
    run_statement(writer, statement);
}

void writer_close(struct writer *writer)
{
    for (enum table_id id = 0; id < WRITTEN_TABLE_COUNT; id++)
        sqlite3_finalize(writer->inserts[id]);
    sqlite3_finalize(writer->insert_string);
    sqlite3_finalize(writer->update_profile);
    /* After a write error, it is the next read that restores the file from its journal. */
    if (writer->failure && writer->database)
        sqlite3_exec(writer->database, "PRAGMA schema_version", NULL, NULL, NULL);
    sqlite3_close(writer->database);
    map_free(&writer->strings);
}
