/* The dispatches of ROCm's profilers on their way to a sink, for the backend and the importers.
 *
 * A run is one process under a profiler. Runs with the same counters form a pass, and passes are
 * joined by GPU, kernel, grid and occurrence. Without `keep` there are no counters and nothing to
 * join, so each dispatch goes straight to the sink. */
#ifndef LIB_AMD_CAPTURE_CAPTURE_H
#define LIB_AMD_CAPTURE_CAPTURE_H

#include "lib/amd_capture/instance.h"
#include "lib/gpu_records/join.h"

#include <regex.h>

enum { AGENT_LIMIT = 1024, COLUMN_LIMIT = 100000, PASS_LIMIT = JOIN_PASS_LIMIT };
enum { PASS_BY_COUNTERS = -1 };

struct constant {
    const char *name;
    double value;
};

/* Most counters of gfx11 and gfx12 read 0 outside one power state. */
enum power_state { POWER_UNKNOWN, POWER_STABLE, POWER_WRONG };

struct agent {
    uint64_t node; /* in the KFD topology */
    const char *name, *id, *description;
    ARRAY_OF(struct constant) constants;
    enum power_state power;
    bool declared, left_out;
    uint64_t first_dispatch, last_dispatch; /* see capture.is_limited */
};

/* What the compiler and the launch fixed. They are reported like counters. */
enum property {
    PROPERTY_GRID,
    PROPERTY_WORKGROUP,
    PROPERTY_LDS,
    PROPERTY_SCRATCH,
    PROPERTY_VGPR,
    PROPERTY_ACCUM_VGPR,
    PROPERTY_SGPR,
    PROPERTY_COUNT
};
extern const struct pmux_counter property_counters[PROPERTY_COUNT];

struct dispatch {
    uint64_t begin_ns, end_ns, launch_ns, id, queue, bytes;
    uint64_t properties[PROPERTY_COUNT];
    uint32_t known; /* a bit for each property */
    uint32_t pid, tid, agent;
    bool copy;
    /* Set by the capture. */
    uint32_t name, run, last_value;
};

/* A counter, or one instance of it, as a profiler names it: SQ_WAVES, TCC_HIT_sum, TCC_HIT[3]. */
struct column {
    const char *name; /* without the index */
    int instance;     /* or -1 */
    uint32_t last_run;
    bool fractional;
};

struct value {
    double number;
    uint32_t column, previous; /* `previous` and `last_value` count from 1; 0 ends the chain */
};

struct run {
    int pass;
    uint64_t signature; /* of its set of columns */
};

struct expectation {
    const struct pmux_counter *counter;
    uint32_t agent, pass, column;
};

/* A call of the current run that started work. */
struct launch_call {
    uint64_t begin_ns;
    uint32_t pid, tid;
};

struct capture {
    const struct pmux_sink *sink;
    bool keep, is_live;
    bool is_limited; /* the join takes only the dispatches whose numbers their agent gives */
    bool was_paused; /* by the program */
    const char *architecture;  /* if set, that of every GPU, whatever the files say */
    bool prejoined;            /* the first pass is itself the product of several runs */
    uint32_t repeat;           /* for pmux_record.run */
    uint64_t clock_ahead_ns;   /* taken off every timestamp */
    const regex_t *kernels;    /* if set, other kernels are left out of the join */
    const struct agent *model; /* if set, what every GPU that nothing else describes is like */
    const char *level;         /* if set, the counter that SQ_ACCUM_PREV_HIRES adds up */

    ARRAY_OF(struct agent) agents;
    ARRAY_OF(struct run) runs;
    ARRAY_OF(struct dispatch) dispatches;
    ARRAY_OF(struct column) columns;
    ARRAY_OF(struct value) values;
    ARRAY_OF(struct expectation) expectations;
    ARRAY_OF(uint32_t) aliased, identified; /* beside `aliases` and `identities` */
    struct map aliases, identities, names, column_names;
    struct map correlations;
    ARRAY_OF(struct launch_call) launch_calls; /* beside `correlations` */
    struct arena arena;
    uint64_t first_ns, last_ns; /* of all dispatches, copies and calls so far, or 0 */
    uint64_t total, reversed;
};

/* Calls that return an int give an index or 0, or else a negative errno. */

/* Finds or adds the GPU of a KFD node. GPUs are named gpu0, gpu1 ... in the order of arrival. */
int capture_agent(struct capture *capture, uint64_t node, const char *id, const char *description,
                  struct pmux_error *error);
int capture_constant(struct capture *capture, int agent, const char *name, double value,
                     struct pmux_error *error);
/* For the current run, `key` stands for this agent. */
int capture_alias(struct capture *capture, uint64_t key, int agent, struct pmux_error *error);
/* The agent that `key` is an alias of, or -1. */
int capture_aliased(const struct capture *capture, uint64_t key);
/* The GPU that a file calls by this number, where the number is no alias. */
int capture_numbered(struct capture *capture, uint64_t number, struct pmux_error *error);

int capture_next_run(struct capture *capture, int pass, struct pmux_error *error);
/* `merge`: the run may hold this dispatch already, from another row or file. */
int capture_add(struct capture *capture, struct dispatch *dispatch, const char *name, bool merge,
                struct pmux_error *error);
/* The two ends are agents, or -1 for the host. */
int capture_copy(struct capture *capture, struct dispatch *copy, int source, int destination,
                 struct pmux_error *error);
int capture_column(struct capture *capture, const char *name, struct pmux_error *error);
/* Values of one column of one dispatch add up. */
int capture_value(struct capture *capture, int dispatch, int column, double number,
                  struct pmux_error *error);
/* `counter` was asked for as `name`, and is reported even if no value comes. */
int capture_expect(struct capture *capture, int agent, uint32_t pass, const char *name,
                   const struct pmux_counter *counter, struct pmux_error *error);

/* Joins and pushes what was kept. */
int capture_finish(struct capture *capture, struct pmux_error *error);
/* Frees the capture and leaves it zeroed. */
void capture_free(struct capture *capture);
/* For importers: begins a capture of this format. */
int capture_open(struct capture *capture, const struct pmux_host *host,
                 const struct pmux_sink *sink, const char *format);
/* For importers: finishes unless `rc` is an error, refuses an empty capture, and frees. */
int capture_close(struct capture *capture, int rc, const char *path, struct pmux_error *error);

static inline void dispatch_set(struct dispatch *dispatch, enum property property, uint64_t value)
{
    dispatch->properties[property] = value;
    dispatch->known |= 1u << property;
}

/* The product of three lengths. False if it is over 2^64. */
bool dispatch_set_size(struct dispatch *dispatch, enum property property, const uint64_t size[3]);

/* The KFD properties that formulas can use, ended by NULL. */
extern const char *const agent_properties[];

bool needs_stable_power(const char *architecture);

/* Between the files of the library. */
/* ROCm's time on the clock of records. */
static inline uint64_t capture_time(const struct capture *capture, uint64_t ns)
{
    return ns > capture->clock_ahead_ns ? ns - capture->clock_ahead_ns : ns;
}

void capture_extend(struct capture *capture, uint64_t begin_ns, uint64_t end_ns);
int capture_declare(struct capture *capture, struct agent *agent);
int capture_push(struct capture *capture, const struct dispatch *dispatch, const char *name,
                 const struct pmux_reading *readings, size_t reading_count);
int capture_join(struct capture *capture, struct pmux_error *error);

#endif
