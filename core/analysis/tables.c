/* Hands evaluated rows to the writer. */
#include "core/analysis/state.h"

#include <stdlib.h>
#include <string.h>

/* A scope with more cells than this is written in several tables. */
enum { TABLE_CELL_LIMIT = 1 << 19 };

static void count_divisions(struct analysis *analysis, const struct layout *layout, size_t rows)
{
    const char *reason = quality_reason(NULL, QUALITY_FAILED | REASON_DIVISION);
    size_t columns = layout->columns.count;

    for (size_t i = 0; i < rows * columns; i++)
        if (analysis->cells.items[i].reason == reason && !analysis->division_count++)
            analysis->first_division =
                arena_strdup(&analysis->memory, layout->columns.items[i % columns].name);
}

static int write_some(struct analysis *analysis, const struct layout *layout,
                      const struct row *rows, struct pmux_table *table)
{
    const struct writer *writer = analysis->options.writer;
    int rc;

    if (!ARRAY_RESERVE(analysis->cells, (size_t)table->row_count * table->column_count + 1) ||
        !ARRAY_RESERVE(analysis->labels, table->row_count))
        return analysis_out_of_memory(analysis);
    if ((rc = layout_evaluate(analysis, layout, rows, table->row_count, analysis->cells.items)) <
            0 ||
        (rc = facts_publish(analysis)) < 0)
        return rc;
    count_divisions(analysis, layout, table->row_count);
    for (size_t i = 0; i < table->row_count; i++)
        analysis->labels.items[i] = rows[i].label;
    table->labels = analysis->labels.items;
    table->cells = analysis->cells.items;
    return writer->calls.table(writer->self, &analysis->report, table, &analysis->error);
}

int tables_write(struct analysis *analysis, const struct layout *layout, const struct row *rows,
                 size_t count, struct pmux_table table)
{
    size_t columns = layout->columns.count, batch = TABLE_CELL_LIMIT / (columns + 1) + 1;
    int rc = 0;

    table.size = sizeof table;
    table.layout = layout->number;
    table.columns = layout->columns.items;
    table.column_count = (uint32_t)columns;
    table.column_stride = sizeof *table.columns;
    table.label_stride = sizeof *table.labels;
    table.cell_stride = sizeof *table.cells;
    table.spread_stride = sizeof *table.spreads;
    for (size_t first = 0; first < count && rc >= 0; first += batch) {
        table.row_count = (uint32_t)(count - first < batch ? count - first : batch);
        rc = write_some(analysis, layout, rows + first, &table);
        table.exclusive = table.exclusive ? table.exclusive + table.row_count * columns : NULL;
        table.spreads = table.spreads ? table.spreads + table.row_count * columns : NULL;
    }
    return rc < 0 ? rc : 0;
}

struct pending *stream_add(struct analysis *analysis, struct stream *stream)
{
    struct pending *pending;

    if (!ARRAY_EXTEND(stream->pending, stream->count + 1)) {
        analysis_out_of_memory(analysis);
        return NULL;
    }
    pending = &stream->pending.items[stream->count++];
    pending->amounts.count = 0;
    free(pending->texts);
    pending->texts = NULL;
    return pending;
}

int stream_write(struct analysis *analysis, struct stream *stream, const char *scope,
                 uint32_t flags)
{
    size_t count = stream->count;
    int rc;

    if (!count)
        return 0;
    if (!ARRAY_RESERVE(stream->rows, count))
        return analysis_out_of_memory(analysis);
    for (size_t i = 0; i < count; i++) {
        struct pending *pending = &stream->pending.items[i];

        if (!amounts_to_values(&pending->amounts, &analysis->table, &pending->row.values))
            return analysis_out_of_memory(analysis);
        pending->row.label.id = pending->id;
        stream->rows.items[i] = pending->row;
    }
    stream->count = 0;
    rc = layout_update(analysis, &stream->layout, stream->rows.items, count);
    return rc < 0 ? rc
                  : tables_write(analysis, &stream->layout, stream->rows.items, count,
                                 (struct pmux_table){.flags = flags, .scope = scope});
}

void stream_free(struct stream *stream)
{
    FOR_EACH (pending, stream->pending) {
        free(pending->amounts.items);
        free(pending->row.values.items);
        free(pending->texts);
    }
    free(stream->pending.items);
    free(stream->rows.items);
    layout_free(&stream->layout);
}
