/*
 * The cost of a begin/end pair beside its floor and PAPI's, in interleaved batches.
 *
 *   pair active      with PMUX_EVENTS and PAPI_EVENTS naming the floor's three events
 *   pair inactive
 *   pair memory      with PMUX_EVENTS
 */
#include "lib/support/clock.h"

#include <linux/perf_event.h>
#include <papi.h>
#include <pmux/pmux.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BATCHES = 201, PAIRS = 200, EVENTS = 3, MOST_WAYS = 6, WAIT_NS = 3000 };

typedef int pair_maker(void);

static int leader = -1;
static const struct pmux_handle *handle;

static void open_floor(void)
{
    static const int events[EVENTS] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
                                       PERF_COUNT_SW_PAGE_FAULTS_MIN};

    for (int i = 0; i < EVENTS; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = (uint64_t)events[i],
                                       .read_format = PERF_FORMAT_GROUP,
                                       .exclude_kernel = 1};
        int descriptor = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);

        leader = i ? leader : descriptor;
    }
}

static int read_once(void)
{
    uint64_t values[1 + EVENTS];

    return read(leader, values, sizeof values) != sizeof values;
}

static int read_twice(void)
{
    int failed = read_once();

    return read_once() || failed;
}

static int tell_time_twice(void)
{
    uint64_t first = clock_now_ns();

    return clock_now_ns() < first;
}

static int mark_by_name(void)
{
    return pmux_begin("solve") || pmux_end("solve");
}

static int wait_a_little(void)
{
    for (uint64_t start = clock_now_ns(); clock_now_ns() - start < WAIT_NS;)
        continue;
    return 0;
}

static int mark_with_waits(void)
{
    return pmux_begin("solve") || wait_a_little() || pmux_end("solve") || wait_a_little();
}

static int take_a_fault(void)
{
    static char *page;

    if (!page)
        page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)page = 1;
    return madvise(page, 1, MADV_DONTNEED);
}

static int mark_with_faults(void)
{
    return pmux_begin("solve") || take_a_fault() || pmux_end("solve") || take_a_fault();
}

static int read_with_faults(void)
{
    return read_once() || take_a_fault() || read_once() || take_a_fault();
}

static int mark_by_handle(void)
{
    return pmux_begin_handle(handle) || pmux_end_handle(handle);
}

static int mark_with_papi(void)
{
    return PAPI_hl_region_begin("solve") != PAPI_OK || PAPI_hl_region_end("solve") != PAPI_OK;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

/* The median nanoseconds of a pair in each way; 0 for one that fails. */
static void time_pairs(pair_maker *const *ways, size_t count, double *medians)
{
    static double times[MOST_WAYS][BATCHES];
    int failed[MOST_WAYS] = {0};

    for (size_t batch = 0; batch < BATCHES; batch++) {
        for (size_t way = 0; way < count; way++) {
            uint64_t start = clock_now_ns();

            for (int i = 0; i < PAIRS && !failed[way]; i++)
                failed[way] = ways[way]();
            times[way][batch] = (double)(clock_now_ns() - start) / PAIRS;
        }
    }
    for (size_t way = 0; way < count; way++) {
        qsort(times[way], BATCHES, sizeof **times, ascending);
        medians[way] = failed[way] ? 0 : times[way][BATCHES / 2];
    }
}

static void print_ratio(const char *what, double ours, double theirs, const char *target)
{
    if (ours > 0 && theirs > 0)
        printf("%-44s %5.2f  (%.0f / %.0f ns; target %s)\n", what, ours / theirs, ours, theirs,
               target);
    else
        printf("%-44s not measured: one of them fails here\n", what);
}

static long resident_kib(void)
{
    char text[128] = "", *after_size;
    FILE *file = fopen("/proc/self/statm", "r");

    if (!file || !fgets(text, sizeof text, file))
        exit(1);
    fclose(file);
    strtol(text, &after_size, 10);
    return strtol(after_size, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static int compare_memory(void)
{
    long few = 0;

    for (long pairs = 1; pairs <= 10 * 1000 * 1000; pairs++) {
        if (mark_by_name())
            return 1;
        if (pairs <= 10)
            few = resident_kib();
    }
    printf("%-44s %5.2f  (%ld KiB after ten; target 1.00)\n", "memory of ten million pairs / ten",
           (double)resident_kib() / (double)few, few);
    return 0;
}

int main(int argc, char **argv)
{
    const char *mode = argc == 2 ? argv[1] : "";
    double ns[MOST_WAYS];

    handle = pmux_register("solve");
    if (strcmp(mode, "active") == 0) {
        open_floor();
        time_pairs((pair_maker *[]){mark_by_name, mark_by_handle, read_twice, mark_with_papi,
                                    mark_with_waits, wait_a_little},
                   MOST_WAYS, ns);
        print_ratio("pair / two grouped reads", ns[0], ns[2], "1.20");
        print_ratio("pair by handle / two grouped reads", ns[1], ns[2], "1.20");
        print_ratio("pair / PAPI's high-level pair", ns[0], ns[3], "0.75");
        print_ratio("pair with work between / two grouped reads", ns[4] - 2 * ns[5], ns[2], "1.20");
        time_pairs((pair_maker *[]){mark_with_faults, read_with_faults, take_a_fault}, 3, ns);
        print_ratio("pair with faults between / reads with them", ns[0] - 2 * ns[2],
                    ns[1] - 2 * ns[2], "1.20");
    } else if (strcmp(mode, "inactive") == 0) {
        time_pairs((pair_maker *[]){mark_by_name, tell_time_twice}, 2, ns);
        print_ratio("inactive pair / two clock_gettime calls", ns[0], ns[1], "0.25");
    } else {
        return strcmp(mode, "memory") == 0 ? compare_memory() : 2;
    }
    return 0;
}
