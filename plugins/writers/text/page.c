/* What surrounds the values: the heading, titles, and the remarks and notes at the end. */
#include "plugins/writers/text/text.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_IN_REMARK = 12, COMMAND_WIDTH = 3 * PAGE_WIDTH };

void page_title(struct page *page, const char *title)
{
    buffer_putc(&page->out, '\n');
    paragraph_print(title, 0, 2, STYLE_STRONG, page->color, &page->out);
}

void page_say(struct page *page, enum style style, const char *text)
{
    paragraph_print(text, 2, 4, style, page->color, &page->out);
}

void page_explain(struct page *page, enum style style, const char *lead, const char *prose)
{
    char *text = arena_printf(&page->scratch, "%s%s", or_empty(lead), prose);

    for (char *at = text; at && (at = strchr(at, '\n'));)
        *at = at[1] ? ' ' : '\0';
    page_say(page, style, text);
}

void page_grid(struct page *page, struct grid *grid)
{
    grid_print(grid, page->color, &page->out);
    grid_free(grid);
}

const char *column_unit(const struct pmux_column *column)
{
    const char *ending = strrchr(or_empty(column->name), '_');

    if (column->flags & PMUX_COLUMN_STATISTIC && ending && strcmp(ending, "_ns") == 0)
        return "ns";
    return or_empty(column->unit);
}

enum style cell_style(const struct pmux_cell *cell)
{
    if (!cell_has_value(cell))
        return STYLE_FAINT;
    if (cell->flags & (PMUX_CELL_ON_PATH | PMUX_CELL_BOTTLENECK))
        return STYLE_ALERT;
    return cell->status == PMUX_SUSPECT ? STYLE_CAUTION : STYLE_PLAIN;
}

void page_remark(struct page *page, const struct pmux_column *column, const struct pmux_cell *cell)
{
    struct buffer key = {0};
    size_t known = page->remarked.entries.count;
    struct remark *remark;
    int index;

    if (cell->flags & PMUX_CELL_ABSENT || cell_status(cell) == PMUX_MEASURED)
        return;
    buffer_printf(&key, "%d%s", cell_status(cell), or_empty(cell->reason));
    index = map_add_text(&page->remark_keys, buffer_text(&key));
    key.length = 0;
    buffer_printf(&key, "%d %s", index, column->name);
    if (key.failed || index < 0 || !ARRAY_EXTEND(page->remarks, (size_t)index + 1) ||
        map_add_text(&page->remarked, buffer_text(&key)) < 0) {
        page->out.failed = true;
    } else if (page->remarked.entries.count > known) {
        remark = &page->remarks.items[index];
        if (remark->count++ < NAMES_IN_REMARK || page->unfold)
            buffer_printf(&remark->names, "%s%s", remark->count > 1 ? ", " : "", column->name);
    }
    buffer_free(&key);
}

static const char *fact(const struct pmux_report *report, const char *key)
{
    for (size_t i = 0; i < report->fact_count; i++)
        if (strcmp(report->facts[i].key, key) == 0 && *or_empty(report->facts[i].value))
            return report->facts[i].value;
    return NULL;
}

static void add_phrase(struct buffer *line, const char *before, const char *text, const char *after)
{
    if (text)
        buffer_printf(line, "%s%s%s%s", line->length ? ", " : "", before, text, after);
}

static const char *unless(const char *text, const char *usual)
{
    return text && strcmp(text, usual) == 0 ? NULL : text;
}

static void say_line(struct page *page, struct buffer *line)
{
    page_say(page, STYLE_PLAIN, buffer_text(line));
    page->out.failed |= line->failed;
    buffer_free(line);
}

static void add_slowest_rank(struct buffer *line, const struct pmux_report *report)
{
    const char *slowest = fact(report, "slowest_rank"), *median = fact(report, "median_rank_ns");
    double median_ns;

    if (slowest && median && number_parse(median, &median_ns))
        buffer_printf(line, " (rank %s is the slowest; the median took %s)", slowest,
                      readable_number(median_ns, "ns").text);
}

