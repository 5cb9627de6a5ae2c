#include "core/analysis/saving.h"

#include <string.h>

bool saving_add_file(struct saving *saving, const char *name, const char *text)
{
    if (!saving->store || map_find_text(&saving->files, name) >= 0)
        return true;
    SAVE(saving, definitions, name, text);
    return map_add_text(&saving->files, name) >= 0;
}

static bool save_root(struct saving *saving, const struct root *root)
{
    struct arena memory = {0};
    const char *key = arena_printf(&memory, FACT_ROOT "%s", root->path);
    const char *value = arena_printf(&memory, "%d %s", root->rank, root->source);

    if (key && value)
        SAVE(saving, fact, key, value);
    arena_free(&memory);
    return key && value;
}

static bool save_definitions(struct saving *saving, const struct catalog *catalog)
{
    /* In the order of the roots, which decides among equals. */
    FOR_EACH (root, catalog->roots)
        FOR_EACH (entry, catalog->files) {
            const struct definitions *file = *entry;

            if (!file || file->root != *root || file->root->stored ||
                !catalog_is_primary(catalog, file) ||
                map_find_text(&saving->files, file->yaml.path) >= 0)
                continue;
            if (!saving_add_file(saving, file->yaml.path, file->yaml.text))
                return false;
            if (strcmp(file->yaml.path, (*root)->path) == 0 && !save_root(saving, *root))
                return false;
        }
    return true;
}

bool saving_catch_up(struct saving *saving, struct session *session)
{
    enum pmux_level level;
    const char *text;

    if (!saving->store)
        return true;
    if (!save_definitions(saving, session->catalog))
        return false;
    for (; (text = notes_get(&session->notes, saving->note_count, &level)); saving->note_count++)
        SAVE(saving, note, level, text);
    return true;
}

void saving_free(struct saving *saving)
{
    map_free(&saving->files);
}
