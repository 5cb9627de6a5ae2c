/* One line of perf stat's output, in each of its three formats. A parser takes a line whole or not
 * at all, so that nothing on it is lost unseen. */
#ifndef PERF_STAT_LINE_H
#define PERF_STAT_LINE_H

#include "lib/formats/numeral.h"
#include "lib/formats/span.h"

#include <string.h>

enum line_kind {
    LINE_OTHER,  /* not perf's: a prompt, the program's output, a comment */
    LINE_BROKEN, /* starts as a count does, but is none */
    LINE_COUNT,
    LINE_METRIC,  /* one more metric, of the count or the heading above */
    LINE_HEADING, /* "TopdownL1 (cpu_core)": metrics whose counts perf does not print */
    LINE_TIME     /* "1.5 seconds user": `event` is perf's name for it */
};

enum outcome { COUNTED, NOT_COUNTED, NOT_SUPPORTED };

struct line {
    struct span time; /* an interval's end, or "summary" */
    struct span place, cgroup, unit, event, pmu;
    struct span figure, comment; /* what perf computed: "25.0", and "%  tma_retiring" */
    struct numeral value;
    uint64_t running_ns; /* 0: not given */
    double coverage;     /* percent */
    enum outcome outcome;
    bool is_mean;      /* of the runs of -r */
    bool is_rounded;   /* to a few digits and an exponent, by a spreadsheet */
    bool has_decimals; /* where the format prints none for a count */
    bool is_figure;    /* no count, but a top-down figure that is kept as one */
    bool has_unknown;  /* a JSON member that perf is not known to print */
};

struct separator {
    char text[8];
    size_t length;
    bool lacks_times; /* rows end with the event, as they did before Linux 4.1 */
};

/* `titled` says that the line is under "Performance counter stats", where any name is an event. */
enum line_kind parse_text(const char *text, bool titled, struct line *line);
enum line_kind parse_json(const char *text, struct line *line);
enum line_kind parse_separated(struct span text, const struct separator *separator,
                               struct line *line);
/* Finds the separator that makes this a whole line of `perf stat -x`. */
bool find_separator(struct span text, bool lacks_times, struct separator *separator);

/* Takes the time and the place that a line of text starts with, and returns the rest. */
const char *parse_text_prefix(const char *text, struct line *line);
/* The word at *at, which moves to the next one. */
struct span take_word(const char **at);

/* A count, "<not counted>" or "<not supported>". */
bool parse_value(struct span text, char decimal, struct line *line);
bool parse_seconds(struct span text, uint64_t *nanoseconds);
/* Whether this stands where perf prints a metric's value. It can be "nan". */
bool is_figure(struct span text);
/* Sets the PMU from a heading such as "TopdownL1 (cpu_core)". False if the text is no heading. */
bool parse_heading(struct span text, struct line *line);
/* Tells an event from a unit, and from a word of the program's own output. */
bool looks_like_event(struct span word);
/* "S0-D0-C1", "N0" and the like, which the number of their CPUs follows. */
bool is_aggregate(struct span text);
/* "CPU3", an aggregate or "name-1234". */
bool is_place(struct span text);
bool is_thread(struct span place);
/* The metric's name in a comment. It is empty for perf's own remarks, such as "insn per cycle". */
struct span metric_in_comment(struct span comment);

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

size_t span_count(struct span span, char character);
bool span_is_digits(struct span span);

#endif
