/* Comparing two runs: what the files of `pmux diff` share. */
#ifndef CLI_DIFF_DIFF_H
#define CLI_DIFF_DIFF_H

#include "core/request.h"
#include "lib/render/table.h"
#include "lib/support/map.h"

enum side { SIDE_A, SIDE_B, SIDE_COUNT };

enum verdict {
    VERDICT_UNAVAILABLE, /* a side has no value to trust */
    VERDICT_REMOVED,     /* only A has it */
    VERDICT_ADDED,
    VERDICT_SAME,
    VERDICT_UNTESTED, /* they differ, but without repeats nothing is known of the noise */
    VERDICT_NOISE,
    VERDICT_HIGHER,
    VERDICT_LOWER
};

struct measurement {
    bool present;
    struct pmux_cell cell;
    uint64_t runs;    /* 1 without repeats */
    double deviation; /* over the runs */
    const char *unit, *formula;
};

/* One counter or metric of one row, in both runs. */
struct entry {
    const char *scope, *id, *device, *name;
    const char *inputs; /* a metric's counters, each ended by a newline */
    size_t row;         /* its number in comparison.rows */
    enum pmux_column_kind kind;
    bool minor; /* only an input of metrics: text and HTML leave it out */
    bool gated;
    struct measurement sides[SIDE_COUNT];
    enum verdict verdict;
    double change;
    double margin; /* half the width of the change's confidence interval; NaN: there is none */
};

enum gate_kind { GATE_RELATIVE, GATE_CHANGE, GATE_BOUND };

/* "NAME [in SCOPE [ID]] > LIMIT" */
struct gate {
    const char *text, *name, *scope, *id;
    const char *missing; /* why no value has its name */
    enum gate_kind kind;
    bool below, inclusive;
    double limit;
};

struct finding {
    const struct gate *gate;
    bool failed;
    const char *text;
};

struct comparison {
    const char *paths[SIDE_COUNT];
    unsigned by, top;
    struct arena memory;
    struct map texts, keys, rows;
    ARRAY_OF(struct entry) entries;       /* as numbered by `keys` */
    ARRAY_OF(const struct entry *) order; /* row by row, the rows of a scope by their change */
    ARRAY_OF(struct pmux_pair) facts[SIDE_COUNT];
    struct strings warnings;
    ARRAY_OF(struct gate) gates;
    ARRAY_OF(struct finding) findings;
    bool failed; /* some gate */
};

/* ---- load.c ---- */

/* Adds the values that `request` reports for one side, except those it already has. */
int diff_load(struct comparison *comparison, const struct request *request, enum side side,
              struct pmux_error *error);
/* A fact of one side, or "". */
const char *diff_fact(const struct comparison *comparison, enum side side, const char *key);
/* Warns of what makes the two runs unlike each other. */
void diff_check_alike(struct comparison *comparison);
/* Like all that takes memory from the comparison, it sets memory.failed if there is none. */
void diff_warn(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2, 3);

/* ---- judge.c ---- */

/* Sets each entry's change, margin and verdict, then `order`. */
void diff_judge(struct comparison *comparison);

/* The t that Student's distribution exceeds, on either side, with probability `tails`. */
double student_limit(unsigned freedom, double tails);

/* A change as a percentage of A: infinite if A is 0 and the change is not. */
double diff_percent(const struct entry *entry, double change);

static inline bool diff_is_compared(const struct entry *entry)
{
    return entry->verdict >= VERDICT_SAME;
}

/* ---- gate.c ---- */

int gate_parse(struct comparison *comparison, const char *text, struct pmux_error *error);
/* Whether both runs have a value of the gate's name. */
bool gate_finds_both(const struct comparison *comparison, const struct gate *gate);
/* Marks the entries that a gate tests. */
void gate_mark(struct comparison *comparison, const struct gate *gate);
/* After diff_judge. */
void gate_check(struct comparison *comparison, const struct gate *gate);

/* ---- words.c: for people ---- */

enum diff_field {
    DIFF_A,
    DIFF_B,
    DIFF_UNIT,
    DIFF_CHANGE,
    DIFF_INTERVAL,
    DIFF_VERDICT,
    DIFF_FIELD_COUNT
};

const char *diff_verdict_name(enum verdict verdict);
const char *diff_unit(const struct entry *entry);
/* These append raw text, which the caller escapes. */
void diff_add_field(struct buffer *out, const struct entry *entry, enum diff_field field);
void diff_add_name(struct buffer *out, const struct entry *entry);
void diff_add_place(struct buffer *out, const struct entry *entry);
void diff_add_reason(struct buffer *out, const struct entry *entry);
void diff_add_side(struct buffer *out, const struct comparison *comparison, enum side side);
void diff_add_summary(struct buffer *out, const struct comparison *comparison);

/* ---- The formats. Each returns false if memory ran out. ---- */

typedef bool diff_writer(const struct comparison *comparison, const struct pmux_output *output);
diff_writer diff_write_text, diff_write_csv, diff_write_json, diff_write_html;

/* The warnings and what the gates found, as lines of text. */
diff_writer diff_write_findings;

/* Whether text and HTML show the entry. */
static inline bool diff_is_shown(const struct entry *entry, const struct pmux_output *output)
{
    bool has_value = entry->sides[SIDE_A].cell.status != PMUX_UNAVAILABLE ||
                     entry->sides[SIDE_B].cell.status != PMUX_UNAVAILABLE;

    return (has_value && !entry->minor) || entry->gated || (output->flags & PMUX_OUTPUT_UNFOLD);
}

#endif
