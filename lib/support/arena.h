/* Memory that is freed all at once. A zeroed arena is empty. */
#ifndef LIB_SUPPORT_ARENA_H
#define LIB_SUPPORT_ARENA_H

#include "lib/support/error.h"

#include <stdbool.h>

struct arena {
    struct arena_block *blocks;
    bool failed; /* some allocation returned NULL, so a run of copies needs only one check */
};

/* Zeroed and aligned for any type, or NULL. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

void *arena_copy(struct arena *arena, const void *data, size_t count, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
/* The copy of NULL is NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);

#endif
