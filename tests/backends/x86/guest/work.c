/* work spin MS        runs for MS of CPU time: 3/4 in first(), and 1/4 in second()
 * work regions MS     the same, as the regions "first" and "second", and then MS outside them
 * work pairs          prints how many read(2) calls 1,000 regions take
 * work threads N      marks a region on N threads that all live at once, and then opens a file
 * work hold N CMD...  runs CMD while it has N pinned events on each CPU */
#include "tests/support/read_calls.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <pmux/pmux.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { THREAD_LIMIT = 256 };

static pthread_barrier_t barrier;

static double cpu_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline __attribute__((always_inline)) void spin(double ms)
{
    for (double end = cpu_ms() + ms; cpu_ms() < end;)
        for (int i = 0; i < 50000; i++)
            __asm__ volatile("");
}

static __attribute__((noipa)) void first(double ms)
{
    spin(0.75 * ms);
}

static __attribute__((noipa)) void second(double ms)
{
    spin(0.25 * ms);
}

static int mark_regions(double ms)
{
    int failed = pmux_begin("first");

    first(ms);
    failed |= pmux_end("first") | pmux_begin("second");
    second(ms);
    failed |= pmux_end("second");
    spin(ms);
    return failed != 0;
}

static int count_reads(void)
{
    int failed = pmux_begin("pair") | pmux_end("pair");
    long before = read_calls();

    for (int i = 0; i < 1000; i++)
        failed |= pmux_begin("pair") | pmux_end("pair");
    printf("%ld\n", read_calls() - before);
    return failed != 0;
}

static void *mark_one(void *unused)
{
    pmux_begin("each");
    pmux_end("each");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static int run_threads(unsigned count)
{
    pthread_t threads[THREAD_LIMIT];
    int file;

    if (count > THREAD_LIMIT || pthread_barrier_init(&barrier, NULL, count + 1))
        return 2;
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, mark_one, NULL))
            return 1;
    pthread_barrier_wait(&barrier);
    file = open("/dev/null", O_RDONLY);
    pthread_barrier_wait(&barrier);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return file < 0;
}

static int hold(long count, char **command)
{
    struct perf_event_attr attr = {
        .size = sizeof attr, .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS, .pinned = 1};

    for (long i = 0; i < 2 * count; i++)
        if (syscall(SYS_perf_event_open, &attr, -1, i % 2, -1, 0) < 0)
            return 1;
    execvp(command[0], command);
    return 1;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    if (strcmp(mode, "spin") == 0) {
        first((double)number);
        second((double)number);
        return 0;
    }
    if (strcmp(mode, "regions") == 0)
        return mark_regions((double)number);
    if (strcmp(mode, "pairs") == 0)
        return count_reads();
    if (strcmp(mode, "threads") == 0)
        return run_threads((unsigned)number);
    return strcmp(mode, "hold") == 0 && argc > 3 ? hold(number, argv + 3) : 2;
}
