/* Tables with a line for each row. One that is too wide goes on in further bands below. */
#include "plugins/writers/text/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { ID_WIDTH = 34, WORDS_WIDTH = 40, BAND_LIMIT = 3, HEADER_ROWS = 2, LINES_PER_HEADER = 40 };

/* What a column is to a reader, in the order in which they are shown. */
enum role { ROLE_STATISTIC, ROLE_SHOWN, ROLE_TOP_NODE, ROLE_METRIC, ROLE_DEEP_NODE, ROLE_INPUT };

enum field_kind { FIELD_VALUE, FIELD_BOTTLENECK, FIELD_LABEL, FIELD_DEVICE };

struct field {
    enum field_kind kind;
    size_t index; /* a column, or an offset in struct pmux_label */
    const char *title;
};

struct printout {
    const struct pmux_table *table;
    ARRAY_OF(struct field) fields;
    const char *device; /* that all the values with one share */
    bool several_devices, skips_empty;
    bool leads_with_metrics; /* of code, whose counters were sampled only for their sake */
    bool joins_devices;      /* each row is of one accelerator, so theirs share a column */
    bool hides_deviation;
    bool is_brief; /* it is evidence for findings, so it keeps to what could bear on them */
    struct grid grid;
};

static enum role role_of(const struct pmux_column *column)
{
    if (column->flags & PMUX_COLUMN_STATISTIC)
        return ROLE_STATISTIC;
    if (column->kind == PMUX_COLUMN_COUNTER)
        return column->flags & PMUX_COLUMN_SHOWN ? ROLE_SHOWN : ROLE_INPUT;
    if (column->level > 1)
        return ROLE_DEEP_NODE;
    return column->level ? ROLE_TOP_NODE : ROLE_METRIC;
}

static bool some_row(const struct pmux_table *table, size_t c,
                     bool (*fits)(const struct pmux_cell *cell))
{
    for (size_t row = 0; row < table->row_count; row++)
        if (fits(table_cell(table, row, c)))
            return true;
    return false;
}

static bool is_present(const struct pmux_cell *cell)
{
    return !(cell->flags & PMUX_CELL_ABSENT);
}

static bool is_unfolded(const struct pmux_cell *cell)
{
    return !(cell->flags & PMUX_CELL_FOLDED);
}

static bool is_bottleneck(const struct pmux_cell *cell)
{
    return cell->flags & PMUX_CELL_BOTTLENECK;
}

static void add_field(struct printout *printout, struct field field)
{
    printout->grid.text.failed |= !ARRAY_PUSH(printout->fields, field);
}

static bool has_field(const struct printout *printout, const char *name)
{
    FOR_EACH (field, printout->fields)
        if (field->kind == FIELD_VALUE && strcmp(field->title, name) == 0)
            return true;
    return false;
}

static bool has_column(const struct printout *printout, size_t c)
{
    FOR_EACH (field, printout->fields)
        if (field->kind == FIELD_VALUE && field->index == c)
            return true;
    return false;
}

/* The column that has this row's value of the field. */
static size_t column_for(const struct printout *printout, const struct field *field, size_t row)
{
    const struct pmux_table *table = printout->table;

    for (size_t c = field->index; printout->joins_devices && c < table->column_count; c++)
        if (is_present(table_cell(table, row, c)) &&
            strcmp(table_column(table, c)->name, field->title) == 0)
            return c;
    return field->index;
}

static const char *device_of_row(const struct pmux_table *table, size_t row)
{
    for (size_t c = 0; c < table->column_count; c++)
        if (is_present(table_cell(table, row, c)) && *or_empty(table_column(table, c)->device))
            return table_column(table, c)->device;
    return "";
}

static bool rows_have_one_device(const struct pmux_table *table)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const char *first = device_of_row(table, row);

        for (size_t c = 0; c < table->column_count; c++) {
            const char *device = or_empty(table_column(table, c)->device);

            if (is_present(table_cell(table, row, c)) && *device && strcmp(device, first) != 0)
                return false;
        }
    }
    return true;
}

static void choose_device(struct printout *printout)
{
    const struct pmux_table *table = printout->table;

    if (!table_is_of(table, "kernel") && !table_is_of(table, "dispatch") &&
        !(strcmp(table->scope, "rank") == 0 && rows_have_one_device(table)))
        return;
    for (size_t row = 1; row < table->row_count; row++)
        printout->joins_devices |= strcmp(device_of_row(table, row), device_of_row(table, 0)) != 0;
    if (printout->joins_devices)
        add_field(printout, (struct field){FIELD_DEVICE, 0, "device"});
}

