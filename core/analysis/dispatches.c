#include "core/analysis/dispatches.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dispatches_free(struct dispatches *dispatches)
{
    free(dispatches->excluded.items);
    free(dispatches->members.all.items);
    free(dispatches->members.values.items);
    stream_free(&dispatches->stream);
}

int dispatches_meet_device(struct dispatches *dispatches, size_t device)
{
    struct manifest *manifest = dispatches->sums->manifest;
    struct pmux_device *about = &manifest->hardware.devices.items[device];
    int rc;

    if (!ARRAY_EXTEND(dispatches->excluded, device + 1))
        return manifest_no_memory(manifest);
    if (about->kind == PMUX_DEVICE_OTHER)
        about->kind = PMUX_DEVICE_GPU;
    manifest->generation++;
    manifest->devices.items[device].has_dispatch = true;
    dispatches->excluded.items[device] =
        !filters_keep_device(&dispatches->sums->filters, about->name);
    dispatches->activity->has_accelerator = true;
    rc = declare_derived_range(manifest, HOST_DEVICE, DERIVED_DURATION, DERIVED_IDLE_STALL_NS);
    return rc < 0 ? rc
                  : declare_derived_range(manifest, device, DERIVED_CALLS, DERIVED_DEVIATION_NS);
}

static void add_count(struct sums *sums, size_t device, enum derived which, uint64_t count,
                      bool known)
{
    struct addend *addend = sums_add_derived(sums, device, which, count);

    if (!known)
        addend->quality = QUALITY_FAILED | REASON_NOT_COUNTED;
}

static bool is_timed(const struct pmux_record *record)
{
    return record->end_ns && record->end_ns >= record->begin_ns;
}

