/* Most names of regions are string literals, whose address can stand for their text. */
#ifndef CORE_REGIONS_LIBRARY_LITERAL_H
#define CORE_REGIONS_LIBRARY_LITERAL_H

#include <link.h>
#include <stdbool.h>
#include <sys/auxv.h>

/* Whether the text is in a read-only part of the executable. A library could be unloaded. */
static inline bool literal_is_lasting(const char *text)
{
    const ElfW(Phdr) *first = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    const ElfW(Phdr) *end = first + getauxval(AT_PHNUM);
    uintptr_t offset;

    if (first == end || first->p_type != PT_PHDR)
        return false;
    offset = (uintptr_t)text - ((uintptr_t)first - first->p_vaddr);
    for (const ElfW(Phdr) *part = first; part < end; part++)
        if (part->p_type == PT_LOAD && offset - part->p_vaddr < part->p_memsz)
            return !(part->p_flags & PF_W);
    return false;
}

#endif
