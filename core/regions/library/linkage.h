/* What differs between libpmux.so and libpmux.a. Each has its own file in linkage/. */
#ifndef CORE_REGIONS_LIBRARY_LINKAGE_H
#define CORE_REGIONS_LIBRARY_LINKAGE_H

#include <pmux/data.h>
#include <stdbool.h>
#include <sys/types.h>

/* Whether dlclose can unmap the library, with the shared object that it is part of. */
extern const bool linkage_can_be_unloaded;

/* Makes sure that backends, writers and definitions can be found and loaded. `stat` is the process
 * of `pmux stat`, or 0. */
int linkage_find_installation(pid_t stat, struct pmux_error *error);

#endif
