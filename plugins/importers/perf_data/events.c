/* The events of a perf.data, and the series that they become. */
#include "lib/formats/perf_label.h"
#include "plugins/importers/perf_data/capture.h"

#include <inttypes.h>
#include <string.h>

enum {
    KNOWN_SAMPLE_BITS = 25,
    KNOWN_READ_BITS = 5,
    REPEATED_GROUP = EVENT_LIMIT + 1 /* and up: for an event that has the label of an earlier one */
};

static int check_event(const struct capture *capture, const struct perf_event_attr *attr)
{
    const uint64_t needed = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
    const uint64_t ids = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID;
    const char *text = "give it the text of `perf script`";

    if (capture->events.count == EVENT_LIMIT)
        return capture_refuse(capture, "more than 4096 events", "record fewer");
    if (attr->sample_type >> KNOWN_SAMPLE_BITS || attr->read_format >> KNOWN_READ_BITS)
        return capture_refuse(capture, "samples with fields that are newer than Linux 6.12", text);
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
        attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        return capture_refuse(
            capture, "stacks from the branch record (--call-graph lbr)",
            "record with --call-graph dwarf, or give it the text of `perf script`");
    if (capture->events.count && !(attr->sample_type & ids) && (attr->sample_type & needed))
        return capture_damaged(capture, "it has several events, but its samples name none");
    if (capture->host->option(capture->host, "cpus") && !(attr->sample_type & PERF_SAMPLE_CPU))
        return fail(capture->error, -EINVAL,
                    "%s: CPUs were chosen, but the samples name none; record with -a or "
                    "--sample-cpu",
                    capture->input.path);
    return 0;
}

int events_add(struct capture *capture, struct bytes attr, struct bytes ids)
{
    struct event *event = ARENA_NEW(&capture->memory, struct event, 1);
    struct perf_event_attr *ours = event ? &event->decoded.attr : NULL;
    int rc;

    if (!event)
        return -ENOMEM;
    memcpy(ours, attr.next, attr.left < sizeof *ours ? attr.left : sizeof *ours);
    if ((rc = check_event(capture, ours)) < 0)
        return rc;
    if (!ARRAY_PUSH(capture->events, event))
        return -ENOMEM;
    if (!(ours->sample_type & PERF_SAMPLE_CPU))
        capture->totals.row_flags &= ~(uint32_t)PMUX_ROW_CPU;
    if (!(ours->sample_type & PERF_SAMPLE_TID))
        capture->totals.row_flags &= ~(uint32_t)PMUX_ROW_THREAD;
    do {
        rc = perf_decoder_add_id(&capture->decoder, &event->decoded, bytes_u64(&ids));
    } while (rc == 0 && ids.left);
    return rc;
}

struct event *events_find(const struct capture *capture, uint64_t id)
{
    int number = id ? map_find(&capture->decoder.ids, &id, sizeof id) : -1;

    return number < 0 ? NULL : (struct event *)capture->decoder.event_of_id.items[number];
}

/* Old files, and old pipes above all, give no names. */
static const char *make_label(struct arena *memory, const struct perf_event_attr *attr)
{
    static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                           "cache-misses", "branches",     "branch-misses"};
    static const char *const software[] = {"cpu-clock",        "task-clock",     "page-faults",
                                           "context-switches", "cpu-migrations", "minor-faults",
                                           "major-faults"};
    const char *levels = attr->exclude_kernel ? ":u" : "";
    uint64_t config = attr->config;

    if (attr->type == PERF_TYPE_HARDWARE && config < COUNT_OF(hardware))
        return arena_printf(memory, "%s%s", hardware[config], levels);
    if (attr->type == PERF_TYPE_SOFTWARE && config < COUNT_OF(software))
        return arena_printf(memory, "%s%s", software[config], levels);
    if (attr->type == PERF_TYPE_RAW)
        return arena_printf(memory, "r%" PRIx64 "%s", config, levels);
    return arena_printf(memory, "type%u:config%" PRIu64, attr->type, config);
}

