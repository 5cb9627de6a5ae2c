/* pmux/pmux.h. Each call on regions tries the common case first, and leaves all else to a function
 * that is kept out of line. */
#include "core/regions/library/calls.h"
#include "core/regions/library/edges.h"
#include "core/regions/library/report.h"

#include <math.h>
#include <pmux/pmux.h>
#include <string.h>

#define OUT_OF_LINE static __attribute__((noinline))

static const char *name_of(const struct pmux_handle *handle)
{
    return (const char *)handle;
}

HOT bool is_off(void)
{
    return RELAXED_LOAD(process.state) == STATE_OFF;
}

static int check_name(const char *name, struct pmux_error *error)
{
    if (!name || !*name)
        return fail(error, -EINVAL, "a region needs a name");
    if (strnlen(name, REGION_NAME_LIMIT + 1) > REGION_NAME_LIMIT)
        return fail(error, -ENAMETOOLONG, "the region's name '%.40s...' is longer than %d bytes",
                    name, REGION_NAME_LIMIT);
    return 0;
}

/* Runs both edges once, so that the first real region does not count the faults of their code. */
static void warm_up(struct thread *thread)
{
    struct node *scratch = thread_scratch_node(thread);

    if (!scratch)
        return;
    edge_resume(thread);
    edge_begin(thread, scratch);
    edge_pause(thread);
    edge_resume(thread);
    edge_end(thread);
    edge_pause(thread);
}

static int start_thread(struct call *call)
{
    bool is_new = !call->thread;
    int rc = call_start_thread(call);

    if (is_new && call->thread)
        warm_up(call->thread);
    return rc;
}

/* Sets *node, unless nothing is to be counted. */
static int find_or_add_node(struct call *call, const char *name, struct node **node)
{
    int rc = start_thread(call);
    struct thread *thread = call->thread;

    if (!thread)
        return rc;
    if ((rc = check_name(name, call->error)) < 0)
        return call_note_misuse(call, rc);
    if (thread->refused)
        rc = fail(call->error, -E2BIG, "the region around this one is not counted");
    else if (!(*node = thread_find_by_name(thread, name)) &&
             (rc = thread_add_node(thread, name, node, call->error)) < 0)
        call_note_misuse(call, rc);
    thread->refused += rc < 0;
    return rc;
}

/* The call that has just begun found that the program has closed descriptors of the thread. */
OUT_OF_LINE int begin_with_new_sets(struct thread *thread)
{
    struct node *node = thread->current;
    struct call call;

    if (!call_enter(&call))
        return 0;
    thread->current = node->parent;
    lanes_renew(thread);
    call_leave(&call, 0);
    edge_begin(thread, node);
    return 0;
}

OUT_OF_LINE int begin_slowly(const char *name, bool is_handle)
{
    struct thread *thread = calling_thread();
    struct node *node = NULL;
    struct call call;
    int rc = 0;

    if (thread && name && !thread->refused)
        node = is_handle ? thread_find_by_handle(thread, name) : thread_find_by_name(thread, name);
    if (!node && !call_enter(&call))
        return -EDEADLK;
    if (!node)
        rc = call_leave(&call, find_or_add_node(&call, name, &node));
    if (!node)
        return rc;
    thread = own_thread;
    node->parent->recent = node;
    edge_begin(thread, node);
    return thread->has_lost_lanes ? begin_with_new_sets(thread) : 0;
}

HOT bool is_called(const struct node *node, const char *name, bool is_handle)
{
    if (is_handle)
        return node->name == name;
    return LIKELY(node->literal == name) || (name && strcmp(node->name, name) == 0);
}

HOT int begin(const char *name, bool is_handle)
{
    struct thread *thread = calling_thread();
    struct node *node;
    bool is_whole;

    if (!thread)
        return is_off() ? 0 : begin_slowly(name, is_handle);
    node = LIKELY(thread->is_plain) ? thread->current->recent : NULL;
    if (!LIKELY(node && is_called(node, name, is_handle)))
        return begin_slowly(name, is_handle);
    is_whole = take_start(thread, node->start);
    enter_node(thread, node);
    return LIKELY(is_whole) ? 0 : begin_with_new_sets(thread);
}

int pmux_begin(const char *name)
{
    return begin(name, false);
}

int pmux_begin_handle(const struct pmux_handle *handle)
{
    return begin(name_of(handle), true);
}

static bool is_named(const struct node *node, const char *name)
{
    return node->name && name && strcmp(node->name, name) == 0;
}

