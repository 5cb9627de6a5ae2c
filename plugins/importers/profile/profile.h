/* What the files of the profile plugin offer each other. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "plugins/importers/profile/schema.h"

#include <pmux/plugin.h>

int profile_probe(const char *path);

/* Opens a profile of a known format, plain or gzipped, inside a read transaction. The caller
 * closes *database whatever the result. */
int profile_open(const char *path, sqlite3 **database, uint32_t *format, struct pmux_error *error);

int profile_replay(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                   struct pmux_error *error);

int store_open(const struct pmux_host *host, const char *path, const struct pmux_sink **sink,
               struct pmux_error *error);
int store_close(const struct pmux_sink *sink, int complete, struct pmux_error *error);

#endif
