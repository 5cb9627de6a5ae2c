/* NVTX ranges become spans, and those that are pushed also name the region of a launch. NVTX calls
 * the tool directly, so this works before CUDA is initialized. Domains are not told apart, except
 * that each has its own stack. */
#include "backends/nvidia/inject/inject.h"

#include "backends/nvidia/protocol.h"
#include "lib/support/buffer.h"
#include "lib/support/clock.h"
#include "lib/support/map.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Past PATH_LIMIT distinct paths, a new range counts to its parent. */
enum { DEPTH_LIMIT = 128, PATH_LIMIT = 1 << 16, NAME_SIZE = 1024 };

struct range {
    uint64_t begin_ns;
    uint32_t tid;
    nvtxDomainHandle_t domain;
    const char *path;
    bool opens_window;
    struct range *next, **link; /* among the open ones */
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map texts, paths;
static struct range *open_ranges;
static _Atomic bool has_exited;
static ARRAY_OF(struct range *) started; /* a range's id is its index plus 1 */
static ARRAY_OF(size_t) free_places;
static _Thread_local struct range *stack[DEPTH_LIMIT];
static _Thread_local int depth, too_deep;

const char *nvtx_current_path(void)
{
    return depth ? stack[depth - 1]->path : NULL;
}

/* UTF-8, whatever the command's locale. */
static const char *narrow(const wchar_t *wide, char text[NAME_SIZE])
{
    size_t length = 0;

    for (; wide && *wide && length + 5 < NAME_SIZE; wide++) {
        uint32_t code = (uint32_t)*wide < 0x110000 ? (uint32_t)*wide : 0xfffd;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

        text[length++] = (char)((more ? 0xff80u >> more : 0) | code >> 6 * more);
        while (more--)
            text[length++] = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    text[length] = '\0';
    return text;
}

static const char *name_of(const nvtxEventAttributes_t *event, char text[NAME_SIZE])
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(event->message.unicode, text);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return (const char *)event->message.registered;
    default:
        return NULL;
    }
}

static struct range *open_range(nvtxDomainHandle_t domain, const char *name)
{
    size_t length = strnlen(name = name && *name ? name : "(unnamed)", NAME_SIZE);
    struct range *range = malloc(sizeof *range + length + 1);

    if (!range) {
        channel_count_lost(1);
        return NULL;
    }
    *range = (struct range){.tid = channel_thread_id(), .domain = domain, .link = &open_ranges};
    memcpy(range->name, name, length);
    range->name[length] = '\0';
    if ((range->opens_window = channel_window_enter(range->name)))
        activity_need();
    range->begin_ns = clock_now_ns();
    pthread_mutex_lock(&lock);
    if ((range->next = open_ranges))
        open_ranges->link = &range->next;
    open_ranges = range;
    pthread_mutex_unlock(&lock);
    return range;
}

static void send_range(const struct range *range)
{
    uint64_t now_ns = clock_now_ns();

    if (channel_window_meets(range->begin_ns, now_ns))
        channel_send(&(struct message){.is = {.kind = MESSAGE_SPAN,
                                              .tid = range->tid,
                                              .begin_ns = range->begin_ns,
                                              .end_ns = now_ns},
                                       .name = range->name});
}

static void close_range(struct range *range)
{
    pthread_mutex_lock(&lock);
    if ((*range->link = range->next))
        range->next->link = range->link;
    pthread_mutex_unlock(&lock);
    if (!has_exited)
        send_range(range);
    if (range->opens_window)
        channel_window_leave();
    free(range);
}

static void send_open_ranges(void)
{
    pthread_mutex_lock(&lock);
    has_exited = true;
    for (const struct range *range = open_ranges; range; range = range->next)
        send_range(range);
    pthread_mutex_unlock(&lock);
}

/* ---- Pushed ranges ---- */

static const char *path_below(const char *parent, const char *name)
{
    struct buffer text = {0};
    const char *path = NULL;

    if (parent)
        buffer_printf(&text, "%s/", parent);
    for (; *name; name++) {
        if (*name == '/' || *name == '\\')
            buffer_putc(&text, '\\');
        buffer_putc(&text, *name);
    }
    pthread_mutex_lock(&lock);
    if (paths.entries.count < PATH_LIMIT || map_find_text(&paths, buffer_text(&text)) >= 0)
        path = map_intern(&paths, buffer_text(&text));
    pthread_mutex_unlock(&lock);
    path = path && !text.failed ? path : parent;
    buffer_free(&text);
    return path;
}

static int level_in(nvtxDomainHandle_t domain)
{
    int level = too_deep;

    for (int i = 0; i < depth; i++)
        level += stack[i]->domain == domain;
    return level;
}

static int push(nvtxDomainHandle_t domain, const char *name)
{
    int level = level_in(domain);
    struct range *range = NULL;

    if (depth == DEPTH_LIMIT || too_deep)
        channel_count_lost(1);
    else
        range = open_range(domain, name);
    if (range) {
        range->path = path_below(nvtx_current_path(), range->name);
        stack[depth++] = range;
    } else {
        too_deep++;
    }
    return level;
}

