/* The backend on sysfs trees as Arm machines have them, with the simulated PMU behind them. */
#include "tests/support/run.h"

#include <sched.h>

#define PMUS "root/sys/bus/event_source/devices"
#define CPUS "root/sys/devices/system/cpu"

static void add_pmu(const char *name, int type, const char *cpus, const char *slots)
{
    static const struct {
        const char *name;
        unsigned code;
    } events[] = {{"l1d_cache_refill", 0x03}, {"l1d_cache", 0x04},      {"inst_retired", 0x08},
                  {"cpu_cycles", 0x11},       {"stall_frontend", 0x23}, {"stall_backend", 0x24}};

    write_file(text(PMUS "/%s/type", name), text("%d\n", type));
    write_file(text(PMUS "/%s/cpus", name), text("%s\n", cpus));
    write_file(text(PMUS "/%s/format/event", name), "config:0-15\n");
    write_file(text(PMUS "/%s/format/long", name), "config1:0\n");
    write_file(text(PMUS "/%s/format/rdpmc", name), "config1:1\n");
    write_file(text(PMUS "/%s/caps/slots", name), text("%s\n", slots));
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        write_file(text(PMUS "/%s/events/%s", name, events[i].name),
                   text("event=0x%04x\n", events[i].code));
}

static void add_cpus(int first, int last, unsigned midr)
{
    for (int cpu = first; cpu <= last; cpu++)
        write_file(text(CPUS "/cpu%d/regs/identification/midr_el1", cpu), text("0x%016x\n", midr));
}

static int allowed_cpu(int index)
{
    cpu_set_t allowed;

    cr_assert(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && index-- == 0)
            return cpu;
    cr_skip_test("needs two CPUs");
    return -1;
}

static const char *pmux_with(int counters)
{
    return text("env PMUX_SYSROOT=$PWD/root ASAN_OPTIONS=verify_asan_link_order=0 "
                "LD_PRELOAD=" BUILD_DIR "/tests/lib/arm64_simulated_pmu.so SIMULATED_COUNTERS=%d "
                "SIMULATED_LITTLE=%d SIMULATED_BIG=%d pmux",
                counters, allowed_cpu(0), allowed_cpu(1));
}

/* An RK3588, cut down to one CPU of each type. */
static void make_big_little(void)
{
    int little = allowed_cpu(0), big = allowed_cpu(1);

    write_file(CPUS "/online", text("%d,%d\n", little, big));
    add_pmu("armv8_cortex_a55", 1000, text("%d", little), "0x00000000");
    add_pmu("armv8_cortex_a76", 1001, text("%d", big), "0x00000000");
    add_cpus(little, little, 0x412fd050);
    add_cpus(big, big, 0x414fd0b0);
}

static void make_server(unsigned midr)
{
    write_file(CPUS "/online", "0-3\n");
    add_pmu("armv8_pmuv3_0", 1000, "0-3", "0x00000000");
    add_cpus(0, 3, midr);
    write_file(PMUS "/arm_spe_0/type", "1002\n");
    write_file(PMUS "/arm_spe_0/cpumask", "0-3\n");
}

static const char *measure(int counters, const char *options, const char *command)
{
    run_ok("%s stat -b arm64 --format csv -o out.csv %s -- env -u LD_PRELOAD %s",
           pmux_with(counters), options, command);
    return read_file("out.csv");
}

static const char *spin_on(int cpu)
{
    return text("taskset -c %d sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done'", cpu);
}

Test(machines, each_cluster_has_its_own_model_and_events)
{
    const char *plan;

    make_big_little();
    plan = run_ok("%s plan -b arm64 -e STALL_BACKEND_LD,CPU_CYCLES --format csv", pmux_with(6));
    assert_contains(plan, "armv8_cortex_a55,STALL_BACKEND_LD,config=0xe7");
    assert_contains(plan, "armv8_cortex_a76,CPU_CYCLES,config=0x11");
    cr_assert(!strstr(plan, "armv8_cortex_a76,STALL_BACKEND_LD"), "%s", plan);
}

