/* What the tests of `pmux stat` on real programs share. */
#ifndef TESTS_BACKENDS_LINUX_LIVE_H
#define TESTS_BACKENDS_LINUX_LIVE_H

#include "tests/support/run.h"

#define MS 1e6
#define STAT "pmux stat -b linux --format csv"

/* Words to put before a command, so that it runs without privileges. */
const char *unprivileged(void);

/* Skips the test unless it runs as root. */
void need_root(void);

/* The CSV of `PREFIX pmux stat ARGUMENTS`, which must succeed. Its output goes to "stdout". */
const char *measure(const char *prefix, const char *format, ...) PRINTF_LIKE(2, 3);

/* The event that counts writes to exercise's watched[index]. */
const char *watch(int index);

/* A shell line that attaches pmux to `exercise STEPS`, and makes the file "go" once it counts. It
 * leaves the CSV on standard output, after the workload has ended. */
const char *attach(const char *prefix, const char *options, const char *steps);

const char *total_field(const char *csv, const char *name, const char *field);

/* The sum of the values of `name` in every row of a scope. */
double scope_sum(const char *csv, const char *scope, const char *name);

#define assert_status(csv, name, status)                                                           \
    cr_assert_str_eq(total_field(csv, name, "status"), status, "%s is not %s:\n%s", name, status,  \
                     csv)

#define assert_between(actual, low, high)                                                          \
    assert_near(actual, ((low) + (high)) / 2.0, ((high) - (low)) / 2.0)

#endif
