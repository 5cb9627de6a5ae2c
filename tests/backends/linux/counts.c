/* Events whose counts are known exactly. */
#include "tests/backends/linux/live.h"

/* A program's start varies by a page or two with the placing of its stack. */
static void check_faults(const char *prefix, const char *how, int copies)
{
    const char *few = measure(prefix, "-e page-faults -- exercise %s touch 100", how);
    const char *many = measure(prefix, "-e page-faults -- exercise %s touch 3100", how);

    assert_near(csv_total(many, "page-faults") - csv_total(few, "page-faults"), 3000 * copies,
                4 * copies);
    assert_status(many, "page-faults", "measured");
}

Test(counts, each_touched_page_is_one_fault)
{
    check_faults("", "", 1);
    check_faults("", "threads 3", 3);
    check_faults(unprivileged(), "forks 2", 2);
    check_faults("refuse_perf", "forks 2", 2);
}

Test(counts, breakpoints_count_every_hit)
{
    const char *event = watch(0), *prefixes[] = {"", unprivileged()};

    for (int i = 0; i < 2; i++) {
        const char *csv =
            measure(prefixes[i], "-e %s -- exercise hit 7 forks 2 threads 3 hit 100", event);

        assert_near(csv_total(csv, event), 607, 0);
        assert_status(csv, event, "measured");
    }
}

static const char *six_breakpoints(void)
{
    const char *events = watch(0);

    for (int i = 1; i < 6; i++)
        events = text("%s,%s", events, watch(i));
    return events;
}

Test(counts, six_breakpoints_take_two_passes)
{
    const char *csv =
        measure("", "--no-multiplex -e %s -- sh -c 'echo run; exercise hit 50'", six_breakpoints());

    for (int i = 0; i < 6; i++)
        assert_near(csv_total(csv, watch(i)), 50 * (i + 1), 0);
    cr_assert_str_eq(read_file("stdout"), "run\nrun\n");
}

Test(counts, breakpoints_that_do_not_fit_are_unavailable)
{
    const char *csv = measure("", "-e %s -- exercise hit 50", six_breakpoints());
    int counted = 0;

    for (int i = 0; i < 6; i++) {
        if (strcmp(total_field(csv, watch(i), "status"), "unavailable") == 0) {
            cr_assert_str_empty(total_field(csv, watch(i), "value"));
            assert_contains(total_field(csv, watch(i), "reason"), "--no-multiplex");
        } else {
            assert_near(csv_total(csv, watch(i)), 50 * (i + 1), 0);
            counted++;
        }
    }
    cr_assert_eq(counted, 4);
}

Test(counts, context_switches_are_never_a_false_zero)
{
    const char *prefixes[] = {"", unprivileged(), "refuse_perf"};

    for (int i = 0; i < 3; i++) {
        const char *csv =
            measure(prefixes[i],
                    "-e context-switches,voluntary_switches -- exercise forks 2 threads 2 naps 20");

        assert_between(csv_total(csv, "voluntary_switches"), 60, 120);
        cr_assert_geq(csv_total(csv, "context-switches"), 60, "%s", csv);
    }
    assert_status(measure("", "-e cs:u,task-clock -- exercise naps 2"), "cs:u", "unavailable");
}

Test(counts, migrations_are_counted_without_privilege)
{
    const char *csv;

    if (strcmp(run_ok("nproc"), "1\n") == 0)
        cr_skip_test("needs two CPUs");
    csv = measure(unprivileged(), "-e migrations -- exercise pin 0 pin 1 pin 0 pin 1 pin 0");
    assert_between(csv_total(csv, "migrations"), 4, 8);
}

Test(counts, io_and_peak_memory_include_children)
{
    const char *prefixes[] = {"", unprivileged(), "refuse_perf"};

    for (int i = 0; i < 3; i++) {
        const char *csv = measure(prefixes[i], "-- exercise forks 2 copy 3145728 touch 8192");

        assert_near(csv_total(csv, "written_bytes"), 6291456, 64);
        assert_near(csv_total(csv, "IO_Read") / (1 << 20), 6, 0.01);
        assert_between(csv_total(csv, "Peak_Memory") / (1 << 20), 31, 40);
    }
}

/* tracefs is mounted in a namespace that ends with the command. */
Test(counts, tracepoints_count_every_call)
{
    const char *event = "syscalls:sys_enter_getppid", *csv;

    write_file("traced", "mountpoint -q /sys/kernel/tracing ||\n"
                         "    mount -t tracefs nodev /sys/kernel/tracing && exec \"$@\"\n");
    if (run("unshare -m sh traced test -d /sys/kernel/tracing/events/syscalls").status != 0)
        cr_skip_test("needs tracefs");
    csv = measure("unshare -m sh traced", "-e %s,task-clock -- exercise threads 2 getppid 500",
                  event);
    assert_near(csv_total(csv, event), 1000, 0);
    assert_contains(run_ok("unshare -m sh traced pmux list -b linux getppid"), event);
    cr_assert_eq(run("unshare -m sh traced " STAT " -e syscalls:no_such -- true").status, 2);
}

