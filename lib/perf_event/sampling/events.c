/* Which events fire, and which are read when another does.
 *
 * Whatever a group has counted since a thread's previous sample goes to the function that the
 * thread is in now. That is fair only if the event that fires is time itself, so only cycles fire
 * for others. */
#include "lib/perf_event/sampling/recording.h"

#include <string.h>

/* The series of a sampled group were not counted together with those of any counted group. */
enum { FIRST_SAMPLED_GROUP = 1 << 16 };

static bool is_topdown(const struct sampled_event *event)
{
    return event->counter->flags & PERF_COUNTER_TOPDOWN;
}

static bool counts_the_same(const struct perf_counter *a, const struct perf_counter *b)
{
    return a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
           a->attr.config1 == b->attr.config1;
}

static const struct perf_counter *find_cycles(const struct pmux_device *device)
{
    const struct pmux_counter *cycles;
    struct pmux_error ignored;

    if (device->kind != PMUX_DEVICE_CPU ||
        perf_source_describe(perf_source_of(device), "cycles", &cycles, &ignored) < 0)
        return NULL;
    return perf_counter_of(cycles);
}

static bool is_cycles(const struct perf_counter *counter, const struct perf_counter *cycles)
{
    return cycles && (counts_the_same(counter, cycles) ||
                      (counter->base.encoding && cycles->base.encoding &&
                       strcmp(counter->base.encoding, cycles->base.encoding) == 0));
}

static int refuse(const struct recording *recording, const struct pmux_counter *counter,
                  const char *problem)
{
    return sink_note(recording->sink, PMUX_LEVEL_WARNING, "%s cannot be sampled: %s", counter->name,
                     problem);
}

/* Of a counter that several groups have, one copy is enough. */
static int leave_alone(struct recording *recording, struct sampled_event *event,
                       const char *topdown_problem)
{
    event->role = ROLE_ALONE;
    event->refused = event->is_added || is_topdown(event);
    FOR_EACH (other, recording->events)
        if (other != event && !other->group && other->counter == event->counter) {
            event->refused = true;
            return 0;
        }
    event->group = 0;
    return is_topdown(event) ? refuse(recording, &event->counter->base, topdown_problem) : 0;
}

/* The index of the event that is to fire for those from `first` on, or -ENOENT. */
static int choose_firing(struct recording *recording, const struct pmux_device *device,
                         size_t first, uint32_t number)
{
    const struct perf_counter *cycles = find_cycles(device);
    bool has_topdown = false;

    for (size_t i = first; i < recording->events.count; i++) {
        const struct sampled_event *event = &recording->events.items[i];

        if (is_cycles(event->counter, cycles))
            return recording->events.count - first > 1 ? (int)i : -ENOENT;
        has_topdown |= is_topdown(event);
    }
    if (!has_topdown || !cycles)
        return -ENOENT;
    if (!ARRAY_PUSH(recording->events,
                    (struct sampled_event){.counter = cycles, .group = number, .is_added = true}))
        return -ENOMEM;
    return (int)recording->events.count - 1;
}

int events_add_group(struct recording *recording, const struct pmux_group *group, uint32_t number,
                     bool as_one, struct pmux_error *error)
{
    size_t first = recording->events.count;
    int rc = 0, firing = -ENOENT;

    for (uint32_t i = 0; i < group->counter_count && rc == 0; i++) {
        const struct pmux_counter *counter = group->counters[i];
        struct sampled_event event = {.counter = perf_counter_of(counter), .group = number};

        if (counter->scope != PMUX_SCOPE_THREAD && counter->scope != PMUX_SCOPE_CORE)
            rc = refuse(recording, counter, "it does not follow a program");
        else if (event.counter->attr.type == PERF_TYPE_NO_EVENT)
            rc = sink_note(recording->sink, PMUX_LEVEL_WARNING,
                           "totals that the kernel keeps, such as user_time, are no events and "
                           "cannot be sampled");
        else if (counter->unavailable)
            rc = refuse(recording, counter, counter->unavailable);
        else if (!ARRAY_PUSH(recording->events, event))
            rc = fail_memory(error);
    }
    if (rc == 0 && as_one &&
        (firing = choose_firing(recording, group->device, first, number)) == -ENOMEM)
        return fail_memory(error);
    for (size_t i = first; i < recording->events.count && rc == 0; i++) {
        struct sampled_event *event = &recording->events.items[i];

        if (firing < 0)
            rc = leave_alone(recording, event, "the top-down register raises no interrupts");
        else
            event->role = i == (size_t)firing ? ROLE_FIRES : ROLE_READ;
    }
    return rc;
}

int events_dissolve_group(struct recording *recording, const struct sampled_event *firing)
{
    uint32_t group = firing->group;
    int rc = 0;

    host_log(recording->host, PMUX_LEVEL_DEBUG,
             "the kernel refuses to read a group when %s fires, so each event is sampled",
             firing->counter->base.name);
    FOR_EACH (event, recording->events)
        if (rc == 0 && event->group == group)
            rc = leave_alone(recording, event,
                             "the top-down register can only be read when another event fires, "
                             "which for a command needs Linux 6.12; before that, use -a");
    return rc;
}

int events_declare(struct recording *recording)
{
    FOR_EACH (event, recording->events) {
        struct pmux_series series = {
            .size = sizeof series,
            .group = event->role == ROLE_ALONE ? 0 : FIRST_SAMPLED_GROUP + event->group,
            .pass = recording->pass,
            .device = event->counter->source->device.name,
            .counter = &event->counter->base,
        };
        int id;

        if (event->refused || event->decoded.name)
            continue;
        if ((id = recording->sink->series(recording->sink, &series)) < 0)
            return id;
        event->decoded.name = series.counter->name;
        event->decoded.device = series.device;
        event->decoded.reading = (struct pmux_reading){
            .series = (uint32_t)id, .status = PMUX_ESTIMATED, .reason = "sampled"};
    }
    return 0;
}
