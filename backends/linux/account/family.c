#include "backends/linux/account/family.h"

#include "lib/perf_event/threads.h"
#include "lib/support/clock.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    POLL_PERIOD_NS = 10 * MILLISECOND, /* the least between two looks at /proc */
    RECORDED_PERIOD_NS = 50 * MILLISECOND,
    LOOK_REST = 50, /* the watcher rests this many times as long as its last look took */
    PROBE_LEAST_NS = 2 * MILLISECOND,
    PROBE_MOST_NS = 16 * MILLISECOND,
    PROBE_MOST_FOR_REGIONS_NS = 4 * MILLISECOND, /* all their waits matter */
    PROBE_REST = 10,
    PROBE_LIMIT = 32, /* threads at a time */
    SETTLE_PERIOD_NS = SECOND,
    ATTACH_ROUNDS = 4,
    SWITCH_COST_NS = 1000 /* about what the kernel takes to record one */
};

static int64_t kernel_cpu_ns(const struct family *family)
{
    return family->processes.value[FIGURE_CPU_NS] - family->prior_cpu_ns;
}

/* ---- Finding threads and processes ---- */

/* A thread that polling finds later than the start was born since the last look, with nothing. */
static void adopt_thread(struct family *family, struct task task, bool is_newborn)
{
    struct thread_look look = {0};

    if (threads_find(&family->threads, task.tid) || proc_look_at_thread(task, true, &look) < 0)
        return;
    if (is_newborn) {
        int64_t age_ns = look.run_ns + look.wait_ns;

        if (look.voluntary)
            age_ns = greater(age_ns, (int64_t)(look.time_ns - family->looked_ns) / 2);
        look =
            (struct thread_look){.time_ns = look.time_ns - (uint64_t)age_ns, .is_runnable = true};
    }
    if (!(look.is_dead && family->has_records))
        threads_adopt(&family->threads, task, &look);
}

/* From the member at `first` on. At the start, a running process's children are outsiders. */
static void discover(struct family *family, size_t first, bool is_start)
{
    struct processes *processes = &family->processes;
    id_array children = {0};

    for (size_t i = first; i < processes->members.count; i++) {
        int pid = processes->members.items[i].pid, rc;

        if (processes->members.items[i].is_outsider)
            continue;
        children.count = 0;
        if ((rc = proc_list_threads(pid, &family->ids)) == 0)
            rc = proc_add_children(pid, &family->ids, &children);
        if (rc < 0 && rc != -ESRCH)
            family->threads.failure = rc;
        if (family->wanted & FIGURES_OF_THREADS)
            FOR_EACH (tid, family->ids)
                adopt_thread(family, (struct task){pid, *tid}, !is_start && !family->has_records);
        FOR_EACH (child, children)
            processes_add(processes, *child, is_start && !processes->command);
    }
    free(children.items);
}

/* ---- Keeping up ---- */

static void note_process(struct family *family, const struct change *change)
{
    if (change->kind == CHANGE_BIRTH)
        processes_note_birth(&family->processes, change->task.pid, change->parent);
    if (change->kind == CHANGE_EXEC && !family->processes.command)
        family->processes.has_unread_peak = true;
    if (change->kind == CHANGE_EXIT) {
        processes_note_exit(&family->processes, change->task.pid);
        family->has_exits = true;
    }
}

static void take_records(struct family *family)
{
    struct threads *threads = &family->threads;
    uint64_t now_ns = clock_now_ns(), whole_ns;

    if (!family->has_records)
        return;
    whole_ns = switches_drain(&family->switches, now_ns);
    FOR_EACH (change, family->switches.changes) {
        if (change->time_ns <= whole_ns)
            threads_apply(threads, change);
        board_apply(family->board, change);
        if (change->task.pid == change->task.tid)
            note_process(family, change);
    }
    threads_advance(threads, whole_ns);
    for (size_t i = 0; board_is_read(family->board) && i < threads->all.count; i++)
        if (threads->all.items[i].state == THREAD_BLOCKED)
            board_extend(family->board, threads->all.items[i].task.tid, whole_ns);
    if (whole_ns == now_ns)
        return;
    processes_look(&family->processes);
    threads_recover(threads, now_ns,
                    greater(kernel_cpu_ns(family) - threads->value[FIGURE_CPU_NS], 0));
    discover(family, 0, false);
    family->has_exits = true;
}

