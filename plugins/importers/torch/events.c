#include "plugins/importers/torch/events.h"

#include "lib/formats/json.h"

#include <strings.h>

enum category {
    CATEGORY_UNKNOWN,
    CATEGORY_NOTHING,
    CATEGORY_RANGE,
    CATEGORY_CALL,
    CATEGORY_KERNEL,
    CATEGORY_COPY,
    CATEGORY_COUNTERS
};

/* ---- Reading ---- */

static struct token *find_argument(struct event *event, struct token key)
{
    if (TOKEN_IS(key, "correlation"))
        return &event->correlation;
    if (TOKEN_IS(key, "device") || TOKEN_IS(key, "Device Id"))
        return &event->device;
    if (TOKEN_IS(key, "stream"))
        return &event->stream;
    if (TOKEN_IS(key, "bytes"))
        return &event->bytes;
    if (TOKEN_IS(key, "grid"))
        return &event->grid;
    if (TOKEN_IS(key, "block"))
        return &event->block;
    if (TOKEN_IS(key, "Device Type"))
        return &event->device_type;
    return TOKEN_IS(key, "Total Allocated") ? &event->allocated : NULL;
}

static struct token *find_member(struct event *event, struct token key)
{
    if (TOKEN_IS(key, "ph"))
        return &event->phase;
    if (TOKEN_IS(key, "cat"))
        return &event->category;
    if (TOKEN_IS(key, "name"))
        return &event->name;
    if (TOKEN_IS(key, "pid"))
        return &event->pid;
    if (TOKEN_IS(key, "tid"))
        return &event->tid;
    if (TOKEN_IS(key, "ts"))
        return &event->time;
    return TOKEN_IS(key, "dur") ? &event->duration : NULL;
}

static void read_into(struct cursor *cursor, struct token *place)
{
    struct token value = cursor_value(cursor);

    if (place)
        *place = value;
}

static void read_arguments(struct cursor *cursor, struct event *event)
{
    const char *first = cursor->at;
    struct token key;

    cursor_enter(cursor, '{');
    for (size_t i = 0; cursor_member(cursor, i, &key); i++)
        read_into(cursor, find_argument(event, key));
    event->arguments = (struct token){first, (size_t)(cursor->at - first)};
}

void event_read(struct cursor *cursor, struct event *event)
{
    struct token key;

    *event = (struct event){0};
    cursor_enter(cursor, '{');
    for (size_t i = 0; cursor_member(cursor, i, &key); i++)
        if (TOKEN_IS(key, "args") && cursor_peek(cursor) == '{')
            read_arguments(cursor, event);
        else
            read_into(cursor, find_member(event, key));
}

/* ---- Texts and numbers ---- */

/* The profiler leaves some backslashes unescaped. Such a string is taken as it stands. */
static json_t *unescape(struct token *token)
{
    json_t *string;

    if (!token->length || token->text[-1] != '"' || !memchr(token->text, '\\', token->length))
        return NULL;
    if ((string = json_loadb(token->text - 1, token->length + 2, JSON_DECODE_ANY, NULL)))
        *token = (struct token){json_string_value(string), json_string_length(string)};
    return string;
}

const char *token_text(struct trace *trace, struct token token)
{
    json_t *string = unescape(&token);
    const char *text = arena_strndup(&trace->memory, token.text, token.length);

    json_decref(string);
    return text;
}

static int number_name(struct trace *trace, struct token name, struct pmux_error *error)
{
    json_t *string = unescape(&name);
    int number = trace_name(trace, name.text ? name.text : "", name.length, error);

    json_decref(string);
    return number;
}

static uint64_t count_or(struct token token, uint64_t otherwise)
{
    uint64_t count;

    return token_count(token, &count) ? count : otherwise;
}

static uint64_t product_of(struct token list)
{
    struct cursor cursor;
    uint64_t product = 1;

    if (!list.length || list.text[-1] == '"')
        return 0;
    cursor = (struct cursor){list.text, list.text + list.length, NULL};
    cursor_enter(&cursor, '[');
    for (size_t i = 0; cursor_element(&cursor, i); i++)
        product *= count_or(cursor_value(&cursor), 0);
    return cursor.fault ? 0 : product;
}

/* ---- Taking ---- */

/* The capitalized names are those of PyTorch before 1.13. */
static enum category category_of(struct token name)
{
#define NAMED(text, category)                                                                      \
    {                                                                                              \
        {text, sizeof(text) - 1}, category                                                         \
    }
    static const struct {
        struct token name;
        enum category category;
    } known[] = {NAMED("cpu_op", CATEGORY_RANGE), NAMED("cuda_runtime", CATEGORY_CALL),
                 NAMED("kernel", CATEGORY_KERNEL), NAMED("python_function", CATEGORY_RANGE),
                 NAMED("user_annotation", CATEGORY_RANGE), NAMED("Operator", CATEGORY_RANGE),
                 NAMED("cuda_driver", CATEGORY_CALL), NAMED("Runtime", CATEGORY_CALL),
                 NAMED("gpu_memcpy", CATEGORY_COPY), NAMED("gpu_memset", CATEGORY_COPY),
                 NAMED("Memcpy", CATEGORY_COPY), NAMED("Memset", CATEGORY_COPY),
                 NAMED("cuda_profiler_range", CATEGORY_COUNTERS),
                 /* These repeat the host's calls and ranges, or are the profiler's own. */
                 NAMED("cuda_sync", CATEGORY_NOTHING), NAMED("cuda_event", CATEGORY_NOTHING),
                 NAMED("gpu_user_annotation", CATEGORY_NOTHING),
                 NAMED("overhead", CATEGORY_NOTHING), NAMED("Trace", CATEGORY_NOTHING)};
#undef NAMED

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].name.length == name.length &&
            strncasecmp(known[i].name.text, name.text, name.length) == 0)
            return known[i].category;
    return CATEGORY_UNKNOWN;
}

