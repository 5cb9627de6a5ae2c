/* Programs with one cause of their elapsed time each, in a function named for it.
 *
 *     planted [crowded] CAUSE MS [ARGUMENT]
 *
 * With `crowded`, eight idle workers and a 5 ms timer thread run beside it. A cause that needs
 * something outside asks for it with a byte on standard output. causes.py is that other side. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Neither inlined, nor merged with its like, nor left by a tail call. */
#define NAMED __attribute__((noinline, noipa, optimize("no-optimize-sibling-calls")))

enum { WORKER_COUNT = 8, ROUND_MS = 50, BLOCK_BYTES = 1 << 20, CALL_BYTES = 1 << 13 };

static const char *argument;
static char block[BLOCK_BYTES] __attribute__((aligned(4096)));
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, idle_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        _exit(99);
    }
}

static long now_ms(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define FOR_MS(clock, ms) for (long end = now_ms(clock) + (ms); now_ms(clock) < end;)

NAMED void compute(long ms)
{
    FOR_MS(CLOCK_THREAD_CPUTIME_ID, ms)
    for (volatile int i = 0; i < 300000; i++)
        continue;
}

NAMED void call_kernel(long ms)
{
    int zero = open("/dev/zero", O_RDONLY);

    FOR_MS(CLOCK_THREAD_CPUTIME_ID, ms)
    for (int i = 0; i < 256; i++)
        require(read(zero, block, CALL_BYTES) > 0, "read");
}

NAMED void fault_pages(long ms)
{
    char *memory =
        mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    FOR_MS(CLOCK_THREAD_CPUTIME_ID, ms)
    {
        for (int at = 0; at < BLOCK_BYTES; at += 4096)
            ((volatile char *)memory)[at] = 1;
        madvise(memory, BLOCK_BYTES, MADV_DONTNEED);
    }
}

NAMED void starve(long ms)
{
    FOR_MS(CLOCK_MONOTONIC, ms)
    for (volatile int i = 0; i < 300000; i++)
        continue;
}

NAMED void take_naps(long ms)
{
    for (long i = 0; i < ms / 20; i++)
        usleep(20000);
}

NAMED void sync_file(long ms)
{
    int file = open(argument, O_WRONLY | O_CREAT | O_DIRECT, 0666);

    require(file >= 0, argument);
    FOR_MS(CLOCK_MONOTONIC, ms)
    require(pwrite(file, block, sizeof block, 0) > 0 && fdatasync(file) == 0, argument);
}

NAMED void ask_server(long ms)
{
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port = htons(strtol(argument, NULL, 10)),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int peer = socket(AF_INET, SOCK_STREAM, 0);

    require(connect(peer, (struct sockaddr *)&server, sizeof server) == 0, "connect");
    for (long i = 0; i < ms / ROUND_MS; i++)
        require(send(peer, "", 1, 0) == 1 && recv(peer, block, 1, 0) == 1, "recv");
}

NAMED void read_pipe(long ms)
{
    for (long i = 0; i < ms / ROUND_MS; i++)
        require(write(STDOUT_FILENO, "", 1) == 1 && read(STDIN_FILENO, block, 1) == 1, "read");
}

NAMED void lock_file(long ms)
{
    int file = open(argument, O_RDONLY);

    (void)ms;
    require(write(STDOUT_FILENO, "", 1) == 1 && flock(file, LOCK_EX) == 0, argument);
}

NAMED void *take_turns(void *ms)
{
    for (long i = 0; i < (long)ms / 5; i++) {
        pthread_mutex_lock(&mutex);
        compute(5);
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

/* One of eight threads works, and the rest wait for its lock. */
static void contend(long ms)
{
    pthread_t threads[WORKER_COUNT];

    for (int i = 0; i < WORKER_COUNT; i++)
        require(pthread_create(&threads[i], NULL, take_turns, (void *)(ms / WORKER_COUNT)) == 0,
                "thread");
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_join(threads[i], NULL);
}

NAMED void nap_long(void)
{
    usleep(30000);
}

NAMED void nap_short(void)
{
    usleep(10000);
}

/* Three quarters of the time go to one function, and a quarter to the other. */
static void nap_twice(long ms)
{
    for (long i = 0; i < ms / 40; i++) {
        nap_long();
        nap_short();
    }
}

NAMED void *exit_slowly(void *descriptor)
{
    char byte;

    require(read(*(int *)descriptor, &byte, 1) == 0, "read");
    compute(10);
    return NULL;
}

/* A worker is idle until the first thread leaves, and then takes long to exit. */
static void leave_first(long ms)
{
    static int ends[2];
    pthread_t thread;

    require(pipe(ends) == 0 && pthread_create(&thread, NULL, exit_slowly, ends) == 0, "thread");
    nap_twice(ms);
    close(ends[1]);
    syscall(SYS_exit, 0);
}

/* Idle workers wait in several ways. */
NAMED void *stay_idle(void *number)
{
    int ends[2];

    if ((long)number % 4 == 1 && pipe(ends) == 0)
        require(read(ends[0], block, 1) == 1, "read");
    if ((long)number % 4 == 2)
        poll(&(struct pollfd){.fd = socket(AF_INET, SOCK_DGRAM, 0), .events = POLLIN}, 1, -1);
    pthread_mutex_lock(&idle_mutex);
    for (;;)
        pthread_cond_wait(&never, &idle_mutex);
    return NULL;
}

NAMED void *keep_time(void *unused)
{
    for (;;)
        usleep(5000);
    return unused;
}

static void start_crowd(void)
{
    pthread_t thread;

    for (long i = 0; i < WORKER_COUNT; i++)
        require(pthread_create(&thread, NULL, stay_idle, (void *)i) == 0, "thread");
    require(pthread_create(&thread, NULL, keep_time, NULL) == 0, "thread");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*function)(long ms);
    } causes[] = {
        {"user", compute},       {"calls", call_kernel}, {"faults", fault_pages},
        {"starved", starve},     {"sleep", take_naps},   {"disk", sync_file},
        {"socket", ask_server},  {"pipe", read_pipe},    {"lock", lock_file},
        {"contention", contend}, {"naps", nap_twice},    {"leave", leave_first},
    };

    if (argc > 1 && strcmp(argv[1], "crowded") == 0) {
        start_crowd();
        argc--;
        argv++;
    }
    for (size_t i = 0; argc > 2 && i < sizeof causes / sizeof *causes; i++)
        if (strcmp(argv[1], causes[i].name) == 0) {
            argument = argv[3];
            causes[i].function(strtol(argv[2], NULL, 10));
            return 0;
        }
    fputs("usage: planted [crowded] CAUSE MS [ARGUMENT]\n", stderr);
    return 2;
}
