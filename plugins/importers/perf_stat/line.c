#include "plugins/importers/perf_stat/line.h"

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
    if (text.length && is_digit(*text.text)) {
        line->outcome = COUNTED;
        return numeral_parse(text.text, text.length, decimal, &line->value);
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
    return text.text[stem - 1] == '-' || is_aggregate(text) ||
           (stem == 3 && !strncasecmp(text.text, "CPU", 3));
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
