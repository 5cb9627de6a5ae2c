/* Turns the dispatches of one run into records. With several passes it keeps them, and gives the
 * joined records at the end. A zeroed ledger is empty. The caller serializes the calls. */
#ifndef BACKENDS_NVIDIA_LEDGER_H
#define BACKENDS_NVIDIA_LEDGER_H

#include "lib/channel/devices.h"
#include "lib/channel/message.h"
#include "lib/gpu_records/join.h"

#include <pmux/backend.h>

/* A dispatch or copy whose texts are the ledger's. */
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

struct ledger_device {
    ARRAY_OF(struct pmux_reading) blank; /* one for each series so far, without a value */
    ARRAY_OF(bool) whole;                /* beside `blank` */
    size_t first;                        /* of this pass */
};

struct ledger {
    const struct pmux_sink *sink;
    uint32_t run, pass;
    bool joins;
    uint64_t dispatch_count, blurred;
    struct ledger_device devices[KEYED_DEVICE_LIMIT];
    struct map texts, symbols;
    ARRAY_OF(const char *) demangled; /* beside `symbols` */
    struct join join;
    ARRAY_OF(struct held) held;          /* beside the join's links */
    ARRAY_OF(struct activity) of_graphs; /* which the range profiler does not see */
    ARRAY_OF(struct pmux_reading) readings;
    struct arena memory;
};

void ledger_begin_pass(struct ledger *ledger, const struct pmux_record_request *request);

/* Declares the series of the device's one group in this pass. */
int ledger_declare(struct ledger *ledger, const struct keyed_device *device,
                   const struct pmux_group *group);

int ledger_adopt(struct ledger *ledger, const struct keyed_device *device,
                 const struct message *message, struct activity *activity);
int ledger_add(struct ledger *ledger, const struct activity *dispatch, const struct counts *counts);

/* After the last pass. */
int ledger_finish(struct ledger *ledger);
void ledger_clear(struct ledger *ledger);

#endif
