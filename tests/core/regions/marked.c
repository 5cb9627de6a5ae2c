/*
 * A program with regions, which does what its arguments say:
 *
 *   +NAME -NAME     begin, end              ^NAME $NAME     the same by handle
 *   N               fault N fresh pages     pause, resume
 *   threads=N [ ]   N threads at once       serial=N [ ]    N threads, one after the other
 *   fork [ ]        a child, waited for     orphan [ ]      a child that outlives this process
 *   times=N [ ]     repeat                  detach [ ]      a thread that then hangs
 *   names=N         N regions of their own  set KEY VALUE   pmux_configure
 *   read PATH NAME  prints pmux_read        report, current, status, peak
 *   cd FOLDER, closeall, crash, kill, _exit
 */
#include <math.h>
#include <pmux/pmux.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POOL_PAGES = 1 << 16, THREAD_LIMIT = 64 };

static char *pool;
static size_t page_size;
static atomic_size_t next_page;
static _Thread_local long own_pages;
static _Thread_local int status;
static sem_t detached;

/* What the simulated backend counts. */
__attribute__((visibility("default"))) long marked_pages(void)
{
    return own_pages;
}

__attribute__((no_sanitize("address", "thread"))) static void fault(long pages)
{
    volatile char *start = pool + atomic_fetch_add(&next_page, (size_t)pages) * page_size;

    for (long i = 0; i < pages; i++)
        start[(size_t)i * page_size] = 1;
    own_pages += pages;
}

static char **perform(char **word);

static char **after_block(char **word)
{
    for (int depth = 0; (depth += (**word == '[') - (**word == ']')) > 0;)
        word++;
    return word + 1;
}

/* The interpreter's own code and stack must not fault inside a region. */
static void *perform_block(void *block)
{
    static char *rehearsal[] = {"1", "times=1", "[", "rehearse", "]", NULL};

    perform(rehearsal);
    perform((char **)block + 1);
    return NULL;
}

static _Noreturn void *perform_and_hang(void *block)
{
    perform_block(block);
    sem_post(&detached);
    for (;;)
        pause();
}

static void in_threads(char **block, long count, long at_once)
{
    pthread_t threads[THREAD_LIMIT];

    for (long done = 0; done < count; done += at_once) {
        for (long i = 0; i < at_once; i++)
            if (pthread_create(&threads[i], NULL, perform_block, block) != 0)
                abort();
        for (long i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
}

static void in_child(char **block, bool is_orphan)
{
    pid_t parent = getpid(), child;

    fflush(stdout);
    if ((child = fork()) == 0) {
        while (is_orphan && getppid() == parent)
            usleep(1000);
        perform_block(block);
        exit(0);
    }
    if (!is_orphan)
        waitpid(child, NULL, 0);
}

static long number_after(const char *word, const char *key)
{
    return strncmp(word, key, strlen(key)) == 0 ? strtol(word + strlen(key), NULL, 10) : 0;
}

static char **perform_with_block(char **word)
{
    pthread_t thread;
    long count;

    if ((count = number_after(*word, "threads=")))
        in_threads(word + 1, count, count);
    if ((count = number_after(*word, "serial=")))
        in_threads(word + 1, count, 1);
    for (count = number_after(*word, "times="); count > 0; count--)
        perform(word + 2);
    if (strcmp(*word, "fork") == 0 || strcmp(*word, "orphan") == 0)
        in_child(word + 1, **word == 'o');
    if (strcmp(*word, "detach") == 0 &&
        pthread_create(&thread, NULL, perform_and_hang, word + 1) == 0) {
        pthread_detach(thread);
        sem_wait(&detached);
    }
    return after_block(word + 1);
}

static void print_reading(const char *path, const char *name)
{
    double value = 0;
    int result = pmux_read(path, name, &value);

    if (result < 0)
        printf("%s %s: %s\n", isnan(value) ? "nan" : "a value", strerrorname_np(-result),
               pmux_last_error());
    else
        printf("%s=%.0f/%d\n", name, value, result);
}

static void print_peak(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
}

static void mark_many(long count)
{
    char name[32];

    for (long i = 0; i < count; i++) {
        snprintf(name, sizeof name, "n%ld", i);
        pmux_begin(name);
        pmux_end(name);
    }
}

static char **perform_word(char **word)
{
    if (strcmp(*word, "set") == 0) {
        status = pmux_configure(word[1], word[2]);
        return word + 3;
    }
    if (strcmp(*word, "read") == 0) {
        print_reading(word[1], word[2]);
        return word + 3;
    }
    if (strcmp(*word, "cd") == 0)
        return chdir(word[1]) == 0 ? word + 2 : NULL;
    if (strcmp(*word, "pause") == 0)
        status = pmux_pause();
    else if (strcmp(*word, "resume") == 0)
        status = pmux_resume();
    else if (strcmp(*word, "report") == 0)
        status = pmux_write_report();
    else if (strcmp(*word, "current") == 0)
        puts(pmux_current_region() ? pmux_current_region() : "(none)");
    else if (strcmp(*word, "status") == 0)
        puts(status ? strerrorname_np(-status) : "0");
    else if (strcmp(*word, "peak") == 0)
        print_peak();
    else if (strcmp(*word, "closeall") == 0)
        closefrom(3);
    else if (strcmp(*word, "crash") == 0 && signal(SIGSEGV, SIG_DFL) != SIG_ERR)
        raise(SIGSEGV);
    else if (strcmp(*word, "kill") == 0)
        raise(SIGKILL);
    else if (strcmp(*word, "_exit") == 0)
        _exit(0);
    mark_many(number_after(*word, "names="));
    return word + 1;
}

static bool mark(const char *word)
{
    errno = EDOM;
    if (*word == '+')
        status = pmux_begin(word + 1);
    else if (*word == '-')
        status = pmux_end(word + 1);
    else if (*word == '^')
        status = pmux_begin_handle(pmux_register(word + 1));
    else if (*word == '$')
        status = pmux_end_handle(pmux_register(word + 1));
    else
        return false;
    if (errno != EDOM)
        abort();
    return true;
}

static char **perform(char **word)
{
    while (word && *word && **word != ']') {
        if (mark(*word))
            word++;
        else if (**word >= '0' && **word <= '9')
            fault(strtol(*word++, NULL, 10));
        else
            word = word[1] && *word[1] == '[' ? perform_with_block(word) : perform_word(word);
    }
    return word;
}

int main(int argc, char **argv)
{
    (void)argc;
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    pool = mmap(NULL, POOL_PAGES * page_size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pool == MAP_FAILED)
        return 1;
    madvise(pool, POOL_PAGES * page_size, MADV_NOHUGEPAGE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sem_init(&detached, 0, 0);
    perform_block(argv);
    return 0;
}
