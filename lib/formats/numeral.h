/* Numbers as any locale writes them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1'234.5 or 1,23,456. */
#ifndef LIB_FORMATS_NUMERAL_H
#define LIB_FORMATS_NUMERAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct numeral {
    double value;
    uint64_t count; /* if `whole` */
    bool whole;     /* `count` is exact: no digit is left out, and there is no sign or fraction */
    bool ambiguous; /* "1,234" or "1.234", which the caller's `decimal` decided */
    char decimal;   /* the decimal mark that the text proves to be in use, or 0 */
};

/* The whole text must be one finite number. Its one mark before three digits is a decimal mark if
 * it is `decimal`, and else groups thousands. */
bool numeral_parse(const char *text, size_t length, char decimal, struct numeral *numeral);

#endif
