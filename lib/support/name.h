/* Names of events and metrics: case is ignored, and '-', '_' and ' ' are the same. */
#ifndef LIB_SUPPORT_NAME_H
#define LIB_SUPPORT_NAME_H

#include <stdbool.h>
#include <stddef.h>

enum { NAME_LIMIT = 1024 };

bool name_equal(const char *a, const char *b);

/* Writes the form that all spellings share, cut at NAME_LIMIT, and returns its length. */
size_t name_fold(char folded[NAME_LIMIT + 1], const char *name);

/* Finds a "did you mean". Set `wanted`, offer each known name, and read `best`, which is empty if
 * none is close. */
struct suggestion {
    const char *wanted;
    size_t distance;
    char best[128];
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

#endif
