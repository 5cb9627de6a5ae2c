#ifndef TESTS_BACKENDS_X86_SYSROOT_H
#define TESTS_BACKENDS_X86_SYSROOT_H

#include "tests/support/run.h"

/* Writes the /sys and /proc of a simulated machine under scratch()/root, and returns what to put in
 * front of a command to run it there. `flags` are those of simulator/events.h. */
const char *simulate(const char *name, const char *flags);

#endif
