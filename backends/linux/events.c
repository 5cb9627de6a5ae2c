/* What the backend's names mean. */
#include "backends/linux/internal.h"
#include "lib/perf_event/access.h"
#include "lib/perf_event/syntax.h"

#include <limits.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <string.h>

static const struct account_counter {
    const char *name;
    enum figure figure;
    const char *unit, *description;
} account_counters[] = {
    {"user_time", FIGURE_USER_NS, "ns", "Time on a CPU in user mode"},
    {"system_time", FIGURE_SYSTEM_NS, "ns", "Time on a CPU in the kernel"},
    {"runqueue_time", FIGURE_RUNQUEUE_NS, "ns", "Time that threads were ready but had no CPU"},
    {"blocked_time", FIGURE_BLOCKED_NS, "ns", "Time that threads slept or waited for an event"},
    {"idle_time", FIGURE_IDLE_NS, "ns", "Time that a CPU had nothing to run; needs -a"},
    {"voluntary_switches", FIGURE_VOLUNTARY_SWITCHES, NULL, "Times that a thread blocked"},
    {"involuntary_switches", FIGURE_INVOLUNTARY_SWITCHES, NULL,
     "Times that a thread was preempted"},
    {"peak_rss", FIGURE_PEAK_RSS, "B", "The most memory that one process had resident"},
    {"read_bytes", FIGURE_READ_BYTES, "B", "Bytes from read calls, but not from recv"},
    {"written_bytes", FIGURE_WRITTEN_BYTES, "B", "Bytes given to write calls, but not to send"},
    {"storage_read_bytes", FIGURE_STORAGE_READ_BYTES, "B", "Bytes fetched from storage"},
    {"storage_written_bytes", FIGURE_STORAGE_WRITTEN_BYTES, "B", "Bytes bound for storage"},
    {"on_cpu_time", FIGURE_ON_CPU_NS, "ns", "Elapsed time in which some thread ran"},
    {"starved_time", FIGURE_STARVED_NS, "ns", "Elapsed time in which none ran, but one was ready"},
    {"off_cpu_time", FIGURE_OFF_CPU_NS, "ns", "Elapsed time in which every thread was blocked"},
    {"throttled_time", FIGURE_THROTTLED_NS, "ns", "Starved time under a cgroup's CPU quota"},
    {"crowded_time", FIGURE_CROWDED_NS, "ns", "Starved time of threads beyond the number of CPUs"},
    {"sleep_wait_time", FIGURE_SLEEP_NS, "ns", "Elapsed time lost to sleeps and timeouts"},
    {"disk_wait_time", FIGURE_DISK_NS, "ns", "Elapsed time lost to files and paging"},
    {"socket_wait_time", FIGURE_SOCKET_NS, "ns", "Elapsed time lost to sockets"},
    {"pipe_wait_time", FIGURE_PIPE_NS, "ns", "Elapsed time lost to pipes and message queues"},
    {"lock_wait_time", FIGURE_LOCK_NS, "ns", "Elapsed time lost to locks"},
    {"accelerator_wait_time", FIGURE_ACCELERATOR_NS, "ns", "Elapsed time lost to an accelerator"},
    {"other_wait_time", FIGURE_OTHER_WAIT_NS, "ns", "Elapsed time lost to any other wait"},
};

enum { SOFTWARE_CGROUP_SWITCHES = 11 };

