/* The sink: takes each call under the lock, and leads it through the parts of the analysis. */
#include "core/analysis/state.h"
#include "core/analysis/waits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LOCKED(sink, action)                                                                       \
    struct analysis *analysis = (sink)->context;                                                   \
    int failure = analysis_lock(analysis);                                                         \
    return analysis_unlock(analysis, failure ? failure : (action))

int sink_flush_intervals(struct analysis *analysis)
{
    int rc = 0;

    for (size_t i = 0; i < PLACE_SCOPE_COUNT && rc == 0; i++)
        rc = report_stream(&analysis->report, i, &analysis->intervals.streams[i]);
    analysis->intervals.open = false;
    return rc;
}

int sink_flush_dispatches(struct analysis *analysis)
{
    dispatches_sort(&analysis->dispatches);
    return report_stream(&analysis->report, DISPATCH_STREAM, &analysis->dispatches.stream);
}

/* A profile's facts come before its counts, so only now is the request whole. */
static int follow_request(struct analysis *analysis)
{
    struct manifest *manifest = &analysis->manifest;
    const struct writer *writer = analysis->report.writer;
    unsigned by = writer ? manifest->request.by : 0;
    int rc;

    analysis->intervals.writes_places = by & BY_INTERVAL;
    analysis->intervals.writes_total =
        by & BY_INTERVAL || (writer && writer->calls.flags & PMUX_WRITE_INTERVALS);
    analysis->dispatches.lists = by & BY_DISPATCH;
    analysis->activity.operators.have_rows =
        by & BY_OPERATOR || (writer && report_has_findings(&analysis->report));
    /* A run that is killed must leave its definitions behind. */
    if (manifest->live && !saving_catch_up(&manifest->saving, manifest->session))
        return manifest_no_memory(manifest);
    rc = filters_prepare(&analysis->sums.filters, &manifest->request, &manifest->error);
    return rc < 0 ? rc : windowing_prepare(&analysis->windowing);
}

static int begin_data(struct analysis *analysis, uint32_t run)
{
    int rc = parts_begin_data(&analysis->manifest, run);

    return rc > 0 ? follow_request(analysis) : rc;
}

/* ---- Rows ---- */

static struct place place_of_row(const struct pmux_row *row)
{
    return (struct place){row->flags,  row->run, row->cpu, row->core,
                          row->socket, row->pid, row->tid, row->command};
}

static int take_row(struct analysis *analysis, const struct pmux_row *given)
{
    struct manifest *manifest = &analysis->manifest;
    struct pmux_row row;
    int rc;

    if ((rc = intake_row(&analysis->intake, given, &row, &manifest->error)) < 0 ||
        (rc = begin_data(analysis, row.run)) < 0 ||
        (rc = sums_begin(&analysis->sums, place_of_row(&row), row.readings, row.reading_count,
                         row.duration_ns)) < 0)
        return rc;
    SAVE(&manifest->saving, row, &row);
    if (intervals_are_due(&analysis->intervals, &row) && (rc = sink_flush_intervals(analysis)) < 0)
        return rc;
    return rows_take(&analysis->sums, &analysis->intervals, &row);
}

/* ---- Records ---- */

static int take_loss(struct sums *sums, const struct pmux_record *record)
{
    const char *what = record->name ? record->name : "records";
    char name[NAME_LIMIT + 1], folded[NAME_LIMIT + 1];
    int id;

    if (record->detail) {
        sums->unseen = QUALITY_SUSPECT | reason_of(&sums->manifest->reasons, record->detail);
        sums->lost_records = true;
        if (!record->id)
            return 0;
    }
    name_fold(folded, what);
    snprintf(name, sizeof name, "lost_%.100s", folded);
    if ((id = declare_count(sums->manifest, name, NULL)) < 0)
        return id;
    sums->lost_records |= record->id && strcmp(what, PMUX_LOST_SAMPLES) != 0;
    if (record->id)
        manifest_remark(sums->manifest, PMUX_LEVEL_WARNING, "%" PRIu64 " %s were lost", record->id,
                        what);
    sums->addends.items[0] = addend_of_count(id, PMUX_KIND_CUMULATIVE, record->id);
    sums->addends.count = 1;
    return places_add(sums, 1);
}

/* Its formulas say whether single dispatches must be kept. */
static int meet_accelerator(struct analysis *analysis, size_t device)
{
    int rc = dispatches_meet_device(&analysis->dispatches, device);

    if (rc == 0 && analysis->report.writer && (rc = metrics_update(&analysis->metrics)) == 0)
        analysis->dispatches.members.wanted |= analysis->metrics.model.graph.has_across;
    return rc;
}

static int find_accelerator(struct analysis *analysis, const struct pmux_record *record)
{
    struct manifest *manifest = &analysis->manifest;
    int device = devices_find(manifest, *or_empty(record->device) ? record->device : "gpu"), rc;

    if (device < 0)
        return device;
    if (!manifest->devices.items[device].has_dispatch &&
        (rc = meet_accelerator(analysis, (size_t)device)) < 0)
        return rc;
    return device;
}

static int take_dispatch(struct analysis *analysis, const struct pmux_record *record)
{
    struct manifest *manifest = &analysis->manifest;
    int device = find_accelerator(analysis, record), rc;

    if (device < 0)
        return device;
    rc = dispatches_take(&analysis->dispatches, (size_t)device, record);
    if (rc == 0 && !manifest->request.top && analysis->dispatches.stream.count >= PROGRAM_ROWS)
        return sink_flush_dispatches(analysis);
    return rc;
}

