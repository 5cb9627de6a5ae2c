/* Numbers as people read them, whatever the locale. */
#ifndef LIB_RENDER_READABLE_H
#define LIB_RENDER_READABLE_H

#include "lib/render/table.h"

struct readable {
    char text[64];
};

/* "1,234,567" */
struct readable readable_count(uint64_t count);

/* Four significant digits, or whole from 1,000 up. The units %, ns, bytes, bytes/s and FLOP/s
 * become part of the text, as in "12.5%" and "1.250 ms". */
struct readable readable_number(double value, const char *unit);

/* "-" if it has no value. An estimate begins with '~', and a suspect value with '?'. */
struct readable readable_cell(const struct pmux_cell *cell, const char *unit);

/* The unit, unless the two calls above spell it. */
const char *readable_unit(const char *unit);

#endif
