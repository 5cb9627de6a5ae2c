#include "lib/channel/writer.h"

#include "lib/channel/ring.h"
#include "lib/support/clock.h"
#include "lib/support/name.h"
#include "lib/support/shared_memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* How long the command is held up for a reader that does not move. */
enum { PATIENCE_S = 2, ANSWER_PATIENCE_S = 30, NAP_MS = 20 };

static struct ring *_Atomic connection;
static pthread_mutex_t connecting = PTHREAD_MUTEX_INITIALIZER;
static uint32_t process_id;
static _Thread_local uint32_t thread_id;

/* One more than the position at which patience last ran out, so that it is spent only once. */
static _Atomic uint64_t stuck_head, stuck_tail;

static void note_new_process(void)
{
    process_id = (uint32_t)getpid();
    thread_id = 0;
}

uint32_t channel_thread_id(void)
{
    if (!thread_id)
        thread_id = (uint32_t)syscall(SYS_gettid);
    return thread_id;
}

struct ring *ring_joined(void)
{
    return connection;
}

static struct ring *find_ring(const char *address)
{
    struct shared_memory memory = {0};

    if (shared_memory_join(&memory, address, sizeof(struct ring)) == 0 &&
        memory.size != sizeof(struct ring))
        shared_memory_close(&memory);
    return memory.start;
}

bool channel_connect(const char *variable)
{
    const char *address = secure_getenv(variable);
    int saved = errno;

    pthread_mutex_lock(&connecting);
    if (!connection && address && pthread_atfork(NULL, NULL, note_new_process) == 0) {
        note_new_process();
        connection = find_ring(address);
    }
    pthread_mutex_unlock(&connecting);
    errno = saved;
    return connection && !connection->closed;
}

/* The holder may be a stopped process, or be waiting for room. */
static bool take_lock(struct ring *ring)
{
    int rc = pthread_mutex_trylock(&ring->lock);

    while (rc == EBUSY || rc == ETIMEDOUT) {
        uint32_t head = ring->head;
        struct timespec deadline;

        if (stuck_head == head + 1ull)
            return false;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += 2 * PATIENCE_S;
        rc = pthread_mutex_timedlock(&ring->lock, &deadline);
        if (rc == ETIMEDOUT && head == ring->head)
            stuck_head = head + 1ull;
    }
    return rc == 0 || (rc == EOWNERDEAD && pthread_mutex_consistent(&ring->lock) == 0);
}

/* Waits until the reader has got to `position`. */
static bool await_reader(struct ring *ring, uint32_t position, unsigned patience_s)
{
    uint64_t deadline = 0;

    for (;;) {
        uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_acquire);

        if ((int32_t)(tail - position) >= 0)
            return true;
        if (ring->closed || stuck_tail == tail + 1ull)
            return false;
        if (!deadline)
            deadline = clock_now_ns() + patience_s * 1000000000ull;
        else if (clock_now_ns() > deadline)
            stuck_tail = tail + 1ull;
        ring_call_reader(ring);
        word_wait(&ring->tail, tail, NAP_MS);
    }
}

static uint32_t put(struct ring *ring, uint32_t position, const void *data, size_t length)
{
    size_t first = ring_before_end(position, length);

    if (length) {
        memcpy(ring->bytes + position % RING_SIZE, data, first);
        memcpy(ring->bytes, (const char *)data + first, length - first);
    }
    return position + (uint32_t)length;
}

/* Sets *end to the position after the message. */
static bool append(struct ring *ring, const struct message *message, uint32_t *end)
{
    struct ring_header header = {message->is,
                                 (uint32_t)strnlen(or_empty(message->name), MESSAGE_TEXT_LIMIT),
                                 (uint32_t)strnlen(or_empty(message->detail), MESSAGE_TEXT_LIMIT)};
    size_t values = message->is.value_count * sizeof(double);
    uint32_t head, at;
    bool has_room;

    if (message->is.value_count > MESSAGE_VALUE_LIMIT || !take_lock(ring))
        return false;
    header.numbers.pid = process_id;
    head = ring->head;
    *end = head + (uint32_t)(sizeof header + values) + header.name_length + header.detail_length;
    has_room = await_reader(ring, *end - RING_SIZE, PATIENCE_S);
    if (has_room) {
        at = put(ring, head, &header, sizeof header);
        at = put(ring, at, message->values, values);
        at = put(ring, at, message->name, header.name_length);
        put(ring, at, message->detail, header.detail_length);
        atomic_store_explicit(&ring->head, *end, memory_order_release);
    }
    pthread_mutex_unlock(&ring->lock);
    if (has_room && head / (RING_SIZE / 8) != *end / (RING_SIZE / 8))
        ring_call_reader(ring);
    return has_room;
}

static void deliver(const struct message *message, bool wait)
{
    struct ring *ring = connection;
    int saved = errno;
    uint32_t end;

    if (!ring || ring->closed)
        return;
    if (!append(ring, message, &end))
        ring->lost++;
    else if (wait)
        await_reader(ring, end, ANSWER_PATIENCE_S);
    else if (message->is.kind == MESSAGE_START || message->is.kind == MESSAGE_WINDOW)
        ring_call_reader(ring);
    errno = saved;
}

void channel_send(const struct message *message)
{
    deliver(message, false);
}

void channel_send_and_wait(const struct message *message)
{
    deliver(message, true);
}

void channel_warn(const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    channel_send(&(struct message){.is.kind = MESSAGE_WARNING, .name = text});
}

void channel_tell_unseen(const char *why)
{
    channel_send(&(struct message){.is.kind = MESSAGE_UNSEEN, .name = why});
}

void channel_send_call(const char *function, uint32_t flags, uint64_t begin_ns, uint64_t end_ns)
{
    channel_send(&(struct message){.is = {.kind = MESSAGE_CALL,
                                          .tid = channel_thread_id(),
                                          .flags = flags,
                                          .begin_ns = begin_ns,
                                          .end_ns = end_ns},
                                   .name = function});
}

void channel_count_lost(uint64_t records)
{
    if (connection)
        connection->lost += records;
}

void channel_owe(int64_t records)
{
    if (connection)
        connection->owed += records;
}
