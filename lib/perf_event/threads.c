#include "lib/perf_event/threads.h"

#include "lib/support/buffer.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* More than the part of an exec that lies between enabling events and taking them away. */
enum { EXEC_NS = 5000000, STATUS_LIMIT = 1 << 20 };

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

/* Root's child may well change its ids by itself, but then changes the real one too. */
static bool has_gained_id(const char *status, const char *key, unsigned long own)
{
    const char *line = strstr(status, key);
    unsigned long real, saved;
    char *rest;

    if (!line)
        return false;
    real = strtoul(line + strlen(key), &rest, 10);
    strtoul(rest, &rest, 10);
    saved = strtoul(rest, NULL, 10);
    return saved != own && (saved != real || geteuid() != 0);
}

bool proc_escaped_at_exec(int pid, uint64_t counted_ns)
{
    struct buffer status = {0};
    struct pmux_error error;
    char path[32];
    bool has_escaped;

    if (counted_ns > EXEC_NS)
        return false;
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    has_escaped = buffer_read_file(&status, path, STATUS_LIMIT, &error) == 0 &&
                  (has_gained_id(buffer_text(&status), "\nUid:", geteuid()) ||
                   has_gained_id(buffer_text(&status), "\nGid:", getegid()));
    buffer_free(&status);
    return has_escaped;
}
