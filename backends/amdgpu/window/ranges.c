/* ROCTx's ranges, in the tool's place. Those that meet the window go into a file of its format. */
#include "backends/amdgpu/window/window.h"

#include "lib/support/array.h"
#include "lib/support/buffer.h"
#include "lib/support/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADER "Domain,Function,Process_Id,Thread_Id,Start_Timestamp,End_Timestamp\n"

/* Past this, a program is taken never to end its ranges, and only the window's are kept. */
enum { OPEN_LIMIT = 4096 };

struct range {
    uint64_t id; /* of one that was started, or 0 for one that was pushed */
    uint64_t begin_ns;
    pid_t tid;
    int level;
    bool opens_window;
    char *name;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(struct range) open_ranges;
static _Atomic uint64_t last_id;
static int descriptor = -1;
static char folder[PATH_MAX - 64]; /* a copy, since programs clear their environment */
static _Thread_local pid_t thread_id;
static _Thread_local int depth;

static pid_t own_thread(void)
{
    if (!thread_id)
        thread_id = gettid();
    return thread_id;
}

static void write_range(const struct range *range, uint64_t end_ns)
{
    struct buffer line = {0};

    if (!gate_joined() || !gate_joined()->writes_ranges || !*folder ||
        !gate_was_open_since(clock_now_ns() - (rocm_now_ns() - range->begin_ns)))
        return;
    if (descriptor < 0) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/%d_marker_api_trace.csv", folder, getpid());
        descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        buffer_puts(&line, HEADER);
    }
    buffer_puts(&line, "MARKER_CORE_API,\"");
    for (const char *at = range->name; *at; at++) {
        if (*at == '"')
            buffer_putc(&line, '"');
        buffer_putc(&line, *at);
    }
    buffer_printf(&line, "\",%d,%d,%" PRIu64 ",%" PRIu64 "\n", getpid(), range->tid,
                  range->begin_ns, end_ns);
    if (line.failed || write(descriptor, line.data, line.length) != (ssize_t)line.length)
        gate_joined()->has_lost_ranges = true;
    buffer_free(&line);
}

static void begin_range(const char *name, struct range range)
{
    int saved = errno;
    bool is_kept = false;

    if (!name || !gate_joined())
        return;
    range.opens_window = gate_enter(name);
    range.tid = own_thread();
    pthread_mutex_lock(&lock);
    if (range.opens_window || open_ranges.count < OPEN_LIMIT) {
        range.name = strdup(name);
        range.begin_ns = rocm_now_ns();
        is_kept = range.name && ARRAY_PUSH(open_ranges, range);
    }
    pthread_mutex_unlock(&lock);
    if (!is_kept) {
        free(range.name);
        gate_joined()->has_lost_ranges = true;
    }
    errno = saved;
}

static void end_range(uint64_t id, int level)
{
    uint64_t end_ns = rocm_now_ns();
    struct range ended = {0};
    int saved = errno;

    pthread_mutex_lock(&lock);
    for (size_t i = open_ranges.count; i-- > 0 && !ended.name;) {
        struct range *range = &open_ranges.items[i];

        if (range->id != id || (!id && (range->tid != own_thread() || range->level != level)))
            continue;
        ended = *range;
        *range = open_ranges.items[--open_ranges.count];
        write_range(&ended, end_ns);
    }
    pthread_mutex_unlock(&lock);
    if (ended.opens_window)
        gate_leave();
    free(ended.name);
    errno = saved;
}

PMUX_EXPORT int roctxRangePushA(const char *name);
int roctxRangePushA(const char *name)
{
    begin_range(name, (struct range){.level = depth});
    return depth++;
}

PMUX_EXPORT int roctxRangePop(void);
int roctxRangePop(void)
{
    if (!depth)
        return -1;
    end_range(0, --depth);
    return depth;
}

PMUX_EXPORT uint64_t roctxRangeStartA(const char *name);
uint64_t roctxRangeStartA(const char *name)
{
    uint64_t id = ++last_id;

    begin_range(name, (struct range){.id = id});
    return id;
}

PMUX_EXPORT void roctxRangeStop(uint64_t id);
void roctxRangeStop(uint64_t id)
{
    if (id)
        end_range(id, 0);
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

/* The child has a file of its own, and is still inside the ranges of the thread that forked. */
static void after_fork_in_child(void)
{
    pid_t former = thread_id;

    thread_id = 0;
    FOR_EACH (range, open_ranges)
        if (range->tid == former)
            range->tid = own_thread();
    if (descriptor >= 0)
        close(descriptor);
    descriptor = -1;
    after_fork();
}

__attribute__((constructor)) static void prepare(void)
{
    const char *given = secure_getenv(AMDGPU_FOLDER);

    gate_joined();
    if (given && strlen(given) < sizeof folder &&
        pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0)
        memcpy(folder, given, strlen(given) + 1);
}

__attribute__((destructor)) static void write_open_ranges(void)
{
    pthread_mutex_lock(&lock);
    FOR_EACH (range, open_ranges)
        write_range(range, rocm_now_ns());
    pthread_mutex_unlock(&lock);
}