/* 1 if the text is new. */
static int add_once(struct capture *capture, const char *text)
{
    size_t known = capture->declared.entries.count;
    int number = text ? map_add_text(&capture->declared, text) : -ENOMEM;

    return number < 0 ? number : (size_t)number == known;
}

static int declare_device(struct capture *capture, const char *name)
{
    struct pmux_device device = {
        .size = sizeof device, .kind = PMUX_DEVICE_CPU, .name = name, .id = capture->cpu_id};
    int rc = add_once(capture, arena_printf(&capture->memory, "device %s", name));

    return rc > 0 ? capture->sink->device(capture->sink, &device) : rc;
}

/* A number of samples must not stand in for the event in a formula. */
static int count_samples_only(struct capture *capture, struct event *event,
                              struct pmux_counter *counter)
{
    event->decoded.attr.sample_period = 1;
    *counter = (struct pmux_counter){
        .size = sizeof *counter,
        .name = arena_printf(&capture->memory, "samples of %s", counter->name)};
    if (!counter->name)
        return -ENOMEM;
    return sink_note(capture->sink, PMUX_LEVEL_WARNING,
                     "the capture has no periods, so samples are counted in place of events");
}

static int declare_event(struct capture *capture, struct event *event, uint32_t index)
{
    const struct perf_event_attr *attr = &event->decoded.attr;
    const char *text = event->label ? event->label : make_label(&capture->memory, attr);
    struct pmux_counter counter = {.size = sizeof counter};
    struct pmux_series series = {.size = sizeof series, .counter = &counter};
    struct perf_label label;
    int rc = add_once(capture, text);

    if (rc < 0)
        return rc;
    if (attr->sample_type & PERF_SAMPLE_READ && event->group)
        series.group = event->group;
    else if (rc == 0)
        series.group = REPEATED_GROUP + index;
    label = perf_label_parse(&capture->memory, (struct span){text, strlen(text)}, (struct span){0});
    if (capture->memory.failed)
        return -ENOMEM;
    series.device = label.device;
    counter.name = label.name;
    counter.modifiers = label.modifiers;
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
        counter.unit = "ns";
    if (attr->freq && !(attr->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)))
        rc = count_samples_only(capture, event, &counter);
    if (rc >= 0 && label.on_cpu)
        rc = declare_device(capture, label.device);
    if (rc < 0 || (rc = capture->sink->series(capture->sink, &series)) < 0)
        return rc;
    event->decoded.name = counter.name;
    event->decoded.device = series.device;
    event->decoded.reading = (struct pmux_reading){.series = (uint32_t)rc,
                                                   .status = PMUX_ESTIMATED,
                                                   .reason = "summed from the periods of samples"};
    return 0;
}

static int declare_machine(struct capture *capture)
{
    const char *machine;

    if (capture->has_told_machine || !capture->release || !capture->architecture)
        return 0;
    capture->has_told_machine = true;
    machine =
        arena_printf(&capture->memory, "Linux %s %s", capture->release, capture->architecture);
    return machine ? capture->sink->fact(capture->sink, "machine", machine) : -ENOMEM;
}

int events_declare(struct capture *capture)
{
    int rc = declare_machine(capture);

    for (uint32_t i = 0; i < capture->events.count && rc >= 0; i++) {
        struct event *event = capture->events.items[i];
        const struct perf_event_attr *attr = &event->decoded.attr;
        bool is_software = attr->type == PERF_TYPE_SOFTWARE;

        if (event->is_declared || (is_software && attr->config == PERF_COUNT_SW_DUMMY))
            continue;
        event->is_declared = true;
        if (is_software && attr->config == PERF_COUNT_SW_BPF_OUTPUT)
            rc =
                sink_note(capture->sink, PMUX_LEVEL_WARNING,
                          "the output of BPF programs, as of --off-cpu, is left out; to see waits, "
                          "give pmux the text of `perf script`");
        else
            rc = declare_event(capture, event, i);
    }
    return rc < 0 ? rc : 0;
}
