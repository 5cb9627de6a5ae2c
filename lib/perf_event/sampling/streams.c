/* Opens the events to sample: each once for every CPU and thread, since the kernel lets children
 * inherit only the ring buffers of single CPUs. */
#include "lib/perf_event/sampling/recording.h"
#include "lib/perf_event/threads.h"
#include "lib/support/cpulist.h"
#include "lib/support/number.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_FREQUENCY = 3989, /* a prime, so as not to keep step with the program's timers */
    RING_BYTES = 512 * 1024,  /* what an unprivileged user may lock for each CPU */
    FORMAT_LOST = 1 << 4,     /* PERF_FORMAT_LOST, of Linux 6.0 */
    EXACT_ADDRESS = 2,
    MOST_PRECISE = 3 /* on most CPUs, only one counter serves it */
};

static bool is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static uint64_t allowed_frequency(const struct recording *recording)
{
    uint64_t wanted = recording->frequency ? recording->frequency : DEFAULT_FREQUENCY, limit;
    char text[32];

    if (recording->host->read_file(recording->host, "/proc/sys/kernel/perf_event_max_sample_rate",
                                   text, sizeof text) < 0 ||
        !number_parse_u64(text, &limit) || limit >= wanted)
        return wanted;
    if (recording->frequency)
        host_log(recording->host, PMUX_LEVEL_INFO,
                 "sampling at %s Hz, the limit that kernel.perf_event_max_sample_rate sets", text);
    return limit;
}

/* Faults and the like come in bursts that a frequency cannot follow, so each one is sampled. */
static void choose_rate(const struct recording *recording, struct perf_event_attr *attr)
{
    if (!attr->sample_period)
        attr->sample_period = recording->period;
    if (!attr->sample_period && !recording->frequency && !perf_takes_counter(attr) &&
        !is_clock(attr))
        attr->sample_period = 1;
    if (!attr->sample_period) {
        attr->freq = 1;
        attr->sample_freq = allowed_frequency(recording);
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    }
}

