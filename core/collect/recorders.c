#include "core/collect/recorders.h"

#include <stdlib.h>

static int blame(const struct backend *backend, int rc, struct pmux_error *error)
{
    return rc < 0 ? fail(error, rc, "backend %s: %s", backend->name, error->message) : 0;
}

static bool list_groups(struct recorders *recorders, const struct plan *plan,
                        const struct backend *backend, bool of_dispatches,
                        struct pmux_record_request *request)
{
    const struct pmux_group **groups =
        ARENA_NEW(&recorders->memory, const struct pmux_group *, plan->groups.count + 1);

    request->groups = groups;
    request->group_count = 0;
    FOR_EACH (group, plan->groups)
        if (groups && group->provider->backend == backend &&
            (!of_dispatches ||
             (group->scope == PMUX_SCOPE_DISPATCH && group->pass == request->pass)))
            groups[request->group_count++] = &group->group;
    return groups;
}

static struct recorder *add_recorder(struct recorders *recorders, const struct backend *backend,
                                     const struct pmux_record_extension *calls)
{
    return ARRAY_PUSH(recorders->all, (struct recorder){.backend = backend, .calls = calls})
               ? &recorders->all.items[recorders->all.count - 1]
               : NULL;
}

/* Unless the user's words or the machine's memory are at fault, the other backends go on. */
static int begin(struct recorders *recorders, struct recorder *recorder,
                 const struct pmux_record_request *request, struct pmux_error *error)
{
    const struct backend *backend = recorder->backend;
    int rc;

    fail(error, 0, "it gives no reason");
    rc = blame(backend, recorder->calls->begin(backend->self, request, &recorder->recording, error),
               error);
    recorder->has_begun = rc == 0;
    if (rc == 0 || rc == -EINVAL || rc == -ENOMEM)
        return rc;
    host_log(&recorders->session->host, PMUX_LEVEL_WARNING, "%s", error->message);
    return 0;
}

static bool offer_late_plan(struct recorders *recorders, struct recorder *recorder,
                            struct backend *backend, struct pmux_record_request *request)
{
    struct late_plan *late;

    request->late_plan = NULL;
    if (!backend->is_deferred || request->pass)
        return true;
    if (!(late = ARENA_NEW(&recorders->memory, struct late_plan, 1)))
        return false;
    *late = (struct late_plan){.calls = {sizeof late->calls, late, late_plan_make},
                               .session = recorders->session,
                               .backend = backend};
    recorder->late_plan = late;
    request->late_plan = &late->calls;
    return true;
}

int recorders_trace(struct recorders *recorders, const struct plan *plan,
                    struct pmux_record_request request, struct pmux_error *error)
{
    FOR_EACH (entry, recorders->session->backends) {
        struct backend *backend = *entry;
        struct recorder *recorder;
        int rc;

        if (backend->failure || !backend->trace.begin || !backend->trace.end)
            continue;
        if (!list_groups(recorders, plan, backend, true, &request) ||
            !(recorder = add_recorder(recorders, backend, &backend->trace)) ||
            !offer_late_plan(recorders, recorder, backend, &request))
            return fail_memory(error);
        if ((rc = begin(recorders, recorder, &request, error)) < 0)
            return rc;
    }
    return 0;
}

static int begin_behind_stage(struct recorders *recorders, const struct backend *backend,
                              const struct pmux_record_extension *calls,
                              struct pmux_record_request request, struct pmux_error *error)
{
    struct session *session = recorders->session;
    struct recorder *recorder = add_recorder(recorders, backend, calls);
    int rc = recorder ? loader_open_plugin(&session->modules, "stages", "symbols",
                                           PMUX_EXTENSION_SYMBOLS, &recorders->symbols,
                                           sizeof recorders->symbols, error)
                      : fail_memory(error);

    /* A stage is not for several threads, so each recorder gets its own. */
    if (rc < 0 ||
        (rc = recorders->symbols.open(&session->host, request.sink, &recorder->stage, error)) < 0)
        return rc;
    request.sink = recorder->stage;
    return begin(recorders, recorder, &request, error);
}

int recorders_sample(struct recorders *recorders, const struct plan *plan,
                     struct pmux_record_request request, struct pmux_error *error)
{
    if (plan->samples_groups)
        request.flags |= PMUX_RECORD_GROUPS;
    FOR_EACH (entry, recorders->session->backends) {
        const struct backend *backend = *entry;
        int rc = 0;

        if (!list_groups(recorders, plan, backend, false, &request))
            return fail_memory(error);
        if (request.group_count && backend->sample.begin && backend->sample.end)
            rc = begin_behind_stage(recorders, backend, &backend->sample, request, error);
        else if (request.group_count)
            host_log(&recorders->session->host, PMUX_LEVEL_WARNING,
                     "backend %s cannot sample its events", backend->name);
        if (rc < 0)
            return rc;
    }
    return 0;
}

int recorders_follow_waits(struct recorders *recorders, struct pmux_record_request request,
                           struct pmux_error *error)
{
    FOR_EACH (entry, recorders->session->backends) {
        const struct backend *backend = *entry;
        int rc = !backend->failure && backend->wait.begin && backend->wait.end
                     ? begin_behind_stage(recorders, backend, &backend->wait, request, error)
                     : 0;

        if (rc < 0)
            return rc;
    }
    return 0;
}

int recorders_attach(struct recorders *recorders, const struct pmux_target *target,
                     struct pmux_error *error)
{
    FOR_EACH (recorder, recorders->all) {
        int rc = recorder->has_begun && recorder->calls->attach
                     ? recorder->calls->attach(recorder->recording, target, error)
                     : 0;

        if (blame(recorder->backend, rc, error) == -ENOMEM)
            return rc;
        if (rc < 0)
            host_log(&recorders->session->host, PMUX_LEVEL_WARNING, "%s", error->message);
    }
    return 0;
}

int recorders_end(struct recorders *recorders, int rc, struct pmux_error *error)
{
    FOR_EACH (recorder, recorders->all) {
        struct pmux_error own = {"it gives no reason"}, of_stage;
        int ended = recorder->has_begun ? recorder->calls->end(recorder->recording, &own) : 0;
        int closed = recorder->stage ? recorders->symbols.close(recorder->stage, &of_stage) : 0;

        if (recorder->late_plan)
            plan_free(&recorder->late_plan->plan);
        if (rc >= 0 && closed < 0)
            rc = fail(error, closed, "%s", of_stage.message);
        if (rc >= 0 && ended < 0)
            rc = fail(error, ended, "backend %s: %s", recorder->backend->name, own.message);
    }
    free(recorders->all.items);
    arena_free(&recorders->memory);
    return rc;
}
