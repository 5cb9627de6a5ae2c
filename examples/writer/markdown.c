/* A report plugin: `--format markdown` gives the totals as a table, for a pull request. */
#include <pmux/plugin.h>

#include <ctype.h>
#include <string.h>

/* Names are the user's text, and must not become markup. */
static void put_cell(FILE *stream, const char *text)
{
    fputs("| ", stream);
    for (; text && *text; text++) {
        if (strchr("\\`*[]<>|&~", *text))
            fputc('\\', stream);
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, stream);
    }
    fputc(' ', stream);
}

static int open_report(const struct pmux_host *host, const struct pmux_output *output, void **self,
                       struct pmux_error *error)
{
    (void)host, (void)error;
    *self = output->stream;
    fputs("| Name | Value | Unit | Remark |\n|---|--:|---|---|\n", output->stream);
    return 0;
}

static int write_table(void *stream, const struct pmux_report *report,
                       const struct pmux_table *table, struct pmux_error *error)
{
    (void)report, (void)error;
    if (strcmp(table->scope, "total") != 0)
        return 0;
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct pmux_column *column =
            PMUX_AT(const struct pmux_column, table->columns, table->column_stride, i);
        const struct pmux_cell *cell =
            PMUX_AT(const struct pmux_cell, table->cells, table->cell_stride, i);

        if (cell->flags & (PMUX_CELL_ABSENT | PMUX_CELL_FOLDED) ||
            (column->kind == PMUX_COLUMN_COUNTER && !(column->flags & PMUX_COLUMN_SHOWN)))
            continue;
        put_cell(stream, column->name);
        if (cell->status == PMUX_UNAVAILABLE)
            put_cell(stream, "n/a");
        else
            fprintf(stream, "| %.*f ", cell->flags & PMUX_CELL_WHOLE ? 0 : 2, cell->value);
        put_cell(stream, column->unit);
        put_cell(stream, cell->flags & PMUX_CELL_BOTTLENECK ? "bottleneck" : cell->reason);
        fputs("|\n", stream);
    }
    return 0;
}

static int finish(void *stream, const struct pmux_report *report, struct pmux_error *error)
{
    (void)stream, (void)report, (void)error;
    return 0;
}

/* The stream is the host's, which also reports its write errors. */
static void close_report(void *stream)
{
    (void)stream;
}

static const void *extension(const char *id)
{
    static const struct pmux_write_extension calls = {.size = sizeof calls,
                                                      .open = open_report,
                                                      .table = write_table,
                                                      .finish = finish,
                                                      .close = close_report};

    return strcmp(id, PMUX_EXTENSION_WRITE) == 0 ? &calls : NULL;
}

const struct pmux_plugin *pmux_plugin_entry(const struct pmux_host *host)
{
    static const struct pmux_plugin plugin = {sizeof plugin, PMUX_ABI_MAJOR, "markdown",
                                              "The totals as a Markdown table", extension};

    (void)host;
    return &plugin;
}
