/* Any number of records in bounded memory: the longest are kept whole, with each kernel's shortest
 * and longest, and every record adds to its lane's histogram of busy time. */
#include "plugins/writers/html/data.h"

#include "lib/stacks/waiter.h"
#include "lib/support/name.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BIN_COUNT = 4096 };

/* A queue's kernels or copies, or a thread's spans or waits. */
struct lane_key {
    uint64_t place; /* the queue or thread */
    uint32_t kind, device, pid;
    uint32_t shared; /* by all that came after the limit on lanes */
};

struct lane {
    struct lane_key key;
    uint64_t begin_ns, end_ns, count;
    uint64_t first_bin; /* bin n begins at n << shift */
    unsigned shift;
    double *busy_ns;
};

struct extremes {
    struct slice shortest, longest;
};

/* Widens the bins until the lane's time takes at most the middle half of them. */
static bool fit_bins(struct lane *lane)
{
    double *bins = calloc(BIN_COUNT, sizeof *bins);
    unsigned shift = lane->shift;
    uint64_t first;

    if (!bins)
        return false;
    while ((lane->end_ns >> shift) - (lane->begin_ns >> shift) >= BIN_COUNT / 2)
        shift++;
    first = lane->begin_ns >> shift;
    first -= first < BIN_COUNT / 4 ? first : BIN_COUNT / 4;
    for (size_t i = 0; lane->busy_ns && i < BIN_COUNT; i++)
        if (lane->busy_ns[i] > 0)
            bins[((lane->first_bin + i) >> (shift - lane->shift)) - first] += lane->busy_ns[i];
    free(lane->busy_ns);
    lane->busy_ns = bins;
    lane->first_bin = first;
    lane->shift = shift;
    return true;
}

static bool add_busy_time(struct lane *lane, uint64_t begin_ns, uint64_t end_ns)
{
    if (!lane->count++ || begin_ns < lane->begin_ns)
        lane->begin_ns = begin_ns;
    if (end_ns > lane->end_ns)
        lane->end_ns = end_ns;
    if ((!lane->busy_ns || begin_ns >> lane->shift < lane->first_bin ||
         (end_ns >> lane->shift) - lane->first_bin >= BIN_COUNT) &&
        !fit_bins(lane))
        return false;
    while (begin_ns < end_ns) {
        uint64_t bin = begin_ns >> lane->shift;
        uint64_t until_ns = bin == end_ns >> lane->shift ? end_ns : (bin + 1) << lane->shift;

        lane->busy_ns[bin - lane->first_bin] += (double)(until_ns - begin_ns);
        begin_ns = until_ns;
    }
    return true;
}

static bool is_of_thread(uint32_t kind)
{
    return kind == PMUX_RECORD_SPAN || kind == PMUX_RECORD_WAIT;
}

static int find_lane(struct timeline *timeline, const struct pmux_record *record, uint32_t device)
{
    struct lane_key key = {is_of_thread(record->kind) ? record->tid : record->queue, record->kind,
                           device, record->pid, false};
    bool is_wait = record->kind == PMUX_RECORD_WAIT;
    int index = map_find(&timeline->lane_keys, &key, sizeof key);

    if (index >= 0)
        return index;
    timeline->wait_lane_count += is_wait;
    if (timeline->lanes.count >= LANE_LIMIT ||
        (is_wait && timeline->wait_lane_count > WAIT_LANE_LIMIT))
        key = (struct lane_key){.kind = record->kind, .shared = true};
    index = map_add(&timeline->lane_keys, &key, sizeof key);
    if (index < 0 || !ARRAY_EXTEND(timeline->lanes, (size_t)index + 1))
        return -ENOMEM;
    timeline->lanes.items[index].key = key;
    return index;
}

