#include "backends/linux/account/processes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool is_member(const struct processes *processes, int pid)
{
    for (size_t i = processes->members.count; i-- > 0;)
        if (processes->members.items[i].pid == pid)
            return true;
    return false;
}

void processes_add(struct processes *processes, int pid, bool is_outsider)
{
    if (!is_member(processes, pid) &&
        !ARRAY_PUSH(processes->members, (struct process){.pid = pid, .is_outsider = is_outsider}))
        processes->failure = -ENOMEM;
}

void processes_open(struct processes *processes, int root, bool is_ours, uint32_t wanted)
{
    *processes = (struct processes){
        .root = root,
        .root_io = wanted & FIGURES_IO ? proc_open((struct task){root, 0}, "io") : -ESRCH,
        .is_root_ours = is_ours,
        .wanted = wanted};
    processes_add(processes, root, false);
}

/* Only the bare system call gives the rusage of a child and leaves it unreaped. */
bool processes_has_root_exited(const struct processes *processes, struct rusage *usage)
{
    siginfo_t child = {0};

    return processes->is_root_ours &&
           syscall(SYS_waitid, (long)P_PID, (long)processes->root, &child,
                   (long)(WEXITED | WNOHANG | WNOWAIT), usage) == 0 &&
           child.si_pid;
}

static void read_io(struct processes *processes, struct process *process)
{
    bool is_root = process->pid == processes->root;
    int descriptor = is_root ? processes->root_io : proc_open((struct task){process->pid, 0}, "io");
    int rc = proc_read_io(descriptor, process->value);

    /* Any other's I/O arrives when it is waited for. */
    if (is_root && !(rc == -ESRCH && descriptor >= 0))
        processes->io_failure = rc;
    if (!is_root && descriptor >= 0)
        close(descriptor);
}

static int read_living(struct processes *processes, struct process *process)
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
    process->birth = stat.birth;
    process->is_orphan = !is_member(processes, stat.parent);
    /* The file counts in hundredths of a second. */
    if (clock_getcpuclockid(process->pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
        value[FIGURE_CPU_NS] = used.tv_sec * 1000000000 + used.tv_nsec + stat.children_cpu_ns;
    if (processes->wanted & FIGURE_BIT(FIGURE_PEAK_RSS))
        proc_read_peak_rss(process->pid, &value[FIGURE_PEAK_RSS]);
    memcpy(process->value, value, sizeof value);
    return 0;
}

static int read_process(struct processes *processes, struct process *process)
{
    struct rusage usage;
    int rc = 0;

    if (process->pid == processes->root && processes_has_root_exited(processes, &usage)) {
        processes->has_root_ended = true;
        figures_from_rusage(&usage, process->value);
    } else {
        rc = read_living(processes, process);
    }
    if (rc == 0 && processes->wanted & FIGURES_IO)
        read_io(processes, process);
    return rc;
}

static void add_values(int64_t total[FIGURE_COUNT], const struct process *process, int sign)
{
    for (int figure = 0; figure < FIGURE_PEAK_RSS; figure++)
        total[figure] += sign * process->value[figure];
}

/* Parents are read first, so that a child that is reaped meanwhile is missed and not doubled. */
void processes_look(struct processes *processes)
{
    int64_t *value = processes->value, peak = value[FIGURE_PEAK_RSS];
    size_t kept = 0;

    memset(value, 0, sizeof processes->value);
    FOR_EACH (process, processes->members) {
        int rc = read_process(processes, process);

        if (rc == -ESRCH) {
            if (process->is_outsider != process->is_orphan)
                add_values(processes->departed, process, process->is_outsider ? -1 : 1);
            if (process->pid == processes->root && !process->birth)
                processes->failure = rc;
            processes->is_root_gone |= process->pid == processes->root;
            continue;
        }
        if (rc < 0 && (rc != -EACCES || process->pid == processes->root))
            processes->failure = rc;
        if (!process->is_outsider) {
            add_values(value, process, 1);
            peak = process->value[FIGURE_PEAK_RSS] > peak ? process->value[FIGURE_PEAK_RSS] : peak;
        }
        processes->members.items[kept++] = *process;
    }
    processes->members.count = kept;
    for (int figure = 0; figure < FIGURE_PEAK_RSS; figure++)
        value[figure] += processes->departed[figure];
    value[FIGURE_PEAK_RSS] = peak;
}

void processes_close(struct processes *processes)
{
    if (processes->root_io >= 0)
        close(processes->root_io);
    free(processes->members.items);
}
