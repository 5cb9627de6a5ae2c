/* Tells a sink what a plan will count, and on what machine. */
#include "core/plan.h"

uint32_t counter_reading_count(const struct pmux_counter *counter)
{
    return counter->flags & PMUX_COUNTER_SUMMED || !counter->instances ? 1 : counter->instances;
}

static int declare_group(struct plan_group *group, uint32_t group_base, uint32_t pass_base,
                         const struct pmux_sink *sink)
{
    struct pmux_series series = {.size = sizeof series,
                                 .group = group_base + group->number,
                                 .pass = pass_base + group->pass,
                                 .device = group->provider->device.name};
    uint32_t *ids = group->series;

    for (uint32_t i = 0; i < group->group.counter_count; i++) {
        series.counter = &group->counters[i]->counter;
        for (series.instance = 0; series.instance < counter_reading_count(series.counter);
             series.instance++) {
            int id = sink->series(sink, &series);

            if (id < 0)
                return id;
            *ids++ = (uint32_t)id;
        }
    }
    return 0;
}

int plan_declare(struct plan *plan, uint32_t group_base, uint32_t pass_base,
                 const struct pmux_sink *sink)
{
    int rc;

    FOR_EACH (fact, plan->facts)
        if ((rc = sink->fact(sink, fact->key, fact->value)) < 0)
            return rc;
    FOR_EACH (group, plan->groups)
        if (group->scope != PMUX_SCOPE_DISPATCH &&
            (rc = declare_group(group, group_base, pass_base, sink)) < 0)
            return rc;
    FOR_EACH (counter, plan->unavailable) {
        struct pmux_counter single = (*counter)->counter;
        struct pmux_series series = {.size = sizeof series, .counter = &single};

        single.instances = 0;
        series.device = (*counter)->provider ? (*counter)->provider->device.name : "";
        if ((rc = sink->series(sink, &series)) < 0)
            return rc;
    }
    return 0;
}

struct constant_target {
    const struct pmux_sink *sink;
    const char *device;
    int rc;
};

static int declare_constant(void *context, const char *name, double value)
{
    struct constant_target *target = context;

    if (target->rc == 0)
        target->rc = target->sink->constant(target->sink, target->device, name, value);
    return target->rc;
}

int plan_declare_machine(const struct session *session, const struct pmux_sink *sink)
{
    const struct machine *machine = &session->machine;
    struct constant_target target = {sink, "", 0};

    declare_constant(&target, "num_cpus", cpulist_count(&machine->online));
    declare_constant(&target, "core_wide",
                     session->target_kind == PMUX_TARGET_CPU &&
                         !session->host.option(&session->host, "cpus"));
    if (machine->cores) {
        declare_constant(&target, "num_cores", machine->cores);
        declare_constant(&target, "threads_per_core", machine->threads_per_core);
        declare_constant(&target, "smt_on", machine->threads_per_core > 1);
    }
    if (machine->sockets)
        declare_constant(&target, "num_sockets", machine->sockets);
    FOR_EACH (provider, session->providers) {
        target.device = (*provider)->device.name;
        if (target.rc < 0 || (target.rc = sink->device(sink, &(*provider)->device)) < 0)
            break;
        session_constants(*provider, declare_constant, &target);
    }
    return target.rc;
}
