#include "lib/plugin/entry.h"
#include "plugins/importers/profile/profile.h"

DEFINE_PLUGIN("profile", "pmux's own profiles, as --save writes them",
              EXTENSION(PMUX_EXTENSION_IMPORT, struct pmux_import_extension, profile_probe,
                        profile_replay),
              EXTENSION(PMUX_EXTENSION_STORE, struct pmux_store_extension, store_open, store_close))
