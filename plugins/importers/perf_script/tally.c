#include "plugins/importers/perf_script/tally.h"

#include "lib/formats/perf_label.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

#define OFF_CPU "offcpu-time"

/* perf record --off-cpu sums the waits of each stack, and dates the sums at the end of time. */
static const uint64_t END_OF_TIME = 1ull << 63;

static size_t cluster_of(const struct sample_tally *tally, const struct heading *heading)
{
    for (size_t i = 0; i < tally->cluster_count && heading->has_cpu; i++)
        if (cpulist_has(&tally->clusters[i].cpus, heading->cpu))
            return i;
    return tally->cluster_count;
}

static const char *cluster_name(const struct sample_tally *tally, size_t cluster)
{
    return cluster < tally->cluster_count ? tally->clusters[cluster].name : tally->other_device;
}

static int declare_device(struct sample_tally *tally, const char *name)
{
    struct pmux_device device = {
        .size = sizeof device, .kind = PMUX_DEVICE_CPU, .name = name, .id = tally->cpu_id};
    size_t known = tally->devices.entries.count;
    int rc = map_add_text(&tally->devices, name);

    return rc >= 0 && (size_t)rc == known ? tally->sink->device(tally->sink, &device) : rc;
}

static bool is_tracepoint(const struct perf_label *event)
{
    const char *colon = strchr(event->name, ':');

    return !event->device[0] && colon && colon[1 + strspn(colon + 1, "ukhHGIpPS")] &&
           strncmp(event->name, "mem:", 4) != 0;
}

static int declare_series(struct sample_tally *tally, const struct heading *heading, size_t cluster)
{
    struct span text = {heading->event, strlen(heading->event)};
    struct perf_label event = {.name = "period", .device = ""};
    struct pmux_counter counter = {.size = sizeof counter};
    struct tally_series series = {0};
    int rc = 0;

    if (text.length)
        event = perf_label_parse(&tally->arena, text, (struct span){0});
    if (tally->arena.failed)
        return -ENOMEM;
    series.is_tracepoint = is_tracepoint(&event);
    series.is_off_cpu = heading->has_period && !strncmp(event.name, OFF_CPU, strlen(OFF_CPU));
    if (series.is_off_cpu)
        event = (struct perf_label){.name = OFF_CPU, .device = ""};
    series.is_exact = series.is_tracepoint || series.is_off_cpu || !heading->has_period;
    series.device = strcmp(event.device, "cpu") == 0 ? cluster_name(tally, cluster) : event.device;
    series.name = event.name;
    if (heading->has_period || series.is_tracepoint) {
        counter.modifiers = event.modifiers;
        if (series.is_off_cpu || (strstr(event.name, "-clock") && !event.on_cpu))
            counter.unit = "ns";
    } else { /* a number of samples must not stand in for the event in a formula */
        series.name = text.length ? arena_printf(&tally->arena, "samples of %s", event.name)
                                  : "samples of an unnamed event";
        tally->lacks_periods = true;
    }
    if (!(counter.name = series.name))
        return -ENOMEM;
    if (event.on_cpu)
        rc = declare_device(tally, series.device);
    if (rc >= 0)
        rc = tally->sink->series(tally->sink, &(struct pmux_series){
                                                  .size = sizeof(struct pmux_series),
                                                  .device = series.device,
                                                  .counter = &counter,
                                              });
    series.id = (uint32_t)rc;
    return rc < 0 || ARRAY_PUSH(tally->series, series) ? rc : -ENOMEM;
}

/* As map_add. A sample is usually of the same event and place as the last. */
static int add_key(struct map *map, int *last, const void *key, size_t length)
{
    const struct map_entry *entry =
        (size_t)*last < map->entries.count ? &map->entries.items[*last] : NULL;

    if (!entry || entry->length != length || memcmp(entry->key, key, length) != 0)
        *last = map_add(map, key, length);
    return *last;
}

int tally_find_series(struct sample_tally *tally, const struct heading *heading)
{
    size_t length = strlen(heading->event), cluster = cluster_of(tally, heading);
    char key[NAME_LIMIT + 2];
    int index, rc;

    if (length > NAME_LIMIT)
        return -E2BIG;
    key[0] = (char)cluster;
    key[1] = (char)heading->has_period;
    memcpy(key + 2, heading->event, length);
    index = add_key(&tally->series_keys, &tally->last_series, key, length + 2);
    if (index < 0 || (size_t)index < tally->series.count)
        return index;
    if (index == EVENT_LIMIT)
        return -E2BIG;
    rc = declare_series(tally, heading, cluster);
    return rc < 0 ? rc : index;
}

static struct tally_place *find_place(struct sample_tally *tally, const struct heading *heading)
{
    uint32_t flags =
        (heading->has_cpu ? PMUX_ROW_CPU : 0u) | (heading->has_thread ? PMUX_ROW_THREAD : 0u);
    uint32_t key[] = {flags, heading->cpu, heading->pid, heading->tid};
    int index = add_key(&tally->place_keys, &tally->last_place, key, sizeof key);

    if (index >= 0 && (size_t)index == tally->places.count &&
        !ARRAY_PUSH(tally->places, (struct tally_place){.row = {.size = sizeof(struct pmux_row),
                                                                .flags = flags,
                                                                .cpu = heading->cpu,
                                                                .pid = heading->pid,
                                                                .tid = heading->tid}}))
        return NULL;
    return index < 0 ? NULL : &tally->places.items[index];
}

static struct pmux_reading reading_of(const struct tally_series *series, uint64_t value)
{
    return (struct pmux_reading){
        .value.u64 = value,
        .series = series->id,
        .status = series->is_exact ? PMUX_MEASURED : PMUX_ESTIMATED,
        .reason = series->is_exact ? NULL : "summed from the periods of samples",
    };
}

