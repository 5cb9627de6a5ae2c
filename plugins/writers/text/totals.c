/* The first row of a table, as trees and lists. */
#include "plugins/writers/text/text.h"

#include <string.h>

enum { BAR_WIDTH = 20, NAME_WIDTH = 56, GLOSS_WIDTH = 48, TREE_RANK_COUNT = 4 };

static const struct pmux_cell *cell_at(const struct pmux_table *table, size_t column)
{
    return table_cell(table, 0, column);
}

static bool over_ranks(const struct pmux_table *table)
{
    return table->spreads && table->flags & PMUX_TABLE_RANKS;
}

/* The columns are the name, the value, its unit or bar, four for the spread, and two of words. */
static void begin_lines(struct grid *grid, const struct pmux_table *table)
{
    static const char *const over[] = {"",    "all ranks", "", "min", "mean",
                                       "max", "imbalance", "", ""};

    grid_add_column(grid, (struct grid_column){.limit = NAME_WIDTH});
    grid_add_columns(grid, "rlrrrrll");
    for (size_t i = 0; i < COUNT_OF(over) && over_ranks(table); i++)
        grid_add(grid, STYLE_FAINT, over[i]);
}

static void add_spread(struct grid *grid, const struct pmux_table *table, size_t c)
{
    const struct pmux_spread *spread = table->spreads ? table_spread(table, 0, c) : NULL;
    const char *unit = column_unit(table_column(table, c));
    bool varies = spread && spread->count > 1;
    size_t filled = 0;

    if (varies && over_ranks(table)) {
        grid_add(grid, STYLE_PLAIN, readable_number(spread->min, unit).text);
        grid_add(grid, STYLE_PLAIN, readable_number(spread->mean, unit).text);
        grid_add(grid, STYLE_PLAIN, readable_number(spread->max, unit).text);
        grid_add(grid, STYLE_PLAIN, readable_number(spread_imbalance(table, spread), "%").text);
        filled = 4;
    } else if (varies) {
        grid_add(grid, STYLE_FAINT, "± ");
        grid_append(grid, readable_number(spread->deviation, unit).text);
        filled = 1;
    }
    for (; filled < 4; filled++)
        grid_add(grid, STYLE_PLAIN, "");
}

/* A short description of one of the host's metrics stands beside it, to say what it covers. */
static const char *gloss_of(const struct pmux_column *column)
{
    bool has_gloss = column->kind == PMUX_COLUMN_METRIC && !column->level && !*column->device &&
                     strlen(column->description) <= GLOSS_WIDTH;

    return has_gloss ? column->description : "";
}

static void end_line(struct page *page, struct grid *grid, const struct pmux_table *table, size_t c)
{
    const struct pmux_cell *cell = cell_at(table, c);
    enum pmux_status status = cell_status(cell);

    add_spread(grid, table, c);
    grid_add(grid, status == PMUX_SUSPECT ? STYLE_CAUTION : STYLE_FAINT,
             status == PMUX_MEASURED ? "" : status_name(status));
    if (cell_coverage(cell)) {
        grid_append(grid, ", ");
        grid_append(grid, readable_number(cell_coverage(cell) * 100, "%").text);
        grid_append(grid, " counted");
    }
    if (cell->flags & PMUX_CELL_BOTTLENECK)
        grid_add(grid, STYLE_ALERT, "<== bottleneck");
    else
        grid_add(grid, STYLE_FAINT, over_ranks(table) ? "" : gloss_of(table_column(table, c)));
    page_remark(page, table_column(table, c), cell);
}

static void add_bar(struct grid *grid, const struct pmux_cell *cell, size_t width)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    double share = !cell_has_value(cell) || cell->value < 0 ? 0 : cell->value / 100;
    size_t left = (size_t)((share < 1 ? share : 1) * (double)width * 8 + 0.5);

    grid_add(grid, cell_style(cell), "");
    for (; left > 8; left -= 8)
        grid_append(grid, eighths[8]);
    grid_append(grid, eighths[left]);
}

