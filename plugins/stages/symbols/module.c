#include "plugins/stages/symbols/module.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A mapped file that is overwritten kills its reader, so only a huge one is mapped. */
    MAPPED_FILE_BYTES = 256 << 20,
    ENTRY_CODE_BYTES = 128 /* the loader's entry point has neither a rule nor a size */
};

static const char *const ENTRIES[] = {"main",
                                      "start_thread",
                                      "__libc_start_call_main",
                                      "__libc_start_main",
                                      "__clone",
                                      "__start_context",
                                      "runtime.goexit.abi0",
                                      "runtime.goexit",
                                      "runtime.mstart.abi0",
                                      "runtime.rt0_go.abi0"};

struct module *module_create(struct origin *origin, enum module_kind kind,
                             const struct identity *identity)
{
    struct module *module = calloc(1, sizeof *module);

    if (!module)
        return NULL;
    *module = (struct module){.kind = kind, .origin = origin, .identity = *identity, .held = -1};
    module->identity.path = arena_strdup(&module->memory, identity->path);
    module->identity.build_id = arena_strdup(&module->memory, identity->build_id);
    if (module->memory.failed) {
        module_free(module);
        return NULL;
    }
    module->name = basename(module->identity.path);
    module->unknown = (struct pmux_frame){.function = PMUX_UNKNOWN, .module = module->name};
    module->nowhere = (struct site){.module = module, .frames = &module->unknown, .frame_count = 1};
    return module;
}

void module_hold(struct module *module, int descriptor, const char *path)
{
    if (module->lack == LACKS_FILE) /* an earlier process's copy was gone */
        module->is_read = false;
    if (!module->is_read && module->held < 0 && module->origin->spare_descriptors > 0 &&
        (module->held_path = arena_strdup(&module->memory, path))) {
        module->origin->spare_descriptors--;
        module->held = descriptor;
    } else {
        close(descriptor);
    }
}

/* A file that is held may still have been overwritten. */
static int open_file(struct module *module, char path[LOCATED_PATH_SIZE])
{
    int descriptor = module->held;

    if (module->kind == MODULE_VDSO)
        return locate_in_perf_cache(module->identity.build_id, "vdso", path);
    if (descriptor >= 0) {
        module->held = -1;
        module->origin->spare_descriptors++;
        strcpy(path, module->held_path);
        if (file_is_unchanged(descriptor, &module->identity))
            return descriptor;
        close(descriptor);
    }
    return locate_file(module->origin, &module->identity, &module->mapper, path);
}

static int give_elf(Dwfl_Module *dwfl, void **data, const char *name, Dwarf_Addr base,
                    char **file_name, Elf **elf)
{
    struct module *module = *data;

    (void)dwfl, (void)base;
    *file_name = strdup(name);
    *elf = module->elf;
    module->has_given_elf = true;
    return -1;
}

/* Reported at the address that it was linked for, a file's addresses need no bias. */
static bool begin_session(struct module *module, const char *path)
{
    uint64_t low = UINT64_MAX, high = 0;
    GElf_Phdr header;
    void **data;

    for (int i = 0; gelf_getphdr(module->elf, i, &header); i++) {
        if (header.p_type != PT_LOAD)
            continue;
        if (low == UINT64_MAX)
            low = header.p_vaddr & -header.p_align;
        high = header.p_vaddr + header.p_memsz;
        if (!ARRAY_PUSH(module->segments,
                        (struct segment){header.p_offset, header.p_filesz, header.p_vaddr}))
            return false;
    }
    module->debug_folders = arena_printf(
        &module->memory, ":.debug:/usr/lib/debug:/proc/%u/root/usr/lib/debug", module->mapper.pid);
    module->callbacks = (Dwfl_Callbacks){
        .find_elf = give_elf,
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address,
        .debuginfo_path = module->origin->is_imported ? NULL : &module->debug_folders};
    if (!module->debug_folders || !(module->session = dwfl_begin(&module->callbacks)) ||
        !(module->dwfl = dwfl_report_module(module->session, path, low, high)))
        return false;
    dwfl_report_end(module->session, NULL, NULL);
    dwfl_module_info(module->dwfl, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = module;
    return true;
}

static bool read_sections(struct module *module)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(module->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(module->elf, names, header.sh_name) : NULL;

        if (name && strcmp(name, ".eh_frame") == 0 && elf_rawdata(section, NULL))
            module->eh_frame = section;
        if (name && (strncmp(name, ".plt", 4) == 0 || strcmp(name, ".iplt") == 0) &&
            !functions_add_stubs(&module->stubs, &module->symbols, module->elf, section))
            return false;
    }
    functions_sort(&module->stubs);
    return true;
}

