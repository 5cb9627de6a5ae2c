/* The comparison as a page. It has a script only for a flame graph, since CI systems block them. */
#include "cli/diff/diff.h"
#include "lib/render/template.h"
#include "lib/support/escape.h"

/* Where the table of changes stops, and that of the other values. */
enum { CHANGES_BYTE_LIMIT = 2 << 20, REST_BYTE_LIMIT = 3 << 20 };

extern const char diff_template[], diff_style[], diff_script[];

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

static const char *class_of(const struct entry *entry)
{
    static const char *const names[] = {"", "better", "worse"};

    return entry ? names[diff_effect(entry)] : "";
}

static void add_heading(struct page *page, const struct comparison *comparison)
{
    bool failed = comparison->failed || diff_new_failure(comparison);

    buffer_printf(&page->out, "<div class=\"card top %s\">\n",
                  failed ? "worse" : class_of(diff_elapsed(comparison)));
    diff_add_headline(&page->raw, comparison);
    if (!page->raw.length)
        buffer_puts(&page->raw, "Neither input has an elapsed time");
    add_raw(page, "<h1>", "</h1>\n");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        buffer_puts(&page->raw, comparison->paths[side]);
        add_raw(page, side == SIDE_A ? "<p><b>A</b> <code>" : "<p><b>B</b> <code>", "</code>");
        diff_add_circumstances(&page->raw, comparison, side);
        add_raw(page, "<span class=\"muted\">", "</span></p>\n");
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

/* From 0 to 100, with no change in the middle and a change of `range` at the ends. */
static double position(double change, double range)
{
    return change == 0 ? 50 : 50 + fmax(-50, fmin(50, 50 * change / range));
}

static void add_plot(struct buffer *out, const struct entry *entry, double range)
{
    bool has_interval = !isnan(entry->margin);
    double low = position(has_interval ? diff_lowest(entry) : entry->change, range);
    double high = position(has_interval ? diff_highest(entry) : entry->change, range);

    buffer_puts(out, "<td class=\"scale\">");
    if (diff_is_compared(entry))
        buffer_printf(out,
                      "<div class=\"plot\"><i style=\"left:%.1f%%;width:%.1f%%\"></i>"
                      "<b style=\"left:%.1f%%\"></b></div>",
                      low, high - low, position(entry->change, range));
    buffer_puts(out, "</td>");
}

/* page->raw holds its name. */
static void add_entry(struct page *page, const struct entry *entry, double range)
{
    static const char *const cells[] = {"<td class=\"number\">", "<td class=\"number\">",
                                        "<td class=\"unit\">", "<td class=\"number change\">",
                                        "<td class=\"number interval\">"};

    buffer_printf(&page->out, "<tr class=\"value %s %s\"><td class=\"name\">",
                  diff_verdict_name(entry->verdict), class_of(entry));
    if (entry->is_cause)
        buffer_printf(&page->out, "<span class=\"tag\">%s</span> ", entry->scope);
    add_raw(page, "", "</td>");
    for (enum diff_field field = 0; field < DIFF_VERDICT; field++) {
        diff_add_field(&page->raw, entry, field);
        add_raw(page, cells[field], "</td>");
    }
    add_plot(&page->out, entry, range);
    if (entry->verdict == VERDICT_UNAVAILABLE)
        diff_add_reason(&page->raw, entry);
    else
        diff_add_field(&page->raw, entry, DIFF_VERDICT);
    add_raw(page, "<td class=\"verdict\">", "</td></tr>\n");
}

static void begin_table(struct buffer *out, const char *id, const char *scale)
{
    buffer_printf(out,
                  "<div class=\"card scroll\"><table id=\"%s\">\n<thead><tr><th></th>"
                  "<th class=\"number\">A</th><th class=\"number\">B</th><th class=\"unit\"></th>"
                  "<th class=\"number\">change</th><th class=\"number interval\">95%% interval</th>"
                  "<th class=\"scale\">%s</th><th></th></tr></thead>\n<tbody>\n",
                  id, scale);
}

static void end_table(struct buffer *out)
{
    buffer_puts(out, "</tbody></table></div>\n");
}

/* Causes in one unit share a scale. */
static double range_of_cause(const struct comparison *comparison, const struct entry *cause)
{
    double range = 0;

    FOR_EACH (other, comparison->causes)
        if (strcmp(diff_unit(other), diff_unit(cause)) == 0)
            range = fmax(range, fabs(other->change) + fmax(other->margin, 0));
    return range;
}

static void add_causes(struct page *page, const struct comparison *comparison)
{
    if (!comparison->causes.count)
        return;
    buffer_printf(&page->out, "<h2>%s</h2>\n", diff_causes_title(comparison));
    begin_table(&page->out, "causes", "");
    FOR_EACH (cause, comparison->causes) {
        diff_add_subject(&page->raw, cause);
        add_entry(page, cause, range_of_cause(comparison, cause));
    }
    end_table(&page->out);
}

/* Returns whether there were any. */
static bool add_values(struct page *page, const struct comparison *comparison,
                       const struct pmux_output *output, bool changed, const char *before)
{
    const struct entry *last = NULL;

    FOR_EACH (at, comparison->order) {
        bool is_share = strcmp(diff_unit(*at), "%") == 0;

        if (!diff_is_listed(*at, output) || diff_has_changed(*at) != changed)
            continue;
        if (!last) {
            buffer_puts(&page->out, before);
            begin_table(&page->out, changed ? "changes" : "rest",
                        "<span>−50%</span><span>+50%</span>");
        }
        if (last && page->out.length > (changed ? CHANGES_BYTE_LIMIT : REST_BYTE_LIMIT)) {
            buffer_puts(&page->out,
                        "<tr><th colspan=\"8\">CSV and JSON have the rest.</th></tr>\n");
            break;
        }
        if (!last || last->row != (*at)->row) {
            diff_add_place(&page->raw, *at);
            add_raw(page, "<tr class=\"place\"><th colspan=\"8\">", "</th></tr>\n");
        }
        last = *at;
        diff_add_name(&page->raw, last);
        add_entry(page, last, is_share ? 50 : fabs(last->sides[SIDE_A].cell.value) / 2);
    }
    if (last)
        end_table(&page->out);
    return last;
}

static void add_tables(struct page *page, const struct comparison *comparison,
                       const struct pmux_output *output)
{
    diff_add_summary(&page->raw, comparison, output);
    add_raw(page, "<h2 id=\"count\">", "</h2>\n");
    add_values(page, comparison, output, true, "");
    if (add_values(page, comparison, output, false,
                   "<details><summary>The other values</summary>\n"))
        buffer_puts(&page->out, "</details>\n");
}

static void add_scripts(struct buffer *out, const struct comparison *comparison)
{
    buffer_puts(out, "<script type=\"application/json\" id=\"stacks\">");
    if (diff_add_stacks(out, comparison))
        buffer_printf(out, "</script>\n<script>\n%s</script>", diff_script);
    else
        out->length = 0;
}

bool diff_write_html(const struct comparison *comparison, const struct pmux_output *output)
{
    struct page top = {0}, tables = {0}, scripts = {0};
    struct page *const pages[] = {&top, &tables, &scripts};
    bool failed = false;

    add_heading(&top, comparison);
    add_causes(&top, comparison);
    add_tables(&tables, comparison, output);
    add_scripts(&scripts.out, comparison);
    template_write(output->stream, diff_template,
                   (const char *[]){diff_style, buffer_text(&top.out), buffer_text(&tables.out),
                                    buffer_text(&scripts.out), NULL});
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        failed |= pages[i]->out.failed || pages[i]->raw.failed || pages[i]->visible.failed;
        buffer_free(&pages[i]->out);
        buffer_free(&pages[i]->raw);
        buffer_free(&pages[i]->visible);
    }
    return !failed;
}