static void add_node(struct page *page, struct grid *grid, const struct pmux_table *table, size_t c)
{
    const struct pmux_column *column = table_column(table, c);
    const struct pmux_cell *cell = cell_at(table, c);
    bool on_path = cell->flags & (PMUX_CELL_ON_PATH | PMUX_CELL_BOTTLENECK);

    grid_add(grid, cell_style(cell), "");
    for (size_t level = 1; level < column->level; level++)
        grid_append(grid, "  ");
    grid_append(grid, on_path ? "> " : "  ");
    grid_append(grid, column->name);
    grid_add(grid, cell_style(cell), readable_cell(cell, column->unit).text);
    if (strcmp(column->unit, "%") == 0)
        add_bar(grid, cell, over_ranks(table) ? BAR_WIDTH / 2 : BAR_WIDTH);
    else
        grid_add(grid, STYLE_PLAIN, readable_unit(column->unit));
    end_line(page, grid, table, c);
}

static bool is_tree(const struct pmux_column *column, const char *tree)
{
    return column->level && is_builtin_name(column->tree, tree);
}

/* The node of wall_time with this name, or the bottleneck for NULL; NULL if it has no value. */
static const struct pmux_cell *wall_time_cell(const struct pmux_table *table, const char *name)
{
    for (size_t c = 0; c < table->column_count; c++) {
        const struct pmux_cell *cell = cell_at(table, c);

        if (is_tree(table_column(table, c), "wall_time") && cell_has_value(cell) &&
            (name ? is_builtin_name(table_column(table, c)->name, name)
                  : cell->flags & PMUX_CELL_BOTTLENECK))
            return cell;
    }
    return NULL;
}

/* 0 if the table has no such value. */
static double value_named(const struct pmux_table *table, const char *name)
{
    for (size_t c = 0; c < table->column_count; c++)
        if (strcmp(table_column(table, c)->name, name) == 0 && cell_has_value(cell_at(table, c)))
            return cell_at(table, c)->value;
    return 0;
}

/* The trees that divide elapsed time also say how much of it their bottleneck took. */
static const char *verdict_lead(struct page *page, const struct pmux_table *table, size_t c)
{
    const struct pmux_column *column = table_column(table, c);
    bool is_elapsed = is_tree(column, "elapsed") || is_tree(column, "wall_time");
    double covered_ns =
        is_tree(column, "elapsed") ? value_named(table, "accelerator_window_ns") : 0;
    double whole_ns = covered_ns > 0 ? covered_ns : page->elapsed_ns;

    if (!whole_ns && is_tree(column, "elapsed"))
        whole_ns = value_named(table, "duration_time");
    if (!is_elapsed || !whole_ns || over_ranks(table) || strcmp(table->scope, "total") != 0)
        return arena_printf(&page->scratch, "%s: ", column->name);
    return arena_printf(&page->scratch, "%s, %s of %s %s: ", column->name,
                        readable_number(whole_ns * cell_at(table, c)->value / 100, "ns").text,
                        readable_number(whole_ns, "ns").text,
                        covered_ns > 0 ? "covered" : "elapsed");
}

/* A CPU's tree explains the time in which the program ran, which may be little of it. */
static void print_reach(struct page *page, const struct pmux_table *table, size_t first)
{
    const struct pmux_cell *user_code;

    if (is_tree(table_column(table, first), "topdown") &&
        (user_code = wall_time_cell(table, "User_Code")))
        page_say(page, STYLE_FAINT,
                 arena_printf(&page->scratch,
                              "This tree explains User_Code, which is %s of the elapsed time.",
                              readable_cell(user_code, "%").text));
}

/* Then advice on how its code runs would lead astray. */
static bool hardly_ran(const struct pmux_table *table)
{
    const struct pmux_cell *off_cpu = wall_time_cell(table, "Off_CPU");

    return off_cpu && off_cpu->value > 90;
}

