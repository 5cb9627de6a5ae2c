/* rocprofv3's JSON output. Records refer to agents, kernels and counters by number, and a tool
 * such as jq may have put those tables last, so each file is read twice. */
#include "lib/amd_capture/json_agent.h"
#include "lib/amd_capture/select.h"
#include "lib/plugin/entry.h"
#include "plugins/importers/rocprof_json/scanner.h"

#include <stdlib.h>

#define ROOT "rocprofiler-sdk-tool"

enum { DEPTH = 3, AGENT_TYPE_GPU = 2 };
enum table { AGENTS, KERNELS, COUNTERS };

struct entry {
    const char *name; /* of a kernel or counter */
    uint64_t registers[3];
    int agent;
};

struct reader {
    struct capture capture;
    struct scanner scanner;
    struct map keys; /* process, table and number, beside `entries` */
    ARRAY_OF(struct entry) entries;
    bool tables;    /* this is the first reading */
    size_t process; /* counted through all the files */
    const struct list *list;
};

struct list {
    const char *key;
    bool is_table;
    int (*read)(struct reader *reader, const json_t *record);
};

static const json_t *member(const json_t *object, const char *key)
{
    return json_object_get(object, key);
}

static uint64_t whole(const json_t *value)
{
    double real = json_number_value(value);

    if (json_is_integer(value))
        return real < 0 ? 0 : (uint64_t)json_integer_value(value);
    return real > 0 && real < 0x1p64 ? (uint64_t)real : 0;
}

/* A number, or {"handle": number}. Tables are read as doubles, since some of their numbers are
 * over 2^63, so ids are compared as doubles. */
static double id_of(const json_t *value)
{
    return json_number_value(json_is_object(value) ? member(value, "handle") : value);
}

static int define(struct reader *reader, enum table table, const json_t *id, struct entry entry)
{
    double key[] = {(double)reader->process, table, id_of(id)};
    int index = map_add(&reader->keys, key, sizeof key);

    entry.name = arena_strdup(&reader->capture.arena, entry.name);
    if (index < 0 || reader->capture.arena.failed ||
        !ARRAY_EXTEND(reader->entries, (size_t)index + 1))
        return fail_memory(reader->scanner.error);
    reader->entries.items[index] = entry;
    return 0;
}

static const struct entry *look_up(const struct reader *reader, enum table table, const json_t *id)
{
    double key[] = {(double)reader->process, table, id_of(id)};
    int index = id ? map_find(&reader->keys, key, sizeof key) : -1;

    return index < 0 ? NULL : &reader->entries.items[index];
}

static int read_agent(struct reader *reader, const json_t *record)
{
    struct pmux_error *error = reader->scanner.error;

    if (whole(member(record, "type")) != AGENT_TYPE_GPU)
        return 0;

    int agent = capture_agent(&reader->capture, whole(member(record, "node_id")),
                              json_text(record, "name"), json_text(record, "product_name"), error);
    int rc = agent < 0 ? agent : json_agent_constants(&reader->capture, agent, record, error);
    return rc < 0 ? rc
                  : define(reader, AGENTS, member(record, "id"), (struct entry){.agent = agent});
}

static int read_symbol(struct reader *reader, const json_t *record)
{
    const char *formatted = json_text(record, "formatted_kernel_name");
    struct entry entry = {.name = formatted ? formatted : json_text(record, "kernel_name"),
                          .registers = {whole(member(record, "arch_vgpr_count")),
                                        whole(member(record, "accum_vgpr_count")),
                                        whole(member(record, "sgpr_count"))}};

    return entry.name ? define(reader, KERNELS, member(record, "kernel_id"), entry) : 0;
}

static int read_counter(struct reader *reader, const json_t *record)
{
    struct entry entry = {.name = json_text(record, "name")};

    return entry.name ? define(reader, COUNTERS, member(record, "id"), entry) : 0;
}

