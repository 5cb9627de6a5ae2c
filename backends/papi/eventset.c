/* libpapi's start-up and event sets. */
#include "backends/papi/internal.h"

#include <unistd.h>

static pid_t started_process, started_thread;
static _Thread_local unsigned open_eventsets;

static unsigned long thread_id(void)
{
    return (unsigned long)gettid();
}

int library_start(void)
{
    int code;

    if (started_process == getpid())
        return PAPI_OK;
    code = PAPI_library_init(PAPI_VER_CURRENT);
    if (code != PAPI_VER_CURRENT)
        return code < 0 ? code : PAPI_EINVAL;
    code = PAPI_thread_init(thread_id);
    if (code != PAPI_OK)
        return code;
    started_process = getpid();
    started_thread = gettid();
    open_eventsets = 0;
    return PAPI_OK;
}

static int attach_to_cpu(int eventset, int cpu)
{
    PAPI_option_t everything = {.granularity = {.eventset = eventset, .granularity = PAPI_GRN_SYS}};
    PAPI_option_t where = {.cpu = {.eventset = eventset, .cpu_num = (unsigned)cpu}};
    /* In this order, since the first also picks the caller's CPU. */
    int code = PAPI_set_opt(PAPI_GRANUL, &everything);

    return code == PAPI_OK ? PAPI_set_opt(PAPI_CPU_ATTACH, &where) : code;
}

static int aim(int eventset, int tid, int cpu, bool inherit)
{
    PAPI_option_t children = {.inherit = {.eventset = eventset, .inherit = PAPI_INHERIT_ALL}};
    int code = inherit ? PAPI_set_opt(PAPI_INHERIT, &children) : PAPI_OK;
    if (code == PAPI_OK && cpu >= 0)
        code = attach_to_cpu(eventset, cpu);
    else if (code == PAPI_OK && tid)
        code = PAPI_attach(eventset, (unsigned long)tid);
    return code;
}

/* The domain is given as the component's default, because setting it on an event set needs a PMU.
 */
static int assign(int eventset, const struct component *component, int domain)
{
    int usual = PAPI_get_component_info(component->index)->default_domain;
    bool differs = component->reach == REACH_TARGET && domain != usual;
    int code = differs ? PAPI_set_cmp_domain(domain, component->index) : PAPI_OK;

    if (code == PAPI_OK)
        code = PAPI_assign_eventset_component(eventset, component->index);
    if (differs)
        PAPI_set_cmp_domain(usual, component->index);
    return code;
}

int eventset_open(const struct papi *papi, const struct component *component, int tid, int cpu,
                  bool inherit, int *eventset)
{
    int code = library_start();

    *eventset = PAPI_NULL;
    if (code == PAPI_OK)
        code = PAPI_create_eventset(eventset);
    if (code != PAPI_OK)
        return code;
    open_eventsets++;
    code = assign(*eventset, component, papi->domain);
    if (code == PAPI_OK && component->reach == REACH_TARGET)
        code = aim(*eventset, tid, cpu, inherit);
    if (code != PAPI_OK)
        eventset_close(eventset);
    return code;
}

void eventset_close(int *eventset)
{
    if (*eventset == PAPI_NULL)
        return;
    PAPI_cleanup_eventset(*eventset);
    PAPI_destroy_eventset(eventset);
    *eventset = PAPI_NULL;
    /* libpapi keeps a record of each thread until it is told to drop it. */
    if (open_eventsets && --open_eventsets == 0 && gettid() != started_thread)
        PAPI_unregister_thread();
}

bool eventset_can_attach(const struct papi *papi, const struct component *component)
{
    int eventset, code = eventset_open(papi, component, 0, -1, true, &eventset);

    eventset_close(&eventset);
    return code != PAPI_ENOEVNT;
}

int eventset_try(const struct papi *papi, const struct component *component,
                 const struct pmux_counter *const *counters, size_t count)
{
    int eventset, code = eventset_open(papi, component, 0, -1, false, &eventset);

    for (size_t i = 0; i < count && code == PAPI_OK; i++)
        code = PAPI_add_named_event(eventset, event_of(counters[i])->papi_name);
    /* The CPU component opens events as they are added. Others find their conflicts at the start.
     */
    if (code == PAPI_OK && component->reach != REACH_TARGET) {
        code = PAPI_start(eventset);
        if (code == PAPI_OK)
            code = PAPI_stop(eventset, NULL);
        else if (code == PAPI_EISRUN)
            code = PAPI_OK;
    }
    eventset_close(&eventset);
    return code;
}

const char *explain_code(int code)
{
    const char *text;

    switch (code) {
    case PAPI_EPERM:
        return "PAPI is not permitted to count it; run `pmux doctor`";
    case PAPI_ENOEVNT:
        return "PAPI knows the event, but this machine does not count it";
    case PAPI_ECNFLCT:
    case PAPI_ECOUNT:
        return "PAPI found no free counter for it";
    case PAPI_EISRUN:
        return "this thread already runs an event set of the same PAPI component";
    case PAPI_EATTR:
        return "PAPI needs a unit mask or a qualifier for it, such as :cpu=0";
    default:
        text = PAPI_strerror(code);
        return text ? text : "PAPI failed";
    }
}
