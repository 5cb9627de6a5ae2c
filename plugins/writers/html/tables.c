/* Keeps the first rows of each scope, which the core sends in order of weight. */
#include "plugins/writers/html/data.h"

#include "lib/render/kernel_name.h"
#include "lib/support/name.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The tables of one scope and layout. */
struct group {
    struct buffer json;
    size_t bytes;
    uint64_t row_count, kept;
};

static void add_column(struct buffer *out, struct texts *texts, const struct pmux_column *column)
{
    const char *const words[] = {column->name,        column->device,  column->unit,
                                 column->description, column->formula, column->threshold,
                                 column->advice,      column->parent,  column->tree,
                                 column->tree_title,  column->source};

    data_add_u64(out, "[", column->kind);
    data_add_u64(out, ",", column->flags);
    data_add_u64(out, ",", column->level);
    buffer_puts(out, ",[");
    for (size_t i = 0; i < column->input_count; i++)
        data_add_text(out, i ? "," : "", texts, column->inputs[i]);
    buffer_putc(out, ']');
    for (size_t i = 0; i < COUNT_OF(words); i++)
        data_add_text(out, ",", texts, words[i]);
    buffer_putc(out, ']');
}

/* null if absent, a bare value if plain, else [value, status, flags, reason, coverage]. */
static void add_cell(struct buffer *out, struct texts *texts, const struct pmux_cell *cell)
{
    bool known = cell_status(cell) != PMUX_UNAVAILABLE;
    bool plain = known && cell->status == PMUX_MEASURED && !(cell->flags & ~PMUX_CELL_WHOLE);

    if (cell->flags & PMUX_CELL_ABSENT) {
        buffer_puts(out, "null");
        return;
    }
    if (known && (cell->flags & PMUX_CELL_WHOLE))
        data_add_exact(out, plain ? "" : "[", cell->count);
    else
        data_add_number(out, plain ? "" : "[", known ? cell->value : NAN);
    if (plain)
        return;
    data_add_u64(out, ",", cell_status(cell));
    data_add_u64(out, ",", cell->flags);
    data_add_text(out, ",", texts, cell->status == PMUX_MEASURED ? NULL : cell->reason);
    data_add_number(out, ",", round(cell->coverage * 1e4) / 1e4);
    buffer_putc(out, ']');
}

static void add_cells(struct buffer *out, const char *key, struct texts *texts,
                      const struct pmux_table *table, const struct pmux_cell *cells, size_t row)
{
    buffer_printf(out, ",\"%s\":[", key);
    for (size_t c = 0; c < table->column_count; c++) {
        buffer_puts(out, c ? "," : "");
        add_cell(out, texts,
                 PMUX_AT(const struct pmux_cell, cells, table->cell_stride,
                         row * table->column_count + c));
    }
    buffer_putc(out, ']');
}

static void add_spreads(struct buffer *out, const struct pmux_table *table, size_t row)
{
    buffer_puts(out, ",\"spreads\":[");
    for (size_t c = 0; c < table->column_count; c++) {
        const struct pmux_spread *spread = table_spread(table, row, c);

        data_add_u64(out, c ? ",[" : "[", spread->count);
        if (spread->count > 1) {
            data_add_number(out, ",", spread->mean);
            data_add_number(out, ",", spread->deviation);
            data_add_number(out, ",", spread->min);
            data_add_number(out, ",", spread->max);
        }
        buffer_putc(out, ']');
    }
    buffer_putc(out, ']');
}

/* A kernel goes by its short name, and has the whole one beside it. */
static void add_label(struct buffer *out, struct texts *texts, const struct pmux_label *label)
{
    struct kernel_name brief = kernel_name_shorten(or_empty(label->demangled));
    const char *const words[] = {label->demangled && !label->kernel ? brief.text : label->id,
                                 label->module,
                                 label->source,
                                 label->region,
                                 label->demangled && label->kernel ? brief.text : label->kernel,
                                 label->part,
                                 label->host,
                                 label->name,
                                 label->reason,
                                 label->object,
                                 label->callers,
                                 label->demangled};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        data_add_text(out, i ? "," : "\"label\":[", texts, words[i]);
    buffer_putc(out, ']');
}

