/* What DWARF says of an address in one ELF file: its source line, and the functions that were
 * inlined there. A zeroed table has not been read yet. */
#ifndef PLUGINS_STAGES_SYMBOLS_LINES_H
#define PLUGINS_STAGES_SYMBOLS_LINES_H

#include "lib/support/map.h"

#include <elfutils/libdwfl.h>

enum { INLINE_LIMIT = 128 };

struct die_range {
    uint64_t begin, end;
    Dwarf_Die die;
    size_t unit; /* for the range of a unit, its index */
};

typedef ARRAY_OF(struct die_range) range_array;

struct unit {
    bool read;
    range_array functions;
};

struct lines {
    bool read;
    Dwarf_Addr bias;
    range_array ranges;
    ARRAY_OF(struct unit) units;
    struct map texts, symbols;
    ARRAY_OF(const char *) names; /* beside `symbols` */
    struct arena memory;
};

/* Fills frames, innermost first. The last one is the function that holds the code, and gets only
 * its source. Returns how many, or 0 if memory ran out. */
size_t lines_find(struct lines *lines, Dwfl_Module *module, uint64_t address,
                  struct pmux_frame frames[INLINE_LIMIT + 1]);
void lines_free(struct lines *lines);

#endif
