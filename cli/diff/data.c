/* The comparison for programs. CSV and JSON have the same fields. */
#include "cli/diff/diff.h"
#include "lib/support/escape.h"

enum { SCHEMA_VERSION = 1 };

static const char *const field_names[] = {"scope",         "id",
                                          "device",        "kind",
                                          "name",          "value",
                                          "unit",          "status",
                                          "baseline",      "baseline_status",
                                          "change",        "change_percent",
                                          "change_low",    "change_high",
                                          "verdict",       "runs",
                                          "baseline_runs", "reason",
                                          "part",          "detail",
                                          "module"};

struct line {
    struct buffer out, reason;
    bool json;
    size_t field;
};

static void begin_field(struct line *line)
{
    buffer_puts(&line->out, line->field ? "," : "");
    if (line->json)
        buffer_printf(&line->out, "\"%s\":", field_names[line->field]);
    line->field++;
}

static void add_text(struct line *line, const char *text)
{
    begin_field(line);
    (line->json ? escape_json : escape_csv)(&line->out, text);
}

static void add_cell(struct line *line, const struct pmux_cell *cell)
{
    begin_field(line);
    if (cell_status(cell) != PMUX_UNAVAILABLE)
        cell_add_value(&line->out, cell);
    else if (line->json)
        buffer_puts(&line->out, "null");
}

/* What is not finite is left empty. */
static void add_number(struct line *line, double value)
{
    add_cell(line, &(struct pmux_cell){.value = value, .status = PMUX_MEASURED});
}

static void add_entry(struct line *line, const struct entry *entry)
{
    const struct measurement *a = &entry->sides[SIDE_A], *b = &entry->sides[SIDE_B];
    double change = diff_is_compared(entry) ? entry->change : NAN;

    line->field = 0;
    add_text(line, entry->scope);
    add_text(line, entry->id);
    add_text(line, entry->device);
    add_text(line, entry->kind == PMUX_COLUMN_METRIC ? "metric" : "counter");
    add_text(line, entry->name);
    add_cell(line, &b->cell);
    add_text(line, diff_unit(entry));
    add_text(line, status_name(cell_status(&b->cell)));
    add_cell(line, &a->cell);
    add_text(line, status_name(cell_status(&a->cell)));
    add_number(line, change);
    add_number(line, diff_percent(entry, change));
    add_number(line, diff_lowest(entry));
    add_number(line, diff_highest(entry));
    add_text(line, diff_verdict_name(entry->verdict));
    add_number(line, (double)b->runs);
    add_number(line, (double)a->runs);
    line->reason.length = 0;
    diff_add_reason(&line->reason, entry);
    add_text(line, buffer_text(&line->reason));
    add_text(line, entry->part);
    add_text(line, *entry->reason ? entry->reason : entry->module);
    add_text(line, entry->module);
}

static void flush(struct line *line, const char *after, FILE *stream)
{
    fprintf(stream, "%s%s", buffer_text(&line->out), after);
    line->out.length = 0;
}

static bool close_line(struct line *line)
{
    bool failed = line->out.failed || line->reason.failed;

    buffer_free(&line->out);
    buffer_free(&line->reason);
    return !failed;
}

bool diff_write_csv(const struct comparison *comparison, const struct pmux_output *output)
{
    struct line line = {0};

    while (line.field < COUNT_OF(field_names))
        add_text(&line, field_names[line.field]);
    flush(&line, "\n", output->stream);
    FOR_EACH (entry, comparison->order) {
        add_entry(&line, *entry);
        flush(&line, "\n", output->stream);
    }
    return close_line(&line);
}

static void add_json_text(struct buffer *out, const char *before, const char *text)
{
    buffer_puts(out, before);
    escape_json(out, text);
}

static void add_json_side(struct buffer *out, const struct comparison *comparison, enum side side)
{
    add_json_text(out, side == SIDE_A ? ",\n\"a\":{\"path\":" : ",\n\"b\":{\"path\":",
                  comparison->paths[side]);
    buffer_puts(out, ",\"facts\":{");
    FOR_EACH (fact, comparison->facts[side]) {
        add_json_text(out, fact == comparison->facts[side].items ? "" : ",", fact->key);
        add_json_text(out, ":", fact->value);
    }
    buffer_puts(out, "}}");
}

static void add_json_findings(struct buffer *out, const struct comparison *comparison)
{
    buffer_puts(out, ",\n\"warnings\":[");
    FOR_EACH (warning, comparison->warnings)
        add_json_text(out, warning == comparison->warnings.items ? "" : ",", *warning);
    buffer_printf(out, "],\n\"failed\":%s,\n\"gates\":[", comparison->failed ? "true" : "false");
    FOR_EACH (finding, comparison->findings) {
        add_json_text(out, finding == comparison->findings.items ? "{\"gate\":" : ",{\"gate\":",
                      finding->gate->text);
        add_json_text(out, ",\"finding\":", finding->text);
        buffer_printf(out, ",\"failed\":%s}", finding->failed ? "true" : "false");
    }
    buffer_putc(out, ']');
}

bool diff_write_json(const struct comparison *comparison, const struct pmux_output *output)
{
    struct line line = {.json = true};

    buffer_printf(&line.out, "{\"schema_version\":%d", SCHEMA_VERSION);
    add_json_side(&line.out, comparison, SIDE_A);
    add_json_side(&line.out, comparison, SIDE_B);
    add_json_findings(&line.out, comparison);
    flush(&line, ",\n\"causes\":[", output->stream);
    FOR_EACH (cause, comparison->causes) {
        buffer_puts(&line.out, cause == comparison->causes.items ? "\n{" : ",\n{");
        add_entry(&line, cause);
        flush(&line, "}", output->stream);
    }
    flush(&line, "],\n\"rows\":[", output->stream);
    FOR_EACH (entry, comparison->order) {
        buffer_puts(&line.out, entry == comparison->order.items ? "\n{" : ",\n{");
        add_entry(&line, *entry);
        flush(&line, "}", output->stream);
    }
    flush(&line, "\n]}\n", output->stream);
    return close_line(&line);
}
