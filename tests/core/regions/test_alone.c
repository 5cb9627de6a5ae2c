/* Settings, reports and readings of a program that runs without `pmux stat`. */
#include "tests/core/regions/regions.h"

#define FAULTS_YAML "metrics: [{name: Per_Call, expr: page_faults / calls}]\nbackends: [linux]\n"

Test(alone, nothing_happens_unasked)
{
    struct outcome outcome = run("marked +a status current -b status resume status report status "
                                 "read a calls");

    cr_assert_str_empty(outcome.err);
    assert_contains(outcome.out, "0\n(none)\n0\n0\n0\nnan ENODATA: nothing is counted");
}

Test(alone, calls_configure_and_the_environment_wins)
{
    const char *script = "marked set backends linux set events page-faults set format csv "
                         "+a 9 -a set level 2 status";

    assert_faults(report_of("%s", script), "a", 9);
    cr_assert_str_eq(run_ok("%s", script), "EBUSY\n");
    cr_assert_eq(report_of("PMUX_FORMAT=json %s", script)[0], '{');
}

Test(alone, bad_settings_are_refused_at_once)
{
    cr_assert_str_eq(run_ok("marked set colour red status set level 0 status set by kernel status "
                            "set set x status"),
                     "EINVAL\nEINVAL\nEINVAL\nEINVAL\n");
}

Test(alone, a_bad_variable_is_named_and_the_program_goes_on)
{
    struct outcome outcome = run("PMUX_LEVEL=deep marked +a status -a");

    cr_assert_eq(outcome.status, 0);
    cr_assert_str_eq(outcome.out, "EINVAL\n");
    assert_contains(outcome.err, "regions are not counted: PMUX_LEVEL: 'deep'");
    assert_contains(report_of("PMUX_METRICS=No_Such marked +a -a"), "No_Such");
    cr_assert_str_empty(report_of("PMUX_FORMAT=none PMUX_LEVEL=deep marked +a -a"));
}

Test(alone, the_report_goes_to_a_file_in_the_first_folder)
{
    run_ok("mkdir away && PMUX_EVENTS=page-faults PMUX_OUTPUT=r.%%p.csv marked +a 4 -a cd away && "
           "mv r.[0-9]*.csv r.csv");
    assert_faults(read_file("r.csv"), "a", 4);
}

Test(alone, a_report_that_cannot_be_written_is_not_lost)
{
    const char *report = report_of(ALONE "PMUX_OUTPUT=missing/r.csv marked +solve 4 -solve");

    assert_contains(report, "missing/r.csv");
    assert_contains(report, "solve");
}

Test(alone, a_report_can_be_asked_for)
{
    cr_assert_eq(run(ALONE "PMUX_OUTPUT=r.csv marked +a 4 -a report +a 9 -a kill").status, 137);
    assert_faults(read_file("r.csv"), "a", 4);
}

Test(alone, a_program_reads_its_own_counters_and_metrics)
{
    struct outcome outcome;

    write_file("faults.yaml", FAULTS_YAML);
    outcome = run("PMUX_CONFIG=faults.yaml PMUX_FORMAT=none marked threads=2 [ +o +a 300 -a -o ] "
                  "fork [ +o +a 7 -a -o ] read o/a calls read o/a PAGE_FAULTS read o/a per_call "
                  "read a calls read o/a Per_Cal");
    cr_assert_str_empty(outcome.err);
    assert_contains(outcome.out, "calls=2/0\n");
    assert_contains(outcome.out,
                    FAULT_SLACK ? "per_call=3" : "PAGE_FAULTS=600/0\nper_call=300/0\n");
    assert_contains(outcome.out, "nan ENOENT: this process has had no region 'a'");
    assert_contains(outcome.out, "the nearest is Per_Call");
}

Test(alone, the_current_region_is_its_path)
{
    cr_assert_str_eq(run_ok(ALONE "marked +a +b/c current threads=1 [ current ] -b/c -a current"),
                     "a/b\\/c\n(none)\n(none)\n");
}

Test(alone, the_library_exports_only_its_header)
{
    cr_assert_str_eq(run_ok("nm -D --defined-only " BUILD_DIR "/lib/libpmux.so | "
                            "sed -n 's/.* T \\([a-z_]*\\).*/\\1/p' | sort"),
                     run_ok("sed -n 's/^PMUX_API_.*\\(pmux_[a-z_]*\\)(.*/\\1/p' " SOURCE_DIR
                            "/core/include/pmux/pmux.h | sort"));
}

Test(alone, the_example_gives_one_result_in_two_ways)
{
    struct outcome slow = run(ALONE BUILD_DIR "/examples/heat slow 3");
    struct outcome fast = run(ALONE BUILD_DIR "/examples/heat fast 3");

    assert_contains(slow.out, "after 3 steps");
    cr_assert_str_eq(slow.out, fast.out);
    cr_assert_gt(region_value(slow.err, "step/prepare", "page-faults"),
                 2 * region_value(fast.err, "step/prepare", "page-faults"));
}
