/* Reads a blocked thread's system call and its arguments. Where those are hidden or say too little,
 * the kernel function that it sleeps in has to do. */
#include "backends/linux/elapsed/site.h"

#include "lib/support/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARGUMENT_COUNT = 6, PAGE_IS_SHARED_BIT = 61, FUTEX_LINE = 16, RETRY_NS = 10 * MILLISECOND };

enum call_kind {
    PLAIN,
    CLOCK_SLEEP,
    READS,
    WRITES,
    LOCKS_FILE,
    FUTEX,
    POLL,
    SELECT,
    EPOLL,
    SIGNAL
};

/* How a call gives its timeout. A timeval and a timespec differ only in their unit. */
enum timeout_form { NO_TIMEOUT, IN_MS, TIMEVAL, TIMESPEC };

static const struct call {
    long number;
    enum call_kind kind;
    enum wait_reason reason; /* of a plain call */
    enum timeout_form form;
    int timeout; /* which argument */
} calls[] = {
    {SYS_futex, .kind = FUTEX, .form = TIMESPEC, .timeout = 3},
    {SYS_read, .kind = READS},
    {SYS_readv, .kind = READS},
    {SYS_pread64, .kind = READS},
    {SYS_preadv, .kind = READS},
    {SYS_preadv2, .kind = READS},
    {SYS_recvfrom, .kind = READS},
    {SYS_recvmsg, .kind = READS},
    {SYS_recvmmsg, .kind = READS},
    {SYS_accept, .kind = READS},
    {SYS_accept4, .kind = READS},
    {SYS_getdents64, .kind = READS},
    {SYS_ioctl, .kind = READS},
    {SYS_write, .kind = WRITES},
    {SYS_writev, .kind = WRITES},
    {SYS_pwrite64, .kind = WRITES},
    {SYS_pwritev, .kind = WRITES},
    {SYS_pwritev2, .kind = WRITES},
    {SYS_sendto, .kind = WRITES},
    {SYS_sendmsg, .kind = WRITES},
    {SYS_sendmmsg, .kind = WRITES},
    {SYS_connect, .kind = WRITES},
    {SYS_fsync, .kind = WRITES},
    {SYS_fdatasync, .kind = WRITES},
    {SYS_syncfs, .kind = WRITES},
    {SYS_fallocate, .kind = WRITES},
    {SYS_ftruncate, .kind = WRITES},
    {SYS_flock, .kind = LOCKS_FILE},
    {SYS_fcntl, .kind = LOCKS_FILE},
    {SYS_nanosleep, .reason = WAIT_SLEEP, .form = TIMESPEC, .timeout = 0},
    {SYS_clock_nanosleep, .kind = CLOCK_SLEEP, .form = TIMESPEC, .timeout = 2},
    {SYS_wait4, .reason = WAIT_CHILD},
    {SYS_waitid, .reason = WAIT_CHILD},
    {SYS_semop, .reason = WAIT_LOCK},
    {SYS_semtimedop, .reason = WAIT_LOCK},
    {SYS_msgrcv, .reason = WAIT_PIPE},
    {SYS_msgsnd, .reason = WAIT_PIPE},
    {SYS_mq_timedreceive, .reason = WAIT_PIPE},
    {SYS_mq_timedsend, .reason = WAIT_PIPE},
    {SYS_sync, .reason = WAIT_DISK},
    {SYS_msync, .reason = WAIT_DISK},
    {SYS_io_getevents, .reason = WAIT_DISK},
    {SYS_ppoll, .kind = POLL, .form = TIMESPEC, .timeout = 2},
    {SYS_pselect6, .kind = SELECT, .form = TIMESPEC, .timeout = 4},
    {SYS_epoll_pwait, .kind = EPOLL, .form = IN_MS, .timeout = 3},
    {SYS_rt_sigsuspend, .kind = SIGNAL},
    {SYS_rt_sigtimedwait, .kind = SIGNAL, .form = TIMESPEC, .timeout = 2},
#ifdef SYS_epoll_pwait2
    {SYS_epoll_pwait2, .kind = EPOLL, .form = TIMESPEC, .timeout = 3},
#endif
#ifdef SYS_poll /* newer architectures have only the calls above */
    {SYS_poll, .kind = POLL, .form = IN_MS, .timeout = 2},
    {SYS_select, .kind = SELECT, .form = TIMEVAL, .timeout = 4},
    {SYS_epoll_wait, .kind = EPOLL, .form = IN_MS, .timeout = 3},
    {SYS_pause, .kind = SIGNAL},
    {SYS_vfork, .reason = WAIT_CHILD},
#endif
};