static int read_span(struct reader *reader, const json_t *record, struct dispatch *dispatch)
{
    const json_t *begin = member(record, "start_timestamp"), *end = member(record, "end_timestamp");

    /* Counter records have had times only since ROCm 6.3. */
    if ((begin || end) && !(json_is_integer(begin) && json_integer_value(begin) >= 0 &&
                            json_is_integer(end) && json_integer_value(end) >= 0))
        return scanner_fail(&reader->scanner, "a timestamp is missing, or not a whole number");
    dispatch->begin_ns = whole(begin);
    dispatch->end_ns = whole(end);
    return 0;
}

static bool read_size(struct dispatch *dispatch, enum property property, const json_t *size)
{
    uint64_t lengths[] = {whole(member(size, "x")), whole(member(size, "y")),
                          whole(member(size, "z"))};

    return !size || dispatch_set_size(dispatch, property, lengths);
}

static int add_dispatch(struct reader *reader, const json_t *record, const json_t *thread)
{
    const json_t *info = member(record, "dispatch_info");
    const struct entry *agent = look_up(reader, AGENTS, member(info, "agent_id"));
    const struct entry *kernel = look_up(reader, KERNELS, member(info, "kernel_id"));
    struct dispatch dispatch = {.id = whole(member(info, "dispatch_id")),
                                .queue = whole(member(member(info, "queue_id"), "handle")),
                                .tid = (uint32_t)whole(thread)};
    int rc = read_span(reader, record, &dispatch);

    if (rc < 0)
        return rc;
    if (!agent || !kernel)
        return scanner_fail(&reader->scanner,
                            agent ? "a dispatch's kernel_id is not among the kernel_symbols"
                                  : "a dispatch's agent_id is not among the GPU agents");
    if (!read_size(&dispatch, PROPERTY_GRID, member(info, "grid_size")) ||
        !read_size(&dispatch, PROPERTY_WORKGROUP, member(info, "workgroup_size")))
        return scanner_fail(&reader->scanner, "a dispatch's size is over 2^64");
    dispatch.agent = (uint32_t)agent->agent;
    dispatch_set(&dispatch, PROPERTY_LDS, whole(member(info, "group_segment_size")));
    dispatch_set(&dispatch, PROPERTY_SCRATCH, whole(member(info, "private_segment_size")));
    for (unsigned i = 0; i < COUNT_OF(kernel->registers); i++)
        dispatch_set(&dispatch, PROPERTY_VGPR + i, kernel->registers[i]);
    return capture_add(&reader->capture, &dispatch, kernel->name, true, reader->scanner.error);
}

static int read_dispatch(struct reader *reader, const json_t *record)
{
    return add_dispatch(reader, record, member(record, "thread_id"));
}

/* There is a value for each instance. They are summed, as in the CSV output. */
static int read_counts(struct reader *reader, const json_t *record)
{
    struct pmux_error *error = reader->scanner.error;
    const json_t *counts = member(record, "records");
    int dispatch =
        add_dispatch(reader, member(record, "dispatch_data"), member(record, "thread_id"));
    int rc = dispatch;

    for (size_t i = 0; i < json_array_size(counts) && rc >= 0; i++) {
        const json_t *count = json_array_get(counts, i), *value = member(count, "value");
        const struct entry *counter = look_up(reader, COUNTERS, member(count, "counter_id"));

        if (!counter)
            return scanner_fail(&reader->scanner, "a counter_id is not among the counters");
        if ((rc = capture_column(&reader->capture, counter->name, error)) >= 0 &&
            json_is_number(value))
            rc = capture_value(&reader->capture, dispatch, rc, json_number_value(value), error);
    }
    return rc;
}

static int read_copy(struct reader *reader, const json_t *record)
{
    const struct entry *source = look_up(reader, AGENTS, member(record, "src_agent_id"));
    const struct entry *destination = look_up(reader, AGENTS, member(record, "dst_agent_id"));
    struct dispatch copy = {.bytes = whole(member(record, "bytes")),
                            .tid = (uint32_t)whole(member(record, "thread_id"))};
    int rc = read_span(reader, record, &copy);

    return rc < 0 ? rc
                  : capture_copy(&reader->capture, &copy, source ? source->agent : -1,
                                 destination ? destination->agent : -1, reader->scanner.error);
}

