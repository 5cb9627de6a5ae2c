/* The comparison as a page. It has no script, so that CI systems show it as it is. */
#include "cli/diff/diff.h"
#include "lib/render/template.h"
#include "lib/support/escape.h"

enum { BODY_BYTE_LIMIT = 8 << 20 };

extern const char diff_template[], diff_style[];

struct page {
    struct buffer out, raw, visible;
};

/* Adds page->raw as text between two pieces of markup, and empties it. */
static void add_raw(struct page *page, const char *before, const char *after)
{
    page->visible.length = 0;
    escape_terminal(&page->visible, buffer_text(&page->raw));
    page->raw.length = 0;
    buffer_puts(&page->out, before);
    for (const char *at = buffer_text(&page->visible); *at; at++) {
        if (strchr("<>&\"'", *at))
            buffer_printf(&page->out, "&#%d;", *at);
        else
            buffer_putc(&page->out, *at);
    }
    buffer_puts(&page->out, after);
}

static void add_heading(struct page *page, const struct comparison *comparison)
{
    buffer_puts(&page->out, comparison->failed ? "<div class=\"card top failed\">\n"
                                               : "<div class=\"card top\">\n");
    diff_add_summary(&page->raw, comparison);
    add_raw(page, "<h1>", "</h1>\n");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        diff_add_side(&page->raw, comparison, side);
        add_raw(page, side == SIDE_A ? "<p><b>A</b> <code>" : "<p><b>B</b> <code>",
                "</code></p>\n");
    }
    FOR_EACH (finding, comparison->findings) {
        buffer_puts(&page->raw, finding->gate->text);
        add_raw(page,
                finding->failed ? "<p><span class=\"tag failed\">failed</span> <code>"
                                : "<p><span class=\"tag passed\">passed</span> <code>",
                "</code>: ");
        buffer_puts(&page->raw, finding->text);
        add_raw(page, "", "</p>\n");
    }
    FOR_EACH (warning, comparison->warnings) {
        buffer_puts(&page->raw, *warning);
        add_raw(page, "<p class=\"warning\">Warning: ", "</p>\n");
    }
    buffer_puts(&page->out, "</div>\n");
}

/* From 0 to 100, with no change in the middle and a change of 50% at the ends. */
static double position(const struct entry *entry, double change)
{
    return 50 + fmax(-50, fmin(50, diff_percent(entry, change)));
}

static void add_plot(struct buffer *out, const struct entry *entry)
{
    double margin = isnan(entry->margin) ? 0 : entry->margin;
    double low = position(entry, entry->change - margin);

    buffer_puts(out, "<td>");
    if (diff_is_compared(entry))
        buffer_printf(out,
                      "<div class=\"plot\"><i style=\"left:%.1f%%;width:%.1f%%\"></i>"
                      "<b style=\"left:%.1f%%\"></b></div>",
                      low, position(entry, entry->change + margin) - low,
                      position(entry, entry->change));
    buffer_puts(out, "</td>");
}

static void add_entry(struct page *page, const struct entry *entry)
{
    buffer_printf(&page->out, "<tr class=\"%s\">", diff_verdict_name(entry->verdict));
    diff_add_name(&page->raw, entry);
    add_raw(page, "<td class=\"name\">", "</td>");
    for (enum diff_field field = 0; field < DIFF_VERDICT; field++) {
        diff_add_field(&page->raw, entry, field);
        add_raw(page, field == DIFF_UNIT ? "<td class=\"muted\">" : "<td class=\"number\">",
                "</td>");
    }
    add_plot(&page->out, entry);
    if (entry->verdict == VERDICT_UNAVAILABLE)
        diff_add_reason(&page->raw, entry);
    else
        diff_add_field(&page->raw, entry, DIFF_VERDICT);
    add_raw(page, "<td>", "</td></tr>\n");
}

bool diff_write_html(const struct comparison *comparison, const struct pmux_output *output)
{
    struct page heading = {0}, body = {0};
    struct page *const pages[] = {&heading, &body};
    const struct entry *last = NULL;
    bool failed = false;

    add_heading(&heading, comparison);
    FOR_EACH (at, comparison->order) {
        if (body.out.length > BODY_BYTE_LIMIT) {
            buffer_puts(&body.out, "<tr><th colspan=\"8\">CSV and JSON have the rest.</th></tr>\n");
            break;
        }
        if (!diff_is_shown(*at, output))
            continue;
        if (!last || last->row != (*at)->row) {
            diff_add_place(&body.raw, *at);
            add_raw(&body, "<tr class=\"place\"><th colspan=\"8\">", "</th></tr>\n");
        }
        add_entry(&body, last = *at);
    }
    template_write(
        output->stream, diff_template,
        (const char *[]){diff_style, buffer_text(&heading.out), buffer_text(&body.out), NULL});
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        failed |= pages[i]->out.failed || pages[i]->raw.failed || pages[i]->visible.failed;
        buffer_free(&pages[i]->out);
        buffer_free(&pages[i]->raw);
        buffer_free(&pages[i]->visible);
    }
    return !failed;
}
