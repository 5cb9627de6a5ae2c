/* A borrowed part of a line of text. */
#ifndef LIB_FORMATS_SPAN_H
#define LIB_FORMATS_SPAN_H

#include <stdbool.h>
#include <string.h>

/* It is not ended by a NUL. */
struct span {
    const char *text;
    size_t length;
};

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){start, (size_t)(end - start)};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.length == b.length && (!a.length || !memcmp(a.text, b.text, a.length));
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equal(span, (struct span){text, strlen(text)});
}

static inline bool span_starts(struct span span, const char *prefix)
{
    return span.length >= strlen(prefix) && !memcmp(span.text, prefix, strlen(prefix));
}

#endif
