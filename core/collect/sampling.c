/* Chooses the events that are sampled for --by function and the like. The leading ones locate the
 * cost, and rows are ranked by them. With -m, the metrics' inputs are sampled beside those. */
#include "core/collect/collector.h"

#include <stdlib.h>

static int plan_events(struct collector *collector, struct strings events, struct plan *plan)
{
    const struct request *given = &collector->session->request;
    struct request request = {
        .events = events, .cpu = given->cpu, .gpu = given->gpu, .smt = given->smt};

    /* Passes are allowed only so that no event is dropped: all are sampled at once. */
    request.no_multiplex = true;
    plan_free(plan);
    return plan_build(collector->session, &request, true, plan, collector->error);
}

/* Plans those of the events that work here. A formula's author can name others. */
static int plan_working(struct collector *collector, const char **events, size_t count,
                        struct plan *plan)
{
    struct strings working = {0};
    int rc = 0;

    for (size_t i = 0; i < count && rc != -ENOMEM; i++) {
        rc = plan_events(collector, (struct strings){&events[i], 1, 1}, plan);
        if (rc == 0 && plan->groups.count && !ARRAY_PUSH(working, events[i]))
            rc = fail_memory(collector->error);
    }
    plan_free(plan);
    if (rc != -ENOMEM)
        rc = working.count ? plan_events(collector, working, plan) : 0;
    free(working.items);
    return rc;
}

static bool has_pmu(const struct session *session)
{
    FOR_EACH (provider, session->providers)
        if ((*provider)->device.kind == PMUX_DEVICE_CPU && (*provider)->backend->sample.begin)
            return true;
    return false;
}

/* Gives the event that stands for time here, or NULL. */
static int plan_time(struct collector *collector, struct plan *plan, const char **event)
{
    const char *events[] = {"cycles", "cpu-clock"};
    size_t i = has_pmu(collector->session) ? 0 : 1;
    int rc = 0;

    /* Threads and processes are asked how long they ran, under the name that the total has. */
    if (!(collector->session->request.by & BY_CODE))
        events[i = 1] = "task-clock";
    for (*event = NULL; i < COUNT_OF(events) && rc == 0 && !*event; i++)
        if ((rc = plan_working(collector, &events[i], 1, plan)) == 0 && plan->groups.count)
            *event = events[i];
    if (rc == 0 && !*event)
        host_log(&collector->session->host, PMUX_LEVEL_WARNING,
                 "neither cycles nor cpu-clock can be sampled here; see `pmux doctor`");
    return rc;
}

/* ---- The inputs of metrics ---- */

static bool has_counter(const struct plan *plan, const struct pmux_counter *handle)
{
    FOR_EACH (group, plan->groups)
        for (uint32_t i = 0; i < group->group.counter_count; i++)
            if (group->group.counters[i] == handle)
                return true;
    return false;
}

/* A backend that predates PMUX_RECORD_GROUPS would sample a counter once for each of its groups. */
static bool is_sampled_whole(const struct plan_group *group)
{
    return group->provider->device.kind == PMUX_DEVICE_CPU &&
           PMUX_HAS(&group->provider->backend->calls, struct pmux_backend, role);
}

/* Adds each counter that `plan` lacks, or with `again` each one, as a group of its own. */
static bool add_singly(struct plan *plan, const struct plan_group *group, bool again)
{
    for (uint32_t i = 0; i < group->group.counter_count; i++) {
        struct plan_group single = {group->provider, group->group, .scope = group->scope};

        if (!again && has_counter(plan, group->group.counters[i]))
            continue;
        single.group.counter_count = 1;
        single.group.counters =
            arena_copy(&plan->memory, &group->group.counters[i], 1, sizeof *group->group.counters);
        if (!single.group.counters || !ARRAY_PUSH(plan->groups, single))
            return false;
    }
    return true;
}

static const struct pmux_counter *cycles_of(const struct provider *provider)
{
    const struct pmux_counter *handle;
    struct pmux_counter cycles;
    struct pmux_error ignored;

    return session_describe(provider, "cycles", &handle, &cycles, &ignored) == 0 &&
                   !cycles.unavailable
               ? handle
               : NULL;
}

/* Cycles fire for the group, so they join each one that has room for them. */
static bool add_whole(struct plan *plan, struct plan_group group)
{
    const struct backend *backend = group.provider->backend;
    const struct pmux_counter *cycles = cycles_of(group.provider), **counters;
    struct pmux_group wider = group.group;

    if (!(counters =
              ARENA_NEW(&plan->memory, const struct pmux_counter *, wider.counter_count + 1)))
        return false;
    for (uint32_t i = 0; i < wider.counter_count; i++)
        if ((counters[i] = wider.counters[i]) == cycles)
            cycles = NULL;
    counters[wider.counter_count++] = cycles;
    wider.counters = counters;
    if (cycles && (!backend->fit.fits || backend->fit.fits(backend->self, &wider) > 0))
        group.group = wider;
    return ARRAY_PUSH(plan->groups, group);
}

/* A CPU's groups stay whole, so that a ratio is of counts over the same instants. A leading event
 * must fire by itself to be precise, even if a group reads it too. */
