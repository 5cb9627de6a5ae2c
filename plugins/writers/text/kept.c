#include "plugins/writers/text/text.h"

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
    const char **texts[] = {&label.id,     &label.module, &label.source, &label.region,
                            &label.kernel, &label.part,   &label.host};
    size_t first = kept->cells.count, end = first + table->column_count;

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

bool shelf_add(struct shelf *shelf, const struct pmux_table *table, size_t row_limit)
{
    struct kept *kept = find_kept(shelf, table);

    if (!kept)
        return false;
    kept->rows_seen += table->row_count;
    for (size_t row = 0; row < table->row_count && kept->table.row_count < row_limit; row++)
        if (!keep_row(shelf, kept, table, row))
            return false;
    return true;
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