Test(counts, a_closed_tracefs_gives_the_fix)
{
    const char *csv = measure("PMUX_SYSROOT=$PWD", "-e sched:sched_switch,task-clock -- true");

    assert_contains(total_field(csv, "sched:sched_switch", "reason"), "mount -t tracefs");
}

/* The PMU is the software one under another name, so that its counts are real. */
Test(counts, any_pmu_of_sysfs_counts_with_its_scale_and_unit)
{
    const char *csv;

    write_file("sys/bus/event_source/devices/meter/type", "1\n");
    write_file("sys/bus/event_source/devices/meter/format/event", "config:0-7\n");
    write_file("sys/bus/event_source/devices/meter/events/pages", "event=0x02\n");
    write_file("sys/bus/event_source/devices/meter/events/pages.scale", "2.5e-1\n");
    write_file("sys/bus/event_source/devices/meter/events/pages.unit", "Joules\n");
    csv = measure("PMUX_SYSROOT=$PWD", "-e meter/pages/,page-faults -- exercise touch 1000");
    assert_near(csv_total(csv, "meter/pages/"), csv_total(csv, "page-faults") / 4, 0.01);
    cr_assert_str_eq(total_field(csv, "meter/pages/", "unit"), "Joules");
    csv = measure("PMUX_SYSROOT=$PWD", "-e meter/event=5,name=minor/ -- exercise touch 1000");
    assert_between(csv_total(csv, "minor"), 1000, 1200);
    assert_contains(run("PMUX_SYSROOT=$PWD " STAT " -e meter/umask=1/ -- true").err, "no term");
}

/* Alignment faults stay at 0, as RAPL does in a virtual machine. */
Test(counts, an_energy_counter_that_stands_still_is_unavailable)
{
    const char *csv;

    write_file("sys/bus/event_source/devices/meter/type", "1\n");
    write_file("sys/bus/event_source/devices/meter/format/event", "config:0-7\n");
    write_file("sys/bus/event_source/devices/meter/events/other", "event=0x07\n");
    write_file("sys/bus/event_source/devices/meter/events/energy", "event=0x07\n");
    write_file("sys/bus/event_source/devices/meter/events/energy.unit", "Joules\n");
    csv = measure("PMUX_SYSROOT=$PWD", "-e meter/energy/,meter/other/ -- exercise spin 30");
    cr_assert_str_eq(total_field(csv, "meter/energy/", "status"), "unavailable");
    assert_contains(total_field(csv, "meter/energy/", "reason"), "does not advance");
    assert_near(csv_total(csv, "meter/other/"), 0, 0);
}

Test(counts, the_time_stamp_counter_keeps_pace_with_task_clock)
{
    const char *csv;

    need_root();
    if (run("test -e /sys/bus/event_source/devices/msr/events/tsc").status != 0)
        cr_skip_test("needs the msr PMU");
    csv = measure("", "-e msr/tsc/,task-clock -- exercise spin 30");
    assert_between(csv_total(csv, "msr/tsc/") / csv_total(csv, "task-clock"), 0.5, 7);
    csv = measure(unprivileged(), "-e msr/tsc/,task-clock -- true");
    if (strcmp(run_ok("cat /proc/sys/kernel/perf_event_paranoid"), "2\n") == 0)
        assert_contains(total_field(csv, "msr/tsc/", "reason"), "perf_event_paranoid=1");
}

Test(counts, hardware_events_without_a_pmu_say_so)
{
    const char *csv = measure("PMUX_SYSROOT=$PWD", "-e cycles:u,r1a8,task-clock -- true");

    assert_contains(total_field(csv, "cycles:u", "reason"), "no CPU PMU");
    assert_status(csv, "r1a8", "unavailable");
}

Test(counts, under_seccomp_the_rest_is_unavailable_with_the_fix)
{
    const char *event = watch(0);
    const char *csv =
        measure("refuse_perf", "-e task-clock,%s,migrations -- exercise spin 30", event);

    assert_between(csv_total(csv, "task-clock"), 29 * MS, 60 * MS);
    assert_contains(total_field(csv, event, "reason"), "seccomp");
    assert_status(csv, "migrations", "unavailable");
}

Test(counts, a_set_user_id_program_is_not_a_false_zero)
{
    const char *csv;

    need_root();
    run_ok("cp \"$(command -v exercise)\" \"$(command -v id)\" . && chown 65534 exercise id && "
           "chmod u+s exercise id");
    if (strcmp(run_ok("./id -u"), "65534\n") != 0)
        cr_skip_test("this file system ignores set-user-ID");
    csv = measure("", "-e page-faults,blocked_time,user_time,system_time -- ./exercise spin 30");
    assert_contains(total_field(csv, "page-faults", "reason"), "set-user-ID");
    assert_status(csv, "blocked_time", "unavailable");
    cr_assert_geq(csv_total(csv, "user_time") + csv_total(csv, "system_time"), 29 * MS);
}