static bool regroup(struct plan *plan, const struct plan *leading)
{
    struct plan planned = {.groups = plan->groups};
    bool complete = true;

    plan->groups = (struct plan){0}.groups;
    plan->samples_groups = true;
    FOR_EACH (group, leading->groups)
        complete = complete && add_singly(plan, group, true);
    FOR_EACH (group, planned.groups) {
        if (group->scope != PMUX_SCOPE_THREAD || !group->provider->backend->sample.begin)
            continue;
        complete = complete && (is_sampled_whole(group) ? add_whole(plan, *group)
                                                        : add_singly(plan, group, false));
    }
    free(planned.groups.items);
    return complete;
}

static int name_leader(const struct collector *collector, const char *name)
{
    return collector->sink->fact(collector->sink, FACT_LEADING, name);
}

static const char *leader_of(const struct plan *plan)
{
    FOR_EACH (group, plan->groups)
        for (uint32_t i = 0; i < group->group.counter_count; i++)
            if (name_equal(group->counters[i]->counter.name, "cycles"))
                return group->counters[i]->counter.name;
    return plan->groups.items[0].counters[0]->counter.name;
}

/* Time is sampled too, since it tells an event that did not happen from code that hardly ran. */
static int plan_inputs(struct collector *collector, const struct round *round,
                       const struct plan *leading, struct plan *plan)
{
    struct request request = *round->request;
    const char *clocks[] = {NULL, "task-clock"};
    int rc = plan_time(collector, plan, &clocks[0]);

    if (rc < 0 || !clocks[0] ||
        (rc = name_leader(collector, leader_of(leading->groups.count ? leading : plan))) < 0)
        return rc;
    request.events = (struct strings){clocks, 1, 0};
    request.events.count += round->counted.uses_duration && name_equal(clocks[0], "cycles");
    request.no_multiplex = true;
    plan_free(plan);
    rc = plan_build(collector->session, &request, true, plan, collector->error);
    return rc == 0 && !regroup(plan, leading) ? fail_memory(collector->error) : rc;
}

/* `why` has one run. It samples the clock, which needs no counter and is in the unit of waits, and
 * the events that locate its rules. */
static int plan_for_findings(struct collector *collector, struct round *round)
{
    struct strings events = {0};
    bool complete = ARRAY_PUSH(events, "cpu-clock");
    int rc;

    FOR_EACH (event, round->counted.samples)
        complete = complete && ARRAY_PUSH(events, *event);
    rc = complete ? plan_working(collector, events.items, events.count, &round->sampled)
                  : fail_memory(collector->error);
    free(events.items);
    return rc == 0 && round->sampled.groups.count ? name_leader(collector, "cpu-clock") : rc;
}

/* ---- Rounds ---- */

bool sampling_is_wanted(const struct collector *collector)
{
    unsigned by = collector->session->request.by;
    /* Regions and -p count each thread. */
    bool counts_threads = by & BY_REGION || collector->options->kind == PMUX_TARGET_PROCESS;

    return by & (BY_CODE | BY_PROCESS) || (by & BY_THREAD && !counts_threads);
}

int sampling_plan_first(struct collector *collector, struct round *round)
{
    const struct request *request = round->request;
    const struct strings *named = &round->counted.samples;
    struct plan leading = {0};
    bool comes_later;
    const char *clock;
    int rc;

    if (request->findings)
        return plan_for_findings(collector, round);
    rc = request->events.count ? plan_events(collector, request->events, &leading)
                               : plan_working(collector, named->items, named->count, &leading);
    comes_later = !request->events.count && !leading.groups.count && request->by & BY_CODE &&
                  round->counted.has_cpu_tree && collector_can_rerun(collector);
    if (rc == 0 && request->metrics.count) {
        rc = plan_inputs(collector, round, &leading, &round->sampled);
        plan_free(&leading);
    } else {
        round->sampled = leading;
        if (rc == 0 && !request->events.count && !leading.groups.count && !comes_later)
            rc = plan_time(collector, &round->sampled, &clock);
    }
    return rc < 0 ? rc : comes_later;
}

/* A node without events of its own takes those of its nearest ancestor that has some. */
int sampling_plan_bottleneck(struct collector *collector, struct plan *sampled)
{
    struct bottleneck found;
    const char *clock;
    int rc = analysis_bottleneck(collector->analysis, &found, collector->error);

    for (unsigned level = found.depth; rc == 0 && level--;) {
        const struct metric *node = found.path[level];

        rc = plan_working(collector, node->samples.items, node->samples.count, sampled);
        if (rc < 0 || !sampled->groups.count)
            continue;
        if ((rc = name_leader(collector, leader_of(sampled))) < 0)
            return rc;
        return sink_note(collector->sink, PMUX_LEVEL_INFO,
                         "functions were sampled in a further run, on the events of %s",
                         node->name);
    }
    /* With -m, the first run has sampled time. */
    if (rc < 0 || collector->session->request.metrics.count)
        return rc;
    return plan_time(collector, sampled, &clock);
}
