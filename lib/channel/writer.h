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

/* Announces records, or settles them with a negative number. What is still owed at the end counts
 * as lost, which covers a process that is killed. */
void channel_owe(int64_t records);

uint32_t channel_thread_id(void);

/* The pmux region that the calling thread is in, or NULL. It lives as long as the process. */
const char *channel_current_region(void);

#endif
