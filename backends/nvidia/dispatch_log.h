/* Turns the dispatches of one run into records. With several passes it keeps them, and gives the
 * joined records at the end. A zeroed log is empty. The caller serializes the calls. */
#ifndef BACKENDS_NVIDIA_DISPATCH_LOG_H
#define BACKENDS_NVIDIA_DISPATCH_LOG_H

#include "lib/channel/devices.h"
#include "lib/channel/message.h"
#include "lib/gpu_records/join.h"

#include <pmux/backend.h>

/* A dispatch or copy whose texts are the log's. */
struct activity {
    struct message_numbers is;
    const struct keyed_device *device;
    const char *name, *region;
};

/* The values of one pass's counters for one dispatch. */
struct counts {
    const double *values; /* NULL if there are none */
    const char *missing;  /* and then why */
    double coverage;      /* 0 for exact counts */
    bool is_sampled;
};

struct logged_device {
    ARRAY_OF(struct pmux_reading) blank; /* one for each series so far, without a value */
    ARRAY_OF(bool) whole;                /* beside `blank` */
    size_t first;                        /* of this pass */
    uint64_t first_launch, last_launch;  /* the numbers of the first pass's dispatches, or 0 */
};

struct dispatch_log {
    const struct pmux_sink *sink;
    uint32_t run, pass;
    bool joins;
    uint64_t dispatch_count, blurred;
    struct logged_device devices[KEYED_DEVICE_LIMIT];
    struct map texts, symbols;
    ARRAY_OF(const char *) demangled; /* beside `symbols` */
    struct join join;
    ARRAY_OF(struct held) held;          /* beside the join's links */
    ARRAY_OF(struct activity) of_graphs; /* which the range profiler does not see */
    ARRAY_OF(struct pmux_reading) readings;
    struct arena memory;
};

void dispatch_log_begin_pass(struct dispatch_log *dispatches,
                             const struct pmux_record_request *request);

/* Declares the series of the device's one group in this pass. */
int dispatch_log_declare(struct dispatch_log *dispatches, const struct keyed_device *device,
                         const struct pmux_group *group);

int dispatch_log_adopt(struct dispatch_log *dispatches, const struct keyed_device *device,
                       const struct message *message, struct activity *activity);
int dispatch_log_add(struct dispatch_log *dispatches, const struct activity *dispatch,
                     const struct counts *counts);

/* After the last pass. */
int dispatch_log_finish(struct dispatch_log *dispatches);
void dispatch_log_clear(struct dispatch_log *dispatches);

#endif
