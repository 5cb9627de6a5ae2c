/* AMD GPUs: identity and sensors from sysfs, dispatches and counters through rocprofv3. */
#ifndef BACKENDS_AMDGPU_AMDGPU_H
#define BACKENDS_AMDGPU_AMDGPU_H

#include "lib/amd_capture/capture.h"
#include "lib/support/shared_memory.h"
#include "lib/support/window.h"

#include <limits.h>
#include <pmux/backend.h>

enum { BLOCK_LIMIT = 256 };

struct counter {
    struct pmux_counter public; /* first, so that a group's counters lead back here */
    const char *tool_name;      /* what rocprofv3 is asked for; NULL for a sensor or property */
    const char *sensors[2];     /* the files that may give it */
    const char *expression;     /* defines `tool_name`, where rocprofv3 does not know it */
    const char *stage; /* GPUPerfAPI counts one shader stage, or one kind of timer, at a time */
    int block;         /* an index into the GPU's blocks */
    int identity;      /* equal for all that one hardware event gives */
    unsigned slots;    /* of its block */
};

struct gpu {
    struct pmux_device device; /* first, so that a device leads back here */
    uint64_t node;
    const char *folder; /* in sysfs; NULL for a GPU that is only modelled */
    ARRAY_OF(struct constant) constants;
    ARRAY_OF(struct counter *) counters; /* beside `counter_names` */
    struct map counter_names, identities, blocks;
    unsigned limits[BLOCK_LIMIT];
    bool left_out; /* by --device */
};

/* rocprofv3. One that does not answer is taken to have every counter. */
struct tool {
    const char *path;
    bool answers, has_listed;
    bool lacks_counting, lacks_extra_counters;
    bool traces_host, traces_allocations;
    struct map counters; /* "ARCHITECTURE NAME" */
};

/* The capture window of the current run. Times and numbers are those of its first pass. */
struct run_window {
    struct window asked;
    bool is_gated;             /* rocprofv3 records only around it */
    struct shared_memory gate; /* of the current pass */
    uint64_t opens_ns, closes_ns, opened_ns;
    uint64_t first_dispatch, last_dispatch;
    uint32_t first_process;
};

struct amdgpu {
    const struct pmux_host *host;
    struct arena arena;
    ARRAY_OF(struct gpu *) gpus;
    bool live;
    struct tool tool;
    const char *no_dispatches; /* why rocprofv3 cannot be used */
    struct run_window window;
    struct capture capture; /* the passes of the current run */
};

static inline struct gpu *gpu_of(const struct pmux_device *device)
{
    return (struct gpu *)device;
}

/* topology.c */
int topology_read(struct amdgpu *self, struct pmux_error *error);
struct gpu *gpu_add(struct amdgpu *self, const char *architecture);
double gpu_constant(const struct gpu *gpu, const char *name); /* 0 if not known */
enum power_state gpu_power_state(const struct amdgpu *self, const struct gpu *gpu);
void amdgpu_free(struct amdgpu *self);

/* counters.c */
int counters_list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                  void *context);
int counters_describe(void *self, const struct pmux_device *device, const char *name,
                      const struct pmux_counter **counter, struct pmux_error *error);
int counters_fit(void *self, const struct pmux_group *group);

/* sensors.c */
const char *sensor_name(size_t index); /* NULL past the last */
bool sensor_describe(struct amdgpu *self, const struct gpu *gpu, const char *name,
                     struct counter *counter);
int sensors_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                   void **set, struct pmux_error *error);
int sensors_start(void *set, struct pmux_error *error);
int sensors_read(void *set, struct pmux_reading *readings, size_t stride, struct pmux_error *error);
int sensors_stop(void *set, struct pmux_error *error);
void sensors_destroy(void *set);

/* collect.c */
#define POWER_FIX "sudo amd-smi set -g all -l stable_std"
extern const struct pmux_record_extension trace_extension;

/* own_time.c: before and after the pass that gives the times, whose files are in `folder` */
int own_time_prepare(const struct amdgpu *self, const struct pmux_launch *launch,
                     const char *folder, struct pmux_error *error);
int own_time_push(const struct amdgpu *self, const char *folder, struct pmux_error *error);

/* window.c: in each pass, in this order. The last gives false if the pass's files must not be used.
 */
int window_prepare(struct amdgpu *self, const struct pmux_record_request *request, bool counts,
                   struct pmux_error *error);
void window_attach(struct amdgpu *self);
bool window_settle(struct amdgpu *self, uint32_t pass, bool has_dispatches);
/* After the files of the first pass. */
void window_choose_dispatches(struct amdgpu *self);

/* tool.c */
#define TOOL_MISSING "rocprofv3 is not on PATH, in $ROCM_PATH/bin or in /opt/rocm/bin"
#define TOOL_FIX "install rocprofiler-sdk from ROCm 6.3 or later"
bool find_tool(char path[PATH_MAX]);
int tool_ask_options(struct tool *tool); /* 0 or -ENOMEM */
/* Has it load a helper library into the command. -ENOENT if that cannot be. */
int tool_preload(const struct pmux_host *host, const struct pmux_launch *launch,
                 const char *helper);
/* Why the tool cannot count this hardware counter, or NULL. A failure shows in arena.failed. */
const char *tool_lacks(struct amdgpu *self, const struct gpu *gpu, const char *counter);

/* diagnose.c */
extern const struct pmux_diagnose_extension diagnose_extension;

#endif
