/* The comparison for a terminal. */
#include "cli/diff/diff.h"
#include "lib/render/grid.h"
#include "lib/render/readable.h"

enum { NAME_WIDTH = 36, DEFAULT_TOP = 20 };

struct printer {
    const struct pmux_output *output;
    struct buffer out, raw;
    struct grid grid;
    size_t rows_cut, folded;
};

/* The entries of one scope, in comparison.order. */
struct span {
    const struct entry *const *first, *const *end;
};

static bool has_color(const struct printer *printer)
{
    return printer->output->flags & PMUX_OUTPUT_COLOR;
}

/* These two use up printer->raw. */
static void add_raw(struct printer *printer, enum style style)
{
    grid_add(&printer->grid, style, buffer_text(&printer->raw));
    printer->raw.length = 0;
}

static void say_raw(struct printer *printer, size_t indent, enum style style)
{
    paragraph_print(buffer_text(&printer->raw), indent, indent + 2, style, has_color(printer),
                    &printer->out);
    printer->raw.length = 0;
}

static enum style style_of(const struct entry *entry)
{
    enum effect effect = diff_effect(entry);

    if (effect != EFFECT_NONE)
        return effect == EFFECT_BETTER ? STYLE_CALM : STYLE_ALERT;
    return diff_has_changed(entry) ? STYLE_PLAIN : STYLE_FAINT;
}

/* Two columns say what a line is about, and the fields follow. */
static void begin_table(struct printer *printer, const char *title, bool tested)
{
    static const char *const headings[] = {"", "", "A", "B", "", "change", "95% interval", ""};

    buffer_putc(&printer->out, '\n');
    buffer_puts(&printer->raw, title);
    say_raw(printer, 0, STYLE_STRONG);
    grid_add_column(&printer->grid, (struct grid_column){.limit = NAME_WIDTH});
    grid_add_column(&printer->grid, (struct grid_column){.limit = NAME_WIDTH});
    grid_add_columns(&printer->grid, "rrlrrl");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_add(&printer->grid, STYLE_FAINT, i != 2 + DIFF_INTERVAL || tested ? headings[i] : "");
}

static void add_fields(struct printer *printer, const struct entry *entry)
{
    for (enum diff_field field = 0; field < DIFF_FIELD_COUNT; field++) {
        diff_add_field(&printer->raw, entry, field);
        add_raw(printer, field >= DIFF_CHANGE ? style_of(entry) : STYLE_PLAIN);
    }
}

static void end_table(struct printer *printer)
{
    grid_print(&printer->grid, has_color(printer), &printer->out);
    grid_free(&printer->grid);
    printer->grid = (struct grid){0};
}

static void print_causes(struct printer *printer, const struct comparison *comparison)
{
    if (!comparison->causes.count)
        return;
    begin_table(printer, diff_causes_title(comparison), comparison->causes.items->margin > 0);
    FOR_EACH (cause, comparison->causes) {
        grid_add(&printer->grid, STYLE_FAINT, cause->scope);
        diff_add_subject(&printer->raw, cause);
        add_raw(printer, STYLE_PLAIN);
        add_fields(printer, cause);
    }
    end_table(printer);
}

static bool is_shown(const struct printer *printer, const struct entry *entry)
{
    return diff_is_listed(entry, printer->output) &&
           (printer->output->flags & PMUX_OUTPUT_UNFOLD || diff_has_changed(entry) ||
            entry->gated || entry->verdict == VERDICT_UNAVAILABLE);
}

/* Returns the end of what was added. */
static const struct entry *const *add_rows(struct printer *printer, struct span span, size_t limit)
{
    const struct entry *const *end = span.first, *last = NULL;
    size_t rows = 0;

    for (const struct entry *const *at = span.first; at < span.end; at++) {
        bool is_new_row = !last || last->row != (*at)->row;

        if (!is_shown(printer, *at))
            continue;
        last = *at;
        if ((rows += is_new_row) > limit) {
            printer->rows_cut += is_new_row;
            continue;
        }
        if (is_new_row)
            diff_add_subject(&printer->raw, last);
        add_raw(printer, STYLE_PLAIN);
        diff_add_name(&printer->raw, last);
        add_raw(printer, STYLE_PLAIN);
        add_fields(printer, last);
        end = at + 1;
    }
    return end;
}

