#include "backends/perf_event/threads.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int compare_ids(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int proc_list_ids(const char *folder, id_array *ids)
{
    DIR *directory = opendir(folder);
    struct dirent *entry;
    int result = 0;

    ids->count = 0;
    if (!directory)
        return -errno;
    while (!result && (entry = readdir(directory))) {
        int id = (int)strtol(entry->d_name, NULL, 10);

        if (id > 0 && !ARRAY_PUSH(*ids, id))
            result = -ENOMEM;
    }
    closedir(directory);
    if (ids->count)
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    return result;
}

int proc_list_threads(int pid, id_array *threads)
{
    char folder[32];
    int result;

    snprintf(folder, sizeof folder, "/proc/%d/task", pid);
    result = proc_list_ids(folder, threads);
    return result == -ENOENT || (!result && !threads->count) ? -ESRCH : result;
}
