#include "tests/backends/x86/simulator/events.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DESCRIPTOR_LIMIT = 8192, SECOND = 1000000000 };

struct group {
    const struct simulated_pmu *pmu; /* NULL for a software event, which only keeps time */
    struct attempt members[GROUP_LIMIT];
    size_t count, references;
    bool is_enabled;
    uint64_t enabled_ns, last_read_ns;
    struct group *next;
};

static struct {
    struct group *group;
    size_t position;
} events[DESCRIPTOR_LIMIT];

static struct group *groups;

static bool has_flag(const char *flag)
{
    const char *flags = getenv("SIMULATED_FLAGS");

    return flags && strstr(flags, flag);
}

static const struct simulated_pmu *find_pmu(const struct perf_event_attr *attr)
{
    const struct simulated_machine *machine = machine_named(getenv("SIMULATED_MACHINE"));
    uint32_t type = attr->type;

    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
        type = attr->config >> 32 ? (uint32_t)(attr->config >> 32) : PERF_TYPE_RAW;
    for (size_t i = 0; machine && i < PMU_LIMIT && machine->pmus[i].name; i++)
        if (machine->pmus[i].type == type)
            return &machine->pmus[i];
    return NULL;
}

/* Of the generic events that sysfs does not list, there is only L1-dcache-load-misses. */
static bool translate_generic(struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_HW_CACHE && (attr->config & UINT32_MAX) == 0x10000) {
        attr->config = 0x151;
        return true;
    }
    return attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE;
}

/* A timer takes the samples, and the file `sampled` records what was asked for. */
static int sample_by_timer(struct perf_event_attr *attr)
{
    FILE *log = fopen("sampled", "ae");

    if (log) {
        fprintf(log, "config=%#llx config1=%#llx precise=%d\n", attr->config, attr->config1,
                (int)attr->precise_ip);
        fclose(log);
    }
    attr->type = PERF_TYPE_SOFTWARE;
    attr->config = PERF_COUNT_SW_CPU_CLOCK;
    attr->config1 = attr->precise_ip = 0;
    return ASK_THE_KERNEL;
}

static int join(struct group *group)
{
    int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);

    if (descriptor < 0 || descriptor >= DESCRIPTOR_LIMIT)
        return -EMFILE;
    events[descriptor].group = group;
    events[descriptor].position = group->count++;
    group->references++;
    return descriptor;
}

int event_open(struct attempt *attempt, int leader)
{
    struct perf_event_attr *attr = &attempt->attr;
    struct group fresh = {.pmu = find_pmu(attr),
                          .is_enabled = !attr->disabled || attr->enable_on_exec,
                          .next = groups};
    struct group *group = event_exists(leader) ? events[leader].group : &fresh;
    bool is_clock = attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY &&
                    attr->read_format == PERF_FORMAT_TOTAL_TIME_RUNNING;
    int rc;

    if (!fresh.pmu && !is_clock)
        return ASK_THE_KERNEL;
    if (!translate_generic(attr))
        return -ENOENT;
    if (fresh.pmu && has_flag("host-only") && !attr->exclude_guest)
        return -EOPNOTSUPP;
    if (group->pmu != fresh.pmu || group->count == GROUP_LIMIT)
        return -EINVAL;
    group->members[group->count] = *attempt;
    if (group->pmu && (rc = kernel_admit(group->pmu, group->members, group->count + 1,
                                         !has_flag("unprivileged"))) < 0)
        return rc;
    if (attr->sample_period)
        return sample_by_timer(attr);
    if (group == &fresh) {
        if (!(group = malloc(sizeof *group)))
            return -ENOMEM;
        *group = fresh;
        groups = group;
    }
    return join(group);
}

bool event_exists(int descriptor)
{
    return descriptor >= 0 && descriptor < DESCRIPTOR_LIMIT && events[descriptor].group;
}

void event_close(int descriptor)
{
    struct group *group = events[descriptor].group, **link = &groups;

    events[descriptor].group = NULL;
    if (--group->references)
        return;
    while (*link != group)
        link = &(*link)->next;
    *link = group->next;
    free(group);
}

void event_enable(int descriptor, bool enable)
{
    events[descriptor].group->is_enabled = enable;
}

