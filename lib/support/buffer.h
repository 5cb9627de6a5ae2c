/* Growing text. A zeroed buffer is empty. Append freely, and check `failed` once at the end. */
#ifndef LIB_SUPPORT_BUFFER_H
#define LIB_SUPPORT_BUFFER_H

#include "lib/support/error.h"

#include <stdbool.h>

struct buffer {
    char *data;
    size_t length, capacity;
    bool failed;
};

void buffer_add(struct buffer *buffer, const void *data, size_t length);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char character);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Room for `length` more bytes and a NUL, or NULL. Add what was written to buffer->length. */
char *buffer_room(struct buffer *buffer, size_t length);

/* The text so far, ended by a NUL. It is valid until the next change. */
const char *buffer_text(struct buffer *buffer);

/* Appends a whole file. Past `limit` bytes it fails with -EFBIG. */
int buffer_read_file(struct buffer *buffer, const char *path, size_t limit,
                     struct pmux_error *error);

void buffer_free(struct buffer *buffer);

#endif