static const struct list lists[] = {
    {"agents", true, read_agent},      {"kernel_symbols", true, read_symbol},
    {"counters", true, read_counter},  {"kernel_dispatch", false, read_dispatch},
    {"memory_copy", false, read_copy}, {"counter_collection", false, read_counts},
};

static int visit_record(void *context, const char *key)
{
    struct reader *reader = context;
    const struct list *list = reader->list;
    json_t *record;

    (void)key;
    reader->capture.keep |= list->read == read_counts;
    if (list->is_table != reader->tables)
        return scanner_skip(&reader->scanner);

    int rc = scanner_load(&reader->scanner, list->is_table ? JSON_DECODE_INT_AS_REAL : 0, &record);
    if (rc == 0) {
        rc = list->read(reader, record);
        json_decref(record);
    }
    return rc;
}

static int visit_list(void *context, const char *key)
{
    struct reader *reader = context;

    for (reader->list = lists; key && reader->list < lists + COUNT_OF(lists); reader->list++)
        if (!strcmp(key, reader->list->key))
            return scanner_enter(&reader->scanner, visit_record, reader);
    return scanner_skip(&reader->scanner);
}

static int visit_part(void *context, const char *key)
{
    struct reader *reader = context;

    if (key && (!strcmp(key, "buffer_records") || !strcmp(key, "callback_records")))
        return scanner_enter(&reader->scanner, visit_list, reader);
    return visit_list(reader, key);
}

static int visit_process(void *context, const char *key)
{
    struct reader *reader = context;

    if (key)
        return scanner_fail(&reader->scanner, "\"" ROOT "\" must be an array");
    reader->process++;

    int rc = reader->tables
                 ? 0
                 : capture_next_run(&reader->capture, PASS_BY_COUNTERS, reader->scanner.error);
    return rc < 0 ? rc : scanner_enter(&reader->scanner, visit_part, reader);
}

static int visit_root(void *context, const char *key)
{
    struct reader *reader = context;

    return key && !strcmp(key, ROOT) ? scanner_enter(&reader->scanner, visit_process, reader)
                                     : scanner_skip(&reader->scanner);
}

static bool is_results(const char *path)
{
    char head[1024];

    input_head(path, head, sizeof head);
    return head[strspn(head, " \t\r\n")] == '{' && strstr(head, "\"" ROOT "\"");
}

static int probe(const char *path)
{
    return folder_holds(path, "*.json", DEPTH, is_results) ? 76 : 0;
}

static int read_files(struct reader *reader, const struct file_list *files, bool tables,
                      struct pmux_error *error)
{
    int rc = 0;

    reader->tables = tables;
    reader->process = 0;
    for (size_t i = 0; i < files->paths.count && rc >= 0; i++) {
        if ((rc = scanner_open(&reader->scanner, files->paths.items[i], error)) == 0)
            rc = scanner_enter(&reader->scanner, visit_root, reader);
        scanner_close(&reader->scanner);
    }
    return rc;
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct file_list files = {0};
    struct reader reader = {0};
    int rc = capture_open(&reader.capture, host, sink, "rocprofv3 JSON");

    if (rc >= 0 && (rc = folder_select(&files, path, "*.json", DEPTH, is_results, error)) >= 0 &&
        (rc = read_files(&reader, &files, true, error)) >= 0)
        rc = read_files(&reader, &files, false, error);
    file_list_free(&files);
    map_free(&reader.keys);
    free(reader.entries.items);
    return capture_close(&reader.capture, rc, path, error);
}

DEFINE_IMPORTER("rocprof_json", "rocprofv3's JSON output", probe, read_capture)
