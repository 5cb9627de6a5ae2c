/* Decides what is kept, and the order of the page. */
#include "plugins/writers/text/text.h"

#include "lib/plugin/entry.h"

#include <stdlib.h>

enum { RANKED_ROW_LIMIT = 20, ROW_LIMIT = 256, KERNEL_NAME_LIMIT = 200 };

struct writer {
    struct pmux_output output;
    struct page page;
    struct shelf shelf;
};

static bool is_scope(const struct pmux_table *table, const char *scope)
{
    return strcmp(table->scope, scope) == 0;
}

static size_t row_limit(const struct writer *writer, const struct pmux_table *table)
{
    bool ranked = is_scope(table, "function") || is_scope(table, "line") ||
                  is_scope(table, "kernel") || is_scope(table, "dispatch");

    if (writer->output.top)
        return writer->output.top;
    return ranked ? RANKED_ROW_LIMIT : ROW_LIMIT;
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
        return shelf_add(&writer->shelf, table, row_limit(writer, table)) ? 0 : fail_memory(error);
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

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct writer *writer = self;
    struct page *page = &writer->page;
    int rc;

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
    FOR_EACH (kept, writer->shelf.tables)
        if (!is_scope(&kept->table, "total") && !is_scope(&kept->table, "kernel"))
            print_rows(page, kept);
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
