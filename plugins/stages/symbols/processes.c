#include "plugins/stages/symbols/processes.h"

#include "lib/support/clock.h"
#include "lib/support/name.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 128 };

static uint64_t real_time_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct module *find_module(struct processes *processes, enum module_kind kind,
                                  const struct identity *identity)
{
    char key[PATH_MAX + 256];
    struct module **module;
    int number = -1;

    snprintf(key, sizeof key, "%" PRIu64 " %" PRIu64 " %.128s %s",
             identity->build_id ? 0 : identity->inode, identity->changed_ns,
             or_empty(identity->build_id), identity->path);
    if (ARRAY_EXTEND(processes->modules, processes->identities.entries.count + 1))
        number = map_add_text(&processes->identities, key);
    if (number < 0)
        return NULL;
    module = &processes->modules.items[number];
    if (!*module)
        *module = module_create(&processes->origin, kind, identity);
    return *module;
}

bool processes_open(struct processes *processes, const struct pmux_host *host)
{
    elf_version(EV_CURRENT);
    processes->origin = (struct origin){
        .host = host, .is_this_kernel = true, .spare_descriptors = SPARE_DESCRIPTORS};
    processes->opened_ns = real_time_ns();
    processes->unmapped =
        find_module(processes, MODULE_NONE, &(struct identity){.path = PMUX_UNKNOWN});
    processes->kernel =
        find_module(processes, MODULE_KERNEL, &(struct identity){.path = PMUX_MODULE_KERNEL});
    return processes->unmapped && processes->kernel;
}

struct process *processes_find(struct processes *processes, uint32_t pid)
{
    int number = -1;

    if (ARRAY_EXTEND(processes->all, processes->pids.entries.count + 1))
        number = map_add(&processes->pids, &pid, sizeof pid);
    if (number < 0)
        return NULL;
    processes->all.items[number].pid = pid;
    return &processes->all.items[number];
}