static void print_scope(struct printer *printer, struct span span, size_t limit)
{
    bool tested = false, any = false;

    for (const struct entry *const *at = span.first; at < span.end; at++) {
        printer->folded += diff_is_listed(*at, printer->output) && !is_shown(printer, *at);
        any |= is_shown(printer, *at);
        tested |= (*at)->margin > 0;
    }
    if (!any)
        return;
    begin_table(printer, (*span.first)->scope, tested);
    span.end = add_rows(printer, span, limit);
    end_table(printer);
    for (const struct entry *const *at = span.first; at < span.end; at++) {
        if ((*at)->verdict != VERDICT_UNAVAILABLE || !is_shown(printer, *at))
            continue;
        diff_add_name(&printer->raw, *at);
        buffer_puts(&printer->raw, *(*at)->id ? " of " : "");
        diff_add_subject(&printer->raw, *at);
        buffer_puts(&printer->raw, ": ");
        diff_add_reason(&printer->raw, *at);
        say_raw(printer, 2, STYLE_FAINT);
    }
}

static void print_scopes(struct printer *printer, const struct comparison *comparison)
{
    const struct entry *const *order = comparison->order.items;

    for (size_t first = 0, end = 0; first < comparison->order.count; first = end) {
        while (end < comparison->order.count && order[end]->scope == order[first]->scope)
            end++;
        print_scope(printer, (struct span){order + first, order + end},
                    comparison->top ? comparison->top : DEFAULT_TOP);
    }
    buffer_putc(&printer->out, '\n');
    diff_add_summary(&printer->raw, comparison, printer->output);
    say_raw(printer, 0, STYLE_PLAIN);
    if (printer->rows_cut)
        buffer_printf(&printer->raw, "%s more rows changed less. --top N shows N of each scope. ",
                      readable_count(printer->rows_cut).text);
    if (printer->folded)
        buffer_puts(&printer->raw, "What did not change is folded. --unfold shows all.");
    say_raw(printer, 0, STYLE_FAINT);
}

static void print_findings(struct printer *printer, const struct comparison *comparison)
{
    FOR_EACH (warning, comparison->warnings) {
        buffer_printf(&printer->raw, "warning: %s", *warning);
        say_raw(printer, 0, STYLE_CAUTION);
    }
    FOR_EACH (finding, comparison->findings) {
        buffer_printf(&printer->raw, "%s \"%s\": %s", finding->failed ? "FAILED" : "passed",
                      finding->gate->text, finding->text);
        say_raw(printer, 0, finding->failed ? STYLE_ALERT : STYLE_CALM);
    }
}

static bool close_printer(struct printer *printer)
{
    bool failed = printer->out.failed || printer->raw.failed;

    if (!failed)
        fputs(buffer_text(&printer->out), printer->output->stream);
    buffer_free(&printer->out);
    buffer_free(&printer->raw);
    return !failed;
}

bool diff_write_findings(const struct comparison *comparison, const struct pmux_output *output)
{
    struct printer printer = {.output = output};

    print_findings(&printer, comparison);
    return close_printer(&printer);
}

bool diff_write_text(const struct comparison *comparison, const struct pmux_output *output)
{
    struct printer printer = {.output = output};

    diff_add_headline(&printer.raw, comparison);
    say_raw(&printer, 0, STYLE_STRONG);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        buffer_printf(&printer.raw, "%c: %s", "AB"[side], comparison -> paths[side]);
        diff_add_circumstances(&printer.raw, comparison, side);
        say_raw(&printer, 2, STYLE_PLAIN);
    }
    print_causes(&printer, comparison);
    print_scopes(&printer, comparison);
    print_findings(&printer, comparison);
    return close_printer(&printer);
}
