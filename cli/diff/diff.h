/* Comparing two runs: what the files of `pmux diff` share, with each other and with `pmux compare`.
 * Each command owns one comparison, which it fills, judges, tests against the gates and writes. */
#ifndef CLI_DIFF_DIFF_H
#define CLI_DIFF_DIFF_H

#include "core/analysis.h"
#include "lib/render/table.h"
#include "lib/stacks/tree.h"
#include "lib/support/map.h"

#define ELAPSED_NAME "duration_time"
#define NODE_SCOPE "node"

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

/* Runs of A and B that were made in turn. */
struct pairing {
    ARRAY_OF(double) weights;   /* one for each whole pair */
    double elapsed[SIDE_COUNT]; /* of the pair in hand */
};

/* A value over the runs of one side of some pairs. */
struct history {
    ARRAY_OF(double) values;     /* by pair; NaN where it is not known */
    struct pmux_cell good, flaw; /* one run that could be trusted, and one that could not */
};

struct measurement {
    bool present;
    struct pmux_cell cell;
    uint64_t runs;    /* 1 without repeats */
    double deviation; /* over the runs */
    const char *unit, *formula;
    struct history history;
};

/* One counter or metric of one row, in both runs. A text that does not apply is "". */
struct entry {
    const char *scope, *id, *part, *module, *reason; /* together, they tell rows apart */
    const char *demangled;
    const char *device, *name, *tree, *parent;
    const char *inputs; /* a metric's counters, each ended by a newline */
    size_t row;         /* its number in comparison.rows */
    enum pmux_column_kind kind;
    double step;      /* what one sample adds to it, if it is sampled */
    bool minor;       /* it only backs other values, so formats for people leave it out */
    bool gated;       /* some gate tests it */
    bool is_elapsed;  /* the whole run's time */
    bool is_cost;     /* its row's time, or what best stands for that */
    bool is_node;     /* the time of a tree's node: it can be a cause, but is in no table */
    bool is_sparse;   /* a run without its row has 0 of it */
    bool is_slight;   /* its row is tiny, or may be there by chance */
    bool may_explain; /* it has a copy among the causes */
    bool is_cause;    /* a copy, in comparison.causes */
    struct measurement sides[SIDE_COUNT];
    const struct pairing *pairs; /* NULL if the sides were run apart */
    enum verdict verdict;
    double change;
    double error;     /* the change's standard error, */
    unsigned freedom; /* which has these degrees of freedom; 0 without repeats */
    double margin;    /* half the width of the change's confidence interval; NaN: there is none */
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
    const char *paths[SIDE_COUNT]; /* or commands */
    unsigned by, top;
    bool keeps_stacks;
    struct arena memory;
    struct map texts, keys, rows;
    ARRAY_OF(struct pmux_pair) renamed;   /* a module or device of A, and what B calls it */
    ARRAY_OF(struct entry) entries;       /* as numbered by `keys` */
    ARRAY_OF(const struct entry *) order; /* row by row, the rows of a scope by their change */
    ARRAY_OF(struct entry) causes;
    struct pairing timed, profiled;
    struct stack_tree stacks[SIDE_COUNT];
    uint64_t stack_runs[SIDE_COUNT]; /* that are summed in them */
    ARRAY_OF(struct pmux_pair) facts[SIDE_COUNT];
    struct strings warnings;
    ARRAY_OF(struct gate) gates;
    ARRAY_OF(struct finding) findings;
    bool failed; /* some gate */
};

/* Whatever takes memory from the comparison sets memory.failed if there is none. */

/* ---- comparison.c ---- */

/* The comparison's own copy; "" for NULL. Equal texts have one copy. */
const char *diff_keep(struct comparison *comparison, const char *text);
void diff_warn(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2, 3);
void diff_set_fact(struct comparison *comparison, enum side side, const char *key,
                   const char *value);
