/* What the host's threads did in one run: their ranges, what they launched, and the calls in which
 * they waited. Records come in any order, so it is kept until its part ends. The activity owns one
 * for each run; zeroed, it is empty. A function that returns bool gives false if memory ran out. */
#ifndef CORE_ANALYSIS_HOST_LOG_H
#define CORE_ANALYSIS_HOST_LOG_H

#include "core/analysis/periods.h"
#include "lib/support/map.h"

#include <pmux/data.h>

enum { RANGE_DEPTH_LIMIT = 1024 };

struct range {
    struct period time;
    uint32_t name;   /* the number of its operator */
    uint32_t parent; /* the range around it, from 1 */
};

struct host_thread {
    ARRAY_OF(struct range) ranges;
    struct periods synchronizing;
    uint32_t pid;
};

/* A dispatch or a copy. */
struct launched {
    struct period time;
    uint64_t launch_ns, id;
    uint32_t thread;
    uint32_t kernel, region; /* their subjects, from 1; 0 for one that is not reported */
    bool is_reported_copy;
};

struct host_log {
    struct map thread_keys;
    ARRAY_OF(struct host_thread) threads;
    ARRAY_OF(struct launched) launches;
    struct periods allocating;
    bool has_launch_times, has_ranges;
    bool is_too_deep;
};

bool host_log_add_range(struct host_log *log, const struct pmux_record *span, uint32_t name);
bool host_log_add_call(struct host_log *log, const struct pmux_record *call);

/* The caller fills in the subjects. NULL if memory ran out. */
struct launched *host_log_add_launch(struct host_log *log, const struct pmux_record *record);

/* Nests the ranges, and puts the launches in the order in which they began to run. */
void host_log_settle(struct host_log *log);

/* The first thread of its process, or itself if that is not in the log. */
const struct host_thread *main_thread_of(const struct host_log *log,
                                         const struct host_thread *thread);

/* The innermost range at this time, or NULL. Lowers *until_ns to when that may change. */
const struct range *range_at(const struct host_thread *thread, uint64_t time_ns,
                             uint64_t *until_ns);

static inline const struct range *range_parent(const struct host_thread *thread,
                                               const struct range *range)
{
    return range->parent ? &thread->ranges.items[range->parent - 1] : NULL;
}

void host_log_free(struct host_log *log);

#endif
