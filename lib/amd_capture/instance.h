/* The two ways in which AMD's tools name one instance of a counter. */
#ifndef LIB_AMD_CAPTURE_INSTANCE_H
#define LIB_AMD_CAPTURE_INSTANCE_H

#include "lib/support/name.h"

enum { INSTANCE_LIMIT = 4096 };

/* Takes the instance out of ROCm's TCC_HIT[3] or GPUPerfAPI's TCC3_PERF_SEL_HIT, and leaves the
 * rest in `family`. Returns it, or -1 if there is none, or INSTANCE_LIMIT if it is too large. */
int instance_split(char family[NAME_LIMIT + 1], const char *name);

/* The length of the block's name at the start of one of GPUPerfAPI's counters. */
size_t instance_block_length(const char *name);

#endif
