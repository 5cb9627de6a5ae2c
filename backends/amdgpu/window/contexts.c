/* A context of rocprofiler-sdk is a set of services that start and stop together. Those that trace
 * or count run while the tool wants them to and the window is open. */
#include "backends/amdgpu/window/window.h"

#include "lib/channel/thread.h"
#include "lib/support/clock.h"
#include "lib/support/shared_memory.h"
#include "lib/support/window.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* ---- What is used of the SDK. A handle is a struct of one uint64_t, and success is 0. ---- */

enum { DISPATCH_ENQUEUE = 1, KIND_LIMIT = 256, SDK_ERROR = 1 };

/* It is passed in memory, and its size differs by release. */
struct unread_record {
    uint64_t words[4];
};

typedef int context_switch(uint64_t context);
typedef int context_maker(uint64_t *context);
typedef int kind_namer(int kind, const char **name, uint64_t *length);
typedef int buffer_service(uint64_t context, int kind, const int32_t *operations, size_t count,
                           uint64_t buffer);
typedef void call_listener(struct unread_record record, uint64_t *kept, void *argument);
typedef int callback_service(uint64_t context, int kind, const int32_t *operations, size_t count,
                             call_listener *listen, void *argument);
typedef int counting_service(uint64_t context, void *choose, void *choose_argument, void *record,
                             void *record_argument);

#define SDK(type, name) ((type *)dlsym(RTLD_NEXT, "rocprofiler_" name))

/* ---- The gate ---- */

enum { CONTEXT_LIMIT = 64 };

static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct gate *gate;
static context_switch *start_context, *stop_context;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct held {
    uint64_t handle;
    bool is_wanted, runs;
} held[CONTEXT_LIMIT];
static size_t held_count;
static uint64_t numbering; /* a context of pmux's own, or 0 */
static atomic_int openers; /* the ranges, or the one other cause, that keep the window open */
static _Atomic uint64_t closed_ns;
static atomic_bool has_timer;

static int follow(struct held *context)
{
    bool should_run = context->is_wanted && openers > 0;
    int status = 0;

    if (should_run != context->runs)
        status = (should_run ? start_context : stop_context)(context->handle);
    context->runs = should_run && status == 0;
    return status;
}

static void change_openers(int change)
{
    pthread_mutex_lock(&lock);
    if (change < 0)
        closed_ns = clock_now_ns();
    openers += change;
    for (size_t i = 0; i < held_count; i++)
        follow(&held[i]);
    pthread_mutex_unlock(&lock);
}

