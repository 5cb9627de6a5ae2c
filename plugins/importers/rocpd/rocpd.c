/* rocprofv3's SQLite output. Its tables have a suffix for each process, so its views are read. */
#include "lib/amd_capture/json_agent.h"
#include "lib/amd_capture/select.h"
#include "lib/formats/input.h"
#include "lib/plugin/entry.h"
#include "lib/sqlite/database.h"

enum { DEPTH = 3 };

/* The columns of the three queries below. */
enum result {
    AGENT,
    BEGIN,
    END,
    PID,
    TID,
    NAME,
    ID,
    QUEUE,
    GRID,
    WORKGROUP = GRID + 3,
    LDS = WORKGROUP + 3,
    SCRATCH,
    COUNTER,
    VALUE,
    VGPR,
    ACCUM_VGPR,
    SGPR,
    COPY_DESTINATION = NAME,
    COPY_BYTES
};

static const char kernels_query[] =
    "SELECT agent_abs_index, start, \"end\", pid, tid, name, dispatch_id, queue_id, grid_x, grid_y,"
    " grid_z, workgroup_x, workgroup_y, workgroup_z, lds_size, scratch_size"
    " FROM kernels WHERE guid = ?1";
static const char counters_query[] =
    "SELECT agent_abs_index, start, \"end\", pid, tid, kernel_name, dispatch_id, queue_id,"
    " grid_size_x, grid_size_y, grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z,"
    " lds_block_size, scratch_size, counter_name, value, vgpr_count, accum_vgpr_count, sgpr_count"
    " FROM counters_collection WHERE guid = ?1";
static const char copies_query[] =
    "SELECT src_agent_abs_index, start, \"end\", pid, tid, dst_agent_abs_index, size"
    " FROM memory_copies WHERE guid = ?1";

struct reader {
    struct capture capture;
    struct database database;
    bool has_counters;
};

static const char *text_at(sqlite3_stmt *row, int column)
{
    return or_empty((const char *)sqlite3_column_text(row, column));
}

