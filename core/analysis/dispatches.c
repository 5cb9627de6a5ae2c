/* Adds dispatches and copies to kernels, regions and the total, and keeps the dispatches asked for.
 */
#include "core/analysis/state.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int declare(struct analysis *analysis, size_t device, enum derived first, enum derived last)
{
    for (enum derived which = first; which <= last; which++) {
        int series = sink_derived(analysis, device, which);

        if (series < 0)
            return series;
        analysis->table.series.items[series].read = true;
    }
    return 0;
}

static int meet_device(struct analysis *analysis, size_t device)
{
    struct pmux_device *about = &analysis->hardware.devices.items[device];
    const struct filters *filters = &analysis->filters;
    int rc;

    about->kind = about->kind == PMUX_DEVICE_OTHER ? PMUX_DEVICE_GPU : about->kind;
    analysis->generation++;
    analysis->devices.items[device].has_dispatch = true;
    analysis->devices.items[device].excluded =
        filters->has_device && regexec(&filters->device, about->name, 0, NULL, 0) != 0;
    analysis->has_accelerator = true;
    if ((rc = declare(analysis, HOST_DEVICE, DERIVED_DURATION, DERIVED_IDLE_NS)) < 0 ||
        (rc = declare(analysis, device, DERIVED_CALLS, DERIVED_DEVIATION_NS)) < 0)
        return rc;
    if (analysis->options.writer && (rc = lookup_update_model(analysis)) == 0)
        analysis->keeps_members |= analysis->model.graph.has_across;
    return rc;
}

static void add_count(struct analysis *analysis, size_t device, enum derived which, uint64_t count,
                      bool known)
{
    struct addend *addend = &analysis->addends.items[analysis->addends.count++];

    *addend = addend_of_count(derived_series(analysis, device, which), PMUX_KIND_CUMULATIVE, count);
    if (!known)
        addend->quality = QUALITY_FAILED | REASON_NOT_COUNTED;
}

static bool is_timed(const struct pmux_record *record)
{
    return record->end_ns && record->end_ns >= record->begin_ns;
}

/* ---- --by dispatch ---- */

static void swap(struct pending *a, struct pending *b)
{
    struct pending held = *a;

    *a = *b;
    *b = held;
}

/* Of equals, the earlier one stays. */
static bool is_shorter(const struct pending *a, const struct pending *b)
{
    const struct pmux_label *x = &a->row.label, *y = &b->row.label;
    uint64_t first = x->end_ns - x->begin_ns, second = y->end_ns - y->begin_ns;

    return first != second ? first < second : a->row.weight > b->row.weight;
}

static void sift_down(struct pending *heap, size_t count)
{
    for (size_t at = 0, child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_shorter(&heap[child + 1], &heap[child]);
        if (!is_shorter(&heap[child], &heap[at]))
            break;
        swap(&heap[child], &heap[at]);
    }
}

/* The rows are a heap with the shortest first, and the newest one is at the end. */
static void keep_longest(struct stream *stream, size_t top)
{
    struct pending *heap = stream->pending.items;

    if (stream->count > top) {
        swap(&heap[0], &heap[--stream->count]);
        sift_down(heap, stream->count);
        return;
    }
    for (size_t at = stream->count - 1; at && is_shorter(&heap[at], &heap[(at - 1) / 2]);
         at = (at - 1) / 2)
        swap(&heap[at], &heap[(at - 1) / 2]);
}

