/* The backends that run when none is chosen: those of configs/backends.yaml, in its order, and then
 * each that has a NAME.default.yaml in a folder of backends. The session owns them. */
#ifndef CORE_DEFAULTS_H
#define CORE_DEFAULTS_H

#include "core/loader.h"
#include "lib/support/yaml_tree.h"

struct default_backend {
    const char *name;
    enum pmux_device_kind models; /* whose names it knows on any host; OTHER: none */
    const char *arch;
    const struct yaml_node *paths;
    const char *absent;
    bool is_dropped_in;
};

struct defaults {
    ARRAY_OF(struct default_backend) all;
    ARRAY_OF(struct arena) files; /* the memory of each */
    bool is_read;
};

/* Reads them, unless that is done. A package's file that is at fault is only warned of. */
int defaults_read(struct defaults *defaults, struct modules *modules, const char *configs,
                  struct pmux_error *error);

void defaults_free(struct defaults *defaults);

#endif
