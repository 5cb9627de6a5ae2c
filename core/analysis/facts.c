/* Facts and definitions: what a profile remembers beside its counts. */
#include "core/analysis/manifest.h"

#include "lib/support/number.h"

#include <string.h>

const char *facts_get(const struct manifest *manifest, const char *key)
{
    int index = map_find_text(&manifest->fact_keys, key);

    return index < 0 || (size_t)index >= manifest->facts.count ? NULL
                                                               : manifest->facts.items[index].value;
}

/* Within a part the last value wins, and among parts the first, but for a failure of any. */
static bool replaces(const struct manifest *manifest, const struct fact *fact, const char *key,
                     const char *value)
{
    if (!fact->value)
        return true;
    if (strcmp(fact->value, value) == 0)
        return false;
    return fact->part == manifest->part ||
           (strcmp(key, "exit_status") == 0 && strcmp(fact->value, "0") == 0);
}

/* 1 if the fact has changed. */
static int keep(struct manifest *manifest, const char *key, const char *value)
{
    int index = map_add_text(&manifest->fact_keys, key);

    if (index < 0 || !ARRAY_EXTEND(manifest->facts, (size_t)index + 1))
        return manifest_no_memory(manifest);
    if (!replaces(manifest, &manifest->facts.items[index], key, value))
        return 0;
    if (!(value = arena_strdup(&manifest->memory, value)))
        return manifest_no_memory(manifest);
    manifest->facts.items[index] = (struct fact){value, manifest->part};
    return 1;
}

int facts_conclude(struct manifest *manifest, const char *key, const char *value)
{
    int index = map_find_text(&manifest->fact_keys, key), rc;

    if (index >= 0 && (size_t)index < manifest->facts.count)
        manifest->facts.items[index].value = NULL;
    rc = keep(manifest, key, value);
    return rc < 0 ? rc : 0;
}

/* The ranks of a job may differ in their arguments, but seldom in their program. */
static void check_program(struct manifest *manifest, const char *command)
{
    const char *first = facts_get(manifest, "command");
    size_t length = strcspn(command, " "), first_length = strcspn(first, " ");

    if (!manifest->parts.items[manifest->part].has_own_rank &&
        (length != first_length || strncmp(command, first, length) != 0))
        manifest_remark(manifest, PMUX_LEVEL_WARNING,
                        "the inputs ran different programs, but are added up as ranks of one job; "
                        "to compare two, use `pmux diff`");
}

int facts_take(struct manifest *manifest, const char *key, const char *value)
{
    struct part *part = &manifest->parts.items[manifest->part];
    int changed = keep(manifest, key, value);

    if (changed < 0)
        return changed;
    if (strncmp(key, FACT_REQUEST, strlen(FACT_REQUEST)) == 0)
        return changed ? recall_fact(manifest, key, value) : 0;
    if (strcmp(key, "command") == 0)
        check_program(manifest, value);
    if (strcmp(key, "start_ns") == 0)
        manifest->states_start = number_parse_u64(value, &manifest->start_ns);
    if (strcmp(key, "elapsed_ns") == 0)
        number_parse_u64(value, &part->elapsed_ns);
    if (strcmp(key, "host") == 0 && !part->host)
        part->host = arena_strdup(&manifest->memory, value);
    SAVE(&manifest->saving, fact, key, value);
    return 0;
}

int facts_take_definitions(struct manifest *manifest, const char *name, const char *text)
{
    struct catalog *catalog = manifest->session->catalog;
    unsigned before = catalog->generation;
    int rc = catalog_store_file(catalog, name, text, &manifest->error);

    manifest->generation += catalog->generation != before;
    if (rc == 0 && !saving_add_file(&manifest->saving, name, text))
        return manifest_no_memory(manifest);
    return rc < 0 ? rc : 0;
}