static int name_thread(struct sample_tally *tally, struct tally_place *place,
                       const struct heading *heading)
{
    struct pmux_record record = {
        .size = sizeof record, .kind = PMUX_RECORD_NAME, .pid = heading->pid, .tid = heading->tid};

    if (!heading->has_thread || !heading->comm.length ||
        (place->name && span_is(heading->comm, place->name)))
        return 0;

    int index = map_add(&tally->names, heading->comm.text, heading->comm.length);
    if (index < 0 ||
        ((size_t)index == tally->first_tids.count && !ARRAY_PUSH(tally->first_tids, heading->tid)))
        return -ENOMEM;
    tally->lacks_pids |= !heading->has_pid && tally->first_tids.items[index] != heading->tid;
    record.name = place->name = tally->names.entries.items[index].key;
    return tally->sink->record(tally->sink, &record);
}

/* The capture does not say why a thread waited, but the function that it waited in may. */
static const char *reason_of_wait(const struct pmux_frame *frames, size_t count)
{
    static const struct pmux_pair reasons[] = {
        {"nanosleep", "sleep"},    {"futex", "lock"},     {"pthread_cond", "lock"},
        {"lll_lock_wait", "lock"}, {"wait4", "child"},    {"waitpid", "child"},
        {"io_schedule", "disk"},   {"fsync", "disk"},     {"pipe_read", "pipe"},
        {"pipe_write", "pipe"},    {"recvmsg", "socket"}, {"recvfrom", "socket"}};

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < COUNT_OF(reasons); j++)
            if (strstr(frames[i].function, reasons[j].key))
                return reasons[j].value;
        if (!strstr(frames[i].module, "kernel") && !strstr(frames[i].module, "vmlinux"))
            break;
    }
    return "other";
}

static void make_wait(struct pmux_record *record, uint64_t length_ns, bool is_dated)
{
    record->kind = PMUX_RECORD_WAIT;
    record->name = reason_of_wait(record->frames, record->frame_count);
    record->readings = NULL;
    record->reading_count = 0;
    if (!is_dated || record->end_ns <= length_ns)
        record->end_ns = length_ns;
    record->begin_ns = record->end_ns - length_ns;
}

int tally_add(struct sample_tally *tally, const struct heading *heading, size_t index,
              const struct pmux_frame *frames, size_t frame_count)
{
    const struct tally_series *series = &tally->series.items[index];
    struct pmux_reading period = reading_of(series, heading->has_period ? heading->period : 1);
    struct tally_place *place = find_place(tally, heading);
    bool is_dated = heading->has_time && heading->time_ns < END_OF_TIME;
    struct pmux_record record = {.size = sizeof record,
                                 .kind = PMUX_RECORD_SAMPLE,
                                 .pid = heading->pid,
                                 .tid = heading->tid,
                                 .cpu = heading->cpu,
                                 .begin_ns = is_dated ? heading->time_ns : 0,
                                 .end_ns = is_dated ? heading->time_ns : 0,
                                 .name = series->name,
                                 .device = series->device,
                                 .readings = &period,
                                 .reading_count = 1,
                                 .reading_stride = sizeof period,
                                 .frames = frames,
                                 .frame_count = (uint32_t)frame_count,
                                 .frame_stride = sizeof *frames};
    int rc = place ? name_thread(tally, place, heading) : -ENOMEM;

    if (rc < 0)
        return rc;
    if (index >= place->sums.count &&
        (tally->total_count += index + 1 - place->sums.count) > TOTAL_LIMIT)
        return -E2BIG;
    if (!ARRAY_EXTEND(place->sums, index + 1))
        return -ENOMEM;
    if (__builtin_add_overflow(place->sums.items[index], period.value.u64,
                               &place->sums.items[index]))
        return -EOVERFLOW;
    tally->sample_count++;
    if (is_dated && (!tally->has_times || heading->time_ns < tally->first_ns))
        tally->first_ns = heading->time_ns;
    if (is_dated && heading->time_ns > tally->last_ns)
        tally->last_ns = heading->time_ns;
    tally->has_times |= is_dated;
    tally->backward_count += is_dated && heading->time_ns < tally->previous_ns;
    tally->previous_ns = record.end_ns;
    if (series->is_off_cpu)
        make_wait(&record, heading->period, is_dated);
    return tally->sink->record(tally->sink, &record);
}

bool tally_has_deltas(const struct sample_tally *tally)
{
    return !tally->first_ns && tally->backward_count > tally->sample_count / 10;
}

int tally_finish(struct sample_tally *tally)
{
    struct pmux_reading *readings =
        ARENA_NEW(&tally->arena, struct pmux_reading, tally->series.count);
    int rc = readings ? 0 : -ENOMEM;

    for (size_t i = 0; i < tally->places.count && rc >= 0; i++) {
        const struct tally_place *place = &tally->places.items[i];
        struct pmux_row row = place->row;

        for (size_t j = 0; j < place->sums.count; j++)
            if (place->sums.items[j])
                readings[row.reading_count++] =
                    reading_of(&tally->series.items[j], place->sums.items[j]);
        row.readings = readings;
        row.reading_stride = sizeof *readings;
        row.duration_ns = tally_has_deltas(tally) ? 0 : tally->last_ns - tally->first_ns;
        rc = tally->sink->row(tally->sink, &row);
    }
    return rc;
}

void tally_free(struct sample_tally *tally)
{
    FOR_EACH (place, tally->places)
        free(place->sums.items);
    free(tally->places.items);
    free(tally->series.items);
    map_free(&tally->series_keys);
    map_free(&tally->place_keys);
    map_free(&tally->devices);
    map_free(&tally->names);
    free(tally->first_tids.items);
    arena_free(&tally->arena);
}
