/* Finds and loads backends and plugins by name. */
#ifndef CORE_LOADER_H
#define CORE_LOADER_H

#include "core/request.h"
#include "lib/support/arena.h"

#include <pmux/plugin.h>

/* Shared objects stay loaded until the process ends, since vendors' libraries leave threads and
 * exit handlers behind. */
struct modules {
    const struct pmux_host *host;
    struct arena memory;
};

/* `folder` is "backends", "importers", "converters", "writers" or "stages". */
int loader_find(struct modules *modules, const char *folder, const char *name, const char **path,
                struct pmux_error *error);

/* Visits the user's folders of such modules, then the installation's. */
int loader_visit_folders(struct modules *modules, const char *folder, pmux_name_visitor *visit,
                         void *context);

/* Adds the name of each module in the folder once. The names live as long as `modules`. */
int loader_list(struct modules *modules, const char *folder, struct strings *names,
                struct pmux_error *error);

/* Gives our own copy of the backend's table. Its `role` is declared. If it lacks `device`, that
 * finds none; if it lacks `create`, that refuses. */
int loader_open_backend(const struct pmux_host *host, const char *path, struct pmux_backend *calls,
                        struct pmux_error *error);

bool backend_has_sets(const struct pmux_backend *calls);

/* Lets a plugin that the program has linked stand in for the installation's file of that name. A
 * user's file of the name still wins. Call before any thread starts. */
void loader_link_plugin(const char *folder, const char *name, const struct pmux_plugin *plugin);

/* Copies the extension `id` of a plugin to `table`. -ENOENT: no such plugin. -ENOTSUP: it lacks
 * the extension. */
int loader_open_plugin(struct modules *modules, const char *folder, const char *name,
                       const char *id, void *table, size_t size, struct pmux_error *error);

/* Copies a size-prefixed struct of any age into `ours`, zeroing what it lacks. False for NULL. */
bool adopt(void *ours, size_t size, const void *theirs);

/* As adopt, for a backend's extension. */
bool adopt_extension(const struct pmux_backend *calls, const char *id, void *table, size_t size);

#endif
