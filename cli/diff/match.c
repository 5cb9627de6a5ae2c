/* Decides which value of A is which value of B. */
#include "cli/diff/diff.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Past this many modules that only one side has, the rest keep their names. */
enum { LONE_MODULE_LIMIT = 16 };

struct lone_modules {
    const char *names[LONE_MODULE_LIMIT];
    size_t count;
};

static void add_key_part(struct buffer *key, const char *text)
{
    buffer_add(key, text, strlen(text) + 1);
}

/* Returns the length of the key's beginning, which is the row's key. */
static size_t make_key(struct buffer *key, const struct entry *entry)
{
    const char *const row[] = {entry->scope, entry->id, entry->part, entry->module, entry->reason};
    char folded[NAME_LIMIT + 1];
    size_t length;

    key->length = 0;
    for (size_t i = 0; i < COUNT_OF(row); i++)
        add_key_part(key, row[i]);
    length = key->length;
    name_fold(folded, entry->name);
    add_key_part(key, entry->device);
    add_key_part(key, folded);
    buffer_putc(key, (char)entry->kind);
    return length;
}

struct entry *diff_match(struct comparison *comparison, const struct entry *model,
                         struct buffer *scratch)
{
    size_t row_length = make_key(scratch, model), known = comparison->entries.count;
    int row, index;

    if (scratch->failed || !ARRAY_RESERVE(comparison->entries, known + 1) ||
        (row = map_add(&comparison->rows, scratch->data, row_length)) < 0 ||
        (index = map_add(&comparison->keys, scratch->data, scratch->length)) < 0)
        return NULL;
    if ((size_t)index == known) {
        comparison->entries.items[comparison->entries.count++] = *model;
        comparison->entries.items[index].row = (size_t)row;
    }
    return &comparison->entries.items[index];
}

/* ---- Modules and devices under two names ---- */

const char *diff_renamed(const struct comparison *comparison, const char *name)
{
    FOR_EACH (pair, comparison->renamed)
        if (strcmp(pair->key, name) == 0)
            return pair->value;
    return name;
}

static bool is_named_by_module(const char *scope)
{
    return strncmp(scope, "module", strlen("module")) == 0 ||
           strncmp(scope, "process", strlen("process")) == 0;
}

void diff_rename(const struct comparison *comparison, struct entry *entry)
{
    const char **outer = strchr(entry->scope, '/') ? &entry->part : &entry->id;

    entry->module = diff_renamed(comparison, entry->module);
    entry->device = diff_renamed(comparison, or_empty(entry->device));
    if (is_named_by_module(entry->scope))
        *outer = diff_renamed(comparison, *outer);
}

static bool is_code(const struct entry *entry)
{
    return entry->is_cost && *entry->module && *entry->module != '[';
}

static void find_lone_modules(struct comparison *comparison, enum side side,
                              struct lone_modules *lone)
{
    struct map taken = {0};

    FOR_EACH (entry, comparison->entries)
        if (is_code(entry) && entry->sides[!side].present)
            comparison->memory.failed |= map_add_text(&taken, entry->module) < 0;
    FOR_EACH (entry, comparison->entries) {
        if (!is_code(entry) || map_find_text(&taken, entry->module) >= 0)
            continue;
        comparison->memory.failed |= map_add_text(&taken, entry->module) < 0;
        if (lone->count < LONE_MODULE_LIMIT)
            lone->names[lone->count++] = entry->module;
    }
    map_free(&taken);
}

/* Two programs, as ./old and ./new, or two versions of one library. */
static bool may_be_one(const char *a, const char *b)
{
    const char *ending = strstr(a, ".so");

    if (!ending)
        return !strstr(b, ".so");
    return strncmp(a, b, (size_t)(ending - a) + strlen(".so")) == 0;
}

static size_t count_shared_rows(const struct comparison *comparison, struct pmux_pair modules,
                                struct buffer *key)
{
    size_t shared = 0;

    FOR_EACH (entry, comparison->entries) {
        struct entry twin;

        if (entry->module != modules.key || !entry->is_cost || *entry->id == '[')
            continue;
        twin = *entry;
        twin.module = modules.value;
        make_key(key, &twin);
        shared += !key->failed && map_find(&comparison->keys, key->data, key->length) >= 0;
    }
    return shared;
}

/* Of the modules that only one side has, the two with the most functions in common. */
static struct pmux_pair find_twins(struct comparison *comparison, struct buffer *key)
{
    struct lone_modules a = {0}, b = {0};
    struct pmux_pair best = {0};
    size_t most = 0;

    find_lone_modules(comparison, SIDE_A, &a);
    find_lone_modules(comparison, SIDE_B, &b);
    for (size_t i = 0; i < a.count * b.count; i++) {
        struct pmux_pair pair = {a.names[i / b.count], b.names[i % b.count]};
        size_t shared =
            may_be_one(pair.key, pair.value) ? count_shared_rows(comparison, pair, key) : 0;

        if (shared > most) {
            most = shared;
            best = pair;
        }
    }
    return best;
}

/* The side's numbered device, such as gpu1, if it has exactly one. */
static const char *only_device(const struct comparison *comparison, enum side side)
{
    const char *only = NULL;

    FOR_EACH (entry, comparison->entries) {
        if (!entry->sides[side].present || !entry->is_cost || !strpbrk(entry->device, DIGITS))
            continue;
        if (only && only != entry->device)
            return NULL;
        only = entry->device;
    }
    return only;
}

/* A job gets whichever GPU is free. */
static struct pmux_pair find_twin_devices(const struct comparison *comparison)
{
    const char *a = only_device(comparison, SIDE_A), *b = only_device(comparison, SIDE_B);

    if (a && b && a != b && strncmp(a, b, strcspn(a, DIGITS)) == 0)
        return (struct pmux_pair){a, b};
    return (struct pmux_pair){0};
}

static void move_entry(struct comparison *comparison, const struct entry *old, struct buffer *key)
{
    struct entry model = *old, *entry;

    memset(model.sides, 0, sizeof model.sides);
    diff_rename(comparison, &model);
    entry = diff_match(comparison, &model, key);
    comparison->memory.failed |= !entry;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (entry && !entry->sides[side].present)
            entry->sides[side] = old->sides[side];
        else
            free(old->sides[side].history.values.items);
    }
}

static void match_again(struct comparison *comparison, struct buffer *key)
{
    struct comparison old = *comparison;

    comparison->keys = comparison->rows = (struct map){0};
    comparison->entries = (struct comparison){0}.entries;
    FOR_EACH (entry, old.entries)
        move_entry(comparison, entry, key);
    map_free(&old.keys);
    map_free(&old.rows);
    free(old.entries.items);
}

void diff_match_renamed(struct comparison *comparison)
{
    struct buffer key = {0};
    struct pmux_pair twins;

    while (!comparison->memory.failed && ((twins = find_twins(comparison, &key)).key ||
                                          (twins = find_twin_devices(comparison)).key)) {
        if (ARRAY_PUSH(comparison->renamed, twins))
            match_again(comparison, &key);
        else
            comparison->memory.failed = true;
    }
    comparison->memory.failed |= key.failed;
    buffer_free(&key);
}
