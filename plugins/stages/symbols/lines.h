/* The source lines of one ELF file. A zeroed table has not been read yet. */
#ifndef PLUGINS_STAGES_SYMBOLS_LINES_H
#define PLUGINS_STAGES_SYMBOLS_LINES_H

#include "lib/support/map.h"

#include <elfutils/libdwfl.h>

struct unit_range {
    uint64_t begin, end;
    Dwarf_Die *unit;
};

struct lines {
    bool read;
    Dwarf_Addr bias;
    ARRAY_OF(struct unit_range) ranges;
    struct map texts;
};

/* Sets *source to "file.c:12", or NULL. False if memory ran out. */
bool lines_find(struct lines *lines, Dwfl_Module *module, uint64_t address, const char **source);
void lines_free(struct lines *lines);

#endif
