/* Sampled events take turns on the counters, with each other and with counted ones. A sample then
 * also stands for the turns that its event missed, in the ratio of the run so far. */
#include "lib/perf_event/sampling/recording.h"
#include "lib/support/clock.h"

#include <unistd.h>

enum {
    /* A stream and its tracker are switched a moment apart, while a turn takes whole timer ticks.
     */
    SKEW_DIVISOR = 200,
    /* Each read interrupts a CPU, and the ratio settles: wait for this part of the run so far. */
    PAUSE_DIVISOR = 8,
    /* The times that samples carry are added up, so they are kept small. */
    WHOLE_NS = 1000000
};

/* The kernel's enabled time includes what a thread spent on other CPUs. */
static void add_stream(const struct stream *stream)
{
    struct stream_values place, own;

    if (read(stream->tracker, &place, sizeof place) <= 0 || !stream_read(stream, &own))
        return;
    stream->event->wanted_ns +=
        place.running_ns < own.enabled_ns ? place.running_ns : own.enabled_ns;
    stream->event->running_ns += own.running_ns;
}

static void set_times(struct sampled_event *event)
{
    struct pmux_reading *reading = &event->decoded.reading;

    reading->enabled_ns = reading->running_ns = 0;
    if (!event->running_ns ||
        event->wanted_ns <= event->running_ns + event->running_ns / SKEW_DIVISOR)
        return;
    reading->enabled_ns = WHOLE_NS;
    reading->running_ns =
        1 + (uint64_t)((WHOLE_NS - 1) * (double)event->running_ns / (double)event->wanted_ns);
}

void coverage_update(struct recording *recording, bool has_ended)
{
    uint64_t now = clock_now_ns();

    if (!has_ended && now < recording->next_coverage_ns)
        return;
    if (!recording->first_coverage_ns)
        recording->first_coverage_ns = now;
    recording->next_coverage_ns = now + (now - recording->first_coverage_ns) / PAUSE_DIVISOR;
    FOR_EACH (event, recording->events)
        event->wanted_ns = event->running_ns = 0;
    FOR_EACH (stream, recording->streams)
        if (stream->event && stream->event->role != ROLE_READ &&
            perf_takes_counter(&stream->event->counter->attr))
            add_stream(stream);
    FOR_EACH (event, recording->events)
        set_times(event);
}

int coverage_report(const struct recording *recording)
{
    int rc = 0;

    FOR_EACH (event, recording->events)
        if (rc == 0 && event->wanted_ns && !event->running_ns)
            rc = sink_note(recording->sink, PMUX_LEVEL_WARNING,
                           "%s has no samples, since it never got a counter; sample fewer events, "
                           "or a longer run",
                           event->counter->base.name);
    return rc;
}