static int list_dispatch(struct analysis *analysis, const struct pmux_record *record,
                         const struct subject *kernel, uint64_t slice)
{
    struct stream *stream = &analysis->dispatches;
    size_t top = analysis->request.top;
    struct pending fresh = {.row = {.device = kernel->device, .weight = (double)slice}}, *pending;

    if (is_timed(record))
        fresh.row.label =
            (struct pmux_label){.begin_ns = record->begin_ns, .end_ns = record->end_ns};
    if (top && stream->count == top && !is_shorter(&stream->pending.items[0], &fresh))
        return 0;
    if (!(pending = stream_add(analysis, stream)))
        return -ENOMEM;
    fresh.row.values = pending->row.values;
    pending->row = fresh.row;
    pending->row.label.kernel = kernel->label.id;
    pending->row.label.part = rows_part_label(analysis, record->run);
    pending->row.label.region = pending->texts = record->region ? strdup(record->region) : NULL;
    snprintf(pending->id, sizeof pending->id, "%" PRIu64, record->id);
    if ((record->region && !pending->texts) ||
        !amounts_add(&pending->amounts, analysis->addends.items, analysis->addends.count, slice))
        return analysis_out_of_memory(analysis);
    if (top)
        keep_longest(stream, top);
    return top || stream->count < PROGRAM_ROWS ? 0 : dispatches_flush(analysis);
}

int dispatches_flush(struct analysis *analysis)
{
    struct stream *stream = &analysis->dispatches;

    for (size_t left = stream->count; analysis->request.top && left > 1; left--) {
        swap(&stream->pending.items[0], &stream->pending.items[left - 1]);
        sift_down(stream->pending.items, left - 1);
    }
    stream->layout.kind = LAYOUT_KERNELS;
    return stream_write(analysis, stream, "dispatch", 0);
}

/* ---- Kernels ---- */

static struct subject *find_kernel(struct analysis *analysis, size_t device, const char *name)
{
    struct scope *scope = &analysis->scopes[SCOPE_KERNEL];
    const struct filters *filters = &analysis->filters;
    struct subject *kernel;

    analysis->key.length = 0;
    buffer_add(&analysis->key, &device, sizeof device);
    buffer_puts(&analysis->key, name);
    kernel = rows_subject(analysis, SCOPE_KERNEL, analysis->key.data, analysis->key.length);
    if (kernel && !kernel->label.id) {
        kernel->label.id =
            scope->keys.entries.items[kernel - scope->subjects.items].key + sizeof device;
        kernel->device = device;
        kernel->excluded = filters->has_kernel && regexec(&filters->kernel, name, 0, NULL, 0) != 0;
    }
    return kernel;
}

static int keep_member(struct analysis *analysis, struct subject *kernel, uint32_t run)
{
    struct member member = {
        scope_tally(&analysis->scopes[SCOPE_KERNEL], kernel, analysis->part, run),
        analysis->member_values.count, (uint32_t)analysis->addends.count, kernel->last_member};

    if (!ARRAY_RESERVE(analysis->member_values, member.first_value + member.value_count) ||
        !ARRAY_PUSH(analysis->members, member))
        return analysis_out_of_memory(analysis);
    FOR_EACH (addend, analysis->addends)
        analysis->member_values.items[analysis->member_values.count++] =
            (struct member_value){addend->number, addend->series, addend->quality};
    kernel->last_member = (uint32_t)analysis->members.count;
    return 0;
}

static int add_to_kernel(struct analysis *analysis, const struct pmux_record *record,
                         struct subject *kernel, uint64_t slice)
{
    uint64_t duration_ns = record->end_ns - record->begin_ns;
    bool timed = is_timed(record);
    int rc;

    if (timed)
        timing_add(&kernel->timing, duration_ns, record->id);
    add_count(analysis, kernel->device, DERIVED_CALLS, 1, true);
    add_count(analysis, kernel->device, DERIVED_TOTAL_NS, duration_ns, timed);
    add_count(analysis, HOST_DEVICE, DERIVED_DURATION, duration_ns, timed);
    rc = rows_add(analysis, SCOPE_KERNEL, kernel, record->run, slice);
    if (rc == 0 && analysis->keeps_members)
        rc = keep_member(analysis, kernel, record->run);
    if (rc == 0 && analysis->request.by & BY_DISPATCH && analysis->options.writer)
        rc = list_dispatch(analysis, record, kernel, slice);
    analysis->addends.count--; /* a kernel's duration is not the run's */
    return rc;
}

