/* One run's sampling. Each CPU has a ring buffer, which all the events on that CPU share. */
#ifndef LIB_PERF_EVENT_SAMPLING_RECORDING_H
#define LIB_PERF_EVENT_SAMPLING_RECORDING_H

#include "lib/perf_event/access.h"

#include <poll.h>
#include <pthread.h>

/* What every record carries, so that it can be put in order. */
#define SAMPLE_IDENTITY                                                                            \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

struct sampled_event {
    const struct perf_counter *counter;
    struct perf_event_attr attr;
    uint32_t series;
    bool settled; /* the kernel has accepted `attr` */
    bool refused;
    /* So far: how long its subjects ran on its CPUs, and for how much of that it had a counter. */
    uint64_t wanted_ns, running_ns;
};

struct stream {
    int descriptor;
    struct sampled_event *event; /* NULL for a helper */
    int tracker;                 /* of the same thread and CPU; it runs whenever the thread does */
};

/* What read(2) gives for a stream. The last member needs PERF_FORMAT_LOST. */
#define STREAM_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
struct stream_values {
    uint64_t count, enabled_ns, running_ns, lost;
};

struct ring {
    int descriptor;
    struct perf_event_mmap_page *page;
    size_t mapped_size;
};

/* One thread empties the rings, and another passes their records on, since naming a sample can
 * take longer than a ring takes to fill. */
struct pump {
    pthread_t reader, deliverer;
    bool has_reader, has_deliverer;
    int stop_signal;      /* an eventfd */
    struct pollfd *waits; /* the rings, then the stop signal */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct buffer inbox;  /* from here on, under the lock */
    uint64_t complete_ns; /* every record up to this time has left the rings */
    bool has_news, stopping;
};

struct recording {
    const struct pmux_host *host;
    const struct pmux_sink *sink;
    uint32_t run;
    bool with_stacks;
    uint64_t frequency, period; /* the user's choice, or 0 */
    ARRAY_OF(struct sampled_event) events;
    ARRAY_OF(struct stream) streams;
    ARRAY_OF(struct ring) rings;
    struct map ids; /* the kernel's ids of the streams that sample */
    ARRAY_OF(const struct sampled_event *) event_of_id;
    struct pump pump;

    /* Whichever thread delivers owns these. */
    struct buffer backlog;
    ARRAY_OF(struct pmux_frame) frames;
    uint64_t lost_in_rings, lost_in_hardware;
    uint64_t first_coverage_ns, next_coverage_ns;
    bool throttled;
    int failure;
};

/* ---- streams.c ---- */

int streams_open(struct recording *recording, const struct pmux_target *target,
                 struct pmux_error *error);
void streams_switch(const struct recording *recording, bool on);
/* The kernel's own count of samples that found no room; 0 where it keeps none. */
uint64_t streams_count_lost(const struct recording *recording);
void streams_close(struct recording *recording);

/* ---- coverage.c ---- */

/* Learns how much of the time each event has had a counter. It may decide that this is known well
 * enough, unless the recording `has_ended`. */
void coverage_update(struct recording *recording, bool has_ended);
/* Gives a sample's reading the times by which the core scales it, if its event takes turns. */
void coverage_apply(const struct sampled_event *event, struct pmux_reading *reading);
/* Notes the events that never had a counter. */
int coverage_report(const struct recording *recording);

/* ---- pump.c ---- */

int pump_start(struct recording *recording, struct pmux_error *error);
/* Ends the threads, and delivers what is left. */
void pump_finish(struct recording *recording);

/* ---- decode.c ---- */

uint64_t record_time(const struct perf_event_header *header);
int record_deliver(struct recording *recording, const struct perf_event_header *header);

/* ---- running.c ---- */

/* Tells the sink what a running process (or every process, for -1) has mapped already. */
int announce_mappings(const struct recording *recording, int pid);

#endif
