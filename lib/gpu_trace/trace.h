/* One trace of CUDA or HIP, as its importer gathers it. A file gives a kernel and the call that
 * launched it in any order, and may name its rank last, so nothing reaches the sink until all is
 * read. A zeroed trace is empty. */
#ifndef LIB_GPU_TRACE_TRACE_H
#define LIB_GPU_TRACE_TRACE_H

#include "lib/support/map.h"

#include <pmux/data.h>

enum { TRACE_DEVICE_LIMIT = 1024, TRACE_COUNTER_LIMIT = 4096, TRACE_EVENT_LIMIT = 500000000 };

/* No time, nor the base of times, is later. So their sums do not overflow. */
#define TRACE_TIME_LIMIT_NS ((uint64_t)4e18)

/* A range, a call, or a device's record. */
struct trace_event {
    uint64_t begin_ns, end_ns;
    uint32_t name; /* from trace_name */
    uint32_t pid, tid;
    uint32_t flags; /* enum pmux_record_marks */
};

/* What joins work to its call. With a `number` of 0, nothing does. */
struct correlation {
    uint32_t process, number;
};

struct trace_call {
    struct trace_event event;
    struct correlation correlation;
};

struct trace_work {
    struct trace_event event;
    struct correlation correlation;
    uint64_t queue, grid, workgroup, bytes;
    uint32_t device;
    uint16_t kind;    /* PMUX_RECORD_DISPATCH, _COPY or _MEMORY */
    bool blocks_host; /* a copy to pageable memory, whatever its call is named */
};

struct trace_value {
    uint32_t counter; /* from trace_counter */
    double number;
};

/* The counters of one kernel, which were taken without its time. */
struct trace_counted {
    uint32_t name, device;
    size_t first_value, value_count;
};

struct trace_device {
    const char *description;
    unsigned major, minor; /* its compute capability; 0 if not known */
    bool is_used;
};

struct trace {
    const char *path, *format;
    const char *rank, *host;
    uint64_t base_ns; /* is added to every time */
    bool is_hip;
    const char *damage; /* why records are missing, if they are */

    struct map names, counters;
    ARRAY_OF(struct trace_event) ranges;
    ARRAY_OF(struct trace_call) calls;
    ARRAY_OF(struct trace_work) work;
    ARRAY_OF(struct trace_counted) counted;
    ARRAY_OF(struct trace_value) values;
    struct trace_device devices[TRACE_DEVICE_LIMIT];
    struct arena memory;
};

/* Each of these gives a number or 0, or else a failure with a message. */
int trace_name(struct trace *trace, const char *text, size_t length, struct pmux_error *error);
int trace_counter(struct trace *trace, const char *text, size_t length, struct pmux_error *error);
int trace_add_range(struct trace *trace, struct trace_event range, struct pmux_error *error);
int trace_add_call(struct trace *trace, struct trace_call call, struct pmux_error *error);
int trace_add_work(struct trace *trace, struct trace_work work, struct pmux_error *error);

struct trace_device_name {
    char text[16];
};

struct trace_device_name trace_device_name(const struct trace *trace, uint32_t device);

void trace_free(struct trace *trace);

/* ---- emit.c ---- */

/* Gives the sink the trace as one part. */
int trace_emit(struct trace *trace, const struct pmux_host *host, const struct pmux_sink *sink,
               struct pmux_error *error);

#endif
