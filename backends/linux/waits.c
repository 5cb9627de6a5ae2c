/* Records waits, each with a copy of its thread's stack. The family's watcher must never be held
 * up, and naming a frame can take long, so a thread of this file's passes them on. */
#include "backends/linux/account/family.h"
#include "backends/linux/internal.h"
#include "lib/support/buffer.h"

#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
enum { MACHINE = EM_X86_64, STACK_POINTER = 7 };
#elif defined(__aarch64__)
enum { MACHINE = EM_AARCH64, STACK_POINTER = 31 };
#else
enum { MACHINE = EM_NONE, STACK_POINTER = 0 };
#endif

enum {
    STACK_BYTES = 64 << 10,
    NEAR_BITS = 24,
    MAPS_LIMIT = 64 << 20,
    QUEUE_LIMIT = 4096 /* waits; past it, their stacks are not copied */
};

static const char *const reason_names[] = {
    [WAIT_SLEEP] = "sleep", [WAIT_DISK] = "disk",   [WAIT_SOCKET] = "socket",
    [WAIT_PIPE] = "pipe",   [WAIT_LOCK] = "lock",   [WAIT_ACCELERATOR] = "accelerator",
    [WAIT_OTHER] = "other", [WAIT_CHILD] = "child",
};

struct queued_wait {
    struct wait wait;
    enum wait_reason reason;
    const char *mappings;
};

typedef ARRAY_OF(struct queued_wait) wait_queue;

/* What was last read of one process. Its mappings are taken to stay while the rest does. */
struct layout {
    long size;   /* of its address space */
    uint64_t pc; /* of its last wait, which an exec moves far away */
    int mappings;
};

struct recording {
    struct instance *instance;
    const struct pmux_sink *sink;
    uint32_t run;
    struct family *family;

    /* The watcher's. */
    struct map mappings; /* each different list of code, as the lines of /proc/PID/maps */
    struct map pids;
    ARRAY_OF(struct layout) layouts;
    char stack[STACK_BYTES];

    pthread_t deliverer;
    pthread_mutex_t lock; /* for the next four */
    pthread_cond_t changed;
    wait_queue queue;
    bool is_stopping, has_lost;

    /* The deliverer's. */
    struct map told_pids, told_names;
    ARRAY_OF(const char *) told_mappings;
    int failure;
};

/* ---- Seeing ---- */

static int read_mappings(struct recording *recording, struct task task)
{
    struct buffer all = {0}, code = {0};
    struct pmux_error error;
    char path[PROC_PATH_SIZE], *rest, *line;
    int index = -1;

    proc_path(path, task, "maps");
    rest = buffer_read_file(&all, path, MAPS_LIMIT, &error) < 0 ? NULL : (char *)buffer_text(&all);
    while ((line = strsep(&rest, "\n"))) {
        const char *mode = strchr(line, ' ');

        if (mode && strlen(mode) > 3 && mode[3] == 'x')
            buffer_printf(&code, "%s\n", line);
    }
    if (code.length && !code.failed)
        index = map_add_text(&recording->mappings, buffer_text(&code));
    buffer_free(&all);
    buffer_free(&code);
    return index;
}

static int find_mappings(struct recording *recording, struct task task, uint64_t pc)
{
    int index = map_add(&recording->pids, &task.pid, sizeof task.pid);
    struct layout *layout;
    char sizes[128];

    if (index < 0 || !ARRAY_EXTEND(recording->layouts, (size_t)index + 1) ||
        proc_read_file(task, "statm", sizes, sizeof sizes) < 0)
        return -1;
    layout = &recording->layouts.items[index];
    if (strtol(sizes, NULL, 10) != layout->size || (pc ^ layout->pc) >> NEAR_BITS)
        *layout = (struct layout){strtol(sizes, NULL, 10), pc, read_mappings(recording, task)};
    return layout->mappings;
}

static bool is_behind(struct recording *recording)
{
    bool is_so;

    pthread_mutex_lock(&recording->lock);
    is_so = recording->queue.count > QUEUE_LIMIT;
    pthread_mutex_unlock(&recording->lock);
    return is_so;
}

