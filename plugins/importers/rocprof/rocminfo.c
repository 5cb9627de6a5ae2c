#include "plugins/importers/rocprof/rocminfo.h"

#include "lib/formats/lines.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <string.h>

enum key { NODE, UNITS, SIMDS, ENGINES, ARRAYS, WAVE_SIZE, WAVES, CLOCK, CHIP, KEY_COUNT };

static const char *const keys[KEY_COUNT] = {"Node",
                                            "Compute Unit",
                                            "SIMDs per CU",
                                            "Shader Engines",
                                            "Shader Arrs. per Eng.",
                                            "Wavefront Size",
                                            "Max Waves Per CU",
                                            "Max Clock Freq. (MHz)",
                                            "Chip ID"};

struct section {
    char name[64], product[256];
    double numbers[KEY_COUNT];
};

static void read_line(struct section *section, char *line)
{
    char *colon = strchr(line, ':');

    if (!colon)
        return;
    *colon = '\0';

    const char *key = trim(line), *value = trim(colon + 1);
    /* The agent's own name comes before those of its instruction sets. */
    if (!strcmp(key, "Name") && !*section->name)
        snprintf(section->name, sizeof section->name, "%s", value);
    if (!strcmp(key, "Marketing Name"))
        snprintf(section->product, sizeof section->product, "%s", value);
    for (size_t i = 0; i < KEY_COUNT; i++) {
        double number = strcmp(key, keys[i]) ? -1 : number_scan(value, NULL);

        if (number >= 0 && number < 0x1p32)
            section->numbers[i] = number;
    }
}

static int add_section(struct capture *capture, const struct section *section,
                       struct pmux_error *error)
{
    const double *numbers = section->numbers;
    const struct constant constants[] = {
        {"simd_count", numbers[UNITS] * numbers[SIMDS]},
        {"simd_per_cu", numbers[SIMDS]},
        {"array_count", numbers[ENGINES] * numbers[ARRAYS]},
        {"simd_arrays_per_engine", numbers[ARRAYS]},
        {"wave_front_size", numbers[WAVE_SIZE]},
        {"max_waves_per_simd", numbers[SIMDS] > 0 ? numbers[WAVES] / numbers[SIMDS] : 0},
        {"max_engine_clk_fcompute", numbers[CLOCK]},
        {"device_id", numbers[CHIP]},
    };

    if (strncmp(section->name, "gfx", 3) != 0)
        return 0;

    uint64_t node = (uint64_t)numbers[NODE];
    int agent = capture_agent(capture, node, section->name, section->product, error);
    int rc = agent < 0 ? agent : capture_alias(capture, node, agent, error);
    for (size_t i = 0; i < COUNT_OF(constants) && rc == 0; i++)
        rc = capture_constant(capture, agent, constants[i].name, constants[i].value, error);
    return rc;
}

int rocminfo_read(struct capture *capture, const char *path, struct pmux_error *error)
{
    struct section section = {0};
    struct lines lines;
    int rc = lines_open(&lines, path, error);

    while (rc >= 0 && (rc = lines_next(&lines, error)) > 0) {
        if (strncmp(lines.text, "Agent ", strlen("Agent ")) != 0) {
            read_line(&section, lines.text);
        } else {
            rc = add_section(capture, &section, error);
            section = (struct section){0};
        }
    }
    lines_close(&lines);
    return rc < 0 ? rc : add_section(capture, &section, error);
}
