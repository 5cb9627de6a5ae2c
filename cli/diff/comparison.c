/* What a comparison keeps beside its values: texts, facts and warnings. */
#include "cli/diff/diff.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *diff_keep(struct comparison *comparison, const char *text)
{
    const char *kept = map_intern(&comparison->texts, or_empty(text));

    comparison->memory.failed |= !kept;
    return or_empty(kept);
}

void diff_warn(struct comparison *comparison, const char *format, ...)
{
    struct pmux_error line;
    size_t known = comparison->texts.entries.count;
    const char *text;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    text = diff_keep(comparison, line.message);
    if (comparison->texts.entries.count > known && !ARRAY_PUSH(comparison->warnings, text))
        comparison->memory.failed = true;
}

void diff_set_fact(struct comparison *comparison, enum side side, const char *key,
                   const char *value)
{
    struct pmux_pair fresh = {diff_keep(comparison, key), diff_keep(comparison, value)};

    FOR_EACH (fact, comparison->facts[side])
        if (fact->key == fresh.key) {
            *fact = fresh;
            return;
        }
    comparison->memory.failed |= !ARRAY_PUSH(comparison->facts[side], fresh);
}

const char *diff_fact(const struct comparison *comparison, enum side side, const char *key)
{
    FOR_EACH (fact, comparison->facts[side])
        if (strcmp(fact->key, key) == 0)
            return fact->value;
    return "";
}

static const char *failure_of(const struct comparison *comparison, enum side side)
{
    const char *status = diff_fact(comparison, side, "exit_status");

    return *status && strcmp(status, "0") != 0 ? status : NULL;
}

const char *diff_new_failure(const struct comparison *comparison)
{
    const char *status = failure_of(comparison, SIDE_B);

    return status && strcmp(status, or_empty(failure_of(comparison, SIDE_A))) != 0 ? status : NULL;
}

/* A side that counted less needs fewer definitions. */
static bool is_start_of_list(const char *part, const char *list)
{
    return strncmp(part, list, strlen(part)) == 0 && list[strlen(part)] == ',';
}

static void check_facts_alike(struct comparison *comparison)
{
    static const struct pmux_pair telling[] = {{"cpu", "CPUs"},
                                               {"gpu", "GPUs"},
                                               {"machine", "machines"},
                                               {"host", "hosts"},
                                               {"kernel", "Linux kernels"},
                                               {"definitions", "definitions"}};

    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        const char *a = diff_fact(comparison, SIDE_A, telling[i].key);
        const char *b = diff_fact(comparison, SIDE_B, telling[i].key);

        if (strcmp(telling[i].key, "definitions") == 0 &&
            (is_start_of_list(a, b) || is_start_of_list(b, a)))
            continue;
        if (*a && *b && strcmp(a, b) != 0)
            diff_warn(comparison, "the %s differ: A has %s, and B has %s", telling[i].value, a, b);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (failure_of(comparison, side))
            diff_warn(comparison, "%c: the command exited with status %s", "AB"[side],
                      failure_of(comparison, side));
}

void diff_check_alike(struct comparison *comparison)
{
    check_facts_alike(comparison);
    FOR_EACH (entry, comparison->entries) {
        const struct measurement *a = &entry->sides[SIDE_A], *b = &entry->sides[SIDE_B];

        if (a->present && b->present && strcmp(a->formula, b->formula) != 0)
            diff_warn(comparison, "the definitions of %s differ: A has %.400s, and B has %.400s",
                      entry->name, a->formula, b->formula);
    }
}

struct entry *diff_elapsed(const struct comparison *comparison)
{
    FOR_EACH (entry, comparison->entries)
        if (entry->is_elapsed)
            return entry;
    return NULL;
}

void comparison_free(struct comparison *comparison)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        FOR_EACH (entry, comparison->entries)
            free(entry->sides[side].history.values.items);
        free(comparison->facts[side].items);
        stack_tree_free(&comparison->stacks[side]);
    }
    arena_free(&comparison->memory);
    map_free(&comparison->texts);
    map_free(&comparison->keys);
    map_free(&comparison->rows);
    free(comparison->renamed.items);
    free(comparison->entries.items);
    free(comparison->order.items);
    free(comparison->causes.items);
    free(comparison->timed.weights.items);
    free(comparison->profiled.weights.items);
    free(comparison->warnings.items);
    free(comparison->gates.items);
    free(comparison->findings.items);
}
