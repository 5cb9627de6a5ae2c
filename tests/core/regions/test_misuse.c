/* Misuse is reported, and never fatal. */
#include "tests/core/regions/regions.h"

#define AS_TEXT "PMUX_BACKENDS=linux PMUX_EVENTS=page-faults "

/* The text report, on one line. */
#define words_of(script) run_ok(AS_TEXT "marked " script " 2>&1 | tr -s ' \\n' ' '")

Test(misuse, an_unmatched_end_is_ignored)
{
    const char *words = words_of("+a -b status -a status");

    assert_contains(words, "ENOENT 0");
    assert_contains(words, "unmatched end of region 'b'");
    assert_faults(report_of(ALONE "marked -b +a 10 -b 5 -a -a"), "a", 15);
}

Test(misuse, an_end_on_another_thread_does_not_end_the_region)
{
    assert_contains(words_of("+a threads=1 [ -a ] -a"), "unmatched end of region 'a'");
    cr_assert_eq(region_value(report_of(ALONE "marked +a threads=1 [ -a ] -a"), "a", "calls"), 1);
}

Test(misuse, ending_the_outer_region_ends_the_inner)
{
    const char *csv = report_of(ALONE "marked +a 1 +b 10 -a 100 +c 5 -c");

    assert_faults(csv, "a", 11);
    assert_faults(csv, "a/b", 10);
    assert_faults(csv, "c", 5);
    assert_contains(words_of("+a +b -a"), "'a/b' was still open at the end of 'a'");
}

Test(misuse, a_region_open_at_exit_is_counted_up_to_then)
{
    const char *csv = report_of(ALONE "marked threads=1 [ +t 300 ] +m 200");

    assert_near(region_value(csv, "t", "page-faults"), 300, 30 + FAULT_SLACK);
    assert_near(region_value(csv, "m", "page-faults"), 200, 30 + FAULT_SLACK);
    assert_contains(words_of("threads=1 [ +t ]"), "'t' was still open when its thread ended");
    assert_contains(words_of("+m"), "'m' was still open when its program ended");
}

Test(misuse, a_call_that_never_ends_is_not_zero)
{
    const char *csv = report_of(ALONE "marked detach [ +hung 10 ]");

    cr_assert_str_eq(region_field(csv, "hung", "page-faults", "status"), "unavailable");
    cr_assert_eq(region_value(csv, "hung", "calls"), 0);
    assert_contains(words_of("detach [ +hung ]"), "'hung' was still open");
}

Test(misuse, bad_names_are_refused)
{
    cr_assert_str_eq(run_ok(AS_TEXT "marked + status - status ^ status '$' status "
                                    "+$(printf %%5000s | tr ' ' x) status"),
                     "EINVAL\nEINVAL\nEINVAL\nEINVAL\nENAMETOOLONG\n");
}

Test(misuse, deep_recursion_stays_balanced)
{
    const char *csv = report_of(ALONE "marked times=1000 [ +r ] 50 times=1000 [ -r ] +z 5 -z");

    cr_assert_eq(csv_count(csv, "region", NULL, NULL, "calls"), 129);
    assert_faults(csv, "r", 50);
    assert_faults(csv, "z", 5);
    assert_contains(words_of("times=200 [ +r ] times=200 [ -r ]"), "at most 128 deep");
}

Test(misuse, a_resume_without_a_pause_is_ignored)
{
    assert_contains(words_of("resume status"), "not paused");
    assert_faults(report_of(ALONE "marked +a resume 10 -a"), "a", 10);
}

Test(misuse, closed_descriptors_give_no_number)
{
    const char *csv = report_of(ALONE "marked +a 5 -a +b closeall 5 -b");

    assert_faults(csv, "a", 5);
    cr_assert_str_eq(region_field(csv, "b", "page-faults", "status"), "unavailable");
}

Test(misuse, names_stay_text_on_a_terminal)
{
    const char *report = report_of(AS_TEXT "marked \"$(printf '+\\033[2J')\"");

    assert_contains(report, "[2J");
    cr_assert_null(strchr(report, '\033'));
}
