#include "core/analysis/idle.h"

enum {
    /* A host that launches again this soon does nothing but launch. */
    BACK_TO_BACK_NS = 50000,
    /* No launch takes this long, so work that starts even later waited for something else. */
    OVERDUE_NS = 1000000
};

struct divider {
    const struct host_log *log;
    struct operators *operators;
    struct idle_time time;
    size_t passed; /* launches before the first traced one that begins after the gap in hand */
    const struct launched *previous; /* the last traced one of those, or NULL */
    /* The threads that launched the work after that gap and before it. */
    const struct host_thread *threads[2];
};

static void charge(struct divider *divider, const struct range *range, enum idle_cause cause,
                   uint64_t duration_ns)
{
    divider->time.cause_ns[cause] += duration_ns;
    operators_charge_idle(divider->operators, range, cause, duration_ns);
}

static bool holds(const struct periods *periods, uint64_t time_ns, uint64_t *until_ns)
{
    const struct period *next = periods_from(periods, time_ns);
    bool is_in = next && next->begin_ns <= time_ns;

    if (next)
        *until_ns = earlier_of(*until_ns, is_in ? next->end_ns : next->begin_ns);
    return is_in;
}

/* What the host did at this time. Lowers *until_ns to when that may change. */
static enum idle_cause cause_at(const struct divider *divider, uint64_t time_ns, uint64_t *until_ns)
{
    if (holds(&divider->log->allocating, time_ns, until_ns))
        return IDLE_ALLOCATION;
    if (holds(&divider->threads[0]->synchronizing, time_ns, until_ns))
        return IDLE_SYNCHRONIZATION;
    if (holds(&divider->threads[1]->synchronizing, time_ns, until_ns))
        return IDLE_SYNCHRONIZATION;
    return IDLE_HOST_WORK;
}

static uint64_t host_work_ns(const struct divider *divider, struct period wait)
{
    uint64_t total = 0;

    for (uint64_t at = wait.begin_ns, until; at < wait.end_ns; at = until) {
        until = wait.end_ns;
        if (cause_at(divider, at, &until) == IDLE_HOST_WORK)
            total += until - at;
    }
    return total;
}

/* Time in which nothing had been launched. What is in no call goes to `otherwise`. */
static void divide_wait(struct divider *divider, struct period wait, enum idle_cause otherwise)
{
    for (uint64_t at = wait.begin_ns, until; at < wait.end_ns; at = until) {
        const struct range *range;
        enum idle_cause cause;

        until = wait.end_ns;
        cause = cause_at(divider, at, &until);
        if (!(range = range_at(divider->threads[0], at, &until)))
            range = range_at(divider->threads[1], at, &until);
        /* A worker, such as that of a backward pass, acts for the main thread. */
        if (!range)
            range = range_at(main_thread_of(divider->log, divider->threads[0]), at, &until);
        charge(divider, range, cause == IDLE_HOST_WORK ? otherwise : cause, until - at);
    }
}

/* Whether the launch had to wait for a synchronizing call, or was made by one. */
static bool follows_synchronization(const struct divider *divider, struct period wait,
                                    uint64_t launch_ns)
{
    if (periods_meet(&divider->threads[0]->synchronizing, (struct period){launch_ns, launch_ns}))
        return true;
    return wait.end_ns > wait.begin_ns &&
           (periods_meet(&divider->threads[0]->synchronizing, wait) ||
            periods_meet(&divider->threads[1]->synchronizing, wait));
}

static void divide_before_launch(struct divider *divider, struct period gap, uint64_t launch_ns)
{
    struct period wait = {gap.begin_ns, later_of(gap.begin_ns, earlier_of(launch_ns, gap.end_ns))};
    enum idle_cause restart =
        follows_synchronization(divider, wait, launch_ns) ? IDLE_SYNCHRONIZATION : IDLE_LAUNCH;
    uint64_t latency_ns = gap.end_ns - wait.end_ns, ignored = 0;
    const struct range *launcher = range_at(divider->threads[0], launch_ns, &ignored);

    divide_wait(divider, wait,
                host_work_ns(divider, wait) <= BACK_TO_BACK_NS ? restart : IDLE_HOST_WORK);
    charge(divider, launcher, restart, earlier_of(latency_ns, OVERDUE_NS));
    charge(divider, launcher, IDLE_STALL, latency_ns - earlier_of(latency_ns, OVERDUE_NS));
}

/* Work whose launch was not traced has no thread to look at. */
static void divide_gap(struct divider *divider, struct period gap, bool ends_in_work)
{
    const struct host_log *log = divider->log;
    const struct launched *next = NULL, *previous;

    for (; divider->passed < log->launches.count; divider->passed++) {
        const struct launched *launched = &log->launches.items[divider->passed];

        if (launched->launch_ns && launched->time.begin_ns >= gap.end_ns) {
            next = launched;
            break;
        }
        if (launched->launch_ns)
            divider->previous = launched;
    }
    previous = divider->previous ? divider->previous : next;
    next = next ? next : previous;
    if (!next)
        return;
    divider->threads[0] = &log->threads.items[next->thread];
    divider->threads[1] = &log->threads.items[previous->thread];
    if (next->time.begin_ns == gap.end_ns) {
        divide_before_launch(divider, gap, next->launch_ns);
        return;
    }
    divide_wait(divider, gap, IDLE_HOST_WORK);
    if (ends_in_work)
        divider->time.guessed_ns += gap.end_ns - gap.begin_ns;
}

struct idle_time idle_divide(const struct host_log *log, const struct periods *busy,
                             const struct periods *bounds, struct operators *operators)
{
    struct divider divider = {.log = log, .operators = operators};

    FOR_EACH (bound, *bounds) {
        const struct period *work = periods_from(busy, bound->begin_ns);
        uint64_t at = bound->begin_ns;

        for (; work && work < busy->items + busy->count && work->begin_ns < bound->end_ns; work++) {
            if (work->begin_ns > at)
                divide_gap(&divider, (struct period){at, work->begin_ns}, true);
            at = work->end_ns;
        }
        if (at < bound->end_ns)
            divide_gap(&divider, (struct period){at, bound->end_ns}, false);
    }
    return divider.time;
}
