#include "plugins/stages/symbols/jit.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOOK_NS = 20 * 1000 * 1000,
    FILE_CLOCK_LAG_NS = 50 * 1000 * 1000, /* files' times come from a coarse clock */
    OVERLAP_LIMIT = 4096
};

const char *jit_advice(const char *module)
{
    static const struct pmux_pair runtimes[] = {
        {"libjvm.so", "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, and "
                      "for stacks -XX:+PreserveFramePointer; for -p, run `jcmd PID "
                      "Compiler.perfmap` meanwhile"},
        {"node", "run node with --perf-basic-prof"},
        {"nodejs", "run node with --perf-basic-prof"},
        {"libnode.so*", "run node with --perf-basic-prof"},
        {"libcoreclr.so", "set DOTNET_PerfMapEnabled=1"},
        {"libjulia*", "set ENABLE_JITPROFILING=1"},
        {"beam.smp", "run erl with +JPperf true"},
    };

    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (fnmatch(runtimes[i].key, module, 0) == 0)
            return runtimes[i].value;
    return NULL;
}

static int keep_if_spare(struct jit *jit, int descriptor)
{
    if (descriptor >= 0 && jit->origin->spare_descriptors <= 0) {
        close(descriptor);
        return -1;
    }
    jit->origin->spare_descriptors -= descriptor >= 0;
    return descriptor;
}

