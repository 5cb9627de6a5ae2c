/* Code that was mapped: a file, the vdso, the kernel, or memory that a runtime compiles into. It is
 * read when a frame first falls in it, all at once, since a file may be overwritten afterwards.
 * What is learned about an address is kept in a site. The stage owns the modules. */
#ifndef PLUGINS_STAGES_SYMBOLS_MODULE_H
#define PLUGINS_STAGES_SYMBOLS_MODULE_H

#include "plugins/stages/symbols/functions.h"
#include "plugins/stages/symbols/lines.h"
#include "plugins/stages/symbols/locate.h"
#include "plugins/stages/symbols/rules.h"

enum module_kind { MODULE_FILE, MODULE_VDSO, MODULE_KERNEL, MODULE_ANONYMOUS, MODULE_NONE };

/* Why a frame in a module has no name, if one has none. */
enum module_lack { LACKS_SYMBOLS, LACKS_FILE, LACKS_ELF };

struct site {
    struct module *module;
    uint64_t address;                /* as the file numbers it */
    const struct pmux_frame *frames; /* inlined ones first; without their address */
    uint32_t frame_count;
    const struct rule *rule; /* NULL where there is none */
    bool has_no_symbol;
    bool is_entry;      /* threads begin in its function */
    bool is_python;     /* it is in CPython's interpreter loop */
    int64_t frame_size; /* for prologue.c */
};

struct segment {
    uint64_t offset, size, address;
};

struct module {
    enum module_kind kind;
    struct origin *origin;
    struct identity identity;
    struct mapper mapper; /* the latest */
    const char *name;     /* for the report */
    int held;             /* a descriptor of the file, until it is read; or -1 */
    const char *held_path;

    bool is_read;
    enum module_lack lack;
    uint64_t unnamed_frames;
    void *image; /* of the vdso */
    Elf *elf;
    bool has_given_elf; /* to libdwfl, which ends it */
    Dwfl_Callbacks callbacks;
    char *debug_folders;
    Dwfl *session;
    Dwfl_Module *dwfl;
    const struct machine *machine;
    uint64_t entry_point;
    Elf_Scn *eh_frame;
    ARRAY_OF(struct segment) segments;
    struct functions symbols, stubs, unwound;
    struct lines lines;

    struct map offsets;
    ARRAY_OF(struct site *) sites; /* beside `offsets` */
    struct site nowhere;           /* for every address that the module knows nothing about */
    struct pmux_frame unknown;
    struct arena memory;
};

/* Copies the identity's texts. NULL if memory ran out. */
struct module *module_create(struct origin *origin, enum module_kind kind,
                             const struct identity *identity);
/* Takes over a descriptor of its file, and keeps it if one can be spared. */
void module_hold(struct module *module, int descriptor, const char *path);
/* The site of an offset in the file, or of an address in the kernel. NULL if memory ran out. */
struct site *module_site(struct module *module, uint64_t offset);
/* Fills `unwound`, once. False if memory ran out. */
bool module_read_unwound(struct module *module);
/* The function of a site, by its symbol or else by its rules; or NULL. */
const struct function *module_function(const struct site *site);
void module_free(struct module *module);

/* In kernel.c. In an imported kernel, `mapper.begin` is where _text was. False if memory ran out.
 */
bool kernel_read(struct module *module);
/* Sets `image`, unless the vdso is another kernel's, and returns its size; or -ENOMEM. */
ssize_t kernel_copy_vdso(struct module *module);
/* Names what the vdso's functions only jump to after them. False if memory ran out. */
bool kernel_follow_vdso_jumps(struct module *module, size_t size);

/* In prologue.c: a guess at how far the CFA is above the stack pointer, at an x86 site that has a
 * rule. */
bool prologue_frame_size(struct site *site, uint64_t *size);

#endif
