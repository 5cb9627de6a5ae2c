#include "plugins/stages/symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { BUILD_ID_LIMIT = 64 };

/* A process may be in a container, and its first thread may have ended. */
enum way { BY_PATH, BY_PROCESS_ROOT, BY_THREAD_ROOT, BY_PROGRAM, BY_MAPPING, WAY_COUNT };

int open_regular_file(int folder, const char *path, int flags)
{
    struct stat status;

    if (fstatat(folder, path, &status, 0) < 0 || !S_ISREG(status.st_mode))
        return -1;
    return openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
}

uint64_t file_changed_ns(int descriptor)
{
    struct stat status;

    if (fstat(descriptor, &status) < 0)
        return 0;
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
}

static size_t parse_build_id(const char *text, unsigned char bytes[BUILD_ID_LIMIT])
{
    size_t size = 0;

    for (; size < BUILD_ID_LIMIT && text[0] && text[1]; text += 2)
        bytes[size++] = (unsigned char)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    return size;
}

bool build_id_equal(const char *text, const void *bytes, size_t size)
{
    unsigned char wanted[BUILD_ID_LIMIT];
    size_t length = parse_build_id(text, wanted);

    while (length > size && !wanted[length - 1])
        length--;
    return length && length <= size && memcmp(wanted, bytes, length) == 0;
}

static bool has_build_id(int descriptor, const char *build_id)
{
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const void *bytes;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    bool is_equal = size > 0 && build_id_equal(build_id, bytes, (size_t)size);

    elf_end(elf);
    return is_equal;
}

bool file_is_unchanged(int descriptor, const struct identity *identity)
{
    if (identity->build_id)
        return has_build_id(descriptor, identity->build_id);
    return !identity->changed_ns || file_changed_ns(descriptor) == identity->changed_ns;
}

/* Stacked file systems renumber inodes, so there the path has to be trusted in the end. */
static bool is_same_file(int descriptor, const struct identity *identity, bool trusts_path)
{
    struct stat status;
    struct statfs system;

    if (identity->inode == UINT64_MAX || !file_is_unchanged(descriptor, identity) ||
        fstat(descriptor, &status) < 0)
        return false;
    if (identity->build_id || (identity->inode && status.st_ino == identity->inode))
        return true;
    return trusts_path && (!identity->inode || (fstatfs(descriptor, &system) == 0 &&
                                                (system.f_type == OVERLAYFS_SUPER_MAGIC ||
                                                 system.f_type == FUSE_SUPER_MAGIC)));
}

static bool links_to(const char *link, const char *path)
{
    char target[LOCATED_PATH_SIZE] = "";
    size_t length = strlen(path);

    return readlink(link, target, sizeof target - 1) > 0 && strncmp(target, path, length) == 0 &&
           (!target[length] || strcmp(target + length, " (deleted)") == 0);
}

/* False where that way cannot lead to the file. */
static bool spell_way(enum way way, const struct identity *identity, const struct mapper *mapper,
                      char path[LOCATED_PATH_SIZE])
{
    uint32_t task = way != BY_PROCESS_ROOT && mapper->tid ? mapper->tid : mapper->pid;

    if (way == BY_PATH)
        snprintf(path, LOCATED_PATH_SIZE, "%s", identity->path);
    else if (way == BY_PROGRAM)
        snprintf(path, LOCATED_PATH_SIZE, "/proc/%u/exe", task);
    else if (way == BY_MAPPING)
        snprintf(path, LOCATED_PATH_SIZE, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, task,
                 mapper->begin, mapper->end);
    else
        snprintf(path, LOCATED_PATH_SIZE, "/proc/%u/root%s", task, identity->path);
    if (way == BY_PROGRAM || way == BY_MAPPING)
        return links_to(path, identity->path);
    return identity->build_id || !identity->is_deleted;
}

static int try_way(enum way way, const struct identity *identity, const struct mapper *mapper,
                   bool trusts_path, char path[LOCATED_PATH_SIZE])
{
    int descriptor =
        spell_way(way, identity, mapper, path) ? open_regular_file(AT_FDCWD, path, 0) : -1;

    if (descriptor < 0 || is_same_file(descriptor, identity, trusts_path))
        return descriptor;
    close(descriptor);
    return -1;
}

int locate_in_perf_cache(const char *build_id, const char *kind, char path[LOCATED_PATH_SIZE])
{
    const char *home = secure_getenv("HOME");

    if (!home || !build_id || strlen(build_id) < 3)
        return -1;
    snprintf(path, LOCATED_PATH_SIZE, "%s/.debug/.build-id/%.2s/%s/%s", home, build_id,
             build_id + 2, kind);
    return open_regular_file(AT_FDCWD, path, 0);
}

/* elfutils looks under /usr/lib/debug, and asks the servers of DEBUGINFOD_URLS. */
static int locate_by_build_id(const char *build_id)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_module(session, "", 0, 1) : NULL;
    unsigned char bytes[BUILD_ID_LIMIT];
    size_t size = parse_build_id(build_id, bytes);
    char *name = NULL;
    Elf *elf = NULL;
    int descriptor = -1;

    if (module && size && dwfl_module_report_build_id(module, bytes, size, 0) == 0)
        descriptor = dwfl_build_id_find_elf(module, NULL, "", 0, &name, &elf);
    elf_end(elf);
    free(name);
    dwfl_end(session);
    return descriptor;
}

int locate_nearby(const struct origin *origin, const struct identity *identity,
                  const struct mapper *mapper, char path[LOCATED_PATH_SIZE])
{
    int ways = origin->is_imported ? BY_PATH + 1 : WAY_COUNT, descriptor = -1;

    for (int way = 0; way < ways && descriptor < 0; way++)
        descriptor = try_way((enum way)way, identity, mapper, false, path);
    /* With only a path to go by, the process's own view comes first. */
    for (int way = ways - 1; way >= 0 && descriptor < 0 && !identity->build_id; way--)
        descriptor = try_way((enum way)way, identity, mapper, true, path);
    return descriptor;
}

int locate_file(const struct origin *origin, const struct identity *identity,
                const struct mapper *mapper, char path[LOCATED_PATH_SIZE])
{
    int descriptor = locate_nearby(origin, identity, mapper, path);

    if (descriptor >= 0 || !identity->build_id)
        return descriptor;
    descriptor = locate_in_perf_cache(identity->build_id, "elf", path);
    if (descriptor < 0) {
        snprintf(path, LOCATED_PATH_SIZE, "%s", identity->path);
        descriptor = locate_by_build_id(identity->build_id);
    }
    if (descriptor < 0 || has_build_id(descriptor, identity->build_id))
        return descriptor;
    close(descriptor);
    return -1;
}
