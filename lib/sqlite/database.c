#include "lib/sqlite/database.h"

#include "lib/formats/input.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { CHUNK = 1 << 20, STEPS_PER_CHECK = 1000, STEPS_PER_BYTE = 100, VALUE_LIMIT = 16 << 20 };

static int unpack(struct database *database, struct input *input, struct pmux_error *error)
{
    struct buffer *bytes = &database->unpacked;
    ssize_t count;

    do {
        char *room = buffer_room(bytes, CHUNK);

        if (!room)
            return fail_memory(error);
        if ((count = input_read(input, room, CHUNK, error)) < 0)
            return (int)count;
        if ((bytes->length += (size_t)count) > DATABASE_UNPACKED_LIMIT)
            return fail(error, -EFBIG, "%s: it unpacks to over %d MiB; run gunzip on it first",
                        database->path, DATABASE_UNPACKED_LIMIT >> 20);
    } while (count > 0);
    /* SQLite reads a database in memory only if its header names no write-ahead log. */
    if (bytes->length > 19)
        bytes->data[18] = bytes->data[19] = 1;
    return 0;
}

static int count_steps(void *context)
{
    struct database *database = context;

    return !database->steps_left || !--database->steps_left;
}

static int fail_database(const struct database *database, struct pmux_error *error)
{
    int code = sqlite3_errcode(database->handle);

    if (code == SQLITE_NOMEM)
        return fail_memory(error);
    return fail(error, -EINVAL, "%s: not a readable %s database: %s", database->path,
                database->format,
                code == SQLITE_INTERRUPT ? "a view takes too long for the size of the file"
                                         : sqlite3_errmsg(database->handle));
}

int database_open(struct database *database, const char *path, const char *format,
                  struct pmux_error *error)
{
    struct input input;
    struct stat status;

    *database = (struct database){.path = path, .format = format};
    if (stat(path, &status) < 0)
        return fail_errno(error, "cannot read %s", path);

    int rc = input_open(&input, path, error);
    if (rc < 0)
        return rc;
    bool packed = !gzdirect(input.file);
    rc = packed ? unpack(database, &input, error) : 0;
    input_close(&input);
    if (rc < 0)
        return rc;

    sqlite3_int64 size = packed ? (sqlite3_int64)database->unpacked.length : status.st_size;
    if (sqlite3_open_v2(packed ? ":memory:" : path, &database->handle, SQLITE_OPEN_READONLY,
                        NULL) ||
        (packed && sqlite3_deserialize(database->handle, "main", (void *)database->unpacked.data,
                                       size, size, SQLITE_DESERIALIZE_READONLY)))
        return fail_database(database, error);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, VALUE_LIMIT);
    database->steps_left = (uint64_t)size * STEPS_PER_BYTE / STEPS_PER_CHECK + 1000;
    sqlite3_progress_handler(database->handle, STEPS_PER_CHECK, count_steps, database);
    return 0;
}

int database_query(struct database *database, const char *query, const char *parameter,
                   row_visitor *visit, void *context, struct pmux_error *error)
{
    sqlite3_stmt *statement;
    int step = sqlite3_prepare_v2(database->handle, query, -1, &statement, NULL), rc = 0;

    if (step == SQLITE_OK && parameter)
        step = sqlite3_bind_text(statement, 1, parameter, -1, SQLITE_STATIC);
    if (step == SQLITE_OK)
        while (rc >= 0 && (step = sqlite3_step(statement)) == SQLITE_ROW)
            rc = visit(context, statement, error);
    if (rc >= 0 && step != SQLITE_DONE)
        rc = fail_database(database, error);
    sqlite3_finalize(statement);
    return rc;
}

void database_close(struct database *database)
{
    sqlite3_close(database->handle);
    buffer_free(&database->unpacked);
}
