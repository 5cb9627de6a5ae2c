/* Chrome's trace event JSON, for ui.perfetto.dev. Events are written as they arrive, all on the
 * records' clock. */
#include "lib/plugin/entry.h"
#include "lib/render/table.h"
#include "lib/stacks/waiter.h"
#include "lib/support/escape.h"
#include "lib/support/map.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <inttypes.h>
#include <pmux/plugin.h>
#include <stdlib.h>
#include <string.h>

/* Tracks that are not the program's own get ids above any that Linux gives out. */
enum { COUNTERS_ID = 1 << 23, LANE_LIMIT = 256, FLUSH_SIZE = 64 << 10 };

/* Viewers drop slices that overlap without nesting, so a queue has as many lanes as it needs. */
struct lane {
    uint64_t begin_ns, end_ns;
    uint32_t id;
};

struct track {
    uint32_t id;
    ARRAY_OF(struct lane) lanes; /* of a queue, or of a thread's waits */
    uint64_t end_ns;             /* of a counter's last value */
    enum pmux_status status;
    const char *name; /* of a thread */
};

struct trace {
    FILE *stream;
    struct buffer out, key;
    struct map thread_names;
    struct map keys; /* a letter for the kind of track, then its name */
    ARRAY_OF(struct track) tracks;
    uint32_t last_id;
    uint64_t event_count, end_ns, untimed;
};

static void add_u64(struct buffer *out, const char *before, uint64_t value)
{
    char text[NUMBER_SIZE];

    buffer_puts(out, before);
    buffer_add(out, text, number_print_u64(text, value));
}

static void add_microseconds(struct buffer *out, const char *before, uint64_t ns)
{
    char fraction[] = {'.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10),
                       (char)('0' + ns % 10)};

    add_u64(out, before, ns / 1000);
    buffer_add(out, fraction, sizeof fraction);
}

static void add_text(struct buffer *out, const char *before, const char *text)
{
    buffer_puts(out, before);
    escape_json(out, text);
}

