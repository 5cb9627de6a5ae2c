/* The bytes of a file that may be gzipped. */
#ifndef LIB_FORMATS_INPUT_H
#define LIB_FORMATS_INPUT_H

#include "lib/support/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* Past the allowance, a file may not unpack to more than this many times its size. */
enum { INPUT_EXPANSION_LIMIT = 500, INPUT_EXPANSION_ALLOWANCE = 64 << 20 };

struct input {
    const char *path; /* borrowed */
    struct gzFile_s *file;
    uint64_t offset;
};

int input_open(struct input *input, const char *path, struct pmux_error *error);

/* The number of bytes read, 0 at the end, or a negative errno. A byte order mark is left out. */
ssize_t input_read(struct input *input, char *buffer, size_t size, struct pmux_error *error);

/* After a failure of input_read: whether the gzip data only ended too soon. */
bool input_is_cut(const struct input *input);

/* input_read refuses such a file, and says how to convert it. */
bool starts_as_utf16(const char *text);

/* Accepts a zeroed or closed input. */
void input_close(struct input *input);

/* For probes: the start of a regular file, ended by a NUL. Returns its length, which is 0 for a
 * folder or whatever cannot be read. */
size_t input_head(const char *path, char *buffer, size_t size);

#endif
