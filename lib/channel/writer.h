/* The command's end of the channel. Every call is thread-safe, keeps errno, and does nothing
 * without a channel. */
#ifndef LIB_CHANNEL_WRITER_H
#define LIB_CHANNEL_WRITER_H

#include "lib/channel/message.h"
#include "lib/support/error.h"

#include <stdbool.h>

/* Whether the environment's `variable` leads to a backend that is still listening. */
bool channel_connect(const char *variable);

/* Where the ring is full, it waits while the reader makes progress, and else counts a loss. */
void channel_send(const struct message *message);

/* As channel_send, and then waits until the backend has acted on the message. */
void channel_send_and_wait(const struct message *message);

void channel_warn(const char *format, ...) PRINTF_LIKE(1, 2);
void channel_count_lost(uint64_t records);

/* Work will be missing from the records, so that idle time cannot be told. */
void channel_tell_unseen(const char *why);

/* The calling thread was in a function that synchronizes or allocates. */
void channel_send_call(const char *function, uint32_t flags, uint64_t begin_ns, uint64_t end_ns);

/* Announces records, or settles them with a negative number. What is still owed at the end counts
 * as lost, which covers a process that is killed. */
void channel_owe(int64_t records);

uint32_t channel_thread_id(void);

/* ---- memory.c: each change sends the device's new total ---- */

void channel_allocated(uint64_t address, uint64_t device, uint64_t bytes);
void channel_freed(uint64_t address);
void channel_freed_all(uint64_t device);

/* ---- region.c ---- */

/* The pmux region that the calling thread is in, or NULL. It lives as long as the process. */
const char *channel_current_region(void);

/* Whether that call has found libpmux in the process. */
bool channel_has_regions(void);

/* ---- window.c: what is outside the capture window need not be traced ---- */

/* For a call that the thread, which is in `region`, makes now. */
bool channel_window_is_open(uint64_t now_ns, const char *region);

/* Where launches are numbered, each kernel's is told before the question above. Gives its number.
 */
bool channel_numbers_launches(void);
uint64_t channel_count_launch(uint64_t device);

/* Whether it can be open at some time of this span, which has not ended yet. */
bool channel_window_meets(uint64_t begin_ns, uint64_t end_ns);

/* True if a range of this name opens the window. Its end must then be told. */
bool channel_window_enter(const char *range);
void channel_window_leave(void);

#endif