void page_heading(struct page *page, const struct pmux_report *report)
{
    const char *command = fact(report, "command"), *inputs = fact(report, "inputs");
    const char *subject = command ? command : fact(report, "target");
    const char *elapsed = fact(report, "elapsed_ns");
    struct buffer line = {0};

    subject = subject ? subject : inputs;
    page_title(page, arena_printf(&page->scratch, "pmux: %.*s%s", COMMAND_WIDTH,
                                  subject ? subject : "report",
                                  strlen(or_empty(subject)) > COMMAND_WIDTH ? "…" : ""));
    if (elapsed && number_parse(elapsed, &page->elapsed_ns))
        add_phrase(&line, "", readable_number(page->elapsed_ns, "ns").text, " elapsed");
    add_phrase(&line, "mean of ", unless(fact(report, "runs"), "1"), " runs");
    add_phrase(&line, "", unless(fact(report, "passes"), "1"), " passes");
    add_phrase(&line, "", unless(fact(report, "ranks"), "1"), " ranks");
    add_slowest_rank(&line, report);
    add_phrase(&line, "exit status ", unless(fact(report, "exit_status"), "0"), "");
    add_phrase(&line, "on ", fact(report, "host"), "");
    add_phrase(&line, "", fact(report, "machine"), "");
    add_phrase(&line, "", fact(report, "cpu"), "");
    add_phrase(&line, "", fact(report, "gpu"), "");
    say_line(page, &line);
    if (!inputs)
        return;
    add_phrase(&line, "from ", subject == inputs ? NULL : inputs, "");
    add_phrase(&line, "", fact(report, "format"), "");
    add_phrase(&line, "", fact(report, "date"), "");
    say_line(page, &line);
}

static void print_remarks(struct page *page, enum pmux_status status, const char *title)
{
    for (size_t i = 0; i < page->remarks.count; i++) {
        const char *key = page->remark_keys.entries.items[i].key;
        struct remark *remark = &page->remarks.items[i];

        if (*key != (char)('0' + status))
            continue;
        if (title)
            page_title(page, title);
        title = NULL;
        if (remark->count > NAMES_IN_REMARK && !page->unfold)
            buffer_printf(&remark->names, " and %zu more", remark->count - NAMES_IN_REMARK);
        if (key[1])
            buffer_printf(&remark->names, ": %s", key + 1);
        page_say(page, STYLE_PLAIN, buffer_text(&remark->names));
        page->out.failed |= remark->names.failed;
    }
}

static void add_folded(struct buffer *line, size_t count, const char *one, const char *many)
{
    if (count)
        add_phrase(line, "", readable_count(count).text, count == 1 ? one : many);
}

static void print_footer(struct page *page, const char *before, struct buffer *line,
                         const char *after)
{
    if (line->length)
        paragraph_print(arena_printf(&page->scratch, "%s%s%s", before, buffer_text(line), after), 0,
                        2, STYLE_FAINT, page->color, &page->out);
    page->out.failed |= line->failed;
    buffer_free(line);
}

void page_ending(struct page *page, const struct pmux_report *report)
{
    struct buffer line = {0};

    print_remarks(page, PMUX_SUSPECT, "Suspect (?)");
    print_remarks(page, PMUX_ESTIMATED, "Estimated (~)");
    print_remarks(page, PMUX_UNAVAILABLE, "Unavailable (-)");
    buffer_putc(&page->out, '\n');
    for (size_t i = 0; i < report->note_count; i++) {
        const struct pmux_pair *note = &report->notes[i];

        paragraph_print(arena_printf(&page->scratch, "%s: %s", note->key, note->value), 0, 2,
                        strcmp(note->key, "note") == 0 ? STYLE_PLAIN : STYLE_CAUTION, page->color,
                        &page->out);
    }
    add_folded(&line, page->folded_nodes, " node under its threshold",
               " nodes under their thresholds");
    add_folded(&line, page->folded_columns, " column", " columns");
    add_folded(&line, page->folded_counters, " counter", " counters");
    print_footer(page, "Folded: ", &line, ". --unfold shows all.");
    for (size_t i = 0; i < report->definition_count; i++) {
        const char *version = or_empty(report->definitions[i].value);

        add_phrase(&line, report->definitions[i].key, *version ? " " : "", version);
    }
    print_footer(page, "Definitions: ", &line, "");
}

void page_free(struct page *page)
{
    FOR_EACH (remark, page->remarks)
        buffer_free(&remark->names);
    free(page->remarks.items);
    map_free(&page->remark_keys);
    map_free(&page->remarked);
    arena_free(&page->scratch);
    buffer_free(&page->out);
    buffer_free(&page->interval_header);
    *page = (struct page){.color = page->color, .unfold = page->unfold};
}
