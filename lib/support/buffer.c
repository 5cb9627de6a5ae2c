#include "lib/support/buffer.h"

#include "lib/support/array.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *buffer_room(struct buffer *buffer, size_t length)
{
    size_t wanted = buffer->length + length + 1;

    if (wanted > buffer->capacity &&
        !array_grow(&buffer->data, &buffer->capacity, wanted < 64 ? 64 : wanted, 1)) {
        buffer->failed = true;
        return NULL;
    }
    return buffer->data + buffer->length;
}

void buffer_add(struct buffer *buffer, const void *data, size_t length)
{
    char *room = buffer_room(buffer, length);

    if (room && length) {
        memcpy(room, data, length);
        buffer->length += length;
    }
}

void buffer_puts(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_putc(struct buffer *buffer, char character)
{
    buffer_add(buffer, &character, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    char *room;
    int length;

    va_start(arguments, format);
    length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    room = length < 0 ? NULL : buffer_room(buffer, (size_t)length);
    if (!room) {
        buffer->failed = true;
        return;
    }
    va_start(arguments, format);
    vsnprintf(room, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->length += (size_t)length;
}

const char *buffer_text(struct buffer *buffer)
{
    if (!buffer->data)
        return "";
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}

int buffer_read_file(struct buffer *buffer, const char *path, size_t limit,
                     struct pmux_error *error)
{
    enum { LEAST_CHUNK = 4000 };
    int descriptor = open(path, O_RDONLY | O_CLOEXEC), rc = 0;
    size_t start = buffer->length;

    if (descriptor < 0)
        return fail_errno(error, "%s", path);
    for (ssize_t got = 1; got && rc == 0;) {
        char *room = buffer_room(buffer, LEAST_CHUNK);

        if (!room)
            rc = fail_memory(error);
        else if ((got = read(descriptor, room, buffer->capacity - buffer->length - 1)) < 0)
            rc = errno == EINTR ? 0 : fail_errno(error, "%s", path);
        else if ((buffer->length += (size_t)got) - start > limit)
            rc = fail(error, -EFBIG, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    }
    close(descriptor);
    return rc;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
