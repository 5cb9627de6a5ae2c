/* The metric tables of rocprof-compute and Omniperf. A cell becomes a metric that is named after
 * its table, row and column: "2.1 VALU FLOPs" for the first column, and "2.1 VALU FLOPs (peak)". */
#include "lib/convert/database.h"
#include "lib/support/name.h"
#include "lib/support/number.h"
#include "lib/support/yaml_tree.h"
#include "plugins/converters/rocprof_compute/formula.h"

#include <stdio.h>

enum { DEPTH = 7 };

struct table {
    struct sheet *sheet;
    const struct yaml_node *panel, *descriptions, *header;
    unsigned id;
};

static bool holds_formulas(const struct yaml_node *column)
{
    static const char *const labels[] = {"unit", "units",     "tips", "alias",
                                         "type", "coherency", "xfer", "transaction"};

    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (!column->key || name_equal(or_empty(column->key->text), labels[i]))
            return false;
    return true;
}

/* "(Instr + $normUnit)" is "Instr per wave". */
static const char *unit_of(struct arena *arena, const struct yaml_node *row)
{
    const char *unit =
        or_empty(yaml_text(row, "unit") ? yaml_text(row, "unit") : yaml_text(row, "units"));
    size_t length;

    if (name_equal(unit, "pct") || name_equal(unit, "percent"))
        return "%";
    if (!strstr(unit, "$normUnit"))
        return arena_strdup(arena, unit);
    unit += strspn(unit, "( ");
    for (length = strcspn(unit, "+$"); length && unit[length - 1] == ' ';)
        length--;
    return arena_printf(arena, "%.*s per wave", (int)length, unit);
}

static void add_cell(const struct table *table, const struct yaml_node *row, const char *title,
                     const char *column, const char *formula, bool is_first)
{
    struct sheet *sheet = table->sheet;
    struct arena *arena = &sheet->arena;
    const char *place, *name;
    bool is_empty = !formula || !*formula || strcmp(formula, "None") == 0;
    struct sheet_metric *metric;

    if (is_empty && !is_first)
        return;
    place = or_empty(arena_printf(arena, "%u.%u", table->id / 100, table->id % 100));
    name = is_first ? arena_printf(arena, "%s %s", place, title)
                    : arena_printf(arena, "%s %s (%s)", place, title, column);
    if (!name || !(metric = sheet_add(sheet, name)))
        return;
    metric->text.unit = name_equal(column, "pop") ? "%" : unit_of(arena, row);
    metric->text.description = arena_strdup(arena, yaml_text(table->descriptions, title));
    sheet_words(sheet, &metric->groups, place, "");
    sheet_words(sheet, &metric->groups, arena_printf(arena, "%u", table->id / 100), "");
    sheet_words(sheet, &metric->groups, yaml_text(table->panel, "title"), "");
    if (is_empty)
        metric->text.unavailable = "the vendor has no formula for it on this GPU";
    else
        formula_translate(sheet, metric, formula, yaml_text(row, "coll_level"));
}

/* The tool shows an `expr` as a box plot over the dispatches. */
static void add_column(const struct table *table, const struct yaml_node *row, const char *title,
                       const char *column, bool is_first)
{
    static const char *const box[][3] = {{"min", "MIN(", ")"},
                                         {"q1", "QUANTILE(", ", 0.25)"},
                                         {"median", "MEDIAN(", ")"},
                                         {"q3", "QUANTILE(", ", 0.75)"},
                                         {"max", "MAX(", ")"}};
    const char *formula = yaml_text(row, column);
    bool is_box = formula && strcmp(column, "expr") == 0 && !strstr(formula, "::_") &&
                  strcmp(formula, "None") != 0;

    add_cell(table, row, title, column, formula, is_first);
    for (size_t i = 0; i < COUNT_OF(box) && is_box; i++)
        add_cell(table, row, title, box[i][0],
                 arena_printf(&table->sheet->arena, "%s%s%s", box[i][1], formula, box[i][2]),
                 false);
}

