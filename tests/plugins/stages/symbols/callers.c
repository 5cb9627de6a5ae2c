/* Stacks of known shapes, each of which ends in `leaf` unless it says otherwise.
 *
 *   callers SHAPE MS    computes for that much CPU time
 */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define FRAME __attribute__((noinline)) static
#else
#define FRAME __attribute__((noipa)) static
#endif
/* After a call, it keeps the call from becoming a jump, and `memory` on the stack. */
#define KEEP(memory) __asm__ volatile("" : : "r"(memory) : "memory")

enum { ROUNDS = 10, STEPS = 100000 };

static long budget_ns;

static long clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

#define FOR_NS(ns)                                                                                 \
    for (long until = clock_ns(CLOCK_THREAD_CPUTIME_ID) + (ns);                                    \
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < until;)

FRAME void leaf(void)
{
    for (long i = 0; i < STEPS; i++)
        KEEP(i);
}

FRAME void spin(long ns)
{
    FOR_NS(ns)
    leaf();
}

#define WITH_FRAME(name, bytes, call)                                                              \
    FRAME void name(long ns)                                                                       \
    {                                                                                              \
        char frame[bytes];                                                                         \
                                                                                                   \
        memset(frame, 1, sizeof frame);                                                            \
        KEEP(frame);                                                                               \
        call(ns);                                                                                  \
        KEEP(frame);                                                                               \
    }

WITH_FRAME(wide, 20 << 10, spin)
WITH_FRAME(three_quarters, 8, wide)
WITH_FRAME(one_quarter, 8, wide)
WITH_FRAME(wider, 48 << 10, spin)
WITH_FRAME(widest, 200 << 10, spin)
WITH_FRAME(beyond, 8, widest)

/* Nothing ever touches the pages in its middle. */
FRAME void hollow(long ns)
{
    char frame[48 << 10];

    KEEP(frame);
    spin(ns);
    KEEP(frame);
}

FRAME void split(long ns)
{
    for (int round = 0; round < ROUNDS; round++) {
        three_quarters(ns / ROUNDS / 4 * 3);
        one_quarter(ns / ROUNDS / 4);
    }
}

FRAME void handler(int signal)
{
    spin(budget_ns);
    KEEP(signal);
}

FRAME void interrupted(long ns)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    KEEP(ns);
}

FRAME void *worker(void *argument)
{
    if (argument)
        prctl(PR_SET_NAME, "labourer");
    wide(budget_ns);
    KEEP(argument);
    return NULL;
}

FRAME void threaded(long ns)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, worker, &ns) == 0)
        pthread_join(thread, NULL);
}

FRAME void orphaned(long ns)
{
    pthread_t thread;

    KEEP(ns);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_exit(NULL);
}

/* Its size and alignment are known only as it runs. */
FRAME void aligned(long ns)
{
    _Alignas(256) char fixed[8];
    char varying[ns % 7 + 100];

    KEEP(fixed);
    KEEP(varying);
    spin(ns);
    KEEP(varying);
}

/* Ends in the vdso. */
FRAME void timing(long ns)
{
    FOR_NS(ns)
    for (int i = 0; i < 1000; i++)
        clock_ns(CLOCK_MONOTONIC);
}

/* Ends in the linkage table, or behind it. */
FRAME void linking(long ns)
{
    FOR_NS(ns)
    for (long i = 0; i < STEPS; i++)
        KEEP(labs(i));
}

__attribute__((always_inline)) static inline void innermost(void)
{
    for (long i = 0; i < STEPS; i++) /* the inlined loop */
        KEEP(i);
}

__attribute__((always_inline)) static inline void inner(void)
{
    innermost();
}

/* Ends in `innermost`. */
FRAME void inlining(long ns)
{
    FOR_NS(ns)
    inner();
}

/* Takes a kilobyte for each level, and computes at the last and at level `pause`. */
FRAME void descend(int level, int pause, long ns)
{
    char frame[1024];

    memset(frame, level, sizeof frame);
    KEEP(frame);
    if (level == pause || level == 0)
        spin(ns);
    if (level > 0)
        descend(level - 1, pause, ns);
    KEEP(frame);
}

