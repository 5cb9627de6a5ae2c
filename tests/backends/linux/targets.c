/* What is counted, and when. */
#include "tests/backends/linux/live.h"

#include <stdlib.h>

Test(targets, the_exit_status_is_the_commands)
{
    cr_assert_eq(run(STAT " -- sh -c 'exit 7'").status, 7);
    cr_assert_eq(run(STAT " -- sh -c 'kill -SEGV $$'").status, 139);
    cr_assert_eq(run(STAT " -- ./missing").status, 127);
    cr_assert_eq(run("touch plain; " STAT " -- ./plain").status, 126);
    cr_assert_eq(run(STAT " -e no-such-event -- touch ran").status, 2);
    cr_assert_eq(run(STAT " -o missing/report -- touch ran").status, 125);
    cr_assert_neq(run("test -e ran").status, 0);
}

Test(targets, the_command_keeps_its_streams_limits_and_signals)
{
    const char *probe =
        "sh -c 'cat; ulimit -n; ls /proc/$$/fd; grep -E \"^Sig(Blk|Ign)\" /proc/self/status'";
    struct outcome outcome = run("ulimit -Sn 200; echo input | " STAT " -- %s", probe);

    cr_assert_str_eq(outcome.out, run_ok("ulimit -Sn 200; echo input | %s", probe));
    assert_contains(outcome.err, "scope,id,device");
}

Test(targets, a_running_process_counts_from_the_attach)
{
    const char *event = watch(0), *prefixes[] = {"", unprivileged()};

    for (int i = 0; i < 2; i++) {
        const char *csv =
            attach(prefixes[i], text("-e %s,written_bytes,user_time", event),
                   "hit 9 copy 1000 threads 3 mark ready await go copy 500 forks 2 hit 20 nap 80");

        assert_near(csv_total(csv, event), 120, 0);
        assert_near(csv_total(csv, "written_bytes"), 1500, 0);
    }
}

Test(targets, a_running_process_has_a_tree)
{
    const char *csv = attach("", "", "spin 150 mark ready await go spin 100 nap 150");

    assert_between(csv_total(csv, "user_time") + csv_total(csv, "system_time"), 95 * MS, 200 * MS);
    cr_assert_geq(csv_total(csv, "blocked_time"), 60 * MS, "%s", csv);
}

Test(targets, a_running_process_by_thread)
{
    const char *event = watch(0);
    const char *csv =
        run_ok("exercise threads 2 mark ready await go hit 30 & target=$!; "
               "until [ \"$(ls /proc/$target/task | wc -l)\" = 3 ]; do sleep 0.01; done; " STAT
               " --by thread -e %s -p $target -o out.csv -- "
               "sh -c \"touch go; tail -s 0.01 --pid $target -f /dev/null\" & wait; cat out.csv",
               event);

    cr_assert_eq(csv_count(csv, "thread", NULL, NULL, event), 3, "%s", csv);
    assert_near(scope_sum(csv, "thread", event), 60, 0);
}

Test(targets, a_process_that_does_not_exist_is_an_error)
{
    struct outcome outcome = run(STAT " -p 2147483000");

    cr_assert_eq(outcome.status, 125);
    assert_contains(outcome.err, "2147483000");
}

Test(targets, counts_by_cpu_add_up_and_are_not_scaled)
{
    const char *event = watch(0);
    const char *csv = measure("", "--by cpu -e %s -- exercise pin 0 hit 100 pin 1 hit 100", event);

    assert_near(csv_total(csv, event), 200, 0);
    assert_near(scope_sum(csv, "cpu", event), 200, 0);
    assert_status(csv, event, "measured");
}

Test(targets, every_cpu)
{
    double cpus = strtod(run_ok("getconf _NPROCESSORS_ONLN"), NULL);
    const char *csv;

    need_root();
    csv = measure(
        "", "-a --by cpu -m default -e page-faults,cpu-clock -- exercise touch 2000 spin 100");
    cr_assert_geq(csv_total(csv, "page-faults"), 2000);
    cr_assert_geq(csv_total(csv, "cpu-clock"), cpus * 99 * MS);
    cr_assert_eq(csv_count(csv, "cpu", NULL, NULL, "cpu-clock"), cpus);
    assert_between(csv_total(csv, "CPUs_Utilized"), 0.01, 1.1 * cpus);
}

