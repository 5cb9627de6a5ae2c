/* The kernel's records, as perf_event_open(2) lays them out, turned into pmux's. */
#include "lib/perf_event/sampling/recording.h"

/* Then come the period and the call chain, where they were asked for, and the weight. */
struct sample {
    struct perf_event_header header;
    uint64_t id, ip;
    uint32_t pid, tid;
    uint64_t time, address;
    uint32_t cpu, reserved;
    uint64_t rest[];
};

/* The end of every other record. */
struct identity {
    uint32_t pid, tid;
    uint64_t time;
    uint32_t cpu, reserved;
    uint64_t id;
};

struct mapping {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t address, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct birth {
    struct perf_event_header header;
    uint32_t pid, parent;
};

uint64_t record_time(const struct perf_event_header *header)
{
    const struct identity *end = (const void *)((const char *)header + header->size);

    return header->type == PERF_RECORD_SAMPLE ? ((const struct sample *)(const void *)header)->time
                                              : end[-1].time;
}

static bool add_frame(struct recording *recording, uint64_t address, bool in_user)
{
    return ARRAY_PUSH(
        recording->frames,
        (struct pmux_frame){.address = address, .module = in_user ? NULL : "[kernel]"});
}

/* The chain starts where the interrupt came, for which the sample's own, precise address stands. */
static bool add_frames(struct recording *recording, const struct sample *sample,
                       const uint64_t *chain, uint64_t length)
{
    bool starts_in_user =
        (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    bool in_user = starts_in_user, replaced = false;

    recording->frames.count = 0;
    if (!add_frame(recording, sample->ip, starts_in_user))
        return false;
    for (uint64_t i = 0; i < length; i++) {
        if (chain[i] >= (uint64_t)PERF_CONTEXT_MAX)
            in_user = chain[i] == (uint64_t)PERF_CONTEXT_USER;
        else if (!replaced && in_user == starts_in_user)
            replaced = true;
        else if (chain[i] && (in_user || !starts_in_user) &&
                 !add_frame(recording, chain[i], in_user))
            return false;
    }
    return true;
}

static int deliver_sample(struct recording *recording, const struct sample *sample)
{
    int number = map_find(&recording->ids, &sample->id, sizeof sample->id);
    const struct sampled_event *event = number < 0 ? NULL : recording->event_of_id.items[number];
    const uint64_t *rest = sample->rest;
    struct pmux_reading period = {.status = PMUX_ESTIMATED, .reason = "sampled"};
    uint64_t depth;

    if (!event)
        return 0;
    period.value.u64 = event->attr.freq ? *rest++ : event->attr.sample_period;
    period.series = event->series;
    coverage_apply(event, &period);
    depth = recording->with_stacks ? *rest++ : 0;
    if (!add_frames(recording, sample, rest, depth))
        return -ENOMEM;
    return recording->sink->record(recording->sink,
                                   &(struct pmux_record){
                                       .size = sizeof(struct pmux_record),
                                       .kind = PMUX_RECORD_SAMPLE,
                                       .run = recording->run,
                                       .pid = sample->pid,
                                       .tid = sample->tid,
                                       .cpu = sample->cpu,
                                       .begin_ns = sample->time,
                                       .end_ns = sample->time,
                                       .address = sample->address,
                                       .weight = rest[depth],
                                       .name = event->counter->base.name,
                                       .device = event->counter->source->device.name,
                                       .readings = &period,
                                       .reading_count = 1,
                                       .reading_stride = sizeof period,
                                       .frames = recording->frames.items,
                                       .frame_count = (uint32_t)recording->frames.count,
                                       .frame_stride = sizeof *recording->frames.items,
                                   });
}

int record_deliver(struct recording *recording, const struct perf_event_header *header)
{
    const uint64_t *words = (const void *)(header + 1);
    const struct mapping *mapping = (const void *)header;
    const struct birth *birth = (const void *)header;
    struct pmux_record record = {.size = sizeof record, .run = recording->run, .pid = birth->pid};

    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        return deliver_sample(recording, (const void *)header);
    case PERF_RECORD_MMAP2:
        record.kind = PMUX_RECORD_MAPPING;
        record.name = mapping->path;
        record.address = mapping->address;
        record.bytes = mapping->length;
        record.offset = mapping->offset;
        record.id = mapping->inode;
        break;
    case PERF_RECORD_FORK:
        record.kind = birth->pid != birth->parent ? PMUX_RECORD_FORK : 0;
        record.id = birth->parent;
        break;
    case PERF_RECORD_COMM:
        record.kind = header->misc & PERF_RECORD_MISC_COMM_EXEC ? PMUX_RECORD_EXEC : 0;
        break;
    case PERF_RECORD_LOST:
        recording->lost_in_rings += words[1];
        break;
    case PERF_RECORD_LOST_SAMPLES:
        recording->lost_in_hardware += words[0];
        break;
    case PERF_RECORD_THROTTLE:
        recording->throttled = true;
        break;
    default:
        break;
    }
    return record.kind ? recording->sink->record(recording->sink, &record) : 0;
}
