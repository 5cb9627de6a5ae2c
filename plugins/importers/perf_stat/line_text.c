/* [time] [place [cpus]] value [unit] event [[pmu]] [cgroup] [# comment] [( +- 1% )] [(50.00%)] */
#include "plugins/importers/perf_stat/line.h"

#include "lib/support/array.h"

#include <ctype.h>

enum { WORD_LIMIT = 4, THREAD_WORD_LIMIT = 4 };

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static const char *skip_word(const char *text)
{
    while ((unsigned char)*text > ' ' || (*text && *text != ' ' && *text != '\t'))
        text++;
    return text;
}

struct span take_word(const char **at)
{
    struct span word = span_between(*at, skip_word(*at));

    *at = skip_blanks(word.text + word.length);
    return word;
}

/* Some locales put plain spaces between thousands. */
static struct span take_value(const char **at)
{
    const char *start = *at, *end = *start == '<' ? start + strcspn(start, ">") : skip_word(start);

    if (*end == '>')
        end++;
    while (end[0] == ' ' && is_digit(end[1]) && is_digit(end[2]) && is_digit(end[3]) &&
           strchr(" \t.,", end[4]))
        end += 1 + strcspn(end + 1, " \t");
    *at = skip_blanks(end);
    return span_between(start, end);
}

/* perf prints a time with nine decimals and a point in every locale. */
static bool is_timestamp(struct span word)
{
    return word.length > 10 && word.text[word.length - 10] == '.' &&
           strspn(word.text, "0123456789.") == word.length && span_count(word, '.') == 1;
}

static bool starts_value(const char *at)
{
    return is_digit(at[*at == '-']) || *at == '<';
}

/* "( +- 1.5% )", "(50.00%)", "[50.00%]" or "(scaled from 50.00%)". Returns what follows, or NULL.
 */
static const char *parse_bracket(const char *at, struct line *line)
{
    static const char scaled[] = "scaled from";
    char close = *at == '(' ? ')' : ']';
    struct numeral percent;

    at = skip_blanks(at + 1);

    bool is_spread = !strncmp(at, "+-", 2);
    if (is_spread || !strncmp(at, scaled, strlen(scaled)))
        at = skip_blanks(at + (is_spread ? 2 : strlen(scaled)));

    struct span number = {at, strcspn(at, "%)]")};
    const char *end = at[number.length] == '%' ? skip_blanks(at + number.length + 1) : "";
    if (*end != close || !is_figure(number))
        return NULL;
    if (is_spread)
        line->is_mean = true;
    else if (numeral_parse(number.text, number.length, '.', &percent))
        line->coverage = percent.value;
    return skip_blanks(end + 1);
}

/* "# 1.50 insn per cycle". A further number in it means that two lines ran together. */
static const char *parse_comment(const char *at, struct line *line)
{
    const char *next = at = skip_blanks(at + 1);
    struct span figure = take_value(&next);

    if (is_figure(figure))
        at = next;
    else if (starts_value(at))
        return NULL;
    else
        figure.length = 0;

    struct span comment = {at, strcspn(at, "#([")};
    while (at < comment.text + comment.length) {
        struct span word = take_word(&at);

        if (starts_value(word.text) && (is_figure(word) || span_is(word, "<not")))
            return NULL;
    }
    if (span_count(comment, ')') || span_count(comment, ']'))
        return NULL;
    if (!line->figure.length) {
        line->figure = figure;
        line->comment = comment;
    }
    return comment.text + comment.length;
}

static bool parse_remarks(const char *at, struct line *line)
{
    while (at && (*at == '#' || *at == '(' || *at == '['))
        at = *at == '#' ? parse_comment(at, line) : parse_bracket(at, line);
    return at && !*at;
}