static bool is_evidence(const struct pmux_table *table, size_t c)
{
    return strcmp(or_empty(table_column(table, c)->tree), "thread_time") != 0 &&
           some_row(table, c, is_unfolded);
}

/* An interval's columns stay the same when one of them is briefly without a value. */
static size_t choose(struct printout *printout, enum role role)
{
    const struct pmux_table *table = printout->table;
    bool steady = table->flags & PMUX_TABLE_INTERVALS || role == ROLE_SHOWN;
    size_t before = printout->fields.count;

    for (size_t c = 0; c < table->column_count; c++) {
        const struct pmux_column *column = table_column(table, c);
        const char *device = or_empty(column->device);

        if (role_of(column) != role || !some_row(table, c, steady ? is_present : cell_has_value))
            continue;
        if (has_column(printout, c) || (printout->is_brief && !is_evidence(table, c)) ||
            (printout->joins_devices && has_field(printout, column->name)) ||
            (printout->hides_deviation && strcmp(column->name, "stddev_ns") == 0))
            continue;
        add_field(printout, (struct field){FIELD_VALUE, c, column->name});
        if (printout->joins_devices)
            continue;
        printout->several_devices |=
            *device && printout->device && strcmp(device, printout->device) != 0;
        if (*device)
            printout->device = device;
    }
    return printout->fields.count - before;
}

static const char *label_text(const struct pmux_table *table, size_t row, size_t offset)
{
    return or_empty(*PMUX_AT(const char *const, table_label(table, row), 1, offset));
}

static void choose_label(struct printout *printout, size_t offset, const char *title)
{
    for (size_t row = 0; row < printout->table->row_count; row++)
        if (*label_text(printout->table, row, offset)) {
            add_field(printout, (struct field){FIELD_LABEL, offset, title});
            return;
        }
}

