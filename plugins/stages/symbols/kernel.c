/* What the running kernel tells of its own code: its symbols and its vdso. They fit an imported
 * capture only if that comes from the same build. */
#include "plugins/stages/symbols/module.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static bool is_running_kernel(const struct module *module)
{
    const struct origin *origin = module->origin;
    uint32_t words[256];
    ssize_t length = -1;
    int descriptor;

    if (!origin->is_imported || !module->identity.build_id)
        return origin->is_this_kernel;
    if ((descriptor = origin->host->open_file(origin->host, "/sys/kernel/notes")) >= 0) {
        length = read(descriptor, words, sizeof words);
        close(descriptor);
    }
    /* A note is the size of its name, the size of its value, its type, and those two. */
    for (ssize_t at = 0, end = length / 4; at + 4 < end;) {
        ssize_t value = at + 3 + ((ssize_t)words[at] + 3) / 4;
        ssize_t next = value + ((ssize_t)words[at + 1] + 3) / 4;

        if (next <= end && words[at + 2] == NT_GNU_BUILD_ID && !memcmp(&words[at + 3], "GNU", 4))
            return build_id_equal(module->identity.build_id, &words[value], words[at + 1]);
        at = next;
    }
    return false;
}

/* At each boot the kernel lies elsewhere, and its modules move by other distances. */
static void relocate(struct functions *functions, uint64_t text, uint64_t end, uint64_t recorded)
{
    size_t kept = 0;

    if (!recorded || recorded == text)
        return;
    FOR_EACH (function, functions->sorted)
        if (text && function->begin >= text && function->begin < end) {
            function->begin += recorded - text;
            function->end = end + (recorded - text);
            functions->sorted.items[kept++] = *function;
        }
    functions->sorted.count = kept;
}

static bool read_symbols(struct module *module, FILE *file)
{
    struct functions *functions = &module->symbols;
    uint64_t text = 0, end = 0;
    char line[1024];

    while (fgets(line, sizeof line, file)) {
        char *rest;
        struct function function = {.begin = strtoull(line, &rest, 16), .end = UINT64_MAX};

        /* Without privileges, every address reads as 0. */
        if (!function.begin || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
            continue;
        if (strcmp(rest + 3, "_text\n") == 0 || (!text && strcmp(rest + 3, "_stext\n") == 0))
            text = function.begin;
        if (strcmp(rest + 3, "_etext\n") == 0)
            end = function.begin;
        if (!strchr("tTwW", rest[1]))
            continue;
        function.symbol = arena_strndup(&functions->memory, rest + 3, strcspn(rest + 3, "\t\n"));
        function.global = rest[1] == 'T';
        if (!function.symbol || !ARRAY_PUSH(functions->sorted, function))
            return false;
    }
    relocate(functions, text, end, module->mapper.begin);
    functions_sort(functions);
    return true;
}

bool kernel_read(struct module *module)
{
    const struct pmux_host *host = module->origin->host;
    char path[LOCATED_PATH_SIZE];
    int descriptor = is_running_kernel(module)
                         ? host->open_file(host, "/proc/kallsyms")
                         : locate_in_perf_cache(module->identity.build_id, "kallsyms", path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    bool complete;

    if (!file) {
        module->lack = LACKS_FILE;
        if (descriptor >= 0)
            close(descriptor);
        return descriptor < 0;
    }
    complete = read_symbols(module, file);
    fclose(file);
    return complete;
}

static bool is_our_vdso(const struct module *module, size_t size)
{
    Elf *elf;
    const void *id;
    ssize_t length;
    bool is_ours;

    if (module->mapper.begin <= UINT32_MAX && sizeof(void *) > 4) /* a 32-bit process's */
        return false;
    if (!module->identity.build_id)
        return module->origin->is_this_kernel;
    elf = elf_memory(module->image, size);
    length = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    is_ours = length > 0 && build_id_equal(module->identity.build_id, id, (size_t)length);
    elf_end(elf);
    return is_ours;
}

ssize_t kernel_copy_vdso(struct module *module)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;

    if (!size)
        return 0;
    if (!(module->image = malloc(size)))
        return -ENOMEM;
    memcpy(module->image, header, size);
    return is_our_vdso(module, size) ? (ssize_t)size : 0;
}

bool kernel_follow_vdso_jumps(struct module *module, size_t size)
{
    enum { JUMP = 0xe9, JUMP_BYTES = 5, LONGEST_STUB = 16 };
    const uint8_t *image = module->image;

    if (!module->machine || module->machine->number != EM_X86_64)
        return true;
    if (!module_read_unwound(module))
        return false;
    FOR_EACH (symbol, module->symbols.sorted) {
        struct function *target;
        int32_t distance;

        if (symbol->end - symbol->begin > LONGEST_STUB || symbol->end > size ||
            symbol->end < JUMP_BYTES || image[symbol->end - JUMP_BYTES] != JUMP)
            continue;
        memcpy(&distance, image + symbol->end - sizeof distance, sizeof distance);
        target = functions_find(&module->unwound, symbol->end + (uint64_t)(int64_t)distance);
        if (target && !(target->name = functions_name(&module->symbols, symbol)))
            return false;
    }
    return true;
}
