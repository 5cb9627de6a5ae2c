/* The functions of one ELF file, or of the kernel, by address. A zeroed table is empty. */
#ifndef PLUGINS_STAGES_SYMBOLS_FUNCTIONS_H
#define PLUGINS_STAGES_SYMBOLS_FUNCTIONS_H

#include "lib/support/arena.h"
#include "lib/support/array.h"

#include <elfutils/libdwfl.h>

struct function {
    uint64_t begin, end;
    const char *symbol;
    const char *name; /* demangled, when first needed */
    bool sized;       /* else `end` is only a bound */
    bool global;
};

struct functions {
    ARRAY_OF(struct function) sorted;
    struct arena memory;
};

/* These three give false if memory ran out. What cannot be read leaves the table empty. */
bool functions_read_elf(struct functions *functions, Dwfl_Module *module);
bool functions_read_kernel(struct functions *functions, const struct pmux_host *host);
/* *name is NULL where no function covers the address. */
bool functions_find(struct functions *functions, uint64_t address, const char **name);

void functions_free(struct functions *functions);

#endif