static int pop_in(nvtxDomainHandle_t domain)
{
    int at = depth;

    if (too_deep) {
        too_deep--;
        return level_in(domain);
    }
    while (at > 0 && stack[at - 1]->domain != domain)
        at--;
    if (at == 0)
        return -1;
    close_range(stack[at - 1]);
    memmove(&stack[at - 1], &stack[at], (size_t)(depth-- - at) * sizeof *stack);
    return level_in(domain);
}

static int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    return push(domain, name_of(event, (char[NAME_SIZE]){0}));
}

static int push_event(const nvtxEventAttributes_t *event)
{
    return push_in(NULL, event);
}

static int push_text(const char *name)
{
    return push(NULL, name);
}

static int push_wide(const wchar_t *name)
{
    return push(NULL, narrow(name, (char[NAME_SIZE]){0}));
}

static int pop(void)
{
    return pop_in(NULL);
}

/* ---- Ranges that any thread may end ---- */

static nvtxRangeId_t start_text(const char *name)
{
    struct range *range = open_range(NULL, name);
    nvtxRangeId_t id = 0;

    pthread_mutex_lock(&lock);
    if (range && free_places.count)
        started.items[(id = free_places.items[--free_places.count] + 1) - 1] = range;
    else if (range && ARRAY_RESERVE(free_places, started.count + 1) && ARRAY_PUSH(started, range))
        id = started.count;
    pthread_mutex_unlock(&lock);
    if (range && !id)
        close_range(range);
    return id;
}

static nvtxRangeId_t start_event(const nvtxEventAttributes_t *event)
{
    return start_text(name_of(event, (char[NAME_SIZE]){0}));
}

static nvtxRangeId_t start_wide(const wchar_t *name)
{
    return start_text(narrow(name, (char[NAME_SIZE]){0}));
}

static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    (void)domain;
    return start_event(event);
}

static void end(nvtxRangeId_t id)
{
    struct range *range = NULL;

    pthread_mutex_lock(&lock);
    if (id - 1 < started.count && (range = started.items[id - 1])) {
        started.items[id - 1] = NULL;
        free_places.items[free_places.count++] = id - 1;
    }
    pthread_mutex_unlock(&lock);
    if (range)
        close_range(range);
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

/* ---- The handle of a domain or string is its text ---- */

static const char *keep_text(const char *text)
{
    pthread_mutex_lock(&lock);
    text = text ? map_intern(&texts, text) : NULL;
    pthread_mutex_unlock(&lock);
    return text;
}

static const char *keep_wide(const wchar_t *text)
{
    return keep_text(narrow(text, (char[NAME_SIZE]){0}));
}

static const char *keep_text_in(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return keep_text(text);
}

static const char *keep_wide_in(nvtxDomainHandle_t domain, const wchar_t *text)
{
    (void)domain;
    return keep_wide(text);
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

static void add_handlers(void)
{
    pthread_atfork(before_fork, after_fork, after_fork);
    atexit(send_open_ranges);
}

#define HOOK(module, call, function)                                                               \
    {                                                                                              \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##call, (NvtxFunctionPointer)function        \
    }

/* Each library of the command that uses NVTX calls this once. */
PMUX_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    static const struct {
        NvtxCallbackModule module;
        unsigned id;
        NvtxFunctionPointer function;
    } hooks[] = {HOOK(CORE, RangePushEx, push_event),
                 HOOK(CORE, RangePushA, push_text),
                 HOOK(CORE, RangePushW, push_wide),
                 HOOK(CORE, RangePop, pop),
                 HOOK(CORE, RangeStartEx, start_event),
                 HOOK(CORE, RangeStartA, start_text),
                 HOOK(CORE, RangeStartW, start_wide),
                 HOOK(CORE, RangeEnd, end),
                 HOOK(CORE2, DomainRangePushEx, push_in),
                 HOOK(CORE2, DomainRangePop, pop_in),
                 HOOK(CORE2, DomainRangeStartEx, start_in),
                 HOOK(CORE2, DomainRangeEnd, end_in),
                 HOOK(CORE2, DomainCreateA, keep_text),
                 HOOK(CORE2, DomainCreateW, keep_wide),
                 HOOK(CORE2, DomainRegisterStringA, keep_text_in),
                 HOOK(CORE2, DomainRegisterStringW, keep_wide_in)};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);

    if (!callbacks || !channel_connect(NVIDIA_CHANNEL))
        return 0;
    pthread_once(&once, add_handlers);
    for (size_t i = 0; i < COUNT_OF(hooks); i++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;

        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &size) &&
            hooks[i].id < size && table[hooks[i].id])
            *table[hooks[i].id] = hooks[i].function;
    }
    return 1;
}
