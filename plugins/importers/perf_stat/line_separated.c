/* perf stat -x: [time] [place [cpus]] value unit event [cgroup] [variance] running percent comment.
 * perf quotes nothing, so a separator can also stand inside an event or a decimal number. */
#include "plugins/importers/perf_stat/line.h"

#include "lib/support/array.h"

#include <ctype.h>

enum { FIELD_LIMIT = 48, PREFIX_LIMIT = 6, DATA_FIELDS = 4, THREAD_LIMIT = 24 };

struct fields {
    struct span items[FIELD_LIMIT + 1]; /* the one after the last is empty */
    size_t count;
    bool by_comma;
};

static const char *find_end(const char *at, const char *end, const struct separator *separator)
{
    const char first = separator->text[0];

    for (;; at++) {
        while (at < end && *at != first)
            at++;
        if (at == end || separator->length == 1 || !strncmp(at, separator->text, separator->length))
            return at;
    }
}

static void split(struct span text, const struct separator *separator, struct fields *fields)
{
    const char *at = text.text, *end = at + text.length;

    fields->by_comma = separator->length == 1 && separator->text[0] == ',';
    while (at < end && *at == ' ')
        at++;
    for (fields->count = 0; at <= end && fields->count < FIELD_LIMIT; at += separator->length) {
        const char *start = at, *close = NULL;

        if (at < end && (*at == '"' || *at == '<'))
            close = memchr(at + 1, *at == '<' ? '>' : '"', (size_t)(end - at - 1));
        at = find_end(close ? close : at, end, separator);

        const char *stop = at;
        while (start < stop && (*start == ' ' || *start == '"'))
            start++;
        while (stop > start && (stop[-1] == ' ' || stop[-1] == '"'))
            stop--;
        fields->items[fields->count++] = span_between(start, stop);
        if (at == end)
            break;
    }
    fields->items[fields->count] = (struct span){end, 0};
}

static struct span join(struct span first, struct span last)
{
    return span_between(first.text, last.text + last.length);
}

static inline bool starts_number(struct span field)
{
    return field.length && (is_digit(*field.text) || *field.text == '<' ||
                            (*field.text == '-' && field.length > 1 && is_digit(field.text[1])));
}

/* An event can start with a digit too. */
static inline bool is_numeric(struct span field)
{
    if (!starts_number(field) || *field.text == '<')
        return starts_number(field);
    for (size_t i = 1; i < field.length; i++)
        if (field.text[i] > '9' && isalpha((unsigned char)field.text[i]) &&
            (field.text[i] | ' ') != 'e')
            return false;
    return true;
}

static bool is_cents(const struct fields *fields, size_t at)
{
    return fields->by_comma && fields->items[at].length == 2 && span_is_digits(fields->items[at]) &&
           span_is_digits(fields->items[at - 1]);
}

/* The value is the first number that a unit and an event follow. */
static size_t find_value(const struct fields *fields)
{
    for (size_t i = 0; i <= PREFIX_LIMIT && i + 2 < fields->count; i++) {
        const struct span *field = &fields->items[i];

        if (field[2].length && !starts_number(field[1]) && !is_numeric(field[2]) &&
            starts_number(field[0]))
            return i;
    }
    return FIELD_LIMIT;
}

static bool is_time(struct span field)
{
    for (size_t i = 0; i < field.length; i++)
        if (field.text[i] > '9' || field.text[i] == '-')
            return is_numeric(field) && !is_place(field);
    return starts_number(field);
}

/* A thread's name can hold the separator. */
static bool parse_prefix(const struct span *fields, size_t count, struct line *line)
{
    size_t at = 0;

    if (count && (is_time(fields[0]) || span_is(fields[0], "summary")))
        line->time = fields[at++];
    if (at == count)
        return true;
    if (is_aggregate(fields[at])) {
        line->place = fields[at++];
        return at == count || (at + 1 == count && span_is_digits(fields[at]));
    }
    line->place = join(fields[at], fields[count - 1]);
    return is_place(fields[count - 1]) && (at + 1 == count || (is_thread(fields[count - 1]) &&
                                                               line->place.length <= THREAD_LIMIT));
}