static void saw(void *context, struct task task, struct site *site)
{
    struct recording *recording = context;
    size_t size = site->sp && !is_behind(recording)
                      ? proc_read_memory(task, site->sp, recording->stack, STACK_BYTES)
                      : 0;

    if (size && (site->stack = malloc(size))) {
        memcpy(site->stack, recording->stack, size);
        site->stack_size = size;
    }
    if (site->pc)
        site->mappings = find_mappings(recording, task, site->pc);
    if (proc_read_file(task, "comm", site->thread_name, sizeof site->thread_name) == 0)
        site->thread_name[strcspn(site->thread_name, "\n")] = '\0';
}

static void report(void *context, const struct wait *wait)
{
    struct recording *recording = context;
    struct queued_wait queued = {.wait = *wait, .reason = wait_reason(wait)};

    if (wait->site && wait->site->mappings >= 0)
        queued.mappings = recording->mappings.entries.items[wait->site->mappings].key;
    pthread_mutex_lock(&recording->lock);
    if (ARRAY_PUSH(recording->queue, queued))
        site_hold(wait->site);
    else
        recording->has_lost = true;
    pthread_cond_signal(&recording->changed);
    pthread_mutex_unlock(&recording->lock);
}

/* ---- Delivering ---- */

static int push(const struct recording *recording, struct task task, struct pmux_record record)
{
    record.size = sizeof record;
    record.run = recording->run;
    record.pid = (uint32_t)task.pid;
    record.tid = (uint32_t)task.tid;
    return recording->sink->record(recording->sink, &record);
}

/* A wait is delivered after the process has moved on, so its mappings come with it. */
static int tell_mappings(struct recording *recording, struct task task, const char *mappings)
{
    int index = map_add(&recording->told_pids, &task.pid, sizeof task.pid), rc;
    char *copy, *rest, *line;

    if (index < 0 || !ARRAY_EXTEND(recording->told_mappings, (size_t)index + 1))
        return -ENOMEM;
    if (recording->told_mappings.items[index] == mappings)
        return 0;
    recording->told_mappings.items[index] = mappings;
    if (!(rest = copy = strdup(mappings)))
        return -ENOMEM;
    rc = push(recording, task, (struct pmux_record){.kind = PMUX_RECORD_EXEC});
    while (rc == 0 && (line = strsep(&rest, "\n"))) {
        struct pmux_record mapping = {.kind = PMUX_RECORD_MAPPING};

        if (proc_parse_mapping(line, &mapping))
            rc = push(recording, task, mapping);
    }
    free(copy);
    return rc;
}

static int tell_name(struct recording *recording, struct task task, const char *name)
{
    size_t known = recording->told_names.entries.count;
    char key[64];

    snprintf(key, sizeof key, "%d %s", task.tid, name);
    if (map_add_text(&recording->told_names, key) < 0)
        return -ENOMEM;
    if (recording->told_names.entries.count == known)
        return 0;
    return push(recording, task, (struct pmux_record){.kind = PMUX_RECORD_NAME, .name = name});
}

static int deliver(struct recording *recording, const struct queued_wait *queued)
{
    const struct wait *wait = &queued->wait;
    const struct site *site = wait->site;
    struct pmux_user_state user = {
        .size = sizeof user, .machine = MACHINE, .known = 1ull << STACK_POINTER};
    struct pmux_record record = {.kind = PMUX_RECORD_WAIT,
                                 .name = reason_names[queued->reason],
                                 .begin_ns = wait->begin_ns,
                                 .end_ns = wait->begin_ns + (uint64_t)wait->total_ns,
                                 .id = wait->count,
                                 .weight = (uint64_t)wait->weight_ns,
                                 .flags = wait->is_idle ? PMUX_WAIT_IDLE : 0};
    int rc = 0;

    if (site && !wait->is_seen)
        record.flags |= PMUX_WAIT_INFERRED;
    /* What a sleep went through is of no interest. */
    if (site && site->blocker.detail[0] && queued->reason == site->blocker.reason)
        record.detail = site->blocker.detail;
    if (site && site->thread_name[0])
        rc = tell_name(recording, wait->task, site->thread_name);
    if (rc == 0 && site && queued->mappings) {
        user.pc = site->pc;
        user.registers[STACK_POINTER] = site->sp;
        user.stack = site->stack;
        user.stack_size = site->stack_size;
        record.user = &user;
        rc = tell_mappings(recording, wait->task, queued->mappings);
    }
    return rc < 0 ? rc : push(recording, wait->task, record);
}

