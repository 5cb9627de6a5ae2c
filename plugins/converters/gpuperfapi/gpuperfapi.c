/* Pairs each names file with its definitions. Each API is a source of its own, NAME-API. */
#include "plugins/converters/gpuperfapi/gpuperfapi.h"

#include "lib/support/name.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEPTH = 4 };

static int find_names(struct file_list *list, const char *path, struct pmux_error *error)
{
    return folder_find(list, path, "public_counter_names_*_gfx*.txt", DEPTH, error);
}

struct variant {
    const char *names_path;
    char api[16], generation[16];
};

/* A checkout keeps the two kinds of file in different folders, so the nearest is taken. */
static const char *find_definitions(struct database *database, const struct variant *variant)
{
    const char *pattern =
        arena_printf(&database->arena, "public_counter_definitions_%s%s.txt",
                     strcmp(variant->api, "cl") == 0 ? "compute_" : "", variant->generation);
    char *folder = arena_strdup(&database->arena, variant->names_path), *slash;
    const char *found = NULL;

    for (unsigned up = 0; up < 3 && !found && pattern && folder && (slash = strrchr(folder, '/'));
         up++) {
        struct file_list list = {0};

        *slash = '\0';
        folder_find(&list, folder, pattern, up > 0, &(struct pmux_error){""});
        found = list.paths.count ? arena_strdup(&database->arena, list.paths.items[0]) : NULL;
        file_list_free(&list);
    }
    return found;
}

static const char *gpu_pattern(struct arena *arena, const char *generation)
{
    return strcmp(generation, "gfx10") == 0 ? "gfx10(1.)?"
                                            : arena_printf(arena, "%s.*", generation);
}

static int save_chip(struct database *database, const struct variant *variant, struct chip *chip)
{
    struct arena *arena = &database->arena;
    const char *gpus[] = {gpu_pattern(arena, variant->generation), NULL};
    const char *stem = or_empty(arena_printf(arena, "%s_%s", variant->api, variant->generation));
    int folder_length = (int)(base_name(variant->names_path) - variant->names_path);
    struct emit_match match = {.gpus = gpus};
    struct emit_file events = {0};
    int rc = hardware_write(chip,
                            or_empty(arena_printf(arena, "%.*s%s.blocks.tsv", folder_length,
                                                  variant->names_path, stem)),
                            &events);

    emit_key(&chip->sheet.file, "source",
             arena_printf(arena, "%s-%s", database->source, variant->api));
    if (rc == 0 && (rc = sheet_write(&chip->sheet, false, database->error)) == 0)
        rc = database_save_matched(database, &chip->sheet.file,
                                   arena_printf(arena, "%s.yaml", stem), &match, false);
    if (rc == 0)
        rc = database_save_matched(database, &events, arena_printf(arena, "%s-events.yaml", stem),
                                   &match, true);
    emit_free(&events);
    return rc;
}

static int convert_variant(struct database *database, const struct variant *variant)
{
    const char *definitions = find_definitions(database, variant);
    struct chip chip = {.error = database->error};
    int rc;

    if (!definitions)
        return database->arena.failed
                   ? fail_memory(database->error)
                   : fail(database->error, -EINVAL,
                          "%s: no public_counter_definitions file of %s is near it",
                          variant->names_path, variant->generation);
    snprintf(chip.label, sizeof chip.label, "%s%s", variant->api, variant->generation);
    if ((rc = hardware_read(&chip, variant->names_path)) == 0 &&
        (rc = definitions_read(&chip, definitions)) == 0)
        rc = save_chip(database, variant, &chip);
    sheet_free(&chip.sheet);
    map_free(&chip.family_names);
    free(chip.families.items);
    return rc;
}

static bool parse_variant(const char *path, struct variant *variant)
{
    char name[64];

    snprintf(name, sizeof name, "%s", base_name(path));
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    variant->names_path = path;
    return sscanf(name, "public_counter_names_%15[a-z0-9]_%15[a-z0-9]", variant->api,
                  variant->generation) == 2;
}

static int fill(struct database *database)
{
    struct file_list list = {0};
    int rc = find_names(&list, database->path, database->error);

    /* The first source to define a name wins, and OpenCL's are the ones for compute kernels. */
    for (int for_compute = 1; for_compute >= 0; for_compute--)
        for (size_t i = list.paths.count; i-- && rc >= 0;) {
            struct variant variant;

            if (parse_variant(list.paths.items[i], &variant) &&
                (strcmp(variant.api, "cl") == 0) == for_compute &&
                (rc = database_claim(database, base_name(variant.names_path), variant.names_path)) >
                    0)
                rc = convert_variant(database, &variant);
        }
    file_list_free(&list);
    return rc < 0 ? rc : 0;
}

DEFINE_DATABASE_CONVERTER("gpuperfapi", "GPUPerfAPI's counter definitions and names", find_names,
                          fill)
