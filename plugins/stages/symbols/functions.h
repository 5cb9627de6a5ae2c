/* The functions of one ELF file, or of the kernel, by address. A zeroed table is empty: add to it,
 * and sort it before a search. Adding gives false if memory ran out, and passes over what it cannot
 * read. */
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
    bool is_stub; /* it only jumps to `symbol` */
};

struct functions {
    ARRAY_OF(struct function) sorted;
    struct arena memory;
};

bool functions_add_symbols(struct functions *functions, Dwfl_Module *module);
/* The ranges that have rules for unwinding, which stripping leaves. They have no symbols. */
bool functions_add_unwound(struct functions *functions, Elf *elf, Elf_Scn *eh_frame);
/* In plt.c: the entries of a procedure linkage table. `symbols` is sorted. */
bool functions_add_stubs(struct functions *functions, const struct functions *symbols, Elf *elf,
                         Elf_Scn *table);

/* Drops aliases, and labels inside a function. */
void functions_sort(struct functions *functions);

struct function *functions_find(const struct functions *functions, uint64_t address);
/* NULL if memory ran out. */
const char *functions_name(struct functions *functions, struct function *function);

void functions_free(struct functions *functions);

#endif