static void print_verdict(struct page *page, const struct pmux_table *table, size_t first,
                          size_t end)
{
    const struct pmux_column *bottleneck = NULL;
    const char *advice = NULL, *lead = NULL;

    for (size_t c = first; c < end; c++) {
        const struct pmux_column *column = table_column(table, c);
        uint16_t flags = cell_at(table, c)->flags;

        if (flags & PMUX_CELL_BOTTLENECK) {
            bottleneck = column;
            lead = verdict_lead(page, table, c);
        }
        if (flags & (PMUX_CELL_ON_PATH | PMUX_CELL_BOTTLENECK) && *column->advice)
            advice = column->advice;
    }
    if (!bottleneck || page->has_findings || !(*bottleneck->description || advice))
        return;
    buffer_putc(&page->out, '\n');
    if (*bottleneck->description)
        page_explain(page, STYLE_PLAIN, lead, bottleneck->description);
    if (advice)
        page_explain(page, STYLE_CALM, "Try: ", advice);
    if (is_tree(bottleneck, "wall_time") && !page->has_code)
        page_say(page, STYLE_FAINT,
                 "`pmux why` names the function and line; so do --by function and --by wait.");
}

static void print_passed_over(struct page *page, const struct pmux_table *table, size_t first,
                              size_t end, const char *reason)
{
    for (size_t c = first; c < end; c++) {
        size_t larger =
            cell_at(table, c)->flags & PMUX_CELL_ON_PATH ? table_larger_sibling(table, 0, c) : c;

        if (larger != c)
            page_say(page, STYLE_FAINT,
                     arena_printf(&page->scratch, "%s is larger than %s, but %s.",
                                  table_column(table, larger)->name, table_column(table, c)->name,
                                  reason));
    }
}

/* A tree without values is named as a whole, if its nodes lack them for one reason. */
static void remark_on_tree(struct page *page, const struct pmux_table *table, size_t first,
                           size_t end)
{
    struct pmux_column whole = {.name = arena_printf(&page->scratch, "the tree %s",
                                                     or_empty(table_column(table, first)->tree))};
    bool is_alike = whole.name && *or_empty(table_column(table, first)->tree) && !page->unfold;

    for (size_t c = first; c < end; c++)
        is_alike &= strcmp(or_empty(cell_at(table, c)->reason),
                           or_empty(cell_at(table, first)->reason)) == 0;
    if (is_alike)
        page_remark(page, &whole, cell_at(table, first));
    for (size_t c = first; c < end && !is_alike; c++)
        page_remark(page, table_column(table, c), cell_at(table, c));
}

static void print_tree(struct page *page, const struct pmux_table *table, size_t first, size_t end,
                       const char *of)
{
    const struct pmux_column *root = table_column(table, first);
    const char *title = *root->tree_title ? root->tree_title : root->tree;
    struct grid grid = {0};
    bool has_value = false;

    for (size_t c = first; c < end; c++)
        has_value |= cell_has_value(cell_at(table, c));
    if (!has_value) {
        remark_on_tree(page, table, first, end);
        return;
    }
    page_title(page, arena_printf(&page->scratch, "%s%s%s%s%s%s", *title ? title : "Top-down",
                                  *root->device ? " (" : "", root->device, *root->device ? ")" : "",
                                  of ? ": " : "", or_empty(of)));
    begin_lines(&grid, table);
    for (size_t c = first; c < end; c++) {
        uint16_t flags = cell_at(table, c)->flags;

        if (flags & PMUX_CELL_ABSENT)
            continue;
        if (flags & PMUX_CELL_FOLDED && !page->unfold)
            page->folded_nodes++;
        else
            add_node(page, &grid, table, c);
    }
    page_grid(page, &grid);
    /* It could only repeat the verdict on elapsed time. */
    if (is_tree(root, "thread_time") && wall_time_cell(table, NULL)) {
        print_passed_over(page, table, first, end,
                          "it adds up all threads, also those that hold nothing up");
        return;
    }
    print_reach(page, table, first);
    if (!is_tree(root, "topdown") || !hardly_ran(table))
        print_verdict(page, table, first, end);
    print_passed_over(page, table, first, end, "under its own threshold");
}

static bool continues_tree(const struct pmux_column *root, const struct pmux_column *column)
{
    return column->level > 1 || (column->level == 1 && strcmp(root->tree, column->tree) == 0 &&
                                 strcmp(root->device, column->device) == 0);
}

