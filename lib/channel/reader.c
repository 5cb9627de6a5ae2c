#include "lib/channel/reader.h"

#include "lib/channel/ring.h"
#include "lib/channel/thread.h"
#include "lib/support/clock.h"
#include "lib/support/error.h"
#include "lib/support/map.h"
#include "lib/support/shared_memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { POLL_MS = 20, IDLE_POLL_MS = 500, WARNING_LIMIT = 32 };

/* A loss leaves no verdict if it is more than one part in this many, of the records or the time. */
enum { TOLERATED_LOSS = 20 };

/* What the run's clock can start later by than the command's. */
static const uint64_t WINDOW_SLACK_NS = 100000000;

struct channel {
    struct shared_memory memory;
    struct ring *ring;
    const struct pmux_sink *sink;
    uint32_t run;
    channel_handler *handle;
    void *context;
    pthread_t thread;
    atomic_bool stopping;
    uint64_t opened_ns;
    uint64_t window_end_ns; /* since the run began */

    /* The rest is the thread's, until it is joined. */
    uint32_t tail;
    uint64_t rejected;
    uint64_t work_count, work_end_ns; /* of the dispatches and copies */
    char unseen[256];                 /* the first reason */
    bool damaged;
    int failure;
    struct map warnings;
    double values[MESSAGE_VALUE_LIMIT];
    char name[MESSAGE_TEXT_LIMIT + 1], detail[MESSAGE_TEXT_LIMIT + 1];
};

static void take(struct channel *channel, void *data, size_t length)
{
    size_t first = ring_before_end(channel->tail, length);

    memcpy(data, channel->ring->bytes + channel->tail % RING_SIZE, first);
    memcpy((char *)data + first, channel->ring->bytes, length - first);
    channel->tail += (uint32_t)length;
}

static const char *take_text(struct channel *channel, char *text, size_t length)
{
    take(channel, text, length);
    text[length] = '\0';
    return text;
}

static bool take_message(struct channel *channel, uint32_t head, struct message *message)
{
    uint32_t available = head - channel->tail;
    struct ring_header header;
    size_t values;

    if (available > RING_SIZE || available < sizeof header)
        return false;
    take(channel, &header, sizeof header);
    values = header.numbers.value_count * sizeof(double);
    if (header.numbers.kind < MESSAGE_DISPATCH || header.numbers.kind >= MESSAGE_KIND_END ||
        header.numbers.value_count > MESSAGE_VALUE_LIMIT ||
        header.name_length > MESSAGE_TEXT_LIMIT || header.detail_length > MESSAGE_TEXT_LIMIT ||
        sizeof header + values + header.name_length + header.detail_length > available)
        return false;
    take(channel, channel->values, values);
    message->is = header.numbers;
    message->values = channel->values;
    message->name = take_text(channel, channel->name, header.name_length);
    message->detail = take_text(channel, channel->detail, header.detail_length);
    return true;
}

/* A thousand processes with one complaint make one note. */
static int pass_warning(struct channel *channel, const char *text)
{
    if (channel->warnings.entries.count >= WARNING_LIMIT ||
        map_find_text(&channel->warnings, text) >= 0)
        return 0;
    if (map_add_text(&channel->warnings, text) < 0)
        return -ENOMEM;
    return channel->sink->note(channel->sink, PMUX_LEVEL_WARNING, text);
}

/* A record must lie within the run, give or take what aligning a device's clock can miss by. */
static bool has_possible_times(const struct channel *channel, const struct message_numbers *is)
{
    const uint64_t slack_ns = 1000000000;

    return is->begin_ns <= is->end_ns && is->end_ns <= clock_now_ns() + slack_ns &&
           is->begin_ns + slack_ns >= channel->opened_ns;
}

