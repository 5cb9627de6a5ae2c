/* CSV: one line for each value. docs/formats.md describes the columns. */
#include "lib/plugin/entry.h"
#include "lib/render/records.h"
#include "lib/support/escape.h"

#define HEADER                                                                                     \
    "scope,id,device,kind,name,value,unit,status,coverage,exclusive,stddev,min,mean,max,"          \
    "imbalance,time,detail,source,level,mark,reason,part,object,demangled\n"

static void add_field(struct buffer *out, const char *text)
{
    escape_csv(out, text);
    buffer_putc(out, ',');
}

static const char *detail_of(const struct pmux_label *label)
{
    const char *details[] = {label->kernel, label->host, label->reason, label->module};

    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (details[i])
            return details[i];
    return label->name;
}

static void spell_row(struct pieces *row, const struct pmux_report *report,
                      const struct pmux_table *table, const struct pmux_label *label)
{
    add_field(&row->before, table->scope);
    add_field(&row->before, label->id);
    if (table->flags & PMUX_TABLE_INTERVALS)
        report_add_time(&row->after, report, label->end_ns);
    else if (label->begin_ns && label->kernel)
        report_add_time(&row->after, report, label->begin_ns);
    buffer_putc(&row->after, ',');
    add_field(&row->after, detail_of(label));
    add_field(&row->after, label->region ? label->region : label->source);
    buffer_putc(&row->last, ',');
    add_field(&row->last, label->part);
    add_field(&row->last, label->object);
    escape_csv(&row->last, label->demangled);
    buffer_putc(&row->last, '\n');
}

static void spell_column(struct pieces *pieces, const struct pmux_column *column)
{
    add_field(&pieces->before, column->device);
    add_field(&pieces->before, column->kind == PMUX_COLUMN_METRIC ? "metric" : "counter");
    add_field(&pieces->before, column->name);
    buffer_putc(&pieces->after, ',');
    add_field(&pieces->after, column->unit);
    if (column->level)
        buffer_printf(&pieces->last, "%u", column->level);
    buffer_putc(&pieces->last, ',');
}

static char *put_number(char *at, double value)
{
    if (isfinite(value))
        at += number_print(at, value);
    return put_text(at, ",");
}

static char *put_spread(char *at, const struct pmux_table *table, const struct pmux_spread *spread)
{
    at = put_number(at, spread->count > 1 ? spread->deviation : NAN);
    at = put_number(at, spread->min);
    at = put_number(at, spread->mean);
    at = put_number(at, spread->max);
    return put_number(at, spread_imbalance(table, spread));
}

static char *put_line(char *at, const struct pieces *row, const struct column_pieces *column,
                      const struct pmux_table *table, size_t r, size_t c)
{
    const struct pmux_cell *cell = table_cell(table, r, c);
    enum pmux_status status = cell_status(cell);

    at = put_piece(put_piece(at, &row->before), &column->own.before);
    if (status != PMUX_UNAVAILABLE)
        at += cell_print(at, cell);
    at = put_piece(at, &column->own.after);
    if (status == PMUX_MEASURED) {
        at = put_text(at, "measured,,");
    } else {
        at = put_text(put_text(at, status_name(status)), ",");
        at = put_number(at, cell_coverage(cell) ? cell_coverage(cell) : NAN);
    }
    if (table->exclusive && cell_has_value(table_exclusive(table, r, c)))
        at += cell_print(at, table_exclusive(table, r, c));
    if (table->spreads && table_spread(table, r, c)->count)
        at = put_spread(put_text(at, ","), table, table_spread(table, r, c));
    else
        at = put_text(at, ",,,,,,");
    at = put_piece(put_piece(at, &row->after), &column->own.last);
    if (cell->flags & ~PMUX_CELL_WHOLE)
        at = put_text(at, cell_mark(cell));
    return put_piece(put_piece(put_text(at, ","), &column->reason), &row->last);
}

static int open_csv(const struct pmux_host *host, const struct pmux_output *output, void **self,
                    struct pmux_error *error)
{
    static const struct record_format format = {"", spell_row, spell_column, escape_csv, put_line};

    (void)host;
    return records_open(&format, output, HEADER, self, error);
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    (void)report;
    return records_flush(self, error);
}

DEFINE_WRITER("csv", "One line for each value", .open = open_csv, .table = records_table,
              .finish = finish, .close = records_close)
