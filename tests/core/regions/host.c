/*
 * A program that treats its guest, the region library, as real programs do. `host CASE` exits 0 if
 * it saw nothing that it would not have seen without pmux. A region called N faults N pages.
 */
#include <dirent.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <pmux/pmux.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#define CHECK(condition) ((condition) ? (void)0 : give_up(#condition))

enum { NOBODY = 65534, FILE_BYTES = 4096, MOST_NUMBERS = 256, THREADS = 256 };

static pthread_barrier_t barrier;

static void give_up(const char *what)
{
    fprintf(stderr, "not so: %s (%s)\n", what, strerror(errno));
    _exit(1);
}

__attribute__((no_sanitize("address", "thread"))) static void *region(void *name)
{
    size_t page = (size_t)getpagesize(), size = strtoul(name, NULL, 10) * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    pmux_begin(name);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    pmux_end(name);
    munmap(memory, size);
    return NULL;
}

static void in_thread(void *(*run)(void *), void *argument, size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    CHECK(!stack_size || pthread_attr_setstacksize(&attributes, stack_size) == 0);
    CHECK(pthread_create(&thread, &attributes, run, argument) == 0);
    pthread_join(thread, NULL);
}

static void expect_clean_exit(pid_t child)
{
    int status;

    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* The open descriptors past the standard three. */
static size_t list_numbers(int numbers[MOST_NUMBERS])
{
    DIR *folder = opendir("/proc/self/fd");
    const struct dirent *entry;
    size_t count = 0;

    CHECK(folder);
    while ((entry = readdir(folder)) && count < MOST_NUMBERS) {
        int number = (int)strtol(entry->d_name, NULL, 10);

        if (number > STDERR_FILENO && number != dirfd(folder))
            numbers[count++] = number;
    }
    closedir(folder);
    return count;
}

static void set_soft_limit(rlim_t wanted)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static int open_own_file(void)
{
    int file = open("own", O_RDWR | O_CREAT, 0666);

    CHECK(file >= 0 && ftruncate(file, FILE_BYTES) == 0);
    return file;
}

static void *outlive_descriptors(void *unused)
{
    region("10");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    region("40");
    return unused;
}

static void take_numbers(void)
{
    int numbers[MOST_NUMBERS], file;
    pthread_t thread;
    size_t count;
    pid_t child;

    pthread_barrier_init(&barrier, NULL, 2);
    pmux_begin("across");
    pthread_create(&thread, NULL, outlive_descriptors, NULL);
    pthread_barrier_wait(&barrier);
    CHECK((count = list_numbers(numbers)) > 0);
    closefrom(3);
    set_soft_limit(RLIM_INFINITY);
    file = open_own_file();
    for (size_t i = 0; i < count; i++)
        CHECK(dup2(file, numbers[i]) == numbers[i]);
    if ((child = fork()) == 0) {
        for (size_t i = 0; i < count; i++)
            CHECK(fcntl(numbers[i], F_GETFD) == 0);
        _exit(0);
    }
    expect_clean_exit(child);
    region("20");
    pmux_end("across");
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    pmux_write_report();
    for (size_t i = 0; i < count; i++)
        CHECK(fcntl(numbers[i], F_GETFD) == 0);
    CHECK(lseek(file, 0, SEEK_CUR) == 0);
}

static void *count_between_barriers(void *unused)
{
    pthread_barrier_wait(&barrier);
    region("30");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

/* Another thread's new events must not be taken for the ones that were closed. */
static void close_before_a_new_thread(void)
{
    pthread_t thread;

    pthread_barrier_init(&barrier, NULL, 2);
    region("10");
    pthread_create(&thread, NULL, count_between_barriers, NULL);
    closefrom(3);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    region("20");
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}

/* Each number in turn, with nothing else between the edges of a hot loop. */
static void replace_in_a_hot_loop(void)
{
    int numbers[MOST_NUMBERS], file = open_own_file();

    region("10");
    set_soft_limit(RLIM_INFINITY);
    for (int round = 0; round < 40; round++) {
        size_t count = list_numbers(numbers);
        int number = numbers[count - 1 - (size_t)round % 3];

        for (int i = 0; i < 20; i++) {
            pmux_begin("hot");
            if (i == 10)
                dup2(file, number);
            pmux_end("hot");
        }
        CHECK(lseek(number, 0, SEEK_CUR) == 0 && close(number) == 0);
    }
    region("20");
}

static void keep_low_numbers(void)
{
    int before = dup(0);

    close(before);
    close(0);
    region("10");
    CHECK(open("/dev/null", O_RDONLY) == 0 && dup(0) == before);
    region("20");
}

static void *count_with_all(void *unused)
{
    region("1");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void run_many_threads(void)
{
    pthread_t threads[THREADS];
    struct rlimit limit;

    set_soft_limit(512);
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, count_with_all, NULL) == 0);
    pthread_barrier_wait(&barrier);
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur == 512);
    for (int i = 0; i < 32; i++)
        CHECK(dup(0) >= 0);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void use_up_descriptors(void)
{
    region("10");
    region("20");
    set_soft_limit(64);
    while (dup(0) >= 0)
        continue;
}

static void replace_stderr(void)
{
    region("10");
    close(STDERR_FILENO);
    CHECK(open_own_file() == STDERR_FILENO);
}

static void *use_every_call(void *unused)
{
    double value;

    region("10");
    region("20");
    pmux_end("never begun");
    CHECK(pmux_read("10", "calls", &value) == 0 && value == 1);
    CHECK(pmux_write_report() == 0);
    exit(0);
    return unused;
}

static void use_the_least_stack(void)
{
    in_thread(use_every_call, NULL, (size_t)PTHREAD_STACK_MIN);
}

static void enter_jail(void)
{
    region("10");
    CHECK(chroot("jail") == 0 && chdir("/") == 0);
    region("20");
}

static void drop_privileges(void)
{
    region("10");
    CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    in_thread(region, "20", 0);
}

static void enter_jail_first(void)
{
    CHECK(chroot("jail") == 0 && chdir("/") == 0);
    region("10");
}

static void clear_environment(void)
{
    clearenv();
    region("10");
    region("20");
}

static void fork_without_handlers(void)
{
    pid_t child;

    region("10");
    if ((child = _Fork()) == 0) {
        region("20");
        _exit(0);
    }
    expect_clean_exit(child);
}

static void *count_while_cancelled(void *has_finished)
{
    pthread_cancel(pthread_self());
    region("10");
    region("20");
    *(bool *)has_finished = true;
    return NULL;
}

static void cancel_a_thread(void)
{
    bool has_finished = false;

    in_thread(count_while_cancelled, &has_finished, 0);
    CHECK(has_finished);
}

static void leave(int signal)
{
    (void)signal;
    exit(0); // NOLINT(bugprone-signal-handler): programs do
}

/* New names keep the thread inside the library nearly all the time. */
static void exit_in_a_handler(void)
{
    char name[32];

    region("10");
    region("20");
    signal(SIGALRM, leave);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500}, NULL);
    for (int i = 0;; i++) {
        snprintf(name, sizeof name, "n%d", i % 1000);
        pmux_begin(name);
        pmux_end(name);
    }
}

