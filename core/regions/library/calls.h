/* The frame around every call that leaves the hot path. */
#ifndef CORE_REGIONS_LIBRARY_CALLS_H
#define CORE_REGIONS_LIBRARY_CALLS_H

#include "core/regions/library/thread.h"

/* NULL until the thread's first region, and while it is inside the library. */
extern _Thread_local struct thread *own_thread __attribute__((tls_model("initial-exec")));

struct call {
    struct thread *thread;
    struct pmux_error *error; /* what pmux_last_error gives */
    int saved_errno, cancel_state;
};

/* Pauses the thread's regions, so that the library's work is not counted, and takes the lock.
 * False if the library itself led here, as through an allocator that is marked with regions. */
bool call_enter(struct call *call);

/* Returns `rc`. */
int call_leave(struct call *call, int rc);

/* Starts the process and sets call->thread, which stays NULL if nothing is to be counted. */
int call_start_thread(struct call *call);

/* Notes the call's error in the report, and returns `rc`. */
int call_note_misuse(const struct call *call, int rc);

#endif
