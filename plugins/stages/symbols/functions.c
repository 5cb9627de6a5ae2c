#include "plugins/stages/symbols/functions.h"

#include "lib/demangle/demangle.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* glibc has aliases for its own calls, and old versions such as cfree@GLIBC_2.2.5. */
static size_t hiddenness(const char *symbol)
{
    const char *version = strchr(symbol, '@');

    if (strncmp(symbol, "__GI_", 5) == 0)
        return SIZE_MAX;
    return 2 * strspn(symbol, "_") + (version && version[1] != '@');
}

/* Of the names of one address, the one that a programmer would have typed comes first. */
static int by_address(const void *left, const void *right)
{
    const struct function *a = left, *b = right;

    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    if (a->sized != b->sized)
        return a->sized ? -1 : 1;
    if (hiddenness(a->symbol) != hiddenness(b->symbol))
        return hiddenness(a->symbol) < hiddenness(b->symbol) ? -1 : 1;
    if (a->global != b->global)
        return a->global ? -1 : 1;
    return strcmp(a->symbol, b->symbol);
}

void functions_sort(struct functions *functions)
{
    struct function *all = functions->sorted.items;
    size_t kept = 0;

    if (functions->sorted.count)
        qsort(all, functions->sorted.count, sizeof *all, by_address);
    FOR_EACH (next, functions->sorted) {
        const struct function *last = kept ? &all[kept - 1] : NULL;

        if (!last || (next->begin != last->begin && (!last->sized || next->end > last->end) &&
                      (next->sized || !last->sized || next->begin >= last->end)))
            all[kept++] = *next;
    }
    functions->sorted.count = kept;
}

bool functions_add_symbols(struct functions *functions, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word index;
        GElf_Shdr section;
        Dwarf_Addr bias;
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &index, &elf, &bias);
        int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_OBJECT;

        /* Assembly often leaves out types and sizes. Arm marks code and data with "$x" and "$d". */
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || !*name ||
            *name == '$' || *name == '.' || !gelf_getshdr(elf_getscn(elf, index), &section) ||
            !(section.sh_flags & SHF_EXECINSTR))
            continue;
        if (!ARRAY_PUSH(functions->sorted,
                        (struct function){
                            .begin = address,
                            .end = symbol.st_size ? address + symbol.st_size
                                                  : section.sh_addr + section.sh_size + bias,
                            .symbol = name,
                            .sized = symbol.st_size != 0,
                            .global = GELF_ST_BIND(symbol.st_info) != STB_LOCAL,
                        }))
            return false;
    }
    return true;
}

/* How a CIE's FDEs give their addresses is the last of its data, unless that is their LSDA's. */
static bool has_usual_encoding(const Dwarf_CIE *cie)
{
    const char *letter = strchr(cie->augmentation, 'R');

    return letter && !strpbrk(letter, "LP") && cie->augmentation_data_size &&
           cie->augmentation_data[cie->augmentation_data_size - 1] ==
               (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

bool functions_add_unwound(struct functions *functions, Elf *elf, Elf_Scn *eh_frame)
{
    const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
    Elf_Data *data = elf_rawdata(eh_frame, NULL);
    Dwarf_CFI_Entry entry, cie;
    Dwarf_Off next, ignored;
    GElf_Shdr header;

    if (!ident || !data || !data->d_buf || !gelf_getshdr(eh_frame, &header))
        return true;
    for (Dwarf_Off at = 0; dwarf_next_cfi(ident, data, true, at, &next, &entry) == 0; at = next) {
        int32_t distance_and_size[2];
        uint64_t begin;

        if (dwarf_cfi_cie_p(&entry) ||
            entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof distance_and_size ||
            dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer, &ignored, &cie) != 0 ||
            !dwarf_cfi_cie_p(&cie) || !has_usual_encoding(&cie.cie))
            continue;
        memcpy(distance_and_size, entry.fde.start, sizeof distance_and_size);
        begin = header.sh_addr +
                (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf + distance_and_size[0]);
        if (!ARRAY_PUSH(functions->sorted,
                        (struct function){.begin = begin,
                                          .end = begin + (uint32_t)distance_and_size[1],
                                          .symbol = "",
                                          .sized = true}))
            return false;
    }
    return true;
}

struct function *functions_find(const struct functions *functions, uint64_t address)
{
    size_t low = 0, high = functions->sorted.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (functions->sorted.items[middle].begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || address >= functions->sorted.items[low - 1].end)
        return NULL;
    return &functions->sorted.items[low - 1];
}

const char *functions_name(struct functions *functions, struct function *function)
{
    struct arena *memory = &functions->memory;
    const char *name = function->name;

    if (name)
        return name;
    name = arena_strndup(memory, function->symbol, strcspn(function->symbol, "@"));
    if (name)
        name = demangle(memory, name);
    if (name && function->is_stub)
        name = arena_printf(memory, "%s@plt", name);
    return function->name = name;
}

void functions_free(struct functions *functions)
{
    free(functions->sorted.items);
    arena_free(&functions->memory);
}
