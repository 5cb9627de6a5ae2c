/* Kernels and copies, from CUPTI's activity records. */
#include "backends/nvidia/inject/inject.h"

#include "lib/channel/thread.h"
#include "lib/gpu_names/marks.h"
#include "lib/support/array.h"
#include "lib/support/clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define TAKEN_OVER                                                                                 \
    "another profiler inside the command, such as torch.profiler, took CUPTI's records from pmux"

enum { BUFFER_SIZE = 1 << 20, FLUSH_MS = 200 };

static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET};

static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER, switching = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_enabled, was_needed; /* the second, since the flusher last looked */
static bool exiting;
static _Atomic pid_t owner;

/* ---- Records ---- */

/* A copy to pageable memory makes even an asynchronous call wait, and only its record shows that.
 */
static void send_work(struct message *message, uint32_t ordinal, uint32_t correlation, bool blocks)
{
    bool is_kernel = message->is.kind == MESSAGE_DISPATCH && !message->is.graph;
    struct launch launch = {0};

    if (!launch_settle(correlation, is_kernel, &launch))
        return;
    message->is.tid = launch.tid;
    message->is.launch_ns = launch.begin_ns;
    message->is.number = launch.number;
    message->detail = launch.region;
    message->is.device = device_key(ordinal);
    /* Work that had not finished at exit has no times. */
    if (message->is.begin_ns && message->is.end_ns && message->is.device)
        channel_send(message);
    else
        channel_count_lost(1);
    if (blocks && launch.end_ns && !marks_of_call(launch.function))
        channel_send(&(struct message){.is = {.kind = MESSAGE_CALL,
                                              .tid = launch.tid,
                                              .flags = PMUX_CALL_SYNCHRONIZES,
                                              .begin_ns = launch.begin_ns,
                                              .end_ns = launch.end_ns},
                                       .name = launch.function});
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

    send_work(&message, kernel->deviceId, kernel->correlationId, false);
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
#define SEND_COPY(copy, direction, blocks)                                                         \
    send_work(&(struct message){.is = {.kind = MESSAGE_COPY,                                       \
                                       .begin_ns = (copy)->start,                                  \
                                       .end_ns = (copy)->end,                                      \
                                       .queue = (copy)->streamId,                                  \
                                       .bytes = (copy)->bytes},                                    \
                                .name = (direction)},                                              \
              (copy)->deviceId, (copy)->correlationId, blocks)

static void send_record(const CUpti_Activity *record)
{
    const CUpti_ActivityMemcpy5 *copy = (const CUpti_ActivityMemcpy5 *)record;

    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        send_kernel((const CUpti_ActivityKernel9 *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        SEND_COPY(copy, direction_of(copy->copyKind),
                  copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        SEND_COPY((const CUpti_ActivityMemcpyPtoP4 *)record, "peer_to_peer", false);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        SEND_COPY((const CUpti_ActivityMemset4 *)record, "fill", false);
}

/* Without a buffer CUPTI drops records, and counts them. */
static void give_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *record_limit = 0;
}

static void count_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;

    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped)
        launches_count_dropped(dropped);
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t filled)
{
    CUpti_Activity *record = NULL;

    (void)size;
    while (filled && cupti.cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS)
        send_record(record);
    count_dropped(context, stream);
    free(buffer);
}

/* ---- Tracing costs each launch time, so it is off outside the capture window ---- */

void activity_need(void)
{
    struct pmux_error error;
    int rc = 0;

    was_needed = true;
    if (is_enabled || !owner)
        return;
    pthread_mutex_lock(&switching);
    for (size_t i = 0; i < COUNT_OF(kinds) && !is_enabled && rc == 0; i++)
        rc = CUPTI(&error, cuptiActivityEnable, kinds[i]);
    if (rc < 0)
        channel_tell_unseen(error.message);
    if (!is_enabled)
        announce_window();
    is_enabled = true;
    pthread_mutex_unlock(&switching);
}

/* A launch says that it needs tracing before it looks whether that is on, and this does the two in
 * the other order. So one of them sees the other. */
static void disable_unless_needed(void)
{
    if (!is_enabled)
        return;
    pthread_mutex_lock(&switching);
    is_enabled = false;
    if (atomic_exchange(&was_needed, false))
        is_enabled = true;
    for (size_t i = 0; i < COUNT_OF(kinds) && !is_enabled; i++)
        cupti.cuptiActivityDisable(kinds[i]);
    pthread_mutex_unlock(&switching);
}

/* It looks ahead, so that the window's first launch need not wait. */
static void follow_window(void)
{
    uint64_t now_ns = clock_now_ns();

    if (channel_window_meets(now_ns, now_ns + UINT64_C(2000000) * FLUSH_MS))
        activity_need();
    else
        disable_unless_needed();
}

/* ---- Flushing ---- */

/* So that a process that is killed, or leaves by _exit, loses only its last records. CUPTI keeps a
 * buffer back until all its work has ended, and forcing it out would spoil the rest. */
static void *keep_flushing(void *unused)
{
    for (bool done = false; !done;) {
        usleep(FLUSH_MS * 1000);
        pthread_mutex_lock(&flushing);
        if (!(done = exiting)) {
            cupti.cuptiActivityFlushAll(0);
            follow_window();
        }
        pthread_mutex_unlock(&flushing);
    }
    return unused;
}

/* CUPTI has one client for its buffers, and tells the one before nothing when another comes. But a
 * forced flush gives a record for every kernel, finished or not. */
static void flush_for_exit(void)
{
    /* A forked child holds copies of its parent's records. */
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&flushing);
    exiting = true;
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_dropped(NULL, 0);
    if (launches_finish())
        channel_tell_unseen(TAKEN_OVER);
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
    int rc = CUPTI(error, cuptiActivityRegisterTimestampCallback, timestamp);
    pthread_t thread;

    if (rc < 0 || (rc = CUPTI(error, cuptiActivityRegisterCallbacks, give_buffer, take_buffer)) < 0)
        return rc;
    owner = getpid();
    follow_window();
    activity_flush_at_exit();
    if (thread_start(&thread, keep_flushing, NULL) == 0)
        pthread_detach(thread);
    return 0;
}
