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

/* ---- activity.c ---- */

int activity_start(struct pmux_error *error);

/* Remembers the thread and region of a call that may start work on a GPU. */
void activity_note_call(uint32_t correlation);

/* Has what CUPTI holds sent at exit, before the handlers that exist by now. */
void activity_flush_at_exit(void);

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