static void follow_target(struct perf_event_attr *attr, const struct pmux_target *target)
{
    bool has_children = target->kind == PMUX_TARGET_COMMAND || target->kind == PMUX_TARGET_PROCESS;

    attr->size = sizeof *attr;
    attr->disabled = 1;
    attr->inherit = has_children;
    attr->enable_on_exec = has_children && target->flags & PMUX_TARGET_AT_EXEC;
    attr->sample_type = SAMPLE_IDENTITY;
    attr->read_format = STREAM_TIMES;
    attr->sample_id_all = 1;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

/* Takes over the descriptor, or passes on the failure that it stands for. */
static int keep(struct recording *recording, struct stream stream)
{
    if (stream.descriptor < 0 || ARRAY_PUSH(recording->streams, stream))
        return stream.descriptor;
    close(stream.descriptor);
    return -ENOMEM;
}

static bool has_rival(const struct recording *recording, const struct sampled_event *event)
{
    FOR_EACH (other, recording->events)
        if (other != event && !other->refused && other->counter->source == event->counter->source &&
            perf_takes_counter(&other->counter->attr))
            return true;
    return false;
}

/* The most that gives samples, and lets the events of one PMU run at the same time. */
static int choose_precision(const struct recording *recording, const struct sampled_event *event)
{
    const struct perf_counter *counter = event->counter;

    if (!perf_takes_counter(&counter->attr))
        return 0;
    if (counter->flags & PERF_COUNTER_IMPRECISE) {
        if (counter->attr.precise_ip)
            host_log(
                recording->host, PMUX_LEVEL_INFO,
                "this CPU has no precise samples of %s, so they may lie a few instructions late",
                counter->base.name);
        return 0;
    }
    if (counter->attr.precise_ip)
        return counter->attr.precise_ip;
    if (!has_rival(recording, event))
        return MOST_PRECISE;
    return counter->flags & PERF_COUNTER_PRECISE_ALONE ? 0 : EXACT_ADDRESS;
}

/* Finds the most precise form of the event that the kernel accepts. */
static int settle(const struct recording *recording, struct sampled_event *event,
                  const struct pmux_target *target, struct perf_place place, int leader)
{
    struct perf_event_attr wanted = event->counter->attr, *attr = &event->attr;
    int precision = choose_precision(recording, event);
    int descriptor = -EINVAL;

    follow_target(&wanted, target);
    wanted.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT;
    wanted.exclude_idle |= is_clock(&wanted);
    choose_rate(recording, &wanted);
    for (; precision >= 0 && descriptor < 0; precision--) {
        *attr = wanted;
        attr->precise_ip = (unsigned)precision & MOST_PRECISE;
        descriptor = perf_open_counter(event->counter, attr, place, leader);
    }
    if (descriptor < 0)
        return descriptor;
    close(descriptor);
    host_log(recording->host, PMUX_LEVEL_DEBUG, "sampling %s with precise_ip=%d",
             event->counter->base.name, (int)attr->precise_ip);
    event->settled = true;
    attr->read_format |= FORMAT_LOST;
    attr->sample_type |= recording->with_stacks ? PERF_SAMPLE_CALLCHAIN : 0;
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    return 0;
}

static int open_leader(struct recording *recording, const struct perf_counter *leader,
                       const struct pmux_target *target, struct perf_place place)
{
    struct perf_event_attr attr = leader->attr;

    follow_target(&attr, target);
    attr.sample_period = 0;
    attr.precise_ip = 0;
    return keep(recording,
                (struct stream){.descriptor = perf_open_counter(leader, &attr, place, -1)});
}

static int open_event(struct recording *recording, struct sampled_event *event,
                      const struct pmux_target *target, struct perf_place place, int tracker,
                      int ring)
{
    int leader = -1, descriptor, number;
    uint64_t id;

    if (event->counter->leader &&
        (leader = open_leader(recording, event->counter->leader, target, place)) < 0)
        return leader;
    if (!event->settled && (descriptor = settle(recording, event, target, place, leader)) < 0)
        return descriptor;
    descriptor = perf_open(&event->attr, place, leader);
    if (descriptor == -EINVAL && event->attr.read_format & FORMAT_LOST) {
        event->attr.read_format = STREAM_TIMES;
        descriptor = perf_open(&event->attr, place, leader);
    }
    if ((descriptor = keep(recording, (struct stream){descriptor, event, tracker})) < 0)
        return descriptor;
    if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring) < 0 ||
        ioctl(descriptor, PERF_EVENT_IOC_ID, &id) < 0)
        return -errno;
    number = map_add(&recording->ids, &id, sizeof id);
    if (number < 0 || !ARRAY_EXTEND(recording->event_of_id, (size_t)number + 1))
        return -ENOMEM;
    recording->event_of_id.items[number] = event;
    return 0;
}

static int map_ring(struct recording *recording, int descriptor, struct pmux_error *error)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = RING_BYTES;
    void *memory;

    if (!ARRAY_RESERVE(recording->rings, recording->rings.count + 1))
        return fail_memory(error);
    do {
        memory = mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    } while (memory == MAP_FAILED && (bytes /= 2) >= page);
    if (memory == MAP_FAILED)
        return fail_errno(error, "cannot map a buffer for samples; raise `ulimit -l` or "
                                 "kernel.perf_event_mlock_kb");
    recording->rings.items[recording->rings.count++] =
        (struct ring){descriptor, memory, page + bytes};
    return 0;
}

/* An event that counts nothing tells of mappings, forks and execs, on every type of core. The
 * first on a CPU gets the ring. */
static int open_tracker(struct recording *recording, const struct pmux_target *target,
                        struct perf_place place, int *ring, struct pmux_error *error)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .watermark = 1,
        .wakeup_watermark = RING_BYTES / 8,
    };
    int descriptor;

    follow_target(&attr, target);
    descriptor = keep(recording, (struct stream){.descriptor = perf_open(&attr, place, -1)});
    if (descriptor < 0)
        return perf_explain(recording->host, &attr, place, descriptor, error);
    if (*ring < 0) {
        *ring = descriptor;
        return map_ring(recording, descriptor, error);
    }
    return ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, *ring) < 0
               ? fail_errno(error, "cannot share a buffer for samples")
               : 0;
}

static bool runs_on(const struct sampled_event *event, int cpu)
{
    const char *cpus = event->counter->source->device.cpus;
    struct cpulist list;

    return !cpus || !cpulist_parse(&list, cpus) || cpulist_has(&list, (unsigned)cpu);
}

/* An event that never opens is left out with a note. One that opens only in some places would
 * give false shares, so that is a failure. */
