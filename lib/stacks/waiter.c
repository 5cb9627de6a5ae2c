#include "lib/stacks/waiter.h"

#include "lib/support/array.h"

#include <fnmatch.h>
#include <string.h>

#define MODULE_JIT "[jit]"

enum { GIL_DEPTH = 2 };

static const char *const runtime_modules[] = {
    "libc.so*", "libc-[0-9]*", "libpthread[.-]*", "librt[.-]*", "ld-linux*",
    "ld-musl*", "libc.musl*",  "libstdc++.so*",   "libc++.so*", "libgcc_s.so*",
    "libgomp*", "libomp*",     "libiomp*",        "\\[vdso]*",  "\\[kernel*"};

/* A function that was inlined can lack its namespace, so its source has to tell. */
static const char *const runtime_sources[] = {"/include/c++/", "/rustc/"};

/* What those libraries' headers, or their static archives, put into the program itself; then what
 * Go does. */
static const char *const runtime_prefixes[] = {
    "std::", "<std::", "core::",   "__",       "_IO_",     "pthread_",  "futex_",
    "sem_",  "lll_",   "runtime.", "runtime/", "syscall.", "internal/", "os."};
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

bool is_runtime_source(const char *path)
{
    for (size_t i = 0; path && i < COUNT_OF(runtime_sources); i++)
        if (strstr(path, runtime_sources[i]))
            return true;
    return false;
}

/* A runtime's own stubs, such as the JVM's "Interpreter", have plain words for names. */
bool is_script_code(const char *function, const char *module)
{
    return function && module && strcmp(module, MODULE_JIT) == 0 && strpbrk(function, ":.");
}

/* Stripped code is named by its module and offset. */
bool is_telling_name(const char *function)
{
    return function && function[0] != '[' && !strstr(function, "+0x") &&
           strcmp(function, "_start") != 0;
}

static const struct pmux_frame *frame_at(const struct pmux_record *record, uint32_t index)
{
    return PMUX_AT(const struct pmux_frame, record->frames, record->frame_stride, index);
}

static bool is_runtime_frame(const struct pmux_frame *frame)
{
    return is_runtime_code(frame->function, frame->module) || is_runtime_source(frame->path);
}

uint32_t waiter_find(const struct pmux_record *record)
{
    for (uint32_t at = 0; at < record->frame_count; at++)
        if (!is_runtime_frame(frame_at(record, at)))
            return at;
    for (uint32_t at = 0; at < record->frame_count; at++)
        if (frame_at(record, at)->module && !is_runtime_module(frame_at(record, at)->module))
            return at;
    return record->frame_count ? record->frame_count - 1 : 0;
}

const char *waiter_caller(const struct pmux_record *record, uint32_t waiter)
{
    const char *named = NULL;

    for (uint32_t at = waiter + 1; at < record->frame_count; at++) {
        const struct pmux_frame *frame = frame_at(record, at);
        const char *own = frame_at(record, waiter)->function;

        if (own && frame->function && strcmp(frame->function, own) == 0)
            continue;
        if (is_script_code(frame->function, frame->module))
            return frame->function;
        if (!named && is_telling_name(frame->function) && !is_runtime_frame(frame))
            named = frame->function;
    }
    return named;
}

/* Whether a frame up to `last` has one of these words in its name. A parameter's type is no sign.
 */
static bool has_sign(const struct pmux_record *record, uint32_t last, const char *const *signs)
{
    for (uint32_t at = 0; at <= last && at < record->frame_count; at++) {
        const char *function = frame_at(record, at)->function;

        for (const char *const *sign = signs; function && *sign; sign++) {
            const char *found = strcasestr(function, *sign);

            if (found && found < strchrnul(function, '('))
                return true;
        }
    }
    return false;
}

/* CPython uses a condition variable for nothing else, and its take_gil may be stripped. */
static bool is_in_python(const struct pmux_record *record, uint32_t waiter)
{
    const char *module = frame_at(record, waiter)->module;

    for (uint32_t at = waiter; at < record->frame_count && at <= waiter + GIL_DEPTH; at++) {
        const struct pmux_frame *frame = frame_at(record, at);

        if (frame->function && module && frame->module && strcmp(module, frame->module) == 0 &&
            (strstr(frame->function, "take_gil") || strstr(frame->function, "PyEval_")))
            return true;
    }
    return false;
}

bool waiter_is_contending(const struct pmux_record *record, uint32_t waiter)
{
    static const char *const conditions[] = {"pthread_cond", "condition_variable", "condvar", NULL};
    static const char *const locks[] = {"mutex", "rwlock",   "lll_lock",     "flock", "fcntl",
                                        "lockf", "critical", "omp_set_lock", NULL};

    if (has_sign(record, waiter, conditions))
        return is_in_python(record, waiter);
    return record->name && strcmp(record->name, "lock") == 0 && has_sign(record, waiter, locks);
}

const char *waiter_name(const struct pmux_record *record)
{
    uint32_t at = waiter_find(record);

    return at < record->frame_count ? frame_at(record, at)->function : NULL;
}
