#include "lib/amd_capture/table.h"

#include "lib/amd_capture/host_calls.h"
#include "lib/formats/csv.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The first fields are the properties, in their order. */
enum field {
    FIELD_KERNEL = PROPERTY_COUNT,
    FIELD_ID,
    FIELD_AGENT,
    FIELD_QUEUE,
    FIELD_PID,
    FIELD_TID,
    FIELD_BEGIN,
    FIELD_END,
    FIELD_COUNTER,
    FIELD_VALUE,
    FIELD_GRID_X,
    FIELD_WORKGROUP_X = FIELD_GRID_X + 3,
    FIELD_DIRECTION = FIELD_WORKGROUP_X + 3,
    FIELD_SOURCE,
    FIELD_DESTINATION,
    FIELD_BYTES,
    FIELD_CORRELATION,
    FIELD_COUNT
};

static const char *const field_names[FIELD_COUNT][5] = {
    [PROPERTY_GRID] = {"Grid_Size", "grd"},
    [PROPERTY_WORKGROUP] = {"Workgroup_Size", "wgr"},
    [PROPERTY_LDS] = {"LDS_Block_Size", "LDS_Per_Workgroup", "Group_Segment_Size", "lds"},
    [PROPERTY_SCRATCH] = {"Scratch_Size", "Scratch_Per_Workitem", "Private_Segment_Size", "scr"},
    [PROPERTY_VGPR] = {"VGPR_Count", "Arch_VGPR", "vgpr"},
    [PROPERTY_ACCUM_VGPR] = {"Accum_VGPR_Count", "Accum_VGPR"},
    [PROPERTY_SGPR] = {"SGPR_Count", "SGPR"},
    [FIELD_KERNEL] = {"Kernel_Name", "KernelName"},
    [FIELD_ID] = {"Dispatch_Id", "Index"},
    [FIELD_AGENT] = {"Agent_Id", "GPU_ID"},
    [FIELD_QUEUE] = {"Queue_Id"},
    [FIELD_PID] = {"Process_Id", "pid"},
    [FIELD_TID] = {"Thread_Id", "tid"},
    [FIELD_BEGIN] = {"Start_Timestamp", "BeginNs", "Begin_Ns"},
    [FIELD_END] = {"End_Timestamp", "EndNs", "End_Ns"},
    [FIELD_COUNTER] = {"Counter_Name"},
    [FIELD_VALUE] = {"Counter_Value"},
    [FIELD_GRID_X] = {"Grid_Size_X"},
    {"Grid_Size_Y"},
    {"Grid_Size_Z"},
    [FIELD_WORKGROUP_X] = {"Workgroup_Size_X"},
    {"Workgroup_Size_Y"},
    {"Workgroup_Size_Z"},
    [FIELD_DIRECTION] = {"Direction"},
    [FIELD_SOURCE] = {"Source_Agent_Id"},
    [FIELD_DESTINATION] = {"Destination_Agent_Id"},
    [FIELD_BYTES] = {"Bytes"},
    [FIELD_CORRELATION] = {"Correlation_Id"},
};

static const char *const other_names[] = {
    "queue-index", "sig",        "obj",        "fbar",       "wave_size", "XCC_Index",
    "Kernel_Id",   "DispatchNs", "CompleteNs", "DurationNs", "Kind",      "Stream_Id",
    "Guid",        "Node",       "Unnamed:",   "",           NULL};

static const char *const header_names[] = {"Kernel_Name", "KernelName", "Source_Agent_Id", NULL};

struct wide_column {
    int field, column;
};

struct table {
    struct capture *capture;
    struct csv csv;
    int at[FIELD_COUNT];
    ARRAY_OF(struct wide_column) counters;
    char agent_text[32]; /* of the row before */
    int agent;
    uint64_t rows;
};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && !name_equal(name, *names))
        names++;
    return *names != NULL;
}

/* rocprof-compute numbers the columns that each of its passes repeats: obj, obj_1, obj_2. */
static void drop_number(char stem[NAME_LIMIT], const char *name)
{
    size_t length = strnlen(name, NAME_LIMIT - 1), end = length;

    while (end && name[end - 1] >= '0' && name[end - 1] <= '9')
        end--;
    if (end && end < length && (name[end - 1] == '_' || name[end - 1] == ' '))
        length = end - 1;
    snprintf(stem, NAME_LIMIT, "%.*s", (int)length, name);
}

