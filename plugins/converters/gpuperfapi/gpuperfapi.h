/* GPUPerfAPI's counters for one graphics API on one generation of GPUs. */
#ifndef GPUPERFAPI_GPUPERFAPI_H
#define GPUPERFAPI_GPUPERFAPI_H

#include "lib/convert/database.h"
#include "lib/convert/sheet.h"

enum { INPUT_LIMIT = 1 << 14 };

/* The instances of one hardware counter, such as TA0_BUSY and TA1_BUSY, under one name. */
struct family {
    const char *name;
    uint64_t index; /* GPUPerfAPI's number for its first instance */
    unsigned instances;
};

struct chip {
    char label[64]; /* of its sections: "vkgfx11" */
    struct sheet sheet;
    struct map family_names;
    ARRAY_OF(struct family) families;
    struct pmux_error *error;
};

/* The hardware counters that a formula numbers from 0. */
struct inputs {
    struct map folded_names;
    ARRAY_OF(const char *) names;
};

/* ---- hardware.c ---- */

int hardware_read(struct chip *chip, const char *names_path);
/* `blocks_path`, which gives the blocks' limits, need not exist. */
int hardware_write(struct chip *chip, const char *blocks_path, struct emit_file *file);
/* NULL if the names file lacks it. */
const struct family *hardware_find(const struct chip *chip, const char *name, int *instance);

/* ---- definitions.c ---- */

int definitions_read(struct chip *chip, const char *path);

/* ---- rpn.c ---- */

/* A failure's cause is in the sheet's terms. `equation` is cut up. */
term rpn_translate(struct chip *chip, const struct inputs *inputs, char *equation, bool is_whole);

/* Writes the pattern with `number` in place of its '*'. */
const char *fill_wildcard(struct arena *arena, const char *pattern, unsigned long number);

#endif
