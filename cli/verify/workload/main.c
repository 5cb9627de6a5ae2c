/* The programs that `pmux verify` measures. Each does one thing a known number of times, or has one
 * cause of slowness for a number of milliseconds. */
#include "cli/verify/workload/loops.h"
#include "cli/verify/workload/protocol.h"
#include "lib/support/array.h"

#include <fcntl.h>
#include <pmux/pmux.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MILLISECOND = 1000000, SECOND = 1000000000, MEBIBYTE = 1 << 20 };

static void *map_memory(void *address, size_t size)
{
    void *memory = mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED || (address && memory != address))
        exit(WORKLOAD_NO_MEMORY);
    return memory;
}

static uint64_t cpu_time_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

/* ---- Exact amounts ---- */

static void count(uint64_t turns)
{
    loop_count(turns + 1);
}

static void fault(uint64_t faults)
{
    size_t size = (size_t)getpagesize();
    void *page = map_memory(NULL, size);

    while (faults--) {
        loop_store(page);
        madvise(page, size, MADV_DONTNEED);
    }
}

static void store(uint64_t stores)
{
    void *watched = map_memory((void *)WORKLOAD_WATCHED, sizeof(uint64_t));

    while (stores--)
        loop_store(watched);
}

static void write_bytes(uint64_t bytes)
{
    static const char block[1000];
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

    for (; bytes >= sizeof block; bytes -= sizeof block)
        if (write(null, block, sizeof block) != sizeof block)
            exit(EXIT_FAILURE);
    close(null);
}

static void compute(uint64_t ns)
{
    while (cpu_time_ns() < ns)
        loop_count(100000);
}

static void sleep_for(uint64_t ns)
{
    nanosleep(&(struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)}, NULL);
}

static void nap(uint64_t naps)
{
    while (naps--)
        sleep_for(MILLISECOND);
}

/* Slow on hardware, so that groups take many turns, and yet few instructions for an emulator. */
static void steady(uint64_t thousands)
{
    while (thousands--)
        loop_divide(1000);
}

static uint64_t read_call_count(void)
{
    static const char key[] = "syscr: ";
    FILE *file = fopen("/proc/self/io", "re");
    char line[64] = "";

    while (file && strncmp(line, key, strlen(key)) != 0 && fgets(line, sizeof line, file))
        ;
    if (!file || strncmp(line, key, strlen(key)) != 0)
        exit(WORKLOAD_NO_READ_COUNT);
    fclose(file);
    return strtoull(line + strlen(key), NULL, 10);
}

static void count_in_regions(uint64_t turns)
{
    enum { CALLS = 100 };
    uint64_t reads;

    pmux_begin("first");
    pmux_end("first");
    reads = read_call_count();
    for (int call = 0; call < CALLS; call++) {
        pmux_begin(WORKLOAD_REGION);
        count(turns / CALLS);
        pmux_end(WORKLOAD_REGION);
    }
    if (read_call_count() - reads >= CALLS)
        exit(WORKLOAD_NO_USER_READS);
}

/* ---- Causes ---- */

/* A step takes about a millisecond, so that reading the clock is a small part of the region. */
static void repeat_in_region(uint64_t ms, void (*step)(void *state), void *state)
{
    uint64_t end_ns;

    pmux_begin(WORKLOAD_REGION);
    end_ns = cpu_time_ns() + ms * MILLISECOND;
    do
        step(state);
    while (cpu_time_ns() < end_ns);
    pmux_end(WORKLOAD_REGION);
}

static void flow_step(void *state)
{
    (void)state;
    loop_flow(500000);
}

static void flow(uint64_t ms)
{
    repeat_in_region(ms, flow_step, NULL);
}

static void guess_step(void *state)
{
    *(uint64_t *)state = loop_guess(300000, *(uint64_t *)state);
}

static void guess(uint64_t ms)
{
    repeat_in_region(ms, guess_step, &(uint64_t){1});
}

static void divide_step(void *state)
{
    (void)state;
    loop_divide(30000);
}

static void divide(uint64_t ms)
{
    repeat_in_region(ms, divide_step, NULL);
}

/* Visits every line once before it repeats, in an order that no prefetcher follows. */
static size_t next_line(size_t line, size_t line_count)
{
    return (line * RANDOM_FACTOR + RANDOM_STEP) & (line_count - 1);
}

/* The C library does not know every last cache, so even the smallest size is above most. */
static size_t size_beyond_caches(void)
{
    const size_t largest = (size_t)1024 * MEBIBYTE;
    long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    size_t size = (size_t)256 * MEBIBYTE;

    while (size < largest && (long)size < 2 * cache)
        size *= 2;
    if (size / (size_t)getpagesize() > (size_t)sysconf(_SC_PHYS_PAGES) / 2)
        exit(WORKLOAD_NO_MEMORY);
    return size;
}

static void chase_step(void *state)
{
    *(void **)state = loop_chase(20000, *(void **)state);
}

static void chase(uint64_t ms)
{
    size_t size = size_beyond_caches(), line_count = size / LINE_BYTES;
    char *lines = map_memory(NULL, size);

    madvise(lines, size, MADV_HUGEPAGE);
    for (size_t line = 0; line < line_count; line++)
        *(void **)(lines + line * LINE_BYTES) = lines + next_line(line, line_count) * LINE_BYTES;
    repeat_in_region(ms, chase_step, &lines);
}

static void sprawl_step(void *code)
{
    ((void (*)(void))code)();
}

/* More jumps than a predictor holds, and more code than a level 2 cache does. */
static void sprawl(uint64_t ms)
{
    size_t size = (size_t)4 * MEBIBYTE, line_count = size / LINE_BYTES;
    unsigned char *code = map_memory(NULL, size);

    for (size_t line = 0; line < line_count; line++) {
        size_t next = next_line(line, line_count);

        loop_write_jump(code + line * LINE_BYTES, next ? code + next * LINE_BYTES : NULL);
    }
    __builtin___clear_cache((char *)code, (char *)code + size);
    if (mprotect(code, size, PROT_READ | PROT_EXEC) < 0)
        exit(WORKLOAD_NO_CODE);
    repeat_in_region(ms, sprawl_step, code);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(uint64_t amount);
    } workloads[] = {
        {"count", count},       {"fault", fault},     {"store", store},
        {"write", write_bytes}, {"compute", compute}, {"sleep", sleep_for},
        {"nap", nap},           {"steady", steady},   {"regions", count_in_regions},
        {"flow", flow},         {"guess", guess},     {"divide", divide},
        {"chase", chase},       {"sprawl", sprawl},
    };

    for (size_t i = 0; argc == 3 && i < COUNT_OF(workloads); i++)
        if (strcmp(argv[1], workloads[i].name) == 0) {
            workloads[i].run(strtoull(argv[2], NULL, 10));
            return 0;
        }
    fputs("This program is a part of `pmux verify`, which runs it.\n", stderr);
    return 2;
}
