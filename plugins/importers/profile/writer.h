/* Writes structs as rows of a profile's tables, with their strings and checksum. A transaction is
 * always open. The store owns the writer, and calls it under its lock. After the first failure,
 * which is kept, every call does nothing. */
#ifndef PROFILE_WRITER_H
#define PROFILE_WRITER_H

#include "lib/support/map.h"
#include "plugins/importers/profile/schema.h"

struct writer {
    const char *name; /* of the file, for messages */
    sqlite3 *database;
    sqlite3_stmt *inserts[WRITTEN_TABLE_COUNT], *insert_string, *update_profile;
    uint64_t bound[WRITTEN_TABLE_COUNT][FIELD_LIMIT]; /* what each insert holds already */
    struct map strings;                               /* a string's id is its number plus 1 */
    struct checksums sums;
    size_t pending; /* inserts since the last commit */
    int failure;
    struct pmux_error error;
};

void writer_open(struct writer *writer, const char *path, const char *name);

/* A table with one key ignores the second. */
void writer_insert(struct writer *writer, enum table_id id, int64_t key, int64_t second_key,
                   const void *item, bool value_is_real);

/* What the field of `item` is stored as. A new text is added to the strings. */
uint64_t writer_field_bits(struct writer *writer, const struct field *field, const void *item);

/* A reader of the growing file holds commits up. That must not stall the measuring, so a commit is
 * put off unless it is the last. Returns whether it took place. */
bool writer_commit(struct writer *writer, int64_t calls, bool is_last, bool complete);

void writer_fail_memory(struct writer *writer);

/* Drops what is not committed. */
void writer_close(struct writer *writer);

#endif
