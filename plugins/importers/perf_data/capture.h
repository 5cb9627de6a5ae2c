/* One perf.data while it is read. Linux's tools/perf/Documentation/perf.data-file-format.txt has
 * the format. A file lists its events first and its features last; a pipe sends both as records.
 * Calls return 0, or a negative errno: -ENOMEM, the sink's, or -EINVAL with a message in `error`.
 */
#ifndef PLUGINS_IMPORTERS_PERF_DATA_CAPTURE_H
#define PLUGINS_IMPORTERS_PERF_DATA_CAPTURE_H

#include "lib/formats/input.h"
#include "lib/perf_records/queue.h"
#include "lib/support/buffer.h"

enum { EVENT_LIMIT = 4096, SECTION_LIMIT = 256 << 20, TOTAL_LIMIT = 1 << 22 };

struct event {
    struct perf_decoded_event decoded;
    const char *label; /* as perf names it, or NULL */
    uint32_t group;    /* from 1 */
    bool is_declared;
};

/* Passes records on, and sums the samples' readings for each CPU and thread. */
struct totals {
    struct pmux_sink sink;
    const struct pmux_sink *next;
    uint32_t row_flags;
    double written_ns; /* when the capture was last changed */
    struct map keys;
    ARRAY_OF(struct total) sums;
    uint64_t sample_count, first_ns, last_ns;
};

struct capture {
    const struct pmux_host *host;
    const struct pmux_sink *sink;
    struct pmux_error *error;
    struct input input;
    uint64_t offset; /* of the next byte */
    struct arena memory;

    ARRAY_OF(struct event *) events;
    struct map declared; /* devices, and the events' labels */
    const char *release, *architecture, *cpu_id;
    bool has_told_machine;

    struct perf_decoder decoder;
    struct perf_queue queue;
    uint64_t round_ns; /* the latest time before the previous round ended */
    struct ZSTD_DCtx_s *unpacker;
    struct buffer unpacked;
    struct totals totals;
};

/* Bytes in memory that are read from the front. Past their end, all is zero and `overrun` is set.
 */
struct bytes {
    const char *next;
    size_t left;
    bool overrun;
};

/* ---- perf_data.c ---- */

const void *bytes_take(struct bytes *bytes, uint64_t size);
uint32_t bytes_u32(struct bytes *bytes);
uint64_t bytes_u64(struct bytes *bytes);

/* The number of bytes read, which is less than `size` only at the end of the file. */
ssize_t capture_read(struct capture *capture, void *to, size_t size);
int capture_seek(struct capture *capture, uint64_t offset);
int capture_damaged(const struct capture *capture, const char *format, ...) PRINTF_LIKE(2, 3);
/* For what is valid, but not read. */
int capture_refuse(const struct capture *capture, const char *feature, const char *remedy);

/* ---- features.c ---- */

enum { FEATURE_LIMIT = 256 };

bool feature_is_wanted(uint64_t feature);
int feature_take(struct capture *capture, uint64_t feature, struct bytes bytes);
/* One entry of the feature that lists build ids, which in a pipe is a record. */
int feature_take_build_id(struct capture *capture, struct bytes *bytes);

/* ---- events.c ---- */

int events_add(struct capture *capture, struct bytes attr, struct bytes ids);
/* The event with an id, or NULL. */
struct event *events_find(const struct capture *capture, uint64_t id);
/* Tells the sink of the machine, and of the events that are new. */
int events_declare(struct capture *capture);

/* ---- records.c ---- */

/* Up to an offset, or for UINT64_MAX to the end of the file. */
int records_read(struct capture *capture, uint64_t end);
void records_free(struct capture *capture);

/* ---- totals.c ---- */

void totals_open(struct totals *totals, const char *path, const struct pmux_sink *next);
/* Gives the sink a row for each CPU and thread. */
int totals_finish(struct totals *totals);
void totals_free(struct totals *totals);

#endif
