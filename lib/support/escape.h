/* Users' text (kernel, region and metric names) made harmless for each kind of output. */
#ifndef LIB_SUPPORT_ESCAPE_H
#define LIB_SUPPORT_ESCAPE_H

#include "lib/support/buffer.h"

/* A quoted JSON string, or null, that is also safe inside an HTML script element. Bytes that are
 * not UTF-8 are spelled as \xNN, so that different names stay different. */
void escape_json(struct buffer *out, const char *text);

/* One CSV field, with control characters but tab and line ends spelled out. What a spreadsheet
 * would run as a formula gets a leading apostrophe. */
void escape_csv(struct buffer *out, const char *text);

/* Text with stray bytes, and the bytes of control characters and of invisible ones such as U+202E,
 * spelled as \xNN. Returns its width in characters. */
size_t escape_terminal(struct buffer *out, const char *text);

/* The length of the UTF-8 character at `text`, or 0 if there is none. */
size_t utf8_length(const char *text);

#endif
