/* perf stat -j. A JSON library would refuse the trailing commas and decimal commas that perf
 * prints, so this reads the members of one flat object. */
#include "plugins/importers/perf_stat/line.h"

#include "lib/support/array.h"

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

static bool names_place(struct span key)
{
    static const char *const keys[] = {"cpu",  "core",  "socket",  "die",
                                       "node", "cache", "cluster", "thread"};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (span_is(key, keys[i]))
            return true;
    return false;
}

static bool set_member(struct span key, struct span value, struct line *line)
{
    struct numeral number;

    if (span_is(key, "event")) {
        line->event = value;
    } else if (span_is(key, "unit")) {
        line->unit = value;
    } else if (span_is(key, "event-runtime") || span_is(key, "pcnt-running")) {
        if (!numeral_parse(value.text, value.length, '.', &number))
            return false;
        if (*key.text == 'e')
            line->running_ns = number.count;
        else
            line->coverage = number.value;
    } else if (span_is(key, "interval") || span_is(key, "timestamp")) {
        line->time = value;
    } else if (span_is(key, "metric-unit")) {
        line->comment = value;
    } else if (span_is(key, "cgroup")) {
        line->cgroup = value;
    } else if (span_is(key, "variance")) {
        line->is_mean = true;
    } else if (names_place(key)) {
        line->place = value;
    }
    return true;
}

enum line_kind parse_json(const char *text, struct line *line)
{
    const char *at = text + strspn(text, " \t["), *quote;
    struct span key, value, count = {0};

    *line = (struct line){.coverage = 100};
    if (*at != '{' || !(strstr(at, "\"counter-value\"") || strstr(at, "\"metric-value\"") ||
                        strstr(at, "\"interval\"")))
        return LINE_OTHER;
    while ((quote = strchr(at, '"'))) {
        if (!(at = take_member(quote, &key, &value)) || !set_member(key, value, line))
            return LINE_BROKEN;
        if (span_is(key, "counter-value"))
            count = value;
    }
    if (!count.text)
        return LINE_METRIC;
    /* perf 6.1 leaves the object open where it has no metric to print. */
    if (!line->event.length || (!strchr(at, '}') && !strstr(text, "\"pcnt-running\"")))
        return LINE_BROKEN;
    return parse_value(count, '.', line) ? LINE_COUNT : LINE_BROKEN;
}
