/* The first thread computes for 150 ms. The second, "pager", computes for 50 ms and then faults. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

enum { PAGE = 4096, PAGES = 4000 };

static volatile unsigned sink;

static __attribute__((noinline)) void computes(long until_ms)
{
    struct timespec used;

    do {
        for (unsigned i = 0; i < 200000; i++)
            sink = sink * 3 + i;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < until_ms);
}

/* It also computes, so that it has samples of the clock where the kernel's are not its own. */
static __attribute__((noinline)) void faults(void)
{
    volatile char *pages = mmap(NULL, PAGE * PAGES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)pages, PAGE * PAGES, MADV_NOHUGEPAGE);
    for (int page = 0; page < PAGES; page++) {
        pages[page * PAGE] = 1;
        for (unsigned i = 0; i < 2000; i++)
            sink = sink * 3 + i;
    }
}

static void *page(void *unused)
{
    prctl(PR_SET_NAME, "pager");
    computes(50);
    faults();
    return unused;
}

int main(void)
{
    pthread_t pager;

    if (pthread_create(&pager, NULL, page, NULL) != 0)
        return 1;
    computes(150);
    return pthread_join(pager, NULL);
}
