/*
 * Raw counts: what backends and importers produce, and the host services that both use.
 *
 * Rules for every pmux header:
 *  - A struct with a `size` member grows only at its end. Set `size` to the sizeof you were built
 *    with and zero what you do not use: zero means absent.
 *  - Structs without `size` travel in arrays with a stride, and grow in the same way. Step through
 *    them with PMUX_AT, and take a member that lies past the stride as absent.
 *  - A member called `reserved` is 0. It is there so that no struct ends in padding.
 *  - A call returns 0, or a negative errno after writing a message to its `struct pmux_error`.
 *  - Arguments are borrowed for the length of the call, unless the declaration says otherwise.
 *  - Text is UTF-8. Timestamps are nanoseconds of CLOCK_MONOTONIC, or of a capture's one clock.
 */
#ifndef PMUX_DATA_H
#define PMUX_DATA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMUX_ABI_MAJOR 1
#define PMUX_EXPORT __attribute__((visibility("default")))

/* Address of element `index` in an array whose elements are `stride` bytes apart. */
#define PMUX_AT(type, base, stride, index)                                                         \
    ((type *)(void *)((char *)(base) + (size_t)(index) * (size_t)(stride)))

/* Whether the other side's struct is long enough to hold `member`. */
#define PMUX_HAS(pointer, type, member)                                                            \
    ((pointer)->size >= offsetof(type, member) + sizeof((pointer)->member))

/* It never grows. */
struct pmux_error {
    char message[1024];
};

/* Zero is "no value", so that a reading nobody filled in is never taken for a count of 0. */
enum pmux_status { PMUX_UNAVAILABLE, PMUX_MEASURED, PMUX_ESTIMATED, PMUX_SUSPECT };

enum pmux_level { PMUX_LEVEL_DEBUG, PMUX_LEVEL_INFO, PMUX_LEVEL_WARNING, PMUX_LEVEL_ERROR };

/* ---- Devices and counters ---- */

enum pmux_device_kind {
    PMUX_DEVICE_OTHER, /* the operating system (named ""), an uncore PMU, debug registers */
    PMUX_DEVICE_CPU,   /* one type of core; `match: {cpu: ...}` tests its id */
    PMUX_DEVICE_GPU    /* any accelerator; `match: {gpu: ...}` tests its id */
};

/* What happens to counters that do not fit together. With neither of the first two flags, the
 * groups after the first are counted only under --no-multiplex. */
enum pmux_device_flags {
    PMUX_DEVICE_MULTIPLEXES = 1, /* several sets can be started at once, and share the time */
    PMUX_DEVICE_RERUNS = 2,      /* the command is always run again for each group */
    PMUX_DEVICE_TIMING_PASS = 4  /* pass 0 is kept free of this device's dispatch counters */
};

struct pmux_device {
    uint32_t size;
    uint32_t kind;           /* enum pmux_device_kind */
    uint32_t flags;          /* enum pmux_device_flags */
    const char *name;        /* unique in a run: "cpu_atom", "gpu0" */
    const char *id;          /* the model, as --cpu or --gpu spell it */
    const char *description; /* the marketing name */
    const char *cpus;        /* CPUs to open it on, as "0-7,16"; absent: all that are online */
};

enum pmux_type { PMUX_TYPE_U64, PMUX_TYPE_F64 };

/* How values combine over time. Over CPUs and threads, they are summed. */
enum pmux_kind {
    PMUX_KIND_CUMULATIVE, /* added */
    PMUX_KIND_GAUGE,      /* averaged */
    PMUX_KIND_PEAK        /* the largest is kept */
};

enum pmux_scope {
    PMUX_SCOPE_THREAD,  /* follows the target */
    PMUX_SCOPE_CORE,    /* follows the target, but sees its whole core; siblings are summed */
    PMUX_SCOPE_SOCKET,  /* opened on each of the device's `cpus`, whatever the target */
    PMUX_SCOPE_DEVICE,  /* opened once, whatever the target */
    PMUX_SCOPE_DISPATCH /* arrives with dispatch records, never through a set */
};

enum pmux_counter_flags {
    PMUX_COUNTER_SUMMED = 1,  /* one value, already summed over `instances` (0: unknown number) */
    PMUX_COUNTER_DERIVED = 2, /* computed by a vendor's tool; stands in for a metric of its name */
    PMUX_COUNTER_SCALED = 4,  /* already scaled for multiplexing; the times give only coverage */
    PMUX_COUNTER_SAMPLED = 8  /* where its times differ, the cause is sampling, not multiplexing */
};

