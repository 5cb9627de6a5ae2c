/* The PMUs outside the cores, as one device. A kind of PMU, such as the memory controller, has
 * several boxes, which are programmed alike and summed. */
#ifndef BACKENDS_X86_UNCORE_H
#define BACKENDS_X86_UNCORE_H

#include "backends/x86/cpu.h"
#include "lib/perf_event/counter.h"
#include "lib/support/map.h"

#include <pmux/backend.h>

struct box {
    const char *name, *kind; /* "uncore_imc_3", "imc" */
    struct perf_pmu *pmu;    /* loaded on first use */
};

struct uncore_counter {
    struct pmux_counter base;
    struct perf_event_attr attr;
    const char *kind;       /* one copy for each kind, so compare the pointers */
    uint64_t counters;      /* a mask, as in matching.h; 0: it runs freely */
    uint64_t filter;        /* of the register that a box's events share */
    struct perf_pmu **pmus; /* base.instances of them */
};

struct uncore {
    struct pmux_device device;
    struct pmux_device model; /* what the YAML is matched against */
    const struct pmux_host *host;
    struct perf_source *cores; /* if they count nothing, nor does the uncore */
    bool is_present, is_counting;
    ARRAY_OF(struct box) boxes;
    ARRAY_OF(struct uncore_counter *) counters;
    struct map names, kinds;
    struct arena arena;
};

static inline const struct uncore_counter *uncore_counter_of(const struct pmux_counter *counter)
{
    return (const struct uncore_counter *)counter;
}

/* boxes.c */
int uncore_init(struct uncore *uncore, const struct pmux_host *host, const struct cpu *cpu,
                bool is_present, struct pmux_error *error);
void uncore_free(struct uncore *uncore);
/* The length of the kind's name, which starts at *kind. It is followed by any box number. */
size_t uncore_split_name(const char *pmu, const char **kind);
unsigned uncore_box_count(const struct uncore *uncore, const char *kind);
int uncore_load_box(struct uncore *uncore, struct box *box, struct pmux_error *error);

/* uncore.c */
int uncore_describe(struct uncore *uncore, const char *name, const struct pmux_counter **out,
                    struct pmux_error *error);
int uncore_list(struct uncore *uncore, pmux_counter_visitor *visit, void *context);
bool uncore_fits(const struct pmux_group *group);

/* uncore_set.c */
struct uncore_set;
int uncore_set_create(struct uncore *uncore, const struct pmux_group *group,
                      const struct pmux_target *target, struct uncore_set **out,
                      struct pmux_error *error);
int uncore_set_enable(struct uncore_set *set, bool enable, struct pmux_error *error);
int uncore_set_read(struct uncore_set *set, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error);
void uncore_set_destroy(struct uncore_set *set);

#endif
