#include "plugins/importers/nsys/tables.h"

#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

/* Times count from the session's start, and a few records are from before it. */
#define EARLIEST_NS INT64_C(-1000000000000)

/* Every query of events begins with these. OWNER is a globalTid or globalPid. */
enum column { BEGIN, END, NAME, OWNER, CORRELATION, DEVICE, STREAM, FIRST_SIZE, SECOND_SIZE };

struct reader {
    struct trace *trace;
    uint64_t last_ns;
    size_t untimed;
    struct map holders;
    ARRAY_OF(int64_t) held_bytes;
};

static uint64_t number_at(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    return or_empty((const char *)sqlite3_column_text(row, column));
}

static bool time_at(sqlite3_stmt *row, int column, uint64_t *time_ns)
{
    *time_ns = number_at(row, column) - (uint64_t)EARLIEST_NS;
    return sqlite3_column_type(row, column) == SQLITE_INTEGER && *time_ns <= TRACE_TIME_LIMIT_NS;
}

/* 1 for an event, 0 for a row without usable times, or a failure. */
static int read_event(struct reader *reader, sqlite3_stmt *row, size_t name_length,
                      struct trace_event *event, struct pmux_error *error)
{
    int name = trace_name(reader->trace, text_at(row, NAME), name_length, error);

    *event = (struct trace_event){.name = (uint32_t)name,
                                  .pid = number_at(row, OWNER) >> 24 & 0xffffff,
                                  .tid = number_at(row, OWNER) & 0xffffff};
    if (name < 0)
        return name;
    if (!time_at(row, BEGIN, &event->begin_ns) || !time_at(row, END, &event->end_ns) ||
        event->end_ns < event->begin_ns) {
        reader->untimed++;
        return 0;
    }
    if (event->end_ns > reader->last_ns)
        reader->last_ns = event->end_ns;
    return 1;
}

static int read_work(struct reader *reader, sqlite3_stmt *row, struct trace_work work,
                     struct pmux_error *error)
{
    int rc = read_event(reader, row, strlen(text_at(row, NAME)), &work.event, error);

    if (rc == 0)
        reader->trace->damage = "some of the GPU's records have no usable time";
    work.correlation = (struct correlation){work.event.pid, (uint32_t)number_at(row, CORRELATION)};
    work.device = (uint32_t)number_at(row, DEVICE);
    work.queue = number_at(row, STREAM);
    return rc <= 0 ? rc : trace_add_work(reader->trace, work, error);
}

static int read_kernel(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    uint64_t workgroup = number_at(row, SECOND_SIZE);

    return read_work(context, row,
                     (struct trace_work){.kind = PMUX_RECORD_DISPATCH,
                                         .grid = number_at(row, FIRST_SIZE) * workgroup,
                                         .workgroup = workgroup},
                     error);
}

static int read_copy(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    return read_work(context, row,
                     (struct trace_work){.kind = PMUX_RECORD_COPY,
                                         .bytes = number_at(row, FIRST_SIZE),
                                         .blocks_host = number_at(row, SECOND_SIZE)},
                     error);
}

static int read_allocation(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;
    uint64_t holder[] = {number_at(row, OWNER), number_at(row, DEVICE)};
    int index = map_add(&reader->holders, holder, sizeof holder);
    int64_t *held;

    if (index < 0 || !ARRAY_EXTEND(reader->held_bytes, (size_t)index + 1))
        return fail_memory(error);
    held = &reader->held_bytes.items[index];
    /* What was allocated before the capture can be freed within it. */
    if (__builtin_add_overflow(*held, sqlite3_column_int64(row, FIRST_SIZE), held) || *held < 0)
        *held = 0;
    return read_work(reader, row,
                     (struct trace_work){.kind = PMUX_RECORD_MEMORY, .bytes = (uint64_t)*held},
                     error);
}

/* A function's name ends in the version that brought it, as cudaLaunchKernel_v7000. */
static int read_call(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;
    const char *name = text_at(row, NAME), *version = strstr(name, "_v");
    struct trace_call call;
    int rc = read_event(reader, row, version ? (size_t)(version - name) : strlen(name), &call.event,
                        error);

    call.correlation = (struct correlation){call.event.pid, (uint32_t)number_at(row, CORRELATION)};
    return rc <= 0 ? rc : trace_add_call(reader->trace, call, error);
}

/* The column after OWNER says that it was still open when the capture ended. */
static int read_range(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;
    struct trace_event range;
    int rc = read_event(reader, row, strlen(text_at(row, NAME)), &range, error);

    if (number_at(row, OWNER + 1))
        range.end_ns = reader->last_ns;
    return rc <= 0 ? rc : trace_add_range(reader->trace, range, error);
}

static int read_start(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    uint64_t base_ns = number_at(row, 0) + (uint64_t)EARLIEST_NS;

    (void)error;
    if (base_ns <= TRACE_TIME_LIMIT_NS)
        ((struct reader *)context)->trace->base_ns = base_ns;
    return 0;
}

/* Its columns differ from one version to the next. */
static int read_device(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct trace *trace = ((struct reader *)context)->trace;
    struct trace_device device = {0};
    uint64_t id = TRACE_DEVICE_LIMIT;

    (void)error;
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *column = or_empty(sqlite3_column_name(row, i));

        if (strcmp(column, "id") == 0)
            id = number_at(row, i);
        else if (strcmp(column, "name") == 0)
            device.description = arena_strdup(&trace->memory, text_at(row, i));
        else if (strcmp(column, "computeMajor") == 0)
            device.major = (unsigned)number_at(row, i);
        else if (strcmp(column, "computeMinor") == 0)
            device.minor = (unsigned)number_at(row, i);
    }
    if (id < TRACE_DEVICE_LIMIT)
        trace->devices[id] = device;
    return 0;
}

