/* Steps through JSON in memory without building values. Jansson, which builds them, takes ten times
 * as long over a trace. After a fault every call does nothing, so check once at the end. */
#ifndef PLUGINS_IMPORTERS_TORCH_CURSOR_H
#define PLUGINS_IMPORTERS_TORCH_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { CURSOR_DEPTH_LIMIT = 256 };

/* A NUL must stand at `end`. A fault with `at` there means that more text may mend it. */
struct cursor {
    const char *at, *end;
    const char *fault; /* what is wrong at `at` */
};

/* A string without its quotes but with its escapes, or any other value whole. NULL: absent. */
struct token {
    const char *text;
    size_t length;
};

#define TOKEN_IS(token, literal)                                                                   \
    ((token).length == sizeof(literal) - 1 &&                                                      \
     memcmp((token).text, literal, sizeof(literal) - 1) == 0)

/* Skips blanks, and gives the next character without taking it. */
static inline char cursor_peek(struct cursor *cursor)
{
    const char *at = cursor->at;

    while ((unsigned char)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    cursor->at = at;
    return *at;
}

/* Takes this '{' or '['. */
void cursor_enter(struct cursor *cursor, char opening);

/* Whether the object or array has another member, whose value is then next. `index` counts them. */
bool cursor_member(struct cursor *cursor, size_t index, struct token *key);
bool cursor_element(struct cursor *cursor, size_t index);

struct token cursor_value(struct cursor *cursor);

/* The digits that end the token, as in 7, "7" and "stream 7". False if there are none. */
bool token_count(struct token token, uint64_t *count);

/* Exactly, which a double cannot do for times since 1970. False if it is no such time. */
bool token_microseconds(struct token token, uint64_t *time_ns);

bool token_number(struct token token, double *number);

#endif
