/* --by function and --by line, on programs whose shares are known. */
#include "tests/support/run.h"

#include <stdlib.h>
#include <unistd.h>

#define HOT BUILD_DIR "/tests/bin/hot"
#define LIBRARY_FUNCTION "physics::one_quarter(long)"
#define BY_FAULTS "pmux stat -b linux -e page-faults --by function --format csv -o r.csv "

static const char *report(const char *line)
{
    run_ok("%s", line);
    return read_file("r.csv");
}

static double faults_of(const char *csv, const char *function)
{
    return csv_value(csv, "function", function, NULL, "page-faults");
}

static const char *busy_line(void)
{
    return text("hot.c:%ld", strtol(run_ok("grep -n 'line of many' " SOURCE_DIR
                                           "/tests/plugins/stages/symbols/hot.c"),
                                    NULL, 10));
}

Test(functions, time_is_split_three_to_one)
{
    const char *csv =
        report("pmux stat -b linux --by function --format csv -o r.csv -- hot time 600");

    assert_near(csv_value(csv, "function", "three_quarters", NULL, "share"), 75, 3);
    assert_near(csv_value(csv, "function", LIBRARY_FUNCTION, NULL, "share"), 25, 3);
    assert_contains(csv_field(csv, "function", LIBRARY_FUNCTION, NULL, "share", "detail"),
                    "libhot.so");
    cr_assert_str_eq(csv_field(csv, "function", "three_quarters", NULL, "cpu-clock", "status"),
                     "estimated");
}

Test(functions, every_fault_is_placed_in_threads_and_children)
{
    const char *csv = report(BY_FAULTS "-- hot faults");

    assert_near(faults_of(csv, "fault_many"), 3000, 2);
    assert_near(faults_of(csv, "fault_few"), 1000, 2);
    assert_contains(csv, busy_line());
}

Test(functions, lines_have_rows_of_their_own)
{
    const char *csv =
        report("pmux stat -b linux -e page-faults --by line --format csv -o r.csv -- hot faults");

    assert_near(csv_value(csv, NULL, busy_line(), NULL, "page-faults"), 3000, 2);
}

Test(functions, a_period_scales_the_count)
{
    const char *csv = report(BY_FAULTS "--option sample.period=10 -- hot faults");

    assert_near(faults_of(csv, "fault_many"), 3000, 60);
    cr_assert_str_eq(csv_field(csv, "function", "fault_many", NULL, "page-faults", "status"),
                     "estimated");
    assert_contains(run(BY_FAULTS "--option sample.period=x -- true").err, "sample.period");
}

Test(functions, a_program_at_a_fixed_address_is_named)
{
    assert_near(faults_of(report(BY_FAULTS "-- sh -c 'hot_fixed faults; true'"), "fault_many"),
                3000, 2);
}

Test(functions, a_separate_debug_file_is_used)
{
    const char *csv;

    run_ok(
        "cp " HOT " hot && objcopy --only-keep-debug hot hot.debug && strip hot && "
        "cp hot bare && objcopy --add-gnu-debuglink=hot.debug hot && mkdir away && mv bare away");
    csv = report(BY_FAULTS "-- ./hot faults");
    assert_near(faults_of(csv, "fault_many"), 3000, 2);
    assert_contains(csv, busy_line());

    csv = report(BY_FAULTS "-- away/bare faults");
    cr_assert_null(strstr(csv, "fault_many"));
    assert_contains(csv, "function,bare+0x");
}

Test(functions, stacks_are_folded_from_a_saved_profile)
{
    const char *folded = run_ok("pmux stat -b linux --by function -g --save p.pmux -- hot time 100 "
                                "&& pmux report --format folded p.pmux");

    assert_contains(folded, "main;drive;three_quarters ");
    assert_contains(folded, "main;drive;" LIBRARY_FUNCTION " ");
}

Test(functions, a_running_process_is_sampled)
{
    const char *csv = report("hot time 20000 & pmux stat -b linux --by function --format csv "
                             "-o r.csv -p $! -- sleep 0.4; status=$?; kill $!; exit $status");

    cr_assert_gt(csv_value(csv, "function", "three_quarters", NULL, "share"), 30);
}

Test(functions, lost_samples_are_counted)
{
    /* pmux is stopped while the command faults far more than its buffers hold. */
    const char *words = run_ok("pmux stat -b linux -e page-faults --by function -g -- sh -c "
                               "'kill -STOP $PPID; for i in 1 2 3 4 5 6; do "
                               "taskset -c $(cut -d\" \" -f39 /proc/$$/stat) hot faults; done; "
                               "kill -CONT $PPID' 2>&1 | tr -s ' \\n' ' '");

    assert_contains(words, " samples were lost");
}

Test(functions, it_needs_no_root)
{
    if (geteuid() != 0 || strtol(read_file("/proc/sys/kernel/perf_event_paranoid"), NULL, 10) > 2 ||
        run("setpriv --reuid=65534 --regid=65534 --clear-groups " HOT " time 0").status != 0)
        cr_skip_test("there is no other user to be, or the kernel lets none count");

    const char *said = run_ok("setpriv --reuid=65534 --regid=65534 --clear-groups " BY_FAULTS
                              "-g -- hot faults 2>&1");
    /* An ordinary user's ring is small, so a slow pmux can lose samples. It must then say so. */
    double slack = strstr(said, "samples were lost") ? 2000 : 2;

    assert_near(faults_of(read_file("r.csv"), "fault_many"), 3000, slack);
}
