/* Keeps each command's event until it has finished. Events are looked at whenever the program
 * enqueues or waits, and not from callbacks, which some drivers deliver late or never: once the
 * program has seen a command finish, its record is out, even if the process then crashes. */
#include "backends/opencl/layer/layer.h"

#include "lib/support/clock.h"
#include "lib/support/map.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct queue {
    struct queue_disguise disguise;
    struct device *device;
    uint64_t number;
    struct command *first, *last;
    struct queue *next_busy;
    bool listed;    /* among the busy ones */
    bool collected; /* some thread is looking at `first` */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t hooks = PTHREAD_ONCE_INIT;
static struct map handles;
static ARRAY_OF(struct queue *) queues; /* never freed: drivers reuse handles, and so these */
static struct queue *busy;
static uint64_t queues_made;

static struct queue *find_queue(cl_command_queue handle)
{
    int index = map_find(&handles, &handle, sizeof handle);

    return index >= 0 && (size_t)index < queues.count ? queues.items[index] : NULL;
}

static bool read_time(cl_event event, cl_profiling_info which, cl_ulong *time)
{
    return below.clGetEventProfilingInfo(event, which, sizeof *time, time, NULL) == CL_SUCCESS;
}

/* A command is queued during the call that enqueues it, and has ended by now. That bounds the
 * offset between the clocks. Moving the offset only as far as each command demands converges on
 * the true one, and follows drift. */
static int64_t align_clock(const struct command *command, cl_ulong queued, cl_ulong start,
                           cl_ulong end)
{
    bool has_queued = queued && queued <= start;
    int64_t offset = command->device->clock_offset;
    int64_t lowest = (int64_t)(command->message.is.launch_ns - (has_queued ? queued : start));
    int64_t highest = (int64_t)(clock_now_ns() - end);

    if (has_queued && (int64_t)(command->returned_ns - queued) < highest)
        highest = (int64_t)(command->returned_ns - queued);
    if (!offset || offset < lowest)
        offset = lowest;
    if (offset > highest)
        offset = highest;
    command->device->clock_offset = offset;
    return offset;
}

static void send_command(struct command *command)
{
    cl_ulong queued = 0, start, end;
    uint64_t offset;

    if (!read_time(command->event, CL_PROFILING_COMMAND_START, &start) ||
        !read_time(command->event, CL_PROFILING_COMMAND_END, &end) || !start || end < start) {
        channel_count_lost(1);
        return;
    }
    read_time(command->event, CL_PROFILING_COMMAND_QUEUED, &queued);
    offset = (uint64_t)align_clock(command, queued, start, end);
    command->message.is.begin_ns = start + offset;
    command->message.is.end_ns = end + offset;
    channel_send(&command->message);
}

/* False while the command is yet to finish. One that failed never ran, and is no loss. */
static bool settle(struct command *command)
{
    cl_int status = CL_COMPLETE;

    below.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                         NULL);
    if (status > CL_COMPLETE)
        return false;
    if (status == CL_COMPLETE)
        send_command(command);
    channel_owe(-1);
    below.clReleaseEvent(command->event);
    return true;
}

/* Called with the lock, which it lets go of in between. Stopping at the first unfinished command
 * keeps this cheap; what an out-of-order queue has finished behind it is sent later. */
static void collect_queue(struct queue *queue, bool past_unfinished)
{
    struct command *before = NULL, *command;

    if (queue->collected)
        return;
    queue->collected = true;
    while ((command = before ? before->next : queue->first)) {
        bool settled;

        pthread_mutex_unlock(&lock);
        settled = settle(command);
        pthread_mutex_lock(&lock);
        if (settled) {
            *(before ? &before->next : &queue->first) = command->next;
            if (queue->last == command)
                queue->last = before;
            free(command);
        } else if (past_unfinished) {
            before = command;
        } else {
            break;
        }
    }
    queue->collected = false;
}

/* A queue leaves the list only while no thread is walking it. */
static void collect_busy(bool past_unfinished)
{
    static unsigned walkers;

    pthread_mutex_lock(&lock);
    walkers++;
    for (struct queue *queue = busy; queue; queue = queue->next_busy)
        collect_queue(queue, past_unfinished);
    if (--walkers == 0) {
        for (struct queue **link = &busy; *link;) {
            (*link)->listed = (*link)->first != NULL;
            if ((*link)->listed)
                link = &(*link)->next_busy;
            else
                *link = (*link)->next_busy;
        }
    }
    pthread_mutex_unlock(&lock);
}

void tracker_collect(void)
{
    collect_busy(false);
}

static void collect_at_exit(void)
{
    collect_busy(true);
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

/* The commands under way are the parent's to report. */
static void after_fork_in_child(void)
{
    for (; busy; busy = busy->next_busy) {
        busy->first = busy->last = NULL;
        busy->listed = busy->collected = false;
    }
    pthread_mutex_unlock(&lock);
}

/* This late, so that the handler runs before those with which the drivers shut down. If it cannot
 * be added, what it would have sent stays owed, and so is counted. */
static void add_hooks(void)
{
    atexit(collect_at_exit);
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

void tracker_add_queue(cl_command_queue handle, cl_device_id device_handle,
                       const struct queue_disguise *disguise)
{
    struct device *device = device_of(device_handle);
    struct queue *queue = NULL;
    int index;

    pthread_once(&hooks, add_hooks);
    pthread_mutex_lock(&lock);
    index = map_add(&handles, &handle, sizeof handle);
    if (index >= 0 && ARRAY_EXTEND(queues, (size_t)index + 1)) {
        if (!queues.items[index])
            queues.items[index] = calloc(1, sizeof *queue);
        queue = queues.items[index];
    }
    if (queue) {
        queue->disguise = *disguise;
        queue->device = device;
        queue->number = ++queues_made;
    }
    pthread_mutex_unlock(&lock);
}

bool tracker_is_disguised(cl_command_queue handle, struct queue_disguise *disguise)
{
    const struct queue *queue;
    bool disguised;

    pthread_mutex_lock(&lock);
    queue = find_queue(handle);
    disguised = queue && queue->disguise.hides_profiling;
    if (disguised && disguise)
        *disguise = queue->disguise;
    pthread_mutex_unlock(&lock);
    return disguised;
}

static void append(struct queue *queue, struct command *command)
{
    command->device = queue->device;
    command->message.is.device = queue->device->key;
    command->message.is.queue = queue->number;
    *(queue->last ? &queue->last->next : &queue->first) = command;
    queue->last = command;
    if (!queue->listed) {
        queue->listed = true;
        queue->next_busy = busy;
        busy = queue;
    }
}

void tracker_follow(cl_command_queue handle, const struct command *command)
{
    size_t name_size = strlen(command->message.name) + 1;
    struct command *copy = malloc(sizeof *copy + name_size);
    struct queue *queue;
    bool followed;

    channel_owe(1);
    pthread_mutex_lock(&lock);
    queue = find_queue(handle);
    followed = copy && queue && queue->device;
    if (followed) {
        *copy = *command;
        copy->message.name = memcpy(copy + 1, command->message.name, name_size);
        append(queue, copy);
        collect_queue(queue, false);
    }
    pthread_mutex_unlock(&lock);
    if (!followed) {
        free(copy);
        below.clReleaseEvent(command->event);
    }
}
