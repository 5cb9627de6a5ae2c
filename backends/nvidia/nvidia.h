/* The backend's instance, which its files share. */
#ifndef BACKENDS_NVIDIA_NVIDIA_H
#define BACKENDS_NVIDIA_NVIDIA_H

#include "backends/nvidia/dispatch_log.h"
#include "backends/nvidia/driver.h"
#include "backends/nvidia/vendor.h"
#include "lib/channel/devices.h"
#include "lib/channel/inject.h"

enum counting { COUNTING_SAMPLED, COUNTING_EXACT, COUNTING_OFF };

/* What CUPTI has said about one model, which is slow to ask. */
struct chip {
    const char *name;
    CUpti_Profiler_Host_Object *hosts[2]; /* by CUpti_ProfilerType, for looking names up */
    struct map asked;                     /* lists of metrics */
    ARRAY_OF(bool) can_sample;            /* beside `asked` */
};

struct gpu {
    struct pmux_device device; /* first, so that the core's pointer leads here */
    struct gpu_identity identity;
    size_t ordinal;
    struct chip *chip;       /* NULL if CUPTI does not know it */
    uint8_t *availability;   /* for sampling */
    const char *unavailable; /* why it has no counters */
};

struct nvidia {
    const struct pmux_host *host;
    enum counting counting;
    uint64_t interval_ns;
    bool has_looked; /* for GPUs */
    char library[PATH_MAX];
    ARRAY_OF(struct gpu *) gpus;
    ARRAY_OF(struct chip *) chips;
    struct device_table devices; /* `gpus`, then any that only the command can see */
    struct dispatch_log dispatches;
    struct arena memory;
};

/* ---- counters.c ---- */

int counters_list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                  void *context);
int counters_describe(void *self, const struct pmux_device *device, const char *name,
                      const struct pmux_counter **counter, struct pmux_error *error);
int counters_fit(void *self, const struct pmux_group *group);
void chip_free(struct chip *chip);

extern const struct pmux_record_extension trace_extension;
extern const struct pmux_diagnose_extension diagnose_extension;

#endif