static int dispatch_message(struct channel *channel, const struct message *message)
{
    if (message->is.kind == MESSAGE_WARNING)
        return pass_warning(channel, message->name);
    if (message->is.kind == MESSAGE_UNSEEN) {
        if (!channel->unseen[0])
            snprintf(channel->unseen, sizeof channel->unseen, "%.255s", message->name);
        return pass_warning(channel, message->name);
    }
    if (message->is.kind <= MESSAGE_MEMORY && !has_possible_times(channel, &message->is)) {
        channel->rejected++;
        return 0;
    }
    if (message->is.kind <= MESSAGE_COPY) {
        channel->work_count++;
        if (message->is.end_ns > channel->work_end_ns)
            channel->work_end_ns = message->is.end_ns;
    }
    return channel->handle(channel->context, message);
}

static void drain(struct channel *channel)
{
    struct ring *ring = channel->ring;
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_acquire);
    struct message message;

    if (head == channel->tail)
        return;
    while (channel->tail != head) {
        if (!take_message(channel, head, &message)) {
            channel->damaged = true;
            channel->tail = head;
        } else if (channel->failure >= 0) {
            channel->failure = dispatch_message(channel, &message);
        }
        atomic_store_explicit(&ring->tail, channel->tail, memory_order_release);
    }
    word_wake(&ring->tail);
}

static void *listen_to_ring(void *argument)
{
    struct channel *channel = argument;

    for (;;) {
        uint32_t bell = channel->ring->bell;
        bool last = channel->stopping;

        drain(channel);
        if (last)
            return NULL;
        word_wait(&channel->ring->bell, bell, channel->tail ? POLL_MS : IDLE_POLL_MS);
    }
}

static int make_lock(pthread_mutex_t *lock)
{
    pthread_mutexattr_t attributes;
    int rc = pthread_mutexattr_init(&attributes);

    if (rc)
        return rc;
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    rc = pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return rc;
}

static int make_ring(struct channel *channel, const char *variable,
                     const struct pmux_launch *launch, struct pmux_error *error)
{
    struct memory_offer offer = {"pmux-records", variable, sizeof(struct ring),
                                 .is_inherited = true};

    if (shared_memory_offer(&channel->memory, &offer, launch) < 0)
        return fail_errno(error, "cannot make the buffer for records");
    channel->ring = channel->memory.start;
    errno = make_lock(&channel->ring->lock);
    return errno ? fail_errno(error, "cannot make the lock of the buffer for records") : 0;
}

static void free_channel(struct channel *channel)
{
    shared_memory_close(&channel->memory);
    map_free(&channel->warnings);
    free(channel);
}

int channel_read_window(const struct pmux_host *host, struct window *window,
                        struct pmux_error *error)
{
    const char *text = host->option(host, WINDOW_OPTION);

    *window = (struct window){.end_ns = UINT64_MAX};
    return text ? window_parse(window, text, error) : 0;
}

static void set_window(struct channel *channel, const struct window *window)
{
    struct ring *ring = channel->ring;

    channel->window_end_ns = window->end_ns;
    ring->opens_ns = channel->opened_ns + window->begin_ns;
    ring->closes_ns = UINT64_MAX;
    if (window->range && strlen(window->range) < sizeof ring->range)
        memcpy(ring->range, window->range, strlen(window->range));
}

void channel_number_launches(struct channel *channel)
{
    channel->ring->numbers_launches = true;
}

void channel_choose_launches(struct channel *channel, uint64_t device, uint64_t first,
                             uint64_t last)
{
    struct ring_launches *launches = ring_launches_of(channel->ring, device);

    channel->window_end_ns = UINT64_MAX;
    channel->ring->is_by_number = true;
    if (launches) {
        launches->first = first;
        launches->last = last;
    }
}

uint64_t channel_attach(struct channel *channel)
{
    uint64_t closes_ns;

    if (!channel || channel->window_end_ns == UINT64_MAX)
        return UINT64_MAX;
    closes_ns = clock_now_ns() + channel->window_end_ns + WINDOW_SLACK_NS;
    channel->ring->closes_ns = closes_ns;
    return closes_ns;
}

