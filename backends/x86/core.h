/* One core PMU: its events, the counters that it has, and what fits on them. */
#ifndef BACKENDS_X86_CORE_H
#define BACKENDS_X86_CORE_H

#include "backends/x86/cpu.h"
#include "lib/perf_event/counter.h"

/* Values of `config` that the architecture fixes. */
enum {
    INTEL_CYCLES = 0x3c,
    INTEL_INSTRUCTIONS = 0xc0,
    INTEL_BRANCHES = 0xc4,
    INTEL_BRANCH_MISSES = 0xc5,
    INTEL_CACHE_MISSES = 0x412e,
    INTEL_CACHE_REFERENCES = 0x4f2e,
    INTEL_PRECISE_INSTRUCTIONS = 0x100,
    INTEL_REFERENCE_CYCLES = 0x300,
    INTEL_SLOTS = 0x400,
    INTEL_FIRST_METRIC = 0x8000,
    INTEL_LOAD_LATENCY = 0x1cd,
    INTEL_ANY_THREAD = 1 << 21,
    AMD_CYCLES = 0x76,
    AMD_INSTRUCTIONS = 0xc0,
    AMD_OPERATIONS = 0xc1,
    AMD_BRANCHES = 0xc2,
    AMD_BRANCH_MISSES = 0xc3,
};

/* Registers that events share, and whose value travels in config1. */
enum extra_register { EXTRA_NONE, EXTRA_OFFCORE, EXTRA_LOAD_LATENCY, EXTRA_FRONTEND, EXTRA_COUNT };

struct capacity {
    bool is_known;
    bool has_watchdog;
    bool has_sibling_counters; /* those of the other hardware thread, with SMT off */
    bool slots_are_held;       /* by another program */
    unsigned general, expected_general;
    unsigned held;     /* general counters that other programs keep */
    uint64_t counters; /* a mask, as in matching.h */
};

/* What a named event needs, for the raw codes that are like it. */
struct known_code {
    uint64_t config, config1, counters;
    bool is_alone;
};

struct core {
    struct perf_source source;
    const struct cpu *cpu;
    struct perf_pmu *model; /* the vendor's usual format; the source's own where no PMU is read */
    uint32_t target_kind;   /* enum pmux_target_kind */
    bool has_tried_witness;
    struct perf_counter uncountable; /* stands in a set for an event that can only be sampled */
    struct capacity capacity;
    bool has_codes;
    ARRAY_OF(struct known_code) codes;
};

static inline struct core *core_of(const struct pmux_device *device)
{
    return (struct core *)device;
}

/* core.c. It takes over `pmu`, which is NULL for absent hardware. */
int core_init(struct core *core, const struct pmux_host *host, const struct cpu *cpu,
              const char *name, struct perf_pmu *pmu, struct pmux_error *error);
void core_free(struct core *core);
int core_describe(struct core *core, const char *name, const struct pmux_counter **counter,
                  struct pmux_error *error);
int core_list(struct core *core, pmux_counter_visitor *visit, void *context);
/* Makes a set of the perf_event library. */
int core_set_create(const struct pmux_group *group, const struct pmux_target *target, void **set,
                    struct pmux_error *error);

/* names.c */
perf_resolver core_resolve;
/* "topdown-retiring" and the like, or NULL. */
const char *topdown_name(uint64_t config);

/* encoding.c. NULL if memory ran out. */
const char *core_encoding(struct core *core, struct perf_pmu *pmu,
                          const struct perf_event_attr *attr);
enum extra_register extra_register_of(const struct perf_event_attr *attr);

#define HELD_FIX "stop whatever counts on whole CPUs, such as `perf stat -a` or a monitoring agent"

/* capacity.c. A file attribute as a number; 0 if it is absent. */
unsigned core_number(const struct core *core, const char *key);
/* Whether the model has the slots counter, whatever this machine offers. */
bool core_has_slots(const struct core *core);
const struct capacity *core_capacity(struct core *core);

/* precision.c. Those of enum perf_counter_flags that limit precise_ip. */
uint32_t core_precision_flags(struct core *core, const struct perf_counter *counter);

/* trust.c */
#define MIXED_CORES "the kernel is older than this hybrid CPU, and takes its kinds of core for one"
bool core_is_mixed(const struct core *core);
/* Whether a hypervisor keeps some common event at 0. */
bool core_is_filtered(struct core *core);
/* Makes a counter of a PMU that is present unavailable, if its count would be false. */
void core_distrust(struct core *core, struct perf_counter *counter);

/* fit.c */
int core_constrain(struct core *core, struct perf_counter *counter, struct pmux_error *error);
bool core_fits(struct core *core, const struct pmux_group *group);

static inline bool is_raw(const struct core *core, const struct perf_event_attr *attr)
{
    return attr->type == core->source.pmu->type || attr->type == PERF_TYPE_RAW;
}

#endif
