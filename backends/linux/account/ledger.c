#include "backends/linux/account/ledger.h"

#include <errno.h>
#include <string.h>

static void add_switches(int64_t value[FIGURE_COUNT], int64_t voluntary, int64_t involuntary)
{
    value[FIGURE_VOLUNTARY_SWITCHES] += voluntary;
    value[FIGURE_INVOLUNTARY_SWITCHES] += involuntary;
    value[FIGURE_SWITCHES] += voluntary + involuntary;
}

/* The scheduler adds a wait only once it is over, and leaves out time that a hypervisor took. So
 * the rest of the time is blocked only for a thread that has slept. */
void ledger_credit(int64_t value[FIGURE_COUNT], const struct thread_look *before,
                   const struct thread_look *after)
{
    int64_t run_ns = after->run_ns - before->run_ns, wait_ns = after->wait_ns - before->wait_ns;
    int64_t rest_ns = (int64_t)(after->time_ns - before->time_ns) - run_ns - wait_ns;
    int64_t sleeps = after->voluntary - before->voluntary;
    /* Its exit counts as one. */
    bool has_slept = !before->is_runnable || sleeps > after->is_dead;

    value[FIGURE_CPU_NS] += run_ns;
    value[FIGURE_RUNQUEUE_NS] += wait_ns;
    if (has_slept || !after->is_dead)
        value[has_slept ? FIGURE_BLOCKED_NS : FIGURE_RUNQUEUE_NS] += rest_ns;
    add_switches(value, sleeps, after->involuntary - before->involuntary);
}