static bool is_known(const struct table *table, size_t index)
{
    char stem[NAME_LIMIT];

    drop_number(stem, table->csv.header.items[index]);
    for (size_t field = 0; field < FIELD_COUNT; field++)
        if (is_among(stem, field_names[field]))
            return true;
    return is_among(stem, other_names);
}

static bool is_counter(const struct table *table, size_t index)
{
    return table->at[FIELD_COUNTER] < 0 && table->at[FIELD_GRID_X] < 0 &&
           table->at[FIELD_KERNEL] >= 0 && !is_known(table, index);
}

/* The header's damage can hide a column that would have been read. */
static int report_header(const struct table *table, struct pmux_error *error)
{
    const struct csv *csv = &table->csv;
    int rc = csv_report(csv, table->capture->sink, error);

    for (size_t i = 0; i < csv->header.count && rc >= 0; i++)
        if (!is_known(table, i) && !is_counter(table, i))
            rc = sink_note(table->capture->sink, PMUX_LEVEL_INFO,
                           "%s:%zu: skipped the unknown column \"%.80s\"", csv->lines.input.path,
                           csv->lines.number, csv->header.items[i]);
    return rc;
}

static int open_table(struct table *table, const char *path, struct pmux_error *error)
{
    int rc = csv_open(&table->csv, path, header_names, error);

    for (size_t field = 0; field < FIELD_COUNT && rc == 0; field++) {
        table->at[field] = -1;
        for (const char *const *name = field_names[field]; *name && table->at[field] < 0; name++)
            table->at[field] = csv_column(&table->csv, *name);
    }
    return rc;
}

enum table_kind table_probe(const char *path)
{
    static const char *const marks[][3] = {
        {"Kernel_Name", "Agent_Id"}, {"Kernel_Name", "GPU_ID"},
        {"KernelName", "gpu-id"},    {"Kernel_Name", "Start_Timestamp"},
        {"KernelName", "BeginNs"},   {"Source_Agent_Id", "Direction"}};
    struct table table = {0};
    struct pmux_error ignored;
    size_t mark = 0;

    while (mark < COUNT_OF(marks) && !csv_probe(path, marks[mark]))
        mark++;
    if (mark == COUNT_OF(marks) || open_table(&table, path, &ignored) < 0)
        return TABLE_NONE;

    enum table_kind kind = table.at[FIELD_KERNEL] < 0     ? TABLE_COPIES
                           : table.at[FIELD_COUNTER] >= 0 ? TABLE_COUNTERS
                                                          : TABLE_TRACE;
    for (size_t i = 0; i < table.csv.header.count && kind == TABLE_TRACE; i++)
        if (is_counter(&table, i))
            kind = TABLE_COUNTERS;
    csv_close(&table.csv);
    return kind;
}

/* Gives a message from the capture the file and line that caused it. */
static int locate(struct table *table, int rc, struct pmux_error *error)
{
    return rc == -E2BIG || rc == -EINVAL
               ? fail(error, rc, "%s:%zu: %s", table->csv.lines.input.path, table->csv.lines.number,
                      error->message)
               : rc;
}

static int find_counters(struct table *table, struct pmux_error *error)
{
    const char *const *header = table->csv.header.items;
    struct map seen = {0};
    int rc = 0;

    for (size_t i = 0; i < table->csv.header.count && rc >= 0; i++) {
        const char *level = table->capture->level;
        char name[NAME_LIMIT + 2];

        /* SQ_ACCUM_PREV_HIRES adds up whichever level counter stands before it. */
        if (!level && i && strcasestr(header[i - 1], "_LEVEL"))
            level = header[i - 1];
        if (!is_counter(table, i))
            continue;
        if (level && !strncasecmp(header[i], "SQ_ACCUM_PREV_HIRES", 19))
            snprintf(name, sizeof name, "%s_ACCUM", level);
        else
            snprintf(name, sizeof name, "%s", header[i]);
        if (map_find_text(&seen, name) >= 0)
            continue;
        rc = locate(table, capture_column(table->capture, name, error), error);
        if (rc >= 0 && (map_add_text(&seen, name) < 0 ||
                        !ARRAY_PUSH(table->counters, (struct wide_column){(int)i, rc})))
            rc = fail_memory(error);
    }
    map_free(&seen);
    return rc;
}

/* As csv_u64, with a short cut for the plain digits that make up most of a trace. */
static inline int read_u64(struct table *table, int field, uint64_t *value,
                           struct pmux_error *error)
{
    int column = table->at[field];
    uint64_t number = 0;

    if (column < 0)
        return 0;

