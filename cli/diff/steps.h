/* The steps that `pmux diff` and `pmux compare` share, before and after they fill a comparison. */
#ifndef CLI_DIFF_STEPS_H
#define CLI_DIFF_STEPS_H

#include "cli/cli.h"
#include "cli/diff/diff.h"

#define DIFF_FAMILIES (OPTIONS_HARDWARE | OPTIONS_SELECTION | OPTIONS_OUTPUT | OPTIONS_REPORT)
#define DIFF_GATE_OPTION                                                                           \
    {                                                                                              \
        0, "fail-if", "GATE", "Exit 1 if this holds or cannot be tested; repeats", diff_take_gate  \
    }

/* It begins the context of the command's options. A zeroed one can be ended. */
struct diff_job {
    struct comparison comparison;
    struct options options;
    diff_writer *write;
    struct output output;
};

int diff_take_gate(void *job, const char *text, struct pmux_error *error);

/* Checks the options, which have two operands, and adds to their request what the gates need. */
int diff_begin(struct diff_job *job, struct pmux_error *error);

/* Judges what has been loaded so far, and finds the causes. */
void diff_assess(struct comparison *comparison);

/* Assesses the comparison, tests the gates and writes the result. */
int diff_conclude(struct diff_job *job, struct pmux_error *error);

/* Frees the job, and gives the exit status. */
int diff_end(struct diff_job *job, int rc, struct pmux_error *error);

#endif
