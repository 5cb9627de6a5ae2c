/* Opens the events to sample: each once for every CPU and thread, since the kernel lets children
 * inherit only the ring buffers of single CPUs. */
#include "lib/perf_event/sampling/recording.h"
#include "lib/perf_event/threads.h"
#include "lib/support/cpulist.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WAKEUPS_IN_RING = 8, GROUP_LIMIT = 128 };

/* One thread on one CPU. */
struct opening {
    const struct pmux_target *target;
    struct perf_place place;
    int tracker;
    int ring; /* the descriptor of the CPU's, or -1 until it is mapped */
};

/* Takes over the descriptor, or passes on the failure that it stands for. */
static int keep(struct recording *recording, struct stream stream)
{
    if (stream.descriptor < 0 || ARRAY_PUSH(recording->streams, stream))
        return stream.descriptor;
    close(stream.descriptor);
    return -ENOMEM;
}

static void close_streams_from(struct recording *recording, size_t first)
{
    while (recording->streams.count > first)
        close(recording->streams.items[--recording->streams.count].descriptor);
}

/* A group's members count whenever their leader does. */
static struct perf_event_attr counting_attributes(const struct perf_counter *counter,
                                                  const struct opening *opening, int leader)
{
    struct perf_event_attr attr = counter->attr;

    attributes_follow(&attr, opening->target);
    if (leader >= 0)
        attr.disabled = attr.enable_on_exec = attr.pinned = attr.exclusive = 0;
    return attr;
}

/* Finds the most precise form of the event that the kernel accepts, and leaves out what an older
 * kernel does not know. */
static int settle(const struct recording *recording, struct sampled_event *event,
                  const struct opening *opening, int leader)
{
    struct perf_event_attr wanted = counting_attributes(event->counter, opening, leader);
    struct perf_event_attr *attr = &event->decoded.attr;
    int precision = choose_precision(recording, event), descriptor = -EINVAL;

    attributes_sample(recording, event, &wanted);
    wanted.exclude_callchain_kernel = 1; /* until it is known that the kernel may be sampled */
    for (; precision >= 0 && descriptor < 0; precision--) {
        *attr = wanted;
        attr->precise_ip = (unsigned)precision & 3;
        descriptor = perf_open_counter(event->counter, attr, opening->place, leader);
    }
    if (descriptor < 0)
        return descriptor;
    close(descriptor);
    host_log(recording->host, PMUX_LEVEL_DEBUG, "sampling %s with precise_ip=%d",
             event->counter->base.name, (int)attr->precise_ip);
    attr->read_format |= PERF_READ_LOST;
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    return 0;
}

static int open_unsampled(const struct perf_counter *counter, const struct opening *opening,
                          int leader)
{
    struct perf_event_attr attr = counting_attributes(counter, opening, leader);

    attr.sample_period = 0;
    attr.freq = 0;
    attr.precise_ip = 0;
    return perf_open_counter(counter, &attr, opening->place, leader);
}

static int open_sampled(const struct recording *recording, struct sampled_event *event,
                        const struct opening *opening, int leader)
{
    struct perf_event_attr *attr = &event->decoded.attr;
    int descriptor = event->settled ? 0 : settle(recording, event, opening, leader);

    if (descriptor < 0)
        return descriptor;
    descriptor = perf_open(attr, opening->place, leader);
    if (descriptor == -EINVAL && attr->read_format & PERF_READ_LOST) {
        attr->read_format ^= PERF_READ_LOST;
        descriptor = perf_open(attr, opening->place, leader);
    }
    return descriptor;
}

