/* One group file. Its formulas are over counters, which its EVENTSET gives events. */
#include "lib/formats/lines.h"
#include "lib/support/name.h"
#include "plugins/converters/likwid/likwid.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { COUNTER_LIMIT = 1024 };

enum section { SECTION_NONE, SECTION_EVENTS, SECTION_METRICS, SECTION_END };

struct assignment {
    const char *counter, *event; /* the counter with its options: "PMC3:EDGEDETECT" */
    unsigned uses;               /* in the formula at hand */
};

struct group {
    struct chip *chip;
    struct lines lines;
    const char *name, *title;
    bool needs_smt_off;
    enum section section;
    ARRAY_OF(struct assignment) assignments;
    /* pmux sums an event over its boxes, and a formula adds them one by one. So the first box
     * stands for the sum, and the others for this, which only an addition can absorb. */
    term other_box;
};

/* ---- Formulas ---- */

static size_t measure(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_:=", text[length])))
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

static bool are_boxes_of_one_event(const struct assignment *a, const struct assignment *b)
{
    return is_box(a->counter) && strcmp(a->event, b->event) == 0 &&
           strncmp(a->counter, b->counter, strcspn(a->counter, "0123456789")) == 0 &&
           strcmp(or_empty(strchr(a->counter, ':')), or_empty(strchr(b->counter, ':'))) == 0;
}

static term counter_term(struct group *group, struct assignment *assignment)
{
    assignment->uses++;
    for (const struct assignment *other = group->assignments.items; other < assignment; other++)
        if (are_boxes_of_one_event(other, assignment))
            return group->other_box;
    return event_term(group->chip, assignment->counter, assignment->event);
}

static term translate_name(void *context, const char *name)
{
    struct group *group = context;
    struct sheet *sheet = &group->chip->sheet;
    size_t length = strcspn(name, ":");

    FOR_EACH (assignment, group->assignments)
        if (!strncmp(assignment->counter, name, length) && strchr(":", assignment->counter[length]))
            return counter_term(group, assignment);
    if (strcmp(name, "time") == 0)
        return sheet_seconds(sheet);
    if (strcmp(name, "inverseClock") == 0)
        return term_binary(&sheet->terms, TERM_DIVIDE, term_number(&sheet->terms, 1),
                           sheet_tsc_frequency(sheet));
    if (strcmp(name, "num_sockets") == 0)
        return term_name(&sheet->terms, name);
    if (strcmp(name, "num_numadomains") == 0)
        return sheet_constant(sheet, name, NULL, false);
    if (name_equal(name, "true") || name_equal(name, "false"))
        return term_number(&sheet->terms, name_equal(name, "true"));
    if (name_equal(name, "nan") || name_equal(name, "inf"))
        return term_verbatim(&sheet->terms, "none");
    return term_fail(&sheet->terms, "%s is no counter of its EVENTSET", name);
}

static term translate_call(void *context, const char *function, term arguments)
{
    static const char *const same[] = {"abs", "floor", "ceil", "sqrt", "log", "exp", "sum", "avg"};
    struct terms *terms = &((struct group *)context)->chip->sheet.terms;

    for (size_t i = 0; i < COUNT_OF(same); i++)
        if (name_equal(function, same[i]))
            return term_call(terms, same[i], arguments);
    if (name_equal(function, "mean"))
        return term_call(terms, "avg", arguments);
    if (name_equal(function, "cbrt"))
        return term_call(
            terms, "pow",
            term_binary(terms, TERM_LIST, arguments, term_over(terms, term_number(terms, 1), 3)));
    return 0;
}

static term fail_single_box(struct terms *terms)
{
    return term_fail(terms, "it needs one uncore box alone, and pmux sums them");
}

static term translate_binary(void *context, enum term_kind kind, term left, term right)
{
    struct group *group = context;
    struct terms *terms = &group->chip->sheet.terms;

    if (left != group->other_box && right != group->other_box)
        return term_binary(terms, kind, left, right);
    if (kind != TERM_ADD)
        return fail_single_box(terms);
    return left == group->other_box ? right : left;
}

static bool uses_boxes_alike(const struct group *group)
{
    FOR_EACH (used, group->assignments)
        for (size_t i = 0; used->uses && i < group->assignments.count; i++)
            if (group->assignments.items[i].uses != used->uses &&
                are_boxes_of_one_event(used, &group->assignments.items[i]))
                return false;
    return true;
}

static void translate(struct group *group, struct sheet_metric *metric, const char *formula)
{
    const struct dialect dialect = {.context = group,
                                    .measure = measure,
                                    .name = translate_name,
                                    .call = translate_call,
                                    .binary = translate_binary};
    struct sheet *sheet = &group->chip->sheet;

    FOR_EACH (assignment, group->assignments)
        assignment->uses = 0;
    sheet_formula(sheet, metric, &dialect, formula);
    if (metric->formula && !uses_boxes_alike(group)) {
        metric->formula = fail_single_box(&sheet->terms);
        metric->text.unavailable = arena_strdup(&sheet->arena, sheet->terms.problem);
    }
}

/* ---- Lines ---- */

/* Groups repeat labels. One formula is one metric of several groups; another is GROUP.label. */
static void add_metric(struct group *group, const char *label, const char *name,
                       const struct sheet_metric *parsed)
{
    struct sheet *sheet = &group->chip->sheet;
    const char *names[] = {
        name, arena_printf(&sheet->arena, "%s.%s", group->name, name),
        arena_printf(&sheet->arena, "%s.%s_%zu", group->name, name, group->lines.number)};

    for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
        struct sheet_metric *metric = sheet_find(sheet, names[i]);

        if (metric && (metric->formula != parsed->formula ||
                       metric->text.needs_smt_off != group->needs_smt_off ||
                       strcmp(or_empty(metric->text.unit), or_empty(parsed->text.unit)) != 0))
            continue;
        if (!metric && (metric = sheet_add(sheet, names[i]))) {
            metric->formula = parsed->formula;
            metric->text.unit = parsed->text.unit;
            metric->text.unavailable = parsed->text.unavailable;
            metric->text.needs_smt_off = group->needs_smt_off;
            metric->text.description =
                arena_printf(&sheet->arena, "%s, from the group \"%s\"", label, group->title);
            if (i == 0 && metric->text.unit)
                sheet_words(sheet, &metric->aliases, label, "");
        }
        if (metric)
            sheet_words(sheet, &metric->groups, group->name, "");
        return;
    }
}

