/* What each process has mapped where, as its mapping, fork and exec records tell. Open a
 * zeroed table. Calls give false or NULL if memory ran out. */
#ifndef PLUGINS_STAGES_SYMBOLS_PROCESSES_H
#define PLUGINS_STAGES_SYMBOLS_PROCESSES_H

#include "plugins/stages/symbols/jit.h"
#include "plugins/stages/symbols/module.h"

struct mapping {
    uint64_t begin, end, offset;
    struct module *module;
};

struct process {
    uint32_t pid;
    uint64_t began_ns; /* on the real-time clock; 0 if it was running before the records began */
    ARRAY_OF(struct mapping) mappings; /* in order, and apart */
    struct jit *jit;                   /* NULL until it has anonymous code */
};

struct processes {
    struct origin origin;
    uint64_t opened_ns; /* on the real-time clock */
    struct map pids, identities;
    ARRAY_OF(struct process) all;      /* beside `pids` */
    ARRAY_OF(struct module *) modules; /* beside `identities` */
    ARRAY_OF(struct jit *) jits;
    struct module *kernel, *unmapped;
};

bool processes_open(struct processes *processes, const struct pmux_host *host);
/* Takes a mapping, fork or exec record. */
bool processes_take(struct processes *processes, const struct pmux_record *record);
/* The result is valid until the next of these two calls. */
struct process *processes_find(struct processes *processes, uint32_t pid);
/* Outside every mapping, this is the site of the module `unmapped`. */
struct site *processes_site(const struct processes *processes, const struct process *process,
                            uint64_t address);
struct jit *processes_jit(struct processes *processes, struct process *process);
void processes_free(struct processes *processes);

#endif
