/* A program whose counts are known. Its arguments are steps, done in order:
 *
 *   touch N      faults in N pages           hit N        writes watched[i] (i + 1) * N times
 *   spin MS      uses CPU time in user mode  syscalls MS  uses CPU time in the kernel
 *   nap MS       sleeps                      naps N       sleeps N times, briefly
 *   getppid N    makes N system calls        copy N       reads and writes N bytes
 *   pin I        keeps to its Ith CPU        await FILE   sleeps until FILE exists
 *   mark FILE    creates FILE                address I    prints that of watched[I]
 *   yields N     gives up the CPU N times
 *   waited       prints the nanoseconds for which the thread has waited for a CPU
 *
 * These hand all the remaining steps on:
 *
 *   threads N, forks N   to N at once        serial N     to N children, one after another
 *   exec 0               to a new image      orphan 0     to a child that nobody waits for
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile long watched[8];
static char block[1 << 16];

static void *do_steps(void *words);

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        _exit(99);
    }
}

static long cpu_ms(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static void touch(long count)
{
    size_t page = (size_t)getpagesize(), size = (size_t)(count + 1) * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require(memory != MAP_FAILED, "mmap");
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (long i = 0; i < count; i++)
        ((volatile char *)memory)[(size_t)i * page] = 1;
}

static void hit(long count)
{
    for (long i = 0; i < 8; i++)
        for (long j = 0; j < (i + 1) * count; j++)
            watched[i] = j;
}

static void spin(long ms)
{
    for (long end = cpu_ms() + ms; cpu_ms() < end;)
        for (volatile int i = 0; i < 200000; i++)
            continue;
}

static void copy(long bytes)
{
    int zero = open("/dev/zero", O_RDWR);

    for (long size; (size = bytes < (long)sizeof block ? bytes : (long)sizeof block); bytes -= size)
        require(read(zero, block, size) == size && write(zero, block, size) == size, "copy");
    close(zero);
}

static void syscalls(long ms)
{
    for (long end = cpu_ms() + ms; cpu_ms() < end;)
        copy(1 << 22);
}

static void nap(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

static void naps(long count)
{
    while (count--)
        nap(1);
}

static void yields(long count)
{
    while (count--)
        sched_yield();
}

static void call_getppid(long count)
{
    while (count--)
        syscall(SYS_getppid);
}

static void pin(long index)
{
    cpu_set_t allowed;
    int cpu = -1;

    require(sched_getaffinity(getppid(), sizeof allowed, &allowed) == 0, "sched_getaffinity");
    for (index %= CPU_COUNT(&allowed); index >= 0; index -= CPU_ISSET(cpu, &allowed) != 0)
        cpu++;
    CPU_ZERO(&allowed);
    CPU_SET(cpu, &allowed);
    require(sched_setaffinity(0, sizeof allowed, &allowed) == 0, "sched_setaffinity");
}

static void address(long index)
{
    dprintf(STDOUT_FILENO, "%p", (void *)&watched[index]);
}

static void print_wait(void)
{
    int file = open("/proc/thread-self/schedstat", O_RDONLY);
    char text[96] = "";

    require(read(file, text, sizeof text - 1) > 0, "schedstat");
    dprintf(STDOUT_FILENO, "%lld\n", strtoll(strchr(text, ' '), NULL, 10));
    close(file);
}

static void in_threads(long count, char **rest)
{
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    for (long i = 0; i < count; i++)
        require(threads && pthread_create(&threads[i], &small, do_steps, rest) == 0, "thread");
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

static void in_child(long unused, char **rest)
{
    pid_t child = fork();

    (void)unused;
    require(child >= 0, "fork");
    if (child == 0) {
        do_steps(rest);
        _exit(0);
    }
}

static void in_forks(long count, char **rest)
{
    for (long i = 0; i < count; i++)
        in_child(0, rest);
    while (wait(NULL) > 0)
        continue;
}

static void in_series(long count, char **rest)
{
    while (count--)
        in_forks(1, rest);
}

static void in_new_image(long unused, char **rest)
{
    (void)unused;
    execv("/proc/self/exe", rest - 1);
    require(0, "exec");
}

static const struct step {
    const char *name;
    void (*alone)(long number);
    void (*with_rest)(long number, char **rest);
} steps[] = {
    {"touch", touch, NULL},       {"hit", hit, NULL},
    {"spin", spin, NULL},         {"syscalls", syscalls, NULL},
    {"nap", nap, NULL},           {"naps", naps, NULL},
    {"yields", yields, NULL},     {"getppid", call_getppid, NULL},
    {"copy", copy, NULL},         {"pin", pin, NULL},
    {"address", address, NULL},   {"threads", NULL, in_threads},
    {"forks", NULL, in_forks},    {"serial", NULL, in_series},
    {"exec", NULL, in_new_image}, {"orphan", NULL, in_child},
    {NULL, NULL, NULL},
};

static void *do_steps(void *words)
{
    for (char **word = words; *word; word++) {
        const struct step *step = steps;

        while (step->name && strcmp(step->name, *word) != 0)
            step++;
        if (strcmp(*word, "waited") == 0) {
            print_wait();
        } else if (strcmp(*word, "mark") == 0) {
            close(creat(*++word, 0666));
        } else if (strcmp(*word, "await") == 0) {
            word++;
            for (int tries = 0; access(*word, F_OK) < 0; nap(5))
                require(++tries < 12000, *word);
        } else if (step->alone) {
            step->alone(strtol(*++word, NULL, 10));
        } else {
            require(step->name != NULL, *word);
            step->with_rest(strtol(word[1], NULL, 10), word + 2);
            break;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    do_steps(argv + 1);
    return 0;
}
