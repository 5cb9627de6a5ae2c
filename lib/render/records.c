#include "lib/render/records.h"

#include <stdlib.h>

enum { FLUSH_SIZE = 64 << 10 };

static void pieces_clear(struct pieces *pieces)
{
    pieces->before.length = pieces->after.length = pieces->last.length = 0;
}

static size_t pieces_length(const struct pieces *pieces)
{
    return pieces->before.length + pieces->after.length + pieces->last.length;
}

static bool pieces_failed(const struct pieces *pieces)
{
    return pieces->before.failed || pieces->after.failed || pieces->last.failed;
}

static void pieces_free(struct pieces *pieces)
{
    buffer_free(&pieces->before);
    buffer_free(&pieces->after);
    buffer_free(&pieces->last);
}

int records_open(const struct record_format *format, const struct pmux_output *output,
                 const char *start, void **self, struct pmux_error *error)
{
    struct records *records = calloc(1, sizeof *records);

    if (!records)
        return fail_memory(error);
    records->format = format;
    records->stream = output->stream;
    records->live = output->flags & PMUX_OUTPUT_LIVE;
    buffer_puts(&records->out, start);
    *self = records;
    return 0;
}

int records_flush(struct records *records, struct pmux_error *error)
{
    if (records->out.failed)
        return fail_memory(error);
    fwrite(buffer_text(&records->out), 1, records->out.length, records->stream);
    records->out.length = 0;
    if (records->live)
        fflush(records->stream);
    return 0;
}

static bool spell_columns(struct records *records, const struct pmux_table *table)
{
    bool known =
        records->layout == table->layout && records->spelled_columns == table->column_count;

    if (!ARRAY_EXTEND(records->columns, table->column_count))
        return false;
    for (size_t c = 0; c < table->column_count; c++) {
        struct column_pieces *column = &records->columns.items[c];

        /* An address stands for a reason only as long as the table is lent. */
        column->spelled_reason = NULL;
        column->reason.length = 0;
        if (known)
            continue;
        pieces_clear(&column->own);
        records->format->spell_column(&column->own, table_column(table, c));
        if (pieces_failed(&column->own))
            return false;
    }
    records->layout = table->layout;
    records->spelled_columns = table->column_count;
    return true;
}

static bool add_row(struct records *records, const struct pmux_table *table, size_t row)
{
    size_t row_room = pieces_length(&records->row) + RECORD_ROOM;
    struct buffer *out = &records->out;

    for (size_t c = 0; c < table->column_count; c++) {
        const struct pmux_cell *cell = table_cell(table, row, c);
        const char *reason = cell->status == PMUX_MEASURED ? NULL : cell->reason;
        struct column_pieces *column = &records->columns.items[c];
        char *at;

        if (cell->flags & PMUX_CELL_ABSENT)
            continue;
        if (reason != column->spelled_reason) {
            column->spelled_reason = reason;
            column->reason.length = 0;
            if (reason && *reason)
                records->format->spell_reason(&column->reason, reason);
        }
        at = buffer_room(out, row_room + pieces_length(&column->own) + column->reason.length);
        if (!at || column->reason.failed)
            return false;
        if (records->count++)
            at = put_text(at, records->format->separator);
        at = records->format->put_record(at, &records->row, column, table, row, c);
        out->length = (size_t)(at - out->data);
    }
    return true;
}

int records_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                  struct pmux_error *error)
{
    struct records *records = self;
    int rc = spell_columns(records, table) ? 0 : fail_memory(error);

    for (size_t row = 0; row < table->row_count && rc == 0; row++) {
        pieces_clear(&records->row);
        records->format->spell_row(&records->row, report, table, table_label(table, row));
        if (pieces_failed(&records->row) || !add_row(records, table, row))
            rc = fail_memory(error);
        else if (records->out.length >= FLUSH_SIZE)
            rc = records_flush(records, error);
    }
    if (rc == 0 && records->live && table->flags & PMUX_TABLE_INTERVALS)
        rc = records_flush(records, error);
    return rc;
}

void records_close(void *self)
{
    struct records *records = self;

    FOR_EACH (column, records->columns) {
        pieces_free(&column->own);
        buffer_free(&column->reason);
    }
    free(records->columns.items);
    pieces_free(&records->row);
    buffer_free(&records->out);
    free(records);
}
