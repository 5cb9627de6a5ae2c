/* What backends that work through a library inside the command have in common. */
#ifndef LIB_CHANNEL_INJECT_H
#define LIB_CHANNEL_INJECT_H

#include <limits.h>
#include <pmux/backend.h>

/* The path of the installed helpers/NAME.so, which must exist. */
int helper_path(const struct pmux_host *host, const char *name, char path[PATH_MAX],
                struct pmux_error *error);

/* Fails, with the reason, for a target that pmux does not start. */
int helper_check_target(const struct pmux_open_request *request, struct pmux_error *error);

int helper_finding(pmux_finding_visitor *visit, void *context, enum pmux_level level,
                   const char *subject, const char *text, const char *fix);

/* Such a backend's counts arrive with its records, so it refuses every set. */
int no_sets_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                   void **set, struct pmux_error *error);
int no_sets_switch(void *set, struct pmux_error *error);
int no_sets_read(void *set, struct pmux_reading *readings, size_t stride, struct pmux_error *error);
void no_sets_destroy(void *set);

#define NO_SETS                                                                                    \
    .create = no_sets_create, .start = no_sets_switch, .read = no_sets_read,                       \
    .stop = no_sets_switch, .destroy = no_sets_destroy

#endif
