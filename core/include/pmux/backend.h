/*
 * The backend ABI. A backend is a shared object that exports pmux_backend_entry and does not link
 * to the core. It never exits, aborts or prints. The rules at the top of pmux/data.h apply.
 *
 * [main thread] calls are never concurrent with each other. Calls on one set are never concurrent
 * either, but different sets are used from different threads at once. A backend may start threads
 * of its own, with all signals blocked.
 */
#ifndef PMUX_BACKEND_H
#define PMUX_BACKEND_H

#include <pmux/data.h>

#ifdef __cplusplus
extern "C" {
#endif

enum pmux_target_kind {
    PMUX_TARGET_NONE,    /* nothing will be counted: names and plans only, for any hardware */
    PMUX_TARGET_COMMAND, /* a child that has not called exec yet, with all that it starts */
    PMUX_TARGET_PROCESS, /* a running process, with its threads and all that they start */
    PMUX_TARGET_THREAD,  /* one thread alone; pid 0 is the thread that uses the set */
    PMUX_TARGET_CPU,     /* everything on one CPU */
    PMUX_TARGET_CGROUP   /* a cgroup's tasks on one CPU */
};

enum pmux_target_flags {
    PMUX_TARGET_ON_CPU = 1,  /* `cpu` is set: count only what happens there */
    PMUX_TARGET_AT_EXEC = 2, /* `start` is called before exec: begin at the exec itself */
    PMUX_TARGET_FIRST = 4    /* a wish: keep the counters, and take no turns with other sets */
};

/* A command is left unreaped until its sets have been read for the last time. */
struct pmux_target {
    uint32_t size;
    uint32_t kind;  /* enum pmux_target_kind */
    uint32_t flags; /* enum pmux_target_flags */
    int32_t pid;
    int32_t cpu;
    const char *cgroup; /* the cgroup's folder */
};

enum pmux_smt { PMUX_SMT_UNKNOWN, PMUX_SMT_OFF, PMUX_SMT_ON };

struct pmux_open_request {
    uint32_t size;
    uint32_t target_kind; /* what sets will be created for */
    uint32_t smt;         /* --smt, an enum pmux_smt */
    /* --cpu and --gpu: take the hardware for this model. With PMUX_TARGET_NONE it need not be
     * present. A backend that models such hardware, but not this vendor's, returns -ENODEV. */
    const char *cpu;
    const char *gpu;
};

/* Counters of one device that are to run together. */
struct pmux_group {
    uint32_t size;
    uint32_t counter_count;
    const struct pmux_device *device;           /* as `device` returned it */
    const struct pmux_counter *const *counters; /* as `describe` returned them */
};

typedef int pmux_counter_visitor(void *context, const struct pmux_counter *counter);
typedef int pmux_constant_visitor(void *context, const char *name, double value);

/* An accelerator's backend is used beside the default backends, not in their place, and brings the
 * tree `elapsed` and the counters that pmux derives from dispatches. */
enum pmux_role {
    PMUX_ROLE_UNDECLARED, /* an accelerator's if it has the trace extension, else the host's */
    PMUX_ROLE_HOST,
    PMUX_ROLE_ACCELERATOR
};

/* A backend that only traces or samples may leave out the five calls on sets, and one without
 * counters also `device`, `list` and `describe`. It is used beside the default backends too. */
struct pmux_backend {
    uint32_t size;
    uint32_t abi_major; /* PMUX_ABI_MAJOR */
    const char *name;
    const char *description;

    /* [main thread] Makes an instance, or says why the backend cannot work here. Several
     * instances can be open at once. `host` outlives the instance. */
    int (*open)(const struct pmux_host *host, const struct pmux_open_request *request, void **self,
                struct pmux_error *error);
    /* [main thread] Called after every set is destroyed. */
    void (*close)(void *self);

    /* [main thread] NULL past the last device. The instance owns the result. */
    const struct pmux_device *(*device)(void *self, size_t index);
    /* [main thread] Visits the counters that have a name. Each is borrowed by the visitor. */
    int (*list)(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                void *context);
    /* [main thread] The instance owns *counter. -ENOENT, which needs no message: the name means
     * nothing to this device. A counter that is known but cannot work here is a success, with
     * `unavailable` set. In a name, case is ignored, and '-', '_' and ' ' are the same. */
    int (*describe)(void *self, const struct pmux_device *device, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error);

    /* [any thread, one call at a time] Makes a stopped set. Where only some of the counters can
     * be opened, succeed, and let the others read as unavailable. */
    int (*create)(void *self, const struct pmux_group *group, const struct pmux_target *target,
                  void **set, struct pmux_error *error);
    /* [the set's thread] A stopped set keeps its counts, and can be read or started again. */
    int (*start)(void *set, struct pmux_error *error);
    /* [the set's thread] Fills every member but `series` of one reading for each instance of each
     * counter, in order, with the totals since `create`. It writes nothing past the stride. A
     * reason lives as long as the instance.
     * For PMUX_TARGET_THREAD this is a hot path: take no lock and allocate nothing. */
    int (*read)(void *set, struct pmux_reading *readings, size_t stride, struct pmux_error *error);
    int (*stop)(void *set, struct pmux_error *error);
    /* [any thread] Also called in a forked child, where it must not disturb the parent's set. */
    void (*destroy)(void *set);

    /* [any thread] Optional. The static table of the extension `id`, or NULL. */
    const void *(*extension)(const char *id);

    uint32_t role; /* enum pmux_role */
    uint32_t reserved;
};

/* The one exported symbol. It returns a static table, and does no other work. */
PMUX_EXPORT const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host);