static bool read_elf(struct module *module, const char *path)
{
    Dwarf_Addr bias;
    GElf_Ehdr header;

    if (!module->elf || !gelf_getehdr(module->elf, &header) ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
        module->lack = LACKS_ELF;
        if (strncmp(module->identity.path, "/memfd:", 7) == 0)
            module->kind = MODULE_ANONYMOUS;
        return true;
    }
    module->machine = machine_find(header.e_machine);
    module->entry_point = header.e_entry;
    if (!begin_session(module, path))
        return false;
    /* If libdwfl finds fault with the file, it has ended it. */
    if (!(module->elf = dwfl_module_getelf(module->dwfl, &bias))) {
        module->lack = LACKS_ELF;
        module->segments.count = 0;
        return true;
    }
    if (!functions_add_symbols(&module->symbols, module->dwfl))
        return false;
    functions_sort(&module->symbols);
    dwfl_module_eh_cfi(module->dwfl, &bias);
    dwfl_module_getdwarf(module->dwfl, &bias);
    return read_sections(module);
}

static bool read_file(struct module *module)
{
    char path[LOCATED_PATH_SIZE];
    int descriptor = open_file(module, path);
    struct stat status;
    bool is_huge, complete;

    module->lack = descriptor < 0 ? LACKS_FILE : LACKS_SYMBOLS;
    if (descriptor < 0)
        return true;
    is_huge = fstat(descriptor, &status) == 0 && status.st_size > MAPPED_FILE_BYTES;
    module->elf = elf_begin(descriptor, is_huge ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
    complete = read_elf(module, path);
    elf_cntl(module->elf, ELF_C_FDDONE);
    close(descriptor);
    return complete;
}

static bool read_vdso(struct module *module)
{
    ssize_t size = kernel_copy_vdso(module);

    if (size <= 0)
        return size == 0 && read_file(module);
    module->elf = elf_memory(module->image, (size_t)size);
    return read_elf(module, module->name) && kernel_follow_vdso_jumps(module, (size_t)size);
}

static bool read_module(struct module *module)
{
    module->is_read = true;
    if (module->kind == MODULE_KERNEL)
        return kernel_read(module);
    if (module->kind == MODULE_VDSO)
        return read_vdso(module);
    return module->kind != MODULE_FILE || read_file(module);
}

bool module_read_unwound(struct module *module)
{
    Elf_Scn *section = module->eh_frame;

    module->eh_frame = NULL;
    if (!section)
        return true;
    if (!functions_add_unwound(&module->unwound, module->elf, section))
        return false;
    functions_sort(&module->unwound);
    return true;
}

const struct function *module_function(const struct site *site)
{
    const struct function *function = functions_find(&site->module->symbols, site->address);

    return function ? function : functions_find(&site->module->unwound, site->address);
}

static bool find_rule(struct site *site)
{
    struct module *module = site->module;
    const struct function *next = functions_find(&module->symbols, site->address + 4);
    Dwarf_CFI *table;
    Dwarf_Addr bias;

    if (!module->machine)
        return true;
    /* The kernel keeps rules from this one on purpose. A handler returns to its very start. */
    if (module->kind == MODULE_VDSO && module->machine->number == EM_AARCH64 && next &&
        strcmp(next->symbol, "__kernel_rt_sigreturn") == 0)
        return (site->rule = rule_for_arm64_signal(&module->memory));
    if ((table = dwfl_module_eh_cfi(module->dwfl, &bias)) &&
        !rule_read(&module->memory, module->machine, table, site->address - bias, &site->rule))
        return false;
    if (!site->rule && (table = dwfl_module_dwarf_cfi(module->dwfl, &bias)) &&
        !rule_read(&module->memory, module->machine, table, site->address - bias, &site->rule))
        return false;
    if (!site->rule && functions_find(&module->stubs, site->address))
        site->rule = rule_for_stub(module->machine);
    return true;
}

/* NULL if memory ran out. */
static const char *name_function(struct site *site)
{
    struct module *module = site->module;
    uint64_t address = site->address;
    struct function *function;

    if (site->rule && site->rule->is_signal)
        return "[signal]";
    if ((function = functions_find(&module->stubs, address)))
        return functions_name(&module->stubs, function);
    if ((function = functions_find(&module->symbols, address)))
        return functions_name(&module->symbols, function);
    site->has_no_symbol = true;
    if (!module_read_unwound(module))
        return NULL;
    if (!(function = functions_find(&module->unwound, address)))
        return PMUX_UNKNOWN;
    if (!function->name)
        function->name =
            arena_printf(&module->memory, "%s+0x%" PRIx64, module->name, function->begin);
    return function->name;
}

static bool describe(struct site *site)
{
    struct module *module = site->module;
    struct pmux_frame frames[INLINE_LIMIT + 1];
    size_t count = 1;
    const char *name;

    frames[0] = (struct pmux_frame){0};
    if (!find_rule(site) || !(name = name_function(site)) ||
        (module->dwfl &&
         !(count = lines_find(&module->lines, module->dwfl, site->address, frames))))
        return false;
    frames[count - 1].function = name;
    for (size_t i = 0; i < count; i++)
        frames[i].module = module->name;
    for (size_t i = 0; i < COUNT_OF(ENTRIES); i++)
        site->is_entry |= strcmp(name, ENTRIES[i]) == 0;
    site->is_entry |= !site->rule && module->entry_point &&
                      site->address - module->entry_point < ENTRY_CODE_BYTES;
    site->is_python = strncmp(name, "_PyEval_EvalFrameDefault", 24) == 0;
    site->frame_count = (uint32_t)count;
    return (site->frames = arena_copy(&module->memory, frames, count, sizeof *frames));
}

static bool find_address(const struct module *module, uint64_t offset, uint64_t *address)
{
    *address = offset;
    FOR_EACH (segment, module->segments)
        if (offset - segment->offset < segment->size) {
            *address = offset - segment->offset + segment->address;
            return true;
        }
    return module->kind == MODULE_KERNEL && module->symbols.sorted.count;
}

struct site *module_site(struct module *module, uint64_t offset)
{
    int number = map_find(&module->offsets, &offset, sizeof offset);
    struct site found = {.module = module}, *site;

    if (number >= 0)
        return module->sites.items[number];
    if (!module->is_read && !read_module(module))
        return NULL;
    if (!find_address(module, offset, &found.address))
        return &module->nowhere;
    if (!describe(&found) || !(site = arena_copy(&module->memory, &found, 1, sizeof found)) ||
        !ARRAY_EXTEND(module->sites, module->offsets.entries.count + 1) ||
        (number = map_add(&module->offsets, &offset, sizeof offset)) < 0)
        return NULL;
    return module->sites.items[number] = site;
}

void module_free(struct module *module)
{
    if (!module)
        return;
    if (module->held >= 0)
        close(module->held);
    lines_free(&module->lines);
    functions_free(&module->symbols);
    functions_free(&module->stubs);
    functions_free(&module->unwound);
    dwfl_end(module->session);
    if (!module->has_given_elf)
        elf_end(module->elf);
    free(module->image);
    free(module->segments.items);
    free(module->sites.items);
    map_free(&module->offsets);
    arena_free(&module->memory);
    free(module);
}
