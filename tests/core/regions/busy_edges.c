/*
 * Regions in a loop so hot that software events are read without a system call.
 *
 *   busy_edges mixed   among many calls of "still", others in which something happens. Prints the
 *                      read(2) calls in 1,000 edges, and the calls of each of those regions
 *   busy_edges prctl   switches its events off, and at once begins the long region "after"
 *   busy_edges fork    goes on in a child that was forked without handlers
 */
#include "lib/support/clock.h"
#include "tests/support/read_calls.h"

#include <fcntl.h>
#include <pmux/pmux.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BURST_PAGES = 300, ROUNDS = 200, STILL_CALLS = 200, SPIN_NS = 100000, NAP_US = 200 };

static char *memory;
static size_t page;
static int zeros;

static void rest(void)
{
}

static void touch_one(void)
{
    *(volatile char *)memory = 1;
}

static void touch_many(void)
{
    for (size_t i = 0; i < BURST_PAGES; i++)
        ((volatile char *)memory)[i * page] = 1;
}

static void let_the_kernel_touch(void)
{
    if (read(zeros, memory, 1) != 1)
        exit(1);
}

static void spin(void)
{
    for (uint64_t start_ns = clock_now_ns(); clock_now_ns() - start_ns < SPIN_NS;)
        continue;
}

static void nap(void)
{
    usleep(NAP_US);
}

static void touch_and_spin(void)
{
    touch_many();
    for (int i = 0; i < 20; i++)
        spin();
}

static void mark(const char *name, void (*work)(void))
{
    pmux_begin(name);
    work();
    pmux_end(name);
}

static void heat(void)
{
    madvise(memory, BURST_PAGES * page, MADV_DONTNEED);
    for (int i = 0; i < STILL_CALLS; i++)
        mark("still", rest);
}

static void mix(void)
{
    static const struct {
        const char *name;
        void (*work)(void);
    } kinds[] = {{"one", touch_one},
                 {"spin", spin},
                 {"nap", nap},
                 {"kernel", let_the_kernel_touch},
                 {"many", touch_many}};
    size_t count = sizeof kinds / sizeof *kinds;
    long edges = 0, before;

    /* The first call of each takes the faults of its code. */
    for (size_t i = 0; i < count; i++)
        mark("first", kinds[i].work);
    before = read_calls();
    for (size_t i = 0; i < ROUNDS * count; i++, edges += 2L * (STILL_CALLS + 1)) {
        heat();
        mark(kinds[i % count].name, kinds[i % count].work);
    }
    printf("%ld %d\n", (read_calls() - before) * 1000 / edges, ROUNDS);
}

static int go_on_in_a_child(void)
{
    int status = 1;
    pid_t child = _Fork();

    if (child == 0) {
        touch_one();
        heat();
        mark("one", touch_one);
        _exit(0);
    }
    return waitpid(child, &status, 0) != child || status != 0;
}

int main(int argc, char **argv)
{
    const char *mode = argc == 2 ? argv[1] : "";

    page = (size_t)getpagesize();
    memory =
        mmap(NULL, BURST_PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, BURST_PAGES * page, MADV_NOHUGEPAGE);
    zeros = open("/dev/zero", O_RDONLY);
    heat();
    if (strcmp(mode, "fork") == 0)
        return go_on_in_a_child();
    if (strcmp(mode, "prctl") == 0) {
        prctl(PR_TASK_PERF_EVENTS_DISABLE);
        mark("after", touch_and_spin);
        return 0;
    }
    if (strcmp(mode, "mixed") != 0)
        return 2;
    mix();
    return 0;
}