/* Returns its descriptor. */
static int open_event(struct recording *recording, struct sampled_event *event,
                      const struct opening *opening, int leader)
{
    int descriptor = event->role == ROLE_READ ? open_unsampled(event->counter, opening, leader)
                                              : open_sampled(recording, event, opening, leader);
    uint64_t id;
    int rc = keep(recording, (struct stream){descriptor, event, opening->tracker});

    if (rc < 0)
        return rc;
    if (event->role == ROLE_READ) /* the decoder may take any event's layout for that of all */
        attributes_follow(&event->decoded.attr, opening->target);
    else if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, opening->ring) < 0)
        return -errno;
    if (ioctl(descriptor, PERF_EVENT_IOC_ID, &id) < 0)
        return -errno;
    rc = perf_decoder_add_id(&recording->decoder, &event->decoded, id);
    return rc < 0 ? rc : descriptor;
}

static bool is_with(const struct sampled_event *event, const struct sampled_event *firing)
{
    return event == firing || (firing->role == ROLE_FIRES && event->role == ROLE_READ &&
                               event->group == firing->group);
}

/* The counter that the kernel demands as the leader, such as Intel's slots, or NULL. If it is among
 * the events that are read, that is *member. */
static const struct perf_counter *find_leader(const struct recording *recording,
                                              const struct sampled_event *firing,
                                              struct sampled_event **member)
{
    const struct perf_counter *leader = NULL;

    FOR_EACH (event, recording->events)
        if (is_with(event, firing) && event->counter->leader)
            leader = event->counter->leader;
    FOR_EACH (event, recording->events)
        if (leader && event != firing && is_with(event, firing) &&
            event->counter->attr.type == leader->attr.type &&
            event->counter->attr.config == leader->attr.config)
            *member = event;
    return leader;
}

/* Opens an event that fires, with its leader and with those that are read beside it. */
static int open_group(struct recording *recording, struct sampled_event *firing,
                      const struct opening *opening)
{
    struct sampled_event *leading = NULL;
    const struct perf_counter *demanded = find_leader(recording, firing, &leading);
    int leader = -1, rc;

    if (leading)
        leader = open_event(recording, leading, opening, -1);
    else if (demanded)
        leader =
            keep(recording, (struct stream){.descriptor = open_unsampled(demanded, opening, -1)});
    if (demanded && leader < 0)
        return leader;
    rc = open_event(recording, firing, opening, leader);
    if (!demanded)
        leader = rc;
    FOR_EACH (event, recording->events)
        if (rc >= 0 && event != firing && event != leading && is_with(event, firing))
            rc = open_event(recording, event, opening, leader);
    firing->settled |= rc >= 0;
    return rc < 0 ? rc : 0;
}

static int map_ring(struct recording *recording, int descriptor, struct pmux_error *error)
{
    size_t bytes = recording->ring_bytes;
    struct perf_ring ring;
    int rc;

    if (!ARRAY_RESERVE(recording->rings, recording->rings.count + 1))
        return fail_memory(error);
    do {
        rc = perf_ring_map(&ring, descriptor, bytes);
    } while (rc < 0 && (bytes /= 2) >= (size_t)getpagesize());
    if (rc < 0)
        return fail_errno(error, "cannot map a buffer for samples; raise `ulimit -l` or "
                                 "kernel.perf_event_mlock_kb");
    recording->rings.items[recording->rings.count++] = ring;
    return 0;
}

/* An event that counts nothing tells of mappings, forks and execs, on every type of core. The
 * first on a CPU gets the ring. */
static int open_tracker(struct recording *recording, struct opening *opening,
                        struct pmux_error *error)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .build_id = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .watermark = 1,
        .wakeup_watermark = (uint32_t)(recording->ring_bytes / WAKEUPS_IN_RING),
    };
    int descriptor;

    attributes_follow(&attr, opening->target);
    descriptor = perf_open(&attr, opening->place, -1);
    if (descriptor == -EINVAL) { /* before Linux 5.12 */
        attr.build_id = 0;
        descriptor = perf_open(&attr, opening->place, -1);
    }
    opening->tracker = descriptor = keep(recording, (struct stream){.descriptor = descriptor});
    if (descriptor < 0)
        return perf_explain(recording->host, &attr, opening->place, descriptor, error);
    if (opening->ring < 0) {
        opening->ring = descriptor;
        return map_ring(recording, descriptor, error);
    }
    return ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, opening->ring) < 0
               ? fail_errno(error, "cannot share a buffer for samples")
               : 0;
}

