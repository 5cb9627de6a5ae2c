/* Passes samples on as records, and sums their periods for each CPU and thread. */
#ifndef PERF_SCRIPT_TALLY_H
#define PERF_SCRIPT_TALLY_H

#include "lib/support/cpulist.h"
#include "lib/support/map.h"
#include "plugins/importers/perf_script/line.h"

enum { EVENT_LIMIT = 4096, TOTAL_LIMIT = 1 << 24 };

/* Some CPUs whose samples make a device of their own. */
struct cluster {
    char name[32];
    struct cpulist cpus;
};

struct tally_series {
    uint32_t id;
    const char *name, *device;
    bool is_tracepoint; /* every hit is printed, and what follows the name is no address */
    bool is_exact;
    bool is_off_cpu; /* its samples are waits, and its periods their lengths */
    unsigned fields; /* for the reader: those of its first sample */
};

struct tally_place {
    struct pmux_row row;
    const char *name;        /* of its thread, as last given to the sink */
    ARRAY_OF(uint64_t) sums; /* by index of series */
};

/* Zero it, and fill in the first block. */
struct sample_tally {
    const struct pmux_sink *sink;
    const char *cpu_id; /* or NULL */
    struct cluster clusters[2];
    size_t cluster_count;
    char other_device[32]; /* for the CPUs of no cluster */

    struct arena arena;
    struct map series_keys, place_keys, devices, names;
    ARRAY_OF(struct tally_series) series;
    ARRAY_OF(struct tally_place) places;
    ARRAY_OF(uint32_t) first_tids; /* by name */
    int last_series, last_place;
    size_t total_count;
    uint64_t sample_count, first_ns, last_ns;
    uint64_t previous_ns, backward_count;
    bool has_times, lacks_periods;
    bool lacks_pids; /* two threads have one name, and may be of one process */
};

/* The index of the heading's series, or a negative errno. -E2BIG: past a limit. */
int tally_find_series(struct sample_tally *tally, const struct heading *heading);

/* -EOVERFLOW: a sum passes 64 bits. */
int tally_add(struct sample_tally *tally, const struct heading *heading, size_t index,
              const struct pmux_frame *frames, size_t frame_count);

/* As --deltatime prints them: from 0, and in no order. */
bool tally_has_deltas(const struct sample_tally *tally);

/* Gives the sink the sums. */
int tally_finish(struct sample_tally *tally);

void tally_free(struct sample_tally *tally);

#endif