/* Returns the index of the field after the event. */
static size_t take_event(const struct fields *fields, size_t at, const struct separator *separator,
                         struct line *line)
{
    static const char msec[] = " (msec)";

    line->event = fields->items[at++];
    while (at < fields->count && (span_count(line->event, '/') % 2 ||
                                  (separator->text[0] == ':' && !is_numeric(fields->items[at]))))
        line->event = join(line->event, fields->items[at++]);

    const char *end = line->event.text + line->event.length;
    const char *bracket = end[-1] == ']' ? memchr(line->event.text, '[', line->event.length) : NULL;
    if (bracket && bracket > line->event.text + 1) {
        line->pmu = span_between(bracket + 1, end - 1);
        line->event = span_between(line->event.text, bracket - 1);
    }
    if (end[-1] == ')' && line->event.length > strlen(msec) &&
        span_is(span_between(end - strlen(msec), end), msec))
        line->event.length -= strlen(msec);
    return at;
}

static bool is_variance(struct span field)
{
    return field.length && field.text[field.length - 1] == '%';
}

/* The last number before field `at`, which a decimal comma may have cut in two. */
static struct span figure_before(const struct fields *fields, size_t first, size_t at)
{
    const struct span *field = &fields->items[at - 1];

    if (at - first > 1 && fields->by_comma && is_numeric(field[-1]) && span_is_digits(*field) &&
        !span_count(field[-1], '.'))
        return join(field[-1], *field);
    return *field;
}

/* What perf computed: pairs of a value and its name, each with an optional verdict. */
static bool parse_metrics(const struct fields *fields, size_t first, struct line *line)
{
    size_t numbers = 0;

    for (size_t at = first; at < fields->count; at++) {
        struct span field = fields->items[at];

        if (!field.length)
            continue;
        if (is_numeric(field) || is_figure(field)) {
            if (++numbers > 1u + fields->by_comma)
                return false;
            continue;
        }
        if (numbers && !fields->items[at - 1].length)
            return false;
        if (!line->comment.length) {
            line->figure = numbers ? figure_before(fields, first, at) : (struct span){0};
            line->comment = field;
        }
        numbers = 0;
    }
    return numbers <= 1 || line->is_mean || !line->comment.length;
}

/* After "100", the field "25" is a metric's value if that metric's name follows it. */
static bool is_metric_or_end(const struct fields *fields, size_t at)
{
    return at >= fields->count || !fields->items[at].length || is_figure(fields->items[at]);
}

/* Reads what follows the event. Sets *split_decimals where "100,00" became two fields. */
static bool parse_times(const struct fields *fields, size_t at, struct line *line,
                        bool *split_decimals)
{
    const struct span *field = fields->items;
    struct numeral running, percent;

    if (at < fields->count && !is_numeric(field[at]))
        line->cgroup = field[at++];
    if (at + 1 < fields->count && fields->by_comma && is_variance(field[at + 1]))
        at++;
    if (at < fields->count && is_variance(field[at])) {
        line->is_mean = true;
        at++;
    }
    if (at + 1 >= fields->count || !numeral_parse(field[at].text, field[at].length, '\0', &running))
        return false;

    struct span coverage = field[++at];
    *split_decimals = is_cents(fields, at + 1) && is_metric_or_end(fields, at + 2);
    if (*split_decimals)
        coverage = join(coverage, field[++at]);
    if (!numeral_parse(coverage.text, coverage.length, '.', &percent))
        return false;
    line->running_ns = running.whole ? running.count : 0;
    line->coverage = percent.value;
    return parse_metrics(fields, at + 1, line);
}

/* A further metric has empty fields in place of the count. The first of a group has its times, and
 * perhaps the group's heading. */
