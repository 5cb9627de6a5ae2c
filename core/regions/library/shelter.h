/* Keeps the library's heavier work and the program's thread out of each other's way. That thread
 * may have a tiny stack, handlers for signals, a locale of its own, and traps on floating point. */
#ifndef CORE_REGIONS_LIBRARY_SHELTER_H
#define CORE_REGIONS_LIBRARY_SHELTER_H

#include <pmux/data.h>
#include <signal.h>

/* Holds back all signals but faults, so that no handler finds the library half way, or leaves it so
 * by exit or longjmp. Gives the mask to restore. */
void shelter_block_signals(sigset_t *program_mask);

/* Called once the lock is held, with that mask, which must last until the lock is released. */
void shelter_admit(const sigset_t *program_mask);

typedef int shelter_work(void *argument, struct pmux_error *error);

/* Runs `work` on the library's own stack, in the C locale and the default floating-point
 * environment. A SIGPIPE or SIGXFSZ that it causes is dropped. It needs the lock, and nests. */
int shelter_run(shelter_work *work, void *argument, struct pmux_error *error);

#endif
