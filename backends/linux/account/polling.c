/* Follows threads by looks at /proc alone. */
#include "backends/linux/account/threads.h"

#include <stdlib.h>

/* The scheduler's times lag by up to one of its ticks, or one of a thread's turns. */
enum { LAG_NS = 10 * MILLISECOND };

/* The scheduler adds a wait only once it is over, and leaves out time that a hypervisor took. So
 * the rest of the time is blocked only for a thread that has slept. */
void thread_credit(int64_t value[FIGURE_COUNT], const struct thread_look *before,
                   const struct thread_look *after)
{
    int64_t run_ns = after->run_ns - before->run_ns, wait_ns = after->wait_ns - before->wait_ns;
    int64_t rest_ns = (int64_t)(after->time_ns - before->time_ns) - run_ns - wait_ns;
    int64_t sleeps = after->voluntary - before->voluntary;
    int64_t preemptions = after->involuntary - before->involuntary;
    /* Its exit counts as one. */
    bool has_slept = !before->is_runnable || sleeps > after->is_dead;

    value[FIGURE_CPU_NS] += run_ns;
    value[FIGURE_RUNQUEUE_NS] += wait_ns;
    if (has_slept || !after->is_dead)
        value[has_slept ? FIGURE_BLOCKED_NS : FIGURE_RUNQUEUE_NS] += rest_ns;
    value[FIGURE_VOLUNTARY_SWITCHES] += sleeps;
    value[FIGURE_INVOLUNTARY_SWITCHES] += preemptions;
    value[FIGURE_SWITCHES] += sleeps + preemptions;
}

/* What one thread did between two looks. */
struct step {
    int64_t run_ns, wait_ns, sleeps;
    bool has_slept, is_gone;
};

static struct step take_step(struct threads *threads, struct thread *thread, uint64_t now_ns,
                             int last_tid)
{
    struct thread_look look = {0}, before = thread->look;
    int rc = proc_look_at_thread(thread->task, true, &look);

    if (rc < 0 && rc != -ESRCH)
        threads->failure = rc;
    /* Times that step back are another thread's, under the same id. */
    if (rc < 0 || look.run_ns < before.run_ns) {
        threads->cut_count += !before.is_dead;
        return (struct step){.has_slept = !before.is_runnable, .is_gone = true};
    }
    if (before.is_dead)
        return (struct step){.has_slept = true};
    look.time_ns = now_ns > before.time_ns ? now_ns : before.time_ns;
    threads->lacks_times |= look.lacks_times;
    threads->cut_count += look.is_dead && thread->task.tid != last_tid;
    thread_credit(threads->value, &before, &look);
    thread->look = look;
    return (struct step){.run_ns = look.run_ns - before.run_ns,
                         .wait_ns = look.wait_ns - before.wait_ns,
                         .sleeps = look.voluntary - before.voluntary - look.is_dead,
                         .has_slept = !before.is_runnable ||
                                      look.voluntary - before.voluntary > look.is_dead};
}

/* All the sleeps of a step are taken for one, which spans it but for the time that it ran. */
static void end_step(struct threads *threads, struct thread *thread, const struct step *step,
                     uint64_t now_ns)
{
    struct gaps *gaps = &threads->elapsed.gaps;
    struct waiter *waiter = thread->waiter;
    const struct thread_look *look = &thread->look;
    bool has_ended = step->is_gone || look->is_dead;

    if (thread->state == THREAD_EXITED || (!step->run_ns && !look->is_runnable && !has_ended))
        return;
    if (waiter->is_waiting) {
        waiter->stay.repeats = (uint64_t)greater(step->sleeps - !look->is_runnable, 0);
        waiter_wake(gaps, waiter, now_ns - (uint64_t)step->run_ns);
        waiter_was_late(waiter, step->wait_ns);
    }
    waiter->ran_ns += step->run_ns / greater(step->sleeps, 1);
    thread_enter(threads, thread, has_ended ? THREAD_EXITED : THREAD_RUNNING, now_ns);
}

/* Threads that ran are taken not to have overlapped, and one that never slept leaves no gap. */
static void divide(struct threads *threads, const struct step *steps, uint64_t now_ns,
                   int64_t cpu_ns)
{
    int64_t span_ns = (int64_t)(now_ns - threads->elapsed.until_ns), on_cpu_ns;
    int64_t most_ns = 0, sum_ns = 0;
    bool is_unbroken = false;

    for (size_t i = 0; i < threads->all.count; i++) {
        most_ns = greater(most_ns, steps[i].run_ns);
        sum_ns += steps[i].run_ns;
        is_unbroken |= !steps[i].has_slept;
    }
    threads->spare_cpu_ns += greater(cpu_ns, 0);
    on_cpu_ns = lesser(threads->spare_cpu_ns, span_ns);
    threads->spare_cpu_ns = lesser(threads->spare_cpu_ns - on_cpu_ns, LAG_NS);
    threads->blur_ns += greater(lesser(sum_ns, span_ns) - most_ns, 0);
    if (threads->all.count)
        elapsed_leap(&threads->elapsed, now_ns, on_cpu_ns, is_unbroken ? span_ns : 0);
    else
        elapsed_advance(&threads->elapsed, now_ns, threads->counts);
}

void threads_poll(struct threads *threads, uint64_t now_ns, int64_t cpu_ns, int last_tid)
{
    struct step *steps = calloc(threads->all.count + 1, sizeof *steps);
    size_t count = threads->all.count, kept = 0;
    struct thread *all = threads->all.items;

    if (!steps) {
        threads->failure = -ENOMEM;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t before_ns = all[i].look.time_ns;

        steps[i] = take_step(threads, &all[i], now_ns, last_tid);
        if (steps[i].has_slept && all[i].state == THREAD_RUNNING)
            thread_enter(threads, &all[i], THREAD_BLOCKED, before_ns);
    }
    divide(threads, steps, now_ns, cpu_ns);
    for (size_t i = 0; i < count; i++)
        end_step(threads, &all[i], &steps[i], now_ns);
    gaps_close(&threads->elapsed.gaps);
    /* The dead are kept while /proc has them, or they would be found again. */
    for (size_t i = 0; i < count; i++) {
        if (all[i].state == THREAD_RUNNING && !all[i].look.is_runnable)
            thread_enter(threads, &all[i], THREAD_BLOCKED, now_ns);
        all[i].waiter->is_gone = steps[i].is_gone;
        if (!steps[i].is_gone)
            all[kept++] = all[i];
    }
    threads->all.count = kept;
    free(steps);
}