    const struct csv_field *cell = &table->csv.fields.items[column];
    const char *at = cell->text;
    for (; *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    size_t digits = (size_t)(at - cell->text);
    /* rocprof-compute averages the timestamps of its passes, which leaves fractions. */
    bool fraction = (field == FIELD_BEGIN || field == FIELD_END) && digits > 3 &&
                    (*at == '.' || *at == ',') && !at[1 + strspn(at + 1, "0123456789")];
    if (digits == 0 || digits > 19 || (*at && !fraction))
        return csv_u64(&table->csv, column, value, error);
    *value = number;
    return 1;
}

static int read_size(struct table *table, int x, enum property property, struct dispatch *dispatch,
                     struct pmux_error *error)
{
    uint64_t size[] = {1, 1, 1};

    for (int axis = 0; axis < 3; axis++) {
        int rc = read_u64(table, x + axis, &size[axis], error);

        if (rc < 0 || (rc == 0 && axis == 0))
            return rc;
    }
    return dispatch_set_size(dispatch, property, size)
               ? 0
               : lines_fail(&table->csv.lines, error, "%s: the size is over 2^64",
                            field_names[property][0]);
}

/* "Agent 2" and "2" are nodes where those are known. "GPU 0" counts only GPUs. */
static int read_agent(struct table *table, int field, struct pmux_error *error)
{
    const char *text = csv_text(&table->csv, table->at[field]);
    const char *blank = strrchr(text, ' ');
    uint64_t number = 0;

    if (*table->agent_text && !strcmp(text, table->agent_text))
        return table->agent;
    if (table->at[field] >= 0 && !number_parse_u64(blank ? blank + 1 : text, &number) &&
        csv_u64(&table->csv, table->at[field], &number, error) <= 0)
        return lines_fail(&table->csv.lines, error, "%s: \"%.80s\" does not name a GPU",
                          table->csv.header.items[table->at[field]], text);
    table->agent = strncasecmp(text, "GPU", 3) ? capture_aliased(table->capture, number) : -1;
    if (table->agent < 0)
        table->agent = locate(table, capture_numbered(table->capture, number, error), error);
    snprintf(table->agent_text, sizeof table->agent_text, "%s", text);
    return table->agent;
}

static int read_launch(struct table *table, struct dispatch *dispatch, struct pmux_error *error)
{
    uint64_t correlation;
    int rc = table->capture->launch_calls.count
                 ? read_u64(table, FIELD_CORRELATION, &correlation, error)
                 : 0;

    if (rc > 0)
        host_calls_find_launch(table->capture, correlation, dispatch);
    return rc;
}

static int read_numbers(struct table *table, struct dispatch *dispatch, struct pmux_error *error)
{
    uint64_t pid = 0, tid = 0;
    int begin, end, rc;

    if ((rc = read_u64(table, FIELD_ID, &dispatch->id, error)) < 0 ||
        (rc = read_u64(table, FIELD_QUEUE, &dispatch->queue, error)) < 0 ||
        (rc = read_u64(table, FIELD_PID, &pid, error)) < 0 ||
        (rc = read_u64(table, FIELD_TID, &tid, error)) < 0 ||
        (rc = read_u64(table, FIELD_BYTES, &dispatch->bytes, error)) < 0 ||
        (rc = begin = read_u64(table, FIELD_BEGIN, &dispatch->begin_ns, error)) < 0 ||
        (rc = end = read_u64(table, FIELD_END, &dispatch->end_ns, error)) < 0 ||
        (rc = read_size(table, FIELD_GRID_X, PROPERTY_GRID, dispatch, error)) < 0 ||
        (rc = read_size(table, FIELD_WORKGROUP_X, PROPERTY_WORKGROUP, dispatch, error)) < 0)
        return rc;
    if (begin != end)
        return lines_fail(&table->csv.lines, error, "the %s timestamp is missing",
                          begin ? "end" : "start");
    dispatch->pid = (uint32_t)pid;
    dispatch->tid = (uint32_t)tid;
    rc = read_launch(table, dispatch, error);

    int wanted = table->capture->keep ? PROPERTY_COUNT : PROPERTY_WORKGROUP + 1;
    for (int property = 0; property < wanted && rc >= 0; property++)
        if ((rc = read_u64(table, property, &dispatch->properties[property], error)) > 0)
            dispatch->known |= 1u << property;
    return rc;
}

static int read_value(struct table *table, int dispatch, struct wide_column counter,
                      struct pmux_error *error)
{
    const char *text = csv_text(&table->csv, counter.field);
    double number;

