#include "backends/linux/account/processes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PASS_LIMIT = 3,
    REAPING_NS = 200 * MICROSECOND,
    EXEC_RSS_BYTES = 512 << 10,
    SMALL_RSS_BYTES = 2 << 20
};

#define FIGURES_ADDED FIGURE_RANGE(FIGURE_CPU_NS, FIGURE_STORAGE_WRITTEN_BYTES)

/* Those that one look finds gone. */
struct departures {
    int64_t value[FIGURE_COUNT], of_outsiders[FIGURE_COUNT];
    size_t count, outsider_count, unfinished_count, abandoned_count;
    int64_t due_faults, taken_faults;
};

struct process *processes_find(const struct processes *processes, int pid)
{
    for (size_t i = processes->members.count; i-- > 0;)
        if (processes->members.items[i].pid == pid)
            return &processes->members.items[i];
    return NULL;
}

void processes_add(struct processes *processes, int pid, bool is_outsider)
{
    if (processes_find(processes, pid))
        return;
    processes->count++;
    if (!ARRAY_PUSH(processes->members, (struct process){.pid = pid, .is_outsider = is_outsider}))
        processes->failure = -ENOMEM;
}

void processes_note_birth(struct processes *processes, int pid, int parent)
{
    struct process *process;

    processes_add(processes, pid, false);
    if ((process = processes_find(processes, pid)))
        process->parent = parent;
}

void processes_note_exit(struct processes *processes, int pid)
{
    struct process *process = processes_find(processes, pid), *parent;

    if (!process)
        return;
    parent = processes_find(processes, process->parent);
    process->has_exit_record = true;
    process->is_abandoned =
        process->parent && (!parent || parent->has_exit_record || parent->ignores_children);
}

void processes_add_command(struct processes *processes, int pid, bool is_before_exec)
{
    processes->command = pid;
    processes->command_io =
        processes->wanted & FIGURES_IO ? proc_open((struct task){pid, 0}, "io") : -ESRCH;
    if (is_before_exec && processes->wanted & FIGURE_BIT(FIGURE_PEAK_RSS))
        proc_read_peak_rss(pid, &processes->launcher_rss);
    processes_add(processes, pid, false);
}

/* Only the bare system call gives the rusage of a child and leaves it unreaped. */
bool processes_has_command_exited(const struct processes *processes, struct rusage *usage)
{
    siginfo_t child = {0};

    return processes->command &&
           syscall(SYS_waitid, (long)P_PID, (long)processes->command, &child,
                   (long)(WEXITED | WNOHANG | WNOWAIT), usage) == 0 &&
           child.si_pid;
}

static void read_io(struct processes *processes, struct process *process)
{
    bool is_command = process->pid == processes->command;
    int descriptor =
        is_command ? processes->command_io : proc_open((struct task){process->pid, 0}, "io");
    int rc = proc_read_io(descriptor, process->value);

    /* Any other's I/O arrives when it is waited for. */
    if (is_command && !(rc == -ESRCH && descriptor >= 0))
        processes->io_failure = rc;
    if (process->is_root && process->is_alive && rc < 0 && rc != -ESRCH)
        processes->io_failure = rc;
    if (rc < 0 && !is_command)
        process->is_final = false;
    if (!is_command && descriptor >= 0)
        close(descriptor);
}

static int read_stat(struct processes *processes, struct process *process,
                     struct departures *departures)
{
    int64_t value[FIGURE_COUNT];
    struct task_stat stat;
    struct timespec used;
    clockid_t clock;
    int rc;

