#include "core/analysis/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A scope with more cells than this is written in several tables. */
enum { TABLE_CELL_LIMIT = 1 << 19 };

static void count_divisions(struct report *report, const struct layout *layout, size_t rows)
{
    const char *reason = quality_reason(NULL, QUALITY_FAILED | REASON_DIVISION);
    size_t columns = layout->columns.count;

    for (size_t i = 0; i < rows * columns; i++)
        if (report->cells.items[i].reason == reason && !report->division_count++)
            report->first_division =
                arena_strdup(&report->manifest->memory, layout->columns.items[i % columns].name);
}

static int write_some(struct report *report, const struct layout *layout, const struct row *rows,
                      struct pmux_table *table)
{
    const struct writer *writer = report->writer;
    int rc;

    if (!ARRAY_RESERVE(report->cells, (size_t)table->row_count * table->column_count + 1) ||
        !ARRAY_RESERVE(report->labels, table->row_count))
        return manifest_no_memory(report->manifest);
    if ((rc = layout_evaluate(layout, report->members, rows, table->row_count,
                              report->cells.items)) < 0 ||
        (rc = report_publish(report)) < 0)
        return rc;
    count_divisions(report, layout, table->row_count);
    for (size_t i = 0; i < table->row_count; i++)
        report->labels.items[i] = rows[i].label;
    table->labels = report->labels.items;
    table->cells = report->cells.items;
    return writer->calls.table(writer->self, &report->published, table, &report->manifest->error);
}

int report_rows(struct report *report, struct layout *layout, const struct row *rows, size_t count,
                struct pmux_table table)
{
    size_t columns = layout->columns.count, batch = TABLE_CELL_LIMIT / (columns + 1) + 1;
    int rc = 0;

    if (!layout->number)
        layout->number = ++report->layout_count;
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
        rc = write_some(report, layout, rows + first, &table);
        if (table.exclusive)
            table.exclusive += table.row_count * columns;
        if (table.spreads)
            table.spreads += table.row_count * columns;
    }
    return rc < 0 ? rc : 0;
}

static struct pmux_table stream_table(size_t which)
{
    enum scope_id scope;

    if (which == DISPATCH_STREAM)
        return (struct pmux_table){.scope = scope_rules[SCOPE_DISPATCH].name};
    scope = place_scopes[which] <= SCOPE_COMMAND ? SCOPE_INTERVAL : place_scopes[which];
    return (struct pmux_table){.scope = scope_rules[scope].name, .flags = PMUX_TABLE_INTERVALS};
}

int report_stream(struct report *report, size_t which, struct stream *stream)
{
    struct layout *layout = &report->stream_layouts[which];
    size_t count = stream->count;
    int rc;

    if (!count)
        return 0;
    if (!ARRAY_RESERVE(report->rows, count))
        return manifest_no_memory(report->manifest);
    for (size_t i = 0; i < count; i++) {
        struct pending *pending = &stream->pending.items[i];

        if (!amounts_to_values(&pending->amounts, &report->manifest->table, &pending->row.values))
            return manifest_no_memory(report->manifest);
        pending->row.label.id = pending->id;
        report->rows.items[i] = pending->row;
    }
    stream->count = 0;
    layout->metrics = report->metrics;
    layout->family = which == DISPATCH_STREAM ? FAMILY_KERNELS : FAMILY_PLACES;
    rc = layout_update(layout, report->rows.items, count);
    return rc < 0 ? rc
                  : report_rows(report, layout, report->rows.items, count, stream_table(which));
}

int report_record(struct report *report, const struct pmux_record *record)
{
    const struct writer *writer = report->writer;
    struct manifest *manifest = report->manifest;
    int rc;

    if (report_has_findings(report) && record->kind == PMUX_RECORD_SAMPLE &&
        (rc = findings_see_sample(&report->findings, record, &manifest->error)) < 0)
        return rc;
    if (!writer || !writer->calls.record)
        return 0;
    if (record->kind > PMUX_RECORD_SAMPLE && !(writer->calls.flags & PMUX_WRITE_ALL_KINDS))
        return 0;
    if (!manifest->start_ns)
        manifest->start_ns = record->begin_ns;
    if ((report->published.start_ns != manifest->start_ns || !report->published.size) &&
        (rc = report_publish(report)) < 0)
        return rc;
    return writer->calls.record(writer->self, &report->published, record, &manifest->error);
}

int report_finish(struct report *report)
{
    const struct writer *writer = report->writer;
    int rc;

    if (report->division_count)
        manifest_remark(report->manifest, PMUX_LEVEL_INFO,
                        "a division by zero left %" PRIu64 " value%s unavailable, first in %s",
                        report->division_count, report->division_count == 1 ? "" : "s",
                        or_empty(report->first_division));
    report->division_count = 0;
    if ((rc = findings_finish(&report->findings, &report->manifest->error)) < 0 ||
        (rc = report_publish(report)) < 0 || !writer)
        return rc;
    return writer->calls.finish(writer->self, &report->published, &report->manifest->error);
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < STREAM_COUNT; i++)
        layout_free(&report->stream_layouts[i]);
    findings_free(&report->findings);
    free(report->pairs.items);
    free(report->rows.items);
    free(report->cells.items);
    free(report->labels.items);
}
