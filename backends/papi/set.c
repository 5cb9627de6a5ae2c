/* A set: one PAPI event set for each thread of the target. */
#include "backends/papi/internal.h"

#include "lib/perf_event/set.h"
#include "lib/proc/tasks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct member {
    const struct event *event;
    const char *failure; /* why it is not in the event sets */
    int position;        /* in the event sets */
    int64_t count;       /* from before the last start, which resets PAPI's counts */
    double level;        /* the same, for a float or a gauge */
};

struct set {
    pid_t process;
    bool running;
    void *unattached; /* counts in place of event sets, if it is set */
    ARRAY_OF(int) eventsets;
    struct descriptors descriptors; /* noted only for regions */
    long long *values;
    size_t member_count;
    struct member members[];
};

static int fail_papi(struct pmux_error *error, int code, const char *action)
{
    int number = code == PAPI_ENOMEM ? ENOMEM : code == PAPI_EPERM ? EACCES : EIO;

    return fail(error, -number, "PAPI cannot %s: %s", action, explain_code(code));
}

/* The first event set decides which members count. The rest must hold the same. */
static int add_members(struct set *set, int eventset)
{
    bool first = set->eventsets.count == 0;
    int position = 0;

    for (struct member *member = set->members; member < set->members + set->member_count;
         member++) {
        int code;

        if (member->failure)
            continue;
        code = PAPI_add_named_event(eventset, member->event->papi_name);
        if (code == PAPI_OK)
            member->position = position++;
        else if (first)
            member->failure = explain_code(code);
        else
            return code;
    }
    return PAPI_OK;
}

static int add_eventset(struct set *set, const struct papi *papi, const struct component *component,
                        int tid, int cpu, bool inherit)
{
    int eventset, code = eventset_open(papi, component, tid, cpu, inherit, &eventset);

    if (code == PAPI_OK)
        code = add_members(set, eventset);
    if (code == PAPI_OK && PAPI_num_events(eventset) > 0) {
        if (ARRAY_PUSH(set->eventsets, eventset))
            return PAPI_OK;
        code = PAPI_ENOMEM;
    }
    eventset_close(&eventset);
    return code;
}

static int add_process(struct set *set, const struct papi *papi, const struct component *component,
                       int pid, struct pmux_error *error)
{
    id_array threads = {0}, later = {0};
    int rc = proc_list_threads(pid, &threads), code = PAPI_OK;

    for (size_t i = 0; i < threads.count && rc == 0 && code == PAPI_OK; i++) {
        code = add_eventset(set, papi, component, threads.items[i], -1, true);
        if (code != PAPI_OK &&
            (proc_list_threads(pid, &later) == -ESRCH || !ids_have(&later, threads.items[i])))
            code = PAPI_OK; /* the thread has just ended */
    }
    free(threads.items);
    free(later.items);
    if (rc < 0)
        return fail(error, rc, "cannot list the threads of process %d: %s", pid, strerror(-rc));
    return code == PAPI_OK ? 0 : fail_papi(error, code, "attach to the process");
}

static int add_target(struct set *set, const struct papi *papi, const struct component *component,
                      const struct pmux_target *target, struct pmux_error *error)
{
    int code;

    if (component->reach != REACH_TARGET)
        code = add_eventset(set, papi, component, 0, -1, false);
    else if (target->kind == PMUX_TARGET_CPU)
        code = add_eventset(set, papi, component, 0, target->cpu, false);
    else if (target->kind == PMUX_TARGET_CGROUP || target->flags & PMUX_TARGET_ON_CPU)
        return fail(error, -ENOTSUP,
                    "PAPI cannot count a cgroup, or a program on one CPU; use -a or another "
                    "backend");
    else if (target->kind == PMUX_TARGET_PROCESS)
        return add_process(set, papi, component, target->pid, error);
    else
        code = add_eventset(set, papi, component, target->pid, -1,
                            target->kind == PMUX_TARGET_COMMAND);
    return code == PAPI_OK ? 0 : fail_papi(error, code, "make an event set");
}

int papi_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                void **out, struct pmux_error *error)
{
    struct papi *papi = self;
    const struct component *component = component_of(group->device);
    struct set *set = calloc(1, sizeof *set + group->counter_count * sizeof *set->members);
    bool is_guest = papi->target_kind == PMUX_TARGET_THREAD;
    int rc;

    if (!set)
        return fail_memory(error);
    if (is_guest)
        descriptors_expect(&set->descriptors);
    set->process = getpid();
    set->member_count = group->counter_count;
    for (size_t i = 0; i < set->member_count; i++) {
        set->members[i].event = event_of(group->counters[i]);
        set->members[i].failure = group->counters[i]->unavailable;
    }
    set->values = calloc(set->member_count + 1, sizeof *set->values);
    if (component->reach == REACH_TARGET && (target->kind != PMUX_TARGET_THREAD || target->pid) &&
        !eventset_can_attach(papi, component))
        rc = unattached_create(papi, group, target, &set->unattached, error);
    else
        rc = set->values ? add_target(set, papi, component, target, error) : fail_memory(error);
    if (rc < 0) {
        papi_destroy(set);
        return rc;
    }
    if (is_guest && !set->unattached)
        descriptors_note(&set->descriptors);
    if (component->reach == REACH_TARGET && papi->domain == PAPI_DOM_USER && !papi->told_domain) {
        papi->told_domain = true;
        host_log(papi->host, PMUX_LEVEL_INFO,
                 "PAPI counts user mode only; --option papi.domain=all adds the kernel");
    }
    *out = set;
    return 0;
}

