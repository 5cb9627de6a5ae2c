#include "lib/amd_capture/host_calls.h"

#include "lib/formats/csv.h"
#include "lib/gpu_names/marks.h"
#include "lib/gpu_records/allocations.h"

#include <stdlib.h>
#include <string.h>

enum field {
    PID,
    TID,
    CORRELATION,
    BEGIN,
    END,
    SIZE,
    NUMBER_COUNT,
    DOMAIN = NUMBER_COUNT,
    FUNCTION,
    OPERATION,
    AGENT,
    ADDRESS,
    COLUMN_COUNT
};

static const char *const titles[COLUMN_COUNT] = {
    "Process_Id",    "Thread_Id",       "Correlation_Id", "Start_Timestamp",
    "End_Timestamp", "Allocation_Size", "Domain",         "Function",
    "Operation",     "Agent_Id",        "Address"};

/* An allocation, or with an agent of -1 the end of one. */
struct change {
    uint64_t time_ns, address, bytes;
    int agent;
};

struct reader {
    struct capture *capture;
    struct csv csv;
    int at[COLUMN_COUNT];
    uint64_t numbers[NUMBER_COUNT]; /* of the current row */
    ARRAY_OF(struct change) changes;
};

typedef int row_reader(struct reader *reader, struct pmux_error *error);

static const char *text_of(const struct reader *reader, enum field column)
{
    return csv_text(&reader->csv, reader->at[column]);
}

static int read_rows(struct reader *reader, const char *path, row_reader *read_row,
                     struct pmux_error *error)
{
    int rc = csv_open(&reader->csv, path, (const char *[]){titles[BEGIN], NULL}, error);

    for (size_t i = 0; i < COLUMN_COUNT && rc >= 0; i++)
        reader->at[i] = csv_column(&reader->csv, titles[i]);
    while (rc >= 0 && (rc = csv_next(&reader->csv, error)) > 0) {
        memset(reader->numbers, 0, sizeof reader->numbers);
        for (size_t i = 0; i < NUMBER_COUNT && rc >= 0; i++)
            rc = csv_u64(&reader->csv, reader->at[i], &reader->numbers[i], error);
        if (rc >= 0)
            rc = read_row(reader, error);
    }
    csv_close(&reader->csv);
    return rc;
}

static int push(const struct reader *reader, enum pmux_record_kind kind, uint32_t flags)
{
    const struct capture *capture = reader->capture;
    struct pmux_record record = {.size = sizeof record,
                                 .kind = kind,
                                 .run = capture->repeat,
                                 .pid = (uint32_t)reader->numbers[PID],
                                 .tid = (uint32_t)reader->numbers[TID],
                                 .begin_ns = capture_time(capture, reader->numbers[BEGIN]),
                                 .end_ns = capture_time(capture, reader->numbers[END]),
                                 .name = text_of(reader, FUNCTION),
                                 .flags = flags};

    return capture->sink->record(capture->sink, &record);
}

/* ---- Calls and ranges ---- */

static bool keep_launch(struct reader *reader)
{
    struct capture *capture = reader->capture;
    int index = map_add(&capture->correlations, &reader->numbers[CORRELATION], sizeof(uint64_t));

    if (index < 0 || !ARRAY_EXTEND(capture->launch_calls, (size_t)index + 1))
        return false;
    capture->launch_calls.items[index] = (struct launch_call){
        reader->numbers[BEGIN], (uint32_t)reader->numbers[PID], (uint32_t)reader->numbers[TID]};
    return true;
}

static int read_call(struct reader *reader, struct pmux_error *error)
{
    const char *function = text_of(reader, FUNCTION);
    uint32_t marks = marks_of_call(function);

    capture_extend(reader->capture, reader->numbers[BEGIN], reader->numbers[END]);
    if ((strstr(function, "Launch") || strstr(function, "Memcpy") || strstr(function, "Memset")) &&
        !keep_launch(reader))
        return fail_memory(error);
    return marks ? push(reader, PMUX_RECORD_CALL, marks) : 0;
}

int host_calls_read(struct capture *capture, const char *path, struct pmux_error *error)
{
    return read_rows(&(struct reader){.capture = capture}, path, read_call, error);
}