/* Parts of the names of kernel functions. The first that fits counts. */
static const struct channel {
    const char *part;
    enum wait_reason reason;
    bool is_internal;
} channels[] = {
    {"nanosleep", WAIT_SLEEP, false},
    {"timerfd", WAIT_SLEEP, false},
    {"do_wait_intr", WAIT_SLEEP, false},
    {"futex", WAIT_LOCK, true},
    {"do_wait", WAIT_CHILD, true},
    {"kernel_clone", WAIT_CHILD, true},
    {"vfork", WAIT_CHILD, true},
    {"sigsuspend", WAIT_CHILD, true},
    {"sigtimedwait", WAIT_OTHER, true},
    {"pause", WAIT_OTHER, true},
    {"rwsem", WAIT_LOCK, true},
    {"mmap", WAIT_LOCK, true},
    {"vma_start", WAIT_LOCK, true},
    {"locks_", WAIT_LOCK, false},
    {"setlk", WAIT_LOCK, false},
    {"semtimedop", WAIT_LOCK, false},
    {"pipe", WAIT_PIPE, false},
    {"wait_for_partner", WAIT_PIPE, false},
    {"sk_", WAIT_SOCKET, false},
    {"sock", WAIT_SOCKET, false},
    {"unix_", WAIT_SOCKET, false},
    {"inet_", WAIT_SOCKET, false},
    {"more_packets", WAIT_SOCKET, false},
    {"wait_woken", WAIT_SOCKET, false},
    {"dma_fence", WAIT_ACCELERATOR, false},
    {"drm_", WAIT_ACCELERATOR, false},
    {"kfd_", WAIT_ACCELERATOR, false},
    {"rcu", WAIT_OTHER, false},
    {"affine_move", WAIT_OTHER, false},
    {"stop_", WAIT_OTHER, false},
};

struct probe {
    struct inspector *inspector;
    struct task task;
    uint64_t arguments[ARGUMENT_COUNT];
    struct site *site;
};

static bool peek(const struct probe *probe, uint64_t address, void *to, size_t size)
{
    return address && proc_read_memory(probe->task, address, to, size) == size;
}

static void read_timeout(const struct probe *probe, const struct call *call)
{
    uint64_t argument = probe->arguments[call->timeout];
    struct timespec limit;

    if (call->form == IN_MS && (int)argument > 0)
        probe->site->timeout_ns = (uint64_t)(int)argument * MILLISECOND;
    if (call->form >= TIMEVAL && peek(probe, argument, &limit, sizeof limit) &&
        limit.tv_sec < INT64_MAX / SECOND)
        probe->site->timeout_ns =
            (uint64_t)limit.tv_sec * SECOND +
            (uint64_t)limit.tv_nsec * (call->form == TIMEVAL ? MICROSECOND : 1);
}

/* For a timeout that turns out to be a time of day, or of the monotonic clock. */
static void make_deadline(struct site *site, bool is_time_of_day)
{
    struct timespec date;

    site->deadline_ns = site->timeout_ns;
    site->timeout_ns = 0;
    if (site->deadline_ns && is_time_of_day && clock_gettime(CLOCK_REALTIME, &date) == 0)
        site->deadline_ns +=
            clock_now_ns() - ((uint64_t)date.tv_sec * SECOND + (uint64_t)date.tv_nsec);
}

/* If it cannot be told, it is not. */
static bool is_shared_memory(const struct probe *probe, uint64_t address)
{
    int pages = proc_open(probe->task, "pagemap");
    uint64_t entry = 0;

    if (pages < 0)
        return false;
    if (pread(pages, &entry, sizeof entry,
              (off_t)(address / (uint64_t)getpagesize() * sizeof entry)) < 0)
        entry = 0;
    close(pages);
    return entry >> PAGE_IS_SHARED_BIT & 1;
}

