/* The profile format: a log of sink calls, with one SQLite table for each kind of call. Writing,
 * reading and the tables' SQL all follow from the one description here. */
#ifndef PROFILE_SCHEMA_H
#define PROFILE_SCHEMA_H

#include "lib/support/buffer.h"

#include <sqlite3.h>

enum {
    PROFILE_APPLICATION_ID = 0x706d7578, /* "pmux" */
    PROFILE_FORMAT = 1,
    PROFILE_TEXT_LIMIT = 64 << 20,
    PROFILE_ITEM_LIMIT = 1 << 20 /* readings or frames of one call */
};

enum table_id {
    TABLE_RECORDS,
    TABLE_ROWS,
    TABLE_SERIES,
    TABLE_PARTS,
    TABLE_FACTS,
    TABLE_NOTES,
    TABLE_DEVICES,
    TABLE_CONSTANTS,
    TABLE_DEFINITIONS,
    CALL_TABLE_COUNT,
    TABLE_READINGS = CALL_TABLE_COUNT, /* these two hold the arrays of rows and records */
    TABLE_FRAMES,
    TABLE_COUNT
};

enum field_type {
    FIELD_U32,
    FIELD_U64,
    FIELD_F64,
    FIELD_VALUE, /* U64 or F64, as the reading's series says */
    FIELD_TEXT   /* the id of a string, or 0 for none */
};

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
};

/* Before its fields, a call has the keys `call` and `part`, and an item `call` and `position`. */
enum { KEY_COUNT = 2 };

struct table {
    const char *name;
    const struct field *fields;
    size_t field_count;
};

extern const struct table profile_tables[TABLE_COUNT];

/* The arguments of the calls that have no struct in the ABI. */
struct plain_call {
    const char *first, *second;
    double value;
    uint32_t level;
};

struct series_call {
    uint32_t id;
    struct pmux_series series;
    struct pmux_counter counter;
};

void schema_add_create(struct buffer *sql);
void schema_add_insert(struct buffer *sql, enum table_id id);
void schema_add_select(struct buffer *sql, enum table_id id);

/* SQLite checks its own structure but not the values in it, so the log carries a checksum. */
static inline uint64_t checksum_add(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * 0x9e3779b97f4a7c15u + 1;
    return sum ^ (sum >> 32);
}

uint64_t checksum_text(const char *text);

/* Words SQLite's result `code` as an error about `path`. */
int fail_sqlite(struct pmux_error *error, sqlite3 *database, int code, const char *path);

#endif