static bool competes(const struct group *a, const struct group *b)
{
    return a == b || (a->is_enabled && a->pmu == b->pmu && a->members->pid == b->members->pid &&
                      a->members->cpu == b->members->cpu);
}

/* The kernel places the watchdog, then groups in order until one fails, and then rotates them. */
static double multiplexed_share(const struct group *group)
{
    static const struct group *rivals[DESCRIPTOR_LIMIT];
    struct attempt placed[3 * GROUP_LIMIT];
    size_t count = 0, turns = 0;

    for (const struct group *rival = groups; rival; rival = rival->next)
        if (competes(rival, group))
            rivals[count++] = rival;
    placed[0] = (struct attempt){.attr.config = group->pmu->driver == ZEN ? 0x76 : 0x3c};
    for (size_t first = 0; first < count; first++) {
        size_t used = group->pmu->driver != UNCORE && has_flag("watchdog");

        for (size_t i = 0; i < count; i++) {
            const struct group *rival = rivals[(first + i) % count];

            memcpy(placed + used, rival->members, rival->count * sizeof *placed);
            if (!kernel_schedule(group->pmu, placed, used += rival->count))
                break;
            turns += rival == group;
        }
    }
    return (double)turns / (double)count;
}

static double running_share(const struct group *group)
{
    const struct attempt *leader = group->members;
    unsigned cpus = leader->cpu < 0 ? ~0U : 1U << leader->cpu;
    double present =
        leader->pid < 0 ? 1 : task_share_of(group->pmu ? cpus & group->pmu->cpus : cpus);

    return group->pmu ? present * multiplexed_share(group) : present;
}

static uint64_t count_in(const struct group *group, size_t position, double running_ns)
{
    const struct attempt *event = &group->members[position];
    double rate = group->pmu ? rate_of(group->pmu, event->attr.config) : 0;

    rate *= event->pid < 0 ? event->cpu + 1 : 1;
    rate *= 0.8 * !event->attr.exclude_user + 0.2 * !event->attr.exclude_kernel;
    return (uint64_t)(rate * running_ns / SECOND + 0.5);
}

ssize_t event_read(int descriptor, void *buffer, size_t size)
{
    struct group *group = events[descriptor].group;
    size_t position = events[descriptor].position, length = 0;
    uint64_t format = group->members[position].attr.read_format, words[3 + GROUP_LIMIT];
    double running_ns;

    if (group->is_enabled && group->members->pid)
        group->enabled_ns += SECOND;
    group->last_read_ns = group->enabled_ns;
    running_ns = (double)group->enabled_ns * running_share(group);
    words[length++] =
        format & PERF_FORMAT_GROUP ? group->count : count_in(group, position, running_ns);
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[length++] = group->enabled_ns;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[length++] = (uint64_t)(running_ns + 0.5);
    for (size_t i = 0; i < group->count && format & PERF_FORMAT_GROUP; i++)
        words[length++] = count_in(group, i, running_ns);
    if (size < length * sizeof *words)
        return -ENOSPC;
    memcpy(buffer, words, length * sizeof *words);
    return (ssize_t)(length * sizeof *words);
}

void event_describe(int descriptor, struct perf_event_mmap_page *page)
{
    page->cap_user_rdpmc = 1;
    page->pmc_width = 48;
    page->index = running_share(events[descriptor].group) == 1 ? (uint32_t)descriptor + 1 : 0;
}

/* The slots counter and PERF_METRICS start again whenever the kernel reads them. */
uint64_t event_rdpmc(int descriptor)
{
    const struct group *group = events[descriptor].group;
    size_t position = events[descriptor].position;
    uint64_t config = group->members[position].attr.config, bytes = 0;

    if (config == SLOTS_CONFIG)
        return count_in(group, position, (double)(group->enabled_ns - group->last_read_ns));
    if (metric_byte(group->pmu, config) < 0)
        return count_in(group, position, (double)group->enabled_ns);
    for (uint64_t i = 0; i < group->pmu->metrics; i++) {
        double share = rate_of(group->pmu, 0x8000 + (i << 8)) / rate_of(group->pmu, SLOTS_CONFIG);

        bytes |= (uint64_t)(255 * share + 0.5) << 8 * i;
    }
    return bytes;
}

void simulated_work(uint64_t ns)
{
    for (struct group *group = groups; group; group = group->next)
        if (group->is_enabled)
            group->enabled_ns += ns;
}
