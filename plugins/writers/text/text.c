/* Decides what is kept, and the order of the page. */
#include "plugins/writers/text/text.h"

#include "lib/plugin/entry.h"
#include "lib/render/findings.h"

#include <stdlib.h>

enum {
    RANKED_ROW_LIMIT = 20,
    ROW_LIMIT = 256,
    PART_ROW_LIMIT = 5,
    EVIDENCE_ROW_LIMIT = 8,
    CALLER_ROW_LIMIT = 8,
    KERNEL_NAME_LIMIT = 200
};

struct writer {
    struct pmux_output output;
    struct page page;
    struct shelf shelf;
};

static bool is_scope(const struct pmux_table *table, const char *scope)
{
    return strcmp(table->scope, scope) == 0;
}

static bool is_ranked(const struct pmux_table *table)
{
    static const char *const scopes[] = {"process", "module",   "function", "line",
                                         "wait",    "operator", "kernel",   "dispatch"};

    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        if (table_is_of(table, scopes[i]))
            return true;
    return false;
}

static struct row_limits row_limits(const struct writer *writer, const struct pmux_table *table)
{
    size_t top = writer->output.top;

    if (strchr(table->scope, '/') && is_ranked(table))
        return (struct row_limits){top ? SIZE_MAX : ROW_LIMIT, top ? top : PART_ROW_LIMIT, 0};
    if (top)
        return (struct row_limits){top, SIZE_MAX, 0};
    if (is_ranked(table))
        return (struct row_limits){RANKED_ROW_LIMIT, SIZE_MAX, CALLER_ROW_LIMIT};
    return (struct row_limits){ROW_LIMIT, SIZE_MAX, 0};
}

static int flush(struct writer *writer, struct pmux_error *error)
{
    struct page *page = &writer->page;

    if (page->out.failed || page->scratch.failed)
        return fail_memory(error);
    fwrite(buffer_text(&page->out), 1, page->out.length, writer->output.stream);
    page->out.length = 0;
    if (writer->output.flags & PMUX_OUTPUT_LIVE)
        fflush(writer->output.stream);
    return 0;
}

static int take_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                      struct pmux_error *error)
{
    struct writer *writer = self;

    if (!table->row_count)
        return 0;
    if (!(table->flags & PMUX_TABLE_INTERVALS))
        return shelf_add(&writer->shelf, table, row_limits(writer, table)) ? 0 : fail_memory(error);
    print_intervals(&writer->page, report, table);
    return flush(writer, error);
}

static void print_kernels(struct page *page, const struct kept *kernels)
{
    const char *name = or_empty(table_label(&kernels->table, 0)->id);

    print_rows(page, kernels);
    print_trees(page, &kernels->table,
                arena_printf(&page->scratch, "top kernel %.*s%s", KERNEL_NAME_LIMIT, name,
                             strlen(name) > KERNEL_NAME_LIMIT ? "…" : ""));
}

static void trim_evidence(struct shelf *shelf)
{
    FOR_EACH (kept, shelf->tables) {
        if (is_ranked(&kept->table) && kept->table.row_count > EVIDENCE_ROW_LIMIT)
            kept->table.row_count = EVIDENCE_ROW_LIMIT;
        if (is_scope(&kept->table, "process") && kept->rows_seen == 1)
            kept->table.row_count = 0;
    }
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct writer *writer = self;
    struct page *page = &writer->page;
    int rc;

    page->has_findings = report->finding_count;
    FOR_EACH (kept, writer->shelf.tables)
        page->has_code |= is_ranked(&kept->table);
    if (page->has_findings) {
        buffer_putc(&page->out, '\n');
        findings_print(report, page->color, &page->out);
        if (!writer->output.top && !page->unfold)
            trim_evidence(&writer->shelf);
    }
    page_heading(page, report);
    FOR_EACH (kept, writer->shelf.tables)
        if (is_scope(&kept->table, "total"))
            print_trees(page, &kept->table, NULL);
    FOR_EACH (kept, writer->shelf.tables)
        if (is_scope(&kept->table, "kernel"))
            print_kernels(page, kept);
    FOR_EACH (kept, writer->shelf.tables)
        if (is_scope(&kept->table, "total"))
            print_lists(page, &kept->table);
    FOR_EACH (kept, writer->shelf.tables) {
        if (!kept->table.row_count || is_scope(&kept->table, "total") ||
            is_scope(&kept->table, "kernel"))
            continue;
        if (has_callers(&kept->table))
            print_callers(page, kept);
        else
            print_rows(page, kept);
    }
    page_ending(page, report);
    rc = flush(writer, error);
    page_free(page);
    shelf_free(&writer->shelf);
    return rc;
}

static int open_text(const struct pmux_host *host, const struct pmux_output *output, void **self,
                     struct pmux_error *error)
{
    struct writer *writer = calloc(1, sizeof *writer);

    (void)host;
    if (!writer)
        return fail_memory(error);
    writer->output = *output;
    writer->page.color = output->flags & PMUX_OUTPUT_COLOR;
    writer->page.unfold = output->flags & PMUX_OUTPUT_UNFOLD;
    writer->shelf.unfold = writer->page.unfold;
    *self = writer;
    return 0;
}

static void close_text(void *self)
{
    struct writer *writer = self;

    page_free(&writer->page);
    shelf_free(&writer->shelf);
    free(writer);
}

DEFINE_WRITER("text", "Trees and tables for a terminal", .open = open_text, .table = take_table,
              .finish = finish, .close = close_text)