struct pmux_counter {
    uint32_t size;
    uint32_t type;      /* enum pmux_type */
    uint32_t kind;      /* enum pmux_kind */
    uint32_t scope;     /* enum pmux_scope */
    uint32_t flags;     /* enum pmux_counter_flags */
    uint32_t instances; /* the product of `shape`; absent: 1 */
    double scale;       /* value * scale is in `unit`; absent: 1 */
    const char *name;
    const char *description;
    const char *unit;
    const char *shape; /* "xcc=8,channel=16", the last varying fastest */
    /* Canonical: two names of one device count the same thing exactly if `encoding` and
     * `modifiers` are equal. `pmux plan` prints it, and captures are matched to formulas by it. */
    const char *encoding;
    const char *modifiers;   /* privilege levels that the name asks for: "u", "k" */
    const char *unavailable; /* why it cannot be counted here, with the fix */
};

/* One unscaled value. With running_ns < enabled_ns the core scales it by their ratio and marks it
 * as estimated, so enabled_ns must leave out time in which there was nothing to count (another
 * type of core, another CPU). Both 0: not multiplexed. */
struct pmux_reading {
    union {
        uint64_t u64;
        double f64;
    } value;
    uint64_t enabled_ns;
    uint64_t running_ns;
    uint32_t status;    /* enum pmux_status */
    uint32_t series;    /* in rows and records: the id from pmux_sink.series; unused by sets */
    const char *reason; /* for any status but PMUX_MEASURED */
};

/* ---- The counts table ---- */

/* A column: one instance of one counter, as counted in one group. */
struct pmux_series {
    uint32_t size;
    uint32_t instance;
    uint32_t group; /* counted over exactly the same time as others with this number; 0: alone */
    uint32_t pass;  /* which run of the command counted it */
    const char *device;
    const struct pmux_counter *counter;
    const char *serves; /* metrics known to take their inputs from this group, comma-separated */
};

enum pmux_row_flags {
    PMUX_ROW_INTERVAL = 1, /* `time_ns` is set */
    PMUX_ROW_CPU = 2,
    PMUX_ROW_CORE = 4,
    PMUX_ROW_SOCKET = 8,
    PMUX_ROW_THREAD = 16 /* `pid` and `tid` are set */
};

/* What was counted in one place over one span of time. Rows without a region never overlap, and
 * add up to the total. A region's row includes its nested regions, and has the series `calls` and
 * `total_ns` of device "". One without readings estimates for how long any of the region's threads
 * was inside it. The rows of one interval arrive together, and intervals in order. */
struct pmux_row {
    uint32_t size;
    uint32_t flags; /* enum pmux_row_flags */
    uint32_t run;   /* the repeat, from 0 */
    uint32_t cpu;
    uint32_t core; /* unique within its socket */
    uint32_t socket;
    uint32_t pid;
    uint32_t tid;
    uint64_t time_ns;     /* the interval's end, since the run began */
    uint64_t duration_ns; /* elapsed time that the row covers; formulas see it as duration_time */
    const char *region;   /* path, "solve/assemble"; '/' and '\' in a name follow a '\' */
    const struct pmux_reading *readings;
    uint32_t reading_count;
    uint32_t reading_stride;
    /* In a capture of several different commands, the one that was counted. Such rows are reported
     * for each command, and add up to no total. */
    const char *command;
};

/* A sample's first reading is the period of the event that fired. Any others are what the rest of
 * its group has counted since the thread's previous sample.
 *
 * A mapping's `detail` is its file's build id in hexadecimal, and `tid` a thread that has it, where
 * those are known. In a capture, one of PMUX_MODULE_KERNEL has the kernel's _text at `address`.
 *
 * A wait's `name` is its reason: sleep, disk, socket, pipe, lock, accelerator, child or other.
 * `detail` is the file, socket or lock; `id` is the number of waits that it stands for (absent: 1);
 * and `weight` is the run's elapsed time, in nanoseconds, that was lost to it.
 *
 * A dispatch or copy with `launch_ns` was launched by thread `tid` of process `pid`, whose spans at
 * that time are its operators. Whoever sets `launch_ns` also pushes every call that synchronizes or
 * allocates. These kinds can come in any order.
 *
 * A loss with a `detail`, which says why, is of an accelerator's work of unknown extent: its `id`
 * can be 0, and the split of elapsed time is then suspect. */
