/* The lines that `perf script` prints, with any choice of fields. Parsing cuts the text up. */
#ifndef PERF_SCRIPT_LINE_H
#define PERF_SCRIPT_LINE_H

#include <pmux/data.h>
#include <stdbool.h>

/* COMM PID/TID [CPU] TIME: PERIOD EVENT: REST */
struct heading {
    bool has_thread, has_cpu, has_time, has_period;
    uint32_t pid, tid, cpu;
    uint64_t time_ns, period;
    const char *event; /* empty if it was not printed */
    char *rest;
};

enum heading_kind {
    HEADING_NONE,
    HEADING_SAMPLE,
    HEADING_SIDEBAND, /* `rest` is a PERF_RECORD_ line */
    HEADING_DAMAGED
};

/* Without `needs_time`, an event's name alone can make a heading. HEADING_NONE leaves the text as
 * it was. */
enum heading_kind heading_parse(char *text, bool needs_time, struct heading *heading);

/* ADDRESS SYMBOL+OFFSET (MODULE). The frame points into the text; absent names are NULL. */
bool frame_parse(char *text, struct pmux_frame *frame);

/* Whether this is what the field `srcline` prints under a frame. */
bool is_source_line(const char *text);

#endif
