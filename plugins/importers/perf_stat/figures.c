#include "plugins/importers/perf_stat/figures.h"

#include "lib/support/name.h"

#include <ctype.h>
#include <stdio.h>

#define ZEN_FIGURE "SMT_Contention"

enum { FIGURE_NAME_SIZE = 48, HEADER_SIZE = 1024 };

static const struct figure {
    const char *name, *older_name;
} figures[] = {
    {"Frontend_Bound", ""},   {"Bad_Speculation", ""},
    {"Retiring", ""},         {"Backend_Bound", ""},
    {ZEN_FIGURE, ""},         {"Fetch_Latency", ""},
    {"Fetch_Bandwidth", ""},  {"Branch_Mispredicts", "Branch_Mispredict"},
    {"Machine_Clears", ""},   {"Light_Operations", ""},
    {"Heavy_Operations", ""}, {"Memory_Bound", ""},
    {"Core_Bound", ""},
};

/* "tma_bad_speculation", "Bad Speculation" and so on. */
static const struct figure *find_figure(struct span text)
{
    char name[FIGURE_NAME_SIZE];

    while (text.length && text.text[text.length - 1] == ' ')
        text.length--;
    if (span_starts(text, "tma_"))
        text = (struct span){text.text + 4, text.length - 4};
    if (!text.length || text.length >= sizeof name)
        return NULL;
    memcpy(name, text.text, text.length);
    name[text.length] = '\0';
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (name_equal(name, figures[i].name) || name_equal(name, figures[i].older_name))
            return &figures[i];
    return NULL;
}

/* The length of "%", "%slots" or "percent of slots", with the blanks after it. */
static size_t unit_length(const char *text, size_t limit)
{
    static const char words[] = "percent of slots";
    size_t length = 0;

    if (span_starts((struct span){text, limit}, words))
        length = strlen(words);
    else if (limit && *text == '%')
        while (length < limit && text[length] != ' ')
            length++;
    while (length && length < limit && text[length] == ' ')
        length++;
    return length;
}

const struct figure *figure_titled(struct span title)
{
    size_t unit = unit_length(title.text, title.length);

    return find_figure((struct span){title.text + unit, title.length - unit});
}

/* Before Linux 6.1, perf named no unit beside the events of --topdown, and -M printed fractions. */
const struct figure *figure_named(const struct line *line)
{
    bool has_unit = unit_length(line->comment.text, line->comment.length);

    return line->figure.length && (has_unit || span_starts(line->event, "topdown"))
               ? figure_titled(line->comment)
               : NULL;
}

static int add_once(struct table *table, struct line *line, const char *name)
{
    line->event = (struct span){name, strlen(name)};
    return table_repeats(table, line) ? 1 : table_add(table, line);
}

/* A counter with a metric's own name stands in for it, which is wanted only where pmux cannot
 * compute that metric. Places add up, so the tree divides by their number. */
int figure_add(struct table *table, const struct figure *figure, const struct line *line,
               bool alone)
{
    struct line kept = {.place = line->place,
                        .cgroup = line->cgroup,
                        .pmu = line->pmu,
                        .unit = {"%", 1},
                        .coverage = 100,
                        .is_figure = true};
    bool has_place = line->place.length || line->cgroup.length;
    struct span number = line->figure;
    char name[FIGURE_NAME_SIZE];

    number.length -= number.text[number.length - 1] == '%';
    if (!numeral_parse(number.text, number.length, span_count(number, ',') ? ',' : '.',
                       &kept.value))
        return 0;
    if (!strcmp(figure->name, ZEN_FIGURE))
        table->figures_id = "unknown Zen";
    snprintf(name, sizeof name, "%s%s", figure->name, alone && !has_place ? "" : " by perf");

    int rc = add_once(table, &kept, name);
    if (rc != 0 || !has_place)
        return rc;
    kept.unit.length = 0;
    kept.value = (struct numeral){.value = 1, .count = 1, .whole = true};
    rc = add_once(table, &kept, "places with figures by perf");
    return rc < 0 ? rc : 0;
}

static bool names_prefix(struct span word)
{
    static const char *const names[] = {"#",    "time",   "cpu",     "CPU",   "cpus",
                                        "core", "die",    "node",    "cache", "cluster",
                                        "ctrs", "socket", "comm-pid"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(word, names[i]))
            return true;
    return false;
}

static void blank_out(char *text, char separator)
{
    for (; *text; text++)
        if (*text == separator || *text == '"')
            *text = ' ';
}

bool figure_header_parse(const char *text, struct figure_header *header)
{
    struct figure_header found = {.separator = text[strcspn(text, ",;")]};
    char words[HEADER_SIZE];

    if (strlen(text) >= sizeof words || !strcasestr(text, "retiring"))
        return false;
    memcpy(words, text, strlen(text) + 1);
    blank_out(words, found.separator);
    for (const char *at = words + strspn(words, " \t"); *(at += unit_length(at, strlen(at)));) {
        struct span word = take_word(&at);
        const char *after = at;
        struct span next = take_word(&after);
        const struct figure *figure = find_figure(span_between(word.text, next.text + next.length));

        if (figure)
            at = after;
        else
            figure = find_figure(word);
        if (!found.count && names_prefix(word))
            continue;
        if (found.count == FIGURE_COLUMN_LIMIT || !isalpha((unsigned char)*word.text))
            return false;
        found.columns[found.count++] = figure;
        found.known += figure != NULL;
    }
    if (found.known < 2)
        return false;
    *header = found;
    return true;
}

bool figure_row_parse(char *text, const struct figure_header *header, struct line *line,
                      struct span cells[FIGURE_COLUMN_LIMIT])
{
    size_t count = 0;

    *line = (struct line){0};
    blank_out(text, header->separator);
    for (const char *at = parse_text_prefix(text, line); *at; count++)
        if (count == header->count || !is_figure(cells[count] = take_word(&at)))
            return false;
    return count == header->count;
}
