/* One thread's counter sets and its tree of regions, from its first region until it ends. Only that
 * thread touches them. A node is a path of regions, a lane is one group of counters with its sets,
 * and a snapshot is the readings of all lanes at an edge: the begin or end of a call. */
#ifndef CORE_REGIONS_LIBRARY_THREAD_H
#define CORE_REGIONS_LIBRARY_THREAD_H

#include "core/regions/library/process.h"

#include <sys/queue.h>

enum { REGION_NAME_LIMIT = 4096, DEPTH_LIMIT = 128, PATH_LIMIT = 1 << 16 };

struct snapshot {
    uint64_t ticks;
    struct pmux_reading readings[];
};

/* A path. It cannot be open twice on a thread, so it holds the start of its own call. */
struct node {
    const char *name;    /* its handle */
    const char *literal; /* the same name, at an address where it cannot change */
    struct node *parent;
    struct node *recent; /* the child that was begun last */
    struct tally_block *tally;
    struct snapshot *start;
    const char *path;
    unsigned depth;
    store_ref name_ref;
    uint64_t begin_ns; /* for its span */
};

typedef int lane_reader(void *set, struct pmux_reading *readings, size_t stride,
                        struct pmux_error *error);

#define LANE_LOST "the program closed the counter's descriptor, or switched it off"

/* One group of the plan. `read` is the backend's own, unless it has no set or several. */
struct lane {
    lane_reader *read;
    void *argument;
    size_t first; /* of its readings */
    const struct plan_group *group;
    ARRAY_OF(void *) sets; /* the backend's: one, or one for each socket */
    struct pmux_reading *addend;
    const char *failure;
    uint32_t target_flags;
    bool is_lost; /* the program has closed its descriptors */
};

struct known_reason {
    const char *text;
    store_ref ref;
};

struct thread {
    struct node *current;
    const bool *is_of_this_process; /* in memory that a fork wipes */
    bool is_plain;                  /* no pauses, refused, wants_spans or has_special */
    int later_lanes;                /* how many follow the first, whose call is kept at hand */
    lane_reader *read_first;
    void *first_argument;
    int *errno_address;
    struct lane *lanes, *lanes_end;
    size_t count; /* of readings */
    struct snapshot *now;

    unsigned pauses;
    size_t refused; /* open begins that got no node */
    bool wants_spans;
    bool has_lost_lanes;
    bool has_special; /* a gauge, a peak or a float */

    struct snapshot *paused_at;
    struct known_reason *reasons; /* for each reading */
    struct span_block *spans;
    struct node root, *scratch;
    struct map names; /* its own index of handles, so that it needs no lock */
    ARRAY_OF(const char *) handles;
    struct map children; /* by parent and handle */
    ARRAY_OF(struct node *) nodes;
    uint64_t first_groups; /* a mask of numbers; see precedence.h */
    uint32_t pid, tid;
    bool reads_machine, is_shared;
    struct arena memory;
    struct pmux_error error;
    LIST_ENTRY(thread) link;
};

/* ---- thread.c: these need the lock ---- */

int thread_open(struct thread **out, struct pmux_error *error);
void thread_close(struct thread *thread);

/* In a forked child, which has none of its parent's threads or regions. */
void threads_forget(void);
bool threads_are_inherited(void); /* and have yet to be forgotten */
bool threads_have_counted(void);

int thread_add_node(struct thread *thread, const char *name, struct node **out,
                    struct pmux_error *error);

/* A node that is in no tree and no report. */
struct node *thread_scratch_node(struct thread *thread);

/* ---- thread.c: these do not ---- */

/* The child of the current node, or NULL if the thread has not had it yet. */
struct node *thread_find_by_handle(const struct thread *thread, const char *handle);
struct node *thread_find_by_name(const struct thread *thread, const char *name);

/* ---- lanes.c ---- */

/* Creates and starts the sets of the process's first so many groups, and sets thread->count. A set
 * that fails reads as unavailable. False if memory ran out. */
bool lanes_open(struct thread *thread, size_t group_count);
void lanes_close(struct thread *thread);

/* Gives each lost lane new sets. The thread is paused, and its open calls go without those counts.
 */
void lanes_renew(struct thread *thread);

void lane_mark_unavailable(const struct lane *lane, const char *reason,
                           struct pmux_reading *readings);

#endif
