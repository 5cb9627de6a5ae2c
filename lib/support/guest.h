/* Descriptors that a backend keeps open inside someone else's program, which may close them at any
 * time and open its own files under the same numbers. Each is moved out of the program's way, and
 * is used only once it has proved to be the file that it was.
 *
 * Until guest_enter, and for a descriptor that was not kept, these are the plain system calls. A
 * descriptor belongs to one thread at a time, and the guest_keep calls are never concurrent. */
#ifndef LIB_SUPPORT_GUEST_H
#define LIB_SUPPORT_GUEST_H

#include <pmux/backend.h>
#include <stdbool.h>
#include <sys/types.h>

/* For a backend's `open`. It takes effect where the region library is what opens it. */
void guest_enter(const struct pmux_open_request *request);

/* Each takes over a new descriptor, and gives its new number or a negative errno. One that is given
 * in place of a descriptor is passed on. */
int guest_keep_event(int descriptor);
int guest_keep_file(int descriptor);
/* For an event that a count can do without. These get only a small share of the descriptors. */
int guest_keep_spare_event(int descriptor);

bool guest_keeps(int descriptor);

/* The descriptor, or -EBADF if the program has closed it. */
int guest_checked(int descriptor);

/* read(2) of a perf event, which is no cancellation point here. It also fails with EBADF once the
 * program has closed another member of the event's group. */
ssize_t guest_read(int descriptor, void *values, size_t size);

void guest_close(int descriptor);

/* What tells a perf event from all others, kept or not. 0 for any other file, and for none. */
uint64_t guest_event_id(int descriptor);

#endif
