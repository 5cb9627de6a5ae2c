/* The lines of a text file that may be gzipped, or have a byte order mark, CRLF or CR. */
#ifndef LIB_FORMATS_LINES_H
#define LIB_FORMATS_LINES_H

#include "lib/formats/input.h"

#include <stdbool.h>

enum { LINE_LIMIT = 16 << 20 };

struct lines {
    char *text; /* without its ending; the caller may change it, until the next line is read */
    size_t length;
    size_t number; /* from 1 */

    struct input input;
    char *window;
    size_t start, end, capacity;
    bool ends_in_cr; /* as a Mac's spreadsheets save it */
};

/* `path` must outlive the reader. */
int lines_open(struct lines *lines, const char *path, struct pmux_error *error);

/* 1 for a line, 0 at the end, or a negative errno. */
int lines_next(struct lines *lines, struct pmux_error *error);

/* Writes "path:line: message", and returns -EINVAL. */
int lines_fail(const struct lines *lines, struct pmux_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Accepts a zeroed reader, or one that failed to open. */
void lines_close(struct lines *lines);

/* Cuts the blanks off both ends, in place. */
char *trim(char *text);

/* Undoes, in place, what a spreadsheet does to a line that is no table row: the empty cells after
 * it, and the quotes around it. Returns the new length. */
size_t unwrap_cell(char *text, size_t length);

#endif
