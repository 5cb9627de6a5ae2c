#include "plugins/importers/profile/reader.h"

#include "plugins/importers/profile/profile.h"

#include <stdlib.h>
#include <string.h>

int reader_damaged(struct reader *reader, const char *cause)
{
    return fail(reader->error, -EBADMSG, "%s: the profile is damaged: %s", reader->path, cause);
}

static int prepare(struct reader *reader, const char *sql, sqlite3_stmt **statement)
{
    int code = sqlite3_prepare_v2(reader->database, sql, -1, statement, NULL);

    return code == SQLITE_OK ? 0 : fail_sqlite(reader->error, reader->database, code, reader->path);
}

/* 1 for a row, 0 at the end. */
static int step(struct reader *reader, sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);

    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return code == SQLITE_ROW;
    return fail_sqlite(reader->error, reader->database, code, reader->path);
}

static int each_row(struct reader *reader, const char *sql,
                    int (*take)(struct reader *reader, sqlite3_stmt *row))
{
    sqlite3_stmt *statement = NULL;
    int rc = prepare(reader, sql, &statement);

    while (rc == 0 && (rc = step(reader, statement)) > 0)
        rc = take(reader, statement);
    sqlite3_finalize(statement);
    return rc;
}

static int take_summary(struct reader *reader, sqlite3_stmt *row)
{
    reader->complete = sqlite3_column_int(row, 0);
    reader->call_count = sqlite3_column_int64(row, 1);
    reader->expected_checksum = (uint64_t)sqlite3_column_int64(row, 2);
    return 0;
}

static int take_string(struct reader *reader, sqlite3_stmt *row)
{
    const char *text;

    if (sqlite3_column_int64(row, 0) != (int64_t)reader->strings.count + 1 ||
        sqlite3_column_type(row, 1) != SQLITE_TEXT)
        return reader_damaged(reader, "a string is missing");
    text = arena_strdup(&reader->memory, (const char *)sqlite3_column_text(row, 1));
    if (!text || !ARRAY_PUSH(reader->strings, (struct string){text, checksum_text(text)}))
        return fail_memory(reader->error);
    reader->sums.strings =
        checksum_add(reader->sums.strings, reader->strings.items[reader->strings.count - 1].sum);
    return 0;
}

int reader_query(struct reader *reader, const char *sql, int64_t *result)
{
    sqlite3_stmt *statement = NULL;
    int rc = prepare(reader, sql, &statement);

    if (rc == 0 && (rc = step(reader, statement)) > 0)
        *result = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return rc < 0 ? rc : 0;
}

static int advance(struct reader *reader, struct cursor *cursor)
{
    int rc = step(reader, cursor->statement);

    cursor->key = rc > 0 ? sqlite3_column_int64(cursor->statement, 0) : 0;
    return rc < 0 ? rc : 0;
}

static const struct field *find_field(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->field_count; i++)
        if (strcmp(table->fields[i].name, name) == 0)
            return &table->fields[i];
    return NULL;
}

static int match_columns(struct reader *reader, enum table_id id)
{
    const struct table *table = &profile_tables[id];
    struct cursor *cursor = &reader->cursors[id];

    cursor->column_count = sqlite3_column_count(cursor->statement);
    if (cursor->column_count > FIELD_LIMIT)
        return reader_damaged(reader, "a table has too many columns");
    for (int column = key_count(table); column < cursor->column_count; column++) {
        const char *name = sqlite3_column_name(cursor->statement, column);

        if (!name)
            return fail_memory(reader->error);
        cursor->fields[column] = find_field(table, name);
        if (reader->format > 1)
            reader->sums.tables[id] = checksum_add(reader->sums.tables[id], checksum_text(name));
        else if (!cursor->fields[column])
            return reader_damaged(reader, "a table has an unknown column");
    }
    return 0;
}

static int open_cursor(struct reader *reader, enum table_id id)
{
    struct buffer sql = {0};
    int rc;

    schema_add_select(&sql, id);
    if (sql.failed)
        rc = fail_memory(reader->error);
    else
        rc = prepare(reader, buffer_text(&sql), &reader->cursors[id].statement);
    buffer_free(&sql);
    if (rc == 0)
        rc = match_columns(reader, id);
    return rc < 0 ? rc : advance(reader, &reader->cursors[id]);
}

static bool has_table(const struct reader *reader, enum table_id id)
{
    if (reader->format == 1)
        return id != TABLE_LOCATIONS && id != TABLE_STACKS;
    return id < WRITTEN_TABLE_COUNT;
}

int reader_open(struct reader *reader, const char *path, struct pmux_error *error)
{
    int rc = profile_open(path, &reader->database, &reader->format, error);

    reader->path = path;
    reader->error = error;
    if (rc == 0)
        rc = each_row(reader, "SELECT complete, calls, checksum FROM profile", take_summary);
    if (rc == 0)
        rc = each_row(reader, "SELECT id, text FROM strings ORDER BY id", take_string);
    for (enum table_id id = 0; id < TABLE_COUNT && rc == 0; id++)
        if (has_table(reader, id))
            rc = open_cursor(reader, id);
    return rc;
}

static uint64_t column_bits(sqlite3_stmt *row, int column)
{
    sqlite3_value *value = sqlite3_column_value(row, column);
    uint64_t bits;
    double real;

    if (sqlite3_value_type(value) != SQLITE_FLOAT)
        return (uint64_t)sqlite3_value_int64(value);
    real = sqlite3_value_double(value);
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* False for a string that the file lacks. */
static bool set_field(struct reader *reader, const struct field *field, uint64_t bits, void *item)
{
    void *member = (char *)item + field->offset;

    if (field->type == FIELD_U32)
        *(uint32_t *)member = (uint32_t)bits;
    else if (field->type != FIELD_TEXT)
        memcpy(member, &bits, sizeof bits);
    else if (bits > reader->strings.count)
        return false;
    else if (bits)
        *(const char **)member = reader->strings.items[bits - 1].text;
    return true;
}

static void sum_as_format_1(struct reader *reader, const struct field *field, uint64_t bits)
{
    uint64_t *sum = &reader->sum_of_format_1;

    if (field->type == FIELD_TEXT && bits)
        *sum = checksum_add(*sum, reader->strings.items[bits - 1].sum);
    *sum = checksum_add(*sum, bits);
}

int reader_take(struct reader *reader, enum table_id id, int64_t key, void *item)
{
    struct cursor *cursor = &reader->cursors[id];

    if (cursor->key != key)
        return reader_damaged(reader, "a row is missing");
    for (int column = 0; column < cursor->column_count; column++) {
        const struct field *field = cursor->fields[column];
        uint64_t bits = column_bits(cursor->statement, column);

        if (field && !set_field(reader, field, bits, item))
            return reader_damaged(reader, "a string is missing");
        if (reader->format > 1)
            reader->sums.tables[id] = checksum_add(reader->sums.tables[id], bits);
        else if (field)
            sum_as_format_1(reader, field, bits);
    }
    return advance(reader, cursor);
}

int reader_finish(struct reader *reader)
{
    uint64_t sum = reader->format == 1 ? reader->sum_of_format_1 : checksum_total(&reader->sums);

    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (reader->cursors[id].key)
            return reader_damaged(reader, "it has rows that pmux did not write");
    if (sum != reader->expected_checksum)
        return reader_damaged(reader, "its values do not match their checksum");
    return 0;
}

void reader_close(struct reader *reader)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        sqlite3_finalize(reader->cursors[id].statement);
    sqlite3_close(reader->database);
    arena_free(&reader->memory);
    free(reader->strings.items);
}
