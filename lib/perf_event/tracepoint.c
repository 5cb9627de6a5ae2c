#include "lib/perf_event/syntax.h"

#include "lib/support/array.h"
#include "lib/support/number.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *perf_tracepoint_folder(const struct pmux_host *host, int *cause)
{
    static const char *const folders[] = {"/sys/kernel/tracing/events",
                                          "/sys/kernel/debug/tracing/events"};

    *cause = -ENOENT;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        int descriptor = host->open_file(host, folders[i]);

        if (descriptor >= 0) {
            close(descriptor);
            return folders[i];
        }
        /* debugfs is closed to users whether or not it holds tracefs. */
        if (i == 0 && descriptor == -EACCES)
            *cause = -EACCES;
    }
    return NULL;
}

static int read_id(const struct pmux_host *host, const char *folder, const char *name, uint64_t *id)
{
    const char *colon = strchr(name, ':');
    char path[PATH_MAX], text[NUMBER_SIZE];
    int length;

    snprintf(path, sizeof path, "%s/%.*s/%s/id", folder, (int)(colon - name), name, colon + 1);
    length = host->read_file(host, path, text, sizeof text);
    return length < 0 ? length : number_parse_u64(text, id) ? 0 : -ENOENT;
}

int perf_tracepoint_id(const struct pmux_host *host, const char *name, uint64_t *id,
                       struct pmux_error *error)
{
    const char *colon = strchr(name, ':'), *folder;
    char folded[NAME_LIMIT + 1];
    int result;

    if (!colon || colon == name || !colon[1] || strchr(colon + 1, ':') || strpbrk(name, "/.="))
        return -ENOENT;
    folder = perf_tracepoint_folder(host, &result);
    if (!folder && result == -ENOENT)
        return fail(error, -ENODEV, "tracefs is not mounted; run: " PERF_TRACEFS_MOUNT_FIX);
    name_fold(folded, name);
    if (folder && (result = read_id(host, folder, name, id)) == -ENOENT)
        result = read_id(host, folder, folded, id);
    if (result == -EACCES)
        return fail(error, -EACCES,
                    "only root may read tracefs; run as root, or: " PERF_TRACEFS_OPEN_FIX);
    return result < 0 ? -ENOENT : 0;
}
