/* The output of `pmux plan`. */
#ifndef TESTS_BACKENDS_X86_PLAN_H
#define TESTS_BACKENDS_X86_PLAN_H

#include "lib/support/array.h"
#include "tests/support/run.h"

struct planned {
    unsigned group; /* 0: it is in none */
    const char *device, *name, *encoding;
};

struct listed_plan {
    const struct planned *items;
    size_t count;
};

/* Its rows last until the next call. */
struct listed_plan plan_of(const char *options);
size_t group_count(struct listed_plan plan, const char *device);
const struct planned *find_planned(struct listed_plan plan, const char *name);

/* The register value that "cpu/event=0xc4,umask=0x1/" stands for. *extra gets that of config1. */
uint64_t config_of(const char *encoding, uint64_t *extra);

#endif
