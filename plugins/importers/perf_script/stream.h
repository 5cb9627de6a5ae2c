/* Gathers lines into samples. One text can come in several files, cut at any byte. */
#ifndef PERF_SCRIPT_STREAM_H
#define PERF_SCRIPT_STREAM_H

#include "lib/formats/lines.h"
#include "lib/support/buffer.h"
#include "plugins/importers/perf_script/tally.h"

enum { FRAME_LIMIT = 65536 };

/* A frame whose names are offsets into `names`, which moves as it grows. */
struct held_frame {
    uint64_t address;
    size_t function, module, source;
};

/* Zero it, and fill in the first block of `tally` and `needs_cpus`. */
struct stream {
    struct tally tally;
    bool needs_cpus; /* a filter on CPUs is in force */

    struct lines lines;
    struct buffer cut_line; /* the end of the last file, where that was not the end of a line */
    char cpu_id[64];

    bool is_open, has_times, has_events;
    struct heading heading;
    size_t series;
    ARRAY_OF(struct held_frame) held;
    struct buffer names;
    ARRAY_OF(struct pmux_frame) frames;

    size_t stray_count;
    struct pmux_error first_stray;
};

/* `goes_on`: the next file to be read continues this one. */
int stream_read(struct stream *stream, const char *path, bool goes_on, struct pmux_error *error);

/* Gives the sink the totals and notes. */
int stream_finish(struct stream *stream, struct pmux_error *error);

void stream_free(struct stream *stream);

#endif
