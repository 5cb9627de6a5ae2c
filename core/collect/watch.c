#include "core/collect/watch.h"

#include "lib/support/clock.h"

#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Kernels before 5.3 have no descriptor for a process, which is then looked for this often. */
static const uint64_t LOOK_NS = 20000000;
enum { WITHOUT_DESCRIPTOR = -1, ENDED = -2 };

/* These ask a program to end. One that was ignored when pmux started, as under nohup, does not. */
static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
/* These mean what the command makes of them, and so do the real-time signals. */
static const int messages[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGIO,
                               SIGPWR,  SIGXCPU, SIGABRT, SIGSTKFLT, SIGWINCH};

/* As it was before the first watch, which leaves the messages blocked. */
static sigset_t first_mask;
static bool has_first_mask;

static void add_messages(sigset_t *set)
{
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        sigaddset(set, messages[i]);
    for (int signal = SIGRTMIN; signal <= SIGRTMAX; signal++)
        sigaddset(set, signal);
}

static bool is_stopping(int signal)
{
    for (size_t i = 0; i < COUNT_OF(stopping); i++)
        if (stopping[i] == signal)
            return true;
    return false;
}

static bool is_ignored(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) < 0 || action.sa_handler == SIG_IGN;
}

static void take_over(struct watch *watch, sigset_t *taken)
{
    sigemptyset(&watch->received);
    sigemptyset(taken);
    sigaddset(taken, SIGCHLD);
    add_messages(taken);
    for (size_t i = 0; i < COUNT_OF(stopping); i++)
        if (!is_ignored(stopping[i]))
            sigaddset(taken, stopping[i]);
    pthread_sigmask(SIG_BLOCK, taken, has_first_mask ? NULL : &first_mask);
    has_first_mask = true;
    /* Where SIGCHLD is ignored, the kernel reaps the command before it can be read. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &watch->on_child);
    if (getrlimit(RLIMIT_NOFILE, &watch->files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){watch->files.rlim_max, watch->files.rlim_max});
}

static bool is_gone(pid_t pid)
{
    return kill(pid, 0) < 0 && errno == ESRCH;
}

int watch_open(struct watch *watch, const struct collect_options *options, struct pmux_error *error)
{
    struct pollfd entry = {.events = POLLIN};

    *watch = (struct watch){.pids = options->pids.items, .has_command = options->command.count};
    take_over(watch, &watch->taken);
    if (!options->pids.count)
        return 0;
    if (!ARRAY_RESERVE(watch->descriptors, options->pids.count + 1))
        return fail_memory(error);
    if ((entry.fd = signalfd(-1, &watch->taken, SFD_CLOEXEC | SFD_NONBLOCK)) < 0)
        return fail_errno(error, "cannot wait for signals");
    watch->descriptors.items[watch->descriptors.count++] = entry;
    FOR_EACH (pid, options->pids) {
        if (is_gone(*pid))
            return fail(error, -ESRCH, "there is no process %d", *pid);
        if (options->command.count)
            continue;
        entry.fd = (int)syscall(SYS_pidfd_open, *pid, 0);
        watch->descriptors.items[watch->descriptors.count++] = entry;
    }
    return 0;
}

void watch_restore_settings(const struct watch *watch)
{
    if (watch->files.rlim_max)
        setrlimit(RLIMIT_NOFILE, &watch->files);
    sigaction(SIGCHLD, &watch->on_child, NULL);
}

void watch_restore_mask(void)
{
    pthread_sigmask(SIG_SETMASK, &first_mask, NULL);
}

static void pass_on(const siginfo_t *signal, pid_t child)
{
    int number = signal->si_signo;

    /* A terminal has already sent its signal to the command. */
    if (signal->si_code == SI_KERNEL &&
        (number == SIGINT || number == SIGQUIT || number == SIGWINCH))
        return;
    if (signal->si_code == SI_QUEUE)
        sigqueue(child, number, signal->si_value);
    else
        kill(child, number);
}

/* With no command to take a message, one that would have killed pmux ends the measurement. */
static bool ends_measurement(const struct watch *watch, int signal)
{
    return is_stopping(signal) ||
           (!watch->has_command && signal != SIGWINCH && !is_ignored(signal));
}

static const struct timespec AT_ONCE;

/* Waits up to `patience`, or without a limit for NULL, for the first. False if none came. */
static bool take_signals(struct watch *watch, pid_t child, const struct timespec *patience)
{
    siginfo_t signal;
    bool any = false;

    for (; sigtimedwait(&watch->taken, &signal, any ? &AT_ONCE : patience) > 0; any = true) {
        if (signal.si_signo == SIGCHLD)
            continue;
        sigaddset(&watch->received, signal.si_signo);
        if (ends_measurement(watch, signal.si_signo))
            watch->signal = signal.si_signo;
        if (child)
            pass_on(&signal, child);
    }
    return any;
}

bool watch_is_interrupted(struct watch *watch)
{
    take_signals(watch, 0, &AT_ONCE);
    return watch->signal;
}

bool watch_has_received(struct watch *watch, int signal)
{
    take_signals(watch, 0, &AT_ONCE);
    return signal && sigismember(&watch->received, signal) == 1;
}

void watch_close(struct watch *watch)
{
    sigset_t mask = first_mask;

    take_signals(watch, 0, &AT_ONCE);
    FOR_EACH (entry, watch->descriptors)
        if (entry->fd >= 0)
            close(entry->fd);
    free(watch->descriptors.items);
    add_messages(&mask);
    watch_restore_settings(watch);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static bool has_child_ended(pid_t child)
{
    siginfo_t end = {0};

    return waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) < 0 || end.si_pid;
}

static bool have_processes_ended(struct watch *watch)
{
    bool all = watch->descriptors.count > 1;

    for (size_t i = 1; i < watch->descriptors.count; i++) {
        struct pollfd *entry = &watch->descriptors.items[i];

        if (entry->fd >= 0 && entry->revents)
            close(entry->fd);
        if (entry->revents || (entry->fd == WITHOUT_DESCRIPTOR && is_gone(watch->pids[i - 1])))
            entry->fd = ENDED;
        all &= entry->fd == ENDED;
    }
    return all;
}

/* UINT64_MAX stands for no limit. */
static uint64_t time_to_sleep(const struct watch *watch, uint64_t deadline_ns)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t left_ns = !deadline_ns ? UINT64_MAX : deadline_ns > now_ns ? deadline_ns - now_ns : 0;

    FOR_EACH (entry, watch->descriptors)
        if (entry->fd == WITHOUT_DESCRIPTOR && left_ns > LOOK_NS)
            return LOOK_NS;
    return left_ns;
}

int watch_wait(struct watch *watch, pid_t child, uint64_t deadline_ns, struct pmux_error *error)
{
    do {
        uint64_t left_ns = time_to_sleep(watch, deadline_ns);
        struct timespec left = {(time_t)(left_ns / 1000000000), (long)(left_ns % 1000000000)};
        const struct timespec *patience = left_ns == UINT64_MAX ? NULL : &left;
        bool polls = watch->descriptors.count, is_signalled;

        if (polls &&
            ppoll(watch->descriptors.items, watch->descriptors.count, patience, NULL) < 0 &&
            errno != EINTR)
            return fail_errno(error, "cannot wait for the target");
        is_signalled = take_signals(watch, child, polls ? &AT_ONCE : patience);
        if (child ? is_signalled && has_child_ended(child)
                  : watch->signal || have_processes_ended(watch))
            return 1;
    } while (!deadline_ns || clock_now_ns() < deadline_ns);
    return 0;
}
