/* torch.profiler's Chrome traces, for CUDA and ROCm: one file, or a folder with one for each rank.
 */
#include "lib/formats/folder.h"
#include "lib/plugin/entry.h"
#include "plugins/importers/torch/events.h"
#include "plugins/importers/torch/stream.h"

#include <stdio.h>
#include <stdlib.h>

enum { HEAD_SIZE = 64 << 10, FOLDER_DEPTH = 1 };

/* The events that got one verdict. */
struct unread {
    size_t count;
    uint64_t first_offset;
};

struct reader {
    struct stream stream;
    struct trace trace;
    struct unread unread[EVENT_VERDICT_COUNT];

    /* The step in hand. */
    size_t index;
    bool has_more;
    const char *event_start;
    struct event event;
    struct token key, value;
};

/* ---- Events ---- */

static void read_event(struct cursor *cursor, void *context)
{
    struct reader *reader = context;

    if (!(reader->has_more = cursor_element(cursor, reader->index)))
        return;
    /* The profiler leaves a comma behind the last event where it has nothing to end with. */
    if (cursor_peek(cursor) == ']') {
        reader->has_more = cursor_element(cursor, 0);
        return;
    }
    reader->event_start = cursor->at;
    event_read(cursor, &reader->event);
}

static int take_events(struct reader *reader, struct pmux_error *error)
{
    for (reader->index = 0;; reader->index++) {
        int rc = stream_step(&reader->stream, read_event, reader, error);

        if (rc < 0 || !reader->has_more)
            return rc;
        if ((rc = event_take(&reader->trace, &reader->event, error)) < 0)
            return rc;
        if (rc != EVENT_TAKEN && !reader->unread[rc].count++)
            reader->unread[rc].first_offset = stream_offset(&reader->stream, reader->event_start);
    }
}

/* ---- The other members ---- */

static struct cursor cursor_in(struct token value, char opening)
{
    struct cursor cursor = {value.text, value.text + value.length, NULL};

    if (value.text[-1] == '"')
        cursor.fault = "a string";
    cursor_enter(&cursor, opening);
    return cursor;
}

static struct token member_of(struct token object, const char *name)
{
    struct cursor cursor = cursor_in(object, '{');
    struct token key;

    for (size_t i = 0; cursor_member(&cursor, i, &key); i++) {
        struct token value = cursor_value(&cursor);

        if (key.length == strlen(name) && memcmp(key.text, name, key.length) == 0)
            return value;
    }
    return (struct token){0};
}

static void take_device(struct trace *trace, struct token properties)
{
    struct token name = member_of(properties, "name");
    uint64_t id, major = 0, minor = 0;

    if (!token_count(member_of(properties, "id"), &id) || id >= TRACE_DEVICE_LIMIT)
        return;
    token_count(member_of(properties, "computeMajor"), &major);
    token_count(member_of(properties, "computeMinor"), &minor);
    trace->devices[id].major = (unsigned)major;
    trace->devices[id].minor = (unsigned)minor;
    if (name.length)
        trace->devices[id].description = token_text(trace, name);
    trace->is_hip |= name.length > 3 && memcmp(name.text, "AMD", 3) == 0;
}

static void take_member(struct trace *trace, struct token key, struct token value)
{
    uint64_t number;

    if (TOKEN_IS(key, "deviceProperties")) {
        struct cursor cursor = cursor_in(value, '[');

        for (size_t i = 0; cursor_element(&cursor, i); i++)
            take_device(trace, cursor_value(&cursor));
    } else if (TOKEN_IS(key, "distributedInfo")) {
        if (token_count(member_of(value, "rank"), &number))
            trace->rank = arena_printf(&trace->memory, "%llu", (unsigned long long)number);
    } else if (TOKEN_IS(key, "host_name")) {
        trace->host = token_text(trace, value);
    } else if (TOKEN_IS(key, "baseTimeNanoseconds")) {
        if (token_count(value, &number) && number <= TRACE_TIME_LIMIT_NS)
            trace->base_ns = number;
    }
}

/* ---- A file ---- */

/* `has_more` says whether it is an object, or only the array of events. */
static void read_opening(struct cursor *cursor, void *context)
{
    struct reader *reader = context;

    reader->has_more = cursor_peek(cursor) != '[';
    cursor_enter(cursor, reader->has_more ? '{' : '[');
}

static void read_member(struct cursor *cursor, void *context)
{
    struct reader *reader = context;

    if (!(reader->has_more = cursor_member(cursor, reader->index, &reader->key)))
        return;
    if (TOKEN_IS(reader->key, "traceEvents"))
        cursor_enter(cursor, '[');
    else
        reader->value = cursor_value(cursor);
}

static int take_members(struct reader *reader, struct pmux_error *error)
{
    for (size_t i = 0;; i++) {
        int rc;

        reader->index = i;
        if ((rc = stream_step(&reader->stream, read_member, reader, error)) < 0 ||
            !reader->has_more)
            return rc;
        if (!TOKEN_IS(reader->key, "traceEvents"))
            take_member(&reader->trace, reader->key, reader->value);
        else if ((rc = take_events(reader, error)) < 0)
            return rc;
    }
}

