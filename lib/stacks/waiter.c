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

uint32_t waiter_find(const struct pmux_record *record)
{
    uint32_t at = 0;

    for (; at + 1 < record->frame_count; at++) {
        const struct pmux_frame *frame =
            PMUX_AT(const struct pmux_frame, record->frames, record->frame_stride, at);

        if (!(frame->module && is_runtime_module(frame->module)) &&
            !(frame->function && is_runtime_function(frame->function)))
            break;
    }
    return at;
}
