/* The events of torch.profiler's traces, and what each adds to a trace. */
#ifndef PLUGINS_IMPORTERS_TORCH_EVENTS_H
#define PLUGINS_IMPORTERS_TORCH_EVENTS_H

#include "lib/gpu_trace/trace.h"
#include "plugins/importers/torch/cursor.h"

struct event {
    struct token phase, category, name, pid, tid, time, duration, arguments;
    /* Of its arguments. */
    struct token correlation, device, stream, bytes, grid, block, device_type, allocated;
};

enum event_verdict {
    EVENT_TAKEN,   /* or known to carry nothing */
    EVENT_UNKNOWN, /* of a kind that pmux does not read */
    EVENT_DAMAGED, /* of the host, without a usable time */
    EVENT_LOST,    /* the same, of a GPU */
    EVENT_VERDICT_COUNT
};

void event_read(struct cursor *cursor, struct event *event);

/* An enum event_verdict, or a failure. */
int event_take(struct trace *trace, const struct event *event, struct pmux_error *error);

/* A string's text, in the trace's memory; NULL if that ran out. */
const char *token_text(struct trace *trace, struct token token);

#endif
