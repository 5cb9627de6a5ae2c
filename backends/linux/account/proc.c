#include "backends/linux/account/proc.h"

#include "lib/support/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { STATUS_SIZE = 16384, BLOCK_BYTES = 512, FLAG_EXITING = 4, STOLEN_COLUMN = 8 };

/* Numbered as in proc(5). */
enum stat_field {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR,
    STAT_CHILDREN_MINOR,
    STAT_MAJOR,
    STAT_CHILDREN_MAJOR,
    STAT_USER,
    STAT_SYSTEM,
    STAT_CHILDREN_USER,
    STAT_CHILDREN_SYSTEM,
    STAT_THREADS = 20,
    STAT_BIRTH = 22,
    STAT_IGNORED_SIGNALS = 33
};

bool proc_is_ours(void)
{
    char link[16] = "";

    return readlink("/proc/self", link, sizeof link - 1) > 0 && strtol(link, NULL, 10) == getpid();
}

void proc_path(char path[PROC_PATH_SIZE], struct task task, const char *name)
{
    if (task.tid)
        snprintf(path, PROC_PATH_SIZE, "/proc/%d/task/%d/%s", task.pid, task.tid, name);
    else
        snprintf(path, PROC_PATH_SIZE, "/proc/%d/%s", task.pid, name);
}

int proc_open(struct task task, const char *name)
{
    char path[PROC_PATH_SIZE];
    int descriptor;

    proc_path(path, task, name);
    descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 ? descriptor : errno == ENOENT ? -ESRCH : -errno;
}

/* The kernel writes each of these files in one piece. A failed proc_open is passed on. */
static int read_text(int descriptor, char *text, size_t size)
{
    ssize_t length;

    if (descriptor < 0)
        return descriptor;
    /* Unlike pread, this lets no thread be cancelled at the edge of a region. */
    if ((length = syscall(SYS_pread64, descriptor, text, size - 1, (off_t)0)) <= 0)
        return length ? -errno : -ESRCH;
    text[length] = '\0';
    return 0;
}

int proc_read_file(struct task task, const char *name, char *text, size_t size)
{
    int descriptor = proc_open(task, name), rc = read_text(descriptor, text, size);

    if (descriptor >= 0)
        close(descriptor);
    return rc;
}

int64_t proc_field(const char *text, const char *key)
{
    for (const char *at = text; (at = strstr(at, key)); at++)
        if (at == text || at[-1] == '\n')
            return strtoll(at + strlen(key), NULL, 10);
    return 0;
}

int64_t proc_tick_ns(void)
{
    return 1000000000 / sysconf(_SC_CLK_TCK);
}

int64_t proc_stolen_ticks(void)
{
    int descriptor = open("/proc/stat", O_RDONLY | O_CLOEXEC), rc;
    char text[256], *at = text + strlen("cpu");
    int64_t ticks = 0;

    if (descriptor < 0)
        return 0;
    rc = read_text(descriptor, text, sizeof text);
    close(descriptor);
    for (int column = 0; rc == 0 && column < STOLEN_COLUMN; column++)
        ticks = strtoll(at, &at, 10);
    return ticks;
}

