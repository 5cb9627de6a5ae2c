/* Hard programs, and hard circumstances. */
#include "tests/backends/linux/live.h"

Test(stress, a_thousand_threads)
{
    const char *event = watch(7);
    const char *csv =
        measure("", "-e %s -m thread_time -- exercise threads 1000 hit 1 nap 50", event);

    assert_near(csv_total(csv, event), 8000, 0);
    cr_assert_geq(csv_total(csv, "blocked_time") + csv_total(csv, "runqueue_time"), 1000 * 45 * MS);
}

Test(stress, attaching_to_a_thousand_threads_outgrows_the_soft_limit)
{
    const char *csv =
        run_ok("exercise threads 1000 nap 60000 & target=$!; "
               "until [ \"$(ls /proc/$target/task | wc -l)\" = 1001 ]; do sleep 0.01; done; "
               "ulimit -Sn 256; " STAT " -e page-faults,task-clock,blocked_time -o out.csv "
               "-p $target -- exercise nap 50; kill $target; cat out.csv");

    assert_status(csv, "page-faults", "measured");
    cr_assert_geq(csv_total(csv, "blocked_time"), 1000 * 40 * MS, "%s", csv);
}

Test(stress, short_lived_forks_while_intervals_are_read)
{
    const char *event = watch(0);
    const char *csv = measure(
        "", "-I 1 -e %s,page-faults,cs,blocked_time -- exercise forks 2 serial 150 hit 1", event);

    assert_near(csv_total(csv, event), 300, 0);
    assert_status(csv, "page-faults", "measured");
}

Test(stress, counting_goes_on_through_exec)
{
    const char *event = watch(0);
    const char *csv = measure("",
                              "-e %s,task-clock -m thread_time -- exercise hit 3 exec 0 hit 4 "
                              "threads 1 exec 0 hit 5 nap 150",
                              event);

    assert_near(csv_total(csv, event), 12, 0);
    /* The thread that called exec is not left running in the books. */
    assert_near(csv_total(csv, "user_time") + csv_total(csv, "system_time"),
                csv_total(csv, "task-clock"), 50 * MS);
    cr_assert_geq(csv_total(csv, "blocked_time") + csv_total(csv, "runqueue_time"), 140 * MS, "%s",
                  csv);
}

Test(stress, a_process_that_exits_while_attached)
{
    const char *csv = attach("", "-e page-faults", "mark ready await go touch 2000");

    assert_between(csv_total(csv, "page-faults"), 2000, 2050);
    assert_status(csv, "page-faults", "measured");
}

Test(stress, too_few_descriptors_never_give_a_false_count)
{
    int counted = 0, refused = 0;

    for (int limit = 4; limit <= 24; limit++) {
        struct outcome outcome =
            run("prlimit --nofile=%d " STAT " -e page-faults,cs,written_bytes -- "
                "exercise touch 500 copy 9",
                limit);
        const char *csv = strstr(outcome.err, "scope,id");
        const char *faults =
            !csv ? NULL : csv_field(csv, "total", NULL, NULL, "page-faults", "value");
        const char *bytes =
            !csv ? NULL : csv_field(csv, "total", NULL, NULL, "written_bytes", "value");

        cr_assert_lt(outcome.status, 128, "limit %d: %s", limit, outcome.err);
        if (faults && faults[0])
            assert_between(csv_total(outcome.err, "page-faults"), 500, 1000);
        if (bytes && bytes[0])
            cr_assert_str_eq(bytes, "9");
        if (faults && faults[0] && bytes && bytes[0]) {
            counted++;
            continue;
        }
        cr_assert(strstr(outcome.err, "descriptors") || strstr(outcome.err, "open files") ||
                      strstr(outcome.err, "Error 24"),
                  "limit %d: %s", limit, outcome.err);
        refused++;
    }
    cr_assert(counted && refused);
}

Test(stress, a_closed_pipe_does_not_cut_the_command_short)
{
    run_ok("{ " STAT " -I 5 -- exercise await closed nap 40 mark finished 2>&1 > /dev/null; echo "
           "$? > status; } | "
           "{ exec <&-; touch closed; }");
    run_ok("test -e finished");
    cr_assert_str_eq(read_file("status"), "125\n");
}

/* A shell starts background jobs with SIGINT ignored, which env undoes. */
static void check_signal(const char *signal, const char *whom, int status)
{
    struct outcome outcome = run("rm -f ready; setsid env --default-signal " STAT
                                 " -e page-faults -- exercise touch 700 mark ready nap 60000 & "
                                 "exercise await ready; /bin/kill -%s -- %s$!; wait $!",
                                 signal, whom);

    cr_assert_eq(outcome.status, status, "%s gave %d: %s", signal, outcome.status, outcome.err);
    assert_between(csv_total(outcome.err, "page-faults"), 700, 900);
}

Test(stress, ctrl_c_still_reports)
{
    check_signal("INT", "-", 130);
}

Test(stress, sigterm_ends_the_command_and_still_reports)
{
    check_signal("TERM", "", 143);
}

Test(stress, ctrl_c_leaves_an_attached_process_running)
{
    const char *csv = run_ok("exercise nap 60000 & target=$!; env --default-signal " STAT
                             " -I 10 -e blocked_time -p $target 2> out.csv & "
                             "until grep -qs interval out.csv; do sleep 0.01; done; "
                             "kill -INT $!; wait $!; kill $target && cat out.csv");

    assert_status(csv, "blocked_time", "measured");
}

Test(stress, ctrl_c_ends_the_repeats)
{
    struct outcome outcome =
        run("setsid env --default-signal " STAT
            " -r 5 -e page-faults -- sh -c 'echo >> runs; exec exercise mark ready nap 60000' & "
            "exercise await ready; /bin/kill -INT -- -$!; wait $!");

    cr_assert_eq(outcome.status, 130);
    cr_assert_str_eq(read_file("runs"), "\n");
}
