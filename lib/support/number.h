/* Numbers as text, whatever the locale of the program that pmux runs in. */
#ifndef LIB_SUPPORT_NUMBER_H
#define LIB_SUPPORT_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NUMBER_SIZE = 32 };

/* These write no NUL, and return the length. A double must be finite. It gets 12 significant
 * digits, or all the digits of a whole number below 2^63. */
size_t number_print_u64(char text[NUMBER_SIZE], uint64_t value);
size_t number_print(char text[NUMBER_SIZE], double value);

/* strtod in the C locale. */
double number_scan(const char *text, char **end);

/* The whole text must be one finite number. The integer is decimal, or hexadecimal after 0x. */
bool number_parse(const char *text, double *value);
bool number_parse_u64(const char *text, uint64_t *value);

#endif
