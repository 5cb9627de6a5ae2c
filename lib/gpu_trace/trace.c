#include "lib/gpu_trace/trace.h"

#include "lib/support/name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int trace_name(struct trace *trace, const char *text, size_t length, struct pmux_error *error)
{
    int number = map_add(&trace->names, text, length);

    return number < 0 ? fail_memory(error) : number;
}

int trace_counter(struct trace *trace, const char *text, size_t length, struct pmux_error *error)
{
    int number = map_add(&trace->counters, text, length);

    if (number >= TRACE_COUNTER_LIMIT || length > NAME_LIMIT)
        return fail(error, -EFBIG, "%s: past the limit of %d counters, or %d bytes in a name",
                    trace->path, TRACE_COUNTER_LIMIT, NAME_LIMIT);
    return number < 0 ? fail_memory(error) : number;
}

static int check_added(const struct trace *trace, bool is_added, struct pmux_error *error)
{
    if (trace->ranges.count + trace->calls.count + trace->work.count > TRACE_EVENT_LIMIT)
        return fail(error, -EFBIG, "%s: more than %d events", trace->path, TRACE_EVENT_LIMIT);
    return is_added ? 0 : fail_memory(error);
}

int trace_add_range(struct trace *trace, struct trace_event range, struct pmux_error *error)
{
    range.flags = PMUX_SPAN_ANNOTATES;
    return check_added(trace, ARRAY_PUSH(trace->ranges, range), error);
}

int trace_add_call(struct trace *trace, struct trace_call call, struct pmux_error *error)
{
    trace->is_hip |= strncmp(trace->names.entries.items[call.event.name].key, "hip", 3) == 0;
    return check_added(trace, ARRAY_PUSH(trace->calls, call), error);
}

int trace_add_work(struct trace *trace, struct trace_work work, struct pmux_error *error)
{
    if (work.device >= TRACE_DEVICE_LIMIT)
        return fail(error, -EFBIG, "%s: a device's number is not below %d", trace->path,
                    TRACE_DEVICE_LIMIT);
    trace->devices[work.device].is_used = true;
    return check_added(trace, ARRAY_PUSH(trace->work, work), error);
}

struct trace_device_name trace_device_name(const struct trace *trace, uint32_t device)
{
    struct trace_device_name name;

    snprintf(name.text, sizeof name.text, "%s%u", trace->is_hip ? "gpu" : "cuda", device);
    return name;
}

void trace_free(struct trace *trace)
{
    map_free(&trace->names);
    map_free(&trace->counters);
    free(trace->ranges.items);
    free(trace->calls.items);
    free(trace->work.items);
    free(trace->counted.items);
    free(trace->values.items);
    arena_free(&trace->memory);
}
