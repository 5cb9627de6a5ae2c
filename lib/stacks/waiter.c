#include "lib/stacks/waiter.h"

#include "lib/support/array.h"

#include <fnmatch.h>
#include <string.h>

static const char *const runtime_modules[] = {
    "libc.so*", "libc-[0-9]*", "libpthread[.-]*", "librt[.-]*", "ld-linux*",
    "ld-musl*", "libc.musl*",  "libstdc++.so*",   "libc++.so*", "libgcc_s.so*",
    "libgomp*", "libomp*",     "libiomp*",        "\\[vdso]*",  "\\[kernel*"};

/* What those libraries' headers, or their static archives, put into the program itself. */
static const char *const runtime_prefixes[] = {"std::",    "<std::", "core::", "__",  "_IO_",
                                               "pthread_", "futex_", "sem_",   "lll_"};
static const char *const runtime_calls[] = {"accept",    "accept4",     "clock_nanosleep",
                                            "connect",   "epoll_pwait", "epoll_wait",
                                            "fcntl",     "fdatasync",   "fflush",
                                            "fgets",     "flock",       "fread",
                                            "fsync",     "fwrite",      "ioctl",
                                            "nanosleep", "open",        "open64",
                                            "pause",     "poll",        "ppoll",
                                            "pread",     "pread64",     "pselect",
                                            "pwrite",    "pwrite64",    "read",
                                            "readv",     "recv",        "recvfrom",
                                            "recvmsg",   "select",      "send",
                                            "sendmsg",   "sendto",      "sigsuspend",
                                            "sleep",     "syscall",     "usleep",
                                            "wait",      "wait4",       "waitid",
                                            "waitpid",   "write",       "writev"};

static bool is_runtime_module(const char *path)
{
    const char *slash = strrchr(path, '/');

    for (size_t i = 0; i < COUNT_OF(runtime_modules); i++)
        if (fnmatch(runtime_modules[i], slash ? slash + 1 : path, 0) == 0)
            return true;
    return false;
}

static bool is_runtime_function(const char *name)
{
    /* An instance of a template has its return type in front. */
    const char *space = memchr(name, ' ', strcspn(name, "<(["));

    if (space)
        name = space + 1;
    for (size_t i = 0; i < COUNT_OF(runtime_prefixes); i++)
        if (strncmp(name, runtime_prefixes[i], strlen(runtime_prefixes[i])) == 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(runtime_calls); i++)
        if (strcmp(name, runtime_calls[i]) == 0)
            return true;
    return false;
}

bool is_runtime_code(const char *function, const char *module)
{
    return (module && is_runtime_module(module)) || (function && is_runtime_function(function));
}

static const struct pmux_frame *frame_at(const struct pmux_record *record, uint32_t index)
{
    return PMUX_AT(const struct pmux_frame, record->frames, record->frame_stride, index);
}

uint32_t waiter_find(const struct pmux_record *record)
{
    uint32_t at = 0;

    while (at + 1 < record->frame_count &&
           is_runtime_code(frame_at(record, at)->function, frame_at(record, at)->module))
        at++;
    return at;
}

bool waiter_is_contending(const struct pmux_record *record, uint32_t waiter)
{
    static const char *const signs[] = {"mutex", "rwlock",   "lll_lock",     "flock",   "fcntl",
                                        "lockf", "critical", "omp_set_lock", "take_gil"};
    bool takes_lock = false;

    if (!record->name || strcmp(record->name, "lock") != 0)
        return false;
    for (uint32_t at = 0; at <= waiter && at < record->frame_count; at++) {
        const char *function = frame_at(record, at)->function;

        for (size_t i = 0; function && i < COUNT_OF(signs); i++)
            takes_lock |= strcasestr(function, signs[i]) != NULL;
        /* Its argument's type can be a mutex. */
        if (function && (strstr(function, "condition_variable") || strstr(function, "Condvar")))
            return false;
    }
    return takes_lock;
}

const char *waiter_name(const struct pmux_record *record)
{
    uint32_t at = waiter_find(record);

    if (at >= record->frame_count)
        return NULL;
    return PMUX_AT(const struct pmux_frame, record->frames, record->frame_stride, at)->function;
}
