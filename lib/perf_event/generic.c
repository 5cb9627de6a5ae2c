/* The events that linux/perf_event.h numbers, under the names that perf gives them. */
#include "lib/perf_event/syntax.h"

#include "lib/support/array.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define CACHE(id, operation, result)                                                               \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##id | PERF_COUNT_HW_CACHE_OP_##operation << 8 |       \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

// clang-format off
#define OPERATION(name, id, operation, one, many, what)                                            \
    {name "-" many, name "-" one, CACHE(id, operation, ACCESS), what " " many},                    \
    {name "-" one "-misses", name "-" many "-misses", CACHE(id, operation, MISS),                  \
     what " " many " that missed"}
// clang-format on
#define LOADS(name, id, what) OPERATION(name, id, READ, "load", "loads", what)
#define STORES(name, id, what) OPERATION(name, id, WRITE, "store", "stores", what)
#define PREFETCHES(name, id, what) OPERATION(name, id, PREFETCH, "prefetch", "prefetches", what)
#define ALL(name, id, what)                                                                        \
    LOADS(name, id, what), STORES(name, id, what), PREFETCHES(name, id, what)

static const struct perf_generic generics[] = {
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "Time on a CPU"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "Time on a CPU, by that CPU's timer"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Page faults served from memory"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that waited for storage"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Times that a thread left a CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves from one CPU to another"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
     "Unaligned accesses mended by the kernel"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "Instructions emulated by the kernel"},
    {"cgroup-switches", NULL, PERF_TYPE_SOFTWARE, 11, "Switches to a task of another cgroup"},

    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Core clock cycles"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "Instructions retired"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES),
     "Accesses to a cache that the CPU picks"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), "Misses in a cache that the CPU picks"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branches retired"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Branches that were mispredicted"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Bus clock cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles in which the front end delivered nothing"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles in which the back end accepted nothing"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "Cycles at a constant reference rate"},

    ALL("L1-dcache", L1D, "Level 1 data cache"),
    LOADS("L1-icache", L1I, "Level 1 instruction cache"),
    PREFETCHES("L1-icache", L1I, "Level 1 instruction cache"),
    ALL("LLC", LL, "Last-level cache"),
    ALL("dTLB", DTLB, "Data TLB"),
    LOADS("iTLB", ITLB, "Instruction TLB"),
    LOADS("branch", BPU, "Branch predictor"),
    ALL("node", NODE, "Local memory"),
};

const struct perf_generic *perf_generic_at(size_t index)
{
    return index < COUNT_OF(generics) ? &generics[index] : NULL;
}

const struct perf_generic *perf_generic_find(const char *name)
{
    for (const struct perf_generic *at = generics; at < generics + COUNT_OF(generics); at++)
        if (name_equal(at->name, name) || (at->alias && name_equal(at->alias, name)))
            return at;
    return NULL;
}
