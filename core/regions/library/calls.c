/* The library's lock, and what it does when it is loaded, at a fork, and at each exit. */
#include "core/regions/library/calls.h"

#include "core/regions/handover.h"
#include "core/regions/library/edges.h"
#include "core/regions/library/linkage.h"
#include "core/regions/library/precedence.h"
#include "core/regions/library/report.h"
#include "core/regions/library/shelter.h"

#include <pmux/pmux.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

_Thread_local struct thread *own_thread __attribute__((tls_model("initial-exec")));

/* Initial-exec storage is scarce for a library that is loaded late, so the text is on the heap. */
static _Thread_local struct pmux_error *last_error;
static _Thread_local bool is_inside;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;
static bool is_hooked, is_leaving;
static struct pmux_error unkept_error;

static void end_open_regions(struct call *call, const char *event)
{
    for (struct thread *thread = call->thread; thread && thread->current->parent;) {
        fail(call->error, 0, "region '%.200s' was still open when %s; it is counted up to then",
             thread->current->path, event);
        call_note_misuse(call, 0);
        edge_end(thread);
    }
}

static void on_thread_exit(void *unused)
{
    struct call call;

    (void)unused;
    if (!call_enter(&call))
        return;
    end_open_regions(&call, "its thread ended");
    precedence_settle(call.thread);
    if (call.thread)
        thread_close(call.thread);
    call.thread = NULL;
    call_leave(&call, 0);
    pthread_setspecific(exit_key, NULL);
    free(last_error);
    last_error = NULL;
}

static void before_fork(void)
{
    if (!is_inside)
        pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    if (!is_inside)
        pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    int saved_errno = errno, cancel_state;

    if (is_inside)
        return;
    own_thread = NULL;
    is_inside = true;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    threads_forget();
    pthread_setcancelstate(cancel_state, NULL);
    is_inside = false;
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

/* Another library's constructor can begin a region before ours has run. */
static void hook(void)
{
    is_hooked =
        is_hooked || (pthread_key_create(&exit_key, on_thread_exit) == 0 &&
                      pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0);
}

bool call_enter(struct call *call)
{
    if (is_inside)
        return false;
    *call = (struct call){.thread = calling_thread(), .saved_errno = errno};
    shelter_block_signals(&call->mask);
    is_inside = true;
    own_thread = NULL;
    if (call->thread)
        edge_pause(call->thread);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call->cancel_state);
    pthread_mutex_lock(&lock);
    shelter_admit(&call->mask);
    hook();
    if (threads_are_inherited())
        threads_forget();
    if (!last_error && is_hooked && (is_leaving || pthread_setspecific(exit_key, &exit_key) == 0))
        last_error = calloc(1, sizeof *last_error);
    call->error = last_error ? last_error : &unkept_error;
    return true;
}

int call_leave(struct call *call, int rc)
{
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(call->cancel_state, NULL);
    errno = call->saved_errno;
    if (call->thread)
        edge_resume(call->thread);
    own_thread = call->thread;
    is_inside = false;
    pthread_sigmask(SIG_SETMASK, &call->mask, NULL);
    return rc;
}

int call_start_thread(struct call *call)
{
    int rc = call->thread ? 0 : process_start(call->error);

    if (rc < 0 || call->thread || process.state != STATE_COUNTING)
        return rc;
    rc = last_error ? thread_open(&call->thread, call->error) : fail_memory(call->error);
    if (rc < 0)
        return call_note_misuse(call, rc);
    edge_pause(call->thread);
    return 0;
}

int call_note_misuse(const struct call *call, int rc)
{
    process_note(PMUX_LEVEL_WARNING, call->error->message);
    return rc;
}

const char *pmux_last_error(void)
{
    return last_error ? last_error->message : "";
}

/* In a program that has libpmux.a in it, this runs before its own constructors and after its own
 * destructors, as it would in libpmux.so. */
enum { OUTERMOST = 101 };

__attribute__((constructor(OUTERMOST))) static void on_load(void)
{
    struct pmux_error told_at_first_region;
    struct call call;

    if ((!secure_getenv(HANDOVER_VARIABLE) && !settings_are_in_environment()) || !call_enter(&call))
        return;
    process_reach_store(&told_at_first_region);
    call_leave(&call, 0);
}

/* The process that made the store reports for its children too, unless they outlive it. */
static bool should_report(void)
{
    struct store_header *header = process.store.header;

    if (process.is_under_stat || !header)
        return false;
    if (process.owner == getpid()) {
        atomic_store(&header->owner_has_left, true);
        return store_next(&process.store, 0) != 0;
    }
    return threads_have_counted() &&
           (atomic_load(&header->owner_has_left) || (kill(process.owner, 0) < 0 && errno == ESRCH));
}

/* Threads that end later must not call into code that may be gone. */
static void prepare_for_unloading(struct call *call)
{
    if (is_hooked)
        pthread_key_delete(exit_key);
    is_leaving = true;
    if (call->thread)
        thread_close(call->thread);
    call->thread = NULL;
}

__attribute__((destructor(OUTERMOST))) static void on_exit_of_process(void)
{
    struct call call;

    if (!call_enter(&call))
        return;
    end_open_regions(&call, "its program ended");
    precedence_settle(call.thread);
    if (call.thread && call.thread->reads_machine)
        atomic_store(&process.store.header->machine_reader, 0);
    if (should_report() && process_start(call.error) == 0)
        report_at_exit(call.error);
    if (linkage_can_be_unloaded)
        prepare_for_unloading(&call);
    call_leave(&call, 0);
}