/* ---- Extensions ---- */

/* Without it, all the counters of a device fit together. */
#define PMUX_EXTENSION_FIT "pmux.fit/1"
struct pmux_fit_extension {
    uint32_t size;
    /* [main thread] 1 if the group, in any order and with any helper that the backend adds, can
     * count at one time; else 0. The planner calls this many thousands of times. */
    int (*fits)(void *self, const struct pmux_group *group);
};

#define PMUX_EXTENSION_CONSTANTS "pmux.constants/1"
struct pmux_constants_extension {
    uint32_t size;
    /* [main thread] Visits the device's constants for formulas, such as a number of cores. */
    int (*constants)(void *self, const struct pmux_device *device, pmux_constant_visitor *visit,
                     void *context);
};

/* Changes how the command is started. The strings are copied. [main thread] */
struct pmux_launch {
    uint32_t size;
    void *context;
    const char *(*get_variable)(const struct pmux_launch *launch, const char *name);
    int (*set_variable)(const struct pmux_launch *launch, const char *name, const char *value);
    /* Puts these words, ended by NULL, in front of the command. */
    int (*wrap)(const struct pmux_launch *launch, const char *const *words);
};

enum pmux_record_flags {
    PMUX_RECORD_STACKS = 1,
    /* Where it can be done, one event of a group fires, and all are read. A counter can then be in
     * several groups. */
    PMUX_RECORD_GROUPS = 2
};

/* Plans the counters of devices that the backend has put off finding. */
struct pmux_late_plan {
    uint32_t size;
    void *context;
    /* [any thread, once] Calls `discover`, and declares the devices with their constants. Returns
     * the number of *groups, which count as the request's own and live as long. The [main thread]
     * calls that it needs are made on the caller's thread. */
    int (*make)(const struct pmux_late_plan *plan, const struct pmux_group *const **groups,
                struct pmux_error *error);
};

struct pmux_record_request {
    uint32_t size;
    uint32_t flags; /* enum pmux_record_flags */
    uint32_t run;   /* for pmux_record.run */
    uint32_t pass;
    uint32_t pass_count;
    uint32_t group_count;
    /* This pass's counters of PMUX_SCOPE_DISPATCH, or the events to sample. The backend declares
     * their series itself. */
    const struct pmux_group *const *groups;
    const struct pmux_sink *sink;           /* lives until `end` returns */
    const struct pmux_launch *launch;       /* NULL if pmux does not start the target */
    const struct pmux_late_plan *late_plan; /* for a trace whose devices are not in the plan yet */
};

/* Three extensions push timed records, with the same calls, made once for each run of the command.
 * TRACE (dispatches, copies, spans) is used whenever the backend is; SAMPLE for --by function;
 * WAIT, which is given no groups, for --by wait. */
#define PMUX_EXTENSION_TRACE "pmux.trace/1"
#define PMUX_EXTENSION_SAMPLE "pmux.sample/1"
#define PMUX_EXTENSION_WAIT "pmux.wait/1"
struct pmux_record_extension {
    uint32_t size;
    /* [main thread] Before the command is forked. -EINVAL, for the user's mistake, and -ENOMEM
     * end the run; after any other failure it goes on without this recording. */
    int (*begin)(void *self, const struct pmux_record_request *request, void **recording,
                 struct pmux_error *error);
    /* [main thread] Optional. Once the target exists. A CPU or cgroup target names no CPU here,
     * and means those of the option "cpus", or all. */
    int (*attach)(void *recording, const struct pmux_target *target, struct pmux_error *error);
    /* [main thread] After the target has ended, or failed to start. Pushes what is left, and
     * frees `recording` whatever the result. */
    int (*end)(void *recording, struct pmux_error *error);
};

/* For a backend that traces, and whose devices are slow to find: it may open without them. pmux
 * calls `discover` at once where it needs them before the command starts, and otherwise leaves that
 * to the trace's `late_plan`. */
#define PMUX_EXTENSION_DISCOVER "pmux.discover/1"
struct pmux_discover_extension {
    uint32_t size;
    /* [main thread] At most once. `device` then gives them all. */
    int (*discover)(void *self, struct pmux_error *error);
};

struct pmux_finding {
    uint32_t size;
    uint32_t level;      /* INFO: works. WARNING: works in part. ERROR: stops counting. */
    const char *subject; /* one word or a few: "paranoid", "seccomp" */
    const char *text;
    const char *fix; /* the smallest change that mends it */
};

typedef int pmux_finding_visitor(void *context, const struct pmux_finding *finding);

#define PMUX_EXTENSION_DIAGNOSE "pmux.diagnose/1"
struct pmux_diagnose_extension {
    uint32_t size;
    /* [main thread] For `pmux doctor`. It needs no instance, since `open` may be what fails. */
    int (*diagnose)(const struct pmux_host *host, pmux_finding_visitor *visit, void *context);
};

#ifdef __cplusplus
}
#endif

#endif
