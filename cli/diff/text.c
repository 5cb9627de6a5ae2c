/* The comparison for a terminal. */
#include "cli/diff/diff.h"
#include "lib/render/grid.h"
#include "lib/render/readable.h"

#include <stdlib.h>

enum { NAME_WIDTH = 36, DEFAULT_TOP = 20 };

struct printer {
    const struct pmux_output *output;
    struct buffer out, raw;
    struct grid grid;
    ARRAY_OF(const struct entry *) entries; /* one for each row of the grid but its first */
    size_t rows_cut;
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

static void add_entry(struct printer *printer, const struct entry *entry)
{
    bool quiet = entry->verdict == VERDICT_NOISE || entry->verdict == VERDICT_SAME;
    enum style style = entry->verdict >= VERDICT_HIGHER ? STYLE_STRONG
                       : quiet                          ? STYLE_FAINT
                                                        : STYLE_PLAIN;

    printer->out.failed |= !ARRAY_PUSH(printer->entries, entry);
    diff_add_name(&printer->raw, entry);
    add_raw(printer, style);
    for (enum diff_field field = 0; field < DIFF_FIELD_COUNT; field++) {
        diff_add_field(&printer->raw, entry, field);
        add_raw(printer, style);
    }
}

static void fill_grid(struct printer *printer, const struct comparison *comparison)
{
    size_t limit = comparison->top ? comparison->top : DEFAULT_TOP, rows = 0;
    const struct entry *last = NULL;
    bool tested = false;

    FOR_EACH (at, comparison->order)
        tested |= (*at)->margin > 0;
    grid_add_column(&printer->grid, (struct grid_column){.limit = NAME_WIDTH});
    grid_add_columns(&printer->grid, "rrlrrl");
    grid_add(&printer->grid, STYLE_FAINT, "");
    for (enum diff_field field = 0; field < DIFF_FIELD_COUNT; field++) {
        static const char *const headings[] = {"A", "B", "", "change", "95% interval", ""};

        grid_add(&printer->grid, STYLE_FAINT,
                 field != DIFF_INTERVAL || tested ? headings[field] : "");
    }
    FOR_EACH (at, comparison->order) {
        if (!diff_is_shown(*at, printer->output))
            continue;
        if (!last || last->row != (*at)->row) {
            rows = last && last->scope == (*at)->scope ? rows + 1 : 1;
            printer->rows_cut += rows > limit;
        }
        last = *at;
        if (rows <= limit)
            add_entry(printer, last);
    }
}

static void print_grid(struct printer *printer)
{
    struct grid_band all = {.end = printer->grid.columns.count};
    const struct entry *last = NULL;

    for (size_t i = 0; i < printer->entries.count; i++) {
        const struct entry *entry = printer->entries.items[i];

        if (!last || last->row != entry->row) {
            buffer_putc(&printer->out, '\n');
            diff_add_place(&printer->raw, entry);
            say_raw(printer, 0, STYLE_STRONG);
        }
        if (!last || last->scope != entry->scope)
            grid_print_row(&printer->grid, 0, all, has_color(printer), &printer->out);
        grid_print_row(&printer->grid, i + 1, all, has_color(printer), &printer->out);
        if (entry->verdict == VERDICT_UNAVAILABLE) {
            diff_add_reason(&printer->raw, entry);
            say_raw(printer, 4, STYLE_FAINT);
        }
        last = entry;
    }
    buffer_putc(&printer->out, '\n');
    if (printer->rows_cut)
        buffer_printf(&printer->raw, "%s more rows changed less. --top N shows N of each scope.",
                      readable_count(printer->rows_cut).text);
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
    bool failed = printer->out.failed || printer->raw.failed || printer->grid.text.failed;

    if (!failed)
        fputs(buffer_text(&printer->out), printer->output->stream);
    buffer_free(&printer->out);
    buffer_free(&printer->raw);
    grid_free(&printer->grid);
    free(printer->entries.items);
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

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        buffer_puts(&printer.raw, side == SIDE_A ? "A: " : "B: ");
        diff_add_side(&printer.raw, comparison, side);
        say_raw(&printer, 0, STYLE_PLAIN);
    }
    fill_grid(&printer, comparison);
    print_grid(&printer);
    diff_add_summary(&printer.raw, comparison);
    say_raw(&printer, 0, STYLE_STRONG);
    print_findings(&printer, comparison);
    return close_printer(&printer);
}
