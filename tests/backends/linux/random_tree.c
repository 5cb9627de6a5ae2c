/* A random tree of processes and threads, which compute, sleep, fault and copy. Its processes exec,
 * detach and die unreaped. As its last act each thread adds what the kernel says of it to FILE.
 *
 *     random_tree run SEED FILE      runs at once
 *     random_tree serve SEED FILE    writes a byte, runs once it reads one, writes another, and
 * stays
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEPTH = 3, CHILD_LIMIT = 3, LIFELINE = 100, BLOCK_BYTES = 1 << 16 };

/* The file's 64-bit numbers. The root's life is not in LIVES. */
enum {
    TASKS,
    CPU,
    MOST_CPU,
    WAITED,
    LIVES,
    FAULTS,
    SWITCHES,
    READ,
    WRITTEN,
    ROOT_LIFE,
    EARLY_SWITCHES, /* the root's, before it began */
    TRUTH_COUNT
};

enum fate { THREAD, REAPED, EXECS, DETACHED, UNREAPED, IGNORED };

struct node {
    unsigned seed;
    int depth;
    int64_t born_ns;
};

static int64_t *truth;
static const char *truth_path;
static char block[BLOCK_BYTES];

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        _exit(99);
    }
}

static int64_t now_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void add(int index, int64_t value)
{
    __atomic_add_fetch(&truth[index], value, __ATOMIC_RELAXED);
}

static void add_own(int sign)
{
    int file = open("/proc/thread-self/schedstat", O_RDONLY);
    int64_t cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    char text[96] = "";
    struct rusage usage;

    require(read(file, text, sizeof text - 1) > 0, "schedstat");
    getrusage(RUSAGE_THREAD, &usage);
    add(CPU, sign * cpu_ns);
    add(WAITED, sign * strtoll(strchr(text, ' '), NULL, 10));
    add(FAULTS, sign * (usage.ru_minflt + usage.ru_majflt));
    add(SWITCHES, sign * (usage.ru_nvcsw + usage.ru_nivcsw));
    if (cpu_ns > truth[MOST_CPU])
        truth[MOST_CPU] = cpu_ns;
    close(file);
}

static void act(unsigned *seed)
{
    size_t size = (size_t)(100 + rand_r(seed) % 100) * (size_t)getpagesize();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int64_t busy_ns =
        rand_r(seed) % 16 ? rand_r(seed) % 1000000 : 10000000 + rand_r(seed) % 10000000;
    int zero = open("/dev/zero", O_RDWR);

    memset(block, 0, sizeof block); /* or read would take the faults, in the kernel */
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += (size_t)getpagesize())
        ((volatile char *)memory)[at] = 1;
    munmap(memory, size);
    for (int64_t end_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + busy_ns;
         now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
    for (int i = rand_r(seed) % 4; i >= 0; i--) {
        add(READ, read(zero, block, sizeof block));
        add(WRITTEN, write(zero, block, sizeof block));
    }
    close(zero);
    for (int i = rand_r(seed) % 3; i > 0; i--)
        usleep(rand_r(seed) % 16000);
}

static void *live(void *context);

static void become_process(struct node *node, enum fate fate)
{
    char seed[16], depth[16], born[24];

    if (fate == DETACHED)
        setsid();
    signal(SIGCHLD, SIG_DFL);
    if (fate == EXECS) {
        snprintf(seed, sizeof seed, "%u", node->seed);
        snprintf(depth, sizeof depth, "%d", node->depth);
        snprintf(born, sizeof born, "%lld", (long long)node->born_ns);
        execl("/proc/self/exe", "random_tree", "node", seed, truth_path, depth, born, NULL);
        require(0, "exec");
    }
    live(node);
    _exit(0);
}

static enum fate choose_fate(unsigned *seed)
{
    int number = rand_r(seed) % 48;

    return number < 3 ? (enum fate)(DETACHED + number) : (enum fate)(number % 3);
}

static void grow(struct node *node)
{
    int count = node->depth < DEPTH
                    ? rand_r(&node->seed) % (CHILD_LIMIT - !!node->depth) + !node->depth
                    : 0;
    struct node children[CHILD_LIMIT];
    pthread_t threads[CHILD_LIMIT];
    enum fate fates[CHILD_LIMIT];
    pid_t pids[CHILD_LIMIT];

    for (int i = 0; i < count; i++) {
        fates[i] = choose_fate(&node->seed);
        children[i] = (struct node){rand_r(&node->seed), node->depth + 1, now_ns(CLOCK_MONOTONIC)};
        if (fates[i] == IGNORED)
            signal(SIGCHLD, SIG_IGN);
        if (fates[i] == THREAD)
            require(pthread_create(&threads[i], NULL, live, &children[i]) == 0, "thread");
        else if ((pids[i] = fork()) == 0)
            become_process(&children[i], fates[i]);
    }
    act(&node->seed);
    for (int i = 0; i < count; i++) {
        siginfo_t end;

        if (fates[i] == THREAD)
            pthread_join(threads[i], NULL);
        else if (fates[i] != DETACHED)
            waitid(P_PID, pids[i], &end, WEXITED | (fates[i] == UNREAPED ? WNOWAIT : 0));
    }
}

static void *live(void *context)
{
    struct node *node = context;

    grow(node);
    add_own(1);
    add(TASKS, 1);
    add(LIVES, now_ns(CLOCK_MONOTONIC) - node->born_ns);
    return NULL;
}

/* Every process holds the lifeline open, so that the root can outlive them all. */
static void be_root(struct node *root, int serves)
{
    int ends[2];

    require(pipe(ends) == 0 && dup2(ends[1], LIFELINE) == LIFELINE && close(ends[1]) == 0, "pipe");
    require(!serves || write(STDOUT_FILENO, "", 1) == 1, "ready");
    add_own(-1);
    add(EARLY_SWITCHES, -truth[SWITCHES]);
    require(!serves || read(STDIN_FILENO, block, 1) == 1, "go");
    grow(root);
    close(LIFELINE);
    require(read(ends[0], block, 1) == 0, "lifeline");
    add_own(1);
    add(TASKS, 1);
    add(ROOT_LIFE, now_ns(CLOCK_MONOTONIC) - root->born_ns);
    if (serves && write(STDOUT_FILENO, "", 1) == 1)
        pause();
}

int main(int argc, char **argv)
{
    struct node node = {.born_ns = now_ns(CLOCK_MONOTONIC)};
    int file;

    require(argc >= 4, "usage");
    node.seed = strtoul(argv[2], NULL, 10);
    file = open(truth_path = argv[3], O_RDWR);
    truth = mmap(NULL, TRUTH_COUNT * sizeof *truth, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(truth != MAP_FAILED, argv[3]);
    if (argc < 6) {
        be_root(&node, strcmp(argv[1], "serve") == 0);
        return 0;
    }
    node.depth = (int)strtol(argv[4], NULL, 10);
    node.born_ns = strtoll(argv[5], NULL, 10);
    live(&node);
    return 0;
}
