/* The threads of a running process. */
#ifndef BACKENDS_PERF_EVENT_THREADS_H
#define BACKENDS_PERF_EVENT_THREADS_H

#include "support/array.h"

typedef ARRAY_OF(int) id_array;

/* Replaces `ids` with the numbers that name entries of a folder of the real /proc, in rising
 * order. Returns 0 or a negative errno. */
int proc_list_ids(const char *folder, id_array *ids);

/* -ESRCH if the process is gone. */
int proc_list_threads(int pid, id_array *threads);

#endif