/* The kernel takes the events from a process that gains privileges, with the record of an exit. */
static void find_escapees(struct family *family)
{
    FOR_EACH (process, family->processes.members) {
        if (process->has_exit_record && process->is_alive && !family->threads.unrecorded_ns &&
            !threads_has_living(&family->threads, process->pid))
            family->has_escapee = true;
    }
}

/* A command that ends before its first look is spared the reading. */
static void look_for_steal(struct family *family)
{
    if (family->stolen_ticks < 0 && !family->processes.has_command_ended)
        family->stolen_ticks = proc_stolen_ticks();
    else if (family->stolen_ticks >= 0 &&
             !is_tolerable(family->excess_cpu_ns, family->threads.value[FIGURE_CPU_NS]))
        family->has_steal = proc_stolen_ticks() > family->stolen_ticks;
    else
        family->has_steal = false;
}

static void look_beside_records(struct family *family)
{
    const int64_t *recorded_ns = &family->threads.value[FIGURE_CPU_NS];

    family->has_exits = false;
    processes_look(&family->processes);
    find_escapees(family);
    family->excess_cpu_ns = *recorded_ns - kernel_cpu_ns(family);
    look_for_steal(family);
    /* The coarse fields of living processes can explain some of it, unless something else does. */
    if (!family->has_steal)
        family->excess_cpu_ns -= family->processes.blur_ns;
    threads_check(&family->threads);
    take_records(family);
    family->unseen_cpu_ns = greater(family->unseen_cpu_ns, kernel_cpu_ns(family) - *recorded_ns);
}

static void look_alone(struct family *family)
{
    int64_t before_ns = kernel_cpu_ns(family);
    uint64_t now_ns = clock_now_ns();

    discover(family, 0, false);
    processes_look(&family->processes);
    threads_poll(&family->threads, now_ns, kernel_cpu_ns(family) - before_ns,
                 family->processes.command);
    family->unseen_cpu_ns = kernel_cpu_ns(family) - family->threads.value[FIGURE_CPU_NS];
}

/* The process whose limits count is the one that last had to wait for a CPU. */
static void look_at_limits(struct family *family)
{
    struct processes *processes = &family->processes;
    const struct process *process = processes_find(processes, family->threads.last_ready_pid);
    struct elapsed *elapsed = &family->threads.elapsed;
    int pid = 0;

    if (!process && processes->members.count)
        process = &processes->members.items[processes->members.count - 1];
    if (process && process->is_alive)
        pid = process->pid;
    /* A command that ended before the first look was under the limits of pmux. */
    else if (processes->command && !elapsed->quota.folder.length &&
             !is_tolerable(elapsed->fresh.starved_ns, 0))
        pid = getpid();
    elapsed_look(elapsed, pid);
}

static void look(struct family *family)
{
    uint64_t began_ns = own_cpu_ns();
    int64_t rest_ns;

    if (family->has_records)
        look_beside_records(family);
    else
        look_alone(family);
    if (family->wanted & FIGURES_CAUSES)
        look_at_limits(family);
    rest_ns = greater((int64_t)(own_cpu_ns() - began_ns) * LOOK_REST, POLL_PERIOD_NS);
    family->looked_ns = clock_now_ns();
    family->rested_ns = family->looked_ns + (uint64_t)rest_ns;
    family->next_look_ns = family->looked_ns +
                           (uint64_t)greater(rest_ns, family->has_records ? RECORDED_PERIOD_NS : 0);
}

static void probe_thread(struct family *family, struct thread *thread)
{
    struct site *site = site_inspect(&family->inspector, thread->task);

    if (site && family->listener.saw)
        family->listener.saw(family->listener.context, thread->task, site);
    if (site) {
        board_see(family->board, thread->task.tid, site, thread->waiter->stay.begin_ns,
                  family->probe_period_ns);
        waiter_see(thread->waiter, site);
    }
    if (family->has_records)
        thread_check(&family->threads, thread);
}