static int add_to_regions(struct analysis *analysis, const struct pmux_record *record,
                          uint64_t slice)
{
    int rc = 0;

    for (size_t length = strlen(or_empty(record->region)); length && rc == 0;
         length = region_parent_length(record->region, length))
        rc = rows_add(analysis, SCOPE_REGION, rows_region(analysis, record->region, length),
                      record->run, slice);
    return rc;
}

int dispatches_take(struct analysis *analysis, const struct pmux_record *record)
{
    int device = sink_device(analysis, *or_empty(record->device) ? record->device : "gpu"), rc;
    uint64_t slice = ++analysis->slice_count + 1;
    struct subject *kernel;

    if (device < 0)
        return device;
    if (!analysis->devices.items[device].has_dispatch &&
        (rc = meet_device(analysis, (size_t)device)) < 0)
        return rc;
    if (analysis->devices.items[device].excluded)
        return 1;
    if ((rc = activity_take(analysis, record)) < 0)
        return rc;
    if (record->kind == PMUX_RECORD_COPY) {
        add_count(analysis, HOST_DEVICE, DERIVED_COPIES, 1, true);
        add_count(analysis, HOST_DEVICE, DERIVED_COPY_BYTES, record->bytes, record->bytes != 0);
    } else {
        if (!(kernel = find_kernel(analysis, (size_t)device, or_empty(record->name))))
            return -ENOMEM;
        if (kernel->excluded || (rc = add_to_kernel(analysis, record, kernel, slice)) < 0)
            return rc < 0 ? rc : 1;
        add_count(analysis, HOST_DEVICE, DERIVED_DISPATCHES, 1, true);
        add_count(analysis, HOST_DEVICE, DERIVED_DISPATCH_NS, record->end_ns - record->begin_ns,
                  is_timed(record));
    }
    rc = rows_add_to_places(analysis, &(struct pmux_row){.run = record->run}, slice);
    return rc < 0 ? rc : add_to_regions(analysis, record, slice);
}

static bool describe_kernel(struct analysis *analysis, struct row *row, double all_ns)
{
    const struct timing *timing = &row->subject->timing;
    struct value total =
        values_at(&row->values, derived_series(analysis, row->device, DERIVED_TOTAL_NS));
    quality word = total.quality;
    struct value statistics[] = {
        value_of_number(100 * total.number / all_ns,
                        all_ns > 0 ? word : quality_worst(word, QUALITY_FAILED | REASON_DIVISION)),
        value_of_number(timing->mean_ns, word), value_of_count(timing->min_ns, word),
        value_of_count(timing->max_ns, word),
        value_of_number(timing->count > 1 ? sqrt(timing->squares / (double)(timing->count - 1)) : 0,
                        word)};
    bool complete = true;

    row->label.shortest = timing->shortest;
    row->label.longest = timing->longest;
    for (unsigned i = 0; i < COUNT_OF(statistics); i++)
        complete &= values_set(
            &row->values, derived_series(analysis, row->device, DERIVED_SHARE + i), statistics[i]);
    return complete;
}

int dispatches_describe(struct analysis *analysis, struct row *rows, size_t count)
{
    double all_ns = 0;

    for (struct row *row = rows; row < rows + count; row++) {
        FOR_EACH (value, row->values)
            if (analysis->lost_records && value->present)
                value->quality = quality_worst(value->quality, QUALITY_ESTIMATED | REASON_LOST);
        row->weight =
            values_at(&row->values, derived_series(analysis, row->device, DERIVED_TOTAL_NS)).number;
        all_ns += row->weight;
    }
    for (struct row *row = rows; row < rows + count; row++)
        if (!describe_kernel(analysis, row, all_ns))
            return analysis_out_of_memory(analysis);
    return 0;
}