/* From the whole run inwards. */
static int tree_rank(const struct pmux_column *root)
{
    if (is_tree(root, "elapsed"))
        return 0;
    if (is_tree(root, "wall_time"))
        return 1;
    return is_tree(root, "thread_time") ? TREE_RANK_COUNT - 1 : 2;
}

void print_trees(struct page *page, const struct pmux_table *table, const char *of)
{
    /* The last, thread time, is no evidence for a finding. */
    int rank_count = TREE_RANK_COUNT - (page->has_findings && !page->unfold);

    for (int rank = 0; rank < rank_count; rank++)
        for (size_t first = 0, end; first < table->column_count; first = end) {
            const struct pmux_column *root = table_column(table, first);

            end = first + 1;
            if (!root->level)
                continue;
            while (end < table->column_count && continues_tree(root, table_column(table, end)))
                end++;
            if (tree_rank(root) == rank)
                print_tree(page, table, first, end, of);
        }
}

static bool is_listed(const struct pmux_table *table, size_t c, enum pmux_column_kind kind)
{
    const struct pmux_column *column = table_column(table, c);

    return column->kind == kind && !column->level && !(cell_at(table, c)->flags & PMUX_CELL_ABSENT);
}

/* One list holds the values of one kind and device, from column `first` on. */
static void print_list(struct page *page, const struct pmux_table *table, size_t first,
                       bool every_counter)
{
    const struct pmux_column *head = table_column(table, first);
    bool metrics = head->kind == PMUX_COLUMN_METRIC;
    struct grid grid = {0};
    size_t lines = 0;

    begin_lines(&grid, table);
    for (size_t c = first; c < table->column_count; c++) {
        const struct pmux_column *column = table_column(table, c);
        const struct pmux_cell *cell = cell_at(table, c);
        bool shown = column->flags & (PMUX_COLUMN_SHOWN | PMUX_COLUMN_STATISTIC);

        if (!is_listed(table, c, head->kind) || strcmp(column->device, head->device) != 0)
            continue;
        if (!metrics && !shown && !every_counter) {
            page->folded_counters++;
        } else if (cell->flags & PMUX_CELL_FOLDED && !page->unfold) {
            page->folded_nodes++;
        } else if (!cell_has_value(cell) && (metrics || !shown) && !page->unfold) {
            page_remark(page, column, cell);
        } else {
            grid_add(&grid, STYLE_PLAIN, column->name);
            grid_add(&grid, cell_style(cell), readable_cell(cell, column_unit(column)).text);
            grid_add(&grid, STYLE_PLAIN, readable_unit(column_unit(column)));
            end_line(page, &grid, table, c);
            lines++;
        }
    }
    if (lines) {
        page_title(page,
                   arena_printf(&page->scratch, "%s%s%s%s", metrics ? "Metrics" : "Counters",
                                *head->device ? " (" : "", head->device, *head->device ? ")" : ""));
        grid_print(&grid, page->color, &page->out);
    }
    grid_free(&grid);
}

static void print_kind(struct page *page, const struct pmux_table *table,
                       enum pmux_column_kind kind, bool every_counter)
{
    struct map devices = {0};

    for (size_t c = 0; c < table->column_count; c++) {
        size_t known = devices.entries.count;

        if (!is_listed(table, c, kind))
            continue;
        page->out.failed |= map_add_text(&devices, table_column(table, c)->device) < 0;
        if (devices.entries.count > known)
            print_list(page, table, c, every_counter);
    }
    map_free(&devices);
}

void print_lists(struct page *page, const struct pmux_table *table)
{
    bool has_metric = false;

    for (size_t c = 0; c < table->column_count; c++)
        has_metric |=
            table_column(table, c)->kind == PMUX_COLUMN_METRIC && cell_has_value(cell_at(table, c));
    print_kind(page, table, PMUX_COLUMN_METRIC, false);
    print_kind(page, table, PMUX_COLUMN_COUNTER, page->unfold || !has_metric);
}
