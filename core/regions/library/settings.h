/* What a program that runs without `pmux stat` is told by PMUX_* and pmux_configure. The process
 * owns the one set of them, which is fixed once counting begins. */
#ifndef CORE_REGIONS_LIBRARY_SETTINGS_H
#define CORE_REGIONS_LIBRARY_SETTINGS_H

#include "core/request.h"
#include "lib/support/arena.h"

enum setting {
    SETTING_EVENTS,
    SETTING_METRICS,
    SETTING_BACKENDS,
    SETTING_CONFIG,
    SETTING_LEVEL,
    SETTING_SET,
    SETTING_OPTIONS,
    SETTING_BY,
    SETTING_FORMAT,
    SETTING_OUTPUT,
    SETTING_COUNT
};

struct settings {
    const char *values[SETTING_COUNT];
    struct arena memory;
};

bool settings_are_in_environment(void);

/* Sets a default, which the environment overrides. */
int settings_put(struct settings *settings, const char *key, const char *value,
                 struct pmux_error *error);

/* Takes in the environment, and fills the request, whose strings the settings own. */
int settings_resolve(struct settings *settings, struct request *request, struct pmux_error *error);

#endif