enum pmux_record_kind {
    PMUX_RECORD_DISPATCH = 1, /* a kernel ran on `device` */
    PMUX_RECORD_COPY,         /* `bytes` moved; `name` is the direction */
    PMUX_RECORD_SPAN,         /* a named range on a host thread */
    PMUX_RECORD_SAMPLE,       /* an event fired at `frames` */
    PMUX_RECORD_MAPPING,      /* file `name`, inode `id`: `bytes` from `offset` are at `address` */
    PMUX_RECORD_FORK,         /* process `pid` begins with the mappings of process `id` */
    PMUX_RECORD_EXEC,         /* process `pid` drops its mappings */
    PMUX_RECORD_LOST,         /* `id` records were dropped; `name` says of what, as a plural */
    PMUX_RECORD_NAME,         /* thread `tid` of process `pid` is called `name` from now on */
    PMUX_RECORD_WAIT,         /* thread `tid` was blocked at `frames` */
    PMUX_RECORD_CALL,         /* thread `tid` was in `name`, a function of an accelerator's API */
    PMUX_RECORD_MEMORY        /* at `begin_ns`, process `pid` had `bytes` allocated on `device` */
};

/* The `name` of a loss that leaves dispatches and copies whole. Any other loss puts them in doubt.
 */
#define PMUX_LOST_SAMPLES "samples"

/* The `module` of a frame in the kernel. */
#define PMUX_MODULE_KERNEL "[kernel]"

/* The `function` or `module` of a frame that has no name. */
#define PMUX_UNKNOWN "[unknown]"

enum pmux_record_marks {
    PMUX_STACK_WHOLE = 1,            /* `frames` reach the thread's entry */
    PMUX_STACK_CUT = 2,              /* they are known not to */
    PMUX_WAIT_IDLE = 4,              /* the thread's one wait, which never ended */
    PMUX_CALL_SYNCHRONIZES = 8,      /* it returns only when the accelerator has caught up */
    PMUX_CALL_ALLOCATES = 16,        /* it allocates, pins or frees memory */
    PMUX_DISPATCH_COMMUNICATES = 32, /* the kernel exchanges data with other accelerators */
    PMUX_SPAN_ANNOTATES = 64, /* it only names what the host did, and makes the run no longer */
    PMUX_SPAN_BOUNDS = 128,   /* the program ran only then; the rest of the run was its tool's */
    PMUX_DISPATCH_DISTURBED = 256, /* timed while counters were sampled, which can lock clocks */
    PMUX_WAIT_INFERRED = 512       /* its stack and reason are those of a like wait that was seen */
};

enum pmux_frame_flags {
    PMUX_FRAME_INLINED = 1 /* its code was inlined into the next frame's */
};

/* pmux names a frame that has no `function` from its address and the process's mappings. */
struct pmux_frame {
    uint64_t address;
    const char *function;
    const char *module;
    const char *source; /* "file.c:12" */
    const char *path;   /* of that file, in full */
    uint32_t flags;     /* enum pmux_frame_flags */
    uint32_t reserved;
};

/* Where a thread was in user mode, for pmux to unwind. */
struct pmux_user_state {
    uint32_t size;
    uint32_t machine; /* as ELF numbers it: EM_X86_64 */
    uint64_t pc;
    uint64_t known;         /* bit N says that registers[N] is set */
    uint64_t registers[32]; /* as DWARF numbers them */
    const void *stack;      /* a copy, from the stack pointer up */
    uint64_t stack_size;
};

struct pmux_record {
    uint32_t size;
    uint32_t kind; /* enum pmux_record_kind */
    uint32_t run;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu;
    uint64_t begin_ns;
    uint64_t end_ns; /* begin_ns 0: only the duration is known; both 0: not even that */
    uint64_t id;     /* a dispatch's number */
    uint64_t queue;
    uint64_t grid;      /* work-items */
    uint64_t workgroup; /* work-items */
    uint64_t bytes;
    uint64_t address; /* a sample's data address */
    uint64_t offset;
    uint64_t weight; /* a sample's cost, such as a load's latency */
    const char *name;
    const char *device;
    const char *region; /* the region that launched it */
    const struct pmux_reading *readings;
    uint32_t reading_count;
    uint32_t reading_stride;
    const struct pmux_frame *frames; /* a sample's or wait's stack, innermost first */
    uint32_t frame_count;
    uint32_t frame_stride;
    const struct pmux_user_state *user; /* unwinding it replaces the user's part of `frames` */
    const char *detail;
    uint32_t flags; /* enum pmux_record_marks */
    uint32_t reserved;
    uint64_t launch_ns; /* when the call began that launched a dispatch or copy */
};

