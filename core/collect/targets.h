/* What one pass counts, as backends are told it. */
#ifndef CORE_COLLECT_TARGETS_H
#define CORE_COLLECT_TARGETS_H

#include "core/collect.h"

typedef ARRAY_OF(struct pmux_target) target_array;

/* Adds one for each process, or one in all. `child` is the command's process, if there is one. */
int targets_list(const struct collect_options *options, int child, const struct pmux_host *host,
                 target_array *targets, struct pmux_error *error);

#endif
