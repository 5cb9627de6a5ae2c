/* The layer between the command and its OpenCL drivers. No lock of the layer's is held while a
 * driver is called, since drivers call back into the program. */
#ifndef BACKENDS_OPENCL_LAYER_LAYER_H
#define BACKENDS_OPENCL_LAYER_LAYER_H

#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include "lib/channel/writer.h"

#include <stdatomic.h>

/* The next layer, or the loader. */
extern cl_icd_dispatch below;

/* ---- layer.c ---- */

/* Around a call that synchronizes or allocates. The first gives 0 outside the capture window. */
uint64_t call_begin(void);
void call_end(uint64_t begin_ns, const char *function, uint32_t flags);

/* ---- devices.c ---- */

struct device {
    cl_device_id handle;
    uint64_t key;
    _Atomic int64_t clock_offset; /* added to the device's time, it gives CLOCK_MONOTONIC */
    struct device *next;
};

/* The whole device that `handle` is or is part of, which the backend then knows; or NULL. */
struct device *device_of(cl_device_id handle);

/* ---- tracker.c ---- */

/* A command from just before it is enqueued until its times are known. */
struct command {
    struct message message;
    cl_event event;
    bool is_traced; /* it is inside the capture window */
    uint64_t returned_ns;
    struct device *device;
    struct command *next;
};

/* What the program asked of a queue that the layer made profile. */
struct queue_disguise {
    bool hides_profiling;
    size_t property_count; /* with the closing 0; none if the program gave no list */
    cl_queue_properties properties[32];
};

void tracker_add_queue(cl_command_queue handle, cl_device_id device,
                       const struct queue_disguise *disguise);

/* Whether the layer turned on the queue's profiling. `disguise` may be NULL. */
bool tracker_is_disguised(cl_command_queue handle, struct queue_disguise *disguise);

/* Takes over the reference to command->event. The name is copied. */
void tracker_follow(cl_command_queue handle, const struct command *command);

/* Sends the commands that have finished. */
void tracker_collect(void);

/* ---- enqueue.c, extensions.c and memory.c: each puts its calls in the table ---- */

void enqueue_install(cl_icd_dispatch *table);
void extensions_install(cl_icd_dispatch *table);
void memory_install(cl_icd_dispatch *table);

#endif
