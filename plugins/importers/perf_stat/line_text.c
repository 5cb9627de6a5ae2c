/* [time] [place [cpus]] value [unit] event [[pmu]] [cgroup] [# comment] [( +- 1% )] [(50.00%)] */
#include "plugins/importers/perf_stat/line.h"

#include "lib/support/array.h"

#include <ctype.h>

enum { WORD_LIMIT = 4, THREAD_WORD_LIMIT = 4 };

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static struct span take_word(const char **at)
{
    struct span word = {*at, strcspn(*at, " \t")};

    *at = skip_blanks(word.text + word.length);
    return word;
}

/* Some locales put plain spaces between thousands. */
static struct span take_value(const char **at)
{
    const char *start = *at, *end = start + strcspn(start, *start == '<' ? ">" : " \t");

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

static enum line_kind parse_time(const char *at, struct line *line)
{
    static const char *const names[][2] = {
        {"time elapsed", "duration_time"}, {"user", "user_time"}, {"sys", "system_time"}};
    struct span seconds = take_word(&at);

    if (!strncmp(at, "+- ", 3)) {
        take_word(&at);
        take_word(&at);
    }
    if (!span_is(take_word(&at), "seconds") || !parse_seconds(seconds, &line->value.count))
        return LINE_OTHER;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strncmp(at, names[i][0], strlen(names[i][0])) != 0)
            continue;
        line->event = (struct span){names[i][1], strlen(names[i][1])};
        line->unit = (struct span){"ns", 2};
        line->value.value = (double)line->value.count;
        line->value.whole = true;
        return LINE_TIME;
    }
    return LINE_OTHER;
}

/* A thread's name can hold spaces, or start with a digit. */
static void take_place(const char **at, struct line *line)
{
    const char *next = *at;

    for (int i = 0; i < THREAD_WORD_LIMIT && *next && *next != '#' && *next != '<'; i++) {
        struct span word = take_word(&next);

        if (is_place(word) && (is_digit(*next) || *next == '<' || *next == '#')) {
            line->place = span_between(*at, word.text + word.length);
            *at = next;
            break;
        }
    }
    next = *at;
    if (is_aggregate(line->place) && span_is_digits(take_word(&next)) &&
        (is_digit(*next) || *next == '<' || *next == '#'))
        *at = next;
}

static void parse_remarks(const char *at, struct line *line)
{
    if (*at == '#') {
        at = skip_blanks(at + 1);

        struct span number = take_word(&at);
        if (number.length && number.text[number.length - 1] != '%')
            line->comment = (struct span){at, strcspn(at, "#(")};
    }
    while ((at = strpbrk(at, "(["))) {
        struct numeral percent;

        at = skip_blanks(at + 1);

        size_t length = strspn(at, "0123456789.,");
        line->is_mean |= !strncmp(at, "+-", 2);
        if (at[length] == '%' && numeral_parse(at, length, '\0', &percent))
            line->coverage = percent.value;
    }
}

static bool is_plain_event(struct span word)
{
    static const char *const names[] = {"cycles", "instructions", "branches", "faults",
                                        "cs",     "migrations",   "slots"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(word, names[i]))
            return true;
    return word.length > 1 && *word.text == 'r' &&
           strspn(word.text + 1, "0123456789abcdefABCDEF") == word.length - 1 &&
           strcspn(word.text, "0123456789") < word.length;
}

/* Tells an event from a unit, and from a word of the program's own output. */
static bool looks_like_event(struct span word)
{
    size_t mark = strcspn(word.text, "_./:-");

    if (span_count(word, '/') % 2 || !isalnum((unsigned char)*word.text))
        return false;
    return mark + 1 < word.length || is_plain_event(word);
}

static bool take_names(const char **at, bool trusted, struct line *line)
{
    struct span words[WORD_LIMIT];
    size_t count = 0, next = 0;

    while (**at && **at != '#' && **at != '(' &&
           !(**at == '[' && !isalpha((unsigned char)(*at)[1]))) {
        if (count == WORD_LIMIT)
            return false;
        words[count++] = take_word(at);
    }
    if (count > 1 && !looks_like_event(words[0]) && *words[1].text != '[' && *words[1].text != '/')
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
    if (next < count || !isalnum((unsigned char)*line->event.text) || span_is_digits(line->event))
        return false;
    return trusted || **at == '#' || looks_like_event(line->event);
}

enum line_kind parse_text(const char *text, bool titled, struct line *line)
{
    const char *at = skip_blanks(text), *after = at;

    *line = (struct line){.coverage = 100};
    if (is_digit(*at) && parse_time(at, line) == LINE_TIME)
        return LINE_TIME;

    struct span first = take_word(&after);
    if (is_timestamp(first) && *after != '(') {
        line->time = first;
        at = after;
    }
    take_place(&at, line);
    if (*at == '#') {
        parse_remarks(at, line);
        return at == text ? LINE_OTHER : LINE_METRIC;
    }
    if (!parse_value(take_value(&at), '\0', line) ||
        !take_names(&at, titled || line->time.length, line))
        return line->time.length ? LINE_BROKEN : LINE_OTHER;
    parse_remarks(at, line);
    return LINE_COUNT;
}
