#include "cli/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* What `stat -- true` has taken by its fork, and by its end. */
enum { START_BYTES = 240 << 10, REPORT_BYTES = 380 << 10 };

enum { STEP_BYTES = 1 << 20, POPULATE_WRITE = 23 /* Linux 5.14 */ };

static char *start;

void heap_prepare(void)
{
    void *volatile first;

    start = sbrk(0);
    mallopt(M_TOP_PAD, STEP_BYTES);
    /* A thread's own arena takes longer to map than the thread spends in malloc. */
    mallopt(M_ARENA_MAX, 1);
    first = malloc(1);
    free(first);
    madvise(start, START_BYTES, POPULATE_WRITE);
}

void heap_prepare_for_report(void)
{
    if (start)
        madvise(start, REPORT_BYTES, POPULATE_WRITE);
}