/* In a container, it has another number and another /tmp. */
static void look_at_process(struct jit *jit)
{
    struct stat ours, theirs;
    char text[256];
    FILE *status;

    snprintf(text, sizeof text, "/proc/%u/status", jit->pid);
    if (!(status = fopen(text, "re")))
        return;
    while (fgets(text, sizeof text, status)) {
        const char *last = strrchr(text, '\t');

        if (last && strncmp(text, "NStgid:", 7) == 0)
            jit->inner_pid = (uint32_t)strtoul(last, NULL, 10);
        if (last && strncmp(text, "Uid:", 4) == 0)
            jit->owner = (uint32_t)strtoul(last, NULL, 10);
    }
    fclose(status);
    snprintf(text, sizeof text, "/proc/%u/root/tmp", jit->pid);
    if (stat(text, &theirs) == 0 &&
        (stat("/tmp", &ours) < 0 || ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino))
        jit->folder = keep_if_spare(jit, open(text, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

struct jit *jit_create(struct origin *origin, uint32_t pid, uint64_t began_ns, struct jit *parent)
{
    struct jit *jit = malloc(sizeof *jit);

    if (!jit)
        return NULL;
    *jit = (struct jit){.origin = origin,
                        .pid = pid,
                        .inner_pid = pid,
                        .owner = geteuid(),
                        .began_ns = origin->is_imported ? 0 : began_ns,
                        .parent = parent,
                        .folder = -1,
                        .map = -1,
                        .dump = -1};
    if (!origin->is_imported)
        look_at_process(jit);
    return jit;
}

bool jit_add_dump(struct jit *jit, const struct identity *identity, const struct mapper *mapper)
{
    char path[LOCATED_PATH_SIZE];

    if (jit->dump_path)
        return true;
    jit->dump = keep_if_spare(jit, locate_nearby(jit->origin, identity, mapper, path));
    return (jit->dump_path = strdup(identity->path));
}

/* True if the user has chosen the folder. */
static bool spell_map(const struct jit *jit, char path[PATH_MAX])
{
    const char *chosen = jit->origin->host->option(jit->origin->host, "sample.maps");

    snprintf(path, PATH_MAX, "%s/perf-%u.map", chosen ? chosen : "/tmp", jit->inner_pid);
    return chosen;
}

/* Anyone can write to /tmp, and numbers of processes come round again. */
static int open_map(const struct jit *jit)
{
    char path[PATH_MAX];
    struct stat status;
    int descriptor;

    if (spell_map(jit, path))
        return open_regular_file(AT_FDCWD, path, 0);
    descriptor = jit->folder < 0 ? open_regular_file(AT_FDCWD, path, O_NOFOLLOW)
                                 : open_regular_file(jit->folder, basename(path), O_NOFOLLOW);
    if (descriptor < 0)
        return -1;
    if (fstat(descriptor, &status) == 0 &&
        (status.st_uid == jit->owner || status.st_uid == geteuid() || status.st_uid == 0) &&
        file_changed_ns(descriptor) + FILE_CLOCK_LAG_NS >= jit->began_ns)
        return descriptor;
    close(descriptor);
    return -1;
}

uint64_t jit_map_moment(struct jit *jit, uint64_t time_ns)
{
    struct stat status;

    if (jit->origin->is_imported)
        return UINT64_MAX;
    if (jit->looked_ns && time_ns < jit->looked_ns + LOOK_NS)
        return jit->map_size;
    jit->looked_ns = time_ns;
    if (jit->map < 0)
        jit->map = keep_if_spare(jit, open_map(jit));
    if (jit->map >= 0 && fstat(jit->map, &status) == 0)
        jit->map_size = (uint64_t)status.st_size;
    return jit->map_size;
}

static int by_address(const void *left, const void *right)
{
    const struct jit_code *a = left, *b = right;

    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Takes over the descriptor. */
static int read_table(struct jit_table *table, int descriptor, const char *path,
                      int (*parse)(struct jit_table *, FILE *, struct pmux_error *),
                      const struct pmux_sink *sink)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    struct pmux_error error;
    uint64_t reach = 0;
    int rc;

    if (descriptor < 0)
        return 0;
    if (!file) {
        close(descriptor);
        return -ENOMEM;
    }
    rc = parse(table, file, &error);
    fclose(file);
    if (table->pieces.count)
        qsort(table->pieces.items, table->pieces.count, sizeof *table->pieces.items, by_address);
    FOR_EACH (piece, table->pieces)
        piece->reach = reach = piece->end > reach ? piece->end : reach;
    if (rc == -EBADMSG)
        rc = sink_note(sink, PMUX_LEVEL_WARNING, "%s is damaged, so some code has no name: %s",
                       path, error.message);
    return rc;
}

static int take_descriptor(int *held)
{
    int descriptor = *held;

    *held = -1;
    return descriptor;
}

int jit_read(struct jit *jit, const struct pmux_sink *sink)
{
    char path[PATH_MAX];
    int rc = 0;

    for (; jit && !jit->is_read && rc == 0; jit = jit->parent) {
        jit->is_read = true;
        spell_map(jit, path);
        rc = read_table(&jit->of_map, jit->map < 0 ? open_map(jit) : take_descriptor(&jit->map),
                        path, jit_parse_map, sink);
        if (jit->dump < 0 && jit->dump_path)
            jit->dump = open_regular_file(AT_FDCWD, jit->dump_path, 0);
        if (rc == 0)
            rc = read_table(&jit->of_dump, take_descriptor(&jit->dump), jit->dump_path,
                            jit_parse_dump, sink);
    }
    return rc;
}

/* The latest that was published by a moment is best, and then the earliest after it. */
static bool is_better(const struct jit_code *piece, const struct jit_code *best, uint64_t moment)
{
    if (!best)
        return true;
    if (piece->moment <= moment)
        return best->moment > moment || piece->moment > best->moment;
    return best->moment > piece->moment;
}

static const char *find_in(const struct jit_table *table, uint64_t address, uint64_t moment)
{
    const struct jit_code *pieces = table->pieces.items, *best = NULL;
    size_t low = 0, high = table->pieces.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (pieces[middle].begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0 && high - low <= OVERLAP_LIMIT && pieces[low].reach > address)
        if (pieces[low].end > address && is_better(&pieces[low], best, moment))
            best = &pieces[low];
    return best ? best->name : NULL;
}

const char *jit_find(const struct jit *jit, uint64_t address, uint64_t time_ns, uint64_t map_moment)
{
    const char *name = NULL;

    for (; jit && !name; jit = jit->parent, map_moment = 0)
        if (!(name = find_in(&jit->of_dump, address, time_ns)))
            name = find_in(&jit->of_map, address, map_moment);
    return name;
}

static void free_table(struct jit_table *table)
{
    free(table->pieces.items);
    arena_free(&table->names);
}

void jit_free(struct jit *jit)
{
    const int descriptors[] = {jit->folder, jit->map, jit->dump};

    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    free_table(&jit->of_map);
    free_table(&jit->of_dump);
    free(jit->dump_path);
    free(jit);
}
