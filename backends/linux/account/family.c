/* The account of a process with all that it starts. The kernel forgets a thread's times when it
 * exits, so a watcher thread keeps up with the family between samples. */
#include "backends/linux/account/ledger.h"
#include "backends/linux/account/processes.h"
#include "lib/support/clock.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MILLISECOND = 1000000,
    PERIOD_NS = 10 * MILLISECOND, /* the least between two looks at /proc */
    RECORDED_PERIOD_NS = 50 * MILLISECOND,
    COST_FACTOR = 50 /* the watcher rests this many times as long as its last look took */
};

#define FIGURES_OF_THREADS (FIGURES_OFF_CPU | FIGURES_SWITCHES | FIGURE_BIT(FIGURE_MIGRATIONS))

struct family {
    struct account account;
    uint32_t wanted;
    bool at_exec;
    bool has_proc;
    int owner;

    pthread_t watcher;
    struct pollfd *waits; /* the request to stop, then the rings; NULL if there is no watcher */

    pthread_mutex_t lock; /* for all that follows */
    struct switches switches;
    struct ledger ledger;
    struct processes processes;
    bool has_escaped;      /* its exec put an end to the records */
    bool is_root_ending;   /* the records say so */
    int64_t unseen_cpu_ns; /* in the kernel's totals, but not in the ledger */
    int64_t prior_cpu_ns;  /* the part of those totals from before the start */
    uint64_t looked_ns, next_look_ns, sampled_ns;
    id_array ids;
};

static void take_records(struct family *family)
{
    uint64_t now_ns = clock_now_ns();

    if (!family->ledger.has_records)
        return;
    family->ledger.has_gaps |= !switches_drain(&family->switches, now_ns);
    FOR_EACH (change, family->switches.changes) {
        /* A task beyond this PID namespace, or one already unhashed, has no id. */
        if (change->task.tid <= 0 && change->kind != CHANGE_LOSS)
            continue;
        ledger_apply(&family->ledger, change);
        family->is_root_ending |=
            change->kind == CHANGE_EXIT && change->task.pid == family->processes.root;
        if (change->kind == CHANGE_BIRTH && change->task.pid == change->task.tid)
            processes_add(&family->processes, change->task.pid, false);
    }
    ledger_settle(&family->ledger, now_ns);
}

/* A thread that is found later than the start was born since the last look, with nothing. */
static void adopt_thread(struct family *family, struct task task, bool is_start)
{
    struct thread_look look = {0};

    if (ledger_has(&family->ledger, task.tid) || proc_look_at_thread(task, true, &look) < 0)
        return;
    if (!is_start) {
        uint64_t age_ns = (uint64_t)(look.run_ns + look.wait_ns);

        if (look.voluntary && age_ns < (look.time_ns - family->looked_ns) / 2)
            age_ns = (look.time_ns - family->looked_ns) / 2;
        look = (struct thread_look){.time_ns = look.time_ns - age_ns, .is_runnable = true};
    }
    if (!(look.is_dead && family->ledger.has_records))
        ledger_adopt(&family->ledger, task, &look);
}

static void discover(struct family *family, bool is_start)
{
    struct processes *processes = &family->processes;
    id_array children = {0};

    for (size_t i = 0; i < processes->members.count; i++) {
        int pid = processes->members.items[i].pid, rc;

        if (processes->members.items[i].is_outsider)
            continue;
        children.count = 0;
        rc = proc_list_threads(pid, &family->ids);
        for (size_t j = 0; j < family->ids.count && (rc == 0 || rc == -ESRCH); j++) {
            struct task task = {pid, family->ids.items[j]};

            if (family->wanted & FIGURES_OF_THREADS)
                adopt_thread(family, task, is_start);
            rc = proc_add_children(task, &children);
        }
        if (rc < 0 && rc != -ESRCH)
            family->ledger.failure = rc;
        FOR_EACH (child, children)
            processes_add(processes, *child, is_start && !processes->is_root_ours);
    }
    free(children.items);
}

static uint64_t own_cpu_ns(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000u + (uint64_t)used.tv_nsec;
}

