/* Opening events, and saying why the kernel refuses. */
#ifndef LIB_PERF_EVENT_ACCESS_H
#define LIB_PERF_EVENT_ACCESS_H

#include "lib/perf_event/counter.h"

/* Where an event counts, as perf_event_open takes it. */
struct perf_place {
    int pid; /* -1: every task. With is_cgroup, a descriptor of the cgroup's folder */
    int cpu;
    bool is_cgroup;
};

/* A descriptor that closes on exec, or a negative errno. `leader` is -1 for none. On a PMU that
 * cannot count inside virtual machines, such as Apple's, this sets attr->exclude_guest. */
int perf_open(struct perf_event_attr *attr, struct perf_place place, int leader);

/* As perf_open, where `attr` began as counter->attr. If kernel mode is refused, and the counter
 * can do without it, this changes `attr` to user mode, and says so once for the device. */
int perf_open_counter(const struct perf_counter *counter, struct perf_event_attr *attr,
                      struct perf_place place, int leader);

/* Writes why an open failed with `code`, and the smallest fix. Returns `code`. */
int perf_explain(const struct pmux_host *host, const struct perf_event_attr *attr,
                 struct perf_place place, int code, struct pmux_error *error);

/* Only a hardware PMU has too few counters; the others count whenever the task runs. */
static inline bool perf_takes_counter(const struct perf_event_attr *attr)
{
    return attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT &&
           attr->type != PERF_TYPE_BREAKPOINT;
}

/* This thread, or the first CPU of an uncore PMU. */
struct perf_place perf_trial_place(const struct perf_source *source);

/* For a `finish`, on hardware that is present: sets base.unavailable if the counter does not open
 * at the trial place. */
void perf_counter_probe(struct perf_counter *counter);

struct perf_access {
    int paranoid;      /* PERF_PARANOID_UNKNOWN if the kernel has no such setting */
    bool is_capable;   /* has CAP_PERFMON or CAP_SYS_ADMIN, and not only in a user namespace */
    bool has_seccomp;  /* runs under some filter */
    bool has_watchdog; /* the NMI watchdog holds a counter */
};

enum { PERF_PARANOID_UNKNOWN = -100 };

struct perf_access perf_access_read(const struct pmux_host *host);

/* Whether something ahead of the kernel's own checks turns perf_event_open away. */
bool perf_is_filtered(void);

#endif