void host_calls_find_launch(const struct capture *capture, uint64_t correlation,
                            struct dispatch *dispatch)
{
    int index = map_find(&capture->correlations, &correlation, sizeof correlation);
    const struct launch_call *call = index < 0 ? NULL : &capture->launch_calls.items[index];

    if (!call)
        return;
    dispatch->launch_ns = call->begin_ns;
    dispatch->pid = call->pid;
    dispatch->tid = call->tid;
}

static int tell_of_pause(struct capture *capture)
{
    struct pmux_record lost = {.size = sizeof lost,
                               .kind = PMUX_RECORD_LOST,
                               .run = capture->repeat,
                               .name = "accelerator records",
                               .detail = "the program called roctxProfilerPause, so the "
                                         "accelerator may have worked where it seems idle"};

    capture->was_paused = true;
    return capture->sink->record(capture->sink, &lost);
}

/* The file also has marks, which take no time, and the calls that pause the tool or name things. */
static int read_range(struct reader *reader, struct pmux_error *error)
{
    (void)error;
    if (!strcmp(text_of(reader, FUNCTION), "roctxProfilerPause") && !reader->capture->was_paused)
        return tell_of_pause(reader->capture);
    if (!strcasestr(text_of(reader, DOMAIN), "CORE") ||
        reader->numbers[END] <= reader->numbers[BEGIN])
        return 0;
    return push(reader, PMUX_RECORD_SPAN, reader->capture->is_live ? 0 : PMUX_SPAN_ANNOTATES);
}

int host_ranges_read(struct capture *capture, const char *path, struct pmux_error *error)
{
    return read_rows(&(struct reader){.capture = capture}, path, read_range, error);
}

/* ---- Allocations ---- */

/* A free names no agent, and the host's memory belongs to an agent that is no GPU. */
static int read_change(struct reader *reader, struct pmux_error *error)
{
    const char *agent = text_of(reader, AGENT);
    bool frees = strcasestr(text_of(reader, OPERATION), "FREE");
    struct change change = {.time_ns = reader->numbers[frees ? BEGIN : END],
                            .address = strtoull(text_of(reader, ADDRESS), NULL, 0),
                            .bytes = reader->numbers[SIZE],
                            .agent = -1};

    if (!frees) {
        change.agent = capture_aliased(reader->capture,
                                       strtoull(agent + strcspn(agent, "0123456789"), NULL, 10));
        if (change.agent < 0 || reader->capture->agents.items[change.agent].left_out)
            return 0;
    }
    return ARRAY_PUSH(reader->changes, change) ? 0 : fail_memory(error);
}

static int by_time(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* The file does not name its process, so where no call does, the run's number tells it apart. */
static int push_total(struct capture *capture, uint64_t time_ns, const struct device_total *total)
{
    struct agent *agent = &capture->agents.items[total->device];
    struct pmux_record record = {.size = sizeof record,
                                 .kind = PMUX_RECORD_MEMORY,
                                 .run = capture->repeat,
                                 .pid = capture->launch_calls.count
                                            ? capture->launch_calls.items[0].pid
                                            : (uint32_t)capture->runs.count,
                                 .begin_ns = capture_time(capture, time_ns),
                                 .end_ns = capture_time(capture, time_ns),
                                 .bytes = total->bytes,
                                 .device = agent->name};
    int rc = capture_declare(capture, agent);

    return rc < 0 ? rc : capture->sink->record(capture->sink, &record);
}

int host_allocations_read(struct capture *capture, const char *path, struct pmux_error *error)
{
    struct reader reader = {.capture = capture};
    struct allocations held = {0};
    int rc = read_rows(&reader, path, read_change, error);

    if (reader.changes.count)
        qsort(reader.changes.items, reader.changes.count, sizeof(struct change), by_time);
    FOR_EACH (change, reader.changes) {
        const struct device_total *total;

        if (rc < 0)
            break;
        if (change->agent < 0)
            total = allocations_remove(&held, change->address);
        else if (!(total = allocations_add(&held, change->address, (uint64_t)change->agent,
                                           change->bytes)))
            rc = fail_memory(error);
        if (total)
            rc = push_total(capture, change->time_ns, total);
    }
    allocations_free(&held);
    free(reader.changes.items);
    return rc;
}
