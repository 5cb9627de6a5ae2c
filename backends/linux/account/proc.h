/* The files of /proc that describe live tasks. These calls return 0 or a negative errno, which is
 * -ESRCH for a task that is gone. */
#ifndef BACKENDS_LINUX_ACCOUNT_PROC_H
#define BACKENDS_LINUX_ACCOUNT_PROC_H

#include "backends/linux/account/account.h"
#include "lib/proc/tasks.h"

#include <sys/resource.h>

/* With tid 0, the whole process. */
struct task {
    int pid, tid;
};

struct task_stat {
    char state;
    bool is_exiting, ignores_children;
    int thread_count;
    uint64_t birth; /* tells two owners of one id apart */
    /* Of the children that it has waited for, and included in the figures. */
    int64_t children_cpu_ns, children_faults;
};

/* What the scheduler says of a thread. */
struct thread_look {
    uint64_t time_ns;
    int64_t run_ns, wait_ns, voluntary, involuntary;
    bool is_runnable, is_dead;
    bool lacks_times; /* this kernel has no schedstat */
};

#define NO_SCHEDULER_TIMES                                                                         \
    "a thread's schedstat cannot be read; that needs /proc, and CONFIG_SCHED_INFO"

/* Whether /proc numbers tasks as this process does. */
bool proc_is_ours(void);

enum { PROC_PATH_SIZE = 64 };

void proc_path(char path[PROC_PATH_SIZE], struct task task, const char *name);
/* As much as fits. An empty file gives -ESRCH too. */
int proc_read_file(struct task task, const char *name, char *text, size_t size);

/* A descriptor, for the calls below that take one. */
int proc_open(struct task task, const char *name);

/* Sets the figures of CPU time and faults. */
int proc_read_stat(struct task task, struct task_stat *stat, int64_t figures[FIGURE_COUNT]);
/* Sets the figures of I/O, from the file "io". */
int proc_read_io(int descriptor, int64_t figures[FIGURE_COUNT]);
int proc_read_peak_rss(int pid, int64_t *bytes);
/* Sets run_ns and wait_ns, from the file "schedstat". */
int proc_read_times(int descriptor, struct thread_look *look);
/* Without `with_status`, only the times. */
int proc_look_at_thread(struct task task, bool with_status, struct thread_look *look);
/* Returns how many bytes could be had. */
size_t proc_read_memory(struct task task, uint64_t address, void *to, size_t size);

/* Sets the figures that an rusage has. */
void figures_from_rusage(const struct rusage *usage, int64_t figures[FIGURE_COUNT]);

/* The number after `key` in a file of "key value" lines; 0 if there is none. */
int64_t proc_field(const char *text, const char *key);

int64_t proc_tick_ns(void);

/* The ticks that a hypervisor has taken from all CPUs; 0 if unknown. */
int64_t proc_stolen_ticks(void);

/* Why a figure is missing, after a call failed with `code`. */
const char *proc_explain(int code);

#endif
