/* The counters that the host's backend gained after the first release. Where a user's YAML or
 * another backend has one of these names, that keeps it, and the host's is BUILTIN_PREFIX NAME. */
#ifndef CORE_LATER_NAMES_H
#define CORE_LATER_NAMES_H

#include <stdbool.h>

bool is_later_host_name(const char *name);

#endif
