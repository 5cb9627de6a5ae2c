/* The linux backend: what the kernel counts on any machine. */
#ifndef BACKENDS_LINUX_INTERNAL_H
#define BACKENDS_LINUX_INTERNAL_H

#include "backends/linux/account/account.h"
#include "lib/perf_event/counter.h"

struct instance {
    const struct pmux_host *host;
    enum pmux_target_kind target_kind;
    bool is_modelling; /* another CPU is meant, so this machine's core PMU is of no interest */
    bool has_core_pmu;
    bool noted_fallback;
    struct board *board;       /* in the regions of a command whose waits `pmux stat` follows */
    struct family *family;     /* the newest, while it lives */
    struct set *first_set;     /* the newest for a family's first root, while it lives */
    struct perf_source system; /* software events, tracepoints and the kernel's accounts */
    struct perf_source breakpoints;
    ARRAY_OF(struct perf_source *) pmus;
};

/* A counter of the system device is a perf event, a figure of an account, or an event that the
 * figure stands in for where the event is refused. */
static inline enum figure figure_of(const struct perf_counter *counter)
{
    return (enum figure)counter->backend_data[0];
}

/* The figures that exist for this kind of target, and why the others do not. */
figure_set figures_for(const struct instance *instance, enum pmux_target_kind kind,
                       const char **why_not);

perf_resolver system_resolve, breakpoint_resolve;
perf_finisher system_finish, breakpoint_finish, pmu_finish;
int system_describe(struct instance *instance, const char *name, const struct pmux_counter **out,
                    struct pmux_error *error);
int system_list(struct instance *instance, pmux_counter_visitor *visit, void *context);

int group_fits(void *self, const struct pmux_group *group);

int set_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
               void **out, struct pmux_error *error);
int set_start(void *handle, struct pmux_error *error);
int set_read(void *handle, struct pmux_reading *readings, size_t stride, struct pmux_error *error);
int set_stop(void *handle, struct pmux_error *error);
void set_destroy(void *handle);

extern const struct pmux_record_extension wait_extension;

int diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context);

#endif
