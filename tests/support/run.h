/* Running pmux as a user does, and reading its CSV. What these return lives until the test ends. */
#ifndef TESTS_SUPPORT_RUN_H
#define TESTS_SUPPORT_RUN_H

#include "lib/support/error.h"

#include <criterion/criterion.h>
#include <string.h>

struct outcome {
    int status; /* as a shell gives it */
    const char *out, *err;
};

/* Runs a shell line in the test's scratch folder, with build/bin and build/tests/bin on PATH and
 * an empty XDG_DATA_HOME of its own. */
struct outcome run(const char *format, ...) PRINTF_LIKE(1, 2);

/* As run, but the line must exit 0. Returns its standard output. */
const char *run_ok(const char *format, ...) PRINTF_LIKE(1, 2);

const char *text(const char *format, ...) PRINTF_LIKE(1, 2);

/* The test's own folder, which anybody may write to. It is removed when the test ends. */
const char *scratch(void);

/* Writes a file under scratch(), making its folders, and returns its path. */
const char *write_file(const char *name, const char *content);

/* A relative path starts at scratch(). */
const char *read_file(const char *path);

/* The path of `name` under $PMUX_TEST_DATA/data. Without it the test is skipped, or fails in CI. */
const char *test_data(const char *name);

/* Skips the test, or fails it in CI, unless the program is on PATH. */
void need_program(const char *name);

/* A field of the first line of pmux's CSV with this scope, id, device and name, or NULL. A key
 * that is NULL fits any line, and names fit in any spelling. */
const char *csv_field(const char *csv, const char *scope, const char *id, const char *device,
                      const char *name, const char *field);
size_t csv_count(const char *csv, const char *scope, const char *id, const char *device,
                 const char *name);

/* The line must exist and have a value. */
double csv_value(const char *csv, const char *scope, const char *id, const char *device,
                 const char *name);
#define csv_total(csv, name) csv_value(csv, "total", NULL, NULL, name)

#define assert_contains(haystack, needle)                                                          \
    do {                                                                                           \
        const char *whole_ = (haystack), *part_ = (needle);                                        \
        cr_assert(whole_ &&strstr(whole_, part_), "no \"%s\" in:\n%.4000s", part_,                 \
                  whole_ ? whole_ : "(nothing)");                                                  \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected), tolerance_ = (tolerance);               \
        cr_assert(actual_ >= expected_ - tolerance_ && actual_ <= expected_ + tolerance_,          \
                  "%s is %.12g, not %.12g within %g", #actual, actual_, expected_, tolerance_);    \
    } while (0)

#endif
