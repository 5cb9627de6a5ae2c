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

#endif
