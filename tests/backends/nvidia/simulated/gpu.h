/* A simulated H100: the driver, and the calls of CUPTI that need a GPU. Naming and scheduling
 * metrics is left to the real CUPTI. A breach of a documented rule is an error, as it is there. */
#ifndef TESTS_NVIDIA_SIMULATED_GPU_H
#define TESTS_NVIDIA_SIMULATED_GPU_H

#include <cupti.h>
#include <stdbool.h>

enum work_kind { WORK_SAXPY, WORK_FMA, WORK_CHASE, WORK_COPY, WORK_KIND_COUNT };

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

bool simulated_flag(const char *flag);

/* Between the files of the simulation. */
void tracing_announce_context(void);
void tracing_call(enum work_kind kind, CUpti_ApiCallbackSite site);
void tracing_record(struct work work);
void counters_see(enum work_kind kind);

#endif