/* By the number of the software event. */
static const struct {
    enum figure stand_in;
    uint32_t flags;
} software_traits[SOFTWARE_CGROUP_SWITCHES + 1] = {
    [PERF_COUNT_SW_CPU_CLOCK] = {FIGURE_CPU_NS, PERF_COUNTER_ANY_MODE},
    [PERF_COUNT_SW_TASK_CLOCK] = {FIGURE_CPU_NS, PERF_COUNTER_ANY_MODE},
    [PERF_COUNT_SW_PAGE_FAULTS] = {FIGURE_FAULTS, 0},
    [PERF_COUNT_SW_PAGE_FAULTS_MIN] = {FIGURE_MINOR_FAULTS, 0},
    [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = {FIGURE_MAJOR_FAULTS, 0},
    [PERF_COUNT_SW_CONTEXT_SWITCHES] = {FIGURE_SWITCHES, PERF_COUNTER_KERNEL_ONLY},
    [PERF_COUNT_SW_CPU_MIGRATIONS] = {FIGURE_MIGRATIONS, PERF_COUNTER_KERNEL_ONLY},
    [SOFTWARE_CGROUP_SWITCHES] = {FIGURE_NONE, PERF_COUNTER_KERNEL_ONLY},
};

figure_set figures_for(const struct instance *instance, enum pmux_target_kind kind,
                       const char **why_not)
{
    switch (kind) {
    case PMUX_TARGET_NONE:
        *why_not = NULL;
        return FIGURES_ALL;
    case PMUX_TARGET_CPU:
        *why_not = "the kernel keeps this for processes, not for CPUs; name a command or use -p";
        return FIGURES_CPU | FIGURE_BIT(FIGURE_IDLE_NS);
    case PMUX_TARGET_CGROUP:
        *why_not = "the kernel keeps this for processes, not for cgroups; name a command or use -p";
        return FIGURES_CPU | FIGURES_STORAGE;
    case PMUX_TARGET_THREAD:
        *why_not = "a thread cannot see this of itself; measure the whole program with pmux stat";
        return (FIGURES_ALL & ~(FIGURE_BIT(FIGURE_IDLE_NS) | FIGURES_CAUSES)) |
               (instance->board ? FIGURES_WAITS : 0);
    default:
        *why_not = "only a CPU is idle; use -a";
        return FIGURES_ALL & ~FIGURE_BIT(FIGURE_IDLE_NS);
    }
}

static void resolve_account(const struct instance *instance, const struct account_counter *known,
                            struct perf_counter *counter)
{
    const char *why_not;

    counter->attr.type = PERF_TYPE_NO_EVENT;
    counter->backend_data[0] = known->figure;
    counter->base.encoding = known->name;
    counter->base.unit = known->unit;
    counter->base.description = known->description;
    counter->base.flags |= instance->board && FIGURE_BIT(known->figure) & FIGURES_WAITS
                               ? PMUX_COUNTER_SAMPLED
                               : PMUX_COUNTER_SCALED;
    counter->base.kind = known->figure == FIGURE_PEAK_RSS ? PMUX_KIND_PEAK : PMUX_KIND_CUMULATIVE;
    if (!(figures_for(instance, instance->target_kind, &why_not) & FIGURE_BIT(known->figure)))
        counter->base.unavailable = why_not;
    else if (instance->target_kind == PMUX_TARGET_CGROUP &&
             instance->host->option(instance->host, "cpus"))
        counter->base.unavailable = "a cgroup has this only for all CPUs together";
    else if (instance->target_kind == PMUX_TARGET_CGROUP)
        counter->base.scope = PMUX_SCOPE_DEVICE;
}

static void resolve_software(const struct perf_generic *generic, struct perf_counter *counter)
{
    counter->attr.type = PERF_TYPE_SOFTWARE;
    counter->attr.config = generic->config;
    counter->backend_data[0] = software_traits[generic->config].stand_in;
    counter->flags = software_traits[generic->config].flags;
    counter->base.description = generic->description;
    counter->base.unit = figure_of(counter) == FIGURE_CPU_NS ? "ns" : NULL;
}

static int resolve_tracepoint(struct perf_source *source, const char *name,
                              struct perf_counter *counter, struct pmux_error *error)
{
    uint64_t id = 0;
    int rc =
        strncasecmp(name, "mem:", 4) ? perf_tracepoint_id(source->host, name, &id, error) : -ENOENT;

    if (rc == -ENOENT)
        return rc;
    if (rc < 0) {
        counter->base.unavailable = arena_strdup(&source->arena, error->message);
        counter->base.encoding = arena_strdup(&source->arena, name);
    }
    counter->attr.type = PERF_TYPE_TRACEPOINT;
    counter->attr.config = id;
    counter->base.description = "Tracepoint";
    /* Those of system calls and of uprobes are charged to user mode. */
    if (strncasecmp(name, "syscalls:", 9) == 0 || strncasecmp(name, "probe_", 6) == 0)
        counter->flags = PERF_COUNTER_ANY_MODE;
    else
        counter->flags = PERF_COUNTER_KERNEL_ONLY;
    return 0;
}

int system_resolve(struct perf_source *source, const char *name, struct perf_counter *counter,
                   struct pmux_error *error)
{
    const struct perf_generic *generic = perf_generic_find(name);

    if (generic && generic->type == PERF_TYPE_SOFTWARE) {
        resolve_software(generic, counter);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(account_counters); i++) {
        if (name_equal(name, account_counters[i].name)) {
            resolve_account(source->context, &account_counters[i], counter);
            return 0;
        }
    }
    return resolve_tracepoint(source, name, counter, error);
}

/* A set finds out what opens as it is created. A listing has to try. */
int pmu_finish(struct perf_source *source, struct perf_counter *counter, struct pmux_error *error)
{
    const struct instance *instance = source->context;

    (void)error;
    if (instance->target_kind == PMUX_TARGET_NONE && !instance->is_modelling)
        perf_counter_probe(counter);
    return 0;
}

int system_finish(struct perf_source *source, struct perf_counter *counter,
                  struct pmux_error *error)
{
    const struct perf_event_attr *attr = &counter->attr;
    bool is_one_mode = attr->exclude_kernel || attr->exclude_user;

    if (attr->type == PERF_TYPE_NO_EVENT)
        return is_one_mode ? fail(error, -EINVAL, "%s takes no modifier", counter->base.encoding)
                           : 0;
    if (attr->exclude_kernel && counter->flags & PERF_COUNTER_KERNEL_ONLY)
        counter->base.unavailable = "it happens in the kernel, so with :u it would always be 0";
    if (is_one_mode && !(counter->flags & PERF_COUNTER_ANY_MODE))
        counter->backend_data[0] = FIGURE_NONE;
    /* Closing a tracepoint takes tens of milliseconds. */
    return counter->base.unavailable || figure_of(counter) || attr->type == PERF_TYPE_TRACEPOINT
               ? 0
               : pmu_finish(source, counter, error);
}

static bool needs_core_pmu(const char *name)
{
    struct perf_syntax syntax;
    uint64_t config;

    if (!perf_syntax_split(&syntax, name))
        return false;
    if (syntax.pmu[0])
        return name_equal(syntax.pmu, "cpu");
    return perf_generic_find(syntax.body) || perf_raw_parse(syntax.body, &config);
}

int system_describe(struct instance *instance, const char *name, const struct pmux_counter **out,
                    struct pmux_error *error)
{
    struct perf_source *source = &instance->system;
    struct perf_counter *absent;
    int rc = perf_source_describe(source, name, out, error);

    if (rc != -ENOENT || instance->has_core_pmu || instance->is_modelling || !needs_core_pmu(name))
        return rc;
    if (!(absent = ARENA_NEW(&source->arena, struct perf_counter, 1)) ||
        !(name = arena_strdup(&source->arena, name)))
        return fail_memory(error);
    absent->base =
        (struct pmux_counter){.size = sizeof absent->base,
                              .name = name,
                              .encoding = name,
                              .unavailable = "this machine has no CPU PMU; see `pmux doctor`"};
    absent->source = source;
    *out = &absent->base;
    return 0;
}

struct listing {
    struct instance *instance;
    pmux_counter_visitor *visit;
    void *context;
    const char *folder, *subsystem;
    int result; /* the visitor's, apart from the errors of a walk */
};

static int list_name(struct listing *listing, const char *name)
{
    const struct pmux_counter *counter;
    struct pmux_error error;
    int rc = perf_source_describe(&listing->instance->system, name, &counter, &error);

    if (rc != -ENOENT)
        listing->result = rc < 0 ? rc : listing->visit(listing->context, counter);
    return listing->result;
}

static int list_tracepoint(void *context, const char *name)
{
    struct listing *listing = context;
    char whole[NAME_LIMIT];

    snprintf(whole, sizeof whole, "%s:%s", listing->subsystem, name);
    return list_name(listing, whole);
}

static int list_subsystem(void *context, const char *name)
{
    struct listing *listing = context;
    const struct pmux_host *host = listing->instance->host;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", listing->folder, name);
    listing->subsystem = name;
    host->list_directory(host, path, list_tracepoint, listing);
    return listing->result;
}

int system_list(struct instance *instance, pmux_counter_visitor *visit, void *context)
{
    struct listing listing = {.instance = instance, .visit = visit, .context = context};
    const struct perf_generic *generic;
    int cause;

    for (size_t i = 0; !listing.result && (generic = perf_generic_at(i)); i++)
        if (generic->type == PERF_TYPE_SOFTWARE)
            list_name(&listing, generic->name);
    for (size_t i = 0; !listing.result && i < COUNT_OF(account_counters); i++)
        list_name(&listing, account_counters[i].name);
    if (!listing.result && (listing.folder = perf_tracepoint_folder(instance->host, &cause)))
        instance->host->list_directory(instance->host, listing.folder, list_subsystem, &listing);
    return listing.result;
}

int breakpoint_resolve(struct perf_source *source, const char *name, struct perf_counter *counter,
                       struct pmux_error *error)
{
    (void)source;
    return perf_breakpoint_parse(name, &counter->attr, error);
}

int breakpoint_finish(struct perf_source *source, struct perf_counter *counter,
                      struct pmux_error *error)
{
    const struct perf_event_attr *attr = &counter->attr;

    (void)error;
    counter->base.description = "Accesses to an address";
    counter->base.encoding = arena_printf(
        &source->arena, "mem:0x%llx/%llu:%s%s%s", (unsigned long long)attr->bp_addr,
        (unsigned long long)attr->bp_len, attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
        attr->bp_type & HW_BREAKPOINT_W ? "w" : "", attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
    return 0;
}
