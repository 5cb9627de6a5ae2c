/* Which threads of a process the kernel counts. */
#ifndef LIB_PERF_EVENT_THREADS_H
#define LIB_PERF_EVENT_THREADS_H

#include "lib/proc/tasks.h"

#include <stdint.h>

#define PERF_ESCAPED_AT_EXEC                                                                       \
    "the kernel stops counting a program that is set-user-ID or set-group-ID; run pmux as its "    \
    "owner"

/* Whether a child of ours, which has been counted for `counted_ns` since its exec, lost its events
 * there. The kernel takes them from a program that gains privileges, and reports no error. */
bool proc_escaped_at_exec(int pid, uint64_t counted_ns);

#endif
