/* Demangles kernels' names. It is a plugin so that the core needs no C++ runtime. */
#include "lib/demangle/demangle.h"
#include "lib/plugin/entry.h"

#include <stdlib.h>

/* AMD's tools name a kernel by its descriptor. */
static size_t length_without_suffix(const char *symbol)
{
    size_t length = strlen(symbol);

    return length > 3 && strcmp(symbol + length - 3, ".kd") == 0 ? length - 3 : length;
}

static char *demangle_kernel(const char *symbol)
{
    struct arena memory = {0};
    const char *bare = arena_strndup(&memory, symbol, length_without_suffix(symbol));
    const char *name = bare ? demangle(&memory, bare) : NULL;
    char *copy = name ? strdup(name) : NULL;

    arena_free(&memory);
    return copy;
}

DEFINE_PLUGIN("demangle", "Gives kernels the names that their programmers wrote",
              EXTENSION(PMUX_EXTENSION_DEMANGLE, struct pmux_demangle_extension, demangle_kernel))
