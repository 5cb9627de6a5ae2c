/* One line of perf stat's output, in each of its three formats. */
#ifndef PERF_STAT_LINE_H
#define PERF_STAT_LINE_H

#include "lib/formats/numeral.h"
#include "lib/formats/span.h"

#include <string.h>

enum line_kind {
    LINE_OTHER,  /* not perf's: a prompt, the program's output, a comment */
    LINE_BROKEN, /* starts as a count does, but is none */
    LINE_COUNT,
    LINE_METRIC, /* one more metric beside the count above */
    LINE_TIME    /* "1.5 seconds user": `event` is perf's name for it */
};

enum outcome { COUNTED, NOT_COUNTED, NOT_SUPPORTED };

struct line {
    struct span time; /* an interval's end, or "summary" */
    struct span place, cgroup, unit, event, pmu;
    struct span comment; /* what perf computed, such as "%  tma_retiring" */
    enum outcome outcome;
    struct numeral value;
    uint64_t running_ns; /* 0: not given */
    double coverage;     /* percent */
    bool is_mean;        /* of the runs of -r */
};

struct separator {
    char text[8];
    size_t length;
};

/* `titled` says that the line is under "Performance counter stats", where any name is an event. */
enum line_kind parse_text(const char *text, bool titled, struct line *line);
enum line_kind parse_json(const char *text, struct line *line);
enum line_kind parse_separated(struct span text, const struct separator *separator,
                               struct line *line);
/* Finds the separator that makes this a whole line of `perf stat -x`. */
bool find_separator(struct span text, struct separator *separator);

/* A count, "<not counted>" or "<not supported>". */
bool parse_value(struct span text, char decimal, struct line *line);
bool parse_seconds(struct span text, uint64_t *nanoseconds);
/* "S0-D0-C1", "N0" and the like, which the number of their CPUs follows. */
bool is_aggregate(struct span text);
/* "CPU3", an aggregate or "name-1234". */
bool is_place(struct span text);
/* The metric's name in a comment. It is empty for perf's own remarks, such as "insn per cycle". */
struct span metric_in_comment(struct span comment);

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

size_t span_count(struct span span, char character);
bool span_is_digits(struct span span);

#endif
