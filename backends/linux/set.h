/* What the files that make up a set share. */
#ifndef BACKENDS_LINUX_SET_H
#define BACKENDS_LINUX_SET_H

#include "backends/linux/internal.h"

struct slot {
    const struct pmux_counter *counter;
    int event;                       /* its place among the perf events, or -1 */
    enum figure figure;              /* used in the event's stead, or FIGURE_NONE */
    enum figure twin;                /* that counts the same as its event, or FIGURE_NONE */
    int64_t shortfall;               /* what its twin has shown it to lack, which is added to it */
    int64_t count_before;            /* the event's, before the account was last polled; else 0 */
    const char *refusal;             /* why it has no event */
    uint64_t enabled_ns, running_ns; /* these give a figure's coverage */
};

struct set {
    const struct pmux_host *host;
    void *events;
    ARRAY_OF(void *) further_events; /* of the family's other roots */
    struct set **newest;             /* where the backend keeps the set that takes those, or NULL */
    struct account *account;         /* NULL if no figure is needed, even to check an event */
    bool is_all_events;              /* and so needs no account */
    bool has_begun, is_running, was_read, at_exec;
    bool is_family, has_missed_process;
    bool is_further;        /* another set counts for its family, of which it gives 0 */
    bool is_checked_rarely; /* its account only checks events, and has not outdone any */
    uint64_t checked_ns;
    figure_set wanted;
    struct figures base;  /* the account at the last start */
    struct figures kept;  /* the totals at the last stop */
    struct figures shown; /* the totals as last read */
    uint64_t read_ns;
    struct pmux_reading *event_readings, *further_readings;
    size_t count;
    struct slot slots[];
};

/* set_events.c */
int set_open_events(struct set *set, const struct pmux_group *group,
                    const struct pmux_target *target, struct pmux_error *error);
/* One account is of all the running processes, so their events must be added up to compare. A
 * further set hands its events to the first. */
int set_pool_events(struct instance *instance, struct set *set, struct pmux_error *error);
int set_switch_events(struct set *set, int (*change)(void *, struct pmux_error *),
                      struct pmux_error *error);
/* Into set->event_readings. */
int set_read_events(struct set *set, struct pmux_error *error);
void set_close_events(struct set *set);

/* twins.c */
bool twins_are_compared(const struct slot *slot);
/* Changes the events' readings, or the figures, where the two disagree. `lag_ns` is the
 * time between the readings of the two. */
void twins_compare(struct set *set, int64_t lag_ns);
/* For when the events are known to have missed some of the program. */
void twins_make_up(const struct set *set, const struct slot *slot, struct pmux_reading *reading);

#endif