/* A fact of one side, or "". */
const char *diff_fact(const struct comparison *comparison, enum side side, const char *key);
/* Warns of what makes the two runs unlike each other. */
void diff_check_alike(struct comparison *comparison);
/* B's exit status if it is neither 0 nor A's, or else NULL. */
const char *diff_new_failure(const struct comparison *comparison);
/* NULL if neither side has an elapsed time. */
struct entry *diff_elapsed(const struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* ---- match.c ---- */

/* The entry of the model's row and column, or a new copy of the model. It lives until the next
 * call. NULL if memory ran out. */
struct entry *diff_match(struct comparison *comparison, const struct entry *model,
                         struct buffer *scratch);
/* Joins the rows of a program, library or GPU that the sides know by different names. */
void diff_match_renamed(struct comparison *comparison);
/* B's name for a module, process or device of A. */
const char *diff_renamed(const struct comparison *comparison, const char *name);
/* Gives the entry's row those names. */
void diff_rename(const struct comparison *comparison, struct entry *entry);

/* ---- load.c ---- */

/* What feeds the analysis of one side. `feed` returns 0, a failure, or 1 to have nothing taken. */
struct source {
    enum side side;
    struct pairing *pairs; /* that it is the next run of, or NULL */
    int (*feed)(void *context, struct session *session, struct analysis *analysis,
                struct pmux_error *error);
    void *context;
    bool live;
};

/* Adds the values that `request` reports for one side, except those it already has. */
int diff_load(struct comparison *comparison, const struct request *request, struct source source,
              struct pmux_error *error);

/* ---- pairs.c ---- */

/* Notes the entry's value in the pair in hand. */
bool pairs_take(struct entry *entry, enum side side, const struct pmux_cell *cell);
/* After both runs of the pair in hand. */
bool pairs_close(struct pairing *pairs);
/* Sets the entry's sides, error and freedom from its history. */
void pairs_settle(struct entry *entry);
/* Half the width of an interval that may be looked at again and again. */
double pairs_strict_margin(const struct entry *entry);
/* Settles the elapsed time, and says whether more pairs would be a waste. */
bool pairs_are_enough(struct entry *elapsed);
/* Has all pairs count alike if the slow ones tell another story than the quick ones. */
void pairs_check_weights(struct pairing *pairs, const struct entry *elapsed);

/* ---- judge.c ---- */

/* Sets the change, margin and verdict of each entry and cause, then `order`. */
void diff_judge(struct comparison *comparison);

/* The t that Student's distribution exceeds, on either side, with probability `tails`. */
double student_limit(unsigned freedom, double tails);

/* A change as a percentage of A: infinite if A is 0 and the change is not. */
double diff_percent(const struct entry *entry, double change);

/* The ends of the change's interval, within what the value can be. NaN if it has none. */
double diff_lowest(const struct entry *entry);
double diff_highest(const struct entry *entry);

static inline bool diff_is_trusted(const struct pmux_cell *cell)
{
    return cell->status == PMUX_MEASURED || cell->status == PMUX_ESTIMATED;
}

static inline bool diff_is_compared(const struct entry *entry)
{
    return entry->verdict >= VERDICT_SAME;
}

/* Whether it is a value of either side's report. */
static inline bool diff_is_reported(const struct entry *entry)
{
    return !entry->is_node && (entry->sides[SIDE_A].present || entry->sides[SIDE_B].present);
}

/* ---- causes.c ---- */

/* Before diff_judge: fills `causes` with the costs that are large enough to matter. */
void causes_gather(struct comparison *comparison);
/* After it: keeps those that account for the change, scope by scope and the largest first. */
void causes_choose(struct comparison *comparison);
/* After diff_judge: the change in elapsed time that code can account for, which leaves out the time
 * in which the program wanted a CPU and had none. NaN if there is no elapsed time. */
double causes_own_change(const struct comparison *comparison);

/* ---- gate.c ---- */

int gate_parse(struct comparison *comparison, const char *text, struct pmux_error *error);
/* Whether both runs have a value of the gate's name. */
bool gate_finds_both(const struct comparison *comparison, const struct gate *gate);
/* Marks the entries that a gate tests. */
void gate_mark(struct comparison *comparison, const struct gate *gate);
/* Whether the gate tests the entry, and could go either way within this margin of its change. */
bool gate_is_open(const struct comparison *comparison, const struct gate *gate,
                  const struct entry *entry, double margin);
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
void diff_add_percent(struct buffer *out, const struct entry *entry, double change);
void diff_add_name(struct buffer *out, const struct entry *entry);
/* A row: without its scope, and with it. */
void diff_add_subject(struct buffer *out, const struct entry *entry);
void diff_add_place(struct buffer *out, const struct entry *entry);
void diff_add_reason(struct buffer *out, const struct entry *entry);
/* What follows a side's path or command: its runs, host and so on, each after ", ". */
void diff_add_circumstances(struct buffer *out, const struct comparison *comparison,
                            enum side side);
/* What became of the elapsed time. Nothing, if that is not known of either side. */
void diff_add_headline(struct buffer *out, const struct comparison *comparison);
const char *diff_causes_title(const struct comparison *comparison);
/* How many of the listed values changed. */
void diff_add_summary(struct buffer *out, const struct comparison *comparison,
                      const struct pmux_output *output);

/* ---- meaning.c: what people are shown ---- */

enum effect { EFFECT_NONE, EFFECT_BETTER, EFFECT_WORSE };

/* Without repeats, a difference of fewer percent is not called a change. */
enum { LEAST_UNTESTED_PERCENT = 2 };

/* Whether formats for people have the entry at all, if only among what they fold. */
bool diff_is_listed(const struct entry *entry, const struct pmux_output *output);
bool diff_has_changed(const struct entry *entry);
/* EFFECT_NONE if it has not changed, or if neither way is plainly the better. */
enum effect diff_effect(const struct entry *entry);

/* ---- The formats. Each returns false if memory ran out. ---- */

typedef bool diff_writer(const struct comparison *comparison, const struct pmux_output *output);
diff_writer diff_write_text, diff_write_csv, diff_write_json, diff_write_html, diff_write_markdown;

/* The warnings and what the gates found, as lines of text. */
diff_writer diff_write_findings;

/* flame.c: the stacks of both sides, as the JSON that diff.js draws. False if that has
 * nothing to draw. */
bool diff_add_stacks(struct buffer *out, const struct comparison *comparison);

#endif