static void look(struct family *family)
{
    struct ledger *ledger = &family->ledger;
    uint64_t began_ns = own_cpu_ns(), rest_ns;
    uint64_t period_ns = ledger->has_records ? RECORDED_PERIOD_NS : PERIOD_NS;
    int64_t unseen_ns;

    take_records(family);
    if (!ledger->has_records)
        discover(family, false);
    processes_look(&family->processes);
    ledger_look(ledger, family->processes.is_root_ours ? family->processes.root : 0);
    take_records(family);
    unseen_ns = family->processes.value[FIGURE_CPU_NS] - family->prior_cpu_ns -
                ledger->value[FIGURE_CPU_NS];
    if (unseen_ns > family->unseen_cpu_ns || !ledger->has_records)
        family->unseen_cpu_ns = unseen_ns;
    rest_ns = (own_cpu_ns() - began_ns) * COST_FACTOR;
    family->looked_ns = clock_now_ns();
    family->next_look_ns = family->looked_ns + (rest_ns > period_ns ? rest_ns : period_ns);
}

static void *watch(void *context)
{
    struct family *family = context;
    nfds_t count = family->switches.rings.count + 1;
    int rest_ms = PERIOD_NS / MILLISECOND;

    while (poll(family->waits, count, rest_ms) >= 0 ? !family->waits[0].revents : errno == EINTR) {
        uint64_t now_ns = clock_now_ns();

        /* The rings hang up when the whole family has ended. The last sample takes what is left. */
        if (count > 1 && family->waits[1].revents & POLLHUP)
            break;
        for (nfds_t i = 1; i < count; i++)
            if (family->waits[i].revents & ~POLLIN)
                family->waits[i].fd = -1;
        pthread_mutex_lock(&family->lock);
        if (now_ns >= family->next_look_ns)
            look(family);
        else
            take_records(family);
        rest_ms = (int)((family->next_look_ns - now_ns) / MILLISECOND) + 1;
        pthread_mutex_unlock(&family->lock);
    }
    return NULL;
}

