/* The ranks and runs that an input is made of. */
#include "core/analysis/manifest.h"

#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>

enum { PART_LIMIT = 1 << 20, RUN_LIMIT = 1 << 20 };

int parts_add(struct manifest *manifest, const char *rank, const char *host)
{
    struct part *part = &manifest->parts.items[manifest->part];

    SAVE(&manifest->saving, part, rank, host);
    if (part->has_data) {
        if (manifest->parts.count == PART_LIMIT)
            return manifest_fail_limit(manifest, -E2BIG, PART_LIMIT, "ranks");
        if (!ARRAY_PUSH(manifest->parts, (struct part){0}))
            return manifest_no_memory(manifest);
        part = &manifest->parts.items[++manifest->part];
    }
    part->has_own_rank |= rank != NULL;
    if (rank)
        part->rank = arena_strdup(&manifest->memory, rank);
    if (host)
        part->host = arena_strdup(&manifest->memory, host);
    return manifest->memory.failed ? manifest_no_memory(manifest) : 0;
}

/* A part without a rank is numbered. A rank that is taken gets its host, then a number. */
static int name_part(struct manifest *manifest, struct part *part)
{
    struct arena *memory = &manifest->memory;
    const char *rank = part->rank ? part->rank : arena_printf(memory, "%u", manifest->part);
    const char *name = rank;

    if (name && part->host && map_find_text(&manifest->ranks, name) >= 0)
        name = arena_printf(memory, "%s@%s", rank, part->host);
    if (name && map_find_text(&manifest->ranks, name) >= 0)
        name = arena_printf(memory, "%s#%u", rank, manifest->part);
    if (name != rank && part->has_own_rank)
        manifest_remark(manifest, PMUX_LEVEL_WARNING,
                        "a rank comes more than once, and each is taken for a rank of its own; "
                        "report several jobs, or profiling cycles, one at a time");
    part->rank = name;
    return name && map_add_text(&manifest->ranks, name) >= 0 ? 0 : manifest_no_memory(manifest);
}

int parts_begin_data(struct manifest *manifest, uint32_t run)
{
    struct part *part = &manifest->parts.items[manifest->part];
    int rc;

    if (run >= RUN_LIMIT)
        return manifest_fail_limit(manifest, -E2BIG, RUN_LIMIT, "runs");
    if (run >= part->run_count)
        part->run_count = run + 1;
    if (part->has_data)
        return 0;
    part->has_data = true;
    rc = name_part(manifest, part);
    return rc < 0 ? rc : 1;
}

const char *parts_label(struct manifest *manifest, uint32_t run)
{
    char text[NUMBER_SIZE + 8];

    if (manifest->part || facts_get(manifest, "ranks"))
        return manifest->parts.items[manifest->part].rank;
    if (!run && !facts_get(manifest, "runs"))
        return NULL;
    snprintf(text, sizeof text, "run %u", run + 1);
    return map_intern(&manifest->reasons.texts, text);
}

static int by_elapsed_time(const void *left, const void *right)
{
    const struct part *a = left, *b = right;

    return (a->elapsed_ns > b->elapsed_ns) - (a->elapsed_ns < b->elapsed_ns);
}

static int conclude_time(struct manifest *manifest, const char *key, uint64_t time_ns)
{
    char text[NUMBER_SIZE];

    text[number_print_u64(text, time_ns)] = '\0';
    return facts_conclude(manifest, key, text);
}

static int conclude_times(struct manifest *manifest, struct part *timed, size_t count)
{
    const struct part *slowest = &timed[count - 1], *median = &timed[(count - 1) / 2];
    int rc;

    qsort(timed, count, sizeof *timed, by_elapsed_time);
    rc = conclude_time(manifest, "elapsed_ns", slowest->elapsed_ns);
    if (rc < 0 || slowest->elapsed_ns == median->elapsed_ns)
        return rc;
    rc = facts_conclude(manifest, "slowest_rank", slowest->rank);
    return rc < 0 ? rc : conclude_time(manifest, "median_rank_ns", median->elapsed_ns);
}

int parts_compare_times(struct manifest *manifest)
{
    struct part *timed = calloc(manifest->parts.count, sizeof *timed);
    size_t count = 0;
    int rc = 0;

    if (!timed)
        return manifest_no_memory(manifest);
    FOR_EACH (part, manifest->parts)
        if (part->has_data && part->elapsed_ns)
            timed[count++] = *part;
    if (count)
        rc = conclude_times(manifest, timed, count);
    free(timed);
    return rc;
}
