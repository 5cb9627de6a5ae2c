#include "lib/amd_capture/select.h"

int folder_select(struct file_list *files, const char *path, const char *pattern, unsigned depth,
                  file_test *test, struct pmux_error *error)
{
    int rc = folder_find(files, path, is_folder(path) ? pattern : "*", depth, error);
    size_t count = 0;

    FOR_EACH (file, files->paths)
        if (test(*file))
            files->paths.items[count++] = *file;
    files->paths.count = count;
    return rc;
}

bool folder_holds(const char *path, const char *pattern, unsigned depth, file_test *test)
{
    struct file_list files = {0};
    struct pmux_error ignored;
    bool found = false;

    folder_find(&files, path, is_folder(path) ? pattern : "*", depth, &ignored);
    FOR_EACH (file, files.paths)
        found = found || test(*file);
    file_list_free(&files);
    return found;
}
