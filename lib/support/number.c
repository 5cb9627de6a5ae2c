#include "lib/support/number.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS = 12 };

/* The C locale is a static object, so this neither allocates nor fails. */
static locale_t c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Fills all `width` places. Reports print millions of numbers, so it takes two digits a step. */
static void print_digits(char *text, size_t width, uint64_t value)
{
    static const char pairs[] = "0001020304050607080910111213141516171819202122232425262728293031"
                                "3233343536373839404142434445464748495051525354555657585960616263"
                                "6465666768697071727374757677787980818283848586878889909192939495"
                                "96979899";

    for (; width >= 2; width -= 2, value /= 100)
        memcpy(text + width - 2, pairs + value % 100 * 2, 2);
    if (width)
        text[0] = (char)('0' + value % 10);
}

static uint64_t power_of_ten(size_t exponent)
{
    static const uint64_t low[] = {1,      10,      100,      1000,      10000,
                                   100000, 1000000, 10000000, 100000000, 1000000000};

    return exponent < 10 ? low[exponent] : low[exponent - 10] * 10000000000u;
}

static size_t digit_count(uint64_t value)
{
    size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;

    return guess + ((value | 1) >= power_of_ten(guess));
}

size_t number_print_u64(char text[NUMBER_SIZE], uint64_t value)
{
    size_t width = digit_count(value);

    print_digits(text, width, value);
    return width;
}

static size_t print_with_exponent(char text[NUMBER_SIZE], double value)
{
    locale_t before = uselocale(c_locale());
    int length = snprintf(text, NUMBER_SIZE, "%.*g", DIGITS, value);

    uselocale(before);
    return (size_t)length;
}

size_t number_print(char text[NUMBER_SIZE], double value)
{
    double size = fabs(value);
    size_t length = value < 0, decimals, width;
    uint64_t whole, fraction;

    if (!(size < 0x1p63) || (size < 1e-4 && size != 0))
        return print_with_exponent(text, value);
    whole = (uint64_t)size;
    width = digit_count(whole);
    if (whole)
        decimals = width < DIGITS ? DIGITS - width : 0;
    else
        decimals = (size_t)DIGITS + (size < 0.1) + (size < 0.01) + (size < 0.001);
    fraction = (uint64_t)((size - (double)whole) * (double)power_of_ten(decimals) + 0.5);
    if (fraction >= power_of_ten(decimals)) {
        fraction = 0;
        width = digit_count(++whole);
    }
    text[0] = '-';
    print_digits(text + length, width, whole);
    length += width;
    if (!fraction)
        return length;
    text[length++] = '.';
    print_digits(text + length, decimals, fraction);
    for (length += decimals; text[length - 1] == '0';)
        length--;
    return length;
}

double number_scan(const char *text, char **end)
{
    return strtod_l(text, end, c_locale());
}

bool number_parse(const char *text, double *value)
{
    char *end;

    *value = number_scan(text, &end);
    return end != text && !*end && isfinite(*value);
}

bool number_parse_u64(const char *text, uint64_t *value)
{
    bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    char *end;

    errno = 0;
    *value = strtoull(text, &end, hexadecimal ? 16 : 10);
    return isdigit((unsigned char)text[0]) && !*end && !errno;
}
