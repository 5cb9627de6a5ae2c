/* Each launch owes a record until it comes, so what CUPTI holds back when the process is killed, or
 * gives to another profiler, is counted as lost. */
#include "backends/nvidia/inject/inject.h"

#include "lib/support/clock.h"

#include <pthread.h>

enum { KEPT_LAUNCHES = 1 << 18 };

static struct kept {
    uint32_t correlation;
    bool owes_other, has_record;
    struct launch launch;
} latest[KEPT_LAUNCHES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Every kernel has a record. A copy of no bytes, or a graph without work, rightly has none. */
static int64_t kernels_owed, others_owed;

static void owe(int64_t *owed, int64_t count)
{
    *owed += count;
    channel_owe(count);
}

void launch_begin(uint32_t correlation, const struct launch *launch)
{
    struct kept *kept = &latest[correlation % KEPT_LAUNCHES];

    pthread_mutex_lock(&lock);
    if (kept->owes_other)
        owe(&others_owed, -1);
    *kept = (struct kept){.correlation = correlation, .launch = *launch};
    pthread_mutex_unlock(&lock);
}

void launch_end(uint32_t correlation, bool is_kernel)
{
    struct kept *kept = &latest[correlation % KEPT_LAUNCHES];

    pthread_mutex_lock(&lock);
    if (is_kernel) {
        owe(&kernels_owed, 1);
    } else if (kept->correlation == correlation && !kept->has_record) {
        kept->launch.end_ns = clock_now_ns();
        kept->owes_other = true;
        owe(&others_owed, 1);
    }
    pthread_mutex_unlock(&lock);
}

bool launch_settle(uint32_t correlation, bool is_kernel, struct launch *launch)
{
    struct kept *kept = &latest[correlation % KEPT_LAUNCHES];
    bool is_wanted = true;

    pthread_mutex_lock(&lock);
    if (kept->correlation == correlation) {
        *launch = kept->launch;
        is_wanted = launch->begin_ns != 0;
        if (kept->owes_other)
            owe(&others_owed, -1);
        kept->owes_other = false;
        kept->has_record = true;
    }
    if (is_kernel && is_wanted)
        owe(&kernels_owed, -1);
    pthread_mutex_unlock(&lock);
    return is_wanted;
}

/* They were also owed, and must not count twice. */
void launches_count_dropped(uint64_t count)
{
    pthread_mutex_lock(&lock);
    channel_count_lost(count);
    owe(&kernels_owed, -(int64_t)count);
    pthread_mutex_unlock(&lock);
}

bool launches_finish(void)
{
    bool lacks_kernels;

    pthread_mutex_lock(&lock);
    lacks_kernels = kernels_owed > 0;
    if (!lacks_kernels) {
        owe(&kernels_owed, -kernels_owed);
        owe(&others_owed, -others_owed);
    }
    pthread_mutex_unlock(&lock);
    return lacks_kernels;
}