    text += *text == '-';
    if (!strcasecmp(text, "nan") || !strcasecmp(text, "inf"))
        return 0;

    int rc = csv_double(&table->csv, counter.field, &number, error);
    return rc <= 0 ? rc : capture_value(table->capture, dispatch, counter.column, number, error);
}

/* rocprof-compute divides the counts of a level counter's run by that run's own times. */
static int add_level_duration(struct capture *capture, int index, const struct dispatch *dispatch,
                              struct pmux_error *error)
{
    char name[NAME_LIMIT + 1];
    int column;

    if (!capture->level || dispatch->end_ns <= dispatch->begin_ns)
        return 0;
    snprintf(name, sizeof name, "%s_NS", capture->level);
    column = capture_column(capture, name, error);
    return column < 0 ? column
                      : capture_value(capture, index, column,
                                      (double)(dispatch->end_ns - dispatch->begin_ns), error);
}

/* People add columns of remarks, which the first row tells from counters. */
static int drop_text_columns(struct table *table)
{
    const struct csv *csv = &table->csv;
    size_t kept = 0;
    int rc = 0;

    FOR_EACH (counter, table->counters) {
        const char *text = csv_text(csv, counter->field), *name = csv->header.items[counter->field];

        if (strlen(text) <= strlen("-nan") || strpbrk(text, "0123456789") || strpbrk(name, "_["))
            table->counters.items[kept++] = *counter;
        else if (rc >= 0)
            rc = sink_note(table->capture->sink, PMUX_LEVEL_WARNING,
                           "%s:%zu: the column \"%.80s\" holds text, and is left out",
                           csv->lines.input.path, csv->lines.number, name);
    }
    table->counters.count = kept;
    return rc;
}

static int read_dispatch(struct table *table, struct pmux_error *error)
{
    struct dispatch dispatch = {.id = table->rows++};
    const char *name = csv_text(&table->csv, table->at[FIELD_KERNEL]);
    bool long_form = table->at[FIELD_COUNTER] >= 0;
    int rc = read_numbers(table, &dispatch, error);

    if (rc < 0 || (rc = read_agent(table, FIELD_AGENT, error)) < 0)
        return rc;
    dispatch.agent = (uint32_t)rc;

    int index = capture_add(table->capture, &dispatch, name,
                            long_form || table->at[FIELD_GRID_X] >= 0, error);
    if (index < 0 || !table->capture->keep)
        return index;
    if (long_form) {
        rc = capture_column(table->capture, csv_text(&table->csv, table->at[FIELD_COUNTER]), error);
        if (rc < 0)
            return locate(table, rc, error);
        return read_value(table, index, (struct wide_column){table->at[FIELD_VALUE], rc}, error);
    }
    if (table->rows == 1)
        rc = drop_text_columns(table);
    FOR_EACH (counter, table->counters)
        if (rc >= 0)
            rc = read_value(table, index, *counter, error);
    return rc < 0 ? rc : add_level_duration(table->capture, index, &dispatch, error);
}

static int read_copy(struct table *table, struct pmux_error *error)
{
    const char *direction = csv_text(&table->csv, table->at[FIELD_DIRECTION]);
    bool from_gpu = strcasestr(direction, "DEVICE_TO"), to_gpu = strcasestr(direction, "TO_DEVICE");
    struct dispatch copy = {0};
    int rc = read_numbers(table, &copy, error);

    if (rc < 0 || !(from_gpu || to_gpu) ||
        (rc = read_agent(table, from_gpu ? FIELD_SOURCE : FIELD_DESTINATION, error)) < 0)
        return rc;
    return capture_copy(table->capture, &copy, from_gpu ? rc : -1, to_gpu ? rc : -1, error);
}

int table_read(struct capture *capture, const char *path, struct pmux_error *error)
{
    struct table table = {.capture = capture};
    int rc = open_table(&table, path, error);

    if (rc == 0 && table.at[FIELD_COUNTER] >= 0 &&
        (rc = csv_require(&table.csv, "Counter_Value", error)) >= 0 && table.at[FIELD_ID] < 0)
        rc = csv_require(&table.csv, "Dispatch_Id", error);
    if (rc >= 0)
        rc = report_header(&table, error);
    if (rc >= 0)
        rc = find_counters(&table, error);
    while (rc >= 0 && (rc = csv_next(&table.csv, error)) > 0)
        rc = table.at[FIELD_KERNEL] < 0 ? read_copy(&table, error) : read_dispatch(&table, error);
    csv_close(&table.csv);
    free(table.counters.items);
    return rc;
}