static void write_to_a_closed_pipe(void)
{
    int ends[2];

    signal(SIGPIPE, SIG_DFL);
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    region("10");
}

static void keep_own_conventions(void)
{
    sigset_t before = {0}, after = {0};
    double value;

    setlocale(LC_ALL, "");
    sigaddset(&before, SIGTERM);
    sigprocmask(SIG_SETMASK, &before, NULL);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    fesetround(FE_UPWARD);
    region("10");
    region("20");
    feclearexcept(FE_ALL_EXCEPT);
    pmux_read("10", "calls", &value);
    CHECK(pmux_write_report() == 0);
    sigprocmask(SIG_SETMASK, NULL, &after);
    CHECK(!fetestexcept(FE_ALL_EXCEPT) && fegetround() == FE_UPWARD);
    CHECK(sigismember(&after, SIGTERM) && !sigismember(&after, SIGINT));
    CHECK(uselocale(NULL) == LC_GLOBAL_LOCALE);
}

static void switch_events_off(void)
{
    region("10");
    CHECK(prctl(PR_TASK_PERF_EVENTS_DISABLE) == 0);
    region("30");
    region("20");
}

static void switch_events_off_and_on(void)
{
    region("10");
    CHECK(prctl(PR_TASK_PERF_EVENTS_DISABLE) == 0 && prctl(PR_TASK_PERF_EVENTS_ENABLE) == 0);
    region("20");
}

static void print_wide_characters(void)
{
    CHECK(fwprintf(stderr, L"wide\n") > 0);
    region("10");
}

static void use_half_the_address_space(void)
{
    struct rlimit limit;

    region("10");
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(mmap(NULL, limit.rlim_cur / 2, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
          MAP_FAILED);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"numbers", take_numbers},
                 {"new-thread", close_before_a_new_thread},
                 {"hot-loop", replace_in_a_hot_loop},
                 {"low-numbers", keep_low_numbers},
                 {"threads", run_many_threads},
                 {"no-descriptors", use_up_descriptors},
                 {"stderr", replace_stderr},
                 {"stack", use_the_least_stack},
                 {"chroot", enter_jail},
                 {"chroot-first", enter_jail_first},
                 {"setuid", drop_privileges},
                 {"clearenv", clear_environment},
                 {"raw-fork", fork_without_handlers},
                 {"cancel", cancel_a_thread},
                 {"handler", exit_in_a_handler},
                 {"pipe", write_to_a_closed_pipe},
                 {"prctl", switch_events_off},
                 {"prctl-on", switch_events_off_and_on},
                 {"wide", print_wide_characters},
                 {"address-space", use_half_the_address_space},
                 {"conventions", keep_own_conventions}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases && argc == 2; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
