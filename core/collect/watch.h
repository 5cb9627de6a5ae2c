/* Waits for a deadline, a signal or the end of the target, and passes signals on to the command.
 * The collector owns one for the whole measurement, on the main thread. */
#ifndef CORE_COLLECT_WATCH_H
#define CORE_COLLECT_WATCH_H

#include "core/collect.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

struct watch {
    ARRAY_OF(struct pollfd) descriptors; /* with `pids`: the signals', then one for each */
    const int32_t *pids;
    bool has_command;
    sigset_t taken, received;
    int signal; /* the last that asked pmux to stop, or 0 */

    /* As they were, for the command and for afterwards. */
    struct sigaction on_child;
    struct rlimit files;
};

/* Close it even after a failure. */
int watch_open(struct watch *watch, const struct collect_options *options,
               struct pmux_error *error);
/* Signals that do not ask pmux to end stay blocked, so that a late one cannot cost the report. */
void watch_close(struct watch *watch);

/* These two undo watch_open's changes to the process. Safe between fork and exec. */
void watch_restore_settings(const struct watch *watch);
void watch_restore_mask(void);

/* 1 once the target has ended, 0 at the deadline (never, if that is 0), or a failure. With a
 * `child`, that is the target: it gets the signals, and is left unreaped. */
int watch_wait(struct watch *watch, pid_t child, uint64_t deadline_ns, struct pmux_error *error);

/* Takes the signals that have come, and tells whether one ever asked pmux to stop. */
bool watch_is_interrupted(struct watch *watch);

/* Likewise, for one signal. */
bool watch_has_received(struct watch *watch, int signal);

#endif
