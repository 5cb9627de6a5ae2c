#include "core/collect/sets.h"

#include "lib/proc/tasks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The series of a reading that is not passed on. */
static const uint32_t LEFT_OUT = UINT32_MAX;

static const struct backend *backend_of(const struct set *set)
{
    return set->group->provider->backend;
}

/* One backend's failure costs its own counts, and the others go on. */
static void check(struct sets *sets, struct set *set, int rc, const struct pmux_error *error)
{
    if (rc >= 0)
        return;
    set->failure = arena_printf(&sets->memory, "backend %s: %s", backend_of(set)->name,
                                error->message[0] ? error->message : strerror(-rc));
    set->failure = set->failure ? set->failure : "out of memory";
    if (backend_has_sets(&backend_of(set)->calls))
        host_log(&sets->session->host, PMUX_LEVEL_WARNING, "%s", set->failure);
}

/* ---- Places ---- */

struct opening {
    struct sets *sets;
    const struct plan_group *group;
    struct pmux_target target;
};

static int open_set(const struct opening *opening, struct pmux_row place)
{
    struct sets *sets = opening->sets;
    const struct plan_group *group = opening->group;
    const struct backend *backend = group->provider->backend;
    struct set set = {.group = group,
                      .place = place,
                      .totals =
                          ARENA_NEW(&sets->memory, struct pmux_reading, group->reading_count)};
    struct pmux_error error = {""};
    int rc;

    if (sets->memory.failed || !ARRAY_RESERVE(sets->all, sets->all.count + 1))
        return -ENOMEM;
    rc = backend->calls.create(backend->self, &group->group, &opening->target, &set.handle, &error);
    if (rc == -ENOMEM)
        return rc;
    set.handle = rc < 0 ? NULL : set.handle;
    check(sets, &set, rc, &error);
    sets->all.items[sets->all.count++] = set;
    return 0;
}

static int open_on_cpus(struct opening *opening)
{
    const struct session *session = opening->sets->session;
    const char *own = opening->group->provider->device.cpus;
    bool of_socket = opening->group->scope == PMUX_SCOPE_SOCKET;
    const char *asked = of_socket ? NULL : request_option(&session->request, "cpus");
    const struct cpulist *online = &session->machine.online;
    struct cpulist of_device = *online, wanted = *online;
    int rc = 0;

    if (own && !cpulist_parse(&of_device, own))
        of_device = *online;
    if (asked)
        cpulist_parse(&wanted, asked);
    if (of_socket)
        opening->target = (struct pmux_target){sizeof opening->target, PMUX_TARGET_CPU, .pid = -1};
    opening->target.flags |= PMUX_TARGET_ON_CPU;
    for (int cpu = cpulist_next(online, -1); cpu >= 0 && rc == 0; cpu = cpulist_next(online, cpu)) {
        struct pmux_row place = {.flags = PMUX_ROW_CPU, .cpu = (uint32_t)cpu};

        if (!cpulist_has(&of_device, place.cpu) || !cpulist_has(&wanted, place.cpu))
            continue;
        machine_locate(&session->host, &place);
        if (of_socket)
            place =
                (struct pmux_row){.flags = place.flags & PMUX_ROW_SOCKET, .socket = place.socket};
        opening->target.cpu = cpu;
        rc = open_set(opening, place);
    }
    return rc;
}

/* A thread that is gone stays without a name. */
static int keep_name(struct sets *sets, struct pmux_row place)
{
    struct pmux_record record = {
        .size = sizeof record, .kind = PMUX_RECORD_NAME, .pid = place.pid, .tid = place.tid};
    char name[THREAD_NAME_SIZE];
    int rc = proc_name_thread((int)place.pid, (int)place.tid, name);

    if (rc < 0)
        return rc == -ENOMEM ? rc : 0;
    record.name = arena_strdup(&sets->memory, name);
    return record.name && ARRAY_PUSH(sets->names, record) ? 0 : -ENOMEM;
}

/* The sets of one group share them, since a backend may count several processes in one. */
static double *debts_of(struct sets *sets, const struct plan_group *group)
{
    FOR_EACH (set, sets->all)
        if (set->group == group && set->debts)
            return set->debts;
    return ARENA_NEW(&sets->memory, double, group->reading_count);
}

/* The process's own set comes first. It is left with what the threads' sets miss: threads that
 * start later, and figures that a thread does not have. */