static void add_row(struct buffer *out, struct texts *texts, const struct pmux_table *table,
                    size_t row)
{
    add_label(out, texts, table_label(table, row));
    add_cells(out, "cells", texts, table, table->cells, row);
    if (table->exclusive)
        add_cells(out, "exclusive", texts, table, table->exclusive, row);
    if (table->spreads)
        add_spreads(out, table, row);
}

static void begin_group(struct buffer *out, struct texts *texts, const struct pmux_table *table)
{
    data_add_text(out, "\"scope\":", texts, table->scope);
    data_add_u64(out, ",\"flags\":", table->flags);
    buffer_puts(out, ",\"columns\":[");
    for (size_t c = 0; c < table->column_count; c++) {
        buffer_puts(out, c ? "," : "");
        add_column(out, texts, table_column(table, c));
    }
    buffer_puts(out, "],\"rows\":[");
}

static struct group *find_group(struct tables *tables, const struct pmux_table *table)
{
    struct {
        uint64_t layout;
        char scope[32];
    } key = {.layout = table->layout};
    int index;

    memcpy(key.scope, table->scope, strnlen(table->scope, sizeof key.scope));
    index = map_add(&tables->keys, &key, sizeof key);
    if (index < 0 || !ARRAY_EXTEND(tables->groups, (size_t)index + 1))
        return NULL;
    return &tables->groups.items[index];
}

static bool has_room(const struct tables *tables, const struct group *group,
                     const struct pmux_table *table, size_t row)
{
    size_t divisor = tables->is_crowded ? 4 : 1;

    if (strcmp(table->scope, "total") == 0)
        return true;
    /* Dispatches come first, and must leave room for the rest. */
    if (strcmp(table->scope, "dispatch") == 0)
        return tables->bytes <= GROUP_BYTE_LIMIT;
    if (strchr(table->scope, '/') && row >= PART_ROW_LIMIT)
        return false;
    if (group->bytes < GROUP_BYTE_FLOOR)
        return tables->bytes <= TABLES_BYTE_LIMIT / divisor + 5 * (size_t)GROUP_BYTE_FLOOR;
    return group->bytes <= GROUP_BYTE_LIMIT / divisor &&
           tables->bytes <= TABLES_BYTE_LIMIT / divisor;
}

static bool rename_kernels(struct timeline *timeline, const struct pmux_table *table)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const struct pmux_label *label = table_label(table, row);

        if (label->demangled && !timeline_rename(timeline, or_empty(label->id),
                                                 kernel_name_shorten(label->demangled).text))
            return false;
    }
    return true;
}

bool tables_add(struct tables *tables, struct texts *texts, struct timeline *timeline,
                uint64_t origin_ns, const struct pmux_table *table)
{
    struct group *group = find_group(tables, table);
    bool of_kernels = strcmp(table->scope, "kernel") == 0;

    if (!group || (of_kernels && !rename_kernels(timeline, table)))
        return false;
    group->row_count += table->row_count;
    for (size_t row = 0; row < table->row_count; row++) {
        struct buffer *out = &group->json;
        size_t before = out->length + texts->json.length, added;

        if (!has_room(tables, group, table, row))
            break;
        if (!group->kept)
            begin_group(out, texts, table);
        buffer_puts(out, group->kept++ ? ",{" : "{");
        add_row(out, texts, table, row);
        if (of_kernels && table->column_count) {
            buffer_puts(out, ",\"extremes\":");
            timeline_write_extremes(timeline, texts, or_empty(table_column(table, 0)->device),
                                    or_empty(table_label(table, row)->id), origin_ns, out);
        }
        buffer_putc(out, '}');
        added = out->length + texts->json.length - before;
        group->bytes += added;
        tables->bytes += added;
    }
    return !group->json.failed;
}

void tables_write(const struct tables *tables, struct buffer *out)
{
    const char *separator = "{";
    uint64_t left_out = 0;

    buffer_puts(out, ",\"groups\":[");
    FOR_EACH (group, tables->groups) {
        if (!group->kept) {
            left_out += group->row_count;
            continue;
        }
        buffer_puts(out, separator);
        buffer_add(out, group->json.data, group->json.length);
        data_add_u64(out, "],\"rowCount\":", group->row_count);
        buffer_putc(out, '}');
        separator = ",{";
    }
    data_add_u64(out, "],\"rowsLeftOut\":", left_out);
}

void tables_free(struct tables *tables)
{
    FOR_EACH (group, tables->groups)
        buffer_free(&group->json);
    free(tables->groups.items);
    map_free(&tables->keys);
}