static bool runs_on(const struct sampled_event *event, int cpu)
{
    const char *cpus = event->counter->source->device.cpus;
    struct cpulist list;

    return !cpus || !cpulist_parse(&list, cpus) || cpulist_has(&list, (unsigned)cpu);
}

/* A group that never opens is taken apart, and an event is left out with a note. One that opens
 * only in some places would give false shares, so that is a failure. */
static int open_or_refuse(struct recording *recording, struct sampled_event *event,
                          const struct opening *opening, struct pmux_error *error)
{
    size_t before = recording->streams.count;
    int rc = open_group(recording, event, opening);
    bool is_refusal = !event->settled && rc != -ENOMEM && rc != -EMFILE;

    if (rc == 0 || rc == -ESRCH)
        return rc;
    close_streams_from(recording, before);
    if (is_refusal && event->role == ROLE_FIRES)
        return events_dissolve_group(recording, event);
    perf_explain(recording->host, &event->decoded.attr, opening->place, rc, error);
    fail(error, rc, "%s cannot be sampled: %s", event->counter->base.name, error->message);
    event->refused = is_refusal;
    return is_refusal ? sink_note(recording->sink, PMUX_LEVEL_WARNING, "%s", error->message) : rc;
}

static int open_place(struct recording *recording, struct opening *opening,
                      struct pmux_error *error)
{
    static const enum role order[] = {ROLE_FIRES, ROLE_ALONE};
    int rc = open_tracker(recording, opening, error);

    for (size_t i = 0; i < COUNT_OF(order); i++)
        FOR_EACH (event, recording->events)
            if (rc == 0 && event->role == order[i] && !event->refused &&
                runs_on(event, opening->place.cpu))
                rc = open_or_refuse(recording, event, opening, error);
    return rc == -ESRCH && opening->target->kind == PMUX_TARGET_PROCESS ? 0 : rc;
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
    if (rc == 0)
        recording->ring_bytes = choose_ring_bytes(recording, cpulist_count(&cpus));
    for (int cpu = -1; rc == 0 && (cpu = cpulist_next(&cpus, cpu)) >= 0;) {
        struct opening opening = {.target = target, .ring = -1};

        for (size_t i = 0; i < subjects.count && rc == 0; i++) {
            opening.place = (struct perf_place){subjects.items[i], cpu, is_cgroup};
            rc = open_place(recording, &opening, error);
        }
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

bool stream_read(const struct stream *stream, struct stream_values *values)
{
    struct {
        uint64_t count, enabled_ns, running_ns;
        struct {
            uint64_t count, id, lost;
        } members[GROUP_LIMIT];
    } group;

    *values = (struct stream_values){0};
    if (!stream->event || stream->event->role != ROLE_FIRES)
        return read(stream->descriptor, values, sizeof *values) > 0;
    if (read(stream->descriptor, &group, sizeof group) <= 0)
        return false;
    values->enabled_ns = group.enabled_ns;
    values->running_ns = group.running_ns;
    for (size_t i = 0; i < group.count && stream->event->decoded.attr.read_format & PERF_READ_LOST;
         i++)
        values->lost += group.members[i].lost;
    return true;
}

uint64_t streams_count_lost(const struct recording *recording)
{
    struct stream_values values;
    uint64_t total = 0;

    FOR_EACH (stream, recording->streams)
        if (stream->event && stream_read(stream, &values))
            total += values.lost;
    return total;
}

void streams_close(struct recording *recording)
{
    FOR_EACH (ring, recording->rings)
        perf_ring_unmap(ring);
    close_streams_from(recording, 0);
    free(recording->rings.items);
    free(recording->streams.items);
    memset(&recording->rings, 0, sizeof recording->rings);
    memset(&recording->streams, 0, sizeof recording->streams);
}
