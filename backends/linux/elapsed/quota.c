#include "backends/linux/elapsed/quota.h"

#include "backends/linux/account/proc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOUNT "/sys/fs/cgroup"

enum { FILE_LIMIT = 1 << 16 };

/* Lines are "ID:CONTROLLERS:PATH". A controller of cgroup v1 is not also in v2, which has no name.
 */
static bool find_folder(int pid, char folder[PATH_MAX])
{
    char text[PATH_MAX], *rest = text, *line;

    folder[0] = '\0';
    if (proc_read_file((struct task){pid, 0}, "cgroup", text, sizeof text) < 0)
        return false;
    while ((line = strsep(&rest, "\n"))) {
        char *controllers = strsep(&line, ":") ? strsep(&line, ":") : NULL, *controller;

        if (line && !*controllers && !*folder)
            snprintf(folder, PATH_MAX, MOUNT "%s", line);
        while (line && (controller = strsep(&controllers, ",")))
            if (strcmp(controller, "cpu") == 0)
                snprintf(folder, PATH_MAX, MOUNT "/cpu%s", line);
    }
    return *folder;
}

static const char *read_control(struct buffer *text, const char *folder, size_t length,
                                const char *name)
{
    struct pmux_error error;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name);
    text->length = 0;
    return buffer_read_file(text, path, FILE_LIMIT, &error) < 0 ? NULL : buffer_text(text);
}

/* cpu.max has "QUOTA PERIOD". */
static int64_t read_period_ns(struct buffer *text, const char *folder, size_t length)
{
    const char *period = read_control(text, folder, length, "cpu.max");

    period = period ? strchr(period, ' ') : read_control(text, folder, length, "cpu.cfs_period_us");
    return period ? strtoll(period, NULL, 10) * MICROSECOND : 0;
}

/* -1 if nothing can be read. A container has only the last folders of its path, at the top. */
static int64_t read_throttled(struct quota *quota)
{
    const char *folder = buffer_text(&quota->folder), *counts;
    struct buffer text = {0};
    int64_t total_ns = -1, periods;

    for (size_t length = quota->folder.length; length >= strlen(MOUNT); length--) {
        if ((folder[length] && folder[length] != '/') || folder[length - 1] == '/' ||
            !(counts = read_control(&text, folder, length, "cpu.stat")))
            continue;
        total_ns = greater(total_ns, 0);
        if ((periods = proc_field(counts, "nr_throttled ")))
            total_ns += periods * read_period_ns(&text, folder, length);
    }
    buffer_free(&text);
    return total_ns;
}

int64_t quota_advance(struct quota *quota, int pid)
{
    int64_t before_ns = quota->throttled_ns, now_ns = read_throttled(quota);
    char folder[PATH_MAX];

    quota->throttled_ns = now_ns;
    if (pid && find_folder(pid, folder) && strcmp(folder, buffer_text(&quota->folder)) != 0) {
        quota->folder.length = 0;
        buffer_puts(&quota->folder, folder);
        quota->throttled_ns = read_throttled(quota);
    }
    quota->is_known |= now_ns >= 0 || quota->throttled_ns == 0;
    return before_ns < 0 ? 0 : greater(now_ns - before_ns, 0);
}

void quota_free(struct quota *quota)
{
    buffer_free(&quota->folder);
}
