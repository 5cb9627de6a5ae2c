/* The library that is preloaded before rocprofv3's own where a run has a capture window.
 *
 * The tool's own means fall short. ROCm 6.3 has no --collection-period, and that of 7.0 does not
 * stop counting, nor does roctxProfilerPause. 6.3 and 6.4 abort at the end of a range that began in
 * a pause, and each release then misses allocations. So this stands between the tool and
 * rocprofiler-sdk, and starts the tool's contexts only inside the window. */
#ifndef BACKENDS_AMDGPU_WINDOW_WINDOW_H
#define BACKENDS_AMDGPU_WINDOW_WINDOW_H

#include "backends/amdgpu/protocol.h"

/* ---- contexts.c ---- */

/* NULL outside `pmux stat`. */
struct gate *gate_joined(void);

/* True if a range of this name opens the window. Its end must then be told. */
bool gate_enter(const char *range);
void gate_leave(void);

/* Whether the tool has recorded at some time since then. */
bool gate_was_open_since(uint64_t time_ns);

#endif
