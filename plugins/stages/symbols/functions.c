#include "plugins/stages/symbols/functions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* Of the names of one address, the one that a programmer would have typed comes first. */
static int by_address(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    size_t a_hidden = strspn(a->symbol, "_"), b_hidden = strspn(b->symbol, "_");

    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    if (a->sized != b->sized)
        return a->sized ? -1 : 1;
    if (a_hidden != b_hidden)
        return a_hidden < b_hidden ? -1 : 1;
    if (a->global != b->global)
        return a->global ? -1 : 1;
    return strcmp(a->symbol, b->symbol);
}

/* Drops aliases, and labels inside a function. */
static void sort_functions(struct functions *functions)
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

bool functions_read_elf(struct functions *functions, Dwfl_Module *module)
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
    sort_functions(functions);
    return true;
}

bool functions_read_kernel(struct functions *functions, const struct pmux_host *host)
{
    int descriptor = host->open_file(host, "/proc/kallsyms");
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    char line[1024];
    bool complete = true;

    if (!file) {
        if (descriptor >= 0)
            close(descriptor);
        return true;
    }
    while (complete && fgets(line, sizeof line, file)) {
        char *rest;
        struct function function = {.begin = strtoull(line, &rest, 16), .end = UINT64_MAX};

        /* Without privileges, every address reads as 0. */
        if (!function.begin)
            continue;
        if (rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
            continue;
        function.symbol = arena_strndup(&functions->memory, rest + 3, strcspn(rest + 3, "\t\n"));
        function.global = rest[1] == 'T';
        complete = function.symbol && ARRAY_PUSH(functions->sorted, function);
    }
    fclose(file);
    sort_functions(functions);
    return complete;
}

static const char *readable_name(struct arena *memory, const char *symbol)
{
    const char *name = arena_strndup(memory, symbol, strcspn(symbol, "@"));
    int status;
    char *demangled =
        name && strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, &status) : NULL;

    if (demangled)
        name = arena_strdup(memory, demangled);
    free(demangled);
    return name;
}

bool functions_find(struct functions *functions, uint64_t address, const char **name)
{
    size_t low = 0, high = functions->sorted.count;
    struct function *function;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (functions->sorted.items[middle].begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    *name = NULL;
    if (low == 0 || address >= functions->sorted.items[low - 1].end)
        return true;
    function = &functions->sorted.items[low - 1];
    if (!function->name)
        function->name = readable_name(&functions->memory, function->symbol);
    *name = function->name;
    return *name != NULL;
}

void functions_free(struct functions *functions)
{
    free(functions->sorted.items);
    arena_free(&functions->memory);
}
