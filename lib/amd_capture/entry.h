/* The entry point of a plugin for one of AMD's formats. */
#ifndef LIB_AMD_CAPTURE_ENTRY_H
#define LIB_AMD_CAPTURE_ENTRY_H

#include <pmux/plugin.h>
#include <string.h>

#define DEFINE_PLUGIN(title, about, extension_id, type, ...)                                       \
    static const void *extension(const char *id)                                                   \
    {                                                                                              \
        static const type calls = {sizeof calls, __VA_ARGS__};                                     \
                                                                                                   \
        return strcmp(id, extension_id) ? NULL : &calls;                                           \
    }                                                                                              \
                                                                                                   \
    const struct pmux_plugin *pmux_plugin_entry(const struct pmux_host *host)                      \
    {                                                                                              \
        static const struct pmux_plugin plugin = {sizeof plugin, PMUX_ABI_MAJOR, title, about,     \
                                                  extension};                                      \
                                                                                                   \
        (void)host;                                                                                \
        return &plugin;                                                                            \
    }

#define DEFINE_IMPORTER(title, about, probe, read)                                                 \
    DEFINE_PLUGIN(title, about, PMUX_EXTENSION_IMPORT, struct pmux_import_extension, probe, read)

#define DEFINE_CONVERTER(title, about, probe, convert)                                             \
    DEFINE_PLUGIN(title, about, PMUX_EXTENSION_CONVERT, struct pmux_convert_extension, probe,      \
                  convert)

#endif
