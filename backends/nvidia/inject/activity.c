/* Kernels and copies, from CUPTI's activity records. */
#include "backends/nvidia/inject/inject.h"

#include "lib/channel/thread.h"
#include "lib/support/array.h"
#include "lib/support/clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 20, FLUSH_MS = 200, CALLER_COUNT = 1 << 18 };

/* A record names its call by a serial number. The table holds the latest calls. */
static struct caller {
    _Atomic uint32_t correlation;
    _Atomic uint32_t tid;
    const char *_Atomic region;
} callers[CALLER_COUNT];

static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static bool exiting;
static pid_t owner;

void activity_note_call(uint32_t correlation)
{
    struct caller *caller = &callers[correlation % CALLER_COUNT];
    const char *region = channel_current_region();

    caller->correlation = 0;
    caller->tid = channel_thread_id();
    caller->region = region ? region : nvtx_current_path();
    caller->correlation = correlation;
}

static void send_work(struct message *message, uint32_t ordinal, uint32_t correlation)
{
    const struct caller *caller = &callers[correlation % CALLER_COUNT];

    if (caller->correlation == correlation) {
        message->is.tid = caller->tid;
        message->detail = caller->region;
    }
    if (caller->correlation != correlation) {
        message->is.tid = 0;
        message->detail = NULL;
    }
    message->is.device = device_key(ordinal);
    /* Work that had not finished at exit has no times. */
    if (message->is.begin_ns && message->is.end_ns && message->is.device)
        channel_send(message);
    else
        channel_count_lost(1);
}

static uint64_t volume(int32_t x, int32_t y, int32_t z)
{
    return (uint64_t)x * (uint64_t)y * (uint64_t)z;
}

/* Later versions of a record only add members at its end. */
static void send_kernel(const CUpti_ActivityKernel9 *kernel)
{
    uint64_t block = volume(kernel->blockX, kernel->blockY, kernel->blockZ);
    struct message message = {
        .is = {.kind = MESSAGE_DISPATCH,
               .begin_ns = kernel->start,
               .end_ns = kernel->end,
               .queue = kernel->streamId,
               .grid = block * volume(kernel->gridX, kernel->gridY, kernel->gridZ),
               .workgroup = block,
               .graph = kernel->graphId},
        .name = kernel->name ? kernel->name : "(unnamed)"};

    send_work(&message, kernel->deviceId, kernel->correlationId);
    if (!kernel->graphId)
        channel_owe(-1);
}

static const char *direction_of(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return "host_to_device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return "device_to_host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return "host_to_host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return "peer_to_peer";
    default:
        return "device_to_device";
    }
}

/* The three records of copies and fills name their members alike. */
#define SEND_COPY(copy, direction)                                                                 \
    send_work(&(struct message){.is = {.kind = MESSAGE_COPY,                                       \
                                       .begin_ns = (copy)->start,                                  \
                                       .end_ns = (copy)->end,                                      \
                                       .queue = (copy)->streamId,                                  \
                                       .bytes = (copy)->bytes},                                    \
                                .name = (direction)},                                              \
              (copy)->deviceId, (copy)->correlationId)

static void send_record(const CUpti_Activity *record)
{
    const CUpti_ActivityMemcpy5 *copy = (const CUpti_ActivityMemcpy5 *)record;

    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        send_kernel((const CUpti_ActivityKernel9 *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        SEND_COPY(copy, direction_of(copy->copyKind));
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        SEND_COPY((const CUpti_ActivityMemcpyPtoP4 *)record, "peer_to_peer");
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        SEND_COPY((const CUpti_ActivityMemset4 *)record, "fill");
}

/* Without a buffer CUPTI drops records, and counts them. */
static void give_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *record_limit = 0;
}

/* Dropped kernels were also owed, and must not count twice. */
static void count_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;

    if (cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS && dropped) {
        channel_count_lost(dropped);
        channel_owe(-(int64_t)dropped);
    }
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t filled)
{
    CUpti_Activity *record = NULL;

    (void)size;
    while (filled && cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS)
        send_record(record);
    count_dropped(context, stream);
    free(buffer);
}

/* So that a process that is killed, or leaves by _exit, loses only its last records. */
static void *keep_flushing(void *unused)
{
    for (bool done = false; !done;) {
        usleep(FLUSH_MS * 1000);
        pthread_mutex_lock(&flushing);
        if (!(done = exiting))
            cuptiActivityFlushAll(0);
        pthread_mutex_unlock(&flushing);
    }
    return unused;
}

static void flush_for_exit(void)
{
    /* A forked child holds copies of its parent's records. */
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&flushing);
    exiting = true;
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_dropped(NULL, 0);
    pthread_mutex_unlock(&flushing);
}

/* If this fails, the records stay owed, and so are counted. */
void activity_flush_at_exit(void)
{
    atexit(flush_for_exit);
}

static uint64_t timestamp(void)
{
    return clock_now_ns();
}

int activity_start(struct pmux_error *error)
{
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
    int rc = CUPTI(error, cuptiActivityRegisterTimestampCallback, timestamp);
    pthread_t thread;

    if (rc == 0)
        rc = CUPTI(error, cuptiActivityRegisterCallbacks, give_buffer, take_buffer);
    for (size_t i = 0; i < COUNT_OF(kinds) && rc == 0; i++)
        rc = CUPTI(error, cuptiActivityEnable, kinds[i]);
    if (rc < 0)
        return rc;
    owner = getpid();
    activity_flush_at_exit();
    if (thread_start(&thread, keep_flushing, NULL) == 0)
        pthread_detach(thread);
    return 0;
}