static void begin_event(struct trace *trace, char phase, const char *name, uint32_t pid,
                        uint32_t tid)
{
    buffer_puts(&trace->out, trace->event_count++ ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    buffer_putc(&trace->out, phase);
    add_text(&trace->out, "\",\"name\":", or_empty(name));
    add_u64(&trace->out, ",\"pid\":", pid);
    add_u64(&trace->out, ",\"tid\":", tid);
}

static void add_name(struct trace *trace, const char *kind, uint32_t pid, uint32_t tid,
                     const char *name)
{
    begin_event(trace, 'M', kind, pid, tid);
    add_text(&trace->out, ",\"args\":{\"name\":", name);
    buffer_puts(&trace->out, "}}");
}

static void add_track_name(struct trace *trace, uint32_t pid, uint32_t tid, const char *name)
{
    add_name(trace, pid == tid ? "process_name" : "thread_name", pid, tid, name);
}

/* The track that trace->key names, or NULL. A new one is zeroed. Later calls can move it. */
static struct track *find_track(struct trace *trace)
{
    int index = map_add(&trace->keys, buffer_text(&trace->key), trace->key.length);

    if (trace->key.failed || index < 0 || !ARRAY_EXTEND(trace->tracks, (size_t)index + 1)) {
        trace->out.failed = true;
        return NULL;
    }
    return &trace->tracks.items[index];
}

static uint32_t device_process(struct trace *trace, const char *device)
{
    struct track *track;

    trace->key.length = 0;
    buffer_putc(&trace->key, 'd');
    buffer_puts(&trace->key, device);
    track = find_track(trace);
    if (track && !track->id) {
        track->id = ++trace->last_id;
        add_track_name(trace, track->id, track->id, *device ? device : "accelerator");
    }
    return track ? track->id : 0;
}

static struct track *find_thread(struct trace *trace, const struct pmux_record *record)
{
    trace->key.length = 0;
    buffer_putc(&trace->key, 't');
    buffer_add(&trace->key, &record->tid, sizeof record->tid);
    return find_track(trace);
}

static void name_thread(struct trace *trace, const struct pmux_record *record)
{
    struct track *thread = find_thread(trace, record);

    if (thread && !(thread->name = map_intern(&trace->thread_names, or_empty(record->name))))
        trace->out.failed = true;
    add_name(trace, "thread_name", record->pid, record->tid, or_empty(record->name));
    if (record->pid == record->tid)
        add_track_name(trace, record->pid, record->tid, or_empty(record->name));
}

/* Leaves it in trace->key. */
static void name_lane(struct trace *trace, const struct pmux_record *record)
{
    const struct track *thread =
        record->kind == PMUX_RECORD_WAIT ? find_thread(trace, record) : NULL;

    trace->key.length = 0;
    if (thread) {
        buffer_printf(&trace->key, "waits of %s %u", thread->name ? thread->name : "thread",
                      record->tid);
        return;
    }
    buffer_printf(&trace->key, "%s, queue %" PRIu64,
                  record->kind == PMUX_RECORD_COPY ? "copies" : "kernels", record->queue);
    if (record->pid)
        buffer_printf(&trace->key, " of process %u", record->pid);
}

static uint32_t add_lane(struct trace *trace, struct track *queue, uint32_t process,
                         const struct pmux_record *record)
{
    struct lane lane = {record->begin_ns, record->end_ns, ++trace->last_id};

    trace->out.failed |= !ARRAY_PUSH(queue->lanes, lane);
    name_lane(trace, record);
    add_track_name(trace, process, lane.id, buffer_text(&trace->key));
    return lane.id;
}

static uint32_t queue_lane(struct trace *trace, uint32_t process, const struct pmux_record *record)
{
    uint64_t key[] = {process, record->pid, record->kind,
                      record->kind == PMUX_RECORD_WAIT ? record->tid : record->queue};
    struct track *queue;

    trace->key.length = 0;
    buffer_putc(&trace->key, 'q');
    buffer_add(&trace->key, key, sizeof key);
    queue = find_track(trace);
    if (!queue)
        return 0;
    FOR_EACH (lane, queue->lanes) {
        if (record->begin_ns >= lane->end_ns)
            lane->end_ns = record->end_ns;
        else if (record->end_ns <= lane->begin_ns)
            lane->begin_ns = record->begin_ns;
        else
            continue;
        return lane->id;
    }
    if (queue->lanes.count == LANE_LIMIT)
        queue->lanes.count = 0;
    return add_lane(trace, queue, process, record);
}

static void add_slice_times(struct buffer *out, uint64_t begin_ns, uint64_t end_ns)
{
    add_microseconds(out, ",\"ts\":", begin_ns);
    add_microseconds(out, ",\"dur\":", end_ns > begin_ns ? end_ns - begin_ns : 0);
}

static void add_device_slice(struct trace *trace, const struct pmux_record *record)
{
    uint32_t process = device_process(trace, or_empty(record->device));
    uint32_t lane = queue_lane(trace, process, record);
    struct buffer *out = &trace->out;

    begin_event(trace, 'X', record->name, process, lane);
    add_slice_times(out, record->begin_ns, record->end_ns);
    if (record->kind == PMUX_RECORD_COPY)
        add_u64(out, ",\"cat\":\"copy\",\"args\":{\"bytes\":", record->bytes);
    else
        add_u64(out, ",\"cat\":\"kernel\",\"args\":{\"dispatch\":", record->id);
    if (record->grid)
        add_u64(out, ",\"grid\":", record->grid);
    if (record->workgroup)
        add_u64(out, ",\"workgroup\":", record->workgroup);
    if (record->region)
        add_text(out, ",\"region\":", record->region);
    buffer_puts(out, "}}");
}

/* A record of several waits begins with the first and is as long as all together, so it need not
 * nest with the thread's regions or other waits. */
static void add_wait(struct trace *trace, const struct pmux_record *record)
{
    uint32_t lane = queue_lane(trace, record->pid, record);
    const char *function = waiter_name(record);
    struct buffer *out = &trace->out;

    begin_event(trace, 'X', record->name ? record->name : "other", record->pid, lane);
    add_slice_times(out, record->begin_ns, record->end_ns);
    add_u64(out, ",\"cat\":\"wait\",\"args\":{\"waits\":", record->id ? record->id : 1);
    if (function)
        add_text(out, ",\"function\":", function);
    if (record->detail)
        add_text(out, ",\"object\":", record->detail);
    if (record->flags & PMUX_WAIT_IDLE)
        buffer_puts(out, ",\"idle\":true");
    buffer_puts(out, "}}");
}

static void add_sample(struct trace *trace, const struct pmux_record *record)
{
    const char *function = record->frame_count ? record->frames->function : NULL;

    begin_event(trace, 'i', function ? function : record->name, record->pid, record->tid);
    add_microseconds(&trace->out, ",\"ts\":", record->begin_ns);
    add_text(&trace->out, ",\"cat\":\"sample\",\"s\":\"t\",\"args\":{\"event\":", record->name);
    buffer_puts(&trace->out, "}}");
}

static int flush(struct trace *trace, size_t least, struct pmux_error *error)
{
    if (trace->out.failed || trace->key.failed)
        return fail_memory(error);
    if (trace->out.length >= least) {
        fwrite(trace->out.data, 1, trace->out.length, trace->stream);
        trace->out.length = 0;
    }
    return 0;
}

static int write_record(void *self, const struct pmux_report *report,
                        const struct pmux_record *record, struct pmux_error *error)
{
    struct trace *trace = self;

    (void)report;
    if (record->kind == PMUX_RECORD_NAME) {
        name_thread(trace, record);
        return flush(trace, FLUSH_SIZE, error);
    }
    if (record->kind > PMUX_RECORD_SAMPLE && record->kind != PMUX_RECORD_WAIT)
        return 0;
    if (!record->begin_ns && (!record->end_ns || record->kind == PMUX_RECORD_WAIT)) {
        trace->untimed++;
    } else if (record->kind == PMUX_RECORD_WAIT) {
        add_wait(trace, record);
    } else if (record->kind == PMUX_RECORD_DISPATCH || record->kind == PMUX_RECORD_COPY) {
        add_device_slice(trace, record);
    } else if (record->kind == PMUX_RECORD_SPAN) {
        begin_event(trace, 'X', record->name, record->pid, record->tid);
        add_slice_times(&trace->out, record->begin_ns, record->end_ns);
        buffer_puts(&trace->out, ",\"cat\":\"region\"}");
    } else if (record->kind == PMUX_RECORD_SAMPLE) {
        add_sample(trace, record);
    }
    if (record->end_ns > trace->end_ns)
        trace->end_ns = record->end_ns;
    return flush(trace, FLUSH_SIZE, error);
}

/* Leaves 'c' and the column's name in trace->key, and returns the name. */
static const char *name_column(struct trace *trace, const struct pmux_table *table,
                               const struct pmux_label *label, const struct pmux_column *column)
{
    trace->key.length = 0;
    buffer_putc(&trace->key, 'c');
    buffer_puts(&trace->key, column->name);
    if (*or_empty(column->unit))
        buffer_printf(&trace->key, " (%s)", column->unit);
    if (*or_empty(column->device))
        buffer_printf(&trace->key, " [%s]", column->device);
    if (strcmp(table->scope, "interval") != 0 && strcmp(table->scope, "total") != 0)
        buffer_printf(&trace->key, " %s %s", table->scope, or_empty(label->id));
    if (label->part)
        buffer_printf(&trace->key, ", %s", label->part);
    return trace->key.failed ? "" : buffer_text(&trace->key) + 1;
}

/* A counter track cannot have a gap, so a marker tells of each change of status. */
static void add_counter(struct trace *trace, const char *name, const struct pmux_label *label,
                        const struct pmux_cell *cell)
{
    struct track *track = find_track(trace);
    enum pmux_status status = cell_status(cell);

    if (!track)
        return;
    if (status != (track->end_ns ? track->status : PMUX_MEASURED)) {
        begin_event(trace, 'i', status_name(status), COUNTERS_ID, COUNTERS_ID + 2);
        add_microseconds(&trace->out, ",\"ts\":", label->begin_ns);
        add_text(&trace->out, ",\"cat\":\"status\",\"s\":\"t\",\"args\":{\"track\":", name);
        add_text(&trace->out, ",\"reason\":", or_empty(cell->reason));
        buffer_puts(&trace->out, "}}");
    }
    track->status = status;
    track->end_ns = label->end_ns;
    if (status == PMUX_UNAVAILABLE)
        return;
    begin_event(trace, 'C', name, COUNTERS_ID, COUNTERS_ID);
    add_microseconds(&trace->out, ",\"ts\":", label->begin_ns);
    buffer_puts(&trace->out, ",\"args\":{\"value\":");
    cell_add_value(&trace->out, cell);
    buffer_puts(&trace->out, "}}");
}

static void add_intervals(struct trace *trace, const struct pmux_table *table)
{
    for (size_t r = 0; r < table->row_count; r++) {
        const struct pmux_label *label = table_label(table, r);

        for (size_t c = 0; c < table->column_count; c++)
            if (!(table_cell(table, r, c)->flags & PMUX_CELL_ABSENT))
                add_counter(trace, name_column(trace, table, label, table_column(table, c)), label,
                            table_cell(table, r, c));
        if (label->end_ns > trace->end_ns)
            trace->end_ns = label->end_ns;
    }
}

/* One slice over the whole run, whose arguments are the totals. */
static void add_total(struct trace *trace, const struct pmux_report *report,
                      const struct pmux_table *table)
{
    const struct pmux_label *label = table_label(table, 0);
    struct buffer *out = &trace->out;
    const char *separator = "";
    uint64_t end_ns = label->end_ns > trace->end_ns ? label->end_ns : trace->end_ns;

    begin_event(trace, 'X', "total", COUNTERS_ID, COUNTERS_ID + 1);
    add_slice_times(out, report->start_ns, end_ns);
    buffer_puts(out, ",\"cat\":\"total\",\"args\":{");
    for (size_t c = 0; c < table->column_count; c++) {
        const struct pmux_cell *cell = table_cell(table, 0, c);

        if (cell->flags & PMUX_CELL_ABSENT)
            continue;
        add_text(out, separator, name_column(trace, table, label, table_column(table, c)));
        separator = ",";
        if (cell_status(cell) == PMUX_UNAVAILABLE) {
            buffer_puts(out, ":\"unavailable\"");
        } else if (cell->status == PMUX_MEASURED) {
            buffer_putc(out, ':');
            cell_add_value(out, cell);
        } else {
            buffer_puts(out, ":\"");
            cell_add_value(out, cell);
            buffer_printf(out, " (%s)\"", status_name(cell_status(cell)));
        }
    }
    buffer_puts(out, "}}");
}

static int write_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                       struct pmux_error *error)
{
    if (table->flags & PMUX_TABLE_INTERVALS)
        add_intervals(self, table);
    else if (strcmp(table->scope, "total") == 0 && table->row_count)
        add_total(self, report, table);
    return flush(self, FLUSH_SIZE, error);
}