#define CHOOSE_LABEL(printout, member)                                                             \
    choose_label(printout, offsetof(struct pmux_label, member), #member)

/* Intervals are printed before it is known whether any has one. */
static void choose_bottleneck(struct printout *printout)
{
    const struct pmux_table *table = printout->table;

    for (size_t c = 0; c < table->column_count; c++)
        if (table->flags & PMUX_TABLE_INTERVALS
                ? table_column(table, c)->level > 1 && some_row(table, c, is_present)
                : some_row(table, c, is_bottleneck)) {
            add_field(printout, (struct field){FIELD_BOTTLENECK, 0, "bottleneck"});
            return;
        }
}

static void choose_places(struct printout *printout)
{
    CHOOSE_LABEL(printout, module);
    CHOOSE_LABEL(printout, source);
    CHOOSE_LABEL(printout, region);
}

/* Returns how many fields are never folded. */
static size_t choose_values(struct page *page, struct printout *printout)
{
    /* Commands differ in their work, so their counts say less than their metrics. */
    bool ends_with_counts = strcmp(printout->table->scope, "command") == 0;
    bool begins_with_counts =
        !printout->leads_with_metrics && !printout->is_brief && !ends_with_counts;
    size_t needed, nodes, metrics, shown = begins_with_counts ? choose(printout, ROLE_SHOWN) : 0;

    choose_bottleneck(printout);
    nodes = choose(printout, ROLE_TOP_NODE);
    needed = printout->fields.count;
    metrics = choose(printout, ROLE_METRIC);
    if (ends_with_counts)
        shown = choose(printout, ROLE_SHOWN);
    if (page->unfold || !nodes)
        choose(printout, ROLE_DEEP_NODE);
    if (printout->leads_with_metrics) {
        needed = printout->fields.count;
        if (!printout->skips_empty)
            choose_places(printout);
        if (page->unfold)
            choose(printout, ROLE_SHOWN);
        return page->unfold ? printout->fields.count : needed;
    }
    if (page->unfold || (!printout->is_brief && !(shown + nodes + metrics)))
        choose(printout, ROLE_INPUT);
    return page->unfold || ((metrics || ends_with_counts) && !nodes) ? printout->fields.count
                                                                     : needed;
}

static void add_header(struct printout *printout, const char *corner)
{
    struct grid *grid = &printout->grid;

    grid_add(grid, STYLE_FAINT, corner);
    FOR_EACH (field, printout->fields)
        grid_add(grid, STYLE_FAINT, field->title);
    grid_add(grid, STYLE_FAINT, "");
    FOR_EACH (field, printout->fields) {
        const struct pmux_column *column;
        const char *unit;

        grid_add(grid, STYLE_FAINT, "");
        if (field->kind != FIELD_VALUE)
            continue;
        column = table_column(printout->table, field->index);
        unit = readable_unit(column_unit(column));
        grid_append(grid, unit);
        if (printout->several_devices && *or_empty(column->device)) {
            grid_append(grid, *unit ? " " : "");
            grid_append(grid, column->device);
        }
    }
}

/* A node below the first level has no column, so its value stands beside it. */
static void add_bottlenecks(struct page *page, struct printout *printout, size_t row)
{
    const char *separator = "";
    bool has_wall_time = false;

    grid_add(&printout->grid, STYLE_ALERT, "");
    for (size_t c = 0; c < printout->table->column_count; c++) {
        const struct pmux_column *column = table_column(printout->table, c);

        /* Thread time could only repeat the verdict on elapsed time. */
        if (!is_bottleneck(table_cell(printout->table, row, c)) ||
            (has_wall_time && strcmp(or_empty(column->tree), "thread_time") == 0))
            continue;
        has_wall_time |= strcmp(or_empty(column->tree), "wall_time") == 0;
        grid_append(&printout->grid, separator);
        grid_append(&printout->grid, column->name);
        if (!(printout->table->flags & PMUX_TABLE_INTERVALS) && column->level > 1) {
            grid_append(&printout->grid, " ");
            grid_append(&printout->grid,
                        readable_cell(table_cell(printout->table, row, c), column->unit).text);
            page_remark(page, column, table_cell(printout->table, row, c));
        }
        separator = ", ";
    }
}

static void add_fields(struct page *page, struct printout *printout, size_t row)
{
    const struct pmux_table *table = printout->table;

    FOR_EACH (field, printout->fields) {
        if (field->kind == FIELD_VALUE) {
            const struct pmux_cell *cell = table_cell(table, row, column_for(printout, field, row));
            const char *unit = column_unit(table_column(table, field->index));

            grid_add(&printout->grid, cell_style(cell),
                     is_present(cell) ? readable_cell(cell, unit).text : "");
        } else if (field->kind == FIELD_LABEL) {
            grid_add(&printout->grid, STYLE_PLAIN, label_text(table, row, field->index));
            if (!page->unfold)
                grid_cut(&printout->grid, WORDS_WIDTH);
        } else if (field->kind == FIELD_DEVICE) {
            grid_add(&printout->grid, STYLE_PLAIN, device_of_row(table, row));
        } else {
            add_bottlenecks(page, printout, row);
        }
    }
}

/* The widest band from column `first` on that fits the page. It has one column at least. */
static struct grid_band band_from(const struct grid *grid, size_t first)
{
    size_t width = GRID_GAP + grid->columns.items[0].width, end = first;

    for (; end < grid->columns.count; end++) {
        width += GRID_GAP + grid->columns.items[end].width;
        if (width > PAGE_WIDTH && end > first)
            break;
    }
    return (struct grid_band){.keys = 1, .first = first, .end = end, .cut = first > 1};
}

static void print_band(struct page *page, const struct printout *printout, struct grid_band band,
                       size_t first_row)
{
    const struct pmux_table *table = printout->table;

    for (size_t row = first_row; row < grid_row_count(&printout->grid); row++)
        grid_print_row(&printout->grid, row, band, page->color, &page->out);
    for (size_t i = band.first; i < band.end; i++) {
        const struct field *field = &printout->fields.items[i - 1];

        for (size_t row = 0; row < table->row_count && field->kind == FIELD_VALUE; row++)
            page_remark(page, table_column(table, field->index),
                        table_cell(table, row, column_for(printout, field, row)));
    }
}

static void sheet_free(struct page *page, struct printout *printout)
{
    page->out.failed |= printout->grid.text.failed;
    grid_free(&printout->grid);
    free(printout->fields.items);
}

const char *scope_title(struct page *page, const char *scope)
{
    const char *slash = strchr(scope, '/'), *inner = slash ? slash + 1 : scope;
    const char *plural = "CPUs";

    if (strcmp(inner, "cpu") != 0)
        plural = arena_printf(&page->scratch, "%c%s%s", toupper((unsigned char)*inner), inner + 1,
                              strchr("hs", inner[strlen(inner) - 1]) ? "es" : "s");
    if (!slash)
        return or_empty(plural);
    return or_empty(arena_printf(&page->scratch, "%s of each %.*s", or_empty(plural),
                                 (int)(slash - scope), scope));
}

const char *part_text(struct page *page, const struct pmux_label *label)
{
    if (!label->name || !label->part)
        return or_empty(label->part);
    return or_empty(arena_printf(&page->scratch, "%s %s", label->part, label->name));
}

static bool has_nested(const struct pmux_table *table, size_t row)
{
    for (size_t c = 0; c < table->column_count && table->exclusive; c++)
        if (cell_has_value(table_exclusive(table, row, c)) &&
            table_exclusive(table, row, c)->value != table_cell(table, row, c)->value)
            return true;
    return false;
}

static bool has_values(const struct printout *printout, size_t row)
{
    FOR_EACH (field, printout->fields)
        if (field->kind == FIELD_VALUE &&
            is_present(table_cell(printout->table, row, field->index)))
            return true;
    return false;
}

static bool has_metrics_of_code(const struct pmux_table *table)
{
    if (!table_is_of(table, "function") && !table_is_of(table, "line") &&
        !table_is_of(table, "module"))
        return false;
    for (size_t c = 0; c < table->column_count; c++)
        if (table_column(table, c)->kind == PMUX_COLUMN_METRIC &&
            some_row(table, c, cell_has_value))
            return true;
    return false;
}

/* Ranks and commands are compared by their times before all else. */
static void choose_elapsed(struct printout *printout)
{
    const struct pmux_table *table = printout->table;

    if (strcmp(table->scope, "rank") != 0 && strcmp(table->scope, "command") != 0)
        return;
    for (size_t c = 0; c < table->column_count; c++)
        if (strcmp(table_column(table, c)->name, "duration_time") == 0 &&
            role_of(table_column(table, c)) == ROLE_INPUT && some_row(table, c, cell_has_value)) {
            add_field(printout, (struct field){FIELD_VALUE, c, "elapsed"});
            return;
        }
}

static void choose_labels(struct page *page, struct printout *printout)
{
    const char *scope = printout->table->scope, *slash = strchr(scope, '/');

    choose_label(printout, offsetof(struct pmux_label, part),
                 slash ? or_empty(arena_strndup(&page->scratch, scope, (size_t)(slash - scope)))
                       : "part");
    CHOOSE_LABEL(printout, name);
    CHOOSE_LABEL(printout, host);
    CHOOSE_LABEL(printout, kernel);
    choose_device(printout);
    choose_elapsed(printout);
    printout->hides_deviation = !page->unfold; /* it would take a band of its own */
    choose(printout, ROLE_STATISTIC);
    if (!printout->leads_with_metrics)
        choose_places(printout);
}

/* Prints the chosen fields and the values, and frees the printout. Rows that would only repeat
 * those of `inclusive` are left out. */
static void print_fields(struct page *page, struct printout printout,
                         const struct pmux_table *inclusive, const char *remark)
{
    const struct pmux_table *table = printout.table;
    const char *device, *slash = strchr(table->scope, '/');
    size_t needed = choose_values(page, &printout), band_limit = printout.is_brief ? 1 : BAND_LIMIT;
    struct grid *grid = &printout.grid;

    grid_add_column(grid, (struct grid_column){.limit = ID_WIDTH});
    FOR_EACH (field, printout.fields)
        grid_add_column(
            grid, (struct grid_column){.right = field->kind == FIELD_VALUE, .limit = WORDS_WIDTH});
    add_header(&printout, slash ? slash + 1 : table->scope);
    for (size_t row = 0; row < table->row_count; row++) {
        if ((inclusive && !has_nested(inclusive, row)) ||
            (printout.skips_empty && !has_values(&printout, row)))
            continue;
        grid_add(grid, STYLE_PLAIN, table_label(table, row)->id);
        if (!page->unfold)
            grid_cut(grid, PAGE_WIDTH - GRID_GAP);
        add_fields(page, &printout, row);
    }
    device = printout.several_devices ? NULL : printout.device;
    page_title(page, arena_printf(&page->scratch, "%s%s%s%s%s", scope_title(page, table->scope),
                                  device ? " (" : "", or_empty(device), device ? ")" : "", remark));
    for (size_t first = 1, bands = 0; !grid->text.failed; bands++) {
        struct grid_band band = band_from(grid, first);

        print_band(page, &printout, band, 0);
        first = band.end;
        if (first == grid->columns.count || (first > needed && bands + 1 >= band_limit)) {
            page->folded_columns += grid->columns.count - first;
            break;
        }
        buffer_putc(&page->out, '\n');
    }
    sheet_free(page, &printout);
}

static bool is_brief(const struct page *page, const struct pmux_table *table)
{
    return page->has_findings && !page->unfold &&
           (table_is_of(table, "region") || table_is_of(table, "process"));
}

static void print_sheet(struct page *page, const struct pmux_table *table,
                        const struct pmux_table *inclusive, const char *remark)
{
    struct printout printout = {.table = table,
                                .leads_with_metrics = has_metrics_of_code(table),
                                .is_brief = is_brief(page, table)};

    choose_labels(page, &printout);
    print_fields(page, printout, inclusive, remark);
}

void print_values(struct page *page, const struct pmux_table *table)
{
    struct printout printout = {
        .table = table, .skips_empty = true, .leads_with_metrics = has_metrics_of_code(table)};
    size_t count = 0;

    for (size_t c = 0; c < table->column_count; c++)
        count += role_of(table_column(table, c)) != ROLE_STATISTIC;
    if (count < (page->unfold ? 1 : 2))
        return;
    CHOOSE_LABEL(&printout, part);
    print_fields(page, printout, NULL, ", their own counts");
}

void print_omitted(struct page *page, const struct kept *kept)
{
    if (kept->rows_seen > kept->table.row_count)
        page_say(page, STYLE_FAINT,
                 arena_printf(&page->scratch, "%s more. --top N shows N; CSV and JSON have all.",
                              readable_count(kept->rows_seen - kept->table.row_count).text));
}

void print_rows(struct page *page, const struct kept *kept)
{
    struct pmux_table table = kept->table;
    bool nested = false;

    for (size_t row = 0; row < table.row_count && !nested; row++)
        nested = has_nested(&table, row);
    print_sheet(page, &table, NULL, nested ? ", inclusive" : "");
    if (nested && !is_brief(page, &table)) {
        table.cells = table.exclusive;
        print_sheet(page, &table, &kept->table, ", exclusive of nested regions");
    }
    print_omitted(page, kept);
}

/* Lines are printed one by one, so each column starts out wide enough for most values. */
static size_t interval_width(const struct printout *printout, const struct field *field)
{
    const struct pmux_column *column;

    if (field->kind != FIELD_VALUE)
        return field->kind == FIELD_BOTTLENECK ? strlen("Kernel_Code") : 0;
    column = table_column(printout->table, field->index);
    if (strcmp(column_unit(column), "%") == 0)
        return 7;
    return column->kind == PMUX_COLUMN_COUNTER && strcmp(column_unit(column), "ns") != 0 ? 15 : 10;
}

static void print_interval_header(struct page *page, const struct grid *grid, struct grid_band band)
{
    struct buffer header = {0};

    for (size_t row = 0; row < HEADER_ROWS; row++)
        grid_print_row(grid, row, band, page->color, &header);
    if (strcmp(buffer_text(&header), buffer_text(&page->interval_header)) != 0 ||
        page->lines_since_header >= LINES_PER_HEADER) {
        buffer_printf(&page->out, "\n%s", buffer_text(&header));
        page->lines_since_header = 0;
    }
    page->out.failed |= header.failed;
    buffer_free(&page->interval_header);
    page->interval_header = header;
}

void print_intervals(struct page *page, const struct pmux_report *report,
                     const struct pmux_table *table)
{
    struct printout printout = {.table = table};
    struct grid *grid = &printout.grid;
    struct buffer time = {0};
    size_t needed;

    CHOOSE_LABEL(&printout, part);
    if (strcmp(table->scope, "interval") != 0)
        choose_label(&printout, offsetof(struct pmux_label, id), table->scope);
    choose(&printout, ROLE_STATISTIC);
    needed = choose_values(page, &printout);
    grid_add_column(grid, (struct grid_column){.width = 8, .right = true});
    FOR_EACH (field, printout.fields)
        grid_add_column(grid, (struct grid_column){.width = interval_width(&printout, field),
                                                   .right = field->kind == FIELD_VALUE});
    add_header(&printout, "time (s)");
    for (size_t row = 0; row < table->row_count; row++) {
        time.length = 0;
        report_add_time(&time, report, table_label(table, row)->end_ns);
        time.length -= time.failed ? 0 : 6; /* milliseconds are enough */
        grid_add(grid, STYLE_PLAIN, buffer_text(&time));
        add_fields(page, &printout, row);
    }
    grid->text.failed |= time.failed;
    if (!grid->text.failed) {
        struct grid_band band = band_from(grid, 1);

        if (band.end <= needed)
            band.end = needed + 1;
        if (page->folded_columns < grid->columns.count - band.end)
            page->folded_columns = grid->columns.count - band.end;
        print_interval_header(page, grid, band);
        print_band(page, &printout, band, HEADER_ROWS);
        page->lines_since_header += table->row_count;
    }
    buffer_free(&time);
    sheet_free(page, &printout);
}
