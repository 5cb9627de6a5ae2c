#ifndef LIB_RENDER_ENTRY_H
#define LIB_RENDER_ENTRY_H

#include <pmux/plugin.h>
#include <string.h>

/* Defines a writer's entry point. The rest are members of its struct pmux_write_extension. */
#define DEFINE_WRITER(name, description, ...)                                                      \
    static const void *extension(const char *id)                                                   \
    {                                                                                              \
        static const struct pmux_write_extension calls = {.size = sizeof calls, __VA_ARGS__};      \
                                                                                                   \
        return strcmp(id, PMUX_EXTENSION_WRITE) == 0 ? &calls : NULL;                              \
    }                                                                                              \
                                                                                                   \
    const struct pmux_plugin *pmux_plugin_entry(const struct pmux_host *host)                      \
    {                                                                                              \
        static const struct pmux_plugin plugin = {sizeof plugin, PMUX_ABI_MAJOR, name,             \
                                                  description, extension};                         \
                                                                                                   \
        (void)host;                                                                                \
        return &plugin;                                                                            \
    }

#endif
