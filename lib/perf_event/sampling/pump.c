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

static void drain_ring(const struct ring *ring, struct buffer *out)
{
    struct perf_event_mmap_page *page = ring->page;
    const char *data = (const char *)page + page->data_offset;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    size_t length = head - page->data_tail, start = page->data_tail % page->data_size;
    size_t first = length < page->data_size - start ? length : page->data_size - start;

    if (length == 0 || !buffer_room(out, length))
        return;
    buffer_add(out, data + start, first);
    buffer_add(out, data, length - first);
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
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
        if (pump->inbox.length < INBOX_LIMIT) {
            FOR_EACH (ring, recording->rings)
                drain_ring(ring, &pump->inbox);
            pump->complete_ns = now - LATE_NS;
            pump->has_news = true;
            pthread_cond_signal(&pump->changed);
        }
        stopping = pump->stopping;
        pthread_mutex_unlock(&pump->lock);
    }
    return NULL;
}

struct timed_record {
    uint64_t time;
    const struct perf_event_header *header;
};

static int by_time(const void *left, const void *right)
{
    const struct timed_record *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->header > b->header) - (a->header < b->header);
}

/* Delivers the backlog up to a time, and keeps the rest. */
static void deliver_until(struct recording *recording, uint64_t limit_ns)
{
    struct buffer *backlog = &recording->backlog, later = {0};
    ARRAY_OF(struct timed_record) due = {0};
    bool complete = !backlog->failed;

    for (size_t at = 0; complete && at < backlog->length;) {
        const struct perf_event_header *header = (const void *)(backlog->data + at);
        uint64_t time = record_time(header);

        if (time <= limit_ns)
            complete = ARRAY_PUSH(due, (struct timed_record){time, header});
        else
            buffer_add(&later, header, header->size);
        at += header->size;
    }
    if (!recording->failure && (!complete || later.failed))
        recording->failure = -ENOMEM;
    if (due.count || limit_ns == UINT64_MAX)
        coverage_update(recording, limit_ns == UINT64_MAX);
    if (due.count)
        qsort(due.items, due.count, sizeof *due.items, by_time);
    for (size_t i = 0; i < due.count && !recording->failure; i++)
        recording->failure = record_deliver(recording, due.items[i].header);
    free(due.items);
    buffer_free(backlog);
    *backlog = later;
}

static void take_inbox(struct recording *recording)
{
    struct buffer *inbox = &recording->pump.inbox;

    if (inbox->length)
        buffer_add(&recording->backlog, inbox->data, inbox->length);
    recording->backlog.failed |= inbox->failed;
    inbox->length = 0;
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
    pump->waits = calloc(count + 1, sizeof *pump->waits);
    if (!pump->waits)
        return fail_memory(error);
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
    take_inbox(recording);
    FOR_EACH (ring, recording->rings)
        drain_ring(ring, &recording->backlog);
    deliver_until(recording, UINT64_MAX);
    if (pump->stop_signal >= 0)
        close(pump->stop_signal);
    buffer_free(&pump->inbox);
    free(pump->waits);
    pump->waits = NULL;
}
