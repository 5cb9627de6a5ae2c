#include "plugins/importers/perf_stat/line.h"

#include "lib/support/array.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

size_t span_count(struct span span, char character)
{
    size_t count = 0;

    for (size_t i = 0; i < span.length; i++)
        count += span.text[i] == character;
    return count;
}

bool span_is_digits(struct span span)
{
    for (size_t i = 0; i < span.length; i++)
        if (!is_digit(span.text[i]))
            return false;
    return span.length > 0;
}

bool parse_value(struct span text, char decimal, struct line *line)
{
    if (text.length && (is_digit(*text.text) || *text.text == '-')) {
        line->outcome = COUNTED;
        if (!numeral_parse(text.text, text.length, decimal, &line->value))
            return false;
        line->has_decimals =
            !decimal && line->value.decimal && span_count(text, line->value.decimal);
        line->is_rounded = !line->value.whole && (span_count(text, 'E') || span_count(text, 'e'));
        line->has_decimals &= !line->is_rounded;
        return true;
    }
    line->outcome = span_is(text, "<not supported>") ? NOT_SUPPORTED : NOT_COUNTED;
    return line->outcome == NOT_SUPPORTED || span_is(text, "<not counted>");
}

bool parse_seconds(struct span text, uint64_t *nanoseconds)
{
    struct numeral seconds;

    if (!numeral_parse(text.text, text.length, span_count(text, ',') ? ',' : '.', &seconds) ||
        seconds.value < 0 || seconds.value > 9e9)
        return false;
    *nanoseconds = (uint64_t)llround(seconds.value * 1e9);
    return true;
}

bool is_figure(struct span text)
{
    struct numeral number;

    if (text.length && text.text[text.length - 1] == '%')
        text.length--;
    return span_is(text, "nan") || span_is(text, "-nan") || span_is(text, "inf") ||
           numeral_parse(text.text, text.length, '.', &number);
}

bool parse_heading(struct span text, struct line *line)
{
    const char *at = text.text, *end = at + text.length;

    while (end > at && end[-1] == ' ')
        end--;
    while (at < end && (isalpha((unsigned char)*at) || (at > text.text && is_digit(*at))))
        at++;
    if (at == end)
        return at > text.text && isupper((unsigned char)*text.text);
    at += *at == ' ';
    if (end - at < 3 || *at != '(' || end[-1] != ')')
        return false;
    line->pmu = span_between(at + 1, end - 1);
    return true;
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

bool looks_like_event(struct span word)
{
    size_t mark = strcspn(word.text, "_./:-");

    if (span_count(word, '/') % 2 || !isalnum((unsigned char)*word.text))
        return false;
    return mark + 1 < word.length || is_plain_event(word);
}

bool is_aggregate(struct span text)
{
    if (text.length < 2 || (text.text[0] != 'S' && text.text[0] != 'N') || !is_digit(text.text[1]))
        return false;
    for (size_t i = 2; i < text.length; i++)
        if (!is_digit(text.text[i]) && !strchr("-CDILS", text.text[i]))
            return false;
    return true;
}

bool is_place(struct span text)
{
    size_t stem = text.length;

    while (stem && is_digit(text.text[stem - 1]))
        stem--;
    if (stem == text.length || stem == 0)
        return false;
    return (stem > 1 && text.text[stem - 1] == '-') || is_aggregate(text) ||
           (stem == 3 && !strncasecmp(text.text, "CPU", 3));
}

bool is_thread(struct span place)
{
    return span_count(place, '-') && !is_aggregate(place);
}

struct span metric_in_comment(struct span comment)
{
    if (!comment.length)
        return comment;

    const char *start = comment.text, *end = start + comment.length;

    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;

    const char *word = end;
    while (word > start && (isalnum((unsigned char)word[-1]) || word[-1] == '_'))
        word--;

    struct span name = span_between(word, end);
    bool alone = word == start, after_unit = word - start > 2 && !memcmp(word - 2, "  ", 2);
    bool after_percent = word - start == 2 && *start == '%';
    if (!name.length || (!alone && word[-1] != ' ') || span_is(name, "GHz") || span_is_digits(name))
        return (struct span){0};
    return alone || after_unit || after_percent || span_count(name, '_') ? name : (struct span){0};
}
