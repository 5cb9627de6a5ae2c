/* Names the entries of a procedure linkage table. Linkers lay them out in many ways, but each entry
 * jumps through a slot, and that slot's relocation says where to. */
#include "plugins/stages/symbols/functions.h"

#include <stdlib.h>
#include <string.h>

struct slot {
    uint64_t address;
    const char *symbol;
};

typedef ARRAY_OF(struct slot) slot_array;

static int by_address(const void *left, const void *right)
{
    const struct slot *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

static const char *target_of(const GElf_Rela *relocation, const struct functions *symbols, Elf *elf,
                             Elf_Scn *table)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info), index = GELF_R_SYM(relocation->r_info);
    const struct function *resolver;
    GElf_Shdr header;
    GElf_Sym symbol;

    if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
        resolver = functions_find(symbols, (uint64_t)relocation->r_addend);
        return resolver ? resolver->symbol : NULL;
    }
    if (!index || !gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol))
        return NULL;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

static bool read_slots(slot_array *slots, const struct functions *symbols, Elf *elf)
{
    GElf_Shdr header;
    GElf_Rela relocation;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &relocation); i++) {
            const char *symbol =
                target_of(&relocation, symbols, elf, elf_getscn(elf, header.sh_link));

            if (symbol && !ARRAY_PUSH(*slots, (struct slot){relocation.r_offset, symbol}))
                return false;
        }
    }
    if (slots->count)
        qsort(slots->items, slots->count, sizeof *slots->items, by_address);
    return true;
}

/* [endbr64] [bnd] jmp *DISTANCE(%rip) */
static uint64_t x86_slot(const uint8_t *code, size_t size, uint64_t address)
{
    size_t at = size >= 4 && memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    int32_t distance;

    at += at < size && code[at] == 0xf2;
    if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
        return 0;
    memcpy(&distance, code + at + 2, sizeof distance);
    return address + at + 6 + (uint64_t)(int64_t)distance;
}

/* [bti c] adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static uint64_t arm64_slot(const uint8_t *code, size_t size, uint64_t address)
{
    uint32_t words[3];
    size_t at;
    int32_t pages;

    if (size < sizeof words)
        return 0;
    memcpy(words, code, sizeof words);
    at = words[0] == 0xd503245f;
    if ((words[at] & 0x9f00001f) != 0x90000010 || (words[at + 1] & 0xffc003ff) != 0xf9400211)
        return 0;
    pages = (int32_t)(((words[at] >> 5 & 0x7ffff) << 2 | (words[at] >> 29 & 3)) << 11) >> 11;
    return ((address + 4 * at) & ~UINT64_C(0xfff)) + (uint64_t)((int64_t)pages * 0x1000) +
           (uint64_t)(words[at + 1] >> 10 & 0xfff) * 8;
}

bool functions_add_stubs(struct functions *functions, const struct functions *symbols, Elf *elf,
                         Elf_Scn *table)
{
    enum { ALIGNMENT = 8, LONGEST = 24 };
    const Elf_Data *data = elf_rawdata(table, NULL);
    slot_array slots = {0};
    GElf_Shdr header;
    GElf_Ehdr file;
    bool complete;

    if (!data || !data->d_buf || !gelf_getshdr(table, &header) || !gelf_getehdr(elf, &file))
        return true;
    complete = read_slots(&slots, symbols, elf);
    for (size_t at = 0; complete && slots.count && at < data->d_size; at += ALIGNMENT) {
        size_t left = data->d_size - at;
        uint64_t begin = header.sh_addr + at;
        struct slot wanted = {.address = (file.e_machine == EM_AARCH64 ? arm64_slot : x86_slot)(
                                  (const uint8_t *)data->d_buf + at, left, begin)};
        const struct slot *slot =
            bsearch(&wanted, slots.items, slots.count, sizeof wanted, by_address);

        if (slot)
            complete =
                ARRAY_PUSH(functions->sorted,
                           (struct function){.begin = begin,
                                             .end = begin + (left < LONGEST ? left : LONGEST),
                                             .symbol = slot->symbol,
                                             .is_stub = true});
    }
    free(slots.items);
    return complete;
}
