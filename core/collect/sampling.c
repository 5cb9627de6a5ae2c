/* Chooses the events that --by function samples. */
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

static int plan_time(struct collector *collector, struct plan *plan)
{
    int rc = has_pmu(collector->session)
                 ? plan_working(collector, (const char *[]){"cycles"}, 1, plan)
                 : 0;

    if (rc == 0 && !plan->groups.count)
        rc = plan_working(collector, (const char *[]){"cpu-clock"}, 1, plan);
    if (rc == 0 && !plan->groups.count)
        host_log(&collector->session->host, PMUX_LEVEL_WARNING,
                 "neither cycles nor cpu-clock can be sampled here; see `pmux doctor`");
    return rc;
}

int sampling_plan_first(struct collector *collector, struct round *round)
{
    const struct strings *named = &round->counted.samples;
    int rc;

    if (round->request->events.count)
        return plan_events(collector, round->request->events, &round->sampled);
    if ((rc = plan_working(collector, named->items, named->count, &round->sampled)) < 0 ||
        round->sampled.groups.count)
        return rc;
    if (round->counted.has_cpu_tree && collector_can_rerun(collector))
        return 1;
    return plan_time(collector, &round->sampled);
}

/* A node without events of its own takes those of its nearest ancestor that has some. */
int sampling_plan_bottleneck(struct collector *collector, struct plan *sampled)
{
    struct bottleneck found;
    int rc = analysis_bottleneck(collector->analysis, &found, collector->error);

    for (unsigned level = found.depth; rc == 0 && level--;) {
        const struct metric *node = found.path[level];

        rc = plan_working(collector, node->samples.items, node->samples.count, sampled);
        if (rc == 0 && sampled->groups.count)
            return sink_note(collector->sink, PMUX_LEVEL_INFO,
                             "functions were sampled in a further run, on the events of %s",
                             node->name);
    }
    return rc < 0 ? rc : plan_time(collector, sampled);
}