static int open_place(struct recording *recording, const struct pmux_target *target,
                      struct perf_place place, int *ring, struct pmux_error *error)
{
    int rc = open_tracker(recording, target, place, ring, error);
    int tracker = rc == 0 ? recording->streams.items[recording->streams.count - 1].descriptor : -1;

    for (size_t i = 0; i < recording->events.count && rc == 0; i++) {
        struct sampled_event *event = &recording->events.items[i];

        if (event->refused || !runs_on(event, place.cpu))
            continue;
        rc = open_event(recording, event, target, place, tracker, *ring);
        if (rc == 0 || rc == -ESRCH)
            continue;
        perf_explain(recording->host, &event->attr, place, rc, error);
        fail(error, rc, "%s cannot be sampled: %s", event->counter->base.name, error->message);
        event->refused = !event->settled && rc != -ENOMEM && rc != -EMFILE;
        if (event->refused)
            rc = sink_note(recording->sink, PMUX_LEVEL_WARNING, "%s", error->message);
    }
    return rc == -ESRCH && target->kind == PMUX_TARGET_PROCESS ? 0 : rc;
}

static int choose_cpus(const struct pmux_host *host, const struct pmux_target *target,
                       struct cpulist *cpus, struct pmux_error *error)
{
    bool everything = target->kind == PMUX_TARGET_CPU || target->kind == PMUX_TARGET_CGROUP;
    const char *chosen = everything ? host->option(host, "cpus") : NULL;
    char online[4096];
    int rc =
        chosen ? 0 : host->read_file(host, "/sys/devices/system/cpu/online", online, sizeof online);

    if (rc < 0 || !cpulist_parse(cpus, chosen ? chosen : online))
        return fail(error, rc < 0 ? rc : -EINVAL, "cannot tell which CPUs to sample");
    return 0;
}

/* What perf_event_open takes as `pid`: threads, -1 for all, or a cgroup's descriptor. */
static int list_subjects(const struct pmux_target *target, id_array *subjects,
                         struct pmux_error *error)
{
    int subject = target->kind == PMUX_TARGET_CPU ? -1 : target->pid, rc;

    if (target->kind == PMUX_TARGET_PROCESS) {
        rc = proc_list_threads(target->pid, subjects);
        return rc < 0 ? fail(error, rc, "cannot list the threads of process %d", target->pid) : 0;
    }
    if (!ARRAY_RESERVE(*subjects, 1))
        return fail_memory(error);
    if (target->kind == PMUX_TARGET_CGROUP &&
        (subject = open(target->cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(error, "%s", target->cgroup);
    subjects->items[subjects->count++] = subject;
    return 0;
}

int streams_open(struct recording *recording, const struct pmux_target *target,
                 struct pmux_error *error)
{
    bool is_cgroup = target->kind == PMUX_TARGET_CGROUP;
    id_array subjects = {0};
    struct cpulist cpus;
    int rc = choose_cpus(recording->host, target, &cpus, error);

    if (rc == 0)
        rc = list_subjects(target, &subjects, error);
    for (int cpu = -1; rc == 0 && (cpu = cpulist_next(&cpus, cpu)) >= 0;) {
        int ring = -1;

        for (size_t i = 0; i < subjects.count && rc == 0; i++)
            rc = open_place(recording, target,
                            (struct perf_place){subjects.items[i], cpu, is_cgroup}, &ring, error);
    }
    if (is_cgroup && subjects.count)
        close(subjects.items[0]);
    free(subjects.items);
    return rc;
}

void streams_switch(const struct recording *recording, bool on)
{
    FOR_EACH (stream, recording->streams)
        ioctl(stream->descriptor, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t streams_count_lost(const struct recording *recording)
{
    uint64_t total = 0;

    FOR_EACH (stream, recording->streams) {
        struct stream_values result;

        if (stream->event && read(stream->descriptor, &result, sizeof result) == sizeof result)
            total += result.lost;
    }
    return total;
}

void streams_close(struct recording *recording)
{
    FOR_EACH (ring, recording->rings)
        munmap(ring->page, ring->mapped_size);
    FOR_EACH (stream, recording->streams)
        close(stream->descriptor);
    free(recording->rings.items);
    free(recording->streams.items);
    free(recording->event_of_id.items);
    map_free(&recording->ids);
}