/* "Memory bandwidth [MBytes/s] FORMULA": the formula is the last word. */
static int read_metric(struct group *group, char *text, struct pmux_error *error)
{
    struct arena *arena = &group->chip->sheet.arena;
    struct sheet_metric parsed = {0};
    char *formula = text + strlen(text);

    while (formula > text && !isblank((unsigned char)formula[-1]))
        formula--;
    if (formula == text)
        return lines_fail(&group->lines, error, "a metric needs a label and a formula");
    formula[-1] = '\0';

    const char *label = arena_strdup(arena, trim(text));
    char *open = strrchr(text, '['), *close = open ? strchr(open, ']') : NULL;
    if (close && open > text && !close[1]) {
        parsed.text.unit = arena_strndup(arena, open + 1, (size_t)(close - open - 1));
        *open = '\0';
    }
    for (char *at = trim(text); *at; at++)
        if (isblank((unsigned char)*at))
            *at = '_';
    translate(group, &parsed, formula);
    if (label)
        add_metric(group, label, text, &parsed);
    return 0;
}

/* Options can follow the counter or the event. */
static int read_assignment(struct group *group, char *text, struct pmux_error *error)
{
    struct arena *arena = &group->chip->sheet.arena;
    const char *counter = strsep(&text, " \t");

    if (!text)
        return lines_fail(&group->lines, error, "expected a counter and its event");
    if (group->assignments.count == COUNTER_LIMIT)
        return lines_fail(&group->lines, error, "more than %d counters", COUNTER_LIMIT);
    text = trim(text);

    struct assignment assignment = {
        .counter = arena_printf(arena, "%s%s", counter, or_empty(strchr(text, ':'))),
        .event = arena_strndup(arena, text, strcspn(text, ": \t"))};
    return !arena->failed && ARRAY_PUSH(group->assignments, assignment) ? 0 : fail_memory(error);
}

static bool starts_with_word(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 && strchr(" \t", text[strlen(word)]);
}

static int read_line(struct group *group, char *text, struct pmux_error *error)
{
    if (!*text || *text == '#')
        return 0;
    if (starts_with_word(text, "SHORT"))
        group->title = arena_strdup(&group->chip->sheet.arena, trim(text + strlen("SHORT")));
    else if (starts_with_word(text, "REQUIRE_NOHT"))
        group->needs_smt_off = true;
    else if (starts_with_word(text, "EVENTSET"))
        group->section = SECTION_EVENTS;
    else if (starts_with_word(text, "METRICS"))
        group->section = SECTION_METRICS;
    else if (starts_with_word(text, "LONG") || starts_with_word(text, "LUA"))
        group->section = SECTION_END;
    else if (group->section == SECTION_EVENTS)
        return read_assignment(group, text, error);
    else if (group->section == SECTION_METRICS)
        return read_metric(group, text, error);
    return group->title ? 0 : fail_memory(error);
}

int read_group(struct chip *chip, const char *path, struct pmux_error *error)
{
    const char *file = base_name(path);
    struct group group = {.chip = chip,
                          .name = arena_strndup(&chip->sheet.arena, file, strcspn(file, ".")),
                          .other_box = term_verbatim(&chip->sheet.terms, "0")};
    int rc = group.name ? lines_open(&group.lines, path, error) : fail_memory(error);

    group.title = group.name;
    while (rc >= 0 && group.section != SECTION_END && (rc = lines_next(&group.lines, error)) > 0)
        rc = read_line(&group, trim(group.lines.text), error);
    lines_close(&group.lines);
    free(group.assignments.items);
    return rc;
}
