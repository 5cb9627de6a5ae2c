/* The backend's end of the bounded channel by which records leave the command. The command can
 * write anything to the shared memory, so each message is copied and checked before it is used. */
#ifndef LIB_CHANNEL_READER_H
#define LIB_CHANNEL_READER_H

#include "lib/channel/message.h"
#include "lib/support/window.h"

#include <pmux/backend.h>

struct channel;

/* Called on the channel's thread, in the order of sending. After a negative result, which
 * channel_close returns, messages are thrown away. Warnings go straight to the sink. */
typedef int channel_handler(void *context, const struct message *message);

/* The run's capture window, which without --window is all of it. */
int channel_read_window(const struct pmux_host *host, struct window *window,
                        struct pmux_error *error);

/* Before the fork. It gives the command the channel's address in `variable`. */
int channel_open(const struct pmux_record_request *request, const char *variable,
                 const struct window *window, channel_handler *handle, void *context,
                 struct channel **out, struct pmux_error *error);

/* Both before the fork. Passes run at different speeds, so under a window of times the first
 * numbers its launches, and the later ones take for their window those that it found inside. */
void channel_number_launches(struct channel *channel);
void channel_choose_launches(struct channel *channel, uint64_t device, uint64_t first,
                             uint64_t last);

/* Once the command exists. Returns when the window will have closed, or UINT64_MAX. */
uint64_t channel_attach(struct channel *channel);

/* Handles what is left, tells the sink of losses, and frees the channel. Accepts NULL. */
int channel_close(struct channel *channel);

/* A message up to MESSAGE_MEMORY as a record, without its run, id and readings. */
struct pmux_record channel_record(const struct message *message, const char *device);

#endif
