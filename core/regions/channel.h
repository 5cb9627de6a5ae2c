/* The side of `pmux stat`: it tells the command's regions what to count, and gets their counts
 * back. They are kept in shared memory, so they outlive a crash. Each pass of the collector owns
 * one.
 *
 *   channel -> handover -> store <- library/ (libpmux, in the program)
 *   sink    <- replay   <-/
 */
#ifndef CORE_REGIONS_CHANNEL_H
#define CORE_REGIONS_CHANNEL_H

#include <pmux/backend.h>
#include <stdbool.h>

struct region_channel;
struct request;

struct region_pass {
    unsigned run, pass;
    unsigned group_base, pass_base; /* as plan_declare takes them */
    bool takes_totals;              /* region_channel_make_up will be called */
};

/* Before the fork, once for each run and pass of the command. Spans are recorded if the request
 * has the option "spans". */
int region_channel_open(const struct request *request, const struct pmux_launch *launch,
                        const struct region_pass *place, struct region_channel **out,
                        struct pmux_error *error);

/* For session.shared_memory, with the channel as its context. */
void *region_channel_share(void *channel, const char *name, size_t size);

/* A thread's regions may have kept the counters from the command's own sets. This adds what they
 * counted meanwhile to `readings`, which cover the whole of the command, once it has ended. */
int region_channel_make_up(struct region_channel *channel, const struct pmux_sink *sink,
                           struct pmux_reading *readings, size_t count, struct pmux_error *error);

/* After the command has ended, however it did: gives the sink the series, a row for each thread
 * and path, spans and notes. The command could write to the memory, so none of it is trusted. */
int region_channel_collect(struct region_channel *channel, const struct pmux_sink *sink,
                           uint64_t delay_ns, uint64_t elapsed_ns, struct pmux_error *error);

/* Accepts NULL. */
void region_channel_close(struct region_channel *channel);

#endif