FRAME void deepening(long ns)
{
    descend(80, 50, ns / 2);
    KEEP(ns);
}

/* The second caller's frames lie where the first one's did, but no copy ever reaches it. */
FRAME void shallow_caller(long ns)
{
    descend(30, -1, ns);
    KEEP(ns);
}

FRAME void deep_caller(long ns)
{
    descend(80, -1, ns);
    KEEP(ns);
}

FRAME void replaced(long ns)
{
    shallow_caller(ns / 2);
    deep_caller(ns / 2);
    KEEP(ns);
}

/* A function with a frame pointer that counts its argument down. */
#ifdef __aarch64__
static const uint32_t CODE[] = {0xa9bf7bfd, 0x910003fd, 0xf1000400,
                                0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#else
static const uint8_t CODE[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#endif

typedef void compiled_code(long steps);

static compiled_code *compile(void)
{
    char *code = mmap(NULL, sizeof CODE, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (code == MAP_FAILED)
        abort();
    memcpy(code, CODE, sizeof CODE);
    __builtin___clear_cache(code, code + sizeof CODE);
    return (compiled_code *)code;
}

FRAME void run_compiled(compiled_code *code, long ns)
{
    FOR_NS(ns)
    code(STEPS);
}

static FILE *create(const char *format)
{
    char path[64];
    FILE *file;

    snprintf(path, sizeof path, format, getpid());
    if (!(file = fopen(path, "w+")))
        abort();
    return file;
}

FRAME void unmapped(long ns)
{
    run_compiled(compile(), ns);
    KEEP(ns);
}

/* As the JVM does, it writes its map only at the end. */
FRAME void mapped(long ns)
{
    compiled_code *code = compile();
    FILE *map;

    run_compiled(code, ns);
    map = create("/tmp/perf-%d.map");
    fprintf(map, "%lx %zx made at run time\n", (unsigned long)code, sizeof CODE);
    fclose(map);
    printf("%d\n", getpid());
}

static void dump_code(FILE *dump, compiled_code *code, const char name[8])
{
    struct {
        uint32_t kind, size;
        int64_t time;
        int32_t pid, tid;
        compiled_code *address, *code_address;
        uint64_t code_size, index;
        char name[8];
    } load = {0,
              sizeof load + sizeof CODE,
              clock_ns(CLOCK_MONOTONIC),
              getpid(),
              getpid(),
              code,
              code,
              sizeof CODE,
              (uint64_t)name[0],
              ""};

    memcpy(load.name, name, sizeof load.name);
    fwrite(&load, sizeof load, 1, dump);
    fwrite(CODE, sizeof CODE, 1, dump);
}

/* One address holds two functions in turn. */
FRAME void dumped(long ns)
{
    const uint32_t header[10] = {0x4A695444, 1, sizeof header};
    compiled_code *code = compile();
    FILE *dump = create("jit-%d.dump");

    fwrite(header, sizeof header, 1, dump);
    if (mmap(NULL, sizeof header, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) ==
        MAP_FAILED)
        abort();
    dump_code(dump, code, "earlier");
    run_compiled(code, ns / 4 * 3);
    dump_code(dump, code, "later\0\0");
    run_compiled(code, ns / 4);
    fclose(dump);
}

/* Blocks until its input ends. */
FRAME void reading(long ns)
{
    char byte;

    KEEP(ns + read(STDIN_FILENO, &byte, 1));
}

WITH_FRAME(blocked, 3000, reading)

#define SHAPE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long ns);
    } shapes[] = {SHAPE(split),    SHAPE(wider),    SHAPE(beyond),    SHAPE(interrupted),
                  SHAPE(threaded), SHAPE(orphaned), SHAPE(aligned),   SHAPE(timing),
                  SHAPE(linking),  SHAPE(inlining), SHAPE(deepening), SHAPE(replaced),
                  SHAPE(unmapped), SHAPE(mapped),   SHAPE(dumped),    SHAPE(blocked),
                  SHAPE(hollow)};

    for (size_t i = 0; argc == 3 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[1], shapes[i].name) == 0) {
            budget_ns = strtol(argv[2], NULL, 10) * 1000000;
            shapes[i].run(budget_ns);
            return 0;
        }
    return 2;
}
