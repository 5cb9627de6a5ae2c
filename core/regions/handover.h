/* What `pmux stat` leaves for the command's regions: where the store is, and what to count. */
#ifndef CORE_REGIONS_HANDOVER_H
#define CORE_REGIONS_HANDOVER_H

#include "core/regions/store.h"
#include "core/request.h"

#define HANDOVER_VARIABLE "PMUX_REGIONS"

/* Makes a store that holds the request, and names it in the command's environment. Sets
 * *descriptor, which must stay open while the command runs, even if it then fails. */
int handover_offer(const struct request *request, unsigned pass, const struct pmux_launch *launch,
                   int *descriptor, struct store *store, struct pmux_error *error);

/* Maps the store that the variable's value names. The request's strings are in `memory`. */
int handover_accept(const char *address, struct store *store, struct request *request,
                    unsigned *pass, struct arena *memory, struct pmux_error *error);

#endif
