/* Finding the files of a capture or a database. */
#ifndef LIB_FORMATS_FOLDER_H
#define LIB_FORMATS_FOLDER_H

#include "lib/support/arena.h"
#include "lib/support/array.h"

enum { FOLDER_ENTRY_LIMIT = 1000000 };

struct file_list {
    ARRAY_OF(const char *) paths;
    struct arena arena;
    size_t visited;
};

/* Appends the regular files whose names fit `pattern` (a shell's, in any case, with or without a
 * further ".gz"), in natural order, from `path` and `depth` levels of folders below it. Hidden
 * entries are left out. A `path` that is a file is itself tested. */
int folder_find(struct file_list *list, const char *path, const char *pattern, unsigned depth,
                struct pmux_error *error);

void file_list_free(struct file_list *list);

bool is_folder(const char *path);

/* What follows the last slash. */
const char *base_name(const char *path);

#endif