/* 1 if the record is not for the writer. Of samples and waits, --by can choose one kind. */
static int count_record(struct analysis *analysis, struct pmux_record *record)
{
    unsigned by = analysis->manifest.request.by;
    int rc;

    switch (record->kind) {
    case PMUX_RECORD_DISPATCH:
    case PMUX_RECORD_COPY:
        return take_dispatch(analysis, record);
    case PMUX_RECORD_SPAN:
    case PMUX_RECORD_CALL:
    case PMUX_RECORD_MEMORY:
        return activity_take_other(&analysis->activity, record);
    case PMUX_RECORD_SAMPLE:
        rc = samples_take(&analysis->samples, record);
        return rc == 0 && by & BY_WAIT && !(by & BY_CODE) ? 1 : rc;
    case PMUX_RECORD_WAIT:
        rc = waits_take(&analysis->sums, record);
        return rc == 0 && by & BY_CODE && !(by & BY_WAIT) ? 1 : rc;
    case PMUX_RECORD_NAME:
        return places_name(&analysis->sums, or_empty(record->name));
    case PMUX_RECORD_LOST:
        rc = take_loss(&analysis->sums, record);
        return rc < 0 ? rc : 1;
    default:
        return 1;
    }
}

static struct place place_of_record(const struct pmux_record *record)
{
    struct place place = {
        .run = record->run, .cpu = record->cpu, .pid = record->pid, .tid = record->tid};

    if (record->kind == PMUX_RECORD_SAMPLE)
        place.flags = PMUX_ROW_CPU | PMUX_ROW_THREAD;
    else if (record->kind == PMUX_RECORD_WAIT || record->kind == PMUX_RECORD_NAME)
        place.flags = PMUX_ROW_THREAD;
    return place;
}

static int begin_record(struct analysis *analysis, const struct pmux_record *record)
{
    uint64_t duration_ns =
        record->end_ns > record->begin_ns ? record->end_ns - record->begin_ns : 0;

    return sums_begin(&analysis->sums, place_of_record(record), record->readings,
                      record->reading_count, duration_ns);
}

static int count_and_write(struct analysis *analysis, struct pmux_record *record)
{
    int rc = count_record(analysis, record);

    if (rc != 0)
        return rc < 0 ? rc : 0;
    return report_record(&analysis->report, record);
}

static int take_record(struct analysis *analysis, const struct pmux_record *given)
{
    struct manifest *manifest = &analysis->manifest;
    struct pmux_record record;
    int rc = intake_record(&analysis->intake, given, &record, &manifest->error);

    if (rc < 0 || (rc = begin_data(analysis, record.run)) < 0 ||
        (rc = begin_record(analysis, &record)) < 0)
        return rc;
    SAVE(&manifest->saving, record, &record);
    if (analysis->windowing.is_set && (rc = windowing_hold(&analysis->windowing, &record)) != 0)
        return rc < 0 ? rc : 0;
    return count_and_write(analysis, &record);
}

/* ---- Parts ---- */

static int take_held(void *context, struct pmux_record *record, bool is_inside)
{
    struct analysis *analysis = context;
    int rc = begin_record(analysis, record), device;

    if (rc < 0)
        return rc;
    if (is_inside)
        return count_and_write(analysis, record);
    device = find_accelerator(analysis, record);
    return device < 0 ? device
                      : dispatches_pass_over(&analysis->dispatches, (size_t)device, record);
}

int sink_end_part(struct analysis *analysis)
{
    int rc;

    if ((rc = sink_flush_intervals(analysis)) < 0 ||
        (rc = windowing_release(&analysis->windowing, take_held, analysis)) < 0)
        return rc;
    return activity_end_part(&analysis->activity);
}

static int take_part(struct analysis *analysis, const char *rank, const char *host)
{
    int rc = sink_end_part(analysis);

    return rc < 0 ? rc : parts_add(&analysis->manifest, rank, host);
}

/* ---- The table of calls ---- */

static int on_part(const struct pmux_sink *sink, const char *rank, const char *host)
{
    LOCKED(sink, take_part(analysis, rank, host));
}

static int on_fact(const struct pmux_sink *sink, const char *key, const char *value)
{
    LOCKED(sink, facts_take(&analysis->manifest, or_empty(key), or_empty(value)));
}

static int on_note(const struct pmux_sink *sink, uint32_t level, const char *text)
{
    struct session *session = ((struct analysis *)sink->context)->manifest.session;

    if (level == PMUX_LEVEL_DEBUG)
        session->host.log(&session->host, level, or_empty(text));
    else
        notes_add(&session->notes, level, or_empty(text));
    return 0;
}

static int on_device(const struct pmux_sink *sink, const struct pmux_device *device)
{
    LOCKED(sink, devices_take(&analysis->manifest, device));
}

static int on_constant(const struct pmux_sink *sink, const char *device, const char *name,
                       double value)
{
    LOCKED(sink,
           devices_take_constant(&analysis->manifest, or_empty(device), or_empty(name), value));
}

static int on_definitions(const struct pmux_sink *sink, const char *name, const char *text)
{
    LOCKED(sink, facts_take_definitions(&analysis->manifest, or_empty(name), or_empty(text)));
}

static int on_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    LOCKED(sink, declare_given(&analysis->manifest, series));
}

static int on_row(const struct pmux_sink *sink, const struct pmux_row *row)
{
    LOCKED(sink, take_row(analysis, row));
}

static int on_record(const struct pmux_sink *sink, const struct pmux_record *record)
{
    LOCKED(sink, take_record(analysis, record));
}

void sink_connect(struct analysis *analysis)
{
    analysis->sink = (struct pmux_sink){.size = sizeof analysis->sink,
                                        .context = analysis,
                                        .part = on_part,
                                        .fact = on_fact,
                                        .note = on_note,
                                        .device = on_device,
                                        .constant = on_constant,
                                        .definitions = on_definitions,
                                        .series = on_series,
                                        .row = on_row,
                                        .record = on_record};
}
