#include "core/analysis/rows.h"

#include "core/expr/program.h"
#include "lib/support/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* ---- Intervals ---- */

static bool is_in_open_interval(const struct intervals *intervals, const struct pmux_row *row)
{
    return intervals->open && intervals->time_ns == row->time_ns && intervals->run == row->run;
}

bool intervals_are_due(const struct intervals *intervals, const struct pmux_row *row)
{
    if (!(row->flags & PMUX_ROW_INTERVAL) || row->region || is_in_open_interval(intervals, row))
        return false;
    for (size_t i = 0; i < PLACE_SCOPE_COUNT; i++)
        if (intervals->streams[i].count >= PROGRAM_ROWS)
            return true;
    return false;
}

void intervals_free(struct intervals *intervals)
{
    for (size_t i = 0; i < PLACE_SCOPE_COUNT; i++)
        stream_free(&intervals->streams[i]);
}

static bool is_whole(enum scope_id scope)
{
    return scope == SCOPE_TOTAL || scope == SCOPE_COMMAND;
}

static const char *command_of(const struct subject *subject)
{
    return subject->label.part ? subject->label.part : subject->label.id;
}

static void label_interval(struct manifest *manifest, struct pending *pending, enum scope_id scope,
                           const struct subject *subject, const struct pmux_row *row)
{
    uint64_t length_ns = row->duration_ns < row->time_ns ? row->duration_ns : row->time_ns;

    pending->row.label = (struct pmux_label){
        .begin_ns = manifest->start_ns + row->time_ns - length_ns,
        .end_ns = manifest->start_ns + row->time_ns,
        .part = row->command ? command_of(subject) : parts_label(manifest, row->run)};
    if (!is_whole(scope))
        snprintf(pending->id, sizeof pending->id, "%s", subject->label.id);
    else
        snprintf(pending->id, sizeof pending->id, "%" PRIu64 ".%09" PRIu64,
                 row->time_ns / 1000000000, row->time_ns % 1000000000);
}

static int add_to_stream(struct sums *sums, struct intervals *intervals, size_t which,
                         struct subject *subject, const struct pmux_row *row)
{
    struct stream *stream = &intervals->streams[which];
    uint64_t slice = intervals->slice;
    struct pending *pending;

    if (subject->interval != slice) {
        if (!(pending = stream_add(stream)))
            return manifest_no_memory(sums->manifest);
        subject->interval = slice;
        subject->pending = stream->count - 1;
        label_interval(sums->manifest, pending, place_scopes[which], subject, row);
    }
    pending = &stream->pending.items[subject->pending];
    if (!amounts_add(&pending->amounts, sums->addends.items, sums->addends.count, slice))
        return manifest_no_memory(sums->manifest);
    return 0;
}

static int add_to_interval(struct sums *sums, struct intervals *intervals,
                           const struct pmux_row *row)
{
    int rc = 0;

    if (!is_in_open_interval(intervals, row)) {
        intervals->slice = sums_new_slice(sums);
        intervals->time_ns = row->time_ns;
        intervals->run = row->run;
        intervals->open = sums->has_intervals = true;
    }
    for (size_t i = 0; i < PLACE_SCOPE_COUNT && rc == 0; i++) {
        enum scope_id scope = place_scopes[i];
        struct subject *subject;

        if (!places_apply(sums, scope))
            continue;
        subject = places_subject(sums, scope);
        rc = sums_add(sums, scope, subject, intervals->slice);
        if (rc == 0 && (is_whole(scope) ? intervals->writes_total : intervals->writes_places))
            rc = add_to_stream(sums, intervals, i, subject, row);
    }
    return rc;
}

/* ---- Rows ---- */

/* Without a topology, Linux's usual numbering is assumed: all first threads, then all second. */
static void guess_core(struct sums *sums)
{
    struct manifest *manifest = sums->manifest;
    struct place *place = &sums->place;
    const struct request *request = &manifest->request;
    double cpus = 0;

    hardware_constant(&manifest->hardware, HOST_DEVICE, "num_cpus", &cpus);
    FOR_EACH (setting, request->settings)
        if (strncmp(*setting, "num_cpus=", strlen("num_cpus=")) == 0)
            number_parse(strchr(*setting, '=') + 1, &cpus);
    if (cpus == 0 && request->smt == PMUX_SMT_ON &&
        hardware_constant(&manifest->hardware, HOST_DEVICE, "captured_cpus", &cpus) &&
        !sums->slice_count)
        manifest_remark(manifest, PMUX_LEVEL_INFO,
                        "CPUs N and N + %.0f are taken to share a core; if the machine has more "
                        "CPUs than the capture, give --set num_cpus=N",
                        cpus / 2);
    if (request->smt == PMUX_SMT_OFF)
        place->core = place->cpu;
    else if (request->smt == PMUX_SMT_ON && cpus >= 2 && cpus <= CPU_LIMIT)
        place->core = place->cpu % ((uint32_t)cpus / 2);
    else
        return;
    place->flags |= PMUX_ROW_CORE;
}

static int add_to_region(struct sums *sums, const char *path)
{
    int rc = sums_add(sums, SCOPE_REGION, places_region(sums, path, strlen(path)), 1);
    struct subject *subject;

    if (rc < 0 || !places_apply(sums, SCOPE_THREAD))
        return rc;
    sums->key.length = 0;
    buffer_printf(&sums->key, "%u:%s", sums->place.tid, path);
    subject = sums_subject(sums, SCOPE_REGION_THREAD, sums->key.data, sums->key.length);
    if (subject) {
        subject->label.id = scope_key(&sums->scopes[SCOPE_REGION_THREAD], subject);
        subject->order = sums->place.tid;
    }
    return sums_add(sums, SCOPE_REGION_THREAD, subject, 1);
}

int rows_take(struct sums *sums, struct intervals *intervals, const struct pmux_row *row)
{
    int rc;

    if (row->flags & PMUX_ROW_CPU && !filters_keep_cpu(&sums->filters, row->cpu))
        return 0;
    if (row->duration_ns) {
        struct addend *duration;

        if ((rc = declare_derived(sums->manifest, HOST_DEVICE, DERIVED_DURATION)) < 0)
            return rc;
        duration = sums_add_derived(sums, HOST_DEVICE, DERIVED_DURATION, row->duration_ns);
        duration->kind = KIND_ELAPSED;
        if (row->region && !row->reading_count)
            duration->quality =
                QUALITY_ESTIMATED |
                reason_of(&sums->manifest->reasons,
                          "it is not known how far the region's threads were inside it together");
    }
    if (row->region)
        return add_to_region(sums, row->region);
    /* The threads that were there at an attach are not their whole process. */
    if (sums->manifest->was_live)
        sums->place.pid = 0;
    if (sums->manifest->request.by & BY_CORE &&
        (row->flags & (PMUX_ROW_CPU | PMUX_ROW_CORE)) == PMUX_ROW_CPU)
        guess_core(sums);
    if (row->flags & PMUX_ROW_INTERVAL)
        return add_to_interval(sums, intervals, row);
    return places_add(sums, 1);
}
