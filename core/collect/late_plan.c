#include "core/collect/late_plan.h"

/* The rest of the plan is being counted already. */
static void keep_own(struct plan *plan, const struct backend *backend)
{
    size_t groups = 0, unavailable = 0;

    FOR_EACH (group, plan->groups)
        if (group->provider->backend == backend && group->scope == PMUX_SCOPE_DISPATCH)
            plan->groups.items[groups++] = *group;
    FOR_EACH (counter, plan->unavailable)
        if ((*counter)->provider && (*counter)->provider->backend == backend)
            plan->unavailable.items[unavailable++] = *counter;
    plan->groups.count = groups;
    plan->unavailable.count = unavailable;
}

int late_plan_make(const struct pmux_late_plan *calls, const struct pmux_group *const **groups,
                   struct pmux_error *error)
{
    struct late_plan *late = calls->context;
    struct session *session = late->session;
    struct analysis *analysis = session->takes_late_devices;
    const struct pmux_sink *sink = analysis_sink(analysis);
    struct plan *plan = &late->plan;
    const struct pmux_group **list;
    int rc;

    analysis_lock(analysis);
    if ((rc = session_discover(session, late->backend, error)) == 0)
        rc = plan_build(session, &session->request, false, plan, error);
    analysis_unlock(analysis, 0);
    if (rc < 0)
        return rc;
    keep_own(plan, late->backend);
    if ((rc = plan_declare_machine(session, sink)) < 0 || (rc = plan_declare(plan, 0, 0, sink)) < 0)
        return fail(error, rc, "cannot declare the devices");
    if (!(list = ARENA_NEW(&plan->memory, const struct pmux_group *, plan->groups.count + 1)))
        return fail_memory(error);
    for (size_t i = 0; i < plan->groups.count; i++)
        list[i] = &plan->groups.items[i].group;
    *groups = list;
    return (int)plan->groups.count;
}

/* 1 if there were any to find, or else 0, or a failure. */
static int discover_all(struct session *session, struct pmux_error *error)
{
    int found = 0;

    FOR_EACH (entry, session->backends) {
        struct backend *backend = *entry;
        struct pmux_error own;
        int rc;

        if (backend->failure || !backend->is_deferred)
            continue;
        backend->is_deferred = false;
        found = 1;
        if ((rc = session_discover(session, backend, &own)) == -ENOMEM)
            return fail_memory(error);
        session->backend_missing |= rc < 0;
        if (rc < 0)
            host_log(&session->host, PMUX_LEVEL_WARNING, "backend %s: %s", backend->name,
                     own.message);
    }
    return found;
}

int plan_build_first(struct session *session, const struct pmux_sink *sink, bool can_rerun,
                     struct plan *plan, struct pmux_error *error)
{
    int rc = plan_build(session, &session->request, can_rerun, plan, error), found;

    if (rc != -EINVAL || (found = discover_all(session, error)) == 0)
        return rc;
    plan_free(plan);
    if (found < 0)
        return found;
    rc = plan_declare_machine(session, sink);
    return rc < 0 ? rc : plan_build(session, &session->request, can_rerun, plan, error);
}
