#include "core/analysis/waits.h"

#include "lib/stacks/waiter.h"

#include <string.h>

/* The key is these texts, each ended by a NUL, so that the label can point into it. */
static struct subject *find_wait(struct sums *sums, const struct pmux_frame *frame,
                                 const char *reason)
{
    const char *texts[] = {frame->function ? frame->function : PMUX_UNKNOWN,
                           or_empty(frame->module), reason ? reason : "other"};
    struct subject *subject;

    sums->key.length = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_add(&sums->key, texts[i], strlen(texts[i]) + 1);
    subject = sums_subject(sums, SCOPE_WAIT, sums->key.data, sums->key.length);
    if (subject && !subject->label.id) {
        subject->label.id = scope_key(&sums->scopes[SCOPE_WAIT], subject);
        subject->label.module = strchr(subject->label.id, 0) + 1;
        subject->label.reason = strchr(subject->label.module, 0) + 1;
    }
    return subject;
}

static int link_targets(struct sums *sums, const char *name, uint32_t series, uint64_t duration_ns)
{
    if (!name)
        return 0;
    if (!(name = map_intern(&sums->names, name)))
        return manifest_no_memory(sums->manifest);
    FOR_EACH (target, sums->targets)
        if (!scope_link(target->scope, target->subject, name, series, (double)duration_ns))
            return manifest_no_memory(sums->manifest);
    return 0;
}

/* A row's `order` is the time of its longest wait, whose line it shows. */
static int note_line(struct sums *sums, struct subject *subject, const char *source,
                     uint64_t duration_ns)
{
    if (!source || duration_ns < subject->order)
        return 0;
    subject->order = duration_ns;
    subject->label.source = map_intern(&sums->names, source);
    return subject->label.source ? 0 : manifest_no_memory(sums->manifest);
}

/* Adds the time to the total too, where a formula can compare it with the elapsed time. */
static int add_contention(struct sums *sums, uint64_t duration_ns)
{
    struct place place = sums->place;
    int series = declare_count(sums->manifest, "lock_contention_time", "ns"), rc;

    if (series < 0)
        return series;
    sums->manifest->table.series.items[series].read = true;
    sums->addends.items[sums->addends.count++] =
        addend_of_count(series, PMUX_KIND_CUMULATIVE, duration_ns);
    sums->place.flags = 0;
    rc = places_add(sums, 1);
    sums->place = place;
    return rc;
}

int waits_take(struct sums *sums, const struct pmux_record *record)
{
    struct manifest *manifest = sums->manifest;
    uint64_t duration_ns =
        record->end_ns > record->begin_ns ? record->end_ns - record->begin_ns : 0;
    uint32_t at = waiter_find(record);
    struct pmux_frame frame =
        at < record->frame_count ? record->frames[at] : (struct pmux_frame){0};
    const char *caller = waiter_caller(record, at), *reason = record->name;
    struct subject *subject;
    int rc = declare_derived_range(manifest, HOST_DEVICE, DERIVED_CRITICAL_NS, DERIVED_SHARE);

    if (rc < 0)
        return rc;
    sums->addends.count = 0;
    if (record->flags & PMUX_WAIT_IDLE) {
        caller = frame.function;
        frame = (struct pmux_frame){.function = IDLE_THREADS};
    } else if (waiter_is_contending(record, at)) {
        /* A wait for the GIL runs into its timeout again and again, which looks like sleep. */
        reason = "lock";
        if ((rc = add_contention(sums, duration_ns)) < 0)
            return rc;
    }
    sums_add_derived(sums, HOST_DEVICE, DERIVED_CALLS, record->id ? record->id : 1);
    sums_add_derived(sums, HOST_DEVICE, DERIVED_TOTAL_NS, duration_ns);
    /* Other tools do not find out which waits held the program up. */
    if (manifest->was_live || record->weight)
        sums_add_derived(sums, HOST_DEVICE, DERIVED_CRITICAL_NS, record->weight);
    if (record->flags & PMUX_WAIT_INFERRED)
        FOR_EACH (addend, sums->addends)
            addend->quality = quality_worst(addend->quality, QUALITY_ESTIMATED | REASON_SAMPLED);
    subject = find_wait(sums, &frame, reason);
    if ((rc = sums_add(sums, SCOPE_WAIT, subject, 1)) < 0 ||
        (rc = note_line(sums, subject, frame.source, duration_ns)) < 0 ||
        (rc = link_targets(sums, record->detail, LINK_OBJECT, duration_ns)) < 0)
        return rc;
    return link_targets(sums, caller,
                        (uint32_t)derived_series(manifest, HOST_DEVICE, DERIVED_TOTAL_NS),
                        duration_ns);
}