static uint32_t device_of(const struct event *event)
{
    uint64_t device = count_or(event->device, count_or(event->pid, 0));

    return device < TRACE_DEVICE_LIMIT ? (uint32_t)device : TRACE_DEVICE_LIMIT;
}

static struct correlation correlation_of(const struct event *event)
{
    uint64_t number = count_or(event->correlation, 0);

    return (struct correlation){(uint32_t)(number >> 32), (uint32_t)number};
}

static int take_work(struct trace *trace, const struct event *event, struct trace_event base,
                     uint16_t kind, struct pmux_error *error)
{
    struct trace_work work = {.event = {base.begin_ns, base.end_ns, base.name},
                              .correlation = correlation_of(event),
                              .queue = count_or(event->stream, base.tid),
                              .workgroup = product_of(event->block),
                              .bytes = count_or(event->bytes, 0),
                              .device = device_of(event),
                              .kind = kind};

    work.grid = product_of(event->grid) * work.workgroup;
    work.blocks_host = kind == PMUX_RECORD_COPY &&
                       strstr(trace->names.entries.items[base.name].key, "Device -> Pageable");
    return trace_add_work(trace, work, error);
}

/* Its times are only the trace's length, divided evenly. */
static int take_counters(struct trace *trace, const struct event *event, uint32_t name,
                         struct pmux_error *error)
{
    struct trace_counted counted = {name, device_of(event), trace->values.count, 0};
    struct cursor cursor = {event->arguments.text, event->arguments.text + event->arguments.length,
                            NULL};
    struct token key;

    if (!event->arguments.length || counted.device >= TRACE_DEVICE_LIMIT)
        return EVENT_DAMAGED;
    cursor_enter(&cursor, '{');
    for (size_t i = 0; i < TRACE_COUNTER_LIMIT && cursor_member(&cursor, i, &key); i++) {
        double number;
        int counter;

        if (!token_number(cursor_value(&cursor), &number) || !memmem(key.text, key.length, "__", 2))
            continue;
        if ((counter = trace_counter(trace, key.text, key.length, error)) < 0)
            return counter;
        if (!ARRAY_PUSH(trace->values, (struct trace_value){(uint32_t)counter, number}))
            return fail_memory(error);
        counted.value_count++;
    }
    trace->devices[counted.device].is_used = true;
    return ARRAY_PUSH(trace->counted, counted) ? EVENT_TAKEN : fail_memory(error);
}

/* With profile_memory=True. Device type 0 is the host. */
static int take_memory(struct trace *trace, const struct event *event, struct pmux_error *error)
{
    struct trace_work amount = {.event.pid = (uint32_t)count_or(event->pid, 0),
                                .device = device_of(event),
                                .kind = PMUX_RECORD_MEMORY};
    int name;

    if (!count_or(event->device_type, 0) || !token_count(event->allocated, &amount.bytes))
        return EVENT_TAKEN;
    if (!token_microseconds(event->time, &amount.event.begin_ns))
        return EVENT_DAMAGED;
    if ((name = number_name(trace, event->name, error)) < 0)
        return name;
    amount.event.name = (uint32_t)name;
    amount.event.end_ns = amount.event.begin_ns;
    return trace_add_work(trace, amount, error);
}

static int take_complete(struct trace *trace, const struct event *event, struct pmux_error *error)
{
    enum category category = category_of(event->category);
    struct trace_event base = {.pid = (uint32_t)count_or(event->pid, 0),
                               .tid = (uint32_t)count_or(event->tid, 0)};
    int name;

    if (category <= CATEGORY_NOTHING)
        return category == CATEGORY_NOTHING ? EVENT_TAKEN : EVENT_UNKNOWN;
    if (!token_microseconds(event->time, &base.begin_ns) ||
        !token_microseconds(event->duration, &base.end_ns))
        return category >= CATEGORY_KERNEL ? EVENT_LOST : EVENT_DAMAGED;
    if ((name = number_name(trace, event->name, error)) < 0)
        return name;
    base.name = (uint32_t)name;
    base.end_ns += base.begin_ns;
    switch (category) {
    case CATEGORY_RANGE:
        return trace_add_range(trace, base, error);
    case CATEGORY_CALL:
        return trace_add_call(trace, (struct trace_call){base, correlation_of(event)}, error);
    case CATEGORY_KERNEL:
        return take_work(trace, event, base, PMUX_RECORD_DISPATCH, error);
    case CATEGORY_COPY:
        return take_work(trace, event, base, PMUX_RECORD_COPY, error);
    default:
        return take_counters(trace, event, base.name, error);
    }
}

int event_take(struct trace *trace, const struct event *event, struct pmux_error *error)
{
    if (TOKEN_IS(event->phase, "X"))
        return take_complete(trace, event, error);
    if (TOKEN_IS(event->name, "[memory]"))
        return take_memory(trace, event, error);
    /* Arrows, names of tracks and instants have no duration. */
    if (event->phase.length == 1 && strchr("sftMiI", event->phase.text[0]))
        return EVENT_TAKEN;
    return event->phase.length || event->time.length ? EVENT_UNKNOWN : EVENT_TAKEN;
}
