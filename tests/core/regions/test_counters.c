/* Kinds of counter that only a simulated backend has here. */
#include "tests/core/regions/regions.h"

#define SIMULATE "PMUX_BACKEND_PATH=" SIMULATED " PMUX_BACKENDS=simulated PMUX_FORMAT=csv "

Test(counters, a_region_has_the_whole_tree)
{
    const char *csv = report_of(SIMULATE "PMUX_LEVEL=2 marked 7 +a 100 -a");

    cr_assert_eq(region_value(csv, "a", "Retiring"), 25);
    cr_assert_eq(region_value(csv, "a", "Backend_Bound"), 75);
    cr_assert_eq(region_value(csv, "a", "Memory_Bound"), 50);
}

Test(counters, a_multiplexed_count_is_scaled_and_marked)
{
    struct outcome outcome =
        run(SIMULATE "PMUX_EVENTS=shared,starved marked 8 +a 100 pause 40 resume -a read a shared");

    cr_assert_eq(region_value(outcome.err, "a", "shared"), 100);
    cr_assert_str_eq(region_field(outcome.err, "a", "shared", "status"), "estimated");
    cr_assert_str_eq(region_field(outcome.err, "a", "starved", "status"), "unavailable");
    cr_assert_str_eq(outcome.out, "shared=100/1\n");
}

Test(counters, floats_add_up_gauges_average_and_peaks_keep)
{
    const char *csv = report_of(SIMULATE "PMUX_EVENTS=joules,level,peak marked 10 +a 10 -a 10 "
                                         "+a 5 pause 20 resume 5 -a 100");

    cr_assert_eq(region_value(csv, "a", "joules"), 10);
    cr_assert_eq(region_value(csv, "a", "level"), (20 + 60) / 4.0);
    cr_assert_eq(region_value(csv, "a", "peak"), 60);
}

Test(counters, sockets_are_summed_and_read_by_one_thread)
{
    const char *csv = report_of(SIMULATE "PMUX_EVENTS=pages,traffic marked +a 10 -a "
                                         "threads=2 [ +a 100 -a +b 1 -b ]");
    const char *elsewhere = region_field(csv, "b", "traffic", "value");

    cr_assert_eq(region_value(csv, "a", "pages"), 210);
    cr_assert_eq(region_value(csv, "a", "traffic"), 20);
    cr_assert(!elsewhere || !*elsewhere);
}

Test(counters, a_failed_read_spoils_only_its_regions)
{
    const char *csv = report_of(SIMULATE "PMUX_EVENTS=failing marked +a 10 -a +b 1 -b +b 200 -b");

    cr_assert_eq(region_value(csv, "a", "failing"), 10);
    cr_assert_str_eq(region_field(csv, "b", "failing", "status"), "unavailable");
}

Test(counters, a_refused_set_gives_its_reason)
{
    const char *csv = report_of(SIMULATE "PMUX_EVENTS=refused marked +a 10 -a");

    assert_contains(region_field(csv, "a", "refused", "reason"), "the simulated set is refused");
    cr_assert_eq(region_value(csv, "a", "calls"), 1);
}

Test(counters, passes_are_joined)
{
    const char *csv = report_of("PMUX_BACKEND_PATH=" SIMULATED " pmux stat -b simulated "
                                "--no-multiplex -e pages,joules,peak --format csv -- "
                                "marked times=2 [ +a 10 -a ]");

    cr_assert_eq(region_value(csv, "a", "pages"), 20);
    cr_assert_eq(region_value(csv, "a", "joules"), 10);
    cr_assert_eq(region_value(csv, "a", "peak"), 20);
    cr_assert_eq(region_value(csv, "a", "calls"), 2);
}
