/* The names file, whose lines are "index , NAME , type", as events. */
#include "plugins/converters/gpuperfapi/gpuperfapi.h"

#include "lib/amd_capture/instance.h"
#include "lib/formats/lines.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdlib.h>
#include <unistd.h>

const struct family *hardware_find(const struct chip *chip, const char *name, int *instance)
{
    char family[NAME_LIMIT + 1], folded[NAME_LIMIT + 1];
    int number;

    *instance = instance_split(family, name);
    number = map_find(&chip->family_names, folded, name_fold(folded, family));
    if (number < 0 || *instance >= (int)chip->families.items[number].instances)
        return NULL;
    return &chip->families.items[number];
}

static int add_name(struct chip *chip, const struct lines *lines)
{
    char *rest = lines->text, family[NAME_LIMIT + 1], folded[NAME_LIMIT + 1];
    const char *number = trim(strsep(&rest, ",")), *name = rest ? trim(strsep(&rest, ",")) : "";
    struct family *known;
    uint64_t index;
    int instance, slot;

    if (!*number || *number == '#')
        return 0;
    if (!number_parse_u64(number, &index) || !*name || strlen(name) > NAME_LIMIT ||
        (instance = instance_split(family, name)) >= INSTANCE_LIMIT)
        return lines_fail(lines, chip->error, "expected INDEX , NAME , TYPE");
    slot = map_add(&chip->family_names, folded, name_fold(folded, family));
    if (slot < 0 || !ARRAY_EXTEND(chip->families, (size_t)slot + 1))
        return fail_memory(chip->error);
    known = &chip->families.items[slot];
    if (!known->name)
        *known = (struct family){arena_strdup(&chip->sheet.arena, family), index, 1};
    if (instance >= (int)known->instances)
        known->instances = (unsigned)instance + 1;
    return known->name ? 0 : fail_memory(chip->error);
}

int hardware_read(struct chip *chip, const char *names_path)
{
    struct lines lines = {0};
    int rc = lines_open(&lines, names_path, chip->error);

    while (rc == 0 && (rc = lines_next(&lines, chip->error)) > 0)
        rc = add_name(chip, &lines);
    lines_close(&lines);
    return rc;
}

/* A block instance owns the indices before `end` that no earlier one does. */
struct block {
    uint64_t end, limit;
};

struct blocks {
    struct block *items;
    size_t count, capacity;
};

/* The columns are group, instance, num_events, max_discrete. */
static int read_blocks(const char *path, struct blocks *blocks, struct pmux_error *error)
{
    struct lines lines = {0};
    uint64_t end = 0;
    int rc = lines_open(&lines, path, error);

    while (rc >= 0 && (rc = lines_next(&lines, error)) > 0) {
        char *rest = lines.text;
        const char *fields[4];
        uint64_t events, limit;

        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] = or_empty(strsep(&rest, "\t"));
        if (number_parse_u64(fields[2], &events) && number_parse_u64(fields[3], &limit) &&
            !ARRAY_PUSH(*blocks, (struct block){end += events, limit}))
            rc = fail_memory(error);
    }
    lines_close(&lines);
    return rc;
}

/* Counters of two shader stages, or of two kinds of timer, cannot share a pass. */
static const char *stage_of(const char *block, const char *name)
{
    const char *stage = strchr(block, '_');

    if (name_equal(block, "GPUTime"))
        return strcasestr(name, "_TOP_TO") ? "timer-top" : "timer-bottom";
    return strncmp(block, "SQ", 2) != 0 ? NULL : stage ? stage + 1 : "all";
}

static void write_family(struct arena *arena, const struct family *family, uint64_t limit,
                         struct emit_file *file)
{
    const char *block =
        or_empty(arena_strndup(arena, family->name, instance_block_length(family->name)));
    struct pmux_pair attributes[] = {
        {"collector", "GPUPerfAPI"},
        {"instances", arena_printf(arena, "%u", family->instances)},
        {"limit", limit ? arena_printf(arena, "%llu", (unsigned long long)limit) : NULL},
        {"stage", stage_of(block, family->name)}};

    emit_event(file,
               &(struct emit_event){.name = family->name,
                                    .encoding = arena_printf(arena, "block=%s,index=%llu", block,
                                                             (unsigned long long)family->index),
                                    .attributes = attributes,
                                    .attribute_count = COUNT_OF(attributes)});
}

int hardware_write(struct chip *chip, const char *blocks_path, struct emit_file *file)
{
    struct blocks blocks = {0};
    int rc = access(blocks_path, F_OK) == 0 ? read_blocks(blocks_path, &blocks, chip->error) : 0;

    FOR_EACH (family, chip->families) {
        size_t at = 0;

        while (at < blocks.count && blocks.items[at].end <= family->index)
            at++;
        write_family(&chip->sheet.arena, family, at < blocks.count ? blocks.items[at].limit : 0,
                     file);
    }
    free(blocks.items);
    return rc;
}
