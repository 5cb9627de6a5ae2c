#include "plugins/writers/text/text.h"

#include <string.h>

enum { FIELD_LIMIT = 9, PART_WIDTH = 16, NAME_WIDTH = 28, PLACE_WIDTH = 20, LEAST_LAST_WIDTH = 8 };

/* A statistic, or else a text about the row, which is cut at `width`. */
struct field {
    const char *title, *statistic;
    const char *(*text)(struct page *page, const struct pmux_label *label);
    size_t width;
    bool names_cause; /* of idle time */
};

static const char *id_text(struct page *page, const struct pmux_label *label)
{
    (void)page;
    return label->id;
}

static const char *reason_text(struct page *page, const struct pmux_label *label)
{
    (void)page;
    return label->reason;
}

static const char *callers_text(struct page *page, const struct pmux_label *label)
{
    (void)page;
    return label->callers;
}

static const char *place_text(struct page *page, const struct pmux_label *label)
{
    const char *place = label->source ? label->source : or_empty(label->module);
    const char *slash = strrchr(place, '/');

    (void)page;
    return slash ? slash + 1 : place;
}

/* What it waited for, where that is known, and else who called it. */
static const char *context_text(struct page *page, const struct pmux_label *label)
{
    if (label->object || !label->callers)
        return label->object;
    return arena_printf(&page->scratch, "in %s", label->callers);
}

static const struct field function_fields[] = {{"function", .text = id_text, .width = NAME_WIDTH},
                                               {"self", .statistic = "share"},
                                               {"inclusive", .statistic = "inclusive_share"},
                                               {"where", .text = place_text, .width = PLACE_WIDTH},
                                               {"callers", .text = callers_text},
                                               {0}};

static const struct field wait_fields[] = {{"function", .text = id_text, .width = NAME_WIDTH - 4},
                                           {"reason", .text = reason_text, .width = PLACE_WIDTH},
                                           {"elapsed", .statistic = "critical_ns"},
                                           {"waited", .statistic = "total_ns"},
                                           {"calls", .statistic = "calls"},
                                           {"where", .text = place_text, .width = PLACE_WIDTH - 4},
                                           {"for", .text = context_text},
                                           {0}};

static const struct field operator_fields[] = {
    {"operator", .text = id_text, .width = NAME_WIDTH + 3},
    {"calls", .statistic = "calls"},
    {"self", .statistic = "total_ns"},
    {"", .statistic = "share"},
    {"inclusive", .statistic = "inclusive_ns"},
    {"copies", .statistic = "own_copy_ns"},
    {"idle", .statistic = "accelerator_idle_ns"},
    {"cause", .names_cause = true},
    {0}};

static const struct field *fields_of(const struct pmux_table *table)
{
    if (table_is_of(table, "operator"))
        return operator_fields;
    return table_is_of(table, "wait") ? wait_fields : function_fields;
}

bool has_callers(const struct pmux_table *table)
{
    return table_is_of(table, "wait") || table_statistic(table, "inclusive_share") >= 0;
}

static int find_counter(const struct pmux_table *table, const char *name)
{
    int statistic = table_statistic(table, name);

    for (uint32_t c = 0; statistic < 0 && c < table->column_count; c++)
        if (table_is_of(table, "operator") && is_builtin_name(table_column(table, c)->name, name))
            return (int)c;
    return statistic;
}

static const char *main_cause(const struct pmux_table *table, size_t row)
{
    static const struct pmux_pair causes[] = {{"idle_host_work_ns", "host work"},
                                              {"idle_launch_ns", "launches"},
                                              {"idle_sync_ns", "syncing"},
                                              {"idle_allocation_ns", "memory"},
                                              {"idle_stall_ns", "stalls"}};
    const char *main = "";
    double most = 0;

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        int c = find_counter(table, causes[i].key);

        if (c >= 0 && table_cell(table, row, (size_t)c)->value > most) {
            most = table_cell(table, row, (size_t)c)->value;
            main = causes[i].value;
        }
    }
    return main;
}

static bool has_field(const struct pmux_table *table, const struct field *field)
{
    if (field->names_cause)
        return find_counter(table, "accelerator_idle_ns") >= 0;
    return !field->statistic || find_counter(table, field->statistic) >= 0;
}

static size_t choose_fields(const struct pmux_table *table, const char *outer, struct field *fields)
{
    size_t count = 0;

    if (outer)
        fields[count++] = (struct field){outer, .text = part_text, .width = PART_WIDTH};
    for (const struct field *field = fields_of(table); field->title; field++)
        if (has_field(table, field))
            fields[count++] = *field;
    /* The outer ids take their room from the other texts. */
    for (size_t i = 1; outer && i < count; i++)
        fields[i].width = fields[i].width * 3 / 4;
    return count;
}

static void add_cell(struct page *page, struct grid *grid, const struct pmux_table *table,
                     size_t row, const struct field *field)
{
    const struct pmux_column *column;
    const struct pmux_cell *cell;
    size_t c;

    if (field->text) {
        grid_add(grid, STYLE_PLAIN, or_empty(field->text(page, table_label(table, row))));
        return;
    }
    if (field->names_cause) {
        grid_add(grid, STYLE_PLAIN, main_cause(table, row));
        return;
    }
    c = (size_t)find_counter(table, field->statistic);
    column = table_column(table, c);
    cell = table_cell(table, row, c);
    grid_add(grid, cell_style(cell),
             cell->flags & PMUX_CELL_ABSENT ? "" : readable_cell(cell, column_unit(column)).text);
    page_remark(page, column, cell);
}

/* The last column gets the room that the others leave, and is left out if that is too little. */
static struct grid_band fit(const struct page *page, struct grid *grid)
{
    size_t last = grid->columns.count - 1, width = GRID_GAP;

    for (size_t i = 0; i < last; i++)
        width += GRID_GAP + grid->columns.items[i].width;
    if (page->unfold)
        return (struct grid_band){.end = last + 1};
    if (width + LEAST_LAST_WIDTH > PAGE_WIDTH)
        return (struct grid_band){.end = width - GRID_GAP > PAGE_WIDTH ? last - 1 : last,
                                  .cut = true};
    if (grid->columns.items[last].width > PAGE_WIDTH - width)
        grid->columns.items[last].width = PAGE_WIDTH - width;
    return (struct grid_band){.end = last + 1, .cut = true};
}

void print_callers(struct page *page, const struct kept *kept)
{
    const struct pmux_table *table = &kept->table;
    const char *slash = strchr(table->scope, '/');
    const char *outer =
        slash ? arena_strndup(&page->scratch, table->scope, (size_t)(slash - table->scope)) : NULL;
    struct field fields[FIELD_LIMIT];
    size_t count = choose_fields(table, outer, fields);
    struct grid grid = {0};

    for (size_t i = 0; i < count; i++)
        grid_add_column(&grid, (struct grid_column){.limit = page->unfold ? 0 : fields[i].width,
                                                    .right = fields[i].statistic});
    for (size_t i = 0; i < count; i++)
        grid_add(&grid, STYLE_FAINT, fields[i].title);
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < count; i++)
            add_cell(page, &grid, table, row, &fields[i]);
    page_title(page, scope_title(page, table->scope));
    if (!grid.text.failed) {
        struct grid_band band = fit(page, &grid);

        for (size_t row = 0; row < grid_row_count(&grid); row++)
            grid_print_row(&grid, row, band, page->color, &page->out);
    }
    page->out.failed |= grid.text.failed;
    grid_free(&grid);
    print_omitted(page, kept);
    if (page->unfold || (!page->has_findings && !table_is_of(table, "operator")))
        print_values(page, table);
}