static void close_for_good(void)
{
    change_openers(-1);
    if (numbering)
        stop_context(numbering);
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

/* The child has no timer, so it must be traced from now on. */
static void after_fork_in_child(void)
{
    after_fork();
    if (has_timer && !openers && !closed_ns)
        change_openers(1);
}

static void join(void)
{
    const char *address = secure_getenv(AMDGPU_GATE);
    struct shared_memory memory = {0};

    start_context = SDK(context_switch, "start_context");
    stop_context = SDK(context_switch, "stop_context");
    if (!start_context || !stop_context)
        dlerror(); /* or the program would find this failure as its own */
    if (address && shared_memory_join(&memory, address, sizeof *gate) == 0 &&
        memory.size == sizeof *gate &&
        pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0)
        gate = memory.start;
}

struct gate *gate_joined(void)
{
    pthread_once(&once, join);
    return gate;
}

bool gate_was_open_since(uint64_t time_ns)
{
    return openers > 0 || closed_ns >= time_ns;
}

/* ---- By range ---- */

static bool opens_window(const char *range)
{
    if (!gate_joined() || gate->mode != GATE_BY_RANGE ||
        !window_names(&(struct window){.range = gate->range}, range))
        return false;
    gate->has_met_range = true;
    return true;
}

bool gate_enter(const char *range)
{
    if (!opens_window(range))
        return false;
    change_openers(1);
    return true;
}

void gate_leave(void)
{
    change_openers(-1);
}

PMUX_EXPORT window_edge_listener pmux_window_edge;
void pmux_window_edge(const char *region, bool begins)
{
    if (opens_window(region))
        change_openers(begins ? 1 : -1);
}

/* ---- By time ---- */

/* Tracing starts early, for the work that is launched before the window and runs in it. */
static uint64_t tracing_start_ns(void)
{
    const uint64_t lead_ns = 400000000;

    return gate->opens_ns > lead_ns ? gate->opens_ns - lead_ns : 0;
}

static void sleep_until(uint64_t time_ns)
{
    struct timespec time = {(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        continue;
}

static void *keep_time(void *unused)
{
    if (!openers) {
        uint64_t now_ns, latest_ns = 0;

        sleep_until(tracing_start_ns());
        change_openers(1);
        now_ns = clock_now_ns();
        while (latest_ns < now_ns &&
               !atomic_compare_exchange_weak(&gate->opened_ns, &latest_ns, now_ns))
            continue;
    }
    if (gate->closes_ns != UINT64_MAX) {
        sleep_until(gate->closes_ns);
        close_for_good();
    }
    return unused;
}

static void start_timer(void)
{
    uint64_t now_ns = clock_now_ns();
    pthread_t thread;

    if (now_ns > gate->closes_ns)
        return;
    openers = now_ns >= tracing_start_ns();
    has_timer = thread_start(&thread, keep_time, NULL) == 0;
    if (has_timer)
        pthread_detach(thread);
    else
        openers = 1;
}

/* ---- By number ---- */

static void offer_as_first(uint32_t process)
{
    uint32_t first = gate->first_process;

    while (process < first && !atomic_compare_exchange_weak(&gate->first_process, &first, process))
        continue;
}

/* The SDK calls this before and after it hands a dispatch to the services. That anything listens
 * makes it number the dispatches while the tool's contexts are stopped. */
static void on_dispatch(struct unread_record record, uint64_t *has_begun, void *unused)
{
    static _Atomic uint64_t begun;
    static _Atomic uint32_t process;
    uint64_t number = *has_begun;

    (void)record, (void)unused;
    if (!number && (*has_begun = ++begun) == 1) {
        process = ++gate->process_count;
        if (gate->mode == GATE_BY_NUMBER && process < gate->first_process)
            close_for_good();
    }
    if (gate->mode == GATE_BY_TIME) {
        if (process && process < gate->first_process && openers > 0 &&
            clock_now_ns() >= gate->opens_ns)
            offer_as_first(process);
        return;
    }
    if (process && process < gate->first_process)
        return;
    /* This dispatch has been handed over, so a change holds from the next. */
    if (number && number + 1 == gate->first_dispatch)
        change_openers(1);
    if (number && number == gate->last_dispatch)
        close_for_good();
}

static int kind_named(kind_namer *namer, const char *wanted)
{
    const char *name;

    for (int kind = 0; namer && kind < KIND_LIMIT; kind++)
        if (namer(kind, &name, NULL) == 0 && strcmp(name, wanted) == 0)
            return kind;
    return -1;
}

static bool make_context(uint64_t *context)
{
    context_maker *make = SDK(context_maker, "create_context");

    return make && make(context) == 0;
}

static bool start_numbering(void)
{
    callback_service *serve = SDK(callback_service, "configure_callback_tracing_service");
    int kind = kind_named(SDK(kind_namer, "query_callback_tracing_kind_name"), "KERNEL_DISPATCH");

    return serve && kind >= 0 && make_context(&numbering) &&
           serve(numbering, kind, &(int32_t){DISPATCH_ENQUEUE}, 1, on_dispatch, NULL) == 0 &&
           start_context(numbering) == 0;
}

/* ---- The tool's calls. It sets up its services on one thread. ---- */

static bool start_gate(void)
{
    if (!gate_joined() || !start_context || !stop_context ||
        (gate->numbers_dispatches && !start_numbering()))
        return false;
    if (gate->mode == GATE_BY_TIME)
        start_timer();
    if (gate->mode == GATE_BY_NUMBER)
        openers = gate->first_dispatch == 1;
    gate->holds_tool = true;
    return true;
}

static bool can_hold(void)
{
    static bool has_tried, has_started;

    if (!has_tried)
        has_started = start_gate();
    has_tried = true;
    return has_started;
}

static struct held *find_held(uint64_t context)
{
    for (size_t i = 0; i < held_count; i++)
        if (held[i].handle == context)
            return &held[i];
    return NULL;
}

static void hold(uint64_t context)
{
    pthread_mutex_lock(&lock);
    if (!find_held(context) && held_count < CONTEXT_LIMIT)
        held[held_count++].handle = context;
    pthread_mutex_unlock(&lock);
}

/* The peak of memory includes what was allocated before the window, so that is always traced. */
PMUX_EXPORT buffer_service rocprofiler_configure_buffer_tracing_service;
int rocprofiler_configure_buffer_tracing_service(uint64_t context, int kind,
                                                 const int32_t *operations, size_t count,
                                                 uint64_t buffer)
{
    buffer_service *serve = SDK(buffer_service, "configure_buffer_tracing_service");
    uint64_t own = 0;
    int status;

    if (!serve)
        return SDK_ERROR;
    if (!can_hold())
        return serve(context, kind, operations, count, buffer);
    if (kind !=
        kind_named(SDK(kind_namer, "query_buffer_tracing_kind_name"), "MEMORY_ALLOCATION")) {
        hold(context);
        return serve(context, kind, operations, count, buffer);
    }
    /* Better no peak than one that lacks a part. */
    if (!make_context(&own))
        return 0;
    status = serve(own, kind, operations, count, buffer);
    return status ? status : start_context(own);
}

PMUX_EXPORT counting_service rocprofiler_configure_callback_dispatch_counting_service;
int rocprofiler_configure_callback_dispatch_counting_service(uint64_t context, void *choose,
                                                             void *choose_argument, void *record,
                                                             void *record_argument)
{
    counting_service *serve = SDK(counting_service, "configure_callback_dispatch_counting_service");

    if (can_hold())
        hold(context);
    return serve ? serve(context, choose, choose_argument, record, record_argument) : SDK_ERROR;
}

static int pass_on_wish(uint64_t handle, bool is_wanted)
{
    context_switch *direct;
    struct held *context;
    int status = 0;

    gate_joined();
    pthread_mutex_lock(&lock);
    if ((context = find_held(handle))) {
        context->is_wanted = is_wanted;
        status = follow(context);
    }
    pthread_mutex_unlock(&lock);
    if (context)
        return status;
    direct = is_wanted ? start_context : stop_context;
    return direct ? direct(handle) : SDK_ERROR;
}

PMUX_EXPORT context_switch rocprofiler_start_context, rocprofiler_stop_context;

int rocprofiler_start_context(uint64_t context)
{
    return pass_on_wish(context, true);
}

int rocprofiler_stop_context(uint64_t context)
{
    return pass_on_wish(context, false);
}
