/* What CSV and JSON share: one record for each cell, streamed. There can be millions, so the text
 * of a row, a column and a reason is spelled once and then copied. */
#ifndef LIB_RENDER_RECORDS_H
#define LIB_RENDER_RECORDS_H

#include "lib/render/table.h"
#include "lib/support/array.h"

#include <string.h>

/* The text that goes before a cell's value, after it, and at the end of its record. */
struct pieces {
    struct buffer before, after, last;
};

struct column_pieces {
    struct pieces own;
    struct buffer reason;
    const char *spelled_reason;
};

struct record_format {
    const char *separator;
    void (*spell_row)(struct pieces *row, const struct pmux_report *report,
                      const struct pmux_table *table, const struct pmux_label *label);
    void (*spell_column)(struct pieces *pieces, const struct pmux_column *column);
    void (*spell_reason)(struct buffer *out, const char *reason);
    /* Returns the record's end. Beside the pieces, it has room for RECORD_ROOM bytes. */
    char *(*put_record)(char *at, const struct pieces *row, const struct column_pieces *column,
                        const struct pmux_table *table, size_t row_index, size_t column_index);
};

enum { RECORD_ROOM = 1024 };

struct records {
    const struct record_format *format;
    FILE *stream;
    bool live;
    struct buffer out;
    uint64_t count, layout;
    struct pieces row;
    ARRAY_OF(struct column_pieces) columns;
    size_t spelled_columns;
};

/* *self becomes a struct records, whose output will begin with `start`. */
int records_open(const struct record_format *format, const struct pmux_output *output,
                 const char *start, void **self, struct pmux_error *error);
int records_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                  struct pmux_error *error);
int records_flush(struct records *records, struct pmux_error *error);
void records_close(void *self);

static inline char *put_piece(char *at, const struct buffer *piece)
{
    return piece->length ? mempcpy(at, piece->data, piece->length) : at;
}

static inline char *put_text(char *at, const char *text)
{
    return mempcpy(at, text, strlen(text));
}

#endif