#define TEXT_OF(column) "(SELECT value FROM StringIds WHERE StringIds.id = " column ")"
#define OF_WORK "globalPid, correlationId, deviceId, streamId"
#define TABLE(name, columns, ending, visit)                                                        \
    {                                                                                              \
        name, "SELECT " columns " FROM " name " " ending, visit                                    \
    }

/* Devices come before their use, and ranges after all else whose end an open one needs. */
static const struct {
    const char *name, *query;
    row_visitor *visit;
} tables[] = {
    TABLE("TARGET_INFO_SESSION_START_TIME", "utcEpochNs", "", read_start),
    TABLE("TARGET_INFO_GPU", "*", "", read_device),
    TABLE("CUPTI_ACTIVITY_KIND_KERNEL",
          "start, end, " TEXT_OF(
              "demangledName") ", " OF_WORK ", gridX * gridY * gridZ, blockX * blockY * blockZ",
          "", read_kernel),
    /* By default a graph is traced as a whole, without its kernels. */
    TABLE("CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
          "start, end, 'CUDA graph ' || graphId, " OF_WORK ", 0, 0", "", read_kernel),
    TABLE("CUPTI_ACTIVITY_KIND_MEMCPY",
          "start, end, 'Memcpy' || CASE copyKind WHEN 1 THEN ' HtoD' WHEN 2 THEN ' DtoH' "
          "WHEN 8 THEN ' DtoD' WHEN 9 THEN ' HtoH' WHEN 10 THEN ' PtoP' ELSE '' END, " OF_WORK
          ", bytes, copyKind = 2 AND dstKind = 0",
          "", read_copy),
    TABLE("CUPTI_ACTIVITY_KIND_MEMSET", "start, end, 'Memset', " OF_WORK ", bytes, 0", "",
          read_copy),
    /* Kinds 0 and 1 are the host's memory. */
    TABLE("CUDA_GPU_MEMORY_USAGE_EVENTS",
          "start, start, '', globalPid, 0, deviceId, 0, iif(memoryOperationType, -bytes, bytes)",
          "WHERE memKind > 1 ORDER BY start", read_allocation),
    TABLE("CUPTI_ACTIVITY_KIND_RUNTIME",
          "start, end, " TEXT_OF("nameId") ", globalTid, correlationId", "", read_call),
    /* Ranges that were pushed and popped, or started and ended. */
    TABLE("NVTX_EVENTS",
          "start, coalesce(end, start), coalesce(text, " TEXT_OF(
              "textId") "), globalTid, end IS NULL",
          "WHERE eventType IN (59, 60, 70, 71)", read_range),
};

static int count_row(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    (void)row, (void)error;
    *(bool *)context = true;
    return 0;
}

int tables_have(struct database *database, const char *table, struct pmux_error *error)
{
    bool found = false;
    int rc = database_query(database, "SELECT 1 FROM sqlite_master WHERE name = ?1", table,
                            count_row, &found, error);

    return rc < 0 ? rc : found;
}

int tables_read(struct database *database, struct trace *trace, const struct pmux_sink *sink,
                struct pmux_error *error)
{
    struct reader reader = {.trace = trace};
    int rc = 0;

    for (size_t i = 0; i < COUNT_OF(tables) && rc >= 0; i++)
        if ((rc = tables_have(database, tables[i].name, error)) > 0)
            rc = database_query(database, tables[i].query, NULL, tables[i].visit, &reader, error);
    if (rc >= 0 && reader.untimed)
        rc = sink_note(sink, PMUX_LEVEL_WARNING, "%s: left out rows without a usable time (%zu)",
                       trace->path, reader.untimed);
    map_free(&reader.holders);
    free(reader.held_bytes.items);
    return rc;
}

/* ---- Sampled counters ---- */

struct metric_target {
    const struct trace *trace;
    const struct pmux_sink *sink;
};

static int emit_metric(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    const struct metric_target *target = context;
    const struct pmux_sink *sink = target->sink;
    struct trace_device_name device = trace_device_name(target->trace, (uint32_t)number_at(row, 0));
    struct pmux_counter counter = {.size = sizeof counter,
                                   .type = PMUX_TYPE_F64,
                                   .kind = PMUX_KIND_GAUGE,
                                   .scope = PMUX_SCOPE_DEVICE,
                                   .name = text_at(row, 1)};
    int series = sink->series(sink, &(struct pmux_series){.size = sizeof(struct pmux_series),
                                                          .device = device.text,
                                                          .counter = &counter});
    struct pmux_reading reading = {.value.f64 = sqlite3_column_double(row, 2),
                                   .status = PMUX_MEASURED,
                                   .series = (uint32_t)series};

    (void)error;
    if (series < 0)
        return series;
    return sink->row(sink, &(struct pmux_row){.size = sizeof(struct pmux_row),
                                              .readings = &reading,
                                              .reading_count = 1,
                                              .reading_stride = sizeof reading});
}

int tables_emit_metrics(struct database *database, const struct trace *trace,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    int rc = tables_have(database, "TARGET_INFO_GPU_METRICS", error);

    if (rc <= 0 || (rc = tables_have(database, "GPU_METRICS", error)) <= 0)
        return rc;
    return database_query(database,
                          "SELECT typeId & 255, metricName, mean FROM (SELECT typeId, metricId, "
                          "avg(value) AS mean FROM GPU_METRICS GROUP BY 1, 2) "
                          "JOIN TARGET_INFO_GPU_METRICS USING (typeId, metricId)",
                          NULL, emit_metric, &(struct metric_target){trace, sink}, error);
}
