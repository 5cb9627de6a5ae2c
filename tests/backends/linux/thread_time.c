/* The tree of thread time, on programs whose behaviour is known. Other load on the machine only
 * adds waiting, so the bounds hold however busy it is. */
#include "tests/backends/linux/live.h"

#include <stdlib.h>

static double cpu_time(const char *csv)
{
    return csv_total(csv, "user_time") + csv_total(csv, "system_time");
}

/* What the workload's threads read of themselves. */
static double reported_wait(void)
{
    return strtod(run_ok("awk '{ sum += $1 } END { printf \"%%.0f\", sum }' stdout"), NULL);
}

static void check_sum(const char *csv)
{
    assert_near(csv_total(csv, "User") + csv_total(csv, "Kernel") +
                    csv_total(csv, "Waiting_For_CPU") + csv_total(csv, "Blocked"),
                100, 0.01);
}

static void check_simple_programs(const char *prefix)
{
    const char *csv = measure(prefix, "-- exercise spin 120");

    check_sum(csv);
    cr_assert_geq(cpu_time(csv), 118 * MS, "%s", csv);
    cr_assert_gt(csv_total(csv, "User"), 2 * csv_total(csv, "Kernel"), "%s", csv);
    cr_assert_lt(csv_total(csv, "Blocked"), 10, "%s", csv);
    assert_status(csv, "User", "measured");

    csv = measure(prefix, "-- exercise syscalls 240");
    cr_assert_gt(csv_total(csv, "Kernel"), csv_total(csv, "User"), "%s", csv);

    csv = measure(prefix, "-- exercise nap 120");
    check_sum(csv);
    cr_assert_geq(csv_total(csv, "blocked_time"), 100 * MS, "%s", csv);
    cr_assert_lt(cpu_time(csv), csv_total(csv, "blocked_time") / 2, "%s", csv);
    assert_status(csv, "Blocked", "measured");
    assert_status(csv, "User", "estimated");
}

Test(thread_time, a_spinner_a_syscall_loop_and_a_sleeper)
{
    check_simple_programs(unprivileged());
}

Test(thread_time, the_same_under_seccomp)
{
    check_simple_programs("refuse_perf");
}

static void check_crowd(const char *prefix, const char *how)
{
    const char *csv = measure(prefix, "-- exercise pin 0 %s spin 40 waited", how);
    double waited_ns = reported_wait();

    check_sum(csv);
    cr_assert_geq(cpu_time(csv), 155 * MS, "%s", csv);
    cr_assert_gt(waited_ns, 200 * MS);
    assert_between(csv_total(csv, "runqueue_time"), 0.9 * waited_ns, 1.5 * waited_ns + 50 * MS);
    /* On a busy machine, a parent's last wake-up can hide a wait that matters. */
    if (strcmp(how, "forks 2 threads 2") != 0)
        assert_status(csv, "Waiting_For_CPU", "measured");
}

Test(thread_time, threads_and_children_that_share_a_cpu_wait_for_it)
{
    check_crowd("", "threads 4");
    check_crowd(unprivileged(), "forks 4");
    check_crowd(unprivileged(), "forks 2 threads 2");
}

Test(thread_time, under_seccomp_threads_that_ended_make_it_an_estimate)
{
    const char *csv = measure("refuse_perf", "-- exercise pin 0 forks 2 threads 2 spin 80 waited");

    cr_assert_geq(cpu_time(csv), 315 * MS, "%s", csv);
    assert_between(csv_total(csv, "runqueue_time"), 0.4 * reported_wait(), 2 * reported_wait());
    assert_status(csv, "Waiting_For_CPU", "estimated");
}

Test(thread_time, sleeping_threads_each_count)
{
    const char *csv = measure("", "-- exercise threads 3 nap 80");

    cr_assert_geq(csv_total(csv, "blocked_time"), 4 * 70 * MS, "%s", csv);
}

/* The kernel's records show no wake-ups, so this part comes from /proc. */
Test(thread_time, the_wait_after_a_wake_up_is_not_blocked_time)
{
    const char *csv =
        run_ok("exercise pin 0 spin 20000 & rival=$!; " STAT " -o out.csv -- chrt -b 0 "
               "exercise pin 0 naps 200 waited > stdout; kill $rival; cat out.csv");

    cr_assert_gt(reported_wait(), 20 * MS);
    cr_assert_geq(csv_total(csv, "runqueue_time"), 0.9 * reported_wait(), "%s", csv);
}

Test(thread_time, a_child_that_nobody_waits_for_counts)
{
    const char *csv =
        measure("", "-- sh -c 'exercise orphan 0 spin 80 mark done; exercise await done'");

    cr_assert_geq(cpu_time(csv), 78 * MS, "%s", csv);
}

Test(thread_time, text_names_the_bottleneck)
{
    const char *report = run("pmux stat -b linux -- exercise nap 100").err;

    assert_contains(report, "Thread time");
    assert_contains(report, "Blocked");
    assert_contains(report, "Peak_Memory");
    cr_assert_null(strchr(report, '\033'));
}
