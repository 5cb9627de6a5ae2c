/* What regions count, in a program that runs alone. */
#include "tests/core/regions/regions.h"

#include <stdlib.h>

Test(counts, four_threads_report_what_they_fault_inside)
{
    const char *csv = report_of(ALONE "marked threads=4 [ 250 +work 1000 -work 250 ]");

    assert_faults(csv, "work", 4000);
    cr_assert_eq(region_value(csv, "work", "calls"), 4);
    cr_assert_str_eq(region_field(csv, "work", "page-faults", "status"), "measured");
    cr_assert_gt(region_value(csv, "work", "total_ns"), 0);
}

Test(counts, calls_add_up_by_name_and_by_handle)
{
    const char *csv = report_of(ALONE "marked times=50 [ +a 3 -a 5 ^a 1 '$a' ^b 2 -b ]");

    assert_faults(csv, "a", 200);
    assert_faults(csv, "b", 100);
    cr_assert_eq(region_value(csv, "a", "calls"), 100);
}

Test(counts, nested_regions_have_inclusive_and_exclusive_values)
{
    const char *csv = report_of(ALONE "marked +a 100 +b 20 +c 3 -c -b +c 40 -c -a +b 7 -b");

    assert_faults(csv, "a", 163);
    assert_faults(csv, "a/b", 23);
    assert_faults(csv, "a/b/c", 3);
    assert_faults(csv, "a/c", 40);
    assert_faults(csv, "b", 7);
    assert_near(strtod(region_field(csv, "a", "page-faults", "exclusive"), NULL), 100, FAULT_SLACK);
    assert_near(strtod(region_field(csv, "a/b", "page-faults", "exclusive"), NULL), 20,
                FAULT_SLACK);
}

Test(counts, the_library_does_not_count_its_own_memory)
{
    const char *csv =
        report_of(ALONE "marked names=1 +outer names=3000 read outer/n0 calls -outer");

    /* Printing the reading takes the program a few pages. */
    assert_near(region_value(csv, "outer", "page-faults"), 0, 12 + FAULT_SLACK);
    cr_assert_eq(csv_count(csv, "region", NULL, NULL, "calls"), 3002);
}

Test(counts, a_slash_in_a_name_is_no_nesting)
{
    const char *csv = report_of(ALONE "marked +a/b 5 -a/b +a +b 9 -b -a");

    assert_faults(csv, "a\\/b", 5);
    assert_faults(csv, "a/b", 9);
}

Test(counts, a_pause_is_left_out_of_every_open_region)
{
    const char *csv = report_of(ALONE "marked +a 1 +b 10 pause 500 pause 500 resume +c 500 -c -b "
                                      "+d 500 resume 100 -d -a");

    assert_faults(csv, "a", 111);
    assert_faults(csv, "a/b", 10);
    assert_faults(csv, "a/b/c", 0);
    assert_faults(csv, "a/d", 100);
}

Test(counts, each_thread_has_its_rows)
{
    const char *csv = report_of(ALONE "PMUX_BY=thread marked threads=3 [ +work 100 -work ]");

    assert_faults(csv, "work", 300);
    cr_assert_eq(csv_count(csv, NULL, NULL, NULL, "calls"), 4, "%s", csv);
}

Test(counts, forked_children_join_their_parents_report)
{
    const char *csv = report_of(ALONE "marked fork [ +first 10 -first ] +work 100 -work "
                                      "fork [ +work 20 -work _exit ] +work 3 -work "
                                      "fork [ fork [ +work 4 -work ] ]");

    assert_faults(csv, "first", 10);
    assert_near(region_value(csv, "work", "page-faults"), 127, 8 + FAULT_SLACK);
    cr_assert_eq(region_value(csv, "work", "calls"), 4);
    cr_assert_eq(csv_count(csv, "region", "work", NULL, "calls"), 1);
}

Test(counts, a_child_is_not_in_its_parents_region)
{
    const char *csv = report_of(ALONE "marked +outer fork [ 900 +own 30 -own -outer ] -outer");

    assert_faults(csv, "own", 30);
    cr_assert_eq(region_value(csv, "outer", "calls"), 1);
    cr_assert_lt(region_value(csv, "outer", "page-faults"), 100 + FAULT_SLACK);
}

Test(counts, a_child_that_outlives_its_parent_reports)
{
    assert_faults(run_ok(ALONE "marked orphan [ +late 25 -late ] 2>&1 | cat"), "late", 25);
}

Test(counts, threads_can_read_while_others_count)
{
    const char *csv = report_of(ALONE "marked threads=4 [ times=5 [ times=200 [ +a -a ] "
                                      "read a calls ] ] detach [ +b -b ] +c -c");

    cr_assert_eq(region_value(csv, "a", "calls"), 4000);
}

Test(counts, openmp_needs_no_set_up)
{
#ifdef HAS_OPENMP
    const char *csv = report_of(ALONE "marked_openmp");

    cr_assert_eq(region_value(csv, "loop", "calls"), 64);
    cr_assert_eq(region_value(csv, "loop/inner", "calls"), 64);
#else
    cr_skip_test("the compiler has no OpenMP");
#endif
}

Test(counts, memory_does_not_grow_with_calls)
{
    char *rest;
    long few = strtol(run_ok("PMUX_BACKEND_PATH=" SIMULATED " PMUX_BACKENDS=simulated "
                             "PMUX_EVENTS=pages marked times=10 [ +a -a ] peak peak "
                             "times=2000000 [ +a -a ] peak | tail -n 2"),
                      &rest, 10);

    cr_assert_gt(few, 0);
    cr_assert_leq(strtol(rest, NULL, 10), few + 256); /* KiB; the kernel's figure lags */
}

Test(counts, rows_do_not_grow_with_threads)
{
    const char *csv = report_of("PMUX_BACKEND_PATH=" SIMULATED " PMUX_BACKENDS=simulated "
                                "PMUX_EVENTS=pages PMUX_FORMAT=csv PMUX_BY=thread "
                                "marked serial=4300 [ +a 1 -a ]");

    cr_assert_eq(region_value(csv, "a", "pages"), 4300);
    cr_assert_leq(csv_count(csv, NULL, NULL, NULL, "calls"), 4098);
}
