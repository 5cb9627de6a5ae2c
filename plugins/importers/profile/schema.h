/* The profile format: a log of sink calls, with one SQLite table for each kind of call. Writing,
 * reading and the tables' SQL all follow from the one description here.
 *
 * Columns are read by name. One that the file lacks is absent, and one that we do not know is only
 * added to the checksum. So a new member of the ABI is one more field, and no new format. */
#ifndef PROFILE_SCHEMA_H
#define PROFILE_SCHEMA_H

#include "lib/support/buffer.h"

#include <sqlite3.h>

enum {
    PROFILE_APPLICATION_ID = 0x706d7578, /* "pmux" */
    PROFILE_FORMAT = 2,
    PROFILE_TEXT_LIMIT = 64 << 20,
    PROFILE_ITEM_LIMIT = 1 << 20, /* readings or frames of one call */
    FIELD_LIMIT = 128             /* of one table, in any file */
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
    TABLE_READINGS = CALL_TABLE_COUNT,
    TABLE_LOCATIONS, /* each distinct frame */
    TABLE_STACKS,    /* a tree: a location, and the stack that called it */
    WRITTEN_TABLE_COUNT,
    TABLE_FRAMES = WRITTEN_TABLE_COUNT, /* format 1 has every frame here, in place of those two */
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

/* The columns before a table's fields. */
enum table_keys {
    KEYS_CALL, /* call, part */
    KEYS_ITEM, /* call, position */
    KEYS_ENTRY /* id, from 1 */
};

struct table {
    const char *name;
    enum table_keys keys;
    const struct field *fields;
    size_t field_count;
};

extern const struct table profile_tables[TABLE_COUNT];

static inline int key_count(const struct table *table)
{
    return table->keys == KEYS_ENTRY ? 1 : 2;
}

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

struct record_call {
    struct pmux_record record;
    uint32_t stack;
    struct pmux_reading period;
};

/* A sample's first reading is in the sample's own row, which halves the inserts. */
static inline bool has_period(const struct pmux_record *record)
{
    return record->kind == PMUX_RECORD_SAMPLE && record->reading_count;
}

struct stack_entry {
    uint32_t caller; /* an earlier entry, or 0 */
    uint32_t location;
};

void schema_add_create(struct buffer *sql);
void schema_add_insert(struct buffer *sql, enum table_id id);
void schema_add_select(struct buffer *sql, enum table_id id);

/* SQLite checks its own structure but not the values in it, so the log carries a checksum. Each
 * table has a sum over the names of its fields, and then its keys and values in order. */
struct checksums {
    uint64_t strings, tables[WRITTEN_TABLE_COUNT];
};

static inline uint64_t checksum_add(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * 0x9e3779b97f4a7c15u + 1;
    return sum ^ (sum >> 32);
}

uint64_t checksum_text(const char *text);
uint64_t checksum_total(const struct checksums *sums);

/* Words SQLite's result `code` as an error about `path`. */
int fail_sqlite(struct pmux_error *error, sqlite3 *database, int code, const char *path);

#endif