static void *deliver_all(void *context)
{
    struct recording *recording = context;

    for (bool is_last = false; !is_last;) {
        wait_queue taken;

        pthread_mutex_lock(&recording->lock);
        while (!recording->queue.count && !recording->is_stopping)
            pthread_cond_wait(&recording->changed, &recording->lock);
        is_last = recording->is_stopping;
        taken = recording->queue;
        recording->queue = (wait_queue){0};
        pthread_mutex_unlock(&recording->lock);
        FOR_EACH (queued, taken) {
            if (!recording->failure)
                recording->failure = deliver(recording, queued);
            site_release(queued->wait.site);
        }
        free(taken.items);
    }
    return NULL;
}

/* ---- The extension ---- */

static int begin(void *self, const struct pmux_record_request *request, void **out,
                 struct pmux_error *error)
{
    struct recording *recording = calloc(1, sizeof *recording);
    sigset_t all, former;
    int code;

    if (!recording)
        return fail_memory(error);
    recording->instance = self;
    recording->sink = request->sink;
    recording->run = request->run;
    recording->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    recording->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    code = pthread_create(&recording->deliverer, NULL, deliver_all, recording);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (code) {
        free(recording);
        return fail(error, -code, "cannot start a thread for waits: %s", strerror(code));
    }
    *out = recording;
    return 0;
}

static int attach(void *handle, const struct pmux_target *target, struct pmux_error *error)
{
    struct recording *recording = handle;
    struct instance *instance = recording->instance;
    struct wait_listener listener = {recording, saw, report};
    struct family *family;
    bool is_further;

    if (target->kind != PMUX_TARGET_COMMAND && target->kind != PMUX_TARGET_PROCESS)
        return fail(error, -EOPNOTSUPP, "waits are followed only for a command or -p");
    if (!(family = family_join(&instance->family, instance->host, target, FIGURES_ALL, &listener,
                               &is_further)))
        return fail_memory(error);
    if (recording->family)
        recording->family->account.destroy(&recording->family->account);
    recording->family = family;
    return 0;
}

static int tell_limits(const struct recording *recording)
{
    const struct family *family = recording->family;
    int rc = 0;

    if (!family->has_records)
        rc = sink_note(recording->sink, PMUX_LEVEL_WARNING,
                       "without records of switches, waits are sampled every 10 ms or more, so "
                       "their times are rough");
    else if (family->threads.unrecorded_ns)
        rc = sink_note(recording->sink, PMUX_LEVEL_WARNING,
                       "some records of context switches were lost, so some waits are missing");
    if (rc == 0 && family->inspector.was_refused)
        rc = sink_note(recording->sink, PMUX_LEVEL_WARNING,
                       "the kernel hid where some threads waited; start the program under pmux, or "
                       "run pmux as root");
    return rc;
}

static int end(void *handle, struct pmux_error *error)
{
    struct recording *recording = handle;
    struct family *family = recording->family;
    int rc;

    if (family)
        family_end_waits(family);
    pthread_mutex_lock(&recording->lock);
    recording->is_stopping = true;
    pthread_cond_signal(&recording->changed);
    pthread_mutex_unlock(&recording->lock);
    pthread_join(recording->deliverer, NULL);
    rc = recording->failure;
    if (recording->has_lost || (family && family->threads.elapsed.gaps.has_failed))
        rc = -ENOMEM;
    if (rc == 0 && family)
        rc = tell_limits(recording);
    if (family)
        family->account.destroy(&family->account);
    map_free(&recording->mappings);
    map_free(&recording->pids);
    map_free(&recording->told_pids);
    map_free(&recording->told_names);
    free(recording->layouts.items);
    free(recording->told_mappings.items);
    free(recording);
    if (rc == -ENOMEM)
        return fail_memory(error);
    return rc < 0 ? fail(error, rc, "cannot keep the waits") : 0;
}

const struct pmux_record_extension wait_extension = {
    .size = sizeof wait_extension, .begin = begin, .attach = attach, .end = end};