Test(machines, time_on_the_other_cluster_is_not_scaled)
{
    const char *csv, *little = "armv8_cortex_a55", *big = "armv8_cortex_a76";
    double on_little, on_big, whole;

    make_big_little();
    write_file("both", text("%s\n%s\n", spin_on(allowed_cpu(0)), spin_on(allowed_cpu(1))));
    csv = measure(6, "-b linux -e CPU_CYCLES,task-clock", "sh both");
    on_little = csv_value(csv, "total", NULL, little, "CPU_CYCLES");
    on_big = csv_value(csv, "total", NULL, big, "CPU_CYCLES");
    whole = csv_total(csv, "task-clock");
    cr_assert(on_little > 0 && on_big > 0, "%s", csv);
    assert_near(on_little + on_big, whole, whole / 4); /* scaling would double it */
}

Test(machines, the_counter_count_comes_from_a_group_that_runs)
{
    make_big_little();
    assert_contains(run("%s doctor -b arm64", pmux_with(3)).out,
                    "Cortex-A76 (0x414fd0b0) with 3 counters and the cycle counter");
}

Test(machines, groups_fit_the_counters_that_run)
{
    static const char *const events[] = {"INST_RETIRED", "L1D_CACHE", "L1D_CACHE_REFILL",
                                         "STALL_FRONTEND", "STALL_BACKEND"};
    const char *csv;

    make_big_little();
    csv = measure(2, "-e INST_RETIRED,L1D_CACHE,L1D_CACHE_REFILL,STALL_FRONTEND,STALL_BACKEND",
                  spin_on(allowed_cpu(1)));
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        cr_assert_str_neq(csv_field(csv, "total", NULL, "armv8_cortex_a76", events[i], "status"),
                          "unavailable", "%s", csv);
}

Test(machines, a_code_that_nothing_vouches_for_is_no_zero)
{
    const char *csv, *big = "armv8_cortex_a76";

    make_big_little();
    csv = measure(6, "-e L2D_CACHE,LD_SPEC,SVE_INST_SPEC,r1234", spin_on(allowed_cpu(1)));
    assert_contains(csv_field(csv, "total", NULL, big, "L2D_CACHE", "reason"), "not implement");
    assert_contains(csv_field(csv, "total", NULL, big, "SVE_INST_SPEC", "reason"), "has no event");
    cr_assert_str_eq(csv_field(csv, "total", NULL, big, "r1234", "status"), "unavailable");
    cr_assert_str_eq(csv_field(csv, "total", NULL, big, "r1234", "value"), "");
    cr_assert_eq(csv_value(csv, "total", NULL, big, "LD_SPEC"), 0);
}

Test(machines, a_lone_pmu_is_called_cpu_and_known_by_midr)
{
    make_server(0x411fd401);
    assert_contains(run("%s doctor -b arm64", pmux_with(6)).out, "Neoverse V1 (0x411fd401)");
    assert_contains(run_ok("%s plan -b arm64 -e armv8_pmuv3_0/event=0x11/", pmux_with(6)), "cpu");
}

Test(machines, one_pmu_over_unlike_cores_has_only_architectural_events)
{
    struct outcome outcome;

    make_server(0x412fd050);
    add_cpus(2, 3, 0x414fd0b0);
    outcome = run("%s plan -b arm64 -e STALL_BACKEND_LD", pmux_with(6));
    cr_assert_neq(outcome.status, 0, "%s", outcome.out);
    assert_contains(run_ok("%s plan -b arm64 -e STALL_BACKEND", pmux_with(6)), "config=0x24");
}

Test(machines, a_guest_without_a_pmu_is_told_the_fix)
{
    write_file(PMUS "/software/type", "1\n");
    assert_contains(run("%s doctor -b arm64", pmux_with(6)).out, "pmu=on");
}
