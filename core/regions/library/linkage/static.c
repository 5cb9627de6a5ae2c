/* libpmux.a becomes part of a program that lies anywhere, and must look for an installation. */
#include "core/paths.h"
#include "core/regions/library/linkage.h"
#include "lib/support/error.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

const bool linkage_can_be_unloaded = true;

/* One line, which InstallStatic.cmake replaces. */
__attribute__((section(".pmux_prefix"))) static const char prefix_line[] = BUILD_PREFIX "\n";

static bool has_dynamic_loader(void)
{
    const ElfW(Phdr) *parts = (const ElfW(Phdr) *)getauxval(AT_PHDR);

    for (size_t i = 0; i < getauxval(AT_PHNUM); i++)
        if (parts[i].p_type == PT_INTERP)
            return true;
    return false;
}

static bool try_command(const char *folder, size_t length, const char *name)
{
    char path[PATH_MAX];

    return *folder == '/' &&
           snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           paths_borrow_installation(path);
}

static bool try_search_path(void)
{
    const char *list = secure_getenv("PATH");

    for (size_t length; list && *list; list += length + (list[length] == ':'))
        if (try_command(list, length = strcspn(list, ":"), "pmux"))
            return true;
    return false;
}

int linkage_find_installation(pid_t stat, struct pmux_error *error)
{
    const char *volatile prefix = prefix_line; /* or the compiler would use the line that it saw */
    size_t length = (size_t)((const char *)rawmemchr(prefix, '\n') - prefix);
    char folder[32];

    /* Its backends would bring a second C library, with another heap and other threads. */
    if (!has_dynamic_loader())
        return fail(error, -ENOTSUP,
                    "a fully static program cannot load pmux's backends; link it without -static");
    snprintf(folder, sizeof folder, "/proc/%d", stat);
    if ((stat && try_command(folder, strlen(folder), "exe")) ||
        try_command(prefix, length, "bin/pmux") || try_search_path())
        return 0;
    return fail(
        error, -ENOENT,
        "the program has libpmux.a in it, and finds no pmux for its backends in %.*s/bin or "
        "on PATH",
        (int)length, prefix);
}