int proc_read_stat(struct task task, struct task_stat *stat, int64_t figures[FIGURE_COUNT])
{
    int64_t field[STAT_IGNORED_SIGNALS + 1], tick_ns = proc_tick_ns();
    char text[1024], *at;
    int rc = proc_read_file(task, "stat", text, sizeof text);

    if (rc < 0)
        return rc;
    /* The name before it can hold anything. */
    if (!(at = strrchr(text, ')')) || strlen(at) < 4)
        return -EPROTO;
    stat->state = at[2];
    at += 3;
    for (int i = STAT_PARENT; i <= STAT_IGNORED_SIGNALS; i++)
        field[i] = strtoll(at, &at, 10);
    if (task.tid)
        field[STAT_CHILDREN_MINOR] = field[STAT_CHILDREN_MAJOR] = field[STAT_CHILDREN_USER] =
            field[STAT_CHILDREN_SYSTEM] = 0;
    stat->ignores_children = field[STAT_IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1;
    stat->thread_count = (int)field[STAT_THREADS];
    stat->is_exiting = field[STAT_FLAGS] & FLAG_EXITING;
    stat->children_faults = field[STAT_CHILDREN_MINOR] + field[STAT_CHILDREN_MAJOR];
    stat->birth = (uint64_t)field[STAT_BIRTH];
    stat->children_cpu_ns = (field[STAT_CHILDREN_USER] + field[STAT_CHILDREN_SYSTEM]) * tick_ns;
    figures[FIGURE_USER_NS] = (field[STAT_USER] + field[STAT_CHILDREN_USER]) * tick_ns;
    figures[FIGURE_SYSTEM_NS] = (field[STAT_SYSTEM] + field[STAT_CHILDREN_SYSTEM]) * tick_ns;
    figures[FIGURE_CPU_NS] = figures[FIGURE_USER_NS] + figures[FIGURE_SYSTEM_NS];
    figures[FIGURE_MINOR_FAULTS] = field[STAT_MINOR] + field[STAT_CHILDREN_MINOR];
    figures[FIGURE_MAJOR_FAULTS] = field[STAT_MAJOR] + field[STAT_CHILDREN_MAJOR];
    figures[FIGURE_FAULTS] = figures[FIGURE_MINOR_FAULTS] + figures[FIGURE_MAJOR_FAULTS];
    return 0;
}

int proc_read_io(int descriptor, int64_t figures[FIGURE_COUNT])
{
    char text[512];
    int rc = read_text(descriptor, text, sizeof text);

    if (rc < 0)
        return rc;
    figures[FIGURE_READ_BYTES] = proc_field(text, "rchar:");
    figures[FIGURE_WRITTEN_BYTES] = proc_field(text, "wchar:");
    figures[FIGURE_STORAGE_READ_BYTES] = proc_field(text, "read_bytes:");
    figures[FIGURE_STORAGE_WRITTEN_BYTES] = proc_field(text, "write_bytes:");
    return 0;
}

int proc_read_peak_rss(int pid, int64_t *bytes)
{
    char text[STATUS_SIZE];
    int rc = proc_read_file((struct task){pid, 0}, "status", text, sizeof text);

    *bytes = rc < 0 ? 0 : proc_field(text, "VmHWM:") * 1024;
    return rc;
}

int proc_read_times(int descriptor, struct thread_look *look)
{
    char text[96], *at;
    int rc = read_text(descriptor, text, sizeof text);

    if (rc == 0) {
        look->run_ns = strtoll(text, &at, 10);
        look->wait_ns = strtoll(at, NULL, 10);
    }
    return rc;
}

int proc_look_at_thread(struct task task, bool with_status, struct thread_look *look)
{
    char text[STATUS_SIZE];
    int descriptor = proc_open(task, "schedstat"), rc = proc_read_times(descriptor, look);
    const char *state;

    look->time_ns = clock_now_ns();
    look->lacks_times = rc < 0;
    if (descriptor >= 0)
        close(descriptor);
    if (!with_status || (rc < 0 && rc != -ESRCH))
        return rc;
    if ((rc = proc_read_file(task, "status", text, sizeof text)) < 0)
        return rc;
    if (!(state = strstr(text, "\nState:\t")))
        return -EPROTO;
    state += strlen("\nState:\t");
    look->is_runnable = *state == 'R';
    look->is_dead = *state == 'Z' || *state == 'X';
    look->voluntary = proc_field(text, "voluntary_ctxt_switches:");
    look->involuntary = proc_field(text, "nonvoluntary_ctxt_switches:");
    return 0;
}

size_t proc_read_memory(struct task task, uint64_t address, void *to, size_t size)
{
    struct iovec here = {to, size}, there = {(void *)(uintptr_t)address, size};

    return (size_t)greater(process_vm_readv(task.tid, &here, 1, &there, 1, 0), 0);
}

static int64_t nanoseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

void figures_from_rusage(const struct rusage *usage, int64_t figures[FIGURE_COUNT])
{
    figures[FIGURE_USER_NS] = nanoseconds(usage->ru_utime);
    figures[FIGURE_SYSTEM_NS] = nanoseconds(usage->ru_stime);
    figures[FIGURE_CPU_NS] = figures[FIGURE_USER_NS] + figures[FIGURE_SYSTEM_NS];
    figures[FIGURE_MINOR_FAULTS] = usage->ru_minflt;
    figures[FIGURE_MAJOR_FAULTS] = usage->ru_majflt;
    figures[FIGURE_FAULTS] = usage->ru_minflt + usage->ru_majflt;
    figures[FIGURE_VOLUNTARY_SWITCHES] = usage->ru_nvcsw;
    figures[FIGURE_INVOLUNTARY_SWITCHES] = usage->ru_nivcsw;
    figures[FIGURE_SWITCHES] = usage->ru_nvcsw + usage->ru_nivcsw;
    figures[FIGURE_STORAGE_READ_BYTES] = (int64_t)usage->ru_inblock * BLOCK_BYTES;
    figures[FIGURE_STORAGE_WRITTEN_BYTES] = (int64_t)usage->ru_oublock * BLOCK_BYTES;
    figures[FIGURE_PEAK_RSS] = (int64_t)usage->ru_maxrss * 1024;
}

const char *proc_explain(int code)
{
    switch (-code) {
    case ESRCH:
    case ENOENT:
        return "the task ended before it was read, or /proc does not show it";
    case EACCES:
    case EPERM:
        return "/proc shows this only to the process's owner; run as that user, or as root";
    case EMFILE:
    case ENFILE:
        return "too few file descriptors to read /proc; raise the limit with ulimit -n";
    case ENOMEM:
        return "out of memory";
    default:
        return "/proc could not be read";
    }
}
