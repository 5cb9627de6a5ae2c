#include "plugins/writers/text/text.h"

#include "lib/render/kernel_name.h"

#include <stdlib.h>
#include <string.h>

static struct pmux_column copy_column(struct arena *memory, const struct pmux_column *column)
{
    return (struct pmux_column){
        .kind = column->kind,
        .flags = column->flags,
        .level = column->level,
        .name = arena_strdup(memory, or_empty(column->name)),
        .device = arena_strdup(memory, or_empty(column->device)),
        .unit = arena_strdup(memory, or_empty(column->unit)),
        .description = arena_strdup(memory, or_empty(column->description)),
        .advice = arena_strdup(memory, or_empty(column->advice)),
        .tree = arena_strdup(memory, or_empty(column->tree)),
        .tree_title = arena_strdup(memory, or_empty(column->tree_title)),
    };
}

static struct kept *find_kept(struct shelf *shelf, const struct pmux_table *table)
{
    struct pmux_column *columns;
    struct kept fresh = {0};

    FOR_EACH (kept, shelf->tables)
        if (kept->table.layout == table->layout && strcmp(kept->table.scope, table->scope) == 0)
            return kept;
    columns = ARENA_NEW(&shelf->memory, struct pmux_column, table->column_count + 1);
    for (size_t c = 0; columns && c < table->column_count; c++)
        columns[c] = copy_column(&shelf->memory, table_column(table, c));
    fresh.table = (struct pmux_table){
        .flags = table->flags,
        .layout = table->layout,
        .scope = arena_strdup(&shelf->memory, table->scope),
        .column_count = table->column_count,
        .column_stride = sizeof(struct pmux_column),
        .label_stride = sizeof(struct pmux_label),
        .cell_stride = sizeof(struct pmux_cell),
        .spread_stride = sizeof(struct pmux_spread),
        .columns = columns,
    };
    if (shelf->memory.failed || !ARRAY_PUSH(shelf->tables, fresh))
        return NULL;
    return &shelf->tables.items[shelf->tables.count - 1];
}

static struct pmux_cell copy_cell(struct shelf *shelf, const struct pmux_cell *cell)
{
    struct pmux_cell copy = *cell;

    copy.reason = NULL;
    if (cell->reason && cell->status != PMUX_MEASURED && !(cell->flags & PMUX_CELL_ABSENT)) {
        copy.reason = map_intern(&shelf->reasons, cell->reason);
        shelf->memory.failed |= !copy.reason;
    }
    return copy;
}

static bool keep_row(struct shelf *shelf, struct kept *kept, const struct pmux_table *table,
                     size_t row)
{
    struct pmux_label label = *table_label(table, row);
    const char **texts[] = {&label.id,     &label.module, &label.source,  &label.region,
                            &label.kernel, &label.part,   &label.host,    &label.name,
                            &label.reason, &label.object, &label.callers, &label.demangled};
    size_t first = kept->cells.count, end = first + table->column_count;
    struct kernel_name shown;

    if (label.demangled) {
        shown = kernel_name_shorten(label.demangled);
        *(label.kernel ? &label.kernel : &label.id) = shelf->unfold ? label.demangled : shown.text;
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_strdup(&shelf->memory, *texts[i]);
    if (!ARRAY_PUSH(kept->labels, label) || !ARRAY_EXTEND(kept->cells, end) ||
        ((table->exclusive || kept->exclusive.count) && !ARRAY_EXTEND(kept->exclusive, end)) ||
        ((table->spreads || kept->spreads.count) && !ARRAY_EXTEND(kept->spreads, end)))
        return false;
    for (size_t c = 0; c < table->column_count; c++) {
        kept->cells.items[first + c] = copy_cell(shelf, table_cell(table, row, c));
        if (table->exclusive)
            kept->exclusive.items[first + c] = copy_cell(shelf, table_exclusive(table, row, c));
        if (table->spreads)
            kept->spreads.items[first + c] = *table_spread(table, row, c);
    }
    kept->table.row_count++;
    kept->table.labels = kept->labels.items;
    kept->table.cells = kept->cells.items;
    kept->table.exclusive = kept->exclusive.items;
    kept->table.spreads = kept->spreads.items;
    return !shelf->memory.failed;
}

/* An operator without much kernel time of its own can matter for any of its other times. */
static double weight_as_operator(const struct pmux_table *table, size_t row)
{
    double most = 0;

    for (size_t c = 0; c < table->column_count; c++)
        if (strcmp(column_unit(table_column(table, c)), "ns") == 0)
            most = fmax(most, table_cell(table, row, c)->value);
    return most;
}

/* Without a share of its own, one that is on every stack says nothing. */
static double weight_as_caller(const struct pmux_table *table, size_t row, int inclusive)
{
    double share = table_cell(table, row, (size_t)inclusive)->value;

    if (table_is_of(table, "operator"))
        return weight_as_operator(table, row);
    return share >= 5 && share < 99.5 ? share : 0;
}

/* Keeps the heaviest callers among the rows from `first` on. */
static bool keep_callers(struct shelf *shelf, struct kept *kept, const struct pmux_table *table,
                         size_t first, size_t count)
{
    int inclusive = table_statistic(table, "inclusive_share");
    size_t last = 0;
    double ceiling = INFINITY;

    while (inclusive >= 0 && count--) {
        size_t best = 0;
        double most = 0;

        for (size_t row = first; row < table->row_count; row++) {
            double weight = weight_as_caller(table, row, inclusive);

            if (weight > most && (weight < ceiling || (weight == ceiling && row > last))) {
                most = weight;
                best = row;
            }
        }
        if (most == 0)
            break;
        if (!keep_row(shelf, kept, table, best))
            return false;
        ceiling = most;
        last = best;
    }
    return true;
}

static bool starts_part(const struct kept *kept, const struct pmux_table *table)
{
    return !kept->labels.count || strcmp(or_empty(kept->labels.items[kept->labels.count - 1].part),
                                         or_empty(table_label(table, 0)->part)) != 0;
}

/* The rows of one table of a crossed scope are all of one part. */
bool shelf_add(struct shelf *shelf, const struct pmux_table *table, struct row_limits limits)
{
    struct kept *kept = find_kept(shelf, table);
    bool is_first;
    size_t row = 0;

    if (!kept)
        return false;
    is_first = !kept->rows_seen;
    kept->rows_seen += table->row_count;
    if (starts_part(kept, table))
        kept->in_part = 0;
    for (; row < table->row_count && kept->table.row_count < limits.in_all &&
           kept->in_part < limits.in_part;
         row++, kept->in_part++)
        if (!keep_row(shelf, kept, table, row))
            return false;
    return !is_first || keep_callers(shelf, kept, table, row, limits.callers);
}

void shelf_free(struct shelf *shelf)
{
    FOR_EACH (kept, shelf->tables) {
        free(kept->labels.items);
        free(kept->cells.items);
        free(kept->exclusive.items);
        free(kept->spreads.items);
    }
    free(shelf->tables.items);
    arena_free(&shelf->memory);
    map_free(&shelf->reasons);
    *shelf = (struct shelf){0};
}