/* Finds out what the blocked threads wait for, more often while waits that matter go by unseen. */
static void probe(struct family *family)
{
    struct threads *threads = &family->threads;
    struct elapsed *elapsed = &threads->elapsed;
    int64_t period_ns = (int64_t)family->probe_period_ns;
    uint64_t began_ns = own_cpu_ns();

    for (size_t i = 0, done = 0; i < threads->all.count && done < PROBE_LIMIT; i++) {
        struct thread *thread = &threads->all.items[family->probe_position++ % threads->all.count];

        if (waiter_is_unseen(thread->waiter)) {
            probe_thread(family, thread);
            done++;
        }
    }
    period_ns = elapsed->gaps.missed_ns > period_ns / 16 ? 0 : period_ns + period_ns / 8;
    period_ns = lesser(greater(period_ns, PROBE_LEAST_NS),
                       board_is_read(family->board) ? PROBE_MOST_FOR_REGIONS_NS : PROBE_MOST_NS);
    family->probe_period_ns = (uint64_t)period_ns;
    elapsed->gaps.missed_ns = 0;
    /* The clock's low digits keep it from falling into step with the program. */
    family->next_probe_ns = clock_now_ns();
    family->next_probe_ns +=
        (uint64_t)greater(period_ns - (int64_t)(began_ns * 997 % (uint64_t)(period_ns / 4)),
                          (int64_t)(own_cpu_ns() - began_ns) * PROBE_REST);
}

static void settle(struct family *family, bool is_last)
{
    elapsed_settle(&family->threads.elapsed, family->has_records ? family->unseen_cpu_ns : 0,
                   is_last);
    family->settled_ns = clock_now_ns();
}

/* How late the watcher is shows how long others may have waited after a wake-up. */
static void note_own_delay(struct family *family, uint64_t now_ns)
{
    int64_t *longest_ns = &family->threads.longest_delay_ns;

    if (family->threads.all.count || !family->threads.elapsed.until_ns)
        *longest_ns = greater(*longest_ns, (int64_t)(now_ns - family->due_ns));
}

static uint64_t tick(void *context)
{
    struct family *family = context;
    bool probes = family->wanted & FIGURES_WAITS, looks;
    uint64_t now_ns = clock_now_ns(), next_ns;

    pthread_mutex_lock(&family->lock);
    note_own_delay(family, now_ns);
    take_records(family);
    looks = now_ns >= (family->has_exits ? family->rested_ns : family->next_look_ns);
    if (looks)
        look(family);
    if (probes && (family->has_records ? now_ns >= family->next_probe_ns : looks))
        probe(family);
    if (gaps_are_many(&family->threads.elapsed.gaps) ||
        (looks && now_ns > family->settled_ns + SETTLE_PERIOD_NS))
        settle(family, false);
    next_ns = family->next_look_ns;
    if (probes && family->has_records && family->next_probe_ns < next_ns)
        next_ns = family->next_probe_ns;
    family->due_ns = next_ns;
    pthread_mutex_unlock(&family->lock);
    return next_ns;
}

/* ---- Samples ---- */

/* A stream of samples in quick succession share looks, but the one after the command's exit has its
 * own. */
static bool is_look_due(const struct family *family, uint64_t now_ns)
{
    const struct processes *processes = &family->processes;
    bool may_have_ended = !threads_has_living(&family->threads, processes->command);

    if (!family->has_records || (!processes->command && family->sample_count < 2))
        return true;
    return now_ns - family->sampled_ns >= POLL_PERIOD_NS || now_ns >= family->next_look_ns ||
           (may_have_ended && !processes->has_command_ended &&
            processes_has_command_exited(processes, NULL));
}

