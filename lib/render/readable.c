#include "lib/render/readable.h"

#include "lib/support/array.h"
#include "lib/support/name.h"

#include <string.h>

static char *put_grouped(char *at, uint64_t count)
{
    char digits[NUMBER_SIZE];
    size_t length = number_print_u64(digits, count);

    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return at;
}

static char *put_fixed(char *at, double size, unsigned decimals)
{
    uint64_t scale = 1, scaled;
    char digits[NUMBER_SIZE];

    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;
    scaled = (uint64_t)(size * (double)scale + 0.5);
    at = put_grouped(at, scaled / scale);
    if (!decimals)
        return at;
    number_print_u64(digits, scale + scaled % scale);
    digits[0] = '.';
    return mempcpy(at, digits, decimals + 1);
}

static char *put_significant(char *at, double size)
{
    unsigned decimals = 0;
    int exponent = 0;

    if (size == 0 || (size >= 1e-3 && size < 1e15)) {
        for (double scaled = size; scaled > 0 && scaled < 999.95; scaled *= 10)
            decimals++;
        return put_fixed(at, size, decimals);
    }
    for (; size >= 9.9995; size /= 10)
        exponent++;
    for (; size < 0.99995; size *= 10)
        exponent--;
    at = put_fixed(at, size, 3);
    return at + sprintf(at, "e%d", exponent);
}

/* Units that are written with a prefix, in steps of 1,000. */
static const struct scale {
    const char *unit, *steps[6];
} scales[] = {{"ns", {" ns", " us", " ms", " s"}},
              {"bytes", {" B", " kB", " MB", " GB", " TB"}},
              {"bytes/s", {" B/s", " kB/s", " MB/s", " GB/s", " TB/s"}},
              {"FLOP/s", {" FLOP/s", " kFLOP/s", " MFLOP/s", " GFLOP/s", " TFLOP/s"}}};

static const struct scale *scale_of(const char *unit)
{
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        if (strcmp(unit, scales[i].unit) == 0)
            return &scales[i];
    return NULL;
}

static char *put_scaled(char *at, double size, const struct scale *scale)
{
    size_t step = 0;

    for (; size >= 999.95 && scale->steps[step + 1]; size /= 1000)
        step++;
    at = step == 0 && size >= 1 ? put_fixed(at, size, 0) : put_significant(at, size);
    return stpcpy(at, scale->steps[step]);
}

static void put_number(char *at, double value, const char *unit)
{
    double size = fabs(value);

    if (!isfinite(value) || value < 0)
        *at++ = '-';
    if (!isfinite(value))
        return;
    if (strcmp(unit, "%") == 0)
        *(size < 1e15 ? put_fixed(at, size, 1) : put_significant(at, size)) = '%';
    else if (scale_of(unit))
        put_scaled(at, size, scale_of(unit));
    else if (size < 1e15 && size == (double)(uint64_t)size)
        put_grouped(at, (uint64_t)size);
    else
        put_significant(at, size);
}

struct readable readable_count(uint64_t count)
{
    struct readable result = {""};

    put_grouped(result.text, count);
    return result;
}

struct readable readable_number(double value, const char *unit)
{
    struct readable result = {""};

    put_number(result.text, value, or_empty(unit));
    return result;
}

struct readable readable_cell(const struct pmux_cell *cell, const char *unit)
{
    struct readable result = {""};
    char *at = result.text;

    unit = or_empty(unit);
    if (!cell_has_value(cell))
        return (struct readable){"-"};
    if (cell->status != PMUX_MEASURED)
        *at++ = cell->status == PMUX_ESTIMATED ? '~' : '?';
    if (cell->flags & PMUX_CELL_WHOLE && readable_unit(unit) == unit)
        put_grouped(at, cell->count);
    else
        put_number(at, cell->value, unit);
    return result;
}

const char *readable_unit(const char *unit)
{
    return !unit || strcmp(unit, "%") == 0 || scale_of(unit) ? "" : unit;
}