static bool is_contended(const struct probe *probe)
{
    const struct site *site = probe->site;
    uint64_t line = probe->arguments[0] / FUTEX_LINE;
    struct seen_futex *futex = &probe->inspector->futexes[line % FUTEX_MEMORY];

    if (site->timeout_ns ? site->timeout_ns > RETRY_NS
                         : !site->deadline_ns || site->deadline_ns > site->seen_ns + RETRY_NS)
        return false;
    if (futex->line != line || futex->first.pid != probe->task.pid)
        *futex = (struct seen_futex){.line = line, .first = probe->task};
    return futex->is_shared |= futex->first.tid != probe->task.tid;
}

static void inspect_futex(const struct probe *probe)
{
    struct site *site = probe->site;
    struct blocker *blocker = &site->blocker;
    int operation = (int)probe->arguments[1], command = operation & FUTEX_CMD_MASK;
    bool is_private = operation & FUTEX_PRIVATE_FLAG;

    blocker->is_internal = is_private || !is_shared_memory(probe, probe->arguments[0]);
    blocker->is_sleep_if_due = blocker->is_internal;
    /* The kernel tells of a thread's exit through a futex that is not private. */
    blocker->is_join = blocker->is_internal && !is_private;
    blocker->reason = blocker->is_join ? WAIT_CHILD : WAIT_LOCK;
    if (blocker->reason == WAIT_LOCK)
        snprintf(blocker->detail, DETAIL_SIZE, "futex 0x%" PRIx64, probe->arguments[0]);
    if (command != FUTEX_WAIT)
        make_deadline(site, operation & FUTEX_CLOCK_REALTIME || command == FUTEX_LOCK_PI);
    site->is_contended = is_contended(probe);
}

static struct blocker blocker_of_poll(const struct probe *probe)
{
    struct blocker best = blocker_of_empty_set();
    struct pollfd members[POLLED_LIMIT];
    size_t count = (size_t)lesser((uint32_t)probe->arguments[1], POLLED_LIMIT);

    if (!peek(probe, probe->arguments[0], members, count * sizeof *members))
        return best;
    for (size_t i = 0; i < count; i++)
        if (members[i].fd >= 0)
            blocker_offer(&best, probe->inspector, probe->task, members[i].fd,
                          !(members[i].events & POLLIN));
    return best;
}

static struct blocker blocker_of_select(const struct probe *probe)
{
    struct blocker best = blocker_of_empty_set();
    int end = (int)lesser((uint32_t)probe->arguments[0], FD_SETSIZE), budget = POLLED_LIMIT;

    for (int is_writing = 0; is_writing < 2; is_writing++) {
        fd_set members = {0};

        peek(probe, probe->arguments[1 + is_writing], &members, (size_t)(end + 7) / 8);
        for (int member = 0; member < end; member++)
            if (FD_ISSET(member, &members) && budget-- > 0)
                blocker_offer(&best, probe->inspector, probe->task, member, is_writing);
    }
    return best;
}

/* Shells and wrappers such as timeout wait for a child by waiting for its signal. */
static struct blocker blocker_of_signal(const struct probe *probe)
{
    struct blocker blocker = blocker_of_empty_set();
    char children[8];

    if (proc_read_file(probe->task, "children", children, sizeof children) == 0)
        blocker = (struct blocker){.reason = WAIT_CHILD, .is_internal = true};
    return blocker;
}

static void inspect_call(const struct probe *probe, const struct call *call)
{
    struct blocker *blocker = &probe->site->blocker;
    int descriptor = (int)probe->arguments[0];

    read_timeout(probe, call);
    switch (call->kind) {
    case PLAIN:
        blocker->reason = call->reason;
        blocker->is_internal = call->reason == WAIT_CHILD;
        break;
    case CLOCK_SLEEP:
        blocker->reason = WAIT_SLEEP;
        if (probe->arguments[1] & TIMER_ABSTIME)
            make_deadline(probe->site, (clockid_t)probe->arguments[0] == CLOCK_REALTIME);
        break;
    case READS:
    case WRITES:
        *blocker =
            blocker_of_descriptor(probe->inspector, probe->task, descriptor, call->kind == WRITES);
        break;
    case LOCKS_FILE:
        *blocker = blocker_of_descriptor(probe->inspector, probe->task, descriptor, false);
        blocker->reason = WAIT_LOCK;
        blocker->is_internal = false;
        break;
    case FUTEX:
        inspect_futex(probe);
        break;
    case POLL:
        *blocker = blocker_of_poll(probe);
        break;
    case SELECT:
        *blocker = blocker_of_select(probe);
        break;
    case EPOLL:
        *blocker = blocker_of_epoll(probe->inspector, probe->task, descriptor);
        break;
    case SIGNAL:
        *blocker = blocker_of_signal(probe);
        break;
    }
}