/* Where raw counts go. It copies what it is given. [any thread]
 * After a negative result, stop and return that result: the sink keeps its own message.
 * Give `part` first, then facts, devices and constants, and only then what depends on them. */
struct pmux_sink {
    uint32_t size;
    void *context;
    /* Optional for a lone run. What follows belongs to this rank (or absent) of this host. */
    int (*part)(const struct pmux_sink *sink, const char *rank, const char *host);
    /* A fact about the run. docs/formats.md lists the keys. */
    int (*fact)(const struct pmux_sink *sink, const char *key, const char *value);
    /* Something that the reader of the report should know; `level` is an enum pmux_level. */
    int (*note)(const struct pmux_sink *sink, uint32_t level, const char *text);
    /* A device that is never declared is of kind OTHER. Without an id, --cpu or --gpu gives it. */
    int (*device)(const struct pmux_sink *sink, const struct pmux_device *device);
    /* A constant for formulas; with device "", for every device. */
    int (*constant)(const struct pmux_sink *sink, const char *device, const char *name,
                    double value);
    /* A file of metric YAML that the run used, under the name that includes reach it by. */
    int (*definitions)(const struct pmux_sink *sink, const char *name, const char *text);
    /* Returns the series' id. Device, name, instance, group and pass identify a series, and
     * declaring it again returns the same id. */
    int (*series)(const struct pmux_sink *sink, const struct pmux_series *series);
    int (*row)(const struct pmux_sink *sink, const struct pmux_row *row);
    int (*record)(const struct pmux_sink *sink, const struct pmux_record *record);
};

/* ---- The host ---- */

struct pmux_pair {
    const char *key;
    const char *value;
};

/* An entry of a YAML file's `events`. It lives until the backend is closed. */
struct pmux_event {
    uint32_t size;
    uint32_t attribute_count;
    const struct pmux_pair *attributes; /* struct pmux_pair never grows */
    const char *name;
    const char *description;
    const char *encoding;
    const char *unit;
    double scale;
};

/* A visitor returns 0 to go on. Any other value ends the walk, and is its result. */
typedef int pmux_name_visitor(void *context, const char *name);
typedef int pmux_event_visitor(void *context, const struct pmux_event *event);

/* The core's services. The table lives until the backend or plugin is closed. */
struct pmux_host {
    uint32_t size;
    uint32_t abi_major;
    void *context;
    /* [any thread] INFO and above become notes of the report. DEBUG is shown by --verbose. */
    void (*log)(const struct pmux_host *host, uint32_t level, const char *text);
    /* [any thread] The value of `--option KEY=VALUE`, or NULL. It lives as long as the table. */
    const char *(*option)(const struct pmux_host *host, const char *key);
    /* [any thread] These three reach /sys, /proc and /dev under $PMUX_SYSROOT, where that is set.
     * read_file returns the length of the text, which it ends with a NUL in place of the last
     * newline; -EFBIG means that the buffer holds only the start. open_file returns a read-only
     * descriptor for the caller to close. list_directory visits in natural order. */
    int (*read_file)(const struct pmux_host *host, const char *path, char *buffer, size_t size);
    int (*open_file)(const struct pmux_host *host, const char *path);
    int (*list_directory)(const struct pmux_host *host, const char *path, pmux_name_visitor *visit,
                          void *context);
    /* [main thread] The YAML that matches `device`, of which only kind, name and id are read.
     * find_event takes a name or alias in any spelling, and gives NULL for an unknown one. */
    const struct pmux_event *(*find_event)(const struct pmux_host *host,
                                           const struct pmux_device *device, const char *name);
    int (*list_events)(const struct pmux_host *host, const struct pmux_device *device,
                       pmux_event_visitor *visit, void *context);
    const char *(*attribute)(const struct pmux_host *host, const struct pmux_device *device,
                             const char *key);
    /* [any thread] The folder lib/pmux of this installation, which holds helper libraries. */
    const char *library_directory;
    /* [main thread] Memory that a backend in `pmux stat` shares with itself in the regions of the
     * command, which can write anything to it. In `pmux stat`, call it from `create`: it is zeroed,
     * and lives as long as the set. Regions then get it by the same name and size. NULL elsewhere,
     * and where there is no room: a megabyte is safe. */
    void *(*shared_memory)(const struct pmux_host *host, const char *name, size_t size);
};

#ifdef __cplusplus
}
#endif

#endif
