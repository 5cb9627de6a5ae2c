/* Joins the dispatches of several passes. The nth dispatch of a kernel with some grid on some
 * device is taken to be the same work in every pass. Its first dispatch is the lead, which is
 * reported with the counts of all of them. The caller keeps the dispatches, and the join their
 * links, under the same indexes. A zeroed join is empty. */
#ifndef LIB_GPU_RECORDS_JOIN_H
#define LIB_GPU_RECORDS_JOIN_H

#include "lib/support/map.h"

#include <pmux/data.h>

enum { JOIN_PASS_LIMIT = 256, JOIN_UNMATCHED = -1 };

struct join_key {
    uint64_t device, grid;
    const char *kernel; /* compared by address, and borrowed for as long as the join lives */
};

struct join_link {
    int lead;      /* its own index, that of an earlier pass's dispatch, or JOIN_UNMATCHED */
    uint32_t next; /* from 1: the same work in another pass. The chain starts at the lead. */
    uint32_t pass;
    uint32_t kernel; /* in the join's table */
};

struct join {
    /* Whether a kernel that the first pass lacks has leads of its own, or is left out. */
    bool takes_late_kernels;
    bool is_uneven; /* after join_finish: some lead is partial */
    ARRAY_OF(struct join_link) links;

    struct map name_keys, kernel_keys, launch_keys;
    ARRAY_OF(uint32_t) first_passes;       /* beside `name_keys` */
    ARRAY_OF(struct join_kernel) kernels;  /* beside `kernel_keys` */
    ARRAY_OF(struct join_launch) launches; /* beside `launch_keys` */
};

/* Pass by pass, and in the order of launch. Returns the dispatch's index, or a negative errno. */
int join_add(struct join *join, struct join_key key, uint32_t pass);

/* After the last dispatch. Warns of each pass that does not match the others. */
int join_finish(struct join *join, const struct pmux_sink *sink);

/* A ratio must take both sides from the same dispatches. So where the passes are uneven, this takes
 * the counts from a lead that some pass lacks, and lets the others stand for its time. */
void join_even_out(const struct join *join, uint32_t lead, uint64_t duration_ns,
                   struct pmux_reading *readings, size_t count);

void join_free(struct join *join);

#endif
