#include "plugins/importers/torch/stream.h"

enum { CHUNK = 256 << 10 };

int stream_open(struct stream *stream, const char *path, struct pmux_error *error)
{
    *stream = (struct stream){0};
    stream->cursor.at = stream->cursor.end = "";
    return input_open(&stream->input, path, error);
}

/* Keeps what follows `kept`, and at least doubles it, so that a long piece is not read often. */
static int refill(struct stream *stream, const char *kept, struct pmux_error *error)
{
    struct buffer *window = &stream->window;
    size_t length = (size_t)(stream->cursor.end - kept), wanted = length > CHUNK ? length : CHUNK;
    ssize_t count;
    char *room;

    if (length > STEP_SIZE_LIMIT)
        return fail(error, -EFBIG, "%s:%zu: a value is longer than the limit of %d MiB",
                    stream->input.path, stream_line(stream, stream_offset(stream, kept)),
                    STEP_SIZE_LIMIT >> 20);
    if (length)
        memmove(window->data, kept, length);
    stream->window_offset += window->length - length;
    window->length = length;
    if (!(room = buffer_room(window, wanted)))
        return fail_memory(error);
    count = input_read(&stream->input, room, wanted, error);
    if (count < 0 && !input_is_cut(&stream->input))
        return (int)count;
    stream->has_ended = count <= 0;
    window->length += count > 0 ? (size_t)count : 0;
    window->data[window->length] = '\0';
    stream->cursor = (struct cursor){window->data, window->data + window->length, NULL};
    return 0;
}

int stream_step(struct stream *stream, stream_reader *read, void *context, struct pmux_error *error)
{
    struct cursor *cursor = &stream->cursor;

    for (;;) {
        const char *start = cursor->at;
        int rc;

        read(cursor, context);
        if (!cursor->fault)
            return 0;
        if (cursor->at != cursor->end)
            return fail(error, -EINVAL, "%s:%zu: the JSON is damaged: %s", stream->input.path,
                        stream_line(stream, stream_offset(stream, cursor->at)), cursor->fault);
        if (stream->has_ended)
            return STREAM_CUT;
        if ((rc = refill(stream, start, error)) < 0)
            return rc;
    }
}

uint64_t stream_offset(const struct stream *stream, const char *at)
{
    return stream->window_offset + (uint64_t)(at - stream->window.data);
}

size_t stream_line(const struct stream *stream, uint64_t offset)
{
    struct pmux_error ignored;
    struct input input;
    char block[1 << 15];
    size_t line = 1;
    ssize_t count;

    if (input_open(&input, stream->input.path, &ignored) < 0)
        return line;
    while (offset && (count = input_read(&input, block, sizeof block, &ignored)) > 0)
        for (ssize_t i = 0; i < count && offset; i++, offset--)
            line += block[i] == '\n';
    input_close(&input);
    return line;
}

void stream_close(struct stream *stream)
{
    input_close(&stream->input);
    buffer_free(&stream->window);
}
