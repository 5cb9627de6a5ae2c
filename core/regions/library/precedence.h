/* Some groups cannot count twice at one time: a CPU has one top-down register, and few counters.
 * A thread's group would then take turns with that of `pmux stat`, and short regions would be
 * missed. So it goes first, and leaves its totals in the store, for `pmux stat` to add to what is
 * left to it. */
#ifndef CORE_REGIONS_LIBRARY_PRECEDENCE_H
#define CORE_REGIONS_LIBRARY_PRECEDENCE_H

#include "core/regions/library/thread.h"

/* Before a new thread opens its lanes; needs the lock. If some of its groups go first, this sets
 * thread->first_groups, and puts thread->now in the store, where it outlives the thread. */
void precedence_take(struct thread *thread, size_t group_count);

bool precedence_applies(const struct thread *thread, const struct plan_group *group);

/* On the thread itself, as it or its program ends: brings its totals up to date. */
void precedence_settle(struct thread *thread);

#endif