Test(targets, every_cpu_has_a_tree_of_its_own)
{
    const char *csv;

    need_root();
    csv = measure("", "-a -- exercise spin 200");
    cr_assert_gt(csv_total(csv, "CPU_User"), 0);
    assert_status(measure("", "-a -- sleep 0.05"), "CPU_Idle", "estimated");
    assert_near(csv_total(csv, "CPU_User") + csv_total(csv, "CPU_Kernel") +
                    csv_total(csv, "CPU_Idle"),
                100, 1e-6);
    cr_assert_null(strstr(csv, "Waiting_For_CPU"));
    cr_assert_null(strstr(csv, "On_CPU"));
    cr_assert_null(strstr(measure("", "-- true"), "CPU_Idle"));
}

Test(targets, every_cpu_without_privilege_gives_the_fix)
{
    if (strtol(run_ok("cat /proc/sys/kernel/perf_event_paranoid"), NULL, 10) < 1)
        cr_skip_test("anybody may count whole CPUs here");
    assert_contains(run("%s " STAT " -a -e page-faults -- true", unprivileged()).err,
                    "perf_event_paranoid=0");
}

Test(targets, a_cgroup_leaves_out_other_tasks)
{
    const char *folder =
        run_ok("printf %%s \"$(findmnt -nt cgroup2 -o TARGET | head -1)/pmux-test-$$\"");
    struct outcome outcome;

    if (folder[1] == 'p' || run("mkdir %s", folder).status != 0)
        cr_skip_test("needs a cgroup of its own");
    outcome = run(
        STAT
        " --cgroup %s -e page-faults,user_time,system_time -- sh -c 'exercise touch 9000 spin 150; "
        "sh -c \"echo \\$\\$ > %s/cgroup.procs; exec exercise touch 3000 spin 40\"'",
        folder, folder);
    run_ok("rmdir %s", folder);
    assert_between(csv_total(outcome.err, "page-faults"), 3000, 3300);
    assert_between(csv_total(outcome.err, "user_time") + csv_total(outcome.err, "system_time"),
                   39 * MS, 140 * MS);
}

Test(targets, intervals_add_up_to_the_total)
{
    const char *event = watch(0);
    const char *csv =
        measure("", "-I 20 -e %s,blocked_time,user_time -- exercise serial 6 hit 10 nap 25", event);

    cr_assert_geq(csv_count(csv, "interval", NULL, NULL, event), 3);
    assert_near(scope_sum(csv, "interval", event), 60, 0);
    assert_near(csv_total(csv, event), 60, 0);
    assert_near(scope_sum(csv, "interval", "blocked_time"), csv_total(csv, "blocked_time"), 0);
}

/* A late reading must not move the later ones. However late each is, it then falls in a period of
 * its own, and one after a late one comes less than a period later. With drift, none ever does. */
Test(targets, intervals_do_not_drift)
{
    write_file("out.txt",
               measure("", "-I 20 -e task-clock -- sh -c 'for i in 1 2 3 4 5 6 7 8; do "
                           "kill -STOP $PPID; sleep 0.027; kill -CONT $PPID; sleep 0.045; done'"));
    run_ok("awk -F, '$1 == \"interval\" && $5 == \"task-clock\" { period = int($2 / 0.02); "
           "shared += n++ && period == int(last / 0.02); soon += $2 - last < 0.019; last = $2 }"
           " END { exit shared > 1 || soon < 3 }' out.txt");
}

Test(targets, a_delay_skips_the_warm_up)
{
    const char *event = watch(0);
    const char *csv = measure(
        "",
        "--delay 400 -e %s,written_bytes -- exercise hit 5 copy 100 forks 2 nap 900 hit 11 copy 7",
        event);

    assert_near(csv_total(csv, event), 22, 0);
    assert_near(csv_total(csv, "written_bytes"), 14, 0);
}

Test(targets, a_command_that_ends_within_the_delay_is_not_a_zero)
{
    struct outcome outcome = run(STAT " --delay 5000 -e page-faults -- true");
    const char *value = csv_field(outcome.err, "total", NULL, NULL, "page-faults", "value");

    cr_assert(!value || !value[0], "%s", outcome.err);
    assert_contains(outcome.err, "delay");
}

Test(targets, repeats_give_the_mean_and_the_spread)
{
    const char *event = watch(0);
    const char *csv =
        measure("", "-r 3 -e %s -- sh -c 'echo >> runs; exercise hit $(wc -l < runs)0'", event);

    assert_near(csv_total(csv, event), 20, 0);
    assert_near(strtod(total_field(csv, event, "stddev"), NULL), 10, 1e-6);
}
