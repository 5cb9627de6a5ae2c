#include "plugins/importers/torch/cursor.h"

#include "lib/gpu_trace/trace.h"
#include "lib/support/number.h"

#include <math.h>

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool fault(struct cursor *cursor, const char *what)
{
    if (!cursor->fault)
        cursor->fault = what;
    return false;
}

static inline bool take(struct cursor *cursor, char character, const char *otherwise)
{
    if (cursor->fault || cursor_peek(cursor) != character)
        return fault(cursor, otherwise);
    cursor->at++;
    return true;
}

void cursor_enter(struct cursor *cursor, char opening)
{
    take(cursor, opening, opening == '{' ? "expected '{'" : "expected '['");
}

static inline struct token take_string(struct cursor *cursor)
{
    const char *first = cursor->at;

    for (const char *quote = first; (quote = memchr(quote, '"', (size_t)(cursor->end - quote)));
         quote++) {
        const char *escapes = quote;

        while (escapes > first && escapes[-1] == '\\')
            escapes--;
        if ((quote - escapes) % 2 == 0) {
            cursor->at = quote + 1;
            return (struct token){first, (size_t)(quote - first)};
        }
    }
    cursor->at = cursor->end;
    fault(cursor, "a string does not end");
    return (struct token){0};
}

static inline bool has_next(struct cursor *cursor, size_t index, char closing)
{
    if (cursor->fault)
        return false;
    if (cursor_peek(cursor) == closing) {
        cursor->at++;
        return false;
    }
    return !index ||
           take(cursor, ',', closing == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
}

bool cursor_member(struct cursor *cursor, size_t index, struct token *key)
{
    if (!has_next(cursor, index, '}') || !take(cursor, '"', "expected a key in quotes"))
        return false;
    *key = take_string(cursor);
    return take(cursor, ':', "expected ':'");
}

bool cursor_element(struct cursor *cursor, size_t index)
{
    return has_next(cursor, index, ']');
}

/* Numbers and words, among them the inf and nan that the profiler writes for rates. */
static inline bool is_in_word(char character)
{
    return is_digit(character) || character == '.' || character == '-' || character == '+' ||
           ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

static struct token take_value(struct cursor *cursor, unsigned depth);

static void skip_members(struct cursor *cursor, unsigned depth)
{
    bool is_object = *cursor->at == '{';
    struct token key;

    if (depth == CURSOR_DEPTH_LIMIT) {
        fault(cursor, "values nest more than 256 deep");
        return;
    }
    cursor->at++;
    for (size_t i = 0; is_object ? cursor_member(cursor, i, &key) : cursor_element(cursor, i); i++)
        take_value(cursor, depth + 1);
}

static struct token take_value(struct cursor *cursor, unsigned depth)
{
    char kind = cursor_peek(cursor);
    const char *first = cursor->at, *at = first;

    if (cursor->fault)
        return (struct token){0};
    if (kind == '"') {
        cursor->at++;
        return take_string(cursor);
    }
    if (kind == '{' || kind == '[') {
        skip_members(cursor, depth);
    } else {
        while (is_in_word(*at))
            at++;
        cursor->at = at;
        if (at == first || at == cursor->end)
            fault(cursor, "expected a value");
    }
    return (struct token){first, (size_t)(cursor->at - first)};
}

struct token cursor_value(struct cursor *cursor)
{
    return take_value(cursor, 0);
}

bool token_number(struct token token, double *number)
{
    char *end;

    if (!token.length)
        return false;
    *number = number_scan(token.text, &end);
    return end == token.text + token.length && isfinite(*number);
}

bool token_count(struct token token, uint64_t *count)
{
    size_t first = token.length;
    double number;

    while (first && is_digit(token.text[first - 1]))
        first--;
    if (first && token.text[first - 1] != ' ') {
        if (!token_number(token, &number) || number < 0 || number >= 0x1p63)
            return false;
        *count = (uint64_t)number;
        return true;
    }
    if (first == token.length || token.length - first > 19)
        return false;
    for (*count = 0; first < token.length; first++)
        *count = *count * 10 + (uint64_t)(token.text[first] - '0');
    return true;
}

bool token_microseconds(struct token token, uint64_t *time_ns)
{
    uint64_t whole = 0, tenths_of_ns = 0;
    size_t at = 0;
    double number;

    for (; at < token.length && at < 16 && is_digit(token.text[at]); at++)
        whole = whole * 10 + (uint64_t)(token.text[at] - '0');
    if (at < token.length && token.text[at] == '.')
        for (uint64_t place = 1000; ++at < token.length && is_digit(token.text[at]); place /= 10)
            tenths_of_ns += place * (uint64_t)(token.text[at] - '0');
    if (at && at == token.length) {
        *time_ns = whole * 1000 + (tenths_of_ns + 5) / 10;
        return *time_ns <= TRACE_TIME_LIMIT_NS;
    }
    if (!token_number(token, &number) || number < 0 || number * 1000 > (double)TRACE_TIME_LIMIT_NS)
        return false;
    *time_ns = (uint64_t)number * 1000 + (uint64_t)((number - floor(number)) * 1000 + 0.5);
    return true;
}