static bool parse_metric_row(const struct fields *fields, struct line *line)
{
    const struct span *field = fields->items;
    struct numeral percent;
    size_t at = 0;

    while (field[at].length)
        at++;
    if (at + 2 >= fields->count || !parse_prefix(field, at, line))
        return false;
    if (span_is_digits(field[at + 1]) &&
        numeral_parse(field[at + 2].text, field[at + 2].length, '.', &percent)) {
        line->coverage = percent.value;
        at += at + 3 < fields->count && is_cents(fields, at + 3) ? 4 : 3;
    } else if (field[at + 1].length || field[at + 2].length) {
        return false;
    }
    return parse_metrics(fields, at, line);
}

static enum line_kind parse_other(const struct fields *fields, struct line *line)
{
    const struct span *field = fields->items;

    *line = (struct line){.coverage = 100};
    if (parse_metric_row(fields, line)) {
        if (line->figure.length || !line->comment.length)
            return LINE_METRIC;
        if (parse_heading(line->comment, line))
            return LINE_HEADING;
    }
    return fields->count >= DATA_FIELDS && (is_numeric(field[0]) || is_place(field[0]))
               ? LINE_BROKEN
               : LINE_OTHER;
}

/* [time] [place] value [unit] event [variance] */
static enum line_kind parse_without_times(struct fields *fields, const struct separator *separator,
                                          struct line *line)
{
    const struct span *field = fields->items;
    size_t value = 0;

    while (
        value + 1 < fields->count &&
        (!is_numeric(field[value]) || is_numeric(field[value + 1]) || is_place(field[value + 1])))
        value++;

    size_t at = value + 1;
    if (at + 1 < fields->count && !looks_like_event(field[at]))
        line->unit = field[at++];
    if (at >= fields->count || !looks_like_event(field[at]))
        return parse_other(fields, line);
    for (at = take_event(fields, at, separator, line); at < fields->count; at++) {
        if (field[at].length && !is_variance(field[at]))
            return LINE_BROKEN;
        line->is_mean |= is_variance(field[at]);
    }
    return parse_prefix(field, value, line) && parse_value(field[value], '\0', line) ? LINE_COUNT
                                                                                     : LINE_BROKEN;
}

enum line_kind parse_separated(struct span text, const struct separator *separator,
                               struct line *line)
{
    struct fields fields;
    bool split_decimals;

    *line = (struct line){.coverage = 100};
    split(text, separator, &fields);
    if (separator->lacks_times)
        return parse_without_times(&fields, separator, line);

    size_t at = find_value(&fields);
    if (at == FIELD_LIMIT ||
        !parse_times(&fields, take_event(&fields, at + 2, separator, line), line, &split_decimals))
        return parse_other(&fields, line);

    struct span value = fields.items[at];
    line->unit = fields.items[at + 1];
    if (split_decimals && line->unit.length && !span_is(line->unit, "ns") && at &&
        is_cents(&fields, at))
        value = join(fields.items[--at], value);
    return parse_prefix(fields.items, at, line) && parse_value(value, '\0', line) ? LINE_COUNT
                                                                                  : LINE_BROKEN;
}

static bool try_separator(struct span text, struct span candidate, struct separator *separator)
{
    struct line line;

    if (!candidate.length || candidate.length >= sizeof separator->text)
        return false;
    *separator =
        (struct separator){.length = candidate.length, .lacks_times = separator->lacks_times};
    memcpy(separator->text, candidate.text, candidate.length);
    return parse_separated(text, separator, &line) == LINE_COUNT && line.coverage <= 100;
}

bool find_separator(struct span text, bool lacks_times, struct separator *separator)
{
    static const char usual[] = ";\t|,: ";
    const char *at = text.text + strspn(text.text, " "), *end = text.text + text.length;

    separator->lacks_times = lacks_times;
    for (const char *candidate = lacks_times ? ";|," : usual; *candidate; candidate++)
        if (try_separator(text, (struct span){candidate, 1}, separator))
            return true;
    if (lacks_times)
        return false;
    /* Any other is what follows the first field. */
    if (*at == '<')
        at += strcspn(at, ">");
    while (at < end && (isalnum((unsigned char)*at) || strchr(".->", *at)))
        at++;
    for (size_t length = 1; length < sizeof separator->text && at + length < end; length++)
        if (try_separator(text, (struct span){at, length}, separator))
            return true;
    return false;
}
