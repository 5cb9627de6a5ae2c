/* The papi backend: each PAPI component is a device, and each set is a libpapi event set. */
#ifndef BACKENDS_PAPI_INTERNAL_H
#define BACKENDS_PAPI_INTERNAL_H

#include "lib/perf_event/counter.h"

#include <papi.h>
#include <pmux/backend.h>

enum reach {
    REACH_TARGET,  /* can be attached to a thread or a CPU */
    REACH_MACHINE, /* counts for the whole machine */
    REACH_CALLER   /* sees only the process that calls it */
};

struct component {
    struct pmux_device device; /* first, so that a device leads back here */
    int index;
    enum reach reach;
    bool gauges;          /* its events are levels, though PAPI does not say so */
    const char *disabled; /* why nothing can be counted */
    struct map names;     /* folded names that were described */
    ARRAY_OF(struct event *) events;
};

struct event {
    struct pmux_counter counter; /* first, so that a counter leads back here */
    const char *papi_name;       /* codes do not survive a fork, so sets are built by name */
    const char *kernel_name;     /* of a software event, as perf calls it */
    bool in_kernel;              /* it would read 0 in user mode */
    bool is_float;               /* PAPI returns the bits of a double */
};

struct papi {
    const struct pmux_host *host;
    uint32_t target_kind;
    int domain;
    bool told_domain, has_dead_pmu;
    struct arena arena;
    ARRAY_OF(struct component) components;
    struct map trials; /* groups that `fits` has tried */
    ARRAY_OF(bool) trial_results;
    struct perf_source kernel; /* for unattached.c */
};

static inline struct component *component_of(const struct pmux_device *device)
{
    return (struct component *)device;
}

static inline const struct event *event_of(const struct pmux_counter *counter)
{
    return (const struct event *)counter;
}

/* ---- descriptors.c ---- */

/* The perf events of one event set. A zeroed one has none. */
struct descriptors {
    size_t count;
    struct event_descriptor {
        int number;
        uint64_t id;
    } events[32];
};

/* Called before libpapi opens them, and after. It gets the lowest numbers that are free. */
void descriptors_expect(struct descriptors *descriptors);
void descriptors_note(struct descriptors *descriptors);
/* A read touches only the leader. */
bool descriptors_are_lost(const struct descriptors *descriptors, bool only_leader);

/* ---- eventset.c: these return PAPI's codes ---- */

/* Initialises libpapi, again if this is a forked child. */
int library_start(void);
/* An empty event set for thread `tid` (0: the caller), or for `cpu` if that is not -1. */
int eventset_open(const struct papi *papi, const struct component *component, int tid, int cpu,
                  bool inherit, int *eventset);
void eventset_close(int *eventset);
/* False on a machine without a PMU. */
bool eventset_can_attach(const struct papi *papi, const struct component *component);
/* Whether the events open and start together. */
int eventset_try(const struct papi *papi, const struct component *component,
                 const struct pmux_counter *const *counters, size_t count);
/* A static text. */
const char *explain_code(int code);

/* ---- events.c ---- */

int papi_list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
              void *context);
int papi_describe(void *self, const struct pmux_device *device, const char *name,
                  const struct pmux_counter **counter, struct pmux_error *error);

/* ---- unattached.c ---- */

/* Makes a set for the calls of lib/perf_event/set.h. */
int unattached_create(struct papi *papi, const struct pmux_group *group,
                      const struct pmux_target *target, void **set, struct pmux_error *error);

/* ---- set.c ---- */

int papi_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                void **out, struct pmux_error *error);
int papi_start(void *handle, struct pmux_error *error);
int papi_read(void *handle, struct pmux_reading *readings, size_t stride, struct pmux_error *error);
int papi_stop(void *handle, struct pmux_error *error);
void papi_destroy(void *handle);

#endif