    memcpy(value, process->value, sizeof value);
    if ((rc = proc_read_stat((struct task){process->pid, 0}, &stat, value)) < 0)
        return rc;
    if (process->birth && process->birth != stat.birth)
        return -ESRCH;
    /* Its parent is taking over its totals just now, and will have them at the next pass. */
    if (stat.state == 'X') {
        nanosleep(&(struct timespec){.tv_nsec = REAPING_NS}, NULL);
        return -ESRCH;
    }
    processes->has_reaped |=
        process->birth && !process->is_outsider && stat.children_faults > process->children_faults;
    process->birth = stat.birth;
    process->is_alive = !stat.is_exiting;
    process->ignores_children = stat.ignores_children;
    process->is_final = stat.is_exiting && stat.thread_count == 1;
    if (!process->is_outsider)
        departures->taken_faults += stat.children_faults - process->children_faults;
    process->children_faults = stat.children_faults;
    /* The file counts in hundredths of a second. */
    if (clock_getcpuclockid(process->pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
        value[FIGURE_CPU_NS] = used.tv_sec * SECOND + used.tv_nsec + stat.children_cpu_ns;
    if (processes->wanted & FIGURE_BIT(FIGURE_PEAK_RSS) && !stat.is_exiting)
        proc_read_peak_rss(process->pid, &value[FIGURE_PEAK_RSS]);
    /* An exec starts it afresh. */
    processes->has_unread_peak |=
        !processes->command && value[FIGURE_PEAK_RSS] < process->value[FIGURE_PEAK_RSS] / 2;
    memcpy(process->value, value, sizeof value);
    return 0;
}

/* The rusage's peak is the larger of the program's and that of the pmux that it was forked from. */
static void take_usage(struct processes *processes, struct process *command,
                       const struct rusage *usage)
{
    int64_t *peak = &command->value[FIGURE_PEAK_RSS];

    processes->has_command_ended = command->is_final = true;
    command->is_alive = false;
    figures_from_rusage(usage, command->value);
    processes->is_peak_unsure =
        *peak > SMALL_RSS_BYTES && *peak <= processes->launcher_rss + EXEC_RSS_BYTES;
    if (processes->is_peak_unsure && processes->value[FIGURE_PEAK_RSS])
        *peak = 0;
}

static int read_process(struct processes *processes, struct process *process,
                        struct departures *departures)
{
    struct rusage usage;
    bool has_ended =
        process->pid == processes->command && processes_has_command_exited(processes, &usage);
    int rc = has_ended && processes->count == 1 ? 0 : read_stat(processes, process, departures);

    if (has_ended) {
        take_usage(processes, process, &usage);
        rc = 0;
    }
    if (rc == 0 && processes->wanted & FIGURES_IO)
        read_io(processes, process);
    return rc;
}

static void add_values(int64_t total[FIGURE_COUNT], const int64_t value[FIGURE_COUNT])
{
    FOR_EACH_FIGURE (figure, FIGURES_ADDED)
        total[figure] += value[figure];
}

static void depart(struct departures *departures, const struct process *process)
{
    add_values(process->is_outsider ? departures->of_outsiders : departures->value, process->value);
    departures->due_faults += greater(process->value[FIGURE_FAULTS], 1);
    departures->count++;
    departures->outsider_count += process->is_outsider;
    departures->unfinished_count += !process->is_final;
    departures->abandoned_count += !process->is_final && process->is_abandoned;
}

/* Parents are read first, so that a child that is reaped meanwhile is missed and not doubled. */
static void read_members(struct processes *processes, struct departures *departures)
{
    int64_t *value = processes->value, peak = value[FIGURE_PEAK_RSS], total[FIGURE_COUNT] = {0};
    size_t kept = 0;

    processes->blur_ns = 0;
    if (!processes->command)
        processes->io_failure = 0;
    FOR_EACH (process, processes->members) {
        int rc = read_process(processes, process, departures);
        bool is_only = processes->count == 1;

        if (rc == -ESRCH && is_only && !process->birth)
            processes->failure = rc;
        if (rc == -ESRCH) {
            depart(departures, process);
            continue;
        }
        if (rc < 0 && (rc != -EACCES || is_only))
            processes->failure = rc;
        if (!process->is_outsider) {
            add_values(total, process->value);
            peak = greater(peak, process->value[FIGURE_PEAK_RSS]);
            processes->has_unread_peak |= !process->is_alive &&
                                          process->pid != processes->command &&
                                          (!processes->command || processes->has_command_ended);
        }
        /* A running thread's time is brought up to date at each tick, and so are these fields. */
        if (!process->is_final || process->pid != processes->command)
            processes->blur_ns += proc_tick_ns() * (process->children_faults ? 3 : 1);
        processes->members.items[kept++] = *process;
    }
    processes->members.count = kept;
    memcpy(value, total, sizeof total);
    value[FIGURE_PEAK_RSS] = peak;
}

/* What nobody took over is kept as it was last read. Where only some were, that is a guess. */
static void settle(struct processes *processes, const struct departures *departures)
{
    int64_t due = departures->due_faults, left = due - lesser(departures->taken_faults, due);

    FOR_EACH_FIGURE (figure, FIGURES_ADDED)
        processes->departed[figure] += share_of(departures->value[figure], left, due) -
                                       share_of(departures->of_outsiders[figure], due - left, due);
    processes->has_unread_peak |= !processes->command
                                      ? departures->count > departures->outsider_count
                                      : left || departures->abandoned_count;
    if (left == due)
        processes->lost_count += departures->unfinished_count;
    else if (left || departures->abandoned_count || departures->of_outsiders[FIGURE_FAULTS])
        processes->lost_count++;
}

void processes_look(struct processes *processes)
{
    struct departures departures = {0};
    size_t known = 0;

    /* A parent that was read before it reaped a child is read again. */
    for (int pass = 0; pass < PASS_LIMIT && (!pass || departures.count > known); pass++) {
        known = departures.count;
        read_members(processes, &departures);
    }
    if (departures.count)
        settle(processes, &departures);
    add_values(processes->value, processes->departed);
}

void processes_close(struct processes *processes)
{
    if (processes->command && processes->command_io >= 0)
        close(processes->command_io);
    free(processes->members.items);
}