static void tell_cost(struct family *family)
{
    const int64_t *value = family->threads.value;
    int64_t cost_ns = value[FIGURE_SWITCHES] * SWITCH_COST_NS;
    const struct elapsed *elapsed = &family->threads.elapsed;
    /* A wait for a CPU grows with the work. */
    int64_t whole_ns = greater(value[FIGURE_CPU_NS],
                               elapsed_total_ns(elapsed) - elapsed->value[FIGURE_STARVED_NS]);

    if (!family->has_records || family->has_told_cost || cost_ns <= whole_ns / 20 ||
        cost_ns < 2 * MILLISECOND)
        return;
    family->has_told_cost = true;
    host_log(family->host, PMUX_LEVEL_INFO,
             "the program switches so often that following its switches probably slowed it by more "
             "than 5%%; --option switches=off counts without following them");
}

void family_tell_missing(struct family *family, struct figures *figures)
{
    if (!family->has_proc)
        figures_miss(figures, FIGURES_ALL, "/proc is not mounted for this PID namespace");
    pthread_mutex_lock(&family->lock);
    family_check_failures(family, figures);
    pthread_mutex_unlock(&family->lock);
}

static void sample(struct account *account, struct figures *figures)
{
    struct family *family = (struct family *)account;
    uint64_t now_ns = clock_now_ns();

    if (!family->has_proc) {
        family_tell_missing(family, figures);
        return;
    }
    pthread_mutex_lock(&family->lock);
    note_own_delay(family, now_ns);
    take_records(family);
    if (is_look_due(family, now_ns))
        look(family);
    if (!family->sample_count && family->at_exec && family->has_records)
        family->has_command_escaped = proc_escaped_at_exec(
            family->processes.command, (uint64_t)family->threads.value[FIGURE_CPU_NS]);
    family->sampled_ns = now_ns;
    family->sample_count++;
    settle(family, family->processes.has_command_ended);
    family_audit(family, figures);
    tell_cost(family);
    pthread_mutex_unlock(&family->lock);
}

void family_end_waits(struct family *family)
{
    watcher_stop(&family->watcher, true);
    take_records(family);
    settle(family, true);
    family->listener = (struct wait_listener){0};
    family->threads.elapsed.gaps.report = NULL;
}

static void destroy(struct account *account)
{
    struct family *family = (struct family *)account;
    bool is_owner = family->owner == getpid();

    if (--family->references)
        return;
    if (*family->shared == family)
        *family->shared = NULL;
    watcher_stop(&family->watcher, is_owner);
    switches_close(&family->switches, is_owner);
    processes_close(&family->processes);
    threads_free(&family->threads);
    inspector_free(&family->inspector);
    free(family->roots.items);
    free(family->ids.items);
    free(family);
}

/* ---- Beginning ---- */

/* A thread that is born meanwhile may or may not be followed, so then this is -EAGAIN. */
static int follow_process(struct family *family, int pid)
{
    id_array before = {0};
    int rc = proc_list_threads(pid, &before);

    for (size_t i = 0; i < before.count && (rc == 0 || rc == -ESRCH); i++)
        rc = switches_follow(&family->switches, before.items[i], false);
    if (rc == 0 || rc == -ESRCH)
        rc = proc_list_threads(pid, &family->ids);
    if (rc == 0 && ids_have_newcomer(&before, &family->ids))
        rc = -EAGAIN;
    free(before.items);
    return rc == -ESRCH ? 0 : rc;
}

/* Where records cannot be had for all, all are polled. */
static void follow(struct family *family, int pid)
{
    int rc = family->at_exec ? switches_follow(&family->switches, pid, true)
                             : follow_process(family, pid);

    for (int round = 1; rc == -EAGAIN && round < ATTACH_ROUNDS; round++) {
        switches_close(&family->switches, true);
        rc = 0;
        for (size_t i = 0; i < family->roots.count && rc == 0; i++)
            rc = follow_process(family, family->roots.items[i]);
    }
    if (rc < 0)
        switches_close(&family->switches, true);
    family->has_records = family->switches.rings.count;
}

/* Returns its place. A child that was an outsider is one no longer. */
static size_t add_process(struct processes *processes, int pid)
{
    struct process *process;

    processes_add(processes, pid, false);
    if (!(process = processes_find(processes, pid)))
        return processes->members.count;
    process->is_outsider = false;
    process->is_root = true;
    return (size_t)(process - processes->members.items);
}

