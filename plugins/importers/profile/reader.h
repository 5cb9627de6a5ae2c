/* Reads the rows of a profile's tables, of either format, back into structs, and checks their
 * checksum. A replay owns the reader. Texts live until it is closed. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "lib/support/arena.h"
#include "lib/support/array.h"
#include "plugins/importers/profile/schema.h"

struct cursor {
    sqlite3_stmt *statement;
    int64_t key; /* the first of the current row; 0 past the last */
    int column_count;
    const struct field *fields[FIELD_LIMIT]; /* by column; NULL for a key or an unknown one */
};

struct string {
    const char *text;
    uint64_t sum;
};

struct reader {
    const char *path;
    struct pmux_error *error;
    sqlite3 *database;
    uint32_t format;
    bool complete;
    int64_t call_count;
    struct cursor cursors[TABLE_COUNT];
    struct arena memory;
    ARRAY_OF(struct string) strings;
    struct checksums sums;
    uint64_t sum_of_format_1; /* one over all tables, in the order of the calls */
    uint64_t expected_checksum;
};

/* The reader starts zeroed, and is closed whatever the result. */
int reader_open(struct reader *reader, const char *path, struct pmux_error *error);

/* Fills the zeroed `item` from the table's next row, whose first key must be `key`. */
int reader_take(struct reader *reader, enum table_id id, int64_t key, void *item);

/* The integer that a query gives; *result is left alone if it gives no row. */
int reader_query(struct reader *reader, const char *sql, int64_t *result);

/* Fails unless every row has been taken, and the checksum holds. */
int reader_finish(struct reader *reader);

int reader_damaged(struct reader *reader, const char *cause);
void reader_close(struct reader *reader);

#endif
