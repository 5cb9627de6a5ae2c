/* Lines for the reader of a report, each kept once. */
#ifndef CORE_NOTES_H
#define CORE_NOTES_H

#include "lib/support/map.h"

#include <pthread.h>

struct notes {
    pthread_mutex_t lock;
    struct map texts;
    ARRAY_OF(enum pmux_level) levels;
    bool lost; /* memory ran out */
};

/* [any thread] */
void notes_add(struct notes *notes, enum pmux_level level, const char *text);

/* [any thread] NULL past the last. The text lives as long as the notes. */
const char *notes_get(struct notes *notes, size_t index, enum pmux_level *level);

void notes_free(struct notes *notes);

#endif