static inline void add_duration(struct sums *sums, size_t device, enum derived which,
                                const struct pmux_record *record)
{
    struct addend *addend =
        sums_add_derived(sums, device, which, record->end_ns - record->begin_ns);

    if (!is_timed(record))
        addend->quality = QUALITY_FAILED | REASON_NOT_COUNTED;
    else if (record->flags & PMUX_DISPATCH_DISTURBED)
        addend->quality = QUALITY_ESTIMATED | reason_of(&sums->manifest->reasons, DISTURBED_REASON);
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

static int list_dispatch(struct dispatches *dispatches, const struct pmux_record *record,
                         const struct subject *kernel, uint64_t slice)
{
    struct sums *sums = dispatches->sums;
    struct manifest *manifest = sums->manifest;
    struct stream *stream = &dispatches->stream;
    size_t top = manifest->request.top;
    struct pending fresh = {.row = {.device = kernel->device, .weight = (double)slice}}, *pending;

    if (is_timed(record))
        fresh.row.label =
            (struct pmux_label){.begin_ns = record->begin_ns, .end_ns = record->end_ns};
    if (top && stream->count == top && !is_shorter(&stream->pending.items[0], &fresh))
        return 0;
    if (!(pending = stream_add(stream)))
        return manifest_no_memory(manifest);
    fresh.row.values = pending->row.values;
    pending->row = fresh.row;
    pending->row.label.kernel = kernel->label.id;
    pending->row.label.demangled = kernel->label.demangled;
    pending->row.label.part = parts_label(manifest, record->run);
    pending->row.label.region = pending->texts = record->region ? strdup(record->region) : NULL;
    snprintf(pending->id, sizeof pending->id, "%" PRIu64, record->id);
    if ((record->region && !pending->texts) ||
        !amounts_add(&pending->amounts, sums->addends.items, sums->addends.count, slice))
        return manifest_no_memory(manifest);
    if (top)
        keep_longest(stream, top);
    return 0;
}

void dispatches_sort(struct dispatches *dispatches)
{
    struct stream *stream = &dispatches->stream;

    if (!dispatches->sums->manifest->request.top)
        return;
    for (size_t left = stream->count; left > 1; left--) {
        swap(&stream->pending.items[0], &stream->pending.items[left - 1]);
        sift_down(stream->pending.items, left - 1);
    }
}

/* ---- Kernels ---- */

/* Without the plugin, names stay as they are. NULL if memory ran out. */
static const char *demangle_kernel(struct dispatches *dispatches, const char *name)
{
    struct manifest *manifest = dispatches->sums->manifest;
    struct pmux_error ignored;
    const char *kept;
    char *plain;

    if (strncmp(name, "_Z", 2) != 0)
        return name;
    if (!dispatches->sought_demangler &&
        loader_open_plugin(&manifest->session->modules, "stages", "demangle",
                           PMUX_EXTENSION_DEMANGLE, &dispatches->demangler,
                           sizeof dispatches->demangler, &ignored) == -ENOMEM)
        return NULL;
    dispatches->sought_demangler = true;
    if (!dispatches->demangler.demangle)
        return name;
    plain = dispatches->demangler.demangle(name);
    kept = arena_strdup(&manifest->memory, plain);
    free(plain);
    return kept;
}

static struct subject *find_kernel(struct dispatches *dispatches, size_t device, const char *name)
{
    struct sums *sums = dispatches->sums;
    struct subject *kernel;

    sums->key.length = 0;
    buffer_add(&sums->key, &device, sizeof device);
    buffer_puts(&sums->key, name);
    kernel = sums_subject(sums, SCOPE_KERNEL, sums->key.data, sums->key.length);
    if (!kernel || kernel->label.id)
        return kernel;
    kernel->label.id = scope_key(&sums->scopes[SCOPE_KERNEL], kernel) + sizeof device;
    kernel->device = device;
    if (!(kernel->label.demangled = demangle_kernel(dispatches, kernel->label.id))) {
        manifest_no_memory(sums->manifest);
        return NULL;
    }
    kernel->excluded = !filters_keep_kernel(&sums->filters, name) &&
                       !filters_keep_kernel(&sums->filters, kernel->label.demangled);
    return kernel;
}

static int keep_member(struct sums *sums, struct members *members, struct subject *kernel)
{
    struct member member = {
        scope_tally(&sums->scopes[SCOPE_KERNEL], kernel, sums->manifest->part, sums->place.run),
        members->values.count, (uint32_t)sums->addends.count, kernel->last_member};

    if (!ARRAY_RESERVE(members->values, member.first_value + member.value_count) ||
        !ARRAY_PUSH(members->all, member))
        return manifest_no_memory(sums->manifest);
    FOR_EACH (addend, sums->addends)
        members->values.items[members->values.count++] =
            (struct member_value){addend->number, addend->series, addend->quality};
    kernel->last_member = (uint32_t)members->all.count;
    return 0;
}

static int add_to_kernel(struct dispatches *dispatches, const struct pmux_record *record,
                         struct subject *kernel, uint64_t slice)
{
    struct sums *sums = dispatches->sums;
    uint64_t duration_ns = record->end_ns - record->begin_ns;
    bool timed = is_timed(record);
    int rc;

    add_count(sums, kernel->device, DERIVED_CALLS, 1, true);
    add_duration(sums, kernel->device, DERIVED_TOTAL_NS, record);
    add_duration(sums, HOST_DEVICE, DERIVED_DURATION, record);
    rc = sums_add(sums, SCOPE_KERNEL, kernel, slice);
    for (size_t i = 0; rc == 0 && timed && i < sums->targets.count; i++)
        timing_add(&sums->targets.items[i].subject->timing, duration_ns, record->id);
    if (rc == 0 && dispatches->members.wanted)
        rc = keep_member(sums, &dispatches->members, kernel);
    if (rc == 0 && dispatches->lists)
        rc = list_dispatch(dispatches, record, kernel, slice);
    sums->addends.count--; /* a kernel's duration is not the run's */
    return rc;
}

static int add_to_regions(struct sums *sums, const char *path, uint64_t slice)
{
    int rc = 0;

    for (size_t length = strlen(or_empty(path)); length && rc == 0;
         length = region_parent_length(path, length))
        rc = sums_add(sums, SCOPE_REGION, places_region(sums, path, length), slice);
    return rc;
}

/* 1 if a filter leaves its device out. */
static int take_time(struct dispatches *dispatches, size_t device, const struct pmux_record *record,
                     struct launched **launched)
{
    dispatches->activity->has_copies |= record->kind == PMUX_RECORD_COPY;
    if (dispatches->excluded.items[device])
        return 1;
    return activity_take_work(dispatches->activity, record, launched);
}

int dispatches_pass_over(struct dispatches *dispatches, size_t device,
                         const struct pmux_record *record)
{
    struct launched *ignored;

    return take_time(dispatches, device, record, &ignored);
}

static uint32_t number_of(const struct sums *sums, enum scope_id scope,
                          const struct subject *subject)
{
    return subject ? (uint32_t)(subject - sums->scopes[scope].subjects.items) + 1 : 0;
}

static int take_kernel(struct dispatches *dispatches, size_t device,
                       const struct pmux_record *record, struct launched *launched, uint64_t slice)
{
    struct sums *sums = dispatches->sums;
    struct subject *kernel = find_kernel(dispatches, device, or_empty(record->name));
    int rc = 0;

    if (!kernel)
        return -ENOMEM;
    kernel->communicates |= (record->flags & PMUX_DISPATCH_COMMUNICATES) != 0;
    if (record->flags & PMUX_DISPATCH_COMMUNICATES && is_timed(record))
        rc = peers_add(&dispatches->activity->peers, sums->manifest, device,
                       record->end_ns - record->begin_ns);
    if (rc < 0 || kernel->excluded)
        return rc < 0 ? rc : 1;
    if ((rc = add_to_kernel(dispatches, record, kernel, slice)) < 0)
        return rc;
    if (launched)
        launched->kernel = number_of(sums, SCOPE_KERNEL, kernel);
    add_count(sums, HOST_DEVICE, DERIVED_DISPATCHES, 1, true);
    add_duration(sums, HOST_DEVICE, DERIVED_DISPATCH_NS, record);
    return 0;
}

int dispatches_take(struct dispatches *dispatches, size_t device, const struct pmux_record *record)
{
    struct sums *sums = dispatches->sums;
    uint64_t slice = sums_new_slice(sums);
    struct launched *launched;
    int rc = take_time(dispatches, device, record, &launched);

    if (rc != 0)
        return rc;
    if (record->kind == PMUX_RECORD_COPY) {
        add_count(sums, HOST_DEVICE, DERIVED_COPIES, 1, true);
        add_count(sums, HOST_DEVICE, DERIVED_COPY_BYTES, record->bytes, record->bytes != 0);
        if (is_timed(record) &&
            (rc = copies_add(&dispatches->activity->copies, sums->manifest, record)) < 0)
            return rc;
    } else if ((rc = take_kernel(dispatches, device, record, launched, slice)) != 0) {
        return rc;
    }
    if ((rc = places_add(sums, slice)) < 0 ||
        (rc = add_to_regions(sums, record->region, slice)) < 0 || !launched)
        return rc;
    launched->is_reported_copy = record->kind == PMUX_RECORD_COPY;
    if (*or_empty(record->region))
        launched->region = number_of(sums, SCOPE_REGION,
                                     places_region(sums, record->region, strlen(record->region)));
    return 0;
}

static bool describe_kernel(const struct manifest *manifest, struct row *row, double all_ns)
{
    const struct timing *timing = &row->subject->timing;
    struct value total =
        values_at(&row->values, derived_series(manifest, row->device, DERIVED_TOTAL_NS));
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
            &row->values, derived_series(manifest, row->device, DERIVED_SHARE + i), statistics[i]);
    return complete;
}

int dispatches_describe(const struct sums *sums, struct row *rows, size_t count)
{
    struct manifest *manifest = sums->manifest;
    double all_ns = 0;

    for (struct row *row = rows; row < rows + count; row++) {
        FOR_EACH (value, row->values)
            if (sums->lost_records && value->present)
                value->quality = quality_worst(value->quality, QUALITY_ESTIMATED | REASON_LOST);
        row->weight =
            values_at(&row->values, derived_series(manifest, row->device, DERIVED_TOTAL_NS)).number;
        all_ns += row->weight;
    }
    for (struct row *row = rows; row < rows + count; row++)
        if (!describe_kernel(manifest, row, all_ns))
            return manifest_no_memory(manifest);
    return 0;
}