static int open_on_threads(struct opening *opening)
{
    struct sets *sets = opening->sets;
    uint32_t pid = (uint32_t)opening->target.pid;
    bool has_room = opening->group->provider->device.flags & PMUX_DEVICE_MULTIPLEXES;
    size_t first = sets->all.count;
    id_array threads = {0};
    int rc = proc_list_threads(opening->target.pid, &threads);

    host_log(&sets->session->host, PMUX_LEVEL_INFO,
             has_room ? "--by thread lists only the threads that there were when pmux attached; "
                        "the total has them all"
                      : "device %s counts only the threads that there were when pmux attached",
             opening->group->provider->device.name);
    if (rc == 0 && has_room)
        rc = open_set(opening, (struct pmux_row){0});
    if (!sets->named_group)
        sets->named_group = opening->group;
    opening->target.kind = PMUX_TARGET_THREAD;
    for (size_t i = 0; i < threads.count && rc == 0; i++) {
        struct pmux_row place = {
            .flags = PMUX_ROW_THREAD, .pid = pid, .tid = (uint32_t)threads.items[i]};

        opening->target.pid = threads.items[i];
        rc = open_set(opening, place);
        if (rc == 0 && opening->group == sets->named_group)
            rc = keep_name(sets, place);
    }
    if (rc == 0 && has_room) {
        sets->all.items[first].part_count = threads.count;
        sets->all.items[first].debts = debts_of(sets, opening->group);
        rc = sets->memory.failed ? -ENOMEM : 0;
    }
    free(threads.items);
    return rc;
}

static int open_on_target(struct opening *opening)
{
    const struct session *session = opening->sets->session;
    const struct request *request = &session->request;

    if (opening->group->scope == PMUX_SCOPE_DEVICE)
        return open_set(opening, (struct pmux_row){0});
    if (opening->group->scope == PMUX_SCOPE_SOCKET || opening->target.kind >= PMUX_TARGET_CPU ||
        request->by & (BY_CPU | BY_CORE | BY_SOCKET) || request_option(request, "cpus"))
        return open_on_cpus(opening);
    if (opening->target.kind != PMUX_TARGET_PROCESS || !(request->by & BY_THREAD))
        return open_set(opening, (struct pmux_row){0});
    return open_on_threads(opening);
}

int sets_add(struct sets *sets, const struct plan_group *group, const struct pmux_target *targets,
             size_t target_count, struct pmux_error *error)
{
    for (size_t i = 0; i < (group->scope == PMUX_SCOPE_THREAD ? target_count : 1); i++) {
        int rc = open_on_target(&(struct opening){sets, group, targets[i]});

        /* One of several processes may have ended since they were listed. */
        if (rc < 0 && (rc != -ESRCH || !i))
            return rc == -ENOMEM ? fail_memory(error)
                                 : fail(error, rc, "cannot list the threads of process %d: %s",
                                        targets[i].pid, strerror(-rc));
    }
    return 0;
}

/* ---- Counting ---- */

static void switch_all(struct sets *sets, bool on)
{
    FOR_EACH (set, sets->all) {
        const struct pmux_backend *calls = &backend_of(set)->calls;
        struct pmux_error error;

        error.message[0] = '\0';
        if (!set->failure)
            check(sets, set, (on ? calls->start : calls->stop)(set->handle, &error), &error);
    }
}

void sets_start(struct sets *sets)
{
    switch_all(sets, true);
}

void sets_stop(struct sets *sets)
{
    switch_all(sets, false);
}

static uint64_t advance(uint64_t *total, uint64_t now)
{
    uint64_t change = now > *total ? now - *total : 0;

    *total += change;
    return change;
}

/* Turns a total into its change. What an unavailable reading missed comes with the next one. */
static void subtract(struct pmux_reading *reading, struct pmux_reading *total,
                     const struct pmux_counter *counter)
{
    double real = reading->value.f64;

    reading->enabled_ns = advance(&total->enabled_ns, reading->enabled_ns);
    reading->running_ns = advance(&total->running_ns, reading->running_ns);
    if (reading->status == PMUX_UNAVAILABLE || counter->kind != PMUX_KIND_CUMULATIVE)
        return;
    if (counter->type == PMUX_TYPE_F64) {
        reading->value.f64 -= total->value.f64;
        total->value.f64 = real;
    } else if (reading->value.u64 < total->value.u64) {
        total->value.u64 = reading->value.u64;
        *reading = (struct pmux_reading){.reason = "the counter went backwards"};
    } else {
        reading->value.u64 = advance(&total->value.u64, reading->value.u64);
    }
}

static void read_set(struct sets *sets, struct set *set, struct pmux_reading *changes)
{
    const struct plan_group *group = set->group;
    struct pmux_error error;
    uint32_t at = 0;

    error.message[0] = '\0';
    memset(changes, 0, group->reading_count * sizeof *changes);
    if (!set->failure)
        check(sets, set, backend_of(set)->calls.read(set->handle, changes, sizeof *changes, &error),
              &error);
    for (uint32_t i = 0; i < group->group.counter_count; i++) {
        const struct pmux_counter *counter = &group->counters[i]->counter;

        for (uint32_t end = at + counter_reading_count(counter); at < end; at++) {
            if (set->failure)
                changes[at] = (struct pmux_reading){.reason = set->failure};
            subtract(&changes[at], &set->totals[at], counter);
            changes[at].series = group->series[at];
        }
    }
}

