/* Regions under `pmux stat`. */
#include "tests/core/regions/regions.h"

Test(stat, regions_join_the_commands_report)
{
    const char *csv = report_of(UNDER_STAT "-- marked threads=4 [ 250 +work 1000 -work 250 ]");

    assert_faults(csv, "work", 4000);
    cr_assert_gt(csv_total(csv, "page-faults"), 6000);
}

Test(stat, counts_survive_any_end_of_the_program)
{
    static const struct {
        const char *word;
        int status;
    } ends[] = {{"crash", 139}, {"kill", 137}, {"_exit", 0}};

    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        struct outcome outcome =
            run(UNDER_STAT "-- marked +done 70 -done +open 5 %s", ends[i].word);

        cr_assert_eq(outcome.status, ends[i].status);
        assert_faults(outcome.err, "done", 70);
        cr_assert_str_eq(region_field(outcome.err, "open", "page-faults", "status"), "unavailable");
    }
}

Test(stat, every_process_of_the_command_counts)
{
    const char *csv = report_of(UNDER_STAT "-- sh -c 'marked +a 10 -a & marked closeall +a 20 -a "
                                           "fork [ +a 3 -a ]; wait'");

    assert_faults(csv, "a", 33);
    cr_assert_eq(region_value(csv, "a", "calls"), 3);
}

Test(stat, its_command_line_decides)
{
    const char *csv = report_of("PMUX_EVENTS=task-clock PMUX_OUTPUT=own.csv " UNDER_STAT
                                "-- marked set events cpu-clock +a 10 -a report");

    assert_faults(csv, "a", 10);
    cr_assert_null(region_field(csv, "a", "task-clock", "value"));
    run_ok("test ! -e own.csv");
}

Test(stat, a_configuration_is_found_from_another_folder)
{
    write_file("twice.yaml", "backends: [linux]\nmetrics: [{name: Twice, expr: 2 * page_faults}]");
    assert_near(region_value(report_of("pmux stat -c twice.yaml --format csv -- "
                                       "marked cd / +a 10 -a"),
                             "a", "Twice"),
                20, FAULT_SLACK);
}

Test(stat, a_program_reads_its_regions_there_too)
{
    cr_assert_str_eq(run_ok(UNDER_STAT "-- marked times=3 [ +a -a ] read a calls"), "calls=3/0\n");
}

Test(stat, regions_are_saved_with_their_threads)
{
    const char *csv = run_ok(UNDER_STAT "--save p.pmux -- marked threads=2 [ +a 10 -a ] && "
                                        "pmux report --by thread --format csv p.pmux");

    assert_faults(csv, "a", 20);
    cr_assert_eq(csv_count(csv, NULL, NULL, NULL, "calls"), 3, "%s", csv);
}

Test(stat, repeats_are_averaged)
{
    assert_faults(report_of(UNDER_STAT "-r 3 -- marked +a 10 -a"), "a", 10);
}

Test(stat, spans_reach_the_timeline)
{
    run_ok("pmux stat -b linux -e page-faults --spans --format perfetto -o t.json -- "
           "marked +outer times=1200 [ +inner -inner ] -outer");
    cr_assert_str_eq(run_ok("grep -o '\"name\":\"inner\"' t.json | wc -l"), "1200\n");
}

Test(stat, the_command_inherits_no_descriptor)
{
    cr_assert_str_eq(run_ok(UNDER_STAT "-- ls /proc/self/fd"), run_ok("ls /proc/self/fd"));
}

Test(stat, a_program_that_cannot_reach_it_says_so)
{
    assert_contains(report_of("PMUX_REGIONS=$$:1:1 marked +a -a"), "`pmux stat` has ended");
}

Test(stat, a_small_limit_on_files_is_reported)
{
    assert_contains(run_ok("(ulimit -f 16; pmux stat -b linux -e page-faults -- "
                           "marked names=500) 2>&1 | tr -s ' \\n' ' ' | grep -o 'are full'"),
                    "are full");
}
