#include "core/regions/library/settings.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "PMUX_"

static const char *const variables[SETTING_COUNT] = {
    [SETTING_EVENTS] = PREFIX "EVENTS",     [SETTING_METRICS] = PREFIX "METRICS",
    [SETTING_BACKENDS] = PREFIX "BACKENDS", [SETTING_CONFIG] = PREFIX "CONFIG",
    [SETTING_LEVEL] = PREFIX "LEVEL",       [SETTING_SET] = PREFIX "SET",
    [SETTING_OPTIONS] = PREFIX "OPTIONS",   [SETTING_BY] = PREFIX "BY",
    [SETTING_FORMAT] = PREFIX "FORMAT",     [SETTING_OUTPUT] = PREFIX "OUTPUT",
};

static const char *from_environment(enum setting setting)
{
    const char *value = secure_getenv(variables[setting]);

    return value && *value ? value : NULL;
}

bool settings_are_in_environment(void)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (from_environment(setting))
            return true;
    return false;
}

static int split(const char *list, bool wants_pairs, struct strings *items, struct arena *memory,
                 struct pmux_error *error)
{
    char *rest = arena_strdup(memory, list), *item;

    while ((item = strsep(&rest, ", "))) {
        if (*item && wants_pairs && !strchr(item + 1, '='))
            return fail(error, -EINVAL, "'%s' is not NAME=VALUE", item);
        if (*item && !ARRAY_PUSH(*items, item))
            return fail_memory(error);
    }
    return memory->failed ? fail_memory(error) : 0;
}

static int parse_level(const char *text, unsigned *level, struct pmux_error *error)
{
    uint64_t number;

    if (!number_parse_u64(text, &number) || number < 1 || number > LEVEL_LIMIT)
        return fail(error, -EINVAL, "'%s' is not a level from 1 to %d", text, LEVEL_LIMIT);
    *level = (unsigned)number;
    return 0;
}

static int parse_by(const char *list, unsigned *by, struct pmux_error *error)
{
    int rc = request_parse_by(list, by, error);

    if (rc < 0 || *by & ~(unsigned)(BY_REGION | BY_THREAD))
        return fail(error, -EINVAL, "a program reports by region and thread, not by '%s'", list);
    return 0;
}

static int apply(enum setting setting, const char *value, struct request *request,
                 struct arena *memory, struct pmux_error *error)
{
    switch (setting) {
    case SETTING_EVENTS:
        return ARRAY_PUSH(request->events, value) ? 0 : fail_memory(error);
    case SETTING_METRICS:
        return ARRAY_PUSH(request->metrics, value) ? 0 : fail_memory(error);
    case SETTING_CONFIG:
        return ARRAY_PUSH(request->configs, value) ? 0 : fail_memory(error);
    case SETTING_BACKENDS:
        return split(value, false, &request->backends, memory, error);
    case SETTING_SET:
        return split(value, true, &request->settings, memory, error);
    case SETTING_OPTIONS:
        return split(value, true, &request->options, memory, error);
    case SETTING_LEVEL:
        return parse_level(value, &request->level, error);
    case SETTING_BY:
        return parse_by(value, &request->by, error);
    default:
        return 0;
    }
}

int settings_put(struct settings *settings, const char *key, const char *value,
                 struct pmux_error *error)
{
    struct request trial = {0};
    enum setting setting = 0;
    int rc;

    while (setting < SETTING_COUNT &&
           !name_equal(or_empty(key), variables[setting] + strlen(PREFIX)))
        setting++;
    if (setting == SETTING_COUNT)
        return fail(error, -EINVAL,
                    "unknown setting '%s'; choose from events, metrics, backends, config, level, "
                    "set, options, by, format and output",
                    or_empty(key));
    if (!value || !*value) {
        settings->values[setting] = NULL;
        return 0;
    }
    rc = apply(setting, value, &trial, &settings->memory, error);
    request_free(&trial);
    if (rc == 0 && !(settings->values[setting] = arena_strdup(&settings->memory, value)))
        rc = fail_memory(error);
    return rc;
}

int settings_resolve(struct settings *settings, struct request *request, struct pmux_error *error)
{
    /* All are taken first, since PMUX_FORMAT decides whether another's mistake is printed. */
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (from_environment(setting))
            settings->values[setting] = arena_strdup(&settings->memory, from_environment(setting));
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char **value = &settings->values[setting];
        int rc;

        if (*value && (rc = apply(setting, *value, request, &settings->memory, error)) < 0)
            return fail(error, rc, "%s: %s", variables[setting], error->message);
    }
    request->by |= BY_REGION;
    return settings->memory.failed ? fail_memory(error) : 0;
}
