/* Starts the command in two steps, so that counters can be opened on it before its exec. */
#ifndef CORE_COLLECT_LAUNCH_H
#define CORE_COLLECT_LAUNCH_H

#include "core/collect/watch.h"

struct launch {
    struct pmux_launch calls; /* for backends and regions, until launch_fork */
    struct strings words, variables;
    pid_t child;
    int signal; /* that killed it, or 0; set by launch_close */
    int gate;   /* the child waits for a byte here, and answers if its exec fails */
    struct arena memory;
};

/* It must not be moved, and is closed even after a failure. */
int launch_open(struct launch *launch, const struct strings *command, struct pmux_error *error);

int launch_fork(struct launch *launch, const struct watch *watch, struct pmux_error *error);

/* Lets the child exec. A failure is the errno of the exec. */
int launch_release(struct launch *launch, struct pmux_error *error);

/* Waits for the child, if there is one, and gives its status as a shell does. A child that was
 * never released ends without running the command. */
int launch_close(struct launch *launch);

#endif
