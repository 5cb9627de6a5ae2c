/* LIKWID's src/includes/perfmon_CHIP_events.txt. A line "EVENT_NAME code counters" is followed by a
 * line "UMASK_NAME_PART mask" for each event, and options come just before the mask. */
#include "lib/formats/lines.h"
#include "lib/support/name.h"
#include "lib/support/number.h"
#include "plugins/converters/likwid/likwid.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { WORD_COUNT = 4, OPTIONS_SIZE = 128 };

struct reader {
    struct chip *chip;
    uint64_t code;
    bool on_core, usable;
    char options[OPTIONS_SIZE];
};

static const char *table_name(const char *chip)
{
    static const struct pmux_pair names[] = {
        {"CLX", "cascadelakeX"},  {"ICL", "icelake"},           {"RKL", "icelake"},
        {"ICX", "icelakeX"},      {"TGL", "tigerlake"},         {"SPR", "sapphirerapids"},
        {"EMR", "emeraldrapids"}, {"GNR", "graniterapids"},     {"SRF", "sierraforrest"},
        {"arm8", "a57"},          {"arm8_n1", "neon1"},         {"arm8_tx2", "cavtx2"},
        {"arm64fx", "a64fx"},     {"broadwellD", "broadwelld"}, {"nvidia_grace", "nvidiagrace"},
        {"pentiumm", "pm"}};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(chip, names[i].key) == 0)
            return names[i].value;
    return chip;
}

static void read_options(struct reader *reader, char *list)
{
    static const struct pmux_pair terms[] = {{"EVENT_OPTION_THRESHOLD", "cmask"},
                                             {"EVENT_OPTION_EDGE", "edge"},
                                             {"EVENT_OPTION_INVERT", "inv"},
                                             {"EVENT_OPTION_ANYTHREAD", "any"}};
    char *value;

    while ((value = strsep(&list, ","))) {
        const char *key = strsep(&value, "="), *name = NULL;
        size_t used = strlen(reader->options);
        uint64_t number;

        for (size_t i = 0; i < COUNT_OF(terms); i++)
            name = strcmp(key, terms[i].key) == 0 ? terms[i].value : name;
        reader->usable &= name && value && number_parse_u64(value, &number) && used < 80;
        if (reader->usable)
            snprintf(reader->options + used, OPTIONS_SIZE - used, ",%s=%" PRIu64, name, number);
    }
}

static int add_event(struct reader *reader, const char *name, uint64_t mask)
{
    struct chip *chip = reader->chip;
    char umask[32] = "";

    if (map_find_text(&chip->table_names, name) >= 0)
        return 0;
    if (mask)
        snprintf(umask, sizeof umask, ",umask=0x%" PRIx64, mask);

    const char *encoding = arena_printf(&chip->sheet.arena, "event=0x%" PRIx64 "%s%s", reader->code,
                                        umask, reader->options);
    return encoding && ARRAY_PUSH(chip->table_encodings, encoding) &&
                   map_add_text(&chip->table_names, name) >= 0
               ? 0
               : -ENOMEM;
}

static int read_line(struct reader *reader, char *text)
{
    char *words[WORD_COUNT] = {0}, *rest;
    uint64_t mask;
    int rc = 0;

    text[strcspn(text, "#")] = '\0';
    for (size_t i = 0; i < WORD_COUNT; i++)
        words[i] = strtok_r(i ? NULL : text, " \t", &rest);
    if (!words[1])
        return 0;
    if (!strncmp(words[0], "DEFAULT_OPTIONS_", strlen("DEFAULT_OPTIONS_"))) {
        read_options(reader, words[1]);
        return 0;
    }
    if (!strncmp(words[0], "EVENT_", strlen("EVENT_")))
        reader->on_core =
            words[2] && !strncmp(words[2], "PMC", 3) && number_parse_u64(words[1], &reader->code);
    else if (strncmp(words[0], "UMASK_", strlen("UMASK_")) != 0)
        return 0;
    /* Further numbers go to registers in ways of LIKWID's own. */
    else if (reader->on_core && reader->usable && !words[2] && number_parse_u64(words[1], &mask))
        rc = add_event(reader, words[0] + strlen("UMASK_"), mask);
    reader->usable = true;
    reader->options[0] = '\0';
    return rc;
}

int read_table(struct chip *chip, const char *folder, struct pmux_error *error)
{
    const char *path =
        arena_printf(&chip->sheet.arena, "%s/../../src/includes/perfmon_%s_events.txt", folder,
                     table_name(chip->name));
    struct reader reader = {.chip = chip};
    struct lines lines;

    if (!path || access(path, F_OK) < 0)
        return path ? 0 : fail_memory(error);

    int rc = lines_open(&lines, path, error);
    while (rc >= 0 && (rc = lines_next(&lines, error)) > 0)
        rc = read_line(&reader, lines.text) < 0 ? fail_memory(error) : 0;
    lines_close(&lines);
    return rc;
}
