#include "lib/formats/numeral.h"

#include "lib/support/array.h"
#include "lib/support/number.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_LIMIT = 400, EXACT_DIGITS = 15, SAFE_DIGITS = 19 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* The length of a mark that can only group digits: a space or an apostrophe, plain or not. */
static size_t spacer_length(const char *text, const char *end)
{
    static const char *const spacers[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};

    for (size_t i = 0; i < COUNT_OF(spacers); i++) {
        size_t length = strlen(spacers[i]);

        if (length <= (size_t)(end - text) && !memcmp(text, spacers[i], length))
            return length;
    }
    return 0;
}

/* Returns the decimal mark's place, or `end` if there is none. */
static const char *find_decimal(const char *text, const char *end, bool has_exponent, char decimal,
                                struct numeral *numeral)
{
    const char *last = end;

    for (const char *at = text; at < end; at++)
        if (*at == '.' || *at == ',')
            last = at;
    if (last == end)
        return end;
    if (memchr(text, *last, (size_t)(last - text))) {
        numeral->decimal = *last == '.' ? ',' : '.';
        return end;
    }
    numeral->ambiguous =
        !has_exponent && end - last == 4 && last > text && last - text <= 3 && *text != '0';
    if (numeral->ambiguous)
        return *last == decimal ? last : end;
    numeral->decimal = *last;
    return last;
}

/* Copies the digits before the decimal mark. Groups have 2 to 4 digits, the last at least 3. */
static char *copy_integer(char *out, const char *text, const char *end)
{
    size_t run = 0;
    bool grouped = false;

    while (text < end) {
        if (is_digit(*text)) {
            *out++ = *text++;
            run++;
            continue;
        }

        size_t mark = *text == '.' || *text == ',' ? 1 : spacer_length(text, end);
        if (!mark || run < (grouped ? 2u : 1u) || run > 4)
            return NULL;
        text += mark;
        grouped = true;
        run = 0;
    }
    return grouped && (run < 3 || run > 4) ? NULL : out;
}

static bool parse_any(const char *text, size_t length, char decimal, struct numeral *numeral)
{
    char plain[DIGIT_LIMIT + 2], *out = plain;
    const char *end = text + length, *exponent = text;
    bool negative = *text == '-';

    if (negative || *text == '+')
        text++;
    while (exponent < end && *exponent != 'e' && *exponent != 'E')
        exponent++;

    const char *mark = find_decimal(text, exponent, exponent < end, decimal, numeral);
    if (!(out = copy_integer(out, text, mark)))
        return false;
    *out = '\0';
    numeral->whole = !negative && exponent == end && number_parse_u64(plain, &numeral->count);
    *out++ = '.';
    for (const char *at = mark + 1; at < exponent; at++) {
        numeral->whole &= *at == '0';
        *out++ = *at;
    }
    memcpy(out, exponent, (size_t)(end - exponent));
    out[end - exponent] = '\0';
    if (!number_parse(plain, &numeral->value))
        return false;
    /* "1.024E+03" has all of its digits, and "1.02E+03" has not. */
    if (!negative && exponent < end && mark < exponent && numeral->value < 0x1p53 &&
        strtol(out + 1, NULL, 10) < exponent - mark) {
        numeral->count = (uint64_t)numeral->value;
        numeral->whole = (double)numeral->count == numeral->value;
    }
    numeral->value = negative ? -numeral->value : numeral->value;
    return true;
}

static bool parse_grouped(const char *text, size_t length, uint64_t integer,
                          struct numeral *numeral)
{
    for (size_t i = 0; i < length; i++) {
        if (i % 4 ? !is_digit(text[i]) : text[i] != ',')
            return false;
        if (i % 4)
            integer = integer * 10 + (uint64_t)(text[i] - '0');
    }
    *numeral =
        (struct numeral){.value = (double)integer, .count = integer, .whole = true, .decimal = '.'};
    return length % 4 == 0;
}

/* Digits with at most one point, which is nearly every number. */
static bool parse_plain(const char *text, size_t length, char decimal, struct numeral *numeral)
{
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t integer = 0;
    size_t at = 0;

    for (; at < length && at < SAFE_DIGITS && is_digit(text[at]); at++)
        integer = integer * 10 + (uint64_t)(text[at] - '0');
    /* "1,234,567", as perf prints counts. One comma alone could mark decimals. */
    if (at && at <= 3 && length >= at + 8 && length <= SAFE_DIGITS && text[at] == ',')
        return parse_grouped(text + at, length - at, integer, numeral);
    if (at == length) {
        *numeral = (struct numeral){.value = (double)integer, .count = integer, .whole = true};
        return true;
    }
    if (at == 0 || text[at] != '.' || decimal != '.')
        return false;

    size_t point = at, places = length - point - 1;
    for (at = length; at > point + 1 && text[at - 1] == '0';)
        at--;
    if (at > point + 1 && at > EXACT_DIGITS + 1)
        return false;

    uint64_t digits = integer;
    for (size_t i = point + 1; i < at; i++) {
        if (!is_digit(text[i]))
            return false;
        digits = digits * 10 + (uint64_t)(text[i] - '0');
    }

    bool ambiguous = places == 3 && point <= 3 && *text != '0';
    *numeral = (struct numeral){.value = (double)digits / powers[at - point - 1],
                                .count = integer,
                                .whole = at == point + 1,
                                .ambiguous = ambiguous,
                                .decimal = ambiguous ? '\0' : '.'};
    return true;
}

bool numeral_parse(const char *text, size_t length, char decimal, struct numeral *numeral)
{
    if (length == 0 || length > DIGIT_LIMIT)
        return false;
    if (parse_plain(text, length, decimal, numeral))
        return true;
    *numeral = (struct numeral){0};
    return parse_any(text, length, decimal, numeral);
}
