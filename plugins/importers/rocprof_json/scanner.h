/* Walks the outer levels of a JSON file, so that Jansson holds only one record at a time. A whole
 * trace would take it ten times the size of the file. */
#ifndef PLUGINS_IMPORTERS_ROCPROF_JSON_SCANNER_H
#define PLUGINS_IMPORTERS_ROCPROF_JSON_SCANNER_H

#include "lib/formats/input.h"
#include "lib/formats/json.h"
#include "lib/support/buffer.h"

enum { RECORD_SIZE_LIMIT = 64 << 20 };

struct scanner {
    struct input input;
    struct pmux_error *error;
    size_t line; /* from 1 */
    struct buffer value;
    const char *at, *end;
    char window[64 << 10];
};

/* It must take exactly one value from the scanner. `key` is NULL in an array. */
typedef int member_visitor(void *context, const char *key);

int scanner_open(struct scanner *scanner, const char *path, struct pmux_error *error);
void scanner_close(struct scanner *scanner);

/* Each of these three takes one value. The caller ends *value with json_decref. */
int scanner_enter(struct scanner *scanner, member_visitor *visit, void *context);
int scanner_load(struct scanner *scanner, size_t flags, json_t **value);
int scanner_skip(struct scanner *scanner);

/* Writes "path:line: message", and returns -EINVAL. */
int scanner_fail(const struct scanner *scanner, const char *message);

#endif