/* False if the thread is not blocked. */
static bool inspect_channel(const struct probe *probe)
{
    struct blocker *blocker = &probe->site->blocker;
    int64_t unused[FIGURE_COUNT];
    struct task_stat stat;
    char name[128];

    if (proc_read_file(probe->task, "wchan", name, sizeof name) < 0)
        name[0] = '\0';
    if (proc_read_stat(probe->task, &stat, unused) < 0 || stat.state == 'R' || stat.is_exiting)
        return false;
    if (stat.state == 'T' || stat.state == 't') {
        strcpy(blocker->detail, stat.state == 'T' ? "SIGCONT" : "its debugger");
        return true;
    }
    for (const struct channel *channel = channels; channel < channels + COUNT_OF(channels);
         channel++)
        if (strstr(name, channel->part)) {
            blocker->reason = channel->reason;
            blocker->is_internal = channel->is_internal;
            return true;
        }
    if (stat.state == 'D')
        blocker->reason = WAIT_DISK;
    else if (strcmp(name, "0") != 0)
        strcpy(blocker->detail, name);
    return true;
}

/* An open waits for a FIFO's other end, or for a file system. */
static void name_opened(const struct probe *probe)
{
    char *detail = probe->site->blocker.detail;

    detail[proc_read_memory(probe->task, probe->arguments[1], detail, DETAIL_SIZE - 1)] = '\0';
}

/* The file has "running", or "-1 SP PC" outside a system call, or "NUMBER ARGUMENTS... SP PC". */
static bool inspect(struct probe *probe)
{
    struct site *site = probe->site;
    char text[256], *at;
    long number;
    int rc;

    site->seen_ns = clock_now_ns();
    if ((rc = proc_read_file(probe->task, "syscall", text, sizeof text)) < 0) {
        if (!inspect_channel(probe))
            return false;
        probe->inspector->was_refused |= rc != -ESRCH;
        return true;
    }
    if (text[0] == 'r')
        return false;
    site->seen_ns = clock_now_ns();
    number = strtol(text, &at, 10);
    for (int i = 0; i < ARGUMENT_COUNT && number >= 0; i++)
        probe->arguments[i] = strtoull(at, &at, 16);
    site->sp = strtoull(at, &at, 16);
    site->pc = strtoull(at, &at, 16);
    /* A 32-bit program numbers its calls differently. */
    if (sizeof(long) > 4 && site->sp <= UINT32_MAX && site->pc <= UINT32_MAX) {
        site->sp = site->pc = 0;
        return inspect_channel(probe);
    }
    for (const struct call *call = calls; call < calls + COUNT_OF(calls); call++)
        if (call->number == number) {
            inspect_call(probe, call);
            return true;
        }
    if (!inspect_channel(probe))
        return false;
    if (number == SYS_openat)
        name_opened(probe);
    return true;
}

struct site *site_inspect(struct inspector *inspector, struct task task)
{
    struct site *site = malloc(sizeof *site);

    if (!site)
        return NULL;
    *site = (struct site){.references = 1, .blocker = {.reason = WAIT_OTHER}, .mappings = -1};
    if (inspect(&(struct probe){.inspector = inspector, .task = task, .site = site}))
        return site;
    free(site);
    return NULL;
}

struct site *site_hold(struct site *site)
{
    if (site)
        __atomic_add_fetch(&site->references, 1, __ATOMIC_RELAXED);
    return site;
}

void site_release(struct site *site)
{
    if (!site || __atomic_sub_fetch(&site->references, 1, __ATOMIC_ACQ_REL))
        return;
    free(site->stack);
    free(site);
}

void inspector_free(struct inspector *inspector)
{
    map_free(&inspector->pipes);
    free(inspector->is_held.items);
}