/* Where the thread is, or belongs. */
static size_t position_of(const struct ledger *ledger, int tid)
{
    size_t low = 0, high = ledger->threads.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (ledger->threads.items[middle].task.tid < tid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct ledger_thread *find(const struct ledger *ledger, int tid)
{
    size_t at = position_of(ledger, tid);

    return at < ledger->threads.count && ledger->threads.items[at].task.tid == tid
               ? &ledger->threads.items[at]
               : NULL;
}

bool ledger_has(const struct ledger *ledger, int tid)
{
    return find(ledger, tid);
}

void ledger_adopt(struct ledger *ledger, struct task task, const struct thread_look *look)
{
    size_t at = position_of(ledger, task.tid);
    struct ledger_thread *thread;

    if (ledger_has(ledger, task.tid))
        return;
    if (!ARRAY_RESERVE(ledger->threads, ledger->threads.count + 1)) {
        ledger->failure = -ENOMEM;
        return;
    }
    thread = &ledger->threads.items[at];
    memmove(thread + 1, thread, (ledger->threads.count++ - at) * sizeof *thread);
    *thread = (struct ledger_thread){.task = task,
                                     .look = *look,
                                     .state = look->is_runnable ? FIGURE_CPU_NS : FIGURE_BLOCKED_NS,
                                     .since_ns = look->time_ns,
                                     .cpu = -1,
                                     .known_wait_ns = look->wait_ns};
}

static void drop(struct ledger *ledger, struct ledger_thread *thread)
{
    size_t after = --ledger->threads.count - (size_t)(thread - ledger->threads.items);

    memmove(thread, thread + 1, after * sizeof *thread);
}

static void spend(struct ledger *ledger, struct ledger_thread *thread, enum figure state,
                  uint64_t until_ns)
{
    int64_t span_ns = (int64_t)(until_ns - thread->since_ns);

    if (until_ns <= thread->since_ns)
        return;
    ledger->value[state] += span_ns;
    thread->since_ns = until_ns;
    if (state == FIGURE_RUNQUEUE_NS)
        thread->known_wait_ns += span_ns;
    if (state == FIGURE_BLOCKED_NS)
        thread->blocked_ns += span_ns;
}

/* A thread that calls exec takes its process's id, and its own is never heard of again. */
static void drop_former_self(struct ledger *ledger, const struct change *exec)
{
    for (size_t i = ledger->threads.count; i-- > 0;) {
        struct ledger_thread *thread = &ledger->threads.items[i];

        if (thread->task.pid == exec->task.pid && thread->task.tid != exec->task.tid)
            drop(ledger, thread);
    }
}

void ledger_apply(struct ledger *ledger, const struct change *change)
{
    struct ledger_thread *thread;

    if (change->kind == CHANGE_LOSS) {
        ledger->has_gaps = true;
        return;
    }
    if (change->kind == CHANGE_EXEC)
        drop_former_self(ledger, change);
    /* The id of one that has exited may be in use again. */
    if ((thread = find(ledger, change->task.tid)) && thread->state == FIGURE_NONE)
        drop(ledger, thread);
    if (!(thread = find(ledger, change->task.tid))) {
        /* Of one that was not seen from its birth, the scheduler's earlier waits are unknown. */
        ledger_adopt(ledger, change->task,
                     &(struct thread_look){.time_ns = change->time_ns,
                                           .is_runnable = true,
                                           .wait_ns = change->kind == CHANGE_BIRTH ? 0 : -1});
        if (!(thread = find(ledger, change->task.tid)))
            return;
    }
    switch (change->kind) {
    case CHANGE_BIRTH:
        thread->state = FIGURE_RUNQUEUE_NS;
        break;
    case CHANGE_RUN:
        spend(ledger, thread,
              thread->state == FIGURE_BLOCKED_NS ? FIGURE_BLOCKED_NS : FIGURE_RUNQUEUE_NS,
              change->time_ns);
        ledger->value[FIGURE_MIGRATIONS] += thread->cpu >= 0 && thread->cpu != change->cpu;
        thread->state = FIGURE_CPU_NS;
        thread->cpu = change->cpu;
        break;
    case CHANGE_PREEMPT:
    case CHANGE_SLEEP:
        spend(ledger, thread, FIGURE_CPU_NS, change->time_ns);
        add_switches(ledger->value, change->kind == CHANGE_SLEEP, change->kind == CHANGE_PREEMPT);
        thread->state = change->kind == CHANGE_SLEEP ? FIGURE_BLOCKED_NS : FIGURE_RUNQUEUE_NS;
        thread->cpu = change->cpu;
        break;
    case CHANGE_EXIT:
        spend(ledger, thread, FIGURE_CPU_NS, change->time_ns);
        thread->state = FIGURE_NONE;
        /* A process's first thread can still be looked at, until it is waited for. */
        if (thread->task.tid != thread->task.pid || thread->blocked_ns == 0)
            drop(ledger, thread);
        break;
    default:
        if (thread->since_ns > change->time_ns)
            thread->since_ns = change->time_ns;
        thread->state = FIGURE_CPU_NS;
    }
}

void ledger_settle(struct ledger *ledger, uint64_t now_ns)
{
    FOR_EACH (thread, ledger->threads)
        spend(ledger, thread, thread->state, now_ns);
}

/* What the scheduler knows beyond the records is waiting after a wake-up, which looked blocked. */
static void move_wake_up_waits(struct ledger *ledger, struct ledger_thread *thread,
                               const struct thread_look *look)
{
    int64_t unknown_ns;

    if (thread->look.wait_ns < 0)
        thread->known_wait_ns = look->wait_ns;
    unknown_ns = look->wait_ns - thread->known_wait_ns;
    if (unknown_ns > thread->blocked_ns)
        unknown_ns = thread->blocked_ns;
    if (unknown_ns <= 0)
        return;
    thread->known_wait_ns += unknown_ns;
    thread->blocked_ns -= unknown_ns;
    ledger->value[FIGURE_RUNQUEUE_NS] += unknown_ns;
    ledger->value[FIGURE_BLOCKED_NS] -= unknown_ns;
}

/* These two return whether to keep the thread. */
static bool check_records(struct ledger *ledger, struct ledger_thread *thread)
{
    struct thread_look look = {0};
    bool was_missed = thread->is_missed;

    /* Without a sleep there is no wake-up, and without a loss no exit goes unrecorded. */
    if (!thread->blocked_ns && thread->look.wait_ns >= 0 && !ledger->has_gaps)
        return true;
    if (proc_look_at_thread(thread->task, ledger->has_gaps, &look) == -ESRCH || look.is_dead)
        thread->is_missed = ledger->has_gaps;
    if (!look.lacks_times) {
        move_wake_up_waits(ledger, thread, &look);
        thread->look = look;
    }
    return thread->state != FIGURE_NONE && !was_missed;
}

static bool credit_look(struct ledger *ledger, struct ledger_thread *thread, int last_tid)
{
    struct thread_look look = {0};
    int rc = proc_look_at_thread(thread->task, true, &look);

    if (rc < 0 && rc != -ESRCH)
        ledger->failure = rc;
    /* Times that step back are another thread's, under the same id. */
    if (rc < 0 || look.run_ns < thread->look.run_ns) {
        ledger->has_gaps |= !thread->look.is_dead;
        return false;
    }
    if (thread->look.is_dead)
        return true;
    ledger->lacks_times |= look.lacks_times;
    ledger->has_gaps |= look.is_dead && thread->task.tid != last_tid;
    ledger_credit(ledger->value, &thread->look, &look);
    thread->look = look;
    return true;
}

void ledger_look(struct ledger *ledger, int last_tid)
{
    size_t kept = 0;

    FOR_EACH (thread, ledger->threads)
        if (ledger->has_records ? check_records(ledger, thread)
                                : credit_look(ledger, thread, last_tid))
            ledger->threads.items[kept++] = *thread;
    ledger->threads.count = kept;
}
