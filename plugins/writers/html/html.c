/* The HTML report: the files under page/, with the run's data as JSON in their midst. */
#include "lib/plugin/entry.h"
#include "lib/render/template.h"
#include "plugins/writers/html/code.h"

#include <stdlib.h>
#include <string.h>

#define SOURCE_OPTION "html.source"

enum { PAIR_LIMIT = 200 };

extern const char page_template[], page_style[], page_script[];

struct page {
    FILE *stream;
    struct texts texts;
    struct tables tables;
    struct series_set series;
    struct timeline timeline;
    struct stack_tree stacks;
    bool with_source;
};

/* The page's time 0. It is settled before the total, since intervals and records come first. */
static uint64_t origin_of(const struct page *page, const struct pmux_report *report)
{
    uint64_t origin_ns = report->start_ns ? report->start_ns : UINT64_MAX;

    if (page->timeline.count && page->timeline.first_ns < origin_ns)
        origin_ns = page->timeline.first_ns;
    if (page->series.point_count && page->series.first_ns < origin_ns)
        origin_ns = page->series.first_ns;
    return origin_ns;
}

static int take_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                      struct pmux_error *error)
{
    struct page *page = self;
    bool taken;

    page->tables.is_crowded = page->stacks.roots.count;
    if (table->flags & PMUX_TABLE_INTERVALS)
        taken = series_add(&page->series, &page->texts, table);
    else
        taken = tables_add(&page->tables, &page->texts, &page->timeline, origin_of(page, report),
                           table);
    return taken ? 0 : fail_memory(error);
}

static int take_record(void *self, const struct pmux_report *report,
                       const struct pmux_record *record, struct pmux_error *error)
{
    struct page *page = self;

    (void)report;
    if (!timeline_add(&page->timeline, record))
        return fail_memory(error);
    return stack_tree_add(&page->stacks, record, error);
}

static void add_pairs(struct buffer *out, const char *before, struct texts *texts,
                      const struct pmux_pair *pairs, size_t count)
{
    buffer_puts(out, before);
    for (size_t i = 0; i < count && i < PAIR_LIMIT; i++) {
        data_add_text(out, i ? ",[" : "[", texts, pairs[i].key);
        data_add_text(out, ",", texts, pairs[i].value);
        buffer_putc(out, ']');
    }
    buffer_putc(out, ']');
}

static void add_data(struct page *page, const struct pmux_report *report, struct buffer *out)
{
    uint64_t origin_ns = origin_of(page, report);
    struct texts *texts = &page->texts;

    add_pairs(out, "{\"facts\":[", texts, report->facts, report->fact_count);
    add_pairs(out, ",\"definitions\":[", texts, report->definitions, report->definition_count);
    add_pairs(out, ",\"notes\":[", texts, report->notes, report->note_count);
    data_add_u64(out, ",\"noteCount\":", report->note_count);
    add_pairs(out, ",\"findings\":[", texts, report->findings, report->finding_count);
    code_write(&page->stacks, page->with_source, texts, out);
    tables_write(&page->tables, out);
    series_write(&page->series, origin_ns, out);
    timeline_write(&page->timeline, texts, origin_ns, out);
    buffer_puts(out, ",\"texts\":[\"\"");
    buffer_add(out, texts->json.data, texts->json.length);
    buffer_puts(out, "]}");
    out->failed |= texts->json.failed;
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct page *page = self;
    struct buffer data = {0};
    int rc = 0;

    add_data(page, report, &data);
    if (data.failed)
        rc = fail_memory(error);
    else
        template_write(page->stream, page_template,
                       (const char *[]){page_style, buffer_text(&data), page_script, NULL});
    buffer_free(&data);
    return rc;
}

static int open_page(const struct pmux_host *host, const struct pmux_output *output, void **self,
                     struct pmux_error *error)
{
    const char *source = host->option(host, SOURCE_OPTION);
    struct page *page;

    if (source && !name_equal(source, "on") && !name_equal(source, "off"))
        return fail(error, -EINVAL, "--option " SOURCE_OPTION ": '%s' is neither on nor off",
                    source);
    if (!(page = calloc(1, sizeof *page)))
        return fail_memory(error);
    page->with_source = source && name_equal(source, "on");
    page->stacks.with_lines = true;
    page->stream = output->stream;
    *self = page;
    return 0;
}

static void close_page(void *self)
{
    struct page *page = self;

    map_free(&page->texts.numbers);
    buffer_free(&page->texts.json);
    tables_free(&page->tables);
    series_free(&page->series);
    timeline_free(&page->timeline);
    stack_tree_free(&page->stacks);
    free(page);
}

DEFINE_WRITER("html", "One interactive page that works offline",
              .flags = PMUX_WRITE_INTERVALS | PMUX_WRITE_ALL_KINDS, .open = open_page,
              .table = take_table, .record = take_record, .finish = finish, .close = close_page)