/* The reading's value as the core will scale it, divided by the value. */
static double scale_of(const struct pmux_reading *reading, const struct pmux_counter *counter)
{
    if (counter->flags & PMUX_COUNTER_SCALED || !reading->running_ns ||
        reading->running_ns >= reading->enabled_ns)
        return 1;
    return (double)reading->enabled_ns / (double)reading->running_ns;
}

static double amount_of(const struct pmux_reading *reading, const struct pmux_counter *counter)
{
    return counter->type == PMUX_TYPE_F64 ? reading->value.f64 : (double)reading->value.u64;
}

typedef void debt_step(const struct set *set, const struct pmux_counter *counter,
                       struct pmux_reading *whole, double *debt);

/* The parts follow `whole`, each a group's readings further on. */
static void owe_parts(const struct set *set, const struct pmux_counter *counter,
                      struct pmux_reading *whole, double *debt)
{
    for (size_t i = 1; i <= set->part_count; i++) {
        struct pmux_reading *part = whole + i * set->group->reading_count;

        if (part->status == PMUX_UNAVAILABLE && whole->status != PMUX_UNAVAILABLE)
            part->series = LEFT_OUT;
        else if (part->status != PMUX_UNAVAILABLE)
            *debt += amount_of(part, counter) * scale_of(part, counter);
    }
}

/* The parts are read at other moments, so what the whole cannot give up yet stays owed. */
static void pay(const struct set *set, const struct pmux_counter *counter,
                struct pmux_reading *whole, double *debt)
{
    double before = amount_of(whole, counter), left;

    (void)set;
    if (counter->kind != PMUX_KIND_CUMULATIVE || whole->status == PMUX_UNAVAILABLE)
        return;
    left = fmax(before - *debt / scale_of(whole, counter), 0);
    *debt -= (before - left) * scale_of(whole, counter);
    if (counter->type == PMUX_TYPE_F64)
        whole->value.f64 = left;
    else
        whole->value.u64 = (uint64_t)left;
}

static void for_each_whole(const struct sets *sets, struct pmux_reading *changes, debt_step *step)
{
    FOR_EACH (set, sets->all) {
        for (uint32_t i = 0, at = 0; set->part_count && i < set->group->group.counter_count; i++) {
            const struct pmux_counter *counter = &set->group->counters[i]->counter;

            for (uint32_t end = at + counter_reading_count(counter); at < end; at++)
                step(set, counter, &changes[at], &set->debts[at]);
        }
        changes += set->group->reading_count;
    }
}

int sets_read(struct sets *sets, const struct pmux_row *span, struct pmux_error *error)
{
    size_t first = sets->changes.count, needed = first;

    FOR_EACH (set, sets->all)
        needed += set->group->reading_count;
    if (!ARRAY_RESERVE(sets->changes, needed) || !ARRAY_PUSH(sets->spans, *span))
        return fail_memory(error);
    FOR_EACH (set, sets->all) {
        read_set(sets, set, sets->changes.items + sets->changes.count);
        sets->changes.count += set->group->reading_count;
    }
    for_each_whole(sets, sets->changes.items + first, owe_parts);
    for_each_whole(sets, sets->changes.items + first, pay);
    return 0;
}

int sets_emit(struct sets *sets, const struct pmux_sink *sink)
{
    struct pmux_reading *changes = sets->changes.items;
    int rc = 0;

    FOR_EACH (span, sets->spans) {
        FOR_EACH (name, sets->names) {
            name->run = span->run;
            rc = rc < 0 ? rc : sink->record(sink, name);
        }
        sets->names.count = 0;
        FOR_EACH (set, sets->all) {
            struct pmux_row row = set->place;

            row.size = sizeof row;
            row.flags |= span->flags;
            row.run = span->run;
            row.time_ns = span->time_ns;
            row.duration_ns = span->duration_ns;
            row.readings = changes;
            row.reading_stride = sizeof *changes;
            for (uint32_t i = 0; i < set->group->reading_count; i++)
                if (changes[i].series != LEFT_OUT)
                    changes[row.reading_count++] = changes[i];
            changes += set->group->reading_count;
            rc = rc < 0 ? rc : sink->row(sink, &row);
        }
        if (rc >= 0 && !sets->all.count)
            rc = sink->row(sink, span);
    }
    sets->spans.count = sets->changes.count = 0;
    return rc;
}

void sets_free(struct sets *sets)
{
    FOR_EACH (set, sets->all)
        if (set->handle)
            backend_of(set)->calls.destroy(set->handle);
    free(sets->all.items);
    free(sets->spans.items);
    free(sets->changes.items);
    free(sets->names.items);
    arena_free(&sets->memory);
}