static void add_pairs(struct buffer *out, const char *before, const struct pmux_pair *pairs,
                      size_t count)
{
    buffer_puts(out, before);
    for (size_t i = 0; i < count; i++) {
        add_text(out, i ? ",[" : "[", pairs[i].key);
        add_text(out, ",", pairs[i].value);
        buffer_putc(out, ']');
    }
    buffer_putc(out, ']');
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct trace *trace = self;

    add_pairs(&trace->out, "\n],\"otherData\":{\"facts\":[", report->facts, report->fact_count);
    add_pairs(&trace->out, ",\"notes\":[", report->notes, report->note_count);
    add_pairs(&trace->out, ",\"definitions\":[", report->definitions, report->definition_count);
    add_u64(&trace->out, ",\"records_without_time\":", trace->untimed);
    buffer_puts(&trace->out, "}}\n");
    return flush(trace, 0, error);
}

static int open_trace(const struct pmux_host *host, const struct pmux_output *output, void **self,
                      struct pmux_error *error)
{
    struct trace *trace = calloc(1, sizeof *trace);

    (void)host;
    if (!trace)
        return fail_memory(error);
    trace->stream = output->stream;
    trace->last_id = COUNTERS_ID + 2;
    buffer_puts(&trace->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    add_track_name(trace, COUNTERS_ID, COUNTERS_ID, "pmux");
    add_track_name(trace, COUNTERS_ID, COUNTERS_ID + 1, "run");
    add_track_name(trace, COUNTERS_ID, COUNTERS_ID + 2, "status");
    *self = trace;
    return 0;
}

static void close_trace(void *self)
{
    struct trace *trace = self;

    FOR_EACH (track, trace->tracks)
        free(track->lanes.items);
    free(trace->tracks.items);
    map_free(&trace->keys);
    map_free(&trace->thread_names);
    buffer_free(&trace->key);
    buffer_free(&trace->out);
    free(trace);
}

DEFINE_WRITER("perfetto", "A trace for ui.perfetto.dev",
              .flags = PMUX_WRITE_INTERVALS | PMUX_WRITE_ALL_KINDS, .open = open_trace,
              .table = write_table, .record = write_record, .finish = finish, .close = close_trace)
