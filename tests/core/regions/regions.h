/* What the tests of regions share. */
#ifndef TESTS_CORE_REGIONS_REGIONS_H
#define TESTS_CORE_REGIONS_REGIONS_H

#include "tests/support/run.h"

/* A sanitizer's own memory faults too. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FAULT_SLACK 100
#else
#define FAULT_SLACK 0
#endif

#define ALONE "PMUX_BACKENDS=linux PMUX_EVENTS=page-faults PMUX_FORMAT=csv "
#define UNDER_STAT "pmux stat -b linux -e page-faults --format csv "

#define region_value(csv, path, name) csv_value(csv, "region", path, NULL, name)
#define region_field(csv, path, name, field) csv_field(csv, "region", path, NULL, name, field)
#define assert_faults(csv, path, count)                                                            \
    assert_near(region_value(csv, path, "page-faults"), count, FAULT_SLACK)

/* The standard error of a line that must succeed. */
#define report_of(...) run_ok("(%s) 2>&1 >/dev/null", text(__VA_ARGS__))

#endif
