#include "lib/perf_event/threads.h"

#include "lib/support/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* More than the part of an exec that lies between enabling events and taking them away. */
enum { EXEC_NS = 5000000, STATUS_LIMIT = 1 << 20 };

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
