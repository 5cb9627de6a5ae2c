/* Tables as tools write them and spreadsheets save them: separated by commas, semicolons or tabs,
 * with title rows, empty rows and decimal commas. Columns are found by name, as name_equal
 * compares.
 *
 *     rc = csv_open(&csv, path, (const char *[]){"Kernel_Name", NULL}, error);
 *     int start = csv_column(&csv, "Start_Timestamp");
 *     while ((rc = csv_next(&csv, error)) > 0)
 *         rc = csv_u64(&csv, start, &begin_ns, error);
 *     csv_close(&csv);
 */
#ifndef LIB_FORMATS_CSV_H
#define LIB_FORMATS_CSV_H

#include "lib/formats/ledger.h"
#include "lib/support/arena.h"
#include "lib/support/array.h"
#include "lib/support/buffer.h"

/* The header must be among the first CSV_TITLE_LIMIT lines. */
enum { CSV_TITLE_LIMIT = 100000, CSV_COLUMN_LIMIT = 100000 };

struct csv_field {
    char *text; /* unquoted and trimmed */
    size_t length;
};

struct csv {
    struct lines lines; /* for lines_fail */
    ARRAY_OF(const char *) header;
    ARRAY_OF(struct csv_field) fields; /* the current row, as long as the header */
    char separator;
    char decimal;         /* '.' after commas; else 0 until a number tells */
    struct ledger titles; /* the lines above the header, but for empty ones and Nsight's log */
    /* Optional, set after opening: true for a line that is no row, such as a tool's log message. */
    bool (*skip)(const char *line);

    struct buffer joined;
    struct arena names;
};

/* Reads up to the header: the first row that has any of `names`, a list ended by NULL. */
int csv_open(struct csv *csv, const char *path, const char *const *names, struct pmux_error *error);

/* Notes the lines that were skipped above the header. */
int csv_report(const struct csv *csv, const struct pmux_sink *sink, struct pmux_error *error);

/* For probes: whether the file's first 64 KiB hold a row with all of `names`. */
bool csv_probe(const char *path, const char *const *names);

/* The column's index, or -1. */
int csv_column(const struct csv *csv, const char *name);

/* The column's index, or a negative errno with a message that names it. */
int csv_require(const struct csv *csv, const char *name, struct pmux_error *error);

/* 1 for a row, 0 at the end, or a negative errno. Skips empty rows and repeats of the header. */
int csv_next(struct csv *csv, struct pmux_error *error);

/* Valid until the next row. A column of -1 is empty. */
static inline const char *csv_text(const struct csv *csv, int column)
{
    return column < 0 ? "" : csv->fields.items[column].text;
}

/* 1 for a number, 0 for an empty field or a column of -1 (which leave *value alone), or a negative
 * errno with file, line and column name. */
int csv_double(struct csv *csv, int column, double *value, struct pmux_error *error);
int csv_u64(struct csv *csv, int column, uint64_t *value, struct pmux_error *error);

/* Accepts a zeroed table, or one that failed to open. */
void csv_close(struct csv *csv);

#endif
