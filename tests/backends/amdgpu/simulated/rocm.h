/* rocprofiler-sdk and the library of rocprofv3, as the sources of ROCm 6.3, 6.4 and 7.0 have them,
 * with one GPU below. They are two libraries, so that one that is preloaded can come between. What
 * costs time on real hardware is logged to the file `costs`. */
#ifndef TESTS_BACKENDS_AMDGPU_SIMULATED_ROCM_H
#define TESTS_BACKENDS_AMDGPU_SIMULATED_ROCM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Buffers and callbacks number their kinds differently. */
enum { TRACE_CALLS = 5, TRACE_COPIES = 10, TRACE_DISPATCHES, TRACE_ALLOCATIONS = 17 };
enum { LISTEN_TO_DISPATCHES = 12 };

struct callback_record {
    uint64_t context, thread, correlation[3], kind_and_operation, phase, payload;
};
typedef void call_listener(struct callback_record record, uint64_t *kept, void *argument);

int rocprofiler_create_context(uint64_t *context);
int rocprofiler_start_context(uint64_t context);
int rocprofiler_stop_context(uint64_t context);
int rocprofiler_query_buffer_tracing_kind_name(int kind, const char **name, uint64_t *length);
int rocprofiler_query_callback_tracing_kind_name(int kind, const char **name, uint64_t *length);
int rocprofiler_configure_buffer_tracing_service(uint64_t context, int kind,
                                                 const int32_t *operations, size_t count,
                                                 uint64_t buffer);
int rocprofiler_configure_callback_tracing_service(uint64_t context, int kind,
                                                   const int32_t *operations, size_t count,
                                                   call_listener *listen, void *argument);
int rocprofiler_configure_callback_dispatch_counting_service(uint64_t context, void *choose,
                                                             void *choose_argument, void *record,
                                                             void *record_argument);
int roctxRangePushA(const char *name);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *name);
void roctxRangeStop(uint64_t id);

/* ---- sdk.c ---- */

void sdk_lock_configuration(void);
void sdk_write(const char *table, const char *header, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As a release would that had other names for the two functions above. */
void sdk_configure_unseen(uint64_t context, bool counts);

/* It takes 1 ms, and SQ_WAVES counts `waves`. */
void gpu_launch(const char *kernel, long waves);
void gpu_allocate(uint64_t address, uint64_t bytes);
void gpu_free(uint64_t address);

/* ---- tool.c: around main ---- */

void tool_start(void);
void tool_finish(void);

#endif
