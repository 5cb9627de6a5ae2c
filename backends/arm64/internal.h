/* What the files of the arm64 backend share. backend.c owns an instance and its PMUs. */
#ifndef BACKENDS_ARM64_INTERNAL_H
#define BACKENDS_ARM64_INTERNAL_H

#include "lib/perf_event/counter.h"

enum { EVENT_L1D_CACHE_REFILL = 0x03, EVENT_L1D_CACHE = 0x04, EVENT_CPU_CYCLES = 0x11 };
enum { EVENT_STALL_SLOT_BACKEND = 0x3d };
enum { EVENT_CODE_COUNT = 1 << 16 };

struct code_set {
    uint64_t bits[EVENT_CODE_COUNT / 64];
};

/* What can count at one time. */
struct capacity {
    unsigned counters; /* programmable ones; 0 until known */
    bool has_cycle_counter;
};

/* One type of core, with its PMU. */
struct core {
    struct perf_source source;
    bool is_pmuv3; /* has the architecture's event codes, which Apple's PMUs do not */
    struct capacity capacity;

    bool has_support, has_table;
    bool kernel_names_common; /* sysfs would show any code below 0x40 that the PMU had */
    struct code_set in_sysfs, in_table;

    bool has_named;
    ARRAY_OF(const struct pmux_event *) named; /* the YAML's events, best first */
};

static inline struct core *core_of(const struct pmux_device *device)
{
    return (struct core *)device;
}

static inline bool code_set_has(const struct code_set *set, unsigned code)
{
    return set->bits[code / 64] >> (code % 64) & 1;
}

static inline void code_set_add(struct code_set *set, unsigned code)
{
    set->bits[code / 64] |= UINT64_C(1) << (code % 64);
}

/* ---- cores.c ---- */

typedef ARRAY_OF(struct core *) core_array;

/* Appends the machine's cores, taking them for the model `cpu` unless that is NULL. */
int cores_find(const struct pmux_host *host, const char *cpu, core_array *cores,
               struct pmux_error *error);
/* Appends a core that need not be present. */
int cores_model(const struct pmux_host *host, const char *cpu, core_array *cores,
                struct pmux_error *error);
void cores_free(core_array *cores);

/* ---- support.c ---- */

enum support {
    SUPPORT_CERTAIN,
    SUPPORT_DOUBTFUL,     /* only a count above 0 would show that the core has it */
    SUPPORT_NOT_IN_SYSFS, /* the PMU says that it lacks it */
    SUPPORT_NOT_IN_TABLE
};

/* An enum support, or a negative errno. `is_named`: some YAML defines the code for this core. */
int support_judge(struct core *core, unsigned code, bool is_named, struct pmux_error *error);

/* The code in terms such as "event=0x11", or -1. */
int terms_event_code(struct perf_pmu *pmu, const char *terms);

/* ---- events.c ---- */

perf_resolver events_resolve;
perf_finisher events_finish;
int events_describe(void *self, const struct pmux_device *device, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error);
int events_list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                void *context);

/* The counter's event code, or -1 if only the kernel knows it. */
int counter_event_code(const struct perf_counter *counter);

/* ---- capacity.c ---- */

const struct capacity *core_capacity(struct core *core);
int capacity_fits(void *self, const struct pmux_group *group);

/* ---- diagnose.c ---- */

int diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context);

#endif
