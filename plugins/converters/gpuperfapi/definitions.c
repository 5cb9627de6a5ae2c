/* The definitions file: derived counters, each with a body of inputs and a formula for some APIs.
 */
#include "plugins/converters/gpuperfapi/gpuperfapi.h"

#include "lib/formats/lines.h"
#include "lib/support/name.h"

#include <ctype.h>
#include <md5.h>
#include <stdio.h>
#include <stdlib.h>

struct counter {
    const char *name, *description, *group, *usage;
    char *equation; /* of the first body for this chip */
    bool is_whole;
    struct inputs inputs;
};

struct reader {
    struct chip *chip;
    struct lines lines;
    struct counter counter;
    bool in_own_body; /* a label of this chip has come since the last formula */
};

/* The MD5 of the name and the description, in digest order. */
static const char *guid_of(struct arena *arena, const struct counter *counter)
{
    const char *text = arena_printf(arena, "%s%s", counter->name, or_empty(counter->description));
    char hex[MD5_DIGEST_STRING_LENGTH];

    MD5Data((const uint8_t *)or_empty(text), strlen(or_empty(text)), hex);
    return arena_printf(arena, "%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16,
                        hex + 20);
}

static const char *unit_of(const char *usage)
{
    static const struct pmux_pair units[] = {{"percentage", "%"},
                                             {"cycles", "cycles"},
                                             {"nanoseconds", "ns"},
                                             {"bytes", "bytes"},
                                             {"kilobytes", "KiB"}};

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (name_equal(or_empty(usage), units[i].key))
            return units[i].value;
    return NULL;
}

static void end_counter(struct reader *reader)
{
    struct sheet *sheet = &reader->chip->sheet;
    struct counter *counter = &reader->counter;
    struct sheet_metric *metric =
        counter->name && counter->equation ? sheet_add(sheet, counter->name) : NULL;

    if (metric) {
        metric->text.description = counter->description;
        metric->text.guid = guid_of(&sheet->arena, counter);
        metric->text.usage = counter->usage;
        metric->text.unit = unit_of(counter->usage);
        metric->text.type = counter->is_whole ? "uint64" : NULL;
        metric->text.zero_on_division = true;
        sheet_words(sheet, &metric->groups, counter->group, "");
        metric->formula =
            rpn_translate(reader->chip, &counter->inputs, counter->equation, counter->is_whole);
        if (!metric->formula)
            metric->text.unavailable = arena_printf(
                &sheet->arena, "its formula cannot be translated: %s", sheet->terms.problem);
    }
    map_free(&counter->inputs.folded_names);
    free((void *)counter->inputs.names.items);
    *counter = (struct counter){0};
    reader->in_own_body = false;
}

static void take_pair(struct reader *reader, const char *key, const char *given)
{
    struct counter *counter = &reader->counter;
    char *value = arena_strdup(&reader->chip->sheet.arena, given);

    if (name_equal(key, "name")) {
        end_counter(reader);
        counter->name = value;
    } else if (name_equal(key, "desc")) {
        if (value && *value == '#' && strchr(++value, '#'))
            counter->group = strsep(&value, "#");
        counter->description = value;
    } else if (name_equal(key, "group")) {
        counter->group = value;
    } else if (name_equal(key, "usage")) {
        for (char *at = value; at && *at; at++)
            *at = (char)tolower((unsigned char)*at);
        counter->usage = value;
    } else if (name_equal(key, "type")) {
        counter->is_whole = name_equal(given, "gpa_uint64");
    } else if (name_equal(key, "eqn")) {
        counter->equation = reader->in_own_body ? value : counter->equation;
        reader->in_own_body = false;
    }
}

static int add_input(struct reader *reader, const char *name)
{
    struct inputs *inputs = &reader->counter.inputs;
    char folded[NAME_LIMIT + 1];
    size_t length = name ? name_fold(folded, name) : 0;

    if (inputs->names.count == INPUT_LIMIT)
        return lines_fail(&reader->lines, reader->chip->error, "more than %d inputs", INPUT_LIMIT);
    /* A name that is repeated still takes a number, under a key that no name has. */
    if (map_find(&inputs->folded_names, folded, length) >= 0)
        length = (size_t)snprintf(folded, sizeof folded, ",%zu", inputs->names.count);
    return name && map_add(&inputs->folded_names, folded, length) >= 0 &&
                   ARRAY_PUSH(inputs->names, name)
               ? 0
               : fail_memory(reader->chip->error);
}

/* NAME, or a pattern with its numbers: TA*_BUSY[0,2..5]. */
static int take_inputs(struct reader *reader, char *line)
{
    struct arena *arena = &reader->chip->sheet.arena;
    const char *pattern = trim(strsep(&line, "["));
    int rc = 0;

    if (!line)
        return add_input(reader, arena_strdup(arena, pattern));
    do {
        const char *start = line;
        unsigned long first = strtoul(start, &line, 10), last = first;

        if (strncmp(line, "..", 2) == 0)
            last = strtoul(start = line + 2, &line, 10);
        if (line == start || last < first || (*line != ',' && *line != ']'))
            return lines_fail(&reader->lines, reader->chip->error,
                              "expected instances such as [0..15] or [0,2]");
        do
            rc = add_input(reader, fill_wildcard(arena, pattern, first));
        while (rc == 0 && first++ < last);
    } while (rc == 0 && *line++ == ',');
    return rc;
}

static int take_line(struct reader *reader)
{
    char *line = trim(reader->lines.text), *value;

    if (strncasecmp(line, "desc", strlen("desc")) != 0)
        line = trim(strsep(&line, "#"));
    if (!*line || *line == ';')
        return 0;
    if (*line == '[') {
        line++;
        reader->in_own_body |=
            !reader->counter.equation && name_equal(strsep(&line, "]"), reader->chip->label);
    } else if ((value = strchr(line, '='))) {
        *value = '\0';
        take_pair(reader, trim(line), trim(value + 1));
    } else if (reader->in_own_body) {
        return take_inputs(reader, line);
    }
    return 0;
}

int definitions_read(struct chip *chip, const char *path)
{
    struct reader reader = {.chip = chip};
    int rc = lines_open(&reader.lines, path, chip->error);

    while (rc == 0 && (rc = lines_next(&reader.lines, chip->error)) > 0)
        rc = take_line(&reader);
    end_counter(&reader);
    lines_close(&reader.lines);
    return rc;
}
