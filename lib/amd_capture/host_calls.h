/* What rocprofv3 traced on the host: HIP's calls, ROCTx ranges and allocations. */
#ifndef LIB_AMD_CAPTURE_HOST_CALLS_H
#define LIB_AMD_CAPTURE_HOST_CALLS_H

#include "lib/amd_capture/capture.h"

/* Each pushes the records of one file of the current run. Read them in this order, after the run's
 * agents and before its dispatches. */
int host_calls_read(struct capture *capture, const char *path, struct pmux_error *error);
int host_ranges_read(struct capture *capture, const char *path, struct pmux_error *error);
int host_allocations_read(struct capture *capture, const char *path, struct pmux_error *error);

/* Gives the dispatch or copy the time and thread of its launch, if that was traced. */
void host_calls_find_launch(const struct capture *capture, uint64_t correlation,
                            struct dispatch *dispatch);

#endif
