/* Gathers lines into samples. One text can come in several files, cut at any byte. */
#ifndef PERF_SCRIPT_STREAM_H
#define PERF_SCRIPT_STREAM_H

#include "lib/formats/ledger.h"
#include "lib/support/buffer.h"
#include "plugins/importers/perf_script/tally.h"

#define LAST_NUMBER_OPTION "perf_script.last_number"

enum { FRAME_LIMIT = 65536 };

/* Why a line is reported. */
enum cause { FOREIGN, STRAY, OTHER_FIELDS, AFTER_GAP, AMBIGUOUS, CAUSE_COUNT };

/* A frame whose names are offsets into `names`, which moves as it grows. */
struct held_frame {
    uint64_t address;
    size_t function, module, source; /* SIZE_MAX: none */
    size_t line;
    bool is_inlined;
};

/* Zero it, and fill in the first block of `tally`, `rules` and `needs_cpus`. */
struct stream {
    struct sample_tally tally;
    struct heading_rules rules;
    bool needs_cpus; /* a filter on CPUs is in force */

    struct lines lines;
    struct buffer cut_line; /* the end of the last file, where that was not the end of a line */
    char cpu_id[64];

    unsigned fields;      /* those of the first sample that every event must have */
    unsigned with_module; /* 1 + whether the first frame had a module */
    struct ledger ledgers[CAUSE_COUNT];

    /* The sample being gathered. */
    bool is_open;
    bool has_own_frame;    /* its one frame was on the heading's line */
    bool is_double_spaced; /* an empty line followed its heading */
    bool is_after_gap;     /* the last line was empty */
    struct heading heading;
    size_t series;
    ARRAY_OF(struct held_frame) held;
    struct buffer names; /* its thread's, and then its frames' */
    ARRAY_OF(struct pmux_frame) frames;
};

/* `goes_on`: the next file to be read continues this one. */
int stream_read(struct stream *stream, const char *path, bool goes_on, struct pmux_error *error);

/* Gives the sink the totals and notes. */
int stream_finish(struct stream *stream, struct pmux_error *error);

void stream_free(struct stream *stream);

#endif
