/* One run's sampling. Each CPU has a ring buffer, which all the events on that CPU share. */
#ifndef LIB_PERF_EVENT_SAMPLING_RECORDING_H
#define LIB_PERF_EVENT_SAMPLING_RECORDING_H

#include "lib/perf_event/access.h"
#include "lib/perf_records/queue.h"
#include "lib/perf_records/ring.h"

#include <poll.h>
#include <pthread.h>

/* Of a group that is sampled as one, one event fires and the others are read. */
enum role { ROLE_ALONE, ROLE_FIRES, ROLE_READ };

struct sampled_event {
    struct perf_decoded_event decoded;
    const struct perf_counter *counter;
    enum role role;
    uint32_t group; /* the request's, from 1 */
    bool is_added;  /* nobody asked for it, but its group needs it to fire */
    bool settled;   /* the kernel has accepted its attributes */
    bool refused;
    /* So far: how long its subjects ran on its CPUs, and for how much of that it had a counter. */
    uint64_t wanted_ns, running_ns;
};

struct stream {
    int descriptor;
    struct sampled_event *event; /* NULL for a helper */
    int tracker;                 /* of the same thread and CPU; it runs whenever the thread does */
};

struct stream_values {
    uint64_t count, enabled_ns, running_ns, lost;
};

enum stack_method { STACKS_NONE, STACKS_FRAME_POINTERS, STACKS_COPIED };

/* One thread empties the rings, and another passes their records on, since naming a sample can
 * take longer than a ring takes to fill. */
struct pump {
    pthread_t reader, deliverer;
    bool has_reader, has_deliverer;
    int stop_signal;      /* an eventfd */
    struct pollfd *waits; /* the rings, then the stop signal */
    void *scratch;        /* for a record that wraps around its ring */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct perf_queue inbox; /* from here on, under the lock */
    uint64_t complete_ns;    /* every record up to this time has left the rings */
    bool has_news, stopping;
    int failure;
};

struct recording {
    const struct pmux_host *host;
    const struct pmux_sink *sink;
    uint32_t pass;
    enum stack_method stacks;
    uint64_t frequency, period, stack_bytes; /* the user's choice, or 0 */
    ARRAY_OF(struct sampled_event) events;   /* those of a group are adjacent */
    ARRAY_OF(struct stream) streams;
    ARRAY_OF(struct perf_ring) rings;
    size_t ring_bytes;
    struct pump pump;

    /* Whichever thread delivers owns these. */
    struct perf_decoder decoder;
    struct perf_queue backlog;
    uint64_t first_coverage_ns, next_coverage_ns;
    int failure;
};

/* ---- events.c ---- */

/* With `as_one`, tries to have one event of the group fire for all. */
int events_add_group(struct recording *recording, const struct pmux_group *group, uint32_t number,
                     bool as_one, struct pmux_error *error);
/* The kernel refused the group that `firing` fires for: its events are to be sampled alone. */
int events_dissolve_group(struct recording *recording, const struct sampled_event *firing);
/* Gives a series to each event that lacks one. */
int events_declare(struct recording *recording);

/* ---- attributes.c ---- */

/* For each of `cpu_count` rings. */
size_t choose_ring_bytes(const struct recording *recording, size_t cpu_count);
/* What every event of a recording has in common. */
void attributes_follow(struct perf_event_attr *attr, const struct pmux_target *target);
/* For an event that fires: how often, and what a sample holds. */
void attributes_sample(const struct recording *recording, const struct sampled_event *event,
                       struct perf_event_attr *attr);
/* The most that gives samples, and lets the events of one PMU run at the same time. */
int choose_precision(const struct recording *recording, const struct sampled_event *event);

/* ---- streams.c ---- */

int streams_open(struct recording *recording, const struct pmux_target *target,
                 struct pmux_error *error);
void streams_switch(const struct recording *recording, bool on);
bool stream_read(const struct stream *stream, struct stream_values *values);
/* The kernel's own count of samples that found no room; 0 where it keeps none. */
uint64_t streams_count_lost(const struct recording *recording);
void streams_close(struct recording *recording);

/* ---- coverage.c ---- */

/* Learns how much of the time each event has had a counter, and gives its readings the times by
 * which the core scales them. It may decide that this is known well enough, unless the recording
 * `has_ended`. */
void coverage_update(struct recording *recording, bool has_ended);
/* Notes the events that never had a counter. */
int coverage_report(const struct recording *recording);

/* ---- pump.c ---- */

int pump_start(struct recording *recording, struct pmux_error *error);
/* Ends the threads, and delivers what is left. */
void pump_finish(struct recording *recording);

/* ---- running.c ---- */

/* Tells the sink what a running process (or every process, for -1) has mapped already, and
 * what its threads are called. */
int announce_running(struct recording *recording, int pid);

#endif
