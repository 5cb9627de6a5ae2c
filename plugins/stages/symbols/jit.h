/* The names that a runtime publishes for the code that it compiles in one process: in
 * /tmp/perf-PID.map, or in a jitdump file that it maps. Runtimes write them late, some only as they
 * exit, so they are read once, at the end. The table of processes owns these. */
#ifndef PLUGINS_STAGES_SYMBOLS_JIT_H
#define PLUGINS_STAGES_SYMBOLS_JIT_H

#include "lib/support/arena.h"
#include "lib/support/array.h"
#include "plugins/stages/symbols/locate.h"

#include <stdio.h>

/* An address may be used again, so each piece has the moment at which it was published: its time in
 * a jitdump, or its place in a map. */
struct jit_code {
    uint64_t begin, end, moment;
    uint64_t reach; /* the furthest end of this one and those before it */
    const char *name;
};

struct jit_table {
    ARRAY_OF(struct jit_code) pieces;
    struct arena names;
};

struct jit {
    struct origin *origin;
    uint32_t pid, inner_pid; /* the second as the process itself sees it */
    uint32_t owner;
    uint64_t began_ns;  /* a map that is older was left by another process */
    struct jit *parent; /* whose code it has inherited */
    const char *advice; /* how its runtime is made to publish names, if that is known */
    size_t mappings_seen;

    int folder, map, dump; /* descriptors, or -1; the first of the process's own /tmp */
    char *dump_path;
    uint64_t map_size, looked_ns;

    bool is_read;
    struct jit_table of_map, of_dump;
    uint64_t unnamed_frames;
};

/* For a file's name, such as "libjvm.so"; NULL if it is no runtime's. */
const char *jit_advice(const char *module);

/* NULL or false if memory ran out. */
struct jit *jit_create(struct origin *origin, uint32_t pid, uint64_t began_ns, struct jit *parent);
bool jit_add_dump(struct jit *jit, const struct identity *identity, const struct mapper *mapper);

/* How much of the map was written by the time of a sample. */
uint64_t jit_map_moment(struct jit *jit, uint64_t time_ns);

/* Reads the files, once, and tells the sink of damage. Returns 0 or a negative errno. */
int jit_read(struct jit *jit, const struct pmux_sink *sink);
const char *jit_find(const struct jit *jit, uint64_t address, uint64_t time_ns,
                     uint64_t map_moment);
void jit_free(struct jit *jit);

/* In jit_files.c. These give 0, -ENOMEM, or -EBADMSG and where and why; what could be read is kept.
 */
int jit_parse_map(struct jit_table *table, FILE *file, struct pmux_error *error);
int jit_parse_dump(struct jit_table *table, FILE *file, struct pmux_error *error);

#endif
