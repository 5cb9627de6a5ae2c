/* Reads an SQLite file from elsewhere, which may be gzipped, without trusting its views. */
#ifndef LIB_SQLITE_DATABASE_H
#define LIB_SQLITE_DATABASE_H

#include "lib/support/buffer.h"

#include <sqlite3.h>

/* Of a gzipped database, which is unpacked in memory. */
enum { DATABASE_UNPACKED_LIMIT = 2000 << 20 };

struct database {
    const char *path, *format; /* for messages */
    sqlite3 *handle;
    struct buffer unpacked;
    uint64_t steps_left; /* thousands of SQLite's steps: a view may never end */
};

typedef int row_visitor(void *context, sqlite3_stmt *row, struct pmux_error *error);

int database_open(struct database *database, const char *path, const char *format,
                  struct pmux_error *error);

/* Visits each row. `parameter`, which may be NULL, is bound to ?1. */
int database_query(struct database *database, const char *query, const char *parameter,
                   row_visitor *visit, void *context, struct pmux_error *error);

/* Accepts a database that failed to open. */
void database_close(struct database *database);

#endif
