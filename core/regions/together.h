/* For how long any thread was inside each region. The core takes the longest thread's time for
 * that, which is right only if the threads were inside together. A zeroed struct is empty. */
#ifndef CORE_REGIONS_TOGETHER_H
#define CORE_REGIONS_TOGETHER_H

#include "lib/support/array.h"

#include <pmux/data.h>

/* One thread's calls of one region. */
struct visits {
    const char *path; /* borrowed */
    double first_ns, last_ns, inside_ns;
};

struct together {
    ARRAY_OF(struct visits) all;
};

/* Gives the sink an estimate for each region whose longest thread may not cover the others. */
int together_send(struct together *together, uint32_t run, const struct pmux_sink *sink);

#endif
