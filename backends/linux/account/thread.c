/* The account of one thread. */
#include "backends/linux/account/threads.h"
#include "backends/linux/elapsed/board.h"
#include "lib/support/clock.h"
#include "lib/support/guest.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct lone_thread {
    struct account account;
    struct task task;
    figure_set wanted;
    int times, io; /* descriptors, or why there are none */
    struct board_slot *slot;
    struct thread_look look;
    int64_t credited[FIGURE_COUNT];
};

static void credit(struct lone_thread *thread, const struct thread_look *look)
{
    if (thread->look.time_ns)
        thread_credit(thread->credited, &thread->look, look);
    thread->look = *look;
}

static void add_common(const struct lone_thread *thread, int io, struct figures *figures)
{
    int rc = thread->wanted & FIGURES_IO ? proc_read_io(io, figures->value) : 0;

    figures->value[FIGURE_RUNQUEUE_NS] = thread->credited[FIGURE_RUNQUEUE_NS];
    figures->value[FIGURE_BLOCKED_NS] = thread->credited[FIGURE_BLOCKED_NS];
    figures->value[FIGURE_ON_CPU_NS] = figures->value[FIGURE_CPU_NS];
    figures->value[FIGURE_STARVED_NS] = thread->credited[FIGURE_RUNQUEUE_NS];
    figures->value[FIGURE_OFF_CPU_NS] = thread->credited[FIGURE_BLOCKED_NS];
    if (rc < 0)
        figures_miss(figures, FIGURES_IO, proc_explain(rc));
    if (thread->look.lacks_times)
        figures_miss(figures, FIGURES_NOT_RUNNING | FIGURES_ELAPSED, NO_SCHEDULER_TIMES);
    figures_miss(figures, FIGURE_BIT(FIGURE_MIGRATIONS), "/proc does not count migrations");
    figures_miss(figures, FIGURE_BIT(FIGURE_PEAK_RSS),
                 "memory belongs to a process, not to a thread");
}

static void divide_waits(struct lone_thread *thread, int64_t wait_count)
{
    int64_t *credited = thread->credited;
    int64_t blocked_ns = greater(credited[FIGURE_BLOCKED_NS] - credited[FIGURE_DIVIDED_NS], 0);

    credited[FIGURE_SEEN_NS] += board_divide(thread->slot, blocked_ns, wait_count,
                                             thread->look.time_ns, &credited[FIGURE_SLEEP_NS]);
    credited[FIGURE_DIVIDED_NS] += blocked_ns;
}

/* A thread that has not left its CPU has not waited, which saves reading a file. */
static void look_at_self(struct lone_thread *thread, const struct figures *figures)
{
    struct thread_look look = {.time_ns = clock_now_ns(),
                               .voluntary = figures->value[FIGURE_VOLUNTARY_SWITCHES],
                               .involuntary = figures->value[FIGURE_INVOLUNTARY_SWITCHES],
                               .is_runnable = true};
    int64_t wait_count = look.voluntary - thread->look.voluntary;

    if (thread->look.time_ns && look.voluntary == thread->look.voluntary &&
        look.involuntary == thread->look.involuntary) {
        thread->look.time_ns = look.time_ns;
        thread->look.run_ns = figures->value[FIGURE_CPU_NS];
        return;
    }
    look.lacks_times = proc_read_times(guest_checked(thread->times), &look) < 0;
    look.run_ns = figures->value[FIGURE_CPU_NS];
    credit(thread, &look);
    if (thread->slot && wait_count)
        divide_waits(thread, wait_count);
}

static void sample_self(struct account *account, struct figures *figures)
{
    struct lone_thread *thread = (struct lone_thread *)account;
    bool needs_time = thread->wanted & (FIGURES_CPU | FIGURES_NOT_RUNNING);
    struct timespec used = {0};
    struct rusage usage;

    /* This also brings the rusage's times up to date. */
    if ((needs_time && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) < 0) ||
        getrusage(RUSAGE_THREAD, &usage) < 0) {
        figures_miss(figures, FIGURES_ALL, "the kernel would not give the thread's rusage");
        return;
    }
    figures_from_rusage(&usage, figures->value);
    figures->value[FIGURE_CPU_NS] = used.tv_sec * 1000000000 + used.tv_nsec;
    if (thread->wanted & FIGURES_NOT_RUNNING)
        look_at_self(thread, figures);
    FOR_EACH_FIGURE (figure, thread->slot ? FIGURES_WAITS | FIGURES_COVERAGE : 0)
        figures->value[figure] = thread->credited[figure];
    if (!thread->slot && thread->wanted & FIGURES_WAITS)
        figures_miss(figures, FIGURES_WAITS, "too many threads have regions to follow their waits");
    figures_miss(figures, FIGURE_BIT(FIGURE_READ_BYTES), "reading a thread's counters adds to it");
    add_common(thread, guest_checked(thread->io), figures);
}

/* It keeps no descriptor, since there may be thousands of these. */
static void sample_other(struct account *account, struct figures *figures)
{
    struct lone_thread *thread = (struct lone_thread *)account;
    struct thread_look look = {0};
    struct task_stat stat;
    int rc = proc_read_stat(thread->task, &stat, figures->value), io;

    if (rc < 0 || (rc = proc_look_at_thread(thread->task, true, &look)) < 0) {
        figures_miss(figures, FIGURES_ALL, proc_explain(rc));
        return;
    }
    if (!thread->look.is_dead)
        credit(thread, &look);
    if (!look.lacks_times)
        figures->value[FIGURE_CPU_NS] = look.run_ns;
    for (int figure = FIGURE_SWITCHES; figure <= FIGURE_INVOLUNTARY_SWITCHES; figure++)
        figures->value[figure] = thread->credited[figure];
    io = thread->wanted & FIGURES_IO ? proc_open(thread->task, "io") : -ESRCH;
    add_common(thread, io, figures);
    figures_miss(figures, FIGURES_ELAPSED, "elapsed time is divided for the whole process");
    if (io >= 0)
        close(io);
}

static void destroy(struct account *account)
{
    struct lone_thread *thread = (struct lone_thread *)account;

    if (thread->times >= 0)
        guest_close(thread->times);
    if (thread->io >= 0)
        guest_close(thread->io);
    free(thread);
}

struct account *account_of_thread(int tid, figure_set wanted, struct board *board)
{
    struct lone_thread *thread = malloc(sizeof *thread);
    struct task self = {getpid(), gettid()};

    if (!thread)
        return NULL;
    /* The caller's rusage has the storage figures, and its bytes read are never given. */
    if (!tid)
        wanted &= ~(FIGURES_STORAGE | FIGURE_BIT(FIGURE_READ_BYTES));
    if (wanted & FIGURES_ELAPSED)
        wanted |= FIGURES_NOT_RUNNING;
    *thread = (struct lone_thread){
        .account = {.sample = tid ? sample_other : sample_self, .destroy = destroy},
        .task = {tid, tid},
        .wanted = wanted,
        .slot = !tid && board && wanted & FIGURES_WAITS
                    ? board_join(board, self.tid, clock_now_ns())
                    : NULL,
        .times = !tid && wanted & FIGURES_NOT_RUNNING
                     ? guest_keep_file(proc_open(self, "schedstat"))
                     : -ESRCH,
        .io = !tid && wanted & FIGURES_IO ? guest_keep_file(proc_open(self, "io")) : -ESRCH};
    return &thread->account;
}