static double as_level(const struct event *event, long long value)
{
    double level = (double)value;

    if (event->is_float)
        memcpy(&level, &value, sizeof level);
    return level;
}

int papi_start(void *handle, struct pmux_error *error)
{
    struct set *set = handle;

    if (set->unattached)
        return perf_set_start(set->unattached, error);
    for (size_t i = 0; i < set->eventsets.count && !set->running; i++) {
        int code = PAPI_start(set->eventsets.items[i]);

        if (code != PAPI_OK) {
            while (i-- > 0)
                PAPI_stop(set->eventsets.items[i], NULL);
            return fail_papi(error, code, "start counting");
        }
    }
    set->running = true;
    return 0;
}

int papi_stop(void *handle, struct pmux_error *error)
{
    struct set *set = handle;
    int rc = 0;

    if (set->unattached)
        return perf_set_stop(set->unattached, error);
    for (size_t i = 0; i < set->eventsets.count && set->running; i++) {
        int code = PAPI_stop(set->eventsets.items[i], set->values);

        if (code != PAPI_OK)
            rc = fail_papi(error, code, "stop counting");
        for (struct member *member = set->members; member < set->members + set->member_count;
             member++) {
            if (member->failure)
                continue;
            if (code != PAPI_OK)
                member->failure = explain_code(code);
            else if (member->event->counter.type == PMUX_TYPE_U64)
                member->count += set->values[member->position];
            else if (member->event->counter.kind == PMUX_KIND_GAUGE)
                member->level = as_level(member->event, set->values[member->position]);
            else
                member->level += as_level(member->event, set->values[member->position]);
        }
    }
    set->running = false;
    return rc;
}

static void read_stopped(const struct member *member, struct pmux_reading *reading)
{
    reading->enabled_ns = reading->running_ns = 0;
    reading->status = member->failure ? PMUX_UNAVAILABLE : PMUX_MEASURED;
    reading->reason = member->failure;
    if (member->event->counter.type == PMUX_TYPE_U64)
        reading->value.u64 = (uint64_t)member->count;
    else
        reading->value.f64 = member->level;
}

static void add_running(const struct event *event, long long value, struct pmux_reading *reading)
{
    if (event->counter.type == PMUX_TYPE_U64)
        reading->value.u64 += (uint64_t)value;
    else if (event->counter.kind == PMUX_KIND_GAUGE)
        reading->value.f64 = as_level(event, value);
    else
        reading->value.f64 += as_level(event, value);
}

int papi_read(void *handle, struct pmux_reading *readings, size_t stride, struct pmux_error *error)
{
    struct set *set = handle;

    if (set->unattached)
        return perf_set_read(set->unattached, readings, stride, error);
    if (descriptors_are_lost(&set->descriptors, true))
        return fail(error, -EBADF, "the program closed PAPI's descriptors");
    for (size_t i = 0; i < set->member_count; i++)
        read_stopped(&set->members[i], PMUX_AT(struct pmux_reading, readings, stride, i));
    for (size_t e = 0; e < set->eventsets.count && set->running; e++) {
        int code = PAPI_read(set->eventsets.items[e], set->values);

        if (code != PAPI_OK)
            return fail_papi(error, code, "read its counters, which something else may hold");
        for (size_t i = 0; i < set->member_count; i++)
            if (!set->members[i].failure)
                add_running(set->members[i].event, set->values[set->members[i].position],
                            PMUX_AT(struct pmux_reading, readings, stride, i));
    }
    for (size_t i = 0; i < set->member_count; i++) {
        struct pmux_reading *reading = PMUX_AT(struct pmux_reading, readings, stride, i);

        if (set->members[i].event->counter.type == PMUX_TYPE_U64 && reading->value.u64 >> 63) {
            reading->status = PMUX_UNAVAILABLE;
            reading->reason = "PAPI's formula for it came out negative";
        }
    }
    return 0;
}

void papi_destroy(void *handle)
{
    struct set *set = handle;

    /* A forked child shares the parent's counters, and PAPI would stop them. */
    if (set->process == getpid() && !descriptors_are_lost(&set->descriptors, false)) {
        FOR_EACH (eventset, set->eventsets) {
            if (set->running)
                PAPI_stop(*eventset, NULL);
            eventset_close(eventset);
        }
    }
    perf_set_destroy(set->unattached);
    free(set->eventsets.items);
    free(set->values);
    free(set);
}
