/* A file that was mapped, which is opened when a sample first falls in it. */
#ifndef PLUGINS_STAGES_SYMBOLS_MODULE_H
#define PLUGINS_STAGES_SYMBOLS_MODULE_H

#include "plugins/stages/symbols/functions.h"
#include "plugins/stages/symbols/lines.h"

struct segment {
    uint64_t offset, size, address;
};

struct module {
    const char *path;
    const char *name; /* for the report */
    uint64_t inode;   /* 0: not known */
    bool opened;
    const char *problem; /* why it has no symbols; the caller clears it once told */
    Dwfl *session;
    Dwfl_Module *elf;
    ARRAY_OF(struct segment) segments;
    struct functions functions;
    struct lines lines;
};

/* Fills in what is known of the code at `offset` in the file, which process `pid` has mapped.
 * False if memory ran out. */
bool module_describe(struct module *module, uint32_t pid, uint64_t offset, bool with_source,
                     struct pmux_frame *frame);
void module_free(struct module *module);

#endif
