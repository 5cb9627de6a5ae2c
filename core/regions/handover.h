/* What `pmux stat` leaves for the command's regions: where the store is, and what to count. The
 * channel offers it, and each process of the command joins it. Either owns its own mapping. */
#ifndef CORE_REGIONS_HANDOVER_H
#define CORE_REGIONS_HANDOVER_H

#include "core/regions/store.h"
#include "core/request.h"

#define HANDOVER_VARIABLE "PMUX_REGIONS"

/* Makes a store that holds the request, and names it in the command's environment. */
int handover_offer(const struct request *request, unsigned pass, const struct pmux_launch *launch,
                   struct shared_memory *shared, struct pmux_error *error);

/* Maps the store that the variable's value names. */
int handover_join(const char *address, struct shared_memory *shared, struct pmux_error *error);

/* Reads the request from a joined store. Its strings are in `memory`. */
int handover_read(const struct store *store, struct request *request, unsigned *pass,
                  struct arena *memory, struct pmux_error *error);

#endif