static uint64_t number_at(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

static bool is_rocpd(const char *path)
{
    char head[64 << 10];
    size_t length = input_head(path, head, sizeof head);

    return !strcmp(head, "SQLite format 3") && memmem(head, length, "rocpd_", strlen("rocpd_"));
}

static int probe(const char *path)
{
    return !folder_holds(path, "*.db", DEPTH, is_rocpd) ? 0 : is_folder(path) ? 78 : 95;
}

static int read_agent(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct capture *capture = context;
    int agent = capture_agent(capture, number_at(row, 0), text_at(row, 1), text_at(row, 2), error);
    int rc = agent < 0 ? agent : capture_alias(capture, number_at(row, 0), agent, error);
    json_t *description = json_loads(text_at(row, 3), JSON_DECODE_INT_AS_REAL, NULL);

    if (rc == 0)
        rc = json_agent_constants(capture, agent, description, error);
    json_decref(description);
    return rc;
}

static int read_span(struct reader *reader, sqlite3_stmt *row, struct dispatch *dispatch,
                     struct pmux_error *error)
{
    for (enum result column = BEGIN; column <= END; column++)
        if (sqlite3_column_type(row, column) != SQLITE_INTEGER ||
            sqlite3_column_int64(row, column) < 0)
            return fail(error, -EINVAL, "%s: \"%.80s\" is not a timestamp", reader->database.path,
                        text_at(row, column));
    *dispatch = (struct dispatch){.begin_ns = number_at(row, BEGIN),
                                  .end_ns = number_at(row, END),
                                  .pid = (uint32_t)number_at(row, PID),
                                  .tid = (uint32_t)number_at(row, TID)};
    return 0;
}

static int read_launch(struct reader *reader, sqlite3_stmt *row, struct dispatch *dispatch,
                       struct pmux_error *error)
{
    uint64_t sizes[6];
    int agent = capture_aliased(&reader->capture, number_at(row, AGENT));
    int rc = read_span(reader, row, dispatch, error);

    if (rc < 0)
        return rc;
    for (int i = 0; i < 6; i++)
        sizes[i] = number_at(row, GRID + i);
    if (agent < 0 || !dispatch_set_size(dispatch, PROPERTY_GRID, sizes) ||
        !dispatch_set_size(dispatch, PROPERTY_WORKGROUP, sizes + 3))
        return fail(error, -EINVAL, "%s: dispatch %s %s", reader->database.path, text_at(row, ID),
                    agent < 0 ? "is on no GPU" : "has a size over 2^64");
    dispatch->agent = (uint32_t)agent;
    dispatch->id = number_at(row, ID);
    dispatch->queue = number_at(row, QUEUE);
    dispatch_set(dispatch, PROPERTY_LDS, number_at(row, LDS));
    dispatch_set(dispatch, PROPERTY_SCRATCH, number_at(row, SCRATCH));
    return 0;
}

static int read_kernel(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;
    struct dispatch dispatch;
    int rc = read_launch(reader, row, &dispatch, error);

    return rc < 0 ? rc : capture_add(&reader->capture, &dispatch, text_at(row, NAME), true, error);
}

static int read_counter(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;
    struct capture *capture = &reader->capture;
    struct dispatch dispatch;
    int index = read_launch(reader, row, &dispatch, error), column;

    if (index < 0)
        return index;
    dispatch_set(&dispatch, PROPERTY_VGPR, number_at(row, VGPR));
    dispatch_set(&dispatch, PROPERTY_ACCUM_VGPR, number_at(row, ACCUM_VGPR));
    dispatch_set(&dispatch, PROPERTY_SGPR, number_at(row, SGPR));
    if ((index = capture_add(capture, &dispatch, text_at(row, NAME), true, error)) < 0)
        return index;
    if ((column = capture_column(capture, text_at(row, COUNTER), error)) < 0)
        return fail(error, column, "%s: %s", reader->database.path, error->message);
    return sqlite3_column_type(row, VALUE) == SQLITE_NULL
               ? 0
               : capture_value(capture, index, column, sqlite3_column_double(row, VALUE), error);
}

static int read_copy(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;
    struct dispatch copy;
    int rc = read_span(reader, row, &copy, error);

    if (rc < 0)
        return rc;
    copy.bytes = number_at(row, COPY_BYTES);
    return capture_copy(&reader->capture, &copy,
                        capture_aliased(&reader->capture, number_at(row, AGENT)),
                        capture_aliased(&reader->capture, number_at(row, COPY_DESTINATION)), error);
}

static int read_process(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;
    struct database *database = &reader->database;
    const char *guid = text_at(row, 0);
    int rc = capture_next_run(&reader->capture, PASS_BY_COUNTERS, error);

    if (rc >= 0)
        rc = database_query(database,
                            "SELECT absolute_index, name, product_name, extdata FROM"
                            " rocpd_info_agent WHERE guid = ?1 AND type = 'GPU' ORDER BY 1",
                            guid, read_agent, &reader->capture, error);
    if (rc >= 0)
        rc = database_query(database, kernels_query, guid, read_kernel, reader, error);
    if (rc >= 0 && reader->has_counters)
        rc = database_query(database, counters_query, guid, read_counter, reader, error);
    return rc < 0 ? rc : database_query(database, copies_query, guid, read_copy, reader, error);
}

static int note_counters(void *context, sqlite3_stmt *row, struct pmux_error *error)
{
    struct reader *reader = context;

    (void)row, (void)error;
    reader->has_counters = reader->capture.keep = true;
    return 0;
}

static int read_database(struct reader *reader, const char *path, bool only_look,
                         struct pmux_error *error)
{
    struct database *database = &reader->database;
    int rc = database_open(database, path, "rocpd", error);

    reader->has_counters = false;
    if (rc >= 0)
        rc = database_query(database, "SELECT 1 FROM rocpd_pmc_event LIMIT 1", NULL, note_counters,
                            reader, error);
    if (rc >= 0 && !only_look)
        rc = database_query(database, "SELECT DISTINCT guid FROM rocpd_info_agent", NULL,
                            read_process, reader, error);
    database_close(database);
    return rc;
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct file_list files = {0};
    struct reader reader;
    int rc = capture_open(&reader.capture, host, sink, "rocpd");

    if (rc >= 0)
        rc = folder_select(&files, path, "*.db", DEPTH, is_rocpd, error);
    /* The first file's dispatches must be kept if a later file has counters for them. */
    for (size_t i = 1; i < files.paths.count && rc >= 0 && !reader.capture.keep; i++)
        rc = read_database(&reader, files.paths.items[i], true, error);
    FOR_EACH (file, files.paths)
        if (rc >= 0)
            rc = read_database(&reader, *file, false, error);
    file_list_free(&files);
    return capture_close(&reader.capture, rc, path, error);
}

DEFINE_IMPORTER("rocpd", "rocprofv3's SQLite databases", probe, read_capture)
