/* Finding files by their content. A `path` that is a file is tested whatever its name. */
#ifndef LIB_AMD_CAPTURE_SELECT_H
#define LIB_AMD_CAPTURE_SELECT_H

#include "lib/formats/folder.h"

typedef bool file_test(const char *path);

/* As folder_find, into an empty list, but only the files that pass the test. */
int folder_select(struct file_list *files, const char *path, const char *pattern, unsigned depth,
                  file_test *test, struct pmux_error *error);

/* For probes: whether there is such a file. */
bool folder_holds(const char *path, const char *pattern, unsigned depth, file_test *test);

#endif
