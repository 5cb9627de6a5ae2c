/* What the files that make up a set share. */
#ifndef LIB_PERF_EVENT_SET_INTERNAL_H
#define LIB_PERF_EVENT_SET_INTERNAL_H

#include "lib/perf_event/access.h"
#include "lib/perf_event/set.h"
#include "lib/perf_event/threads.h"
#include "lib/support/cpulist.h"

/* A counter of the kernel's group. The one that must lead comes first. */
struct member {
    const struct perf_counter *counter;
    struct perf_event_attr attr; /* as opened */
    const char *refusal;
    int reading;    /* index of its first reading, or -1 for a hidden leader */
    int position;   /* in the group's counter list, or -1 */
    bool has_boxes; /* one reading for each lane */
    bool is_energy;
};

/* One kernel group: on one thread, one CPU or one box. */
struct lane {
    int *descriptors; /* for each member; -1 if it is not open */
    int leader;       /* descriptor */
};

/* What read(2) gives for a group. */
struct group_values {
    uint64_t count, enabled_ns, running_ns, values[];
};

/* Tells time spent on other CPUs, with nothing to count, from multiplexing. */
struct residency {
    bool is_needed;
    bool is_unknown; /* its clocks did not open */
    struct cpulist *cpus;
    id_array clocks;
    uint64_t gap_ns;  /* the kernel's enabled less running time, as last read */
    uint64_t lost_ns; /* how much of that gap was multiplexing */
};

struct perf_set {
    struct user_reader *user;         /* NULL unless counters can be read in user space */
    const struct user_reader *cached; /* the same, while what it keeps of the pages may hold */
    struct quiet_reader *quiet;       /* NULL unless software events can be read there */
    struct perf_source *source;
    struct member *members;
    size_t member_count, reading_count;
    ARRAY_OF(struct lane) lanes;
    struct group_values *values;
    struct residency residency;
    int restarter; /* a descriptor, or negative; see open_restarter */
    bool waits_for_exec;
    int command;   /* the child, until it is known whether its exec kept the events; else 0 */
    bool is_plain; /* one lane, with every counter open, in order, and nothing hidden */
    bool shares_counters;
    bool is_own_thread, is_started;
    uint64_t enabled_ns; /* at the last read */
    bool has_doubts;     /* a 0 of some member may be no count */
};

static inline bool perf_is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_TASK_CLOCK || attr->config == PERF_COUNT_SW_CPU_CLOCK);
}

static inline void fill_reading(struct pmux_reading *reading, uint64_t value, uint64_t enabled_ns,
                                uint64_t running_ns)
{
    reading->value.u64 = value;
    reading->enabled_ns = enabled_ns;
    reading->running_ns = running_ns;
    reading->status = PMUX_MEASURED;
    reading->reason = NULL;
}

/* Fills the readings with system calls. */
int set_read_kernel(struct perf_set *set, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error);

/* Reads one group into set->values. Returns 0 or a negative errno. */
int set_read_lane(struct perf_set *set, const struct lane *lane);

bool set_has_doubts(const struct perf_set *set);
/* Changes the status of the zeros that are in doubt. */
void set_judge_zeros(struct perf_set *set, struct pmux_reading *readings, size_t stride);

int residency_prepare(struct residency *residency, const struct perf_pmu *pmu, int cpu);
/* Follows one more task. `model` gives inherit and enable_on_exec. */
void residency_add(struct residency *residency, int pid, const struct perf_event_attr *model);
void residency_switch(const struct residency *residency, unsigned long request);
/* Time spent on the CPUs so far. Take it before the group is read, so that it errs low. */
uint64_t residency_read(struct residency *residency);
/* The enabled time to report. */
uint64_t residency_settle(struct residency *residency, uint64_t resident_ns, uint64_t enabled_ns,
                          uint64_t running_ns);
void residency_close(struct residency *residency);

/* Asks for user-space access in `attr`, where that takes asking. Says whether it is worth a try. */
bool user_reader_request(const struct perf_set *set, struct perf_event_attr *attr);
/* Leaves set->user NULL where the kernel or the CPU does not allow it. */
void user_reader_open(struct perf_set *set);
void user_reader_close(struct perf_set *set);

/* For the calling thread's events, on any CPU. Leaves set->quiet NULL where it cannot serve. */
void quiet_reader_open(struct perf_set *set);
/* For when the set stops. */
void quiet_reader_forget(struct perf_set *set);
int quiet_read(struct perf_set *set, struct pmux_reading *readings, size_t stride,
               struct pmux_error *error);
void quiet_reader_close(struct perf_set *set);

#endif
