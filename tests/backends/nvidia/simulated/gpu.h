/* A simulated H100, or the $SIMULATED_CHIP of $SIMULATED_CAPABILITY: the driver, and the calls of
 * CUPTI that need a GPU. Naming and scheduling metrics is left to the real CUPTI. A breach of a
 * documented rule is an error, as it is there. What costs time on real hardware is logged to the
 * file `costs`, so that tests can count it. */
#ifndef TESTS_NVIDIA_SIMULATED_GPU_H
#define TESTS_NVIDIA_SIMULATED_GPU_H

#include <cupti.h>
#include <stdbool.h>

enum work_kind { WORK_SAXPY, WORK_FMA, WORK_CHASE, WORK_COPY, WORK_NCCL, WORK_KIND_COUNT };

struct work_model {
    const char *symbol;
    uint64_t ns;
    double read_bytes, instructions;
    double dram_percent, issue_percent;
};

extern const struct work_model work_models[WORK_KIND_COUNT];

/* What the GPU did. Programs append these to the file `timeline`, for the sampler to read. */
struct work {
    uint64_t begin_ns, end_ns, kind;
};

/* Runs a kernel or a copy, and waits for it. */
void simulated_run(enum work_kind kind);

/* Launches a kernel that never ends. */
void simulated_hang(void);

void simulated_synchronize(void);
CUdeviceptr simulated_allocate(size_t bytes);
void simulated_free(CUdeviceptr address);

bool simulated_flag(const char *flag);

/* Between the files of the simulation. */
void tracing_announce_context(void);
void simulated_log(const char *cost);
void tracing_call(CUpti_CallbackId id, CUpti_ApiCallbackSite site, const char *symbol,
                  const void *parameters);
void tracing_record(struct work work); /* with an end of 0, it has not finished */
void counters_see(enum work_kind kind);

#endif
