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
    uint64_t closed; /* a mask of the members that have left */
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

/* The number after "held=" among the flags. */
static size_t held_counters(void)
{
    return has_flag("held=") ? strtoul(strstr(getenv("SIMULATED_FLAGS"), "held=") + 5, NULL, 10)
                             : 0;
}

static uint64_t cycles_of(const struct simulated_pmu *pmu)
{
    return pmu->driver == ZEN ? 0x76 : 0x3c;
}

/* KVM opens an event that its filter denies, and never counts it. It looks at event and umask. */
static bool is_silent(const struct simulated_pmu *pmu, uint64_t config)
{
    uint64_t code = config & 0xffff;
    bool is_basic = code == cycles_of(pmu) || code == 0xc0 || code == 0xc4 || code == 0xc5;

    return has_flag("dead") || (has_flag("only-basic") && !is_basic) ||
           (has_flag("no-memory") && (code == 0x10a4 || (code & 0xff) == 0xd1));
}

/* Of the generic events, there are only cycles, instructions and L1-dcache-load-misses. */
static bool translate_generic(const struct simulated_pmu *pmu, struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_HARDWARE &&
        (attr->config & UINT32_MAX) <= PERF_COUNT_HW_INSTRUCTIONS) {
        attr->config = attr->config & UINT32_MAX ? 0xc0 : cycles_of(pmu);
        return true;
    }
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
    if (!translate_generic(fresh.pmu, attr))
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
    group->closed |= UINT64_C(1) << events[descriptor].position;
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

/* The kernel places the watchdog and other programs' pinned events, then groups in order until one
 * fails, and then rotates them. */
static double multiplexed_share(const struct group *group)
{
    static const struct group *rivals[DESCRIPTOR_LIMIT];
    struct attempt placed[3 * GROUP_LIMIT];
    size_t count = 0, turns = 0, pinned = 0;

    for (const struct group *rival = groups; rival; rival = rival->next)
        if (competes(rival, group))
            rivals[count++] = rival;
    if (group->pmu->driver != UNCORE) {
        while (pinned < held_counters() && (group->members->pid || !has_flag("later")))
            placed[pinned++] = (struct attempt){.attr.config = 0xc4};
        if (has_flag("watchdog"))
            placed[pinned++] = (struct attempt){.attr.config = cycles_of(group->pmu)};
        if (has_flag("slots-held"))
            placed[pinned++] = (struct attempt){.attr.config = SLOTS_CONFIG};
    }
    for (size_t first = 0; first < count; first++) {
        size_t used = pinned;

        for (size_t i = 0; i < count; i++) {
            const struct group *rival = rivals[(first + i) % count];

            for (size_t member = 0; member < rival->count; member++)
                if (!(rival->closed >> member & 1))
                    placed[used++] = rival->members[member];
            if (!kernel_schedule(group->pmu, placed, used))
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

    if (group->pmu && is_silent(group->pmu, event->attr.config))
        return 0;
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

    if (group->is_enabled && (group->members->pid || (group->pmu && !(format & PERF_FORMAT_GROUP))))
        group->enabled_ns += SECOND;
    group->last_read_ns = group->enabled_ns;
    running_ns = (double)group->enabled_ns * running_share(group);
    if (group->members->attr.pinned && group->pmu && multiplexed_share(group) == 0)
        return 0;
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
