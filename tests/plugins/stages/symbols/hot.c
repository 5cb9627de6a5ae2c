/* Work that is split three to one between two functions.
 *
 *   hot time MS    CPU time, the smaller share in a shared library
 *   hot faults     page faults, 3000 and 1000, on a thread and in a forked child
 */
#include "hot.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 20 };

__attribute__((noinline)) static void three_quarters(long ns)
{
    SPIN(ns);
}

__attribute__((noinline)) static void drive(long ns)
{
    for (int round = 0; round < ROUNDS; round++) {
        three_quarters(ns / ROUNDS / 4 * 3);
        one_quarter(ns / ROUNDS / 4);
    }
}

static volatile char *fresh_pages(long count)
{
    size_t size = (size_t)(count * sysconf(_SC_PAGESIZE));
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED)
        abort();
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

__attribute__((noinline)) static void *fault_many(void *pages)
{
    for (long i = 0, size = sysconf(_SC_PAGESIZE); i < 3000; i++)
        ((volatile char *)pages)[i * size] = 1; /* the line of many faults */
    return NULL;
}

__attribute__((noinline)) static void fault_few(volatile char *pages)
{
    for (long i = 0, size = sysconf(_SC_PAGESIZE); i < 1000; i++)
        pages[i * size] = 2;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc > 2 && strcmp(argv[1], "time") == 0) {
        drive(strtol(argv[2], NULL, 10) * 1000 * 1000);
        return 0;
    }
    if (fork() == 0) {
        fault_few(fresh_pages(1000));
        _exit(0);
    }
    if (pthread_create(&thread, NULL, fault_many, (void *)fresh_pages(3000)) != 0)
        return 1;
    pthread_join(thread, NULL);
    wait(NULL);
    return 0;
}