static void refuse_more(struct cursor *cursor, void *context)
{
    (void)context;
    cursor_peek(cursor);
    cursor->fault = "there is more after the trace's end";
}

static int take_file(struct reader *reader, struct pmux_error *error)
{
    int rc = stream_step(&reader->stream, read_opening, reader, error);

    if (rc == 0)
        rc = reader->has_more ? take_members(reader, error) : take_events(reader, error);
    if (rc < 0)
        return rc;
    rc = stream_step(&reader->stream, refuse_more, NULL, error);
    return rc == STREAM_CUT ? 0 : rc;
}

static int take_cut(struct reader *reader, const struct pmux_sink *sink, struct pmux_error *error)
{
    struct trace *trace = &reader->trace;
    size_t line = stream_line(&reader->stream, UINT64_MAX);
    bool has_work = trace->counted.count;

    FOR_EACH (work, trace->work)
        has_work |= work->kind != PMUX_RECORD_MEMORY;
    if (!has_work)
        return fail(error, -EINVAL, "%s:%zu: the trace is cut short, before any record of a GPU",
                    trace->path, line);
    trace->damage = "the trace is cut short";
    return sink_note(sink, PMUX_LEVEL_WARNING,
                     "%s:%zu: the trace is cut short; only the events before that are counted",
                     trace->path, line);
}

static int report_unread(struct reader *reader, const struct pmux_sink *sink)
{
    static const char *const causes[] = {[EVENT_UNKNOWN] = "of a kind that pmux does not read",
                                         [EVENT_DAMAGED] = "of the host that has no usable time",
                                         [EVENT_LOST] = "of a GPU that has no usable time"};
    int rc = 0;

    if (reader->unread[EVENT_LOST].count && !reader->trace.damage)
        reader->trace.damage = "some of the GPU's records have no usable time";
    for (size_t i = EVENT_UNKNOWN; i < EVENT_VERDICT_COUNT && rc >= 0; i++)
        if (reader->unread[i].count)
            rc = sink_note(sink, PMUX_LEVEL_WARNING, "%s:%zu: left out an event %s (%zu in all)",
                           reader->trace.path,
                           stream_line(&reader->stream, reader->unread[i].first_offset), causes[i],
                           reader->unread[i].count);
    return rc;
}

static int read_file(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                     struct pmux_error *error)
{
    struct reader *reader = calloc(1, sizeof *reader);
    int rc;

    if (!reader)
        return fail_memory(error);
    reader->trace.path = path;
    reader->trace.format = "torch.profiler";
    if ((rc = stream_open(&reader->stream, path, error)) == 0)
        rc = take_file(reader, error);
    if (rc == STREAM_CUT)
        rc = take_cut(reader, sink, error);
    if (rc >= 0 && (rc = report_unread(reader, sink)) >= 0)
        rc = trace_emit(&reader->trace, host, sink, error);
    stream_close(&reader->stream);
    trace_free(&reader->trace);
    free(reader);
    return rc;
}

/* ---- The importer ---- */

static bool is_trace(const char *path)
{
    char head[HEAD_SIZE];
    char first;

    input_head(path, head, sizeof head);
    first = head[strspn(head, " \t\r\n")];
    if (first != '{' && first != '[')
        return false;
    if (strstr(head, "\"ph\"") && (strcasestr(head, "\"External id\"") ||
                                   strstr(head, "\"cpu_op\"") || strstr(head, "\"correlation\"")))
        return true;
    return strstr(head, "\"schemaVersion\"") &&
           (strstr(head, "\"traceEvents\"") || strstr(head, "\"deviceProperties\"") ||
            strstr(head, "\"distributedInfo\""));
}

/* Leaves the traces in the list, and gives `others` the rest. */
static int find_traces(struct file_list *files, const char *path, const struct pmux_sink *others,
                       struct pmux_error *error)
{
    int rc = folder_find(files, path, "*.json", FOLDER_DEPTH, error);
    size_t kept = 0;

    FOR_EACH (file, files->paths)
        if (is_trace(*file))
            files->paths.items[kept++] = *file;
        else if (others && rc >= 0)
            rc = sink_note(others, PMUX_LEVEL_WARNING, "%s is no trace, and is left out", *file);
    files->paths.count = kept;
    return rc;
}

static int probe(const char *path)
{
    struct file_list files = {0};
    struct pmux_error ignored;
    bool found;

    if (!is_folder(path))
        return is_trace(path) ? 90 : 0;
    find_traces(&files, path, NULL, &ignored);
    found = files.paths.count;
    file_list_free(&files);
    return found ? 70 : 0;
}

static int read_traces(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                       struct pmux_error *error)
{
    struct file_list files = {0};
    char count[32];
    int rc;

    if (!is_folder(path))
        return read_file(host, path, sink, error);
    rc = find_traces(&files, path, sink, error);
    snprintf(count, sizeof count, "%zu", files.paths.count);
    if (rc >= 0 && files.paths.count > 1)
        rc = sink->fact(sink, "ranks", count);
    for (size_t i = 0; i < files.paths.count && rc >= 0; i++)
        rc = read_file(host, files.paths.items[i], sink, error);
    file_list_free(&files);
    return rc;
}

DEFINE_IMPORTER("torch", "torch.profiler's Chrome traces", probe, read_traces)
