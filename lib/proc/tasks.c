#include "lib/proc/tasks.h"

#include "lib/support/buffer.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHILDREN_LIMIT = 1 << 24 };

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

        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9' && !ARRAY_PUSH(*ids, id))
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

int proc_name_thread(int pid, int tid, char name[THREAD_NAME_SIZE])
{
    struct buffer text = {0};
    struct pmux_error error;
    char path[64];
    int rc;

    snprintf(path, sizeof path, "/proc/%d/task/%d/comm", pid, tid);
    if ((rc = buffer_read_file(&text, path, THREAD_NAME_SIZE, &error)) == 0)
        snprintf(name, THREAD_NAME_SIZE, "%.*s", (int)strcspn(buffer_text(&text), "\n"),
                 buffer_text(&text));
    buffer_free(&text);
    return rc;
}

int proc_add_children(int pid, const id_array *threads, id_array *children)
{
    struct buffer text = {0};
    struct pmux_error error;
    char path[64], *at;
    int rc = 0, child;

    for (size_t i = 0; i < threads->count && (rc == 0 || rc == -ENOENT || rc == -ESRCH); i++) {
        snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, threads->items[i]);
        text.length = 0;
        rc = buffer_read_file(&text, path, CHILDREN_LIMIT, &error);
        for (at = (char *)buffer_text(&text); rc == 0 && (child = (int)strtol(at, &at, 10)) > 0;)
            rc = ARRAY_PUSH(*children, child) ? 0 : -ENOMEM;
    }
    buffer_free(&text);
    return rc == -ENOENT || rc == -ESRCH ? 0 : rc;
}

bool ids_have(const id_array *ids, int id)
{
    FOR_EACH (other, *ids)
        if (*other == id)
            return true;
    return false;
}

bool ids_have_newcomer(const id_array *before, const id_array *after)
{
    size_t at = 0;

    FOR_EACH (id, *after) {
        while (at < before->count && before->items[at] < *id)
            at++;
        if (at == before->count || before->items[at] != *id)
            return true;
    }
    return false;
}

/* "BEGIN-END MODE OFFSET DEVICE INODE PATH". */
bool proc_parse_mapping(char *line, struct pmux_record *record)
{
    char *at;

    record->address = strtoull(line, &at, 16);
    if (*at != '-')
        return false;
    record->bytes = strtoull(at + 1, &at, 16) - record->address;
    if (strlen(at) < 6 || at[3] != 'x')
        return false;
    record->offset = strtoull(at + 5, &at, 16);
    at += strspn(at, " ");
    record->id = strtoull(at + strcspn(at, " "), &at, 10);
    at += strspn(at, " ");
    at[strcspn(at, "\n")] = '\0';
    record->name = *at ? at : "//anon";
    return true;
}
