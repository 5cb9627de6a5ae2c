#include "plugins/importers/profile/profile.h"

#include <string.h>

static const void *extension(const char *id)
{
    static const struct pmux_import_extension import = {sizeof import, profile_probe,
                                                        profile_replay};
    static const struct pmux_store_extension store = {sizeof store, store_open, store_close};

    if (strcmp(id, PMUX_EXTENSION_IMPORT) == 0)
        return &import;
    return strcmp(id, PMUX_EXTENSION_STORE) == 0 ? &store : NULL;
}

const struct pmux_plugin *pmux_plugin_entry(const struct pmux_host *host)
{
    static const struct pmux_plugin plugin = {sizeof plugin, PMUX_ABI_MAJOR, "profile",
                                              "pmux's own profiles, as --save writes them",
                                              extension};

    (void)host;
    return &plugin;
}