static void add_root(struct family *family, const struct pmux_target *target)
{
    struct threads *threads = &family->threads;
    struct task root = {target->pid, target->pid};
    size_t first = 0;

    watcher_stop(&family->watcher, true);
    if (target->kind == PMUX_TARGET_COMMAND)
        processes_add_command(&family->processes, root.pid, family->at_exec);
    else
        first = add_process(&family->processes, root.pid);
    if (family->has_records)
        follow(family, root.pid);
    if (family->has_records && family->processes.command && family->wanted & FIGURES_WAITS)
        family->board = board_find(family->host);
    threads->elapsed.gaps.blur_ns = family->has_records ? MILLISECOND / 10 : POLL_PERIOD_NS;
    if (!family->at_exec) {
        family->stolen_ticks = proc_stolen_ticks();
        discover(family, first, true);
        processes_look(&family->processes);
        family->prior_cpu_ns =
            family->processes.value[FIGURE_CPU_NS] - threads->value[FIGURE_CPU_NS];
    } else if (family->has_records) {
        proc_look_at_thread(root, false, &threads->unborn);
    } else {
        adopt_thread(family, root, false);
        family->prior_cpu_ns = threads->all.count ? threads->all.items->look.run_ns : 0;
    }
    family->settled_ns = family->looked_ns = clock_now_ns();
    family->rested_ns = family->next_look_ns = family->looked_ns + POLL_PERIOD_NS;
    family->account.counts_from_exec = family->at_exec && family->has_records;
    if (!family->account.counts_from_exec)
        threads_begin(threads, family->looked_ns);
    family->due_ns = family->looked_ns + WATCHER_FIRST_REST_NS;
    if (family->wanted || !family->processes.command)
        watcher_start(&family->watcher, &family->switches);
}

static struct family *create(const struct pmux_host *host, const struct pmux_target *target,
                             figure_set wanted, const struct wait_listener *listener)
{
    struct family *family = malloc(sizeof *family);
    const char *switches = host->option ? host->option(host, "switches") : NULL;

    if (!family)
        return NULL;
    *family = (struct family){
        .account = {.sample = sample, .destroy = destroy},
        .host = host,
        .wanted = wanted,
        .at_exec = target->kind == PMUX_TARGET_COMMAND && target->flags & PMUX_TARGET_AT_EXEC,
        .has_proc = proc_is_ours(),
        .owner = getpid(),
        .watcher = {.tick = tick, .context = family},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_records = wanted & FIGURES_OF_THREADS && !(switches && name_equal(switches, "off")),
        .stolen_ticks = -1,
        .processes = {.wanted = wanted},
        .inspector = {.processes = &family->processes, .wants_details = listener}};
    if (listener) {
        family->listener = *listener;
        family->threads.elapsed.gaps.report = listener->report;
        family->threads.elapsed.gaps.context = listener->context;
    }
    return family;
}

static bool can_join(const struct family *family, const struct pmux_target *target,
                     figure_set wanted)
{
    int command = target->kind == PMUX_TARGET_COMMAND ? target->pid : 0;
    figure_set kept;

    if (!family || family->processes.command != command)
        return false;
    /* Some come with others. They stand in for the events of another user's process. */
    kept = family->wanted | (command ? 0 : FIGURES_CPU | FIGURES_FAULTS);
    if (family->wanted & FIGURES_OF_THREADS)
        kept |= FIGURES_SWITCHES | FIGURE_BIT(FIGURE_MIGRATIONS);
    return !(wanted & ~kept);
}

struct family *family_join(struct family **shared, const struct pmux_host *host,
                           const struct pmux_target *target, figure_set wanted,
                           const struct wait_listener *listener, bool *is_further)
{
    struct family *family = *shared;

    if (!can_join(family, target, wanted) && !(family = create(host, target, wanted, listener)))
        return NULL;
    *shared = family;
    family->shared = shared;
    family->references++;
    if (!ids_have(&family->roots, target->pid)) {
        if (!ARRAY_PUSH(family->roots, target->pid)) {
            destroy(&family->account);
            return NULL;
        }
        if (family->has_proc)
            add_root(family, target);
    }
    *is_further = family->roots.items[0] != target->pid;
    return family;
}