static int end_out_of_turn(struct call *call, const char *name)
{
    int rc = start_thread(call);
    struct thread *thread = call->thread;
    const struct node *node;

    if (!thread)
        return rc;
    if ((rc = check_name(name, call->error)) < 0)
        return call_note_misuse(call, rc);
    if (thread->refused) {
        thread->refused--;
        return 0;
    }
    for (node = thread->current; node && !is_named(node, name);)
        node = node->parent;
    if (!node)
        return call_note_misuse(call, fail(call->error, -ENOENT,
                                           "an unmatched end of region '%.200s' is ignored: no "
                                           "region of that name was open on its thread",
                                           name));
    for (; thread->current != node; edge_end(thread))
        rc = call_note_misuse(call, fail(call->error, -EINVAL,
                                         "region '%.200s' was still open at the end of '%.200s', "
                                         "and is ended with it",
                                         thread->current->path, name));
    edge_end(thread);
    return rc;
}

OUT_OF_LINE int end_slowly(const char *name)
{
    struct thread *thread = calling_thread();
    struct call call;

    if (thread && !thread->refused && is_named(thread->current, name)) {
        edge_end(thread);
        return 0;
    }
    return call_enter(&call) ? call_leave(&call, end_out_of_turn(&call, name)) : -EDEADLK;
}

/* The name is compared once the counters are read, so that it is no part of the region. */
HOT int end(const char *name, bool is_handle)
{
    struct thread *thread = calling_thread();
    const struct node *node;

    if (!thread)
        return is_off() ? 0 : end_slowly(name);
    node = thread->current;
    if (!LIKELY(thread->is_plain && node->name))
        return end_slowly(name);
    take_end(thread, thread->now);
    if (!LIKELY(is_called(node, name, is_handle)))
        return end_slowly(name);
    leave_node(thread, thread->now, NULL);
    return 0;
}

int pmux_end(const char *name)
{
    return end(name, false);
}

int pmux_end_handle(const struct pmux_handle *handle)
{
    return end(name_of(handle), true);
}

const struct pmux_handle *pmux_register(const char *name)
{
    const char *handle = NULL;
    struct call call;

    if (!call_enter(&call))
        return NULL;
    if (check_name(name, call.error) == 0 && !(handle = map_intern(&process.names, name)))
        fail_memory(call.error);
    call_leave(&call, 0);
    return (const struct pmux_handle *)handle;
}

int pmux_pause(void)
{
    struct call call;
    int rc = 0;

    if (!calling_thread() && !is_off())
        rc = call_enter(&call) ? call_leave(&call, start_thread(&call)) : -EDEADLK;
    if (calling_thread())
        edge_pause(own_thread);
    return rc;
}

static int resume_unpaused(struct call *call)
{
    int rc = start_thread(call);

    if (!call->thread)
        return rc;
    return call_note_misuse(
        call, fail(call->error, -EINVAL, "pmux_resume is ignored on a thread that is not paused"));
}

int pmux_resume(void)
{
    struct call call;

    if (calling_thread() && own_thread->pauses)
        edge_resume(own_thread);
    else if (!is_off())
        return call_enter(&call) ? call_leave(&call, resume_unpaused(&call)) : -EDEADLK;
    return 0;
}

const char *pmux_current_region(void)
{
    return calling_thread() ? own_thread->current->path : NULL;
}

static int configure(const char *key, const char *value, struct pmux_error *error)
{
    int rc;

    if (process.state == STATE_COUNTING || process.state == STATE_FAILED)
        return fail(error, -EBUSY, "settings cannot change after the first region");
    if ((rc = settings_put(&process.settings, key, value, error)) < 0)
        return rc;
    process.state = STATE_WANTED;
    return process_make_store(error);
}

int pmux_configure(const char *key, const char *value)
{
    struct call call;

    return call_enter(&call) ? call_leave(&call, configure(key, value, call.error)) : -EDEADLK;
}

static int read_value(const char *path, const char *name, double *value, struct pmux_error *error)
{
    int rc;

    if (!path || !name || !value)
        return fail(error, -EINVAL, "pmux_read needs a path, a name and a place for the value");
    if ((rc = process_start(error)) < 0)
        return rc;
    if (process.state == STATE_OFF)
        return fail(error, -ENODATA,
                    "nothing is counted; run under `pmux stat`, set a PMUX_* variable, or call "
                    "pmux_configure");
    return report_read(path, name, value, error);
}

int pmux_read(const char *path, const char *name, double *value)
{
    struct call call;

    if (value)
        *value = NAN;
    return call_enter(&call) ? call_leave(&call, read_value(path, name, value, call.error))
                             : -EDEADLK;
}

int pmux_write_report(void)
{
    struct call call;
    int rc;

    if (!call_enter(&call))
        return -EDEADLK;
    rc = process_start(call.error);
    if (process.state == STATE_COUNTING && !process.is_under_stat)
        rc = report_write(call.error);
    return call_leave(&call, rc);
}
