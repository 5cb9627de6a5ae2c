/* mapfile.csv: which folder is for which CPUs. */
#include "lib/convert/models.h"
#include "lib/formats/csv.h"
#include "lib/support/number.h"
#include "plugins/converters/pmu_events/pmu_events.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

enum { ROW_LIMIT = 1000, PATTERN_LIMIT = 200, MODEL_COUNT = 256 };

static const char hexadecimal[] = "0123456789ABCDEF";

static bool is_comment(const char *line)
{
    return *line == '#';
}

static int add_row(struct database *database, struct mapfile *mapfile, const struct csv *csv)
{
    struct arena *arena = &database->arena;
    struct mapfile_row row = {
        .id = arena_strdup(arena, csv_text(csv, 0)),
        .version = arena_strdup(arena, csv_text(csv, csv_column(csv, "Version"))),
        .folder = arena_strdup(arena, csv_text(csv, csv_column(csv, "Filename")))};

    if (arena->failed)
        return fail_memory(database->error);
    if (mapfile->count == ROW_LIMIT)
        return lines_fail(&csv->lines, database->error, "more than %d rows", ROW_LIMIT);
    /* Counted repeats and back-references can take regcomp for ever. */
    if (strlen(row.id) > PATTERN_LIMIT || strpbrk(row.id, "{\\") || strstr(row.id, ")+") ||
        strstr(row.id, "++"))
        return lines_fail(&csv->lines, database->error, "the CPU's pattern is too complex");
    return ARRAY_PUSH(*mapfile, row) ? 0 : fail_memory(database->error);
}

int mapfile_read(struct database *database, const char *root, struct mapfile *mapfile)
{
    const char *path = arena_printf(&database->arena, "%s/mapfile.csv", root);
    struct csv csv = {0};
    int rc = path ? csv_open(&csv, path, (const char *[]){"Filename", NULL}, database->error)
                  : fail_memory(database->error);

    csv.skip = is_comment;
    while (rc >= 0 && (rc = csv_next(&csv, database->error)) > 0)
        rc = add_row(database, mapfile, &csv);
    csv_close(&csv);
    return rc;
}

/* ---- x86 ---- */

/* The length of "AuthenticAMD-25-", or 0 if the pattern does not start with such plain text. */
static size_t family_length(const char *pattern)
{
    const char *dash = strchr(pattern, '-'), *second = dash ? strchr(dash + 1, '-') : NULL;
    size_t length = second ? (size_t)(second + 1 - pattern) : 0;

    return strcspn(pattern, "([.") < length ? 0 : length;
}

/* Sets fits[model] to `value` for each model of the family that the pattern fits. Returns whether
 * that changed any, or a failure. */
static int mark_models(struct database *database, const char *pattern, bool *fits, bool value)
{
    char id[PATTERN_LIMIT + 8];
    regmatch_t found;
    regex_t compiled;
    int changed = 0;

    if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
        return fail(database->error, -EINVAL, "mapfile.csv: %s is no regular expression", pattern);
    for (unsigned model = 0; model < MODEL_COUNT; model++) {
        snprintf(id, sizeof id, "%.*s%X", (int)family_length(pattern), pattern, model);
        if (regexec(&compiled, id, 1, &found, 0) == 0 && !found.rm_so && !id[found.rm_eo]) {
            changed |= fits[model] != value;
            fits[model] = value;
        }
    }
    regfree(&compiled);
    return changed;
}

static const char *print_models(struct arena *arena, const char *pattern, const bool *fits)
{
    struct buffer list = {0};

    for (size_t high = 0; high < 16; high++) {
        char digits[17] = "";

        for (size_t low = 0, count = 0; low < 16; low++)
            if (fits[high * 16 + low])
                digits[count++] = hexadecimal[low];
        if (digits[0])
            buffer_printf(&list, "%s%.*s[%s]", list.length ? "|" : "", high != 0,
                          &hexadecimal[high], digits[15] ? "0-9A-F" : digits);
    }

    const char *result = list.length ? arena_printf(arena, "%.*s(%s)", (int)family_length(pattern),
                                                    pattern, buffer_text(&list))
                                     : NULL;
    arena->failed |= list.failed;
    buffer_free(&list);
    return result;
}

/* *pattern is NULL if the rows above leave it nothing. */
static int x86_pattern(struct database *database, const struct mapfile *mapfile,
                       const struct mapfile_row *row, const char **pattern)
{
    size_t length = family_length(row->id);
    bool fits[MODEL_COUNT] = {0}, overlaps = false;
    int rc = mark_models(database, row->id, fits, true);

    for (const struct mapfile_row *above = mapfile->items; above < row && rc >= 0; above++)
        if (length && strncmp(above->id, row->id, length) == 0)
            overlaps |= (rc = mark_models(database, above->id, fits, false)) > 0;
    *pattern = overlaps ? print_models(&database->arena, row->id, fits)
                        : model_from_mapfile(&database->arena, row->id);
    return rc < 0 ? rc : 0;
}

/* ---- arm64 ---- */

const char *midr_pattern(struct arena *arena, uint64_t midr)
{
    unsigned implementer = midr >> 24 & 0xff, variant = midr >> 20 & 0xf;
    unsigned part = midr >> 4 & 0xffff, revision = midr & 0xf;

    if (!variant && !revision)
        return arena_printf(arena, "0x%02x.%04x.", implementer, part);
    if (variant == 0xf)
        return arena_printf(arena, "0x%02xf%04x[%s]", implementer, part, hexadecimal + revision);
    return arena_printf(arena, "0x%02x(%x%04x[%s]|[%s]%04x.)", implementer, variant, part,
                        hexadecimal + revision, hexadecimal + variant + 1, part);
}

int mapfile_match(struct database *database, const struct mapfile *mapfile, struct model *model)
{
    FOR_EACH (row, *mapfile) {
        const char *pattern = NULL;
        uint64_t midr;
        int rc = 0;

        if (strcmp(base_name(row->folder), model->name) != 0)
            continue;
        if (number_parse_u64(row->id, &midr))
            pattern = midr_pattern(&database->arena, midr);
        else if (family_length(row->id) && (rc = x86_pattern(database, mapfile, row, &pattern)) < 0)
            return rc;
        if (!pattern)
            continue;
        if (!ARRAY_RESERVE(model->cpus, model->cpus.count + 2))
            return fail_memory(database->error);
        model->cpus.items[model->cpus.count++] = pattern;
        model->cpus.items[model->cpus.count] = NULL;
        model->version = row->version;
    }
    return 0;
}