/* The first mapping that ends after the address. */
static size_t search(const struct process *process, uint64_t address)
{
    size_t low = 0, high = process->mappings.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (process->mappings.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct site *processes_site(const struct processes *processes, const struct process *process,
                            uint64_t address)
{
    size_t index = search(process, address);
    const struct mapping *mapping;

    if (index == process->mappings.count || address < process->mappings.items[index].begin)
        return &processes->unmapped->nowhere;
    mapping = &process->mappings.items[index];
    return module_site(mapping->module, address - mapping->begin + mapping->offset);
}

/* Of what it overlaps, the parts on either side stay. */
static bool insert_mapping(struct process *process, struct mapping added)
{
    size_t first = search(process, added.begin), last = first, count = 0;
    struct mapping pieces[3], *all;

    if (!ARRAY_RESERVE(process->mappings, process->mappings.count + COUNT_OF(pieces)))
        return false;
    all = process->mappings.items;
    while (last < process->mappings.count && all[last].begin < added.end)
        last++;
    if (first < last && all[first].begin < added.begin) {
        pieces[count] = all[first];
        pieces[count++].end = added.begin;
    }
    pieces[count++] = added;
    if (first < last && all[last - 1].end > added.end) {
        pieces[count] = all[last - 1];
        pieces[count].offset += added.end - pieces[count].begin;
        pieces[count++].begin = added.end;
    }
    memmove(all + first + count, all + last, (process->mappings.count - last) * sizeof *all);
    memcpy(all + first, pieces, count * sizeof *all);
    process->mappings.count += count - (last - first);
    return true;
}

static const char *find_runtime_advice(const struct process *process)
{
    FOR_EACH (mapping, process->mappings) {
        const char *advice = jit_advice(mapping->module->name);

        if (advice)
            return advice;
    }
    return NULL;
}

struct jit *processes_jit(struct processes *processes, struct process *process)
{
    struct jit *parent = process->jit;

    if (!parent || parent->pid != process->pid) {
        if (!ARRAY_RESERVE(processes->jits, processes->jits.count + 1) ||
            !(process->jit =
                  jit_create(&processes->origin, process->pid, process->began_ns, parent)))
            return NULL;
        processes->jits.items[processes->jits.count++] = process->jit;
    }
    if (!process->jit->advice && process->jit->mappings_seen != process->mappings.count)
        process->jit->advice = find_runtime_advice(process);
    process->jit->mappings_seen = process->mappings.count;
    return process->jit;
}

static enum module_kind kind_of(const char *path)
{
    static const char *const anonymous[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                            "[anon",  "[heap]",    "[stack"};

    for (size_t i = 0; i < COUNT_OF(anonymous); i++)
        if (strncmp(path, anonymous[i], strlen(anonymous[i])) == 0)
            return MODULE_ANONYMOUS;
    if (strcmp(path, "[vdso]") == 0)
        return MODULE_VDSO;
    return path[0] == '/' && path[1] != '/' ? MODULE_FILE : MODULE_NONE;
}

static bool was_written_since(uint64_t changed_ns, uint64_t mapped_ns)
{
    uint64_t now_ns = real_time_ns();

    return mapped_ns && changed_ns <= now_ns && now_ns - changed_ns < clock_now_ns() - mapped_ns;
}

/* A live file is opened at once, since it may be gone by its first sample. Without a build id, only
 * the time of its last change tells it from what is copied over it. */
static struct module *find_live_file(struct processes *processes, struct identity *identity,
                                     const struct mapper *mapper, uint64_t mapped_ns)
{
    struct module *module = NULL;
    char path[LOCATED_PATH_SIZE];
    int descriptor;

    if (identity->build_id) {
        module = find_module(processes, MODULE_FILE, identity);
        if (!module || module->held >= 0 || (module->is_read && module->lack != LACKS_FILE) ||
            !processes->origin.spare_descriptors)
            return module;
    }
    descriptor = locate_nearby(&processes->origin, identity, mapper, path);
    if (descriptor >= 0 && !identity->build_id) {
        identity->changed_ns = file_changed_ns(descriptor);
        if (was_written_since(identity->changed_ns, mapped_ns))
            identity->changed_ns = UINT64_MAX; /* which no file matches */
    }
    if (!module)
        module = find_module(processes, MODULE_FILE, identity);
    if (module && descriptor >= 0)
        module_hold(module, descriptor, path);
    else if (descriptor >= 0)
        close(descriptor);
    return module;
}

static bool take_mapping(struct processes *processes, struct process *process,
                         const struct pmux_record *record)
{
    static const char deleted[] = " (deleted)";
    struct mapper mapper = {record->pid, record->tid, record->address,
                            record->address + record->bytes};
    char path[PATH_MAX];
    size_t length;
    struct identity identity = {.path = path, .build_id = record->detail, .inode = record->id};
    enum module_kind kind;
    struct module *module;

    snprintf(path, sizeof path, "%s", record->name ? record->name : PMUX_UNKNOWN);
    length = strlen(path) + 1;
    identity.is_deleted =
        length > sizeof deleted && !strcmp(path + length - sizeof deleted, deleted);
    if (identity.is_deleted)
        path[length - sizeof deleted] = '\0';
    if (strcmp(path, PMUX_MODULE_KERNEL) == 0) {
        if ((module = find_module(processes, MODULE_KERNEL, &identity))) {
            module->mapper = mapper;
            processes->kernel = module;
        }
        return module;
    }
    if (mapper.end <= mapper.begin)
        return true;
    if (fnmatch("jit-*.dump", basename(path), 0) == 0)
        return processes_jit(processes, process) && jit_add_dump(process->jit, &identity, &mapper);
    kind = kind_of(path);
    if (kind == MODULE_ANONYMOUS)
        identity = (struct identity){.path = "[anonymous]"};
    if (kind == MODULE_VDSO) /* 32-bit processes have their own */
        identity.inode = mapper.begin <= UINT32_MAX;
    module = kind == MODULE_FILE && !processes->origin.is_imported
                 ? find_live_file(processes, &identity, &mapper, record->begin_ns)
                 : find_module(processes, kind, &identity);
    if (!module)
        return false;
    module->mapper = mapper;
    return insert_mapping(process,
                          (struct mapping){mapper.begin, mapper.end, record->offset, module});
}

static bool take_fork(struct processes *processes, uint32_t parent_pid, uint32_t child_pid)
{
    const struct process *found = processes_find(processes, parent_pid);
    struct process parent = found ? *found : (struct process){0};
    struct process *child = processes_find(processes, child_pid);

    if (!found || !child)
        return false;
    if (parent_pid == child_pid)
        return true;
    child->began_ns = processes->opened_ns;
    child->jit = parent.jit;
    child->mappings.count = 0;
    FOR_EACH (mapping, parent.mappings)
        if (!ARRAY_PUSH(child->mappings, *mapping))
            return false;
    return true;
}

bool processes_take(struct processes *processes, const struct pmux_record *record)
{
    struct process *process;

    if (record->kind == PMUX_RECORD_FORK)
        return take_fork(processes, (uint32_t)record->id, record->pid);
    if (!(process = processes_find(processes, record->pid)))
        return false;
    if (record->kind == PMUX_RECORD_MAPPING)
        return take_mapping(processes, process, record);
    process->began_ns = processes->opened_ns;
    process->mappings.count = 0;
    process->jit = NULL;
    return true;
}

void processes_free(struct processes *processes)
{
    FOR_EACH (process, processes->all)
        free(process->mappings.items);
    FOR_EACH (module, processes->modules)
        module_free(*module);
    FOR_EACH (jit, processes->jits)
        jit_free(*jit);
    free(processes->all.items);
    free(processes->modules.items);
    free(processes->jits.items);
    map_free(&processes->pids);
    map_free(&processes->identities);
}
