#include "plugins/stages/symbols/module.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Another file at the same path would give false names. Stacked file systems renumber inodes, so
 * there the path has to be trusted. */
static bool is_same_file(int descriptor, uint64_t inode)
{
    struct stat status;
    struct statfs system;

    if (fstat(descriptor, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    return !inode || status.st_ino == inode ||
           (fstatfs(descriptor, &system) == 0 &&
            (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == FUSE_SUPER_MAGIC));
}

/* The process's own view comes first, since it may be in a container. */
static int open_mapped_file(const struct module *module, uint32_t pid)
{
    char inside[PATH_MAX + 32];
    const char *const paths[] = {inside, module->path};

    snprintf(inside, sizeof inside, "/proc/%u/root%s", pid, module->path);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        int descriptor = open(paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

        if (descriptor >= 0 && is_same_file(descriptor, module->inode))
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
    }
    return -1;
}

static bool read_segments(struct module *module)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module->elf, &bias);
    GElf_Phdr header;

    for (int i = 0; elf && gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_LOAD &&
            !ARRAY_PUSH(module->segments,
                        (struct segment){header.p_offset, header.p_filesz, header.p_vaddr + bias}))
            return false;
    return true;
}

static bool open_module(struct module *module, uint32_t pid)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    int descriptor;

    module->opened = true;
    if (module->path[0] != '/' || module->path[1] == '/')
        return true; /* "[vdso]", "//anon" */
    descriptor = open_mapped_file(module, pid);
    if (descriptor < 0) {
        module->problem = "it was replaced or removed, or cannot be read";
        return true;
    }
    module->session = dwfl_begin(&callbacks);
    if (module->session)
        module->elf =
            dwfl_report_elf(module->session, module->name, module->path, descriptor, 0, true);
    if (!module->elf) {
        close(descriptor);
        module->problem = "it is not an ELF file";
        return module->session != NULL;
    }
    dwfl_report_end(module->session, NULL, NULL);
    if (!read_segments(module) || !functions_read_elf(&module->functions, module->elf))
        return false;
    if (module->functions.sorted.count == 0)
        module->problem = "it is stripped, and no debug file was found";
    return true;
}

bool module_describe(struct module *module, uint32_t pid, uint64_t offset, bool with_source,
                     struct pmux_frame *frame)
{
    frame->module = module->name;
    if (!module->opened && !open_module(module, pid))
        return false;
    FOR_EACH (segment, module->segments) {
        uint64_t address = offset - segment->offset + segment->address;

        if (offset - segment->offset < segment->size)
            return functions_find(&module->functions, address, &frame->function) &&
                   (!with_source ||
                    lines_find(&module->lines, module->elf, address, &frame->source));
    }
    return true;
}

void module_free(struct module *module)
{
    lines_free(&module->lines);
    functions_free(&module->functions);
    free(module->segments.items);
    dwfl_end(module->session);
}