/* Without a watcher there are more gaps, and they are reported as such. */
static void start_watcher(struct family *family)
{
    struct pollfd *waits = calloc(family->switches.rings.count + 1, sizeof *waits);
    sigset_t all, former;

    if (!waits)
        return;
    waits[0] = (struct pollfd){.fd = eventfd(0, EFD_CLOEXEC), .events = POLLIN};
    for (size_t i = 0; i < family->switches.rings.count; i++)
        waits[i + 1] = (struct pollfd){family->switches.rings.items[i].descriptor, POLLIN, 0};
    family->waits = waits;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    if (waits[0].fd < 0 || pthread_create(&family->watcher, NULL, watch, family) != 0) {
        if (waits[0].fd >= 0)
            close(waits[0].fd);
        free(waits);
        family->waits = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

static void begin(struct account *account)
{
    struct family *family = (struct family *)account;
    int root = family->processes.root;

    if (!family->has_proc)
        return;
    family->looked_ns = clock_now_ns();
    if (!family->at_exec) {
        switches_enable(&family->switches);
        discover(family, true);
        processes_look(&family->processes);
        family->prior_cpu_ns = family->processes.value[FIGURE_CPU_NS];
    } else if (family->ledger.has_records) {
        struct thread_look born = {0};

        /* Its life in the ledger begins with the record of its exec. */
        proc_look_at_thread((struct task){root, root}, false, &born);
        born.time_ns = UINT64_MAX;
        ledger_adopt(&family->ledger, (struct task){root, root}, &born);
    } else {
        adopt_thread(family, (struct task){root, root}, true);
    }
    start_watcher(family);
}

/* Samples in quick succession share a look, but the one after the command's exit has its own. */
static bool is_look_due(const struct family *family, uint64_t now_ns)
{
    const struct processes *processes = &family->processes;
    bool may_have_ended = family->is_root_ending || family->ledger.has_gaps;

    return now_ns - family->sampled_ns >= PERIOD_NS || now_ns >= family->next_look_ns ||
           (may_have_ended && !processes->has_root_ended &&
            processes_has_root_exited(processes, NULL));
}

/* Threads that lived and died between two looks show only in their process's CPU time. */
static bool has_missed_threads(const struct family *family)
{
    return family->unseen_cpu_ns > PERIOD_NS + family->ledger.value[FIGURE_CPU_NS] / 20;
}

static void add_threads(const struct family *family, struct tally *tally)
{
    const struct ledger *ledger = &family->ledger;
    const struct processes *processes = &family->processes;
    bool is_recorded = ledger->has_records && !family->has_escaped;
    uint32_t doubtful = FIGURES_OF_THREADS;

    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        if (FIGURES_OF_THREADS & FIGURE_BIT(figure))
            tally->value[figure] = ledger->value[figure];
    tally->value[FIGURE_CPU_NS] = ledger->value[FIGURE_CPU_NS] + family->unseen_cpu_ns;
    if (processes->has_root_ended && family->at_exec && (!is_recorded || ledger->has_gaps)) {
        for (int figure = FIGURE_SWITCHES; figure <= FIGURE_INVOLUNTARY_SWITCHES; figure++)
            if (processes->value[figure] > tally->value[figure])
                tally->value[figure] = processes->value[figure];
        doubtful &= ~FIGURES_SWITCHES;
    }
    if (ledger->failure)
        tally_miss(tally, doubtful, proc_explain(ledger->failure));
    if (ledger->has_records && !is_recorded)
        tally_miss(tally, doubtful, PERF_ESCAPED_AT_EXEC);
    if (!ledger->has_records)
        tally_miss(tally, FIGURE_BIT(FIGURE_MIGRATIONS), "/proc does not count migrations");
    if (ledger->lacks_times)
        tally_miss(tally, FIGURES_OFF_CPU, NO_SCHEDULER_TIMES);
    if (ledger->has_gaps || (!ledger->has_records && has_missed_threads(family)))
        tally_doubt(tally, doubtful,
                    ledger->has_records ? "some records of context switches were lost"
                                        : "threads that ended count only up to their last reading");
}

static void sample(struct account *account, struct tally *tally)
{
    struct family *family = (struct family *)account;
    const struct processes *processes = &family->processes;
    uint64_t now_ns = clock_now_ns();

    if (!family->has_proc) {
        tally_miss(tally, FIGURES_ALL, "/proc is not mounted for this PID namespace");
        return;
    }
    pthread_mutex_lock(&family->lock);
    take_records(family);
    if (!family->ledger.has_records || is_look_due(family, now_ns))
        look(family);
    if (!family->sampled_ns && family->at_exec && family->ledger.has_records)
        family->has_escaped =
            proc_escaped_at_exec(processes->root, (uint64_t)family->ledger.value[FIGURE_CPU_NS]);
    family->sampled_ns = now_ns;
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        tally->value[figure] = processes->value[figure];
    add_threads(family, tally);
    if (processes->failure)
        tally_miss(tally, FIGURES_ALL, proc_explain(processes->failure));
    if (processes->io_failure)
        tally_miss(tally, processes->has_root_ended ? FIGURES_IO & ~FIGURES_STORAGE : FIGURES_IO,
                   proc_explain(processes->io_failure));
    if (!processes->value[FIGURE_PEAK_RSS])
        tally_miss(tally, FIGURE_BIT(FIGURE_PEAK_RSS), proc_explain(-ESRCH));
    if (processes->is_root_gone)
        tally_doubt(tally, FIGURES_ALL,
                    "the process ended, and counts only up to its last reading");
    pthread_mutex_unlock(&family->lock);
}

static void destroy(struct account *account)
{
    struct family *family = (struct family *)account;
    bool is_owner = family->owner == getpid();

    if (family->waits) {
        if (is_owner) {
            eventfd_write(family->waits[0].fd, 1);
            pthread_join(family->watcher, NULL);
        }
        close(family->waits[0].fd);
    }
    switches_close(&family->switches, is_owner);
    processes_close(&family->processes);
    free(family->ledger.threads.items);
    free(family->ids.items);
    free(family->waits);
    free(family);
}

struct account *account_of_family(const struct pmux_target *target, uint32_t wanted)
{
    struct family *family = malloc(sizeof *family);
    bool is_command = target->kind == PMUX_TARGET_COMMAND;

    if (!family)
        return NULL;
    *family = (struct family){.account = {begin, sample, destroy},
                              .wanted = wanted,
                              .at_exec = target->flags & PMUX_TARGET_AT_EXEC,
                              .has_proc = proc_is_ours(),
                              .owner = getpid(),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    processes_open(&family->processes, target->pid, is_command, wanted);
    /* A running process would take a descriptor for each thread on each CPU. */
    if (is_command && wanted & FIGURES_OF_THREADS)
        switches_open(&family->switches, target->pid, family->at_exec);
    family->ledger.has_records = family->switches.rings.count;
    return &family->account;
}
