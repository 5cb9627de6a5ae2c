/* Moves records from the rings to the sink, in the order of their times: a sample on one CPU must
 * follow the mapping that another CPU recorded. */
#include "lib/perf_event/sampling/recording.h"
#include "lib/support/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    ROUND_MS = 25,
    LATE_NS = 20 * 1000 * 1000, /* how long a record may take from its time stamp to its ring */
    INBOX_LIMIT = 64 << 20      /* past this the rings fill, and the kernel counts the losses */
};

static void drain_rings(struct recording *recording)
{
    struct pump *pump = &recording->pump;

    FOR_EACH (ring, recording->rings) {
        struct perf_ring_cursor cursor = perf_ring_begin(ring);
        const struct perf_event_header *record;

        while ((record = perf_ring_peek(&cursor, pump->scratch, PERF_RECORD_LIMIT))) {
            if (!pump->failure)
                pump->failure = perf_queue_add(&pump->inbox, &recording->decoder, record);
            perf_ring_consume(&cursor, record);
        }
    }
}

static void *read_rings(void *argument)
{
    struct recording *recording = argument;
    struct pump *pump = &recording->pump;
    size_t count = recording->rings.count;

    for (bool stopping = false; !stopping;) {
        uint64_t now;

        poll(pump->waits, count + 1, ROUND_MS);
        for (size_t i = 0; i < count; i++)
            if (pump->waits[i].revents & (POLLHUP | POLLERR | POLLNVAL))
                pump->waits[i].fd = -1; /* its thread has ended, and it would always be ready */
        pthread_mutex_lock(&pump->lock);
        now = clock_now_ns();
        if (pump->inbox.bytes < INBOX_LIMIT) {
            drain_rings(recording);
            pump->complete_ns = now - LATE_NS;
            pump->has_news = true;
            pthread_cond_signal(&pump->changed);
        }
        stopping = pump->stopping;
        pthread_mutex_unlock(&pump->lock);
    }
    return NULL;
}

/* After a failure, records are dropped. */
static void deliver_until(struct recording *recording, uint64_t limit_ns)
{
    if (recording->backlog.entries.count || limit_ns == UINT64_MAX)
        coverage_update(recording, limit_ns == UINT64_MAX);
    if (!recording->failure)
        recording->failure = perf_queue_deliver(&recording->backlog, &recording->decoder, limit_ns);
    if (recording->failure)
        perf_queue_free(&recording->backlog);
}

static void take_inbox(struct recording *recording)
{
    struct pump *pump = &recording->pump;
    int rc = perf_queue_take_all(&recording->backlog, &pump->inbox);

    if (!recording->failure)
        recording->failure = rc < 0 ? rc : pump->failure;
}

static void *deliver_records(void *argument)
{
    struct recording *recording = argument;
    struct pump *pump = &recording->pump;

    pthread_mutex_lock(&pump->lock);
    while (!pump->stopping) {
        uint64_t limit_ns = pump->complete_ns;

        if (!pump->has_news) {
            pthread_cond_wait(&pump->changed, &pump->lock);
            continue;
        }
        pump->has_news = false;
        take_inbox(recording);
        pthread_mutex_unlock(&pump->lock);
        deliver_until(recording, limit_ns);
        pthread_mutex_lock(&pump->lock);
    }
    pthread_mutex_unlock(&pump->lock);
    return NULL;
}

static int start_threads(struct recording *recording)
{
    struct pump *pump = &recording->pump;
    sigset_t all, before;
    int code;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    code = pthread_create(&pump->reader, NULL, read_rings, recording);
    pump->has_reader = code == 0;
    if (code == 0)
        code = pthread_create(&pump->deliverer, NULL, deliver_records, recording);
    pump->has_deliverer = code == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

int pump_start(struct recording *recording, struct pmux_error *error)
{
    struct pump *pump = &recording->pump;
    size_t count = recording->rings.count;
    int code;

    *pump = (struct pump){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pump->scratch = malloc(PERF_RECORD_LIMIT);
    pump->waits = pump->scratch ? calloc(count + 1, sizeof *pump->waits) : NULL;
    if (!pump->waits) {
        free(pump->scratch);
        return fail_memory(error);
    }
    pump->stop_signal = eventfd(0, EFD_CLOEXEC);
    if (pump->stop_signal < 0)
        return fail_errno(error, "cannot start sampling");
    for (size_t i = 0; i < count; i++)
        pump->waits[i] = (struct pollfd){recording->rings.items[i].descriptor, POLLIN, 0};
    pump->waits[count] = (struct pollfd){pump->stop_signal, POLLIN, 0};
    code = start_threads(recording);
    return code ? fail(error, -code, "cannot start a thread for sampling: %s", strerror(code)) : 0;
}

void pump_finish(struct recording *recording)
{
    struct pump *pump = &recording->pump;

    if (!pump->waits)
        return;
    pthread_mutex_lock(&pump->lock);
    pump->stopping = true;
    pthread_cond_signal(&pump->changed);
    pthread_mutex_unlock(&pump->lock);
    if (pump->has_reader) {
        eventfd_write(pump->stop_signal, 1);
        pthread_join(pump->reader, NULL);
    }
    if (pump->has_deliverer)
        pthread_join(pump->deliverer, NULL);
    drain_rings(recording);
    take_inbox(recording);
    deliver_until(recording, UINT64_MAX);
    if (pump->stop_signal >= 0)
        close(pump->stop_signal);
    perf_queue_free(&pump->inbox);
    free(pump->scratch);
    free(pump->waits);
    pump->waits = NULL;
}
