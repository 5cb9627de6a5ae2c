/* The lines that `perf script` prints, with any choice of fields. Parsing cuts the text up. */
#ifndef PERF_SCRIPT_LINE_H
#define PERF_SCRIPT_LINE_H

#include "lib/formats/span.h"

#include <pmux/data.h>

/* What stands in place of the module of a function that was inlined. */
#define INLINED "inlined"

/* COMM PID/TID [CPU] TIME: PERIOD EVENT: REST */
struct heading {
    bool has_thread, has_pid, has_cpu, has_time, has_period;
    bool is_ambiguous; /* one number could be a thread's id or a period */
    uint32_t pid, tid, cpu;
    uint64_t time_ns, period;
    struct span comm;
    const char *event; /* empty if it was not printed */
    char *rest;
};

enum heading_kind {
    HEADING_NONE,
    HEADING_SAMPLE,
    HEADING_SIDEBAND, /* `rest` is a PERF_RECORD_ line */
    HEADING_DAMAGED
};

/* What a line must have to be a heading. The fewer fields, the more other lines look like one. */
enum layout {
    LAYOUT_ANY,   /* only perf's spacing */
    LAYOUT_EVENT, /* an event, after a thread, CPU or period */
    LAYOUT_TIME
};

/* Of a number before the event that perf's spacing does not settle. */
enum last_number { LAST_NUMBER_UNKNOWN, LAST_NUMBER_TID, LAST_NUMBER_PERIOD };

struct heading_rules {
    enum layout layout;
    enum last_number last_number;
};

/* HEADING_NONE leaves the text as it was. */
enum heading_kind heading_parse(char *text, struct heading_rules rules, struct heading *heading);

/* The strictest layout that the heading fits. */
enum layout heading_layout(const struct heading *heading);

enum frame_kind {
    FRAME_NONE, /* the text is as it was */
    FRAME_WHOLE,
    FRAME_DAMAGED /* something that is no field follows its function or module */
};

/* ADDRESS SYMBOL+OFFSET (MODULE). The frame points into the text; absent names are NULL. */
enum frame_kind frame_parse(char *text, struct pmux_frame *frame);

bool starts_with_address(char *text);

/* Whether the line is a frame as perf spaces one in a stack. */
bool is_stack_line(char *text);

/* What the field `srcline` prints under a frame. *source is NULL where perf knew no line. */
bool source_parse(char *text, const char **source, bool *is_inlined);

/* Fields that pmux has no use for, which perf prints on a line of their own. */
bool is_other_field(const char *text);

#endif
