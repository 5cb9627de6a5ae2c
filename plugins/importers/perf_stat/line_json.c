/* perf stat -j. A JSON library would refuse the trailing commas and decimal commas that perf
 * prints, so this reads the members of one flat object. */
#include "plugins/importers/perf_stat/figures.h"

/* `at` is past the opening quote. Returns the closing quote, or NULL. */
static const char *find_quote(const char *at)
{
    while (*(at += strcspn(at, "\"\\")) == '\\' && at[1])
        at += 2;
    return *at == '"' ? at : NULL;
}

/* Returns what follows the member, or NULL. */
static const char *take_member(const char *at, struct span *key, struct span *value)
{
    const char *end = find_quote(++at);

    if (!end)
        return NULL;
    *key = span_between(at, end);
    at = end + 1 + strspn(end + 1, " \t");
    if (*at != ':')
        return NULL;
    at += 1 + strspn(at + 1, " \t");
    if (*at == '"') {
        if (!(end = find_quote(++at)))
            return NULL;
        *value = span_between(at, end);
        return end + 1;
    }
    end = at + strcspn(at, ", }");
    if (*end == ',' && is_digit(end[1]))
        end += 1 + strspn(end + 1, "0123456789");
    *value = span_between(at, end);
    return end;
}

static bool is_among(struct span key, const char *const *keys)
{
    while (*keys && !span_is(key, *keys))
        keys++;
    return *keys != NULL;
}

/* A member that comes twice means that two lines ran together. */
static bool set_once(struct span *member, struct span value)
{
    bool is_first = !member->text;

    *member = value;
    return is_first;
}

struct numbers {
    struct span count, running, percent, heading;
};

static bool set_member(struct span key, struct span value, struct line *line,
                       struct numbers *numbers)
{
    static const char *const places[] = {"cpu",   "core",    "socket", "die", "node",
                                         "cache", "cluster", "thread", NULL};
    static const char *const ignored[] = {"metric-threshold", "aggregate-number", "counters", NULL};

    if (span_is(key, "counter-value"))
        return set_once(&numbers->count, value);
    if (span_is(key, "event"))
        return set_once(&line->event, value);
    if (span_is(key, "unit"))
        return set_once(&line->unit, value);
    if (span_is(key, "event-runtime"))
        return set_once(&numbers->running, value);
    if (span_is(key, "pcnt-running"))
        return set_once(&numbers->percent, value);
    if (span_is(key, "interval") || span_is(key, "timestamp"))
        return set_once(&line->time, value);
    if (span_is(key, "metric-value"))
        return set_once(&line->figure, value);
    if (span_is(key, "metric-unit"))
        return set_once(&line->comment, value);
    if (span_is(key, "metricgroup"))
        return set_once(&numbers->heading, value);
    if (span_is(key, "cgroup"))
        return set_once(&line->cgroup, value);
    if (is_among(key, places))
        return set_once(&line->place, value) && (is_place(value) || span_is_digits(value));
    if (span_is(key, "variance"))
        line->is_mean = true;
    else if (!is_among(key, ignored))
        line->has_unknown = true;
    return true;
}

static bool parse_times(const struct numbers *numbers, struct line *line)
{
    struct numeral running = {0}, percent = {.value = 100};

    if ((numbers->running.text &&
         !numeral_parse(numbers->running.text, numbers->running.length, '.', &running)) ||
        (numbers->percent.text &&
         !numeral_parse(numbers->percent.text, numbers->percent.length, '.', &percent)))
        return false;
    line->running_ns = running.count;
    line->coverage = percent.value;
    return true;
}

enum line_kind parse_json(const char *text, struct line *line)
{
    const char *at = text + strspn(text, " \t[");
    struct numbers numbers = {0};
    struct span key, value;

    *line = (struct line){.coverage = 100};
    if (*at++ != '{' || !(strstr(at, "\"counter-value\"") || strstr(at, "\"metric") ||
                          strstr(at, "\"event-runtime\"")))
        return LINE_OTHER;
    while (*(at += strspn(at, " \t,")) == '"')
        if (!(at = take_member(at, &key, &value)) || !set_member(key, value, line, &numbers))
            return LINE_BROKEN;
    /* perf 6.1 leaves the object open where it has no metric to print. */
    if (at[strspn(at, " \t,}]")] || (*at != '}' && !numbers.percent.text) ||
        !parse_times(&numbers, line) || !line->figure.text != !line->comment.text)
        return LINE_BROKEN;
    if (numbers.count.text || line->event.text)
        return line->event.length && parse_value(numbers.count, '.', line) ? LINE_COUNT
                                                                           : LINE_BROKEN;
    return parse_heading(numbers.heading, line) ? LINE_HEADING : LINE_METRIC;
}

enum line_kind figure_object_parse(const char *text, struct figure_header *header,
                                   struct line *line, struct span cells[FIGURE_COLUMN_LIMIT])
{
    const char *at = text + strspn(text, " \t[");
    struct numbers numbers = {0};
    struct span key, value;

    *line = (struct line){0};
    *header = (struct figure_header){0};
    if (*at++ != '{' || !strstr(at, "\"%"))
        return LINE_OTHER;
    while (*(at += strspn(at, " \t,")) == '"') {
        const struct figure *figure;

        if (!(at = take_member(at, &key, &value)))
            return LINE_BROKEN;
        if (!(figure = figure_titled(key))) {
            if (!set_member(key, value, line, &numbers))
                return LINE_BROKEN;
        } else if (!span_is(value, "none")) {
            if (header->count == FIGURE_COLUMN_LIMIT || !is_figure(value))
                return LINE_BROKEN;
            header->columns[header->count] = figure;
            cells[header->count++] = value;
        }
    }
    header->known = header->count;
    if (*at != '}' || at[strspn(at, " \t,}]")] || line->event.text || line->comment.text)
        return LINE_BROKEN;
    return header->known ? LINE_METRIC : LINE_OTHER;
}
