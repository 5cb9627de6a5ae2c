/* The comparison as a comment on a pull request. */
#include "cli/diff/diff.h"
#include "lib/support/escape.h"

#include <ctype.h>

/* GitHub takes 65,536 characters. Lists stop where the comment is this long, which leaves room for
 * the entry in hand. */
enum { FINDINGS_LIMIT = 15000, CHANGES_LIMIT = 45000, REST_LIMIT = 55000, TEXT_LIMIT = 300 };

struct comment {
    struct buffer out, raw, visible;
};

/* Empties comment->raw, and gives it on one line, without control characters, and not too long. */
static const char *take_raw(struct comment *comment)
{
    struct buffer *visible = &comment->visible;

    visible->length = 0;
    escape_terminal(visible, buffer_text(&comment->raw));
    comment->raw.length = 0;
    if (visible->length > TEXT_LIMIT) {
        for (visible->length = TEXT_LIMIT; !utf8_length(visible->data + visible->length);)
            visible->length--;
        buffer_puts(visible, "...");
    }
    return buffer_text(visible);
}

/* Code is where renderers make no links and no mentions. They disagree about some characters in a
 * code span within a table, but not about entities. */
static void put_code(struct buffer *out, const char *text)
{
    if (!*text)
        return;
    if (!strpbrk(text, "`|\\<>&")) {
        buffer_printf(out, "`%s`", text);
        return;
    }
    buffer_puts(out, "<code>");
    for (; *text; text++) {
        if (ispunct((unsigned char)*text))
            buffer_printf(out, "&#%d;", *text);
        else
            buffer_putc(out, *text);
    }
    buffer_puts(out, "</code>");
}

static bool is_inert(const char *text)
{
    for (const char *at = text; *at; at++) {
        bool is_within_word =
            at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);

        if (ispunct((unsigned char)*at) && !strchr(",.;:%()+-'/=?~", *at) &&
            !(*at == '_' && is_within_word))
            return false;
    }
    return !strstr(text, "://") && !strcasestr(text, "www.");
}

/* These two add comment->raw after a piece of markup, and empty it. */
static void add_code(struct comment *comment, const char *before)
{
    buffer_puts(&comment->out, before);
    put_code(&comment->out, take_raw(comment));
}

static void add_prose(struct comment *comment, const char *before)
{
    const char *text = take_raw(comment);

    buffer_puts(&comment->out, before);
    if (!is_inert(text)) {
        put_code(&comment->out, text);
        return;
    }
    for (; *text; text++) {
        if (*text == '~')
            buffer_putc(&comment->out, '\\');
        buffer_putc(&comment->out, *text);
    }
}

static void add_heading(struct comment *comment, const struct comparison *comparison)
{
    diff_add_headline(&comment->raw, comparison);
    if (comment->raw.length) {
        add_prose(comment, "### ");
        buffer_puts(&comment->out, "\n\n");
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        buffer_puts(&comment->raw, comparison->paths[side]);
        add_code(comment, side == SIDE_A ? "- **A** " : "\n- **B** ");
        diff_add_circumstances(&comment->raw, comparison, side);
        add_prose(comment, "");
    }
    FOR_EACH (finding, comparison->findings) {
        if (comment->out.length > FINDINGS_LIMIT)
            break;
        buffer_puts(&comment->raw, finding->gate->text);
        add_code(comment, finding->failed ? "\n- **FAILED** " : "\n- Passed ");
        buffer_puts(&comment->raw, finding->text);
        add_prose(comment, ": ");
    }
    FOR_EACH (warning, comparison->warnings) {
        if (comment->out.length > FINDINGS_LIMIT)
            break;
        buffer_puts(&comment->raw, *warning);
        add_prose(comment, "\n- Warning: ");
    }
    if (comment->out.length > FINDINGS_LIMIT)
        buffer_puts(&comment->out, "\n- JSON has all gates and warnings.");
    buffer_putc(&comment->out, '\n');
}

static void begin_table(struct comment *comment)
{
    buffer_puts(&comment->out, "\n| Where | What | A | B | Change | 95% interval | Verdict |\n"
                               "|---|---|--:|--:|--:|--:|---|\n");
}

static void add_entry(struct comment *comment, const struct entry *entry)
{
    buffer_printf(&comment->out, "| %s ", entry->scope);
    diff_add_subject(&comment->raw, entry);
    add_code(comment, entry->is_cause ? "| " : "");
    if (!entry->is_cause) {
        diff_add_name(&comment->raw, entry);
        add_code(comment, *entry->id ? " | " : "| ");
    }
    for (enum diff_field field = 0; field < DIFF_FIELD_COUNT; field++) {
        if (field == DIFF_VERDICT && entry->verdict == VERDICT_UNAVAILABLE)
            diff_add_reason(&comment->raw, entry);
        else
            diff_add_field(&comment->raw, entry, field);
        if (field != DIFF_UNIT || comment->raw.length)
            add_prose(comment, field == DIFF_UNIT ? " " : " | ");
    }
    buffer_puts(&comment->out, " |\n");
}

static bool belongs(const struct entry *entry, const struct pmux_output *output, bool changed)
{
    return diff_is_listed(entry, output) && diff_has_changed(entry) == changed;
}

static bool has_any(const struct comparison *comparison, const struct pmux_output *output,
                    bool changed)
{
    FOR_EACH (at, comparison->order)
        if (belongs(*at, output, changed))
            return true;
    return false;
}

static void add_table(struct comment *comment, const struct comparison *comparison,
                      const struct pmux_output *output, bool changed)
{
    begin_table(comment);
    FOR_EACH (at, comparison->order) {
        if (!belongs(*at, output, changed))
            continue;
        if (comment->out.length > (changed ? CHANGES_LIMIT : REST_LIMIT)) {
            buffer_puts(&comment->out, "\nCSV and JSON have the rest.\n");
            break;
        }
        add_entry(comment, *at);
    }
}

bool diff_write_markdown(const struct comparison *comparison, const struct pmux_output *output)
{
    struct comment comment = {0};
    bool failed;

    add_heading(&comment, comparison);
    if (comparison->causes.count) {
        buffer_printf(&comment.out, "\n**%s**\n", diff_causes_title(comparison));
        begin_table(&comment);
    }
    FOR_EACH (cause, comparison->causes)
        add_entry(&comment, cause);
    diff_add_summary(&comment.raw, comparison, output);
    add_prose(&comment, "\n");
    buffer_putc(&comment.out, '\n');
    if (has_any(comparison, output, true))
        add_table(&comment, comparison, output, true);
    if (has_any(comparison, output, false)) {
        buffer_puts(&comment.out, "\n<details><summary>The other values</summary>\n");
        add_table(&comment, comparison, output, false);
        buffer_puts(&comment.out, "\n</details>\n");
    }
    failed = comment.out.failed || comment.raw.failed || comment.visible.failed;
    if (!failed)
        fputs(buffer_text(&comment.out), output->stream);
    buffer_free(&comment.out);
    buffer_free(&comment.raw);
    buffer_free(&comment.visible);
    return !failed;
}
