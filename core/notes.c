#include "core/notes.h"

#include <stdlib.h>

enum { NOTE_LIMIT = 1000 };

void notes_add(struct notes *notes, enum pmux_level level, const char *text)
{
    pthread_mutex_lock(&notes->lock);
    if (notes->levels.count >= NOTE_LIMIT)
        text = "more notes are left out";
    if (!ARRAY_RESERVE(notes->levels, notes->levels.count + 1) ||
        map_add_text(&notes->texts, text) < 0)
        notes->lost = true;
    else if (notes->texts.entries.count > notes->levels.count)
        notes->levels.items[notes->levels.count++] = level;
    pthread_mutex_unlock(&notes->lock);
}

const char *notes_get(struct notes *notes, size_t index, enum pmux_level *level)
{
    const char *text = NULL;

    pthread_mutex_lock(&notes->lock);
    if (index < notes->levels.count) {
        text = notes->texts.entries.items[index].key;
        *level = notes->levels.items[index];
    }
    pthread_mutex_unlock(&notes->lock);
    return text;
}

void notes_free(struct notes *notes)
{
    map_free(&notes->texts);
    free(notes->levels.items);
}
