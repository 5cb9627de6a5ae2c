#include "backends/linux/account/threads.h"

#include <stdlib.h>
#include <string.h>

/* Where the thread is, or belongs. */
static size_t position_of(const struct threads *threads, int tid)
{
    size_t low = 0, high = threads->all.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (threads->all.items[middle].task.tid < tid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct thread *threads_find(const struct threads *threads, int tid)
{
    size_t at = position_of(threads, tid);

    return at < threads->all.count && threads->all.items[at].task.tid == tid
               ? &threads->all.items[at]
               : NULL;
}

bool threads_has_living(const struct threads *threads, int pid)
{
    FOR_EACH (thread, threads->all)
        if (thread->task.pid == pid && thread->state != THREAD_EXITED)
            return true;
    return false;
}

static bool has_exited(const struct threads *threads, int tid)
{
    const struct thread *thread = threads_find(threads, tid);

    return !thread || thread->state == THREAD_EXITED;
}

static void count(struct thread_counts *counts, enum thread_state state, int step)
{
    counts->running += state == THREAD_RUNNING ? step : 0;
    counts->ready += state == THREAD_READY ? step : 0;
    counts->blocked += state == THREAD_BLOCKED ? step : 0;
}

void thread_enter(struct threads *threads, struct thread *thread, enum thread_state state,
                  uint64_t now_ns)
{
    struct gaps *gaps = &threads->elapsed.gaps;

    count(&threads->counts, thread->state, -1);
    count(&threads->counts, state, 1);
    thread->state = state;
    if (state == THREAD_BLOCKED)
        waiter_sleep(gaps, thread->waiter, now_ns);
    else if (state == THREAD_EXITED)
        waiter_leave(gaps, thread->waiter, now_ns, has_exited(threads, thread->task.pid));
    else
        waiter_wake(gaps, thread->waiter, now_ns);
    if (state == THREAD_READY) {
        threads->last_ready_pid = thread->task.pid;
        thread->ready_ns = now_ns;
    }
}

/* It is counted in no state until it enters one. */
static struct thread *insert(struct threads *threads, struct task task,
                             const struct thread_look *look)
{
    size_t at = position_of(threads, task.tid);
    struct waiter *waiter = NULL;
    struct thread *thread;

    if (!ARRAY_RESERVE(threads->all, threads->all.count + 1) ||
        !(waiter = waiter_join(&threads->elapsed.gaps, task, look->time_ns))) {
        threads->failure = -ENOMEM;
        return NULL;
    }
    thread = &threads->all.items[at];
    memmove(thread + 1, thread, (threads->all.count++ - at) * sizeof *thread);
    *thread = (struct thread){.task = task,
                              .waiter = waiter,
                              .look = *look,
                              .since_ns = look->time_ns,
                              .cpu = -1,
                              .known_wait_ns = look->wait_ns};
    return thread;
}

void threads_adopt(struct threads *threads, struct task task, const struct thread_look *look)
{
    struct thread *thread = threads_find(threads, task.tid) ? NULL : insert(threads, task, look);

    if (thread && !look->is_dead)
        thread_enter(threads, thread, look->is_runnable ? THREAD_RUNNING : THREAD_BLOCKED,
                     look->time_ns);
}

void threads_begin(struct threads *threads, uint64_t now_ns)
{
    FOR_EACH (thread, threads->all) {
        if (thread->since_ns < threads->elapsed.until_ns)
            continue;
        thread->since_ns = thread->look.time_ns = now_ns;
        thread->waiter->born_ns = thread->waiter->stay.begin_ns = now_ns;
    }
    if (!threads->elapsed.until_ns)
        threads->elapsed.until_ns = now_ns;
}

static void move_late_time(struct threads *threads, struct thread *thread, int64_t late_ns)
{
    thread->known_wait_ns += late_ns;
    threads->value[FIGURE_RUNQUEUE_NS] += late_ns;
    threads->value[FIGURE_BLOCKED_NS] -= late_ns;
}

/* The scheduler can no longer be asked, so what was foreseen of its wake-ups has to do. */
static void forget(struct threads *threads, struct thread *thread)
{
    struct waiter *waiter = thread->waiter;
    unsigned in_gaps = (unsigned)lesser(waiter->gap_wake_count, thread->possible.count);

    move_late_time(threads, thread, thread->foreseen.total_ns);
    waiter_was_late(waiter, thread->foreseen.total_ns);
    waiter->gap_wake_count = in_gaps;
    waiter->is_gone = true;
    threads->unchecked.count += thread->possible.count;
    threads->unchecked.total_ns += thread->possible.total_ns;
}

static void drop(struct threads *threads, struct thread *thread)
{
    size_t after = --threads->all.count - (size_t)(thread - threads->all.items);

    forget(threads, thread);
    memmove(thread, thread + 1, after * sizeof *thread);
}

static void drop_exited(struct threads *threads)
{
    size_t kept = 0;

    FOR_EACH (thread, threads->all) {
        if (thread->state == THREAD_EXITED)
            forget(threads, thread);
        else
            threads->all.items[kept++] = *thread;
    }
    threads->all.count = kept;
}

void threads_free(struct threads *threads)
{
    elapsed_free(&threads->elapsed);
    free(threads->all.items);
}

/* ---- From records ---- */

static void note_delays(struct threads *threads, struct delays *delays, int64_t number,
                        int64_t total_ns)
{
    delays->count += number;
    delays->total_ns += total_ns;
    threads->longest_delay_ns = greater(threads->longest_delay_ns, total_ns / number);
}

static void spend(struct threads *threads, struct thread *thread, enum thread_state state,
                  uint64_t until_ns)
{
    int64_t span_ns = (int64_t)(until_ns - thread->since_ns);

    if (span_ns <= 0)
        return;
    thread->since_ns = until_ns;
    if (state == THREAD_RUNNING) {
        threads->value[FIGURE_CPU_NS] += span_ns;
        thread->waiter->ran_ns += span_ns;
    } else if (state == THREAD_READY) {
        threads->value[FIGURE_RUNQUEUE_NS] += span_ns;
        thread->known_wait_ns += span_ns;
    } else if (state == THREAD_BLOCKED) {
        threads->value[FIGURE_BLOCKED_NS] += span_ns;
        thread->blocked_ns += span_ns;
    }
}

/* A thread that calls exec takes its process's id, and its own is never heard of again. */
static void drop_former_self(struct threads *threads, const struct change *exec)
{
    for (size_t i = threads->all.count; i-- > 0;) {
        struct thread *thread = &threads->all.items[i];

        if (thread->task.pid != exec->task.pid || thread->task.tid == exec->task.tid)
            continue;
        thread_enter(threads, thread, THREAD_EXITED, exec->time_ns);
        drop(threads, thread);
    }
}

/* Whatever time the command took to get to its exec, beyond the usual, it waited for a CPU. */
static int64_t wait_before_exec_ns(const struct threads *threads, uint64_t exec_ns)
{
    return threads->unborn.wait_ns +
           greater((int64_t)(exec_ns - threads->unborn.time_ns) - MILLISECOND, 0);
}

static struct thread *thread_of(struct threads *threads, const struct change *change)
{
    struct thread *thread = threads_find(threads, change->task.tid);
    struct thread_look look = {.time_ns = change->time_ns};

    if (thread && thread->state != THREAD_EXITED)
        return thread;
    /* The id of one that has exited may be in use again. */
    if (thread)
        drop(threads, thread);
    /* Of one that was not seen from its birth, the scheduler's earlier waits are unknown. */
    if (change->kind != CHANGE_BIRTH)
        look.wait_ns =
            threads->elapsed.until_ns ? -1 : wait_before_exec_ns(threads, change->time_ns);
    return insert(threads, change->task, &look);
}

static void foresee(struct threads *threads, struct thread *thread)
{
    struct lateness lateness = waiter_lateness(&threads->elapsed.gaps, thread->waiter);
    struct delays *delays = lateness.is_known ? &thread->foreseen : &thread->possible;

    delays->count++;
    delays->total_ns += lateness.ns;
    if (lateness.is_known)
        threads->longest_delay_ns = greater(threads->longest_delay_ns, lateness.ns);
}

static void run(struct threads *threads, struct thread *thread, const struct change *change)
{
    bool has_woken = thread->state == THREAD_BLOCKED;

    spend(threads, thread, has_woken ? THREAD_BLOCKED : THREAD_READY, change->time_ns);
    thread->wake_count += has_woken;
    if (thread->state == THREAD_READY)
        note_delays(threads, &threads->known, 1, (int64_t)(change->time_ns - thread->ready_ns));
    threads->value[FIGURE_MIGRATIONS] += thread->cpu >= 0 && thread->cpu != change->cpu;
    thread->cpu = change->cpu;
    thread_enter(threads, thread, THREAD_RUNNING, change->time_ns);
    if (has_woken)
        foresee(threads, thread);
}

static void leave_cpu(struct threads *threads, struct thread *thread, const struct change *change)
{
    bool sleeps = change->kind == CHANGE_SLEEP;

    spend(threads, thread, THREAD_RUNNING, change->time_ns);
    threads->value[sleeps ? FIGURE_VOLUNTARY_SWITCHES : FIGURE_INVOLUNTARY_SWITCHES]++;
    threads->value[FIGURE_SWITCHES]++;
    thread->cpu = change->cpu;
    thread_enter(threads, thread, sleeps ? THREAD_BLOCKED : THREAD_READY, change->time_ns);
}

void threads_apply(struct threads *threads, const struct change *change)
{
    struct thread *thread;

    if (!(thread = thread_of(threads, change)))
        return;
    elapsed_advance(&threads->elapsed, change->time_ns, threads->counts);
    switch (change->kind) {
    case CHANGE_BIRTH:
        thread_enter(threads, thread, THREAD_READY, change->time_ns);
        break;
    case CHANGE_EXEC:
        thread_enter(threads, thread, THREAD_RUNNING, change->time_ns);
        drop_former_self(threads, change);
        break;
    case CHANGE_RUN:
        run(threads, thread, change);
        break;
    case CHANGE_PREEMPT:
    case CHANGE_SLEEP:
        leave_cpu(threads, thread, change);
        break;
    case CHANGE_EXIT:
        threads->exit_count++;
        spend(threads, thread, THREAD_RUNNING, change->time_ns);
        thread_enter(threads, thread, THREAD_EXITED, change->time_ns);
        /* A process's first thread can still be looked at, until it is waited for. */
        if (thread->task.tid != thread->task.pid || !thread->wake_count)
            drop(threads, thread);
        break;
    }
    if (threads->counts.running || threads->counts.ready)
        gaps_close(&threads->elapsed.gaps);
}

void threads_advance(struct threads *threads, uint64_t now_ns)
{
    if (!threads->elapsed.until_ns)
        return;
    elapsed_advance(&threads->elapsed, now_ns, threads->counts);
    FOR_EACH (thread, threads->all)
        spend(threads, thread, thread->state, now_ns);
}

/* What the scheduler knows beyond the records is waiting after a wake-up, which looked blocked. */
void thread_check(struct threads *threads, struct thread *thread)
{
    struct thread_look look = {0};
    int64_t late_ns;

    /* A wait that goes on is not in the scheduler's count yet. */
    if (thread->state == THREAD_READY || (!thread->wake_count && thread->look.wait_ns >= 0) ||
        proc_look_at_thread(thread->task, false, &look) < 0)
        return;
    if (thread->look.wait_ns < 0)
        thread->known_wait_ns = look.wait_ns;
    late_ns = lesser(greater(look.wait_ns - thread->known_wait_ns, 0), thread->blocked_ns);
    move_late_time(threads, thread, late_ns);
    waiter_was_late(thread->waiter, late_ns);
    if (thread->wake_count)
        note_delays(threads, &threads->checked, thread->wake_count, late_ns);
    /* The present sleep has its wake-up yet to come. */
    thread->blocked_ns = thread->state == THREAD_BLOCKED
                             ? (int64_t)(thread->since_ns - thread->waiter->stay.begin_ns)
                             : 0;
    thread->wake_count = 0;
    thread->foreseen = thread->possible = (struct delays){0};
    thread->look = look;
}

void threads_check(struct threads *threads)
{
    FOR_EACH (thread, threads->all)
        thread_check(threads, thread);
    drop_exited(threads);
}

void threads_recover(struct threads *threads, uint64_t now_ns, int64_t cpu_ns)
{
    int64_t span_ns = (int64_t)(now_ns - threads->elapsed.until_ns), lives_ns = 0, waits_ns = 0;

    elapsed_leap(&threads->elapsed, now_ns, cpu_ns, 0);
    FOR_EACH (thread, threads->all) {
        struct thread_look look = {0};
        enum thread_state state = THREAD_EXITED;

        if (thread->state == THREAD_EXITED)
            continue;
        if (proc_look_at_thread(thread->task, true, &look) == 0 && !look.is_dead)
            state = look.is_runnable ? THREAD_RUNNING : THREAD_BLOCKED;
        if (!look.lacks_times && thread->look.wait_ns >= 0)
            waits_ns += lesser(greater(look.wait_ns - thread->known_wait_ns, 0), span_ns);
        lives_ns += span_ns;
        thread_enter(threads, thread, state, now_ns);
        thread->look = look;
        thread->known_wait_ns = look.wait_ns;
        thread->since_ns = now_ns;
    }
    gaps_close(&threads->elapsed.gaps);
    drop_exited(threads);
    threads->value[FIGURE_CPU_NS] += cpu_ns;
    threads->value[FIGURE_RUNQUEUE_NS] += waits_ns;
    threads->value[FIGURE_BLOCKED_NS] += greater(lives_ns - cpu_ns - waits_ns, 0);
    threads->unrecorded_ns += greater(span_ns, 1);
}