int channel_open(const struct pmux_record_request *request, const char *variable,
                 const struct window *window, channel_handler *handle, void *context,
                 struct channel **out, struct pmux_error *error)
{
    struct channel *channel = calloc(1, sizeof *channel);
    int rc;

    if (!channel)
        return fail_memory(error);
    channel->sink = request->sink;
    channel->run = request->run;
    channel->handle = handle;
    channel->context = context;
    channel->opened_ns = clock_now_ns();
    rc = make_ring(channel, variable, request->launch, error);
    if (rc == 0)
        set_window(channel, window);
    if (rc == 0 && (rc = thread_start(&channel->thread, listen_to_ring, channel)) < 0)
        fail(error, rc, "cannot start the thread that reads records: %s", strerror(-rc));
    if (rc < 0) {
        free_channel(channel);
        return rc;
    }
    *out = channel;
    return 0;
}

/* A process that is killed loses its last records, and the time after the last that came may then
 * have been as busy as any. */
static bool hides_busy_time(const struct channel *channel, uint64_t lost)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t silent_ns = now_ns > channel->work_end_ns ? now_ns - channel->work_end_ns : 0;

    return lost && (lost > channel->work_count / TOLERATED_LOSS ||
                    silent_ns > (now_ns - channel->opened_ns) / TOLERATED_LOSS);
}

static int report_losses(const struct channel *channel)
{
    const struct pmux_sink *sink = channel->sink;
    int64_t owed = channel->ring->owed;
    struct pmux_record lost = {.size = sizeof lost,
                               .kind = PMUX_RECORD_LOST,
                               .run = channel->run,
                               .name = "accelerator records"};
    int rc = 0;

    lost.id = channel->ring->lost + channel->rejected + (owed > 0 ? (uint64_t)owed : 0);
    if (channel->damaged) {
        lost.id += !lost.id;
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "the command overwrote the buffer for accelerator records, so more may be "
                       "lost than were counted");
    }
    if (channel->unseen[0])
        lost.detail = channel->unseen;
    else if (hides_busy_time(channel, lost.id))
        lost.detail = "records were lost, so the accelerator may have worked where it seems idle";
    return rc >= 0 && (lost.id || lost.detail) ? sink->record(sink, &lost) : rc;
}

int channel_close(struct channel *channel)
{
    int rc;

    if (!channel)
        return 0;
    channel->ring->closed = 1;
    channel->stopping = true;
    ring_call_reader(channel->ring);
    pthread_join(channel->thread, NULL);
    rc = channel->failure < 0 ? channel->failure : report_losses(channel);
    free_channel(channel);
    return rc < 0 ? rc : 0;
}

struct pmux_record channel_record(const struct message *message, const char *device)
{
    static const enum pmux_record_kind kinds[] = {[MESSAGE_DISPATCH] = PMUX_RECORD_DISPATCH,
                                                  [MESSAGE_COPY] = PMUX_RECORD_COPY,
                                                  [MESSAGE_SPAN] = PMUX_RECORD_SPAN,
                                                  [MESSAGE_CALL] = PMUX_RECORD_CALL,
                                                  [MESSAGE_MEMORY] = PMUX_RECORD_MEMORY};
    const struct message_numbers *is = &message->is;

    return (struct pmux_record){.size = sizeof(struct pmux_record),
                                .kind = kinds[is->kind],
                                .flags = is->flags & (PMUX_CALL_SYNCHRONIZES | PMUX_CALL_ALLOCATES),
                                .launch_ns = is->launch_ns,
                                .pid = is->pid,
                                .tid = is->tid,
                                .begin_ns = is->begin_ns,
                                .end_ns = is->end_ns,
                                .queue = is->queue,
                                .grid = is->grid,
                                .workgroup = is->workgroup,
                                .bytes = is->bytes,
                                .name = message->name,
                                .device = device,
                                .region = message->detail[0] ? message->detail : NULL};
}
