/* JSON files that may be gzipped, through Jansson, which nests at most 2,048 deep. */
#ifndef LIB_FORMATS_JSON_H
#define LIB_FORMATS_JSON_H

#include "lib/support/error.h"

#include <jansson.h>

enum { JSON_SIZE_LIMIT = 1 << 30 };

/* The caller ends *root with json_decref. `flags` are Jansson's, such as JSON_DECODE_INT_AS_REAL.
 * A syntax error gives file, line and column. */
int json_read_file(const char *path, size_t flags, json_t **root, struct pmux_error *error);

/* A member's text, or NULL if it is absent, empty or no string. */
const char *json_text(const json_t *object, const char *key);

#endif
