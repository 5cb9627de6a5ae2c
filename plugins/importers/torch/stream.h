/* Moves a cursor through a file of any size, of which only a window is in memory. */
#ifndef PLUGINS_IMPORTERS_TORCH_STREAM_H
#define PLUGINS_IMPORTERS_TORCH_STREAM_H

#include "lib/formats/input.h"
#include "lib/support/buffer.h"
#include "plugins/importers/torch/cursor.h"

/* Of one event, or any other member of the trace. */
enum { STEP_SIZE_LIMIT = 64 << 20 };

/* A result of stream_step: the file ends within the step. */
enum { STREAM_CUT = -ENODATA };

struct stream {
    struct input input;
    struct cursor cursor;
    struct buffer window;
    uint64_t window_offset;
    bool has_ended;
};

/* It reads a piece from the cursor, and may be called again for the same piece with more text. */
typedef void stream_reader(struct cursor *cursor, void *context);

int stream_open(struct stream *stream, const char *path, struct pmux_error *error);

/* The piece's tokens are valid until the next step. */
int stream_step(struct stream *stream, stream_reader *read, void *context,
                struct pmux_error *error);

uint64_t stream_offset(const struct stream *stream, const char *at);

/* The line of an offset, from 1. It reads the file again, since counting would slow every trace. */
size_t stream_line(const struct stream *stream, uint64_t offset);

void stream_close(struct stream *stream);

#endif
