/* The library that the CUDA driver and NVTX load into the command. It either traces, or runs the
 * range profiler. A failure becomes a warning of the report, and never stops the command. */
#ifndef BACKENDS_NVIDIA_INJECT_INJECT_H
#define BACKENDS_NVIDIA_INJECT_INJECT_H

#include "backends/nvidia/vendor.h"
#include "lib/channel/writer.h"

enum { ORDINAL_LIMIT = 256 };

/* ---- entry.c ---- */

/* Of a device on which this process has made a context. */
uint64_t device_key(uint32_t ordinal);

/* Tells the backend, which may start to sample, and waits for it where there is a GPU to sample. */
void announce_window(void);

/* ---- activity.c ---- */

int activity_start(struct pmux_error *error);

/* Before work is launched inside the capture window. Tracing ends by itself outside it. */
void activity_need(void);

/* Has what CUPTI holds sent at exit, before the handlers that exist by now. */
void activity_flush_at_exit(void);

/* ---- launches.c: the calls that start work, by the serial number that its records carry ---- */

struct launch {
    uint32_t tid;
    uint64_t begin_ns, end_ns; /* 0 outside the capture window; kernels have no end */
    uint64_t number;           /* of a kernel, where the channel numbers them */
    const char *function, *region;
};

void launch_begin(uint32_t correlation, const struct launch *launch);

/* After a call that succeeded. `is_kernel`: it is sure to have a record. */
void launch_end(uint32_t correlation, bool is_kernel);

/* For a record that has come. It leaves *launch alone if the call is not known, and gives false if
 * that was outside the capture window. */
bool launch_settle(uint32_t correlation, bool is_kernel, struct launch *launch);

/* For records that CUPTI has dropped. */
void launches_count_dropped(uint64_t count);

/* After the last record. True if kernels had none. */
bool launches_finish(void);

/* ---- memory.c ---- */

/* After a call that allocated or freed. */
void memory_follow(CUpti_CallbackId id, const CUpti_CallbackData *call);

/* ---- ranges.c ---- */

int ranges_start(const char *metrics, const char *kernels, struct pmux_error *error);
void ranges_add_device(uint32_t ordinal);
void ranges_forget_context(CUcontext context);

/* Around the launch of one kernel. The second follows exactly if the first gave true. */
bool ranges_before_launch(const CUpti_CallbackData *call);
void ranges_after_launch(const CUpti_CallbackData *call, bool launched);

/* ---- nvtx.c ---- */

/* The path of the calling thread's open NVTX ranges, or NULL. It lives as long as the process. */
const char *nvtx_current_path(void);

#endif
