/* The entry point of a built-in plugin. Each plugin uses one of these macros once. */
#ifndef LIB_PLUGIN_ENTRY_H
#define LIB_PLUGIN_ENTRY_H

#include <pmux/plugin.h>
#include <string.h>

/* One of a plugin's extensions. The rest are the members of its table after `size`. */
#define EXTENSION(id, type, ...)                                                                   \
    {                                                                                              \
        id, &(const type)                                                                          \
        {                                                                                          \
            sizeof(type), __VA_ARGS__                                                              \
        }                                                                                          \
    }

/* The rest are its extensions. */
#define DEFINE_PLUGIN(name, description, ...)                                                      \
    static const struct {                                                                          \
        const char *id;                                                                            \
        const void *table;                                                                         \
    } extensions[] = {__VA_ARGS__};                                                                \
                                                                                                   \
    static const void *find_extension(const char *id)                                              \
    {                                                                                              \
        for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)                        \
            if (strcmp(extensions[i].id, id) == 0)                                                 \
                return extensions[i].table;                                                        \
        return NULL;                                                                               \
    }                                                                                              \
                                                                                                   \
    const struct pmux_plugin *pmux_plugin_entry(const struct pmux_host *host)                      \
    {                                                                                              \
        static const struct pmux_plugin plugin = {sizeof plugin, PMUX_ABI_MAJOR, name,             \
                                                  description, find_extension};                    \
                                                                                                   \
        (void)host;                                                                                \
        return &plugin;                                                                            \
    }

#define DEFINE_IMPORTER(name, description, probe, read)                                            \
    DEFINE_PLUGIN(name, description,                                                               \
                  EXTENSION(PMUX_EXTENSION_IMPORT, struct pmux_import_extension, probe, read))

#define DEFINE_CONVERTER(name, description, probe, convert)                                        \
    DEFINE_PLUGIN(                                                                                 \
        name, description,                                                                         \
        EXTENSION(PMUX_EXTENSION_CONVERT, struct pmux_convert_extension, probe, convert))

#define DEFINE_WRITER(name, description, ...)                                                      \
    DEFINE_PLUGIN(name, description,                                                               \
                  EXTENSION(PMUX_EXTENSION_WRITE, struct pmux_write_extension, __VA_ARGS__))

#endif
