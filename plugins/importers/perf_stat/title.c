/* 'ls -l' (3 runs):    process id '12':    'system wide':
 * perf prints a command as it is, so the title of a script has several lines. */
#include "plugins/importers/perf_stat/importer.h"

#include <stdio.h>

enum { TITLE_LIMIT = 1 << 20 };

/* What follows the closing quote, or NULL if there is none. */
static char *find_ending(char *text)
{
    char *close = strrchr(text, '\'');

    return close && !close[1 + strspn(close + 1, " (0123456789runs):")] ? close + 1 : NULL;
}

static bool ends_title(char *text)
{
    const char *ending = find_ending(text);

    return ending && strchr(ending, ':');
}

static int name_run(struct importer *importer)
{
    struct title *title = &importer->title;

    title->is_open = false;
    buffer_text(&title->text);
    if (title->text.failed)
        return -ENOMEM;

    char *subject = title->text.data, *close = strrchr(subject, '\'');
    if (!find_ending(subject) || close == subject)
        ledger_add_number(&importer->ledgers[STRAY], importer->lines.input.path, title->first_line);
    if (importer->stamp_length)
        return 0;

    bool is_command = *subject == '\'' && close > subject;
    if (close && close > subject)
        close[!is_command] = '\0';
    if (!(importer->command = map_intern(&importer->subjects, subject + is_command)))
        return -ENOMEM;
    if (!strcmp(importer->command, "system wide"))
        return say_core_wide(importer);
    if (is_command && importer->subjects.entries.count == 1)
        importer->first_command = importer->command;
    return 0;
}

int title_begin(struct importer *importer, char *text, char *start)
{
    struct title *title = &importer->title;
    size_t quoting = strspn(text, " \t/*#>+|");
    int rc = importer->stamp_length ? 0 : end_run(importer);

    importer->dialect.format = FORMAT_TEXT;
    importer->dialect.titled = true;
    importer->dialect.is_bare = false;
    importer->header.count = 0;
    if (text + quoting < start)
        enter(importer, FOREIGN);
    while (quoting && text[quoting - 1] == ' ')
        quoting--;
    snprintf(importer->quoting, sizeof importer->quoting, "%.*s", (int)quoting, text);
    title->text.length = 0;
    buffer_add(&title->text, start + strlen(TITLE), strlen(start + strlen(TITLE)) + 1);
    if (title->text.failed)
        return -ENOMEM;
    title->first_length = --title->text.length;
    title->first_line = title->last_line = importer->lines.number;
    title->is_open = true;
    return rc >= 0 && ends_title(start) ? name_run(importer) : rc;
}

int title_give_up(struct importer *importer)
{
    struct title *title = &importer->title;

    if (!title->is_open)
        return 0;
    title->text.length = title->first_length;

    int rc = name_run(importer);
    for (size_t line = title->first_line + 1; line <= title->last_line; line++)
        ledger_add_number(&importer->ledgers[STRAY], importer->lines.input.path, line);
    return rc;
}

static bool is_perfs_own(const char *text, enum line_kind kind)
{
    struct figure_header header;

    return kind > LINE_BROKEN || strstr(text, TITLE) || strstr(text, STARTED) ||
           (figure_header_parse(text, &header) && header.known);
}

int title_continue(struct importer *importer, char *text, enum line_kind kind)
{
    struct title *title = &importer->title;

    if (!title->is_open)
        return 0;
    if (is_perfs_own(text, kind) || title->text.length > TITLE_LIMIT)
        return title_give_up(importer);
    buffer_printf(&title->text, "\n%s", text);
    if (text[strspn(text, " \t")])
        title->last_line = importer->lines.number;

    int rc = ends_title(text) ? name_run(importer) : 0;
    return rc < 0 ? rc : 1;
}
