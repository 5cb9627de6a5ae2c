/* JSON: the rows of the CSV as objects, and then what is known only at the end. */
#include "lib/plugin/entry.h"
#include "lib/render/records.h"
#include "lib/support/escape.h"
#include "lib/support/name.h"

#define START "{\"schema_version\":1,\"rows\":[\n"

static void add_text(struct buffer *out, const char *key, const char *text)
{
    buffer_puts(out, key);
    escape_json(out, or_empty(text));
}

static void add_if_any(struct buffer *out, const char *key, const char *text)
{
    if (text && *text)
        add_text(out, key, text);
}

static void spell_row(struct pieces *row, const struct pmux_report *report,
                      const struct pmux_table *table, const struct pmux_label *label)
{
    bool interval = table->flags & PMUX_TABLE_INTERVALS;

    add_text(&row->before, "{\"scope\":", table->scope);
    add_text(&row->before, ",\"id\":", label->id);
    if (interval || (label->begin_ns && label->kernel)) {
        buffer_puts(&row->after, ",\"time\":");
        report_add_time(&row->after, report, interval ? label->end_ns : label->begin_ns);
    }
    add_if_any(&row->after, ",\"part\":", label->part);
    add_if_any(&row->after, ",\"host\":", label->host);
    add_if_any(&row->after, ",\"module\":", label->module);
    add_if_any(&row->after, ",\"source\":", label->source);
    add_if_any(&row->after, ",\"kernel\":", label->kernel);
    add_if_any(&row->after, ",\"region\":", label->region);
    add_if_any(&row->after, ",\"task\":", label->name);
    add_if_any(&row->after, ",\"detail\":", label->reason);
    add_if_any(&row->after, ",\"object\":", label->object);
    add_if_any(&row->after, ",\"callers\":", label->callers);
    add_if_any(&row->after, ",\"demangled\":", label->demangled);
    if (table_is_of(table, "kernel"))
        buffer_printf(&row->after, ",\"shortest\":%llu,\"longest\":%llu",
                      (unsigned long long)label->shortest, (unsigned long long)label->longest);
}

static void spell_column(struct pieces *pieces, const struct pmux_column *column)
{
    add_text(&pieces->before, ",\"device\":", column->device);
    add_text(&pieces->before,
             ",\"kind\":", column->kind == PMUX_COLUMN_METRIC ? "metric" : "counter");
    add_text(&pieces->before, ",\"name\":", column->name);
    buffer_puts(&pieces->before, ",\"value\":");
    add_text(&pieces->after, ",\"unit\":", column->unit);
    buffer_puts(&pieces->after, ",\"status\":\"");
    if (column->level) {
        buffer_printf(&pieces->last, ",\"level\":%u", column->level);
        add_if_any(&pieces->last, ",\"tree\":", column->tree);
        add_if_any(&pieces->last, ",\"parent\":", column->parent);
    }
    buffer_putc(&pieces->last, '}');
}

static void spell_reason(struct buffer *out, const char *reason)
{
    add_text(out, ",\"reason\":", reason);
}

static char *put_number(char *at, const char *key, double value)
{
    if (!isfinite(value))
        return at;
    at = put_text(at, key);
    return at + number_print(at, value);
}

static char *put_value(char *at, const struct pmux_cell *cell)
{
    return cell_has_value(cell) ? at + cell_print(at, cell) : put_text(at, "null");
}

static char *put_spread(char *at, const struct pmux_table *table, const struct pmux_spread *spread)
{
    at = put_number(at, ",\"stddev\":", spread->count > 1 ? spread->deviation : NAN);
    at = put_number(at, ",\"min\":", spread->min);
    at = put_number(at, ",\"mean\":", spread->mean);
    at = put_number(at, ",\"max\":", spread->max);
    return put_number(at, ",\"imbalance\":", spread_imbalance(table, spread));
}

static char *put_object(char *at, const struct pieces *row, const struct column_pieces *column,
                        const struct pmux_table *table, size_t r, size_t c)
{
    const struct pmux_cell *cell = table_cell(table, r, c);

    at = put_value(put_piece(put_piece(at, &row->before), &column->own.before), cell);
    at =
        put_text(put_text(put_piece(at, &column->own.after), status_name(cell_status(cell))), "\"");
    if (cell_coverage(cell))
        at = put_number(at, ",\"coverage\":", cell_coverage(cell));
    if (table->exclusive)
        at = put_value(put_text(at, ",\"exclusive\":"), table_exclusive(table, r, c));
    if (table->spreads && table_spread(table, r, c)->count)
        at = put_spread(at, table, table_spread(table, r, c));
    if (*cell_mark(cell))
        at = put_text(put_text(put_text(at, ",\"mark\":\""), cell_mark(cell)), "\"");
    return put_piece(put_piece(put_piece(at, &column->reason), &row->after), &column->own.last);
}

static int open_json(const struct pmux_host *host, const struct pmux_output *output, void **self,
                     struct pmux_error *error)
{
    static const struct record_format format = {",\n", spell_row, spell_column, spell_reason,
                                                put_object};

    (void)host;
    return records_open(&format, output, START, self, error);
}

static void add_object(struct buffer *out, const char *key, const struct pmux_pair *pairs,
                       size_t count)
{
    buffer_printf(out, "\"%s\":{", key);
    for (size_t i = 0; i < count; i++) {
        add_text(out, i ? "," : "", pairs[i].key);
        add_text(out, ":", pairs[i].value);
    }
    buffer_puts(out, "},\n");
}

static void add_texts(struct buffer *out, const char *key, const char *kind,
                      const struct pmux_pair *pairs, size_t count)
{
    buffer_printf(out, "\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, "%s\n{\"%s\"", i ? "," : "", kind);
        add_text(out, ":", pairs[i].key);
        add_text(out, ",\"text\":", pairs[i].value);
        buffer_putc(out, '}');
    }
    buffer_putc(out, ']');
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct records *records = self;
    struct buffer *out = &records->out;
    int rc;

    buffer_puts(out, "\n],\n");
    add_object(out, "facts", report->facts, report->fact_count);
    add_object(out, "definitions", report->definitions, report->definition_count);
    if (report->finding_count) {
        add_texts(out, "findings", "kind", report->findings, report->finding_count);
        buffer_puts(out, ",\n");
    }
    add_texts(out, "notes", "level", report->notes, report->note_count);
    buffer_puts(out, "}\n");
    rc = records_flush(records, error);
    /* A program that reports its own regions can ask for another report. */
    buffer_puts(out, START);
    records->count = 0;
    return rc;
}

DEFINE_WRITER("json", "Every value, with the run's facts and notes", .open = open_json,
              .table = records_table, .finish = finish, .close = records_close)