static bool parse_time(const char *at, struct line *line)
{
    static const char *const names[][2] = {
        {"time elapsed", "duration_time"}, {"user", "user_time"}, {"sys", "system_time"}};
    struct span seconds = take_word(&at);

    if (!strncmp(at, "+- ", 3)) {
        take_word(&at);
        take_word(&at);
    }
    if (!span_is(take_word(&at), "seconds") || !parse_seconds(seconds, &line->value.count))
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i][0]);

        if (strncmp(at, names[i][0], length) != 0)
            continue;
        line->event = (struct span){names[i][1], strlen(names[i][1])};
        line->unit = (struct span){"ns", 2};
        line->value.value = (double)line->value.count;
        line->value.whole = true;
        return parse_remarks(skip_blanks(at + length + (at[length] == '.')), line);
    }
    return false;
}

/* A thread's name can hold spaces, or start with a digit. */
static void take_place(const char **at, struct line *line)
{
    const char *next = *at;

    for (int i = 0; i < THREAD_WORD_LIMIT && *next && *next != '#' && *next != '<'; i++) {
        struct span word = take_word(&next);

        if (is_place(word) &&
            (starts_value(next) || *next == '#' || (i == 0 && isupper((unsigned char)*next)))) {
            line->place = span_between(*at, word.text + word.length);
            *at = next;
            break;
        }
    }
    next = *at;
    if (is_aggregate(line->place) && span_is_digits(take_word(&next)) &&
        (!*next || starts_value(next) || *next == '#' || !strncmp(next, "Topdown", 7)))
        *at = next;
}

const char *parse_text_prefix(const char *text, struct line *line)
{
    const char *at = skip_blanks(text), *after = at;
    struct span first = take_word(&after);

    if (is_timestamp(first) && *after != '(' && strncmp(after, "second", 6) != 0) {
        line->time = first;
        at = after;
    }
    take_place(&at, line);
    return at;
}

static bool take_names(const char **at, bool trusted, struct line *line)
{
    static const char msec[] = "(msec)";
    struct span words[WORD_LIMIT];
    size_t count = 0, next = 0;

    while (**at && **at != '#' && (**at != '(' || !strncmp(*at, msec, strlen(msec))) &&
           !(**at == '[' && !isalpha((unsigned char)(*at)[1]))) {
        if (count == WORD_LIMIT)
            return false;
        words[count] = take_word(at);
        count += !span_is(words[count], msec);
    }
    if (count > 1 && !looks_like_event(words[0]) && isalpha((unsigned char)*words[0].text) &&
        *words[1].text != '[' && *words[1].text != '/')
        line->unit = words[next++];
    if (next == count)
        return false;
    line->event = words[next++];
    if (next < count && *words[next].text == '[' && words[next].length > 2) {
        line->pmu = (struct span){words[next].text + 1, words[next].length - 2};
        next++;
    }
    if (next < count)
        line->cgroup = words[next++];
    if (next < count || !isalnum((unsigned char)*line->event.text) ||
        (is_digit(*line->event.text) && is_figure(line->event)))
        return false;
    return trusted || **at == '#' || looks_like_event(line->event);
}

static enum line_kind parse_metric(const char *at, struct line *line)
{
    const char *mark = strchr(at, '#');

    if (!mark || (mark > at && !parse_heading(span_between(at, mark), line)) ||
        !parse_remarks(mark, line) || !line->figure.length)
        return LINE_OTHER;
    return mark > at ? LINE_HEADING : LINE_METRIC;
}

enum line_kind parse_text(const char *text, bool titled, struct line *line)
{
    const char *at = skip_blanks(text);

    *line = (struct line){.coverage = 100};
    if (is_digit(*at) && parse_time(at, line))
        return LINE_TIME;
    if (line->event.length || *text == '#')
        return LINE_OTHER;
    at = parse_text_prefix(at, line);

    enum line_kind kind = LINE_OTHER;
    if (!starts_value(at))
        kind = parse_metric(at, line);
    else if (parse_value(take_value(&at), '\0', line) &&
             take_names(&at, titled || line->time.length, line) && parse_remarks(at, line))
        kind = LINE_COUNT;
    return kind == LINE_OTHER && line->time.length ? LINE_BROKEN : kind;
}
