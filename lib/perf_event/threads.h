/* The threads of a running process. */
#ifndef LIB_PERF_EVENT_THREADS_H
#define LIB_PERF_EVENT_THREADS_H

#include "lib/support/array.h"

#include <stdint.h>

typedef ARRAY_OF(int) id_array;

/* Replaces `ids` with the numbers that name entries of a folder of the real /proc, in rising
 * order. Returns 0 or a negative errno. */
int proc_list_ids(const char *folder, id_array *ids);

/* -ESRCH if the process is gone. */
int proc_list_threads(int pid, id_array *threads);

#define PERF_ESCAPED_AT_EXEC                                                                       \
    "the kernel stops counting a program that is set-user-ID or set-group-ID; run pmux as its "    \
    "owner"

/* Whether a child of ours, which has been counted for `counted_ns` since its exec, lost its events
 * there. The kernel takes them from a program that gains privileges, and reports no error. */
bool proc_escaped_at_exec(int pid, uint64_t counted_ns);

#endif
