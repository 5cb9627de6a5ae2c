/* The frame around every call that leaves the hot path. It owns the library's one lock, and leaves
 * the thread's errno, signal mask and cancellation as it found them. */
#ifndef CORE_REGIONS_LIBRARY_CALLS_H
#define CORE_REGIONS_LIBRARY_CALLS_H

#include "core/regions/library/thread.h"

#include <signal.h>

/* NULL until the thread's first region, and while it is inside the library. */
extern _Thread_local struct thread *own_thread __attribute__((tls_model("initial-exec")));

/* That, unless it is the parent's, in a child that was forked without the C library's handlers. */
static inline struct thread *calling_thread(void)
{
    struct thread *thread = own_thread;

    return thread && *thread->is_of_this_process ? thread : NULL;
}

struct call {
    struct thread *thread;
    struct pmux_error *error; /* what pmux_last_error gives */
    int saved_errno, cancel_state;
    sigset_t mask;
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