static bool keep_if_long(struct timeline *timeline, const struct slice *slice)
{
    struct slice *heap;
    size_t at = 0;

    if (timeline->longest.count < RECORD_LIMIT) {
        if (!ARRAY_PUSH(timeline->longest, *slice))
            return false;
        heap = timeline->longest.items;
        for (at = timeline->longest.count - 1;
             at && heap[(at - 1) / 2].duration_ns > slice->duration_ns; at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
    } else {
        heap = timeline->longest.items;
        if (slice->duration_ns <= heap->duration_ns)
            return true;
        for (size_t child; (child = 2 * at + 1) < RECORD_LIMIT; at = child) {
            child +=
                child + 1 < RECORD_LIMIT && heap[child + 1].duration_ns < heap[child].duration_ns;
            if (heap[child].duration_ns >= slice->duration_ns)
                break;
            heap[at] = heap[child];
        }
    }
    heap[at] = *slice;
    return true;
}

static bool keep_if_extreme(struct timeline *timeline, int device, const struct slice *slice)
{
    int key[] = {device, (int)slice->name};
    int index = map_add(&timeline->kernel_keys, key, sizeof key);
    struct extremes *kernel;

    if (index < 0)
        return false;
    if ((size_t)index == timeline->kernels.count)
        return ARRAY_PUSH(timeline->kernels, (struct extremes){*slice, *slice});
    kernel = &timeline->kernels.items[index];
    if (slice->duration_ns < kernel->shortest.duration_ns)
        kernel->shortest = *slice;
    if (slice->duration_ns > kernel->longest.duration_ns)
        kernel->longest = *slice;
    return true;
}

static bool name_thread(struct timeline *timeline, const struct pmux_record *record)
{
    uint64_t tid = record->tid;
    int thread = map_add(&timeline->thread_keys, &tid, sizeof tid);
    int name = map_add_text(&timeline->names, or_empty(record->name));

    if (thread < 0 || name < 0 || !ARRAY_EXTEND(timeline->thread_names, (size_t)thread + 1))
        return false;
    timeline->thread_names.items[thread] = (uint32_t)name;
    return true;
}

static bool is_drawn(const struct pmux_record *record)
{
    if (!record->end_ns || record->end_ns < record->begin_ns)
        return false;
    if (record->kind == PMUX_RECORD_WAIT)
        return record->begin_ns && !(record->flags & PMUX_WAIT_IDLE);
    return record->kind >= PMUX_RECORD_DISPATCH && record->kind <= PMUX_RECORD_SPAN;
}

static const char *region_of(const struct pmux_record *record)
{
    return record->kind == PMUX_RECORD_WAIT ? waiter_name(record) : record->region;
}

static uint64_t amount_of(const struct pmux_record *record)
{
    if (record->kind == PMUX_RECORD_WAIT)
        return record->id ? record->id : 1;
    return record->kind == PMUX_RECORD_COPY ? record->bytes : record->grid;
}

bool timeline_add(struct timeline *timeline, const struct pmux_record *record)
{
    int device, name, region, object, lane;
    struct slice slice;

    if (record->kind == PMUX_RECORD_NAME)
        return name_thread(timeline, record);
    if (!is_drawn(record))
        return true;
    if ((device = map_add_text(&timeline->names, or_empty(record->device))) < 0 ||
        (name = map_add_text(&timeline->names, or_empty(record->name))) < 0 ||
        (region = map_add_text(&timeline->names, or_empty(region_of(record)))) < 0 ||
        (object = map_add_text(&timeline->names, or_empty(record->detail))) < 0 ||
        (lane = find_lane(timeline, record, (uint32_t)device)) < 0)
        return false;
    slice = (struct slice){record->begin_ns, record->end_ns - record->begin_ns,
                           record->id,       amount_of(record),
                           (uint32_t)lane,   (uint32_t)name,
                           (uint32_t)region, (uint32_t)object};
    if (!timeline->count++ || record->begin_ns < timeline->first_ns)
        timeline->first_ns = record->begin_ns;
    return add_busy_time(&timeline->lanes.items[lane], record->begin_ns, record->end_ns) &&
           keep_if_long(timeline, &slice) &&
           (record->kind != PMUX_RECORD_DISPATCH || keep_if_extreme(timeline, device, &slice));
}

bool timeline_rename(struct timeline *timeline, const char *kernel, const char *shown)
{
    int from = map_find_text(&timeline->names, kernel), to;

    if (from < 0)
        return true;
    if ((to = map_add_text(&timeline->names, shown)) < 0 ||
        !ARRAY_EXTEND(timeline->shown_names, (size_t)from + 1))
        return false;
    timeline->shown_names.items[from] = (uint32_t)to + 1;
    return true;
}

/* A name that the page lacks is left out once its texts have grown to `limit`. */
static void write_name(const struct timeline *timeline, struct texts *texts, uint32_t number,
                       size_t limit, struct buffer *out)
{
    const char *name;

    if (number < timeline->shown_names.count && timeline->shown_names.items[number])
        number = timeline->shown_names.items[number] - 1;
    name = timeline->names.entries.items[number].key;
    if (*name && texts->json.length > limit && map_find_text(&texts->numbers, name) < 0)
        name = "(too many names for this page)";
    data_add_text(out, ",", texts, name);
}

static void write_slice(const struct timeline *timeline, struct texts *texts,
                        const struct slice *slice, uint64_t origin_ns, size_t limit,
                        struct buffer *out)
{
    data_add_u64(out, "[", slice->lane);
    data_add_number(out, ",", (double)(int64_t)(slice->begin_ns - origin_ns));
    data_add_u64(out, ",", slice->duration_ns);
    data_add_exact(out, ",", slice->id);
    data_add_u64(out, ",", slice->amount);
    write_name(timeline, texts, slice->name, limit, out);
    write_name(timeline, texts, slice->region, limit, out);
    if (timeline->lanes.items[slice->lane].key.kind == PMUX_RECORD_WAIT)
        write_name(timeline, texts, slice->object, limit, out);
    buffer_putc(out, ']');
}

void timeline_write_extremes(const struct timeline *timeline, struct texts *texts,
                             const char *device, const char *kernel, uint64_t origin_ns,
                             struct buffer *out)
{
    int key[] = {map_find_text(&timeline->names, device), map_find_text(&timeline->names, kernel)};
    int index = map_find(&timeline->kernel_keys, key, sizeof key);

    if (index < 0) {
        buffer_puts(out, "null");
        return;
    }
    buffer_putc(out, '[');
    write_slice(timeline, texts, &timeline->kernels.items[index].shortest, origin_ns, SIZE_MAX,
                out);
    buffer_putc(out, ',');
    write_slice(timeline, texts, &timeline->kernels.items[index].longest, origin_ns, SIZE_MAX, out);
    buffer_putc(out, ']');
}

/* From 0 to 99, rounded up, so that no work is invisible. */
static void write_bins(const struct lane *lane, uint64_t origin_ns, struct buffer *out)
{
    uint64_t first = lane->begin_ns >> lane->shift;
    uint64_t count = (lane->end_ns >> lane->shift) - first + 1;
    double width_ns = ldexp(1, (int)lane->shift);

    data_add_number(out, ",\"binsBegin\":", (double)(int64_t)((first << lane->shift) - origin_ns));
    data_add_number(out, ",\"binWidth\":", width_ns);
    for (uint64_t i = 0; i < count; i++)
        data_add_number(out, i ? "," : ",\"bins\":[",
                        fmin(99, ceil(99 * lane->busy_ns[first - lane->first_bin + i] / width_ns)));
    buffer_putc(out, ']');
}

static const char *thread_of(const struct timeline *timeline, const struct lane_key *key)
{
    int thread = map_find(&timeline->thread_keys, &key->place, sizeof key->place);

    if (thread < 0 || key->shared || !is_of_thread(key->kind))
        return NULL;
    return timeline->names.entries.items[timeline->thread_names.items[thread]].key;
}

void timeline_write(const struct timeline *timeline, struct texts *texts, uint64_t origin_ns,
                    struct buffer *out)
{
    size_t limit = texts->json.length + RECORD_NAMES_BYTE_LIMIT;

    data_add_u64(out, ",\"recordCount\":", timeline->count);
    buffer_puts(out, ",\"lanes\":[");
    FOR_EACH (lane, timeline->lanes) {
        data_add_u64(out,
                     lane == timeline->lanes.items ? "{\"kind\":" : ",{\"kind\":", lane->key.kind);
        data_add_text(out, ",\"device\":", texts,
                      lane->key.shared ? NULL
                                       : timeline->names.entries.items[lane->key.device].key);
        data_add_text(out, ",\"thread\":", texts, thread_of(timeline, &lane->key));
        data_add_exact(out, ",\"place\":", lane->key.place);
        data_add_u64(out, ",\"pid\":", lane->key.pid);
        data_add_u64(out, ",\"shared\":", lane->key.shared);
        data_add_u64(out, ",\"count\":", lane->count);
        if (timeline->count > timeline->longest.count)
            write_bins(lane, origin_ns, out);
        buffer_putc(out, '}');
    }
    buffer_puts(out, "],\"slices\":[");
    FOR_EACH (slice, timeline->longest) {
        buffer_puts(out, slice == timeline->longest.items ? "" : ",");
        write_slice(timeline, texts, slice, origin_ns, limit, out);
    }
    buffer_putc(out, ']');
}

void timeline_free(struct timeline *timeline)
{
    FOR_EACH (lane, timeline->lanes)
        free(lane->busy_ns);
    free(timeline->lanes.items);
    free(timeline->longest.items);
    free(timeline->kernels.items);
    free(timeline->shown_names.items);
    free(timeline->thread_names.items);
    map_free(&timeline->thread_keys);
    map_free(&timeline->names);
    map_free(&timeline->lane_keys);
    map_free(&timeline->kernel_keys);
}