/* Python keeps the last of a map's equal keys. */
static bool is_replaced(const struct yaml_node *row, const char *title)
{
    while ((row = row->next))
        if (row->key && strcmp(row->key->text, title) == 0)
            return true;
    return false;
}

static void add_table(struct table *table, const struct yaml_node *body)
{
    uint64_t id = 0;

    number_parse_u64(or_empty(yaml_text(body, "id")), &id);
    table->id = (unsigned)id;
    YAML_EACH (row, yaml_get(body, "metric")) {
        const char *title = row->key ? or_empty(row->key->text) : "";
        bool is_first = true;

        if (strcmp(title, "placeholder_range") == 0 || is_replaced(row, title))
            continue;
        if (strstr(title, "::_"))
            title = yaml_text(body, "title") ? yaml_text(body, "title") : "channel";
        /* The first column has the rows' titles. */
        YAML_EACH (column, yaml_get(body, "header"))
            if (column != yaml_get(body, "header")->first && holds_formulas(column)) {
                add_column(table, row, title, column->key->text, is_first);
                is_first = false;
            }
    }
}

static int read_panel(struct sheet *sheet, const char *path, struct pmux_error *error)
{
    struct yaml_file file = {0};
    int rc = yaml_tree_load(&file, path, error);
    struct table table = {.sheet = sheet, .panel = yaml_get(file.root, "Panel Config")};

    table.descriptions = yaml_get(table.panel, "metrics_description");
    YAML_EACH (source, yaml_get(table.panel, "data source"))
        add_table(&table, yaml_get(source, "metric_table"));
    arena_free(&file.memory);
    return rc;
}

static int convert_folder(struct database *database, const struct file_list *list,
                          const char *folder)
{
    const char *named = strstr(base_name(folder), "gfx");
    char architecture[16] = "gfx";
    struct sheet sheet = {0};
    int rc;

    if (!named || sscanf(named + strlen("gfx"), "%8[0-9a-f]", architecture + strlen("gfx")) != 1) {
        host_log(database->host, PMUX_LEVEL_WARNING,
                 "%s is left out: its name has no architecture, such as gfx942", folder);
        return 0;
    }
    if ((rc = database_claim(database, architecture, folder)) <= 0)
        return rc;
    FOR_EACH (path, list->paths)
        if (rc >= 0 && is_within(*path, folder) && base_name(*path) == *path + strlen(folder) + 1)
            rc = read_panel(&sheet, *path, database->error);
    if (rc >= 0 && (rc = sheet_write(&sheet, false, database->error)) == 0)
        rc = database_save_matched(
            database, &sheet.file, arena_printf(&database->arena, "%s.yaml", architecture),
            &(struct emit_match){.gpus = (const char *[]){architecture, NULL}}, false);
    sheet_free(&sheet);
    return rc;
}

static bool is_panel(const char *path, const char *head)
{
    (void)path;
    return strstr(head, "Panel Config:");
}

static int find_panels(struct file_list *list, const char *path, struct pmux_error *error)
{
    int rc = folder_find(list, path, "[0-9]*.yaml", DEPTH, error);

    file_list_filter(list, is_panel);
    return rc;
}

static int fill(struct database *database)
{
    struct file_list list = {0};
    struct map folders = {0};
    int rc = find_panels(&list, database->path, database->error);

    if (rc == 0)
        rc = list_folders(&list, &folders, database->error);
    for (size_t i = folders.entries.count; i-- && rc == 0;)
        rc = convert_folder(database, &list, folders.entries.items[i].key);
    file_list_free(&list);
    map_free(&folders);
    return rc;
}

DEFINE_DATABASE_CONVERTER("rocprof_compute", "The metric tables of rocprof-compute and Omniperf",
                          find_panels, fill)
