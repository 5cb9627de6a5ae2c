/* `pmux doctor` tells the causes apart, on made-up machines and under a real filter. */
#include "tests/backends/linux/live.h"

static const char *examine(int paranoid, const char *capabilities, bool has_pmu, int watchdog)
{
    run_ok("rm -rf sys proc");
    write_file("proc/sys/kernel/perf_event_paranoid", text("%d\n", paranoid));
    write_file("proc/sys/kernel/nmi_watchdog", text("%d\n", watchdog));
    write_file("proc/self/status", text("Name:\tpmux\nCapEff:\t%s\nSeccomp:\t0\n", capabilities));
    if (has_pmu)
        write_file("sys/bus/event_source/devices/cpu/type", "4\n");
    return run("PMUX_SYSROOT=$PWD pmux doctor -b linux").out;
}

#define assert_lacks(report, part) cr_assert_null(strstr(report, part), "%s in:\n%s", part, report)

Test(doctor, a_missing_pmu_is_not_blamed_on_permissions)
{
    const char *report = examine(0, "0", false, 1);

    assert_contains(report, "no CPU PMU");
    assert_lacks(report, "sysctl");
}

Test(doctor, each_paranoid_level_gets_its_smallest_fix)
{
    assert_contains(examine(4, "0", true, 0), "perf_event_paranoid=2");
    assert_contains(examine(2, "0", true, 0), "perf_event_paranoid=1");
    assert_contains(examine(1, "0", true, 0), "perf_event_paranoid=0");
}

Test(doctor, a_capability_lifts_the_paranoid_level)
{
    const char *report = examine(2, "0000004000000000", true, 0);

    assert_lacks(report, "sysctl");
    assert_contains(examine(2, "0", true, 0), "lacks CAP_PERFMON");
}

Test(doctor, the_watchdog_holds_a_counter)
{
    assert_contains(examine(0, "0", true, 1), "kernel.nmi_watchdog=0");
}

/* The second machine has no PMU, whatever this one has. */
Test(doctor, fails_for_every_backend_that_does_not_open)
{
    static const char *const names[] = {"linux",  "x86",    "arm64", "papi",
                                        "amdgpu", "nvidia", "opencl"};
    static const char *const machines[] = {"", "PMUX_SYSROOT=$PWD refuse_perf"};
    int refusals = 0;

    for (size_t machine = 0; machine < 2; machine++) {
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            const char *said = run("%s pmux stat -b %s -- true", machines[machine], names[i]).err;
            int status = run("%s pmux doctor -b %s", machines[machine], names[i]).status;

            if (strstr(said, "no backend works here")) {
                cr_assert_eq(status, 1, "%s: doctor exits %d", names[i], status);
                refusals++;
            }
        }
    }
    cr_assert_geq(refusals, 3);
    cr_assert_eq(run("pmux doctor -b linux").status, 0);
    cr_assert_eq(run("%s pmux doctor", machines[1]).status, 0);
}

Test(doctor, a_seccomp_filter_is_named)
{
    const char *open = run("pmux doctor -b linux").out;

    assert_contains(run("refuse_perf pmux doctor -b linux").out, "a seccomp filter refuses");
    assert_lacks(open, "a seccomp filter refuses");
}
