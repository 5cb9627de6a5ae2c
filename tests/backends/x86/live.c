/* `pmux stat` on simulated PMUs. The rates behind the expected values are in simulator/machines.c.
 */
#include "tests/backends/x86/sysroot.h"

#include <stdlib.h>

struct measurement {
    const char *csv, *notes, *out;
};

static struct measurement measure_command(const char *machine, const char *options,
                                          const char *command)
{
    struct outcome outcome =
        run("%s pmux stat -b x86 --format csv -o report.csv %s -- %s", machine, options, command);

    cr_assert_eq(outcome.status, 0, "%s: %s", options, outcome.err);
    return (struct measurement){read_file("report.csv"), outcome.err, outcome.out};
}

static const char *measure(const char *machine, const char *flags, const char *options)
{
    return measure_command(simulate(machine, flags), options, "true").csv;
}

static const char *field_of(const char *csv, const char *name, const char *field)
{
    const char *value = csv_field(csv, "total", NULL, NULL, name, field);

    cr_assert(value, "no %s in:\n%s", name, csv);
    return value;
}

#define assert_status(csv, name, status) cr_assert_str_eq(field_of(csv, name, "status"), status)
#define assert_total(csv, name, value) assert_near(csv_total(csv, name), value, (value)*1e-5)

static void assert_level_1(const char *csv, const char *device, double frontend, double wasted,
                           double retiring, double backend)
{
    assert_near(csv_value(csv, "total", NULL, device, "Frontend_Bound"), frontend, 0.01);
    assert_near(csv_value(csv, "total", NULL, device, "Bad_Speculation"), wasted, 0.01);
    assert_near(csv_value(csv, "total", NULL, device, "Retiring"), retiring, 0.01);
    assert_near(csv_value(csv, "total", NULL, device, "Backend_Bound"), backend, 0.01);
}

static void assert_golden_cove_tree(const char *csv)
{
    assert_level_1(csv, NULL, 20, 10, 30, 40);
    assert_total(csv, "Fetch_Latency", 15);
    assert_total(csv, "Fetch_Bandwidth", 5);
    assert_total(csv, "Branch_Mispredicts", 8);
    assert_total(csv, "Machine_Clears", 2);
    assert_total(csv, "Memory_Bound", 30);
    assert_total(csv, "Core_Bound", 10);
    assert_total(csv, "Light_Operations", 25);
    assert_total(csv, "Heavy_Operations", 5);
}

Test(x86_live, counts_two_levels_in_one_group_that_slots_leads)
{
    const char *csv = measure("sapphire-rapids", "watchdog", "");

    assert_golden_cove_tree(csv);
    assert_total(csv, "IPC", 1.5);
    cr_assert_null(strstr(csv, "estimated"), "%s", csv);
    cr_assert_null(strstr(csv, "unavailable"), "%s", csv);
}

Test(x86_live, a_sleeper_gets_no_advice_on_how_its_code_runs)
{
    const char *machine = simulate("sapphire-rapids", "");
    const char *advice = "Memory_Bound: ";
    const char *alone = run_ok("%s pmux stat -b x86 -- sleep 0.1 2>&1", machine);
    const char *asleep = run_ok("%s pmux stat -b x86,linux -- sleep 2 2>&1", machine);

    cr_assert(strstr(alone, advice), "%s", alone);
    cr_assert(strstr(asleep, "Sleep_Wait, ") && !strstr(asleep, advice), "%s", asleep);
}

Test(x86_live, adds_the_leader_that_an_event_needs)
{
    const char *csv = measure("icelake", "", "-e cycles,topdown-retiring");

    assert_total(csv, "topdown-retiring", 3e9);
    assert_total(csv, "cycles", 2e9);
    assert_level_1(measure("icelake", "", "-l 1"), "cpu", 20, 10, 30, 40);
}

Test(x86_live, scales_each_group_by_its_own_share_of_the_time)
{
    const char *csv =
        measure("sapphire-rapids", "", "-e r1d1,r2d1,r4d1,r10d1,r20d1,r40d1,r1d0,r2d0");

    assert_total(csv, "r1d1", 0x1d1 * 1000.0);
    assert_total(csv, "r2d0", 0x2d0 * 1000.0);
    assert_status(csv, "r1d1", "estimated");
    assert_near(strtod(field_of(csv, "r1d1", "coverage"), NULL), 0.5, 0.001);
}

Test(x86_live, every_built_in_metric_has_a_value_on_every_machine)
{
    static const char *const machines[] = {"skylake",         "skylake-no-smt", "icelake", "guest",
                                           "sapphire-rapids", "alder-lake",     "zen4"};

    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        const char *csv =
            measure(machines[i], "watchdog", "-l 3 -m topdown,cache,tlb,branch,frontend,flops");

        cr_assert(csv_count(csv, "total", NULL, NULL, NULL) > 35, "%s", csv);
        cr_assert_str_empty(run("grep ',metric,.*,unavailable,' report.csv").out, "%s:\n%s",
                            machines[i], csv);
    }
}

Test(x86_live, leaves_the_watchdog_a_counter)
{
    static const char *const six = "-e '{r1c1,r1c2,r1c3,r1c4,r1c5,r1c6}'";
    const char *csv = measure("zen4", "", six);

    assert_status(csv, "r1c6", "measured");
    csv = measure("zen4", "watchdog", six);
    assert_status(csv, "r1c6", "estimated");
    assert_total(csv, "r1c1", 0x1c1 * 1000.0);
    assert_total(csv, "r1c6", 0x1c6 * 1000.0);
}

Test(x86_live, plans_around_the_counters_that_other_programs_hold)
{
    const char *machine = simulate("zen4", "watchdog held=2");
    struct measurement result = measure_command(machine, "-e r1c1,r1c2,r1c3,r1c4,r1c5", "true");

    assert_total(result.csv, "r1c1", 0x1c1 * 1000.0);
    assert_total(result.csv, "r1c5", 0x1c5 * 1000.0);
    assert_contains(result.notes, "other programs hold 2 of the 6 counters");
    assert_contains(run("%s pmux doctor -b x86", machine).out, "other programs hold 2");
    assert_golden_cove_tree(measure("sapphire-rapids", "slots-held", ""));
}

Test(x86_live, counts_on_the_fixed_counters_when_others_hold_all_the_rest)
{
    const char *csv = measure("sapphire-rapids", "held=8", "-m IPC -e branches");

    assert_total(csv, "IPC", 1.5);
    cr_assert_str_empty(field_of(csv, "branches", "value"));
    assert_contains(field_of(csv, "branches", "reason"), "other programs hold");
}

Test(x86_live, never_reports_0_for_a_group_that_did_not_run)
{
    const char *csv = measure("zen4", "held=1 later", "-e r1c1,r1c2,r1c3,r1c4,r1c5,r1c6");

    assert_contains(field_of(csv, "r1c1", "reason"), "other programs hold");
    cr_assert_str_empty(field_of(csv, "r1c1", "value"));
}

Test(x86_live, takes_no_0_from_a_dead_pmu)
{
    const char *machine = simulate("zen4", "dead");
    const char *csv = measure_command(machine, "-m topdown,dram -e instructions", "true").csv;
    struct outcome doctor = run("%s pmux doctor -b x86", machine);

    assert_contains(field_of(csv, "instructions", "reason"), "stay at 0");
    cr_assert_str_empty(run("grep -E ',(cpu|uncore),.*,measured,|bottleneck' report.csv").out);
    assert_contains(doctor.out, "stay at 0");
    cr_assert_eq(doctor.status, 1);
}

Test(x86_live, gives_no_tree_where_a_filter_keeps_its_events_at_0)
{
    const char *machine = simulate("guest", "only-basic");
    const char *csv = measure_command(machine, "-m topdown,IPC,branch", "true").csv;

    assert_total(csv, "IPC", 1.5);
    assert_total(csv, "Branch_MPKI", 2);
    assert_contains(field_of(csv, "Bad_Speculation", "reason"), "filters");
    cr_assert_null(strstr(csv, "bottleneck"), "%s", csv);
    assert_contains(run("%s pmux doctor -b x86", machine).out, "filter");
    /* This one could well be 0. */
    assert_status(measure_command(machine, "-e MACHINE_CLEARS.COUNT", "true").csv,
                  "MACHINE_CLEARS.COUNT", "suspect");
}

Test(x86_live, keeps_the_nodes_that_a_filter_leaves)
{
    const char *csv = measure("guest", "no-memory", "");

    assert_level_1(csv, "cpu", 20, 10, 30, 40);
    assert_total(csv, "Fetch_Latency", 15);
    assert_status(csv, "Memory_Bound", "unavailable");
    assert_status(csv, "Core_Bound", "unavailable");
    cr_assert_str_eq(field_of(csv, "Backend_Bound", "mark"), "bottleneck");
}

Test(x86_live, counts_only_architectural_events_under_a_kernel_older_than_a_hybrid_cpu)
{
    const char *machine = simulate("alder-lake-as-one", ""), *csv;

    write_file("root/sys/bus/event_source/devices/cpu/caps/pmu_name", "generic_arch_v5+\n");
    csv = measure_command(machine, "-m topdown,IPC", "true").csv;
    assert_total(csv, "IPC", 2);
    assert_contains(field_of(csv, "Backend_Bound", "reason"), "older than this hybrid CPU");
    write_file("root/sys/bus/event_source/devices/cpu/caps/pmu_name", "alderlake_hybrid\n");
    cr_assert_null(strstr(measure_command(machine, "-m topdown", "true").csv, "older than"));
}

Test(x86_live, leaves_out_a_kind_of_core_that_is_offline)
{
    const char *machine = simulate("alder-lake", "");

    write_file("root/sys/bus/event_source/devices/cpu_atom/cpus", "\n");
    run_ok(text("%s pmux stat -o report.csv -m topdown,IPC -- true", machine));
    assert_level_1(read_file("report.csv"), "cpu_core", 20, 10, 30, 40);
    cr_assert_str_empty(run("grep cpu_atom report.csv").out);
}

Test(x86_live, gives_an_offcore_value_of_0_a_register)
{
    const char *csv = measure("sapphire-rapids", "",
                              "-e cpu/event=0x2a,umask=1,offcore_rsp=0,name=a/ -e "
                              "cpu/event=0x2a,umask=1,offcore_rsp=1,name=b/ "
                              "-e cpu/event=0x2a,umask=1,offcore_rsp=2,name=c/");

    assert_total(csv, "a", 0x12a * 1000.0);
    assert_total(csv, "b", 0x12a * 1000.0);
    assert_total(csv, "c", 0x12a * 1000.0);
}

Test(x86_live, gives_zen_five_categories)
{
    const char *csv = measure("zen4", "watchdog", "");

    assert_level_1(csv, "cpu", 20, 10, 30, 35);
    assert_total(csv, "SMT_Contention", 5);
    assert_total(csv, "frontend_bound_latency", 15);
    assert_total(csv, "backend_bound_memory", 28);
    assert_total(measure("zen4", "watchdog", "-m FLOPs,cache"), "FLOPs", 5e9);
}

Test(x86_live, uses_only_the_counters_that_a_guest_is_offered)
{
    const char *machine = simulate("guest", "");
    const char *csv = measure_command(machine, "-m topdown -e topdown-retiring", "true").csv;

    assert_golden_cove_tree(csv);
    assert_status(csv, "topdown-retiring", "unavailable");
    assert_contains(field_of(csv, "topdown-retiring", "reason"), "hypervisors");
    assert_contains(run("%s pmux doctor", machine).out, "offers 4 of its 8 general counters");
}

Test(x86_live, finds_a_skylake_thread_s_share_of_the_core)
{
    const char *csv = measure("skylake", "", "-l 1");

    assert_level_1(csv, "cpu", 20, 10, 30, 40);
    cr_assert(csv_field(csv, "total", NULL, NULL, "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE", "value"));
    csv = measure("skylake", "", "-a -l 1 -m topdown");
    assert_level_1(csv, "cpu", 20, 10, 30, 40);
    assert_status(csv, "Backend_Bound", "measured");
    csv = measure("skylake-no-smt", "unprivileged", "-l 1");
    assert_level_1(csv, "cpu", 20, 10, 30, 40);
    assert_status(csv, "Backend_Bound", "measured");
}

Test(x86_live, falls_back_to_what_an_unprivileged_user_may_count)
{
    const char *machine = simulate("skylake", "unprivileged");
    struct measurement result = measure_command(
        machine, "-l 1 --no-multiplex -e instructions,CPU_CLK_UNHALTED.THREAD_ANY", "true");

    assert_level_1(result.csv, "cpu", 20, 10, 30, 40);
    assert_status(result.csv, "Frontend_Bound", "measured");
    assert_status(result.csv, "Bad_Speculation", "estimated");
    assert_total(result.csv, "instructions", 0.8 * 1.7e9);
    assert_contains(field_of(result.csv, "CPU_CLK_UNHALTED.THREAD_ANY", "reason"), "paranoid=0");
    assert_contains(run("%s pmux stat -b x86 -- true", machine).err, "user mode only");
}

Test(x86_live, separates_user_and_kernel_mode)
{
    const char *csv = measure("icelake", "", "-e cycles:u,INST_RETIRED.ANY:SUP");

    assert_total(csv, "cycles:u", 0.8 * 2e9);
    assert_total(csv, "INST_RETIRED.ANY:SUP", 0.2 * 3e9);
}

Test(x86_live, gives_each_kind_of_core_a_tree_and_does_not_scale_time_on_the_other)
{
    const char *csv = measure("alder-lake", "", "-m topdown -l 1 -e instructions");

    assert_level_1(csv, "cpu_core", 20, 10, 30, 40);
    assert_level_1(csv, "cpu_atom", 30, 5, 50, 15);
    assert_near(csv_value(csv, "total", NULL, "cpu_core", "instructions"), 0.75 * 3e9, 0);
    assert_near(csv_value(csv, "total", NULL, "cpu_atom", "instructions"), 0.25 * 4e9, 0);
    cr_assert_null(strstr(csv, "estimated"), "%s", csv);
}

Test(x86_live, says_in_one_line_that_the_program_did_not_run_on_a_kind_of_core)
{
    const char *machine = simulate("alder-lake", "");
    const char *text = run("%s pmux stat -b x86 --option cpus=0,2 -- true", machine).err;

    assert_contains(text,
                    "  the tree topdown, IPC: the program did not run on the cores of cpu_atom\n");
    cr_assert_null(strstr(text, "division"), "%s", text);
}

Test(x86_live, scales_a_hybrid_core_for_multiplexing_alone)
{
    const char *csv = measure("alder-lake", "", "-e r1d1,r2d1,r4d1,r10d1,r20d1");

    assert_near(csv_value(csv, "total", NULL, "cpu_core", "r1d1"), 0.75 * 0x1d1 * 1000, 1);
    cr_assert_str_eq(csv_field(csv, "total", NULL, "cpu_core", "r1d1", "status"), "estimated");
    assert_near(csv_value(csv, "total", NULL, "cpu_atom", "r1d1"), 0.25 * 0x1d1 * 1000, 0);
    cr_assert_str_eq(csv_field(csv, "total", NULL, "cpu_atom", "r1d1", "status"), "measured");
    csv = measure("alder-lake", "", "-a -e instructions");
    assert_near(csv_value(csv, "total", NULL, "cpu_core", "instructions"), (1 + 2 + 5 + 6) * 3e9,
                0);
    assert_near(csv_value(csv, "total", NULL, "cpu_atom", "instructions"), (3 + 4 + 7 + 8) * 4e9,
                0);
}

Test(x86_live, reruns_the_command_in_place_of_multiplexing)
{
    struct measurement result =
        measure_command(simulate("sapphire-rapids", ""),
                        "--no-multiplex -e r1d1,r2d1,r4d1,r10d1,r20d1", "echo run");

    cr_assert_str_eq(result.out, "run\nrun\n");
    assert_status(result.csv, "r1d1", "measured");
    assert_status(result.csv, "r20d1", "measured");
    assert_total(result.csv, "r20d1", 0x20d1 * 1000.0);
}

Test(x86_live, drills_only_below_the_bottleneck)
{
    struct measurement result = measure_command(simulate("zen4", ""), "--drill", "echo run");

    cr_assert_str_eq(result.out, "run\nrun\n");
    assert_level_1(result.csv, "cpu", 20, 10, 30, 35);
    assert_total(result.csv, "backend_bound_memory", 28);
    cr_assert_eq(csv_count(result.csv, "total", NULL, NULL, "ex_ret_ucode_ops"), 0);
}

/* CPU N runs at N + 1 times the rate, and the siblings of CPUs 0-3 are 4-7. */
Test(x86_live, adds_up_cores_and_sockets)
{
    const char *csv = measure("sapphire-rapids", "", "-a --by socket -e instructions -m IPC");

    assert_total(csv, "instructions", 36 * 3e9);
    assert_near(csv_value(csv, "socket", "0", NULL, "instructions"), (1 + 2 + 5 + 6) * 3e9, 0);
    assert_near(csv_value(csv, "socket", "1", NULL, "IPC"), 1.5, 1e-6);
    csv = measure("sapphire-rapids", "", "-a --by core -e instructions");
    cr_assert_eq(csv_count(csv, "core", NULL, NULL, "instructions"), 4);
    assert_near(csv_value(csv, "core", NULL, NULL, "instructions"), (1 + 5) * 3e9, 0);
}

Test(x86_live, counts_a_command_on_each_cpu)
{
    const char *csv = measure("icelake", "", "--by cpu -e instructions");

    assert_near(csv_value(csv, "cpu", "0", NULL, "instructions"), 0.75 * 3e9, 0);
    assert_near(csv_value(csv, "cpu", "3", NULL, "instructions"), 0.25 * 3e9, 0);
    assert_total(csv, "instructions", 3e9);
    assert_status(csv, "instructions", "measured");
}

/* The uncore is reached through CPUs 0 and 2. */
Test(x86_live, sums_the_memory_controllers_of_each_socket)
{
    const char *csv = measure("sapphire-rapids", "", "-a --by socket -m dram");
    double seconds = csv_total(csv, "duration_time") / 1e9;

    assert_near(csv_value(csv, "socket", "0", "uncore", "UNC_M_CAS_COUNT.RD"), 3 * 3e6, 0);
    assert_near(csv_value(csv, "socket", "1", "uncore", "UNC_M_CAS_COUNT.RD"), 3 * 3 * 3e6, 0);
    assert_total(csv, "DRAM_Bandwidth", 64 * 12 * 4e6 / 1e9 / seconds);
    assert_total(measure("zen4", "", "-m dram"), "umc_cas_cmd.wr", (1 + 3) * 1e6);
    assert_contains(field_of(measure("guest", "", "-m dram"), "DRAM_Bandwidth", "reason"),
                    "no imc PMU");
    assert_contains(
        field_of(measure("zen4", "unprivileged", "-m dram"), "DRAM_Bandwidth", "reason"),
        "perf_event_paranoid=0");
}

Test(x86_live, weighs_floating_point_instructions_by_their_width)
{
    const char *csv = measure("sapphire-rapids", "", "-m flops");

    assert_total(csv, "FLOPs", (1 + 2 * 3 + 4 * 4 + 8 * 2 + 5 + 4 * 6 + 8 * 7 + 16 * 8) * 1e6);
    assert_status(csv, "FLOPs", "measured");
}

Test(x86_live, gives_an_unknown_cpu_the_generic_events_and_says_so)
{
    const char *machine = simulate("future", "");
    const char *csv = measure_command(machine, "-m IPC,branch,cache", "true").csv;

    assert_total(csv, "IPC", (double)0xc0 / 0x3c);
    assert_total(csv, "L1D_Cache_MPKI", 1000.0 * 0x151 / 0xc0);
    assert_status(csv, "L1I_Cache_MPKI", "unavailable");
    assert_contains(run("%s pmux stat -b x86 -- true", machine).err,
                    "no definitions for the CPU GenuineIntel-21-7-4");
}

Test(x86_live, does_not_count_what_can_only_be_sampled)
{
    const char *csv = measure("icelake", "", "-e cycles,cpu/event=0xcd,umask=1,ldlat=4,name=slow/");

    assert_contains(field_of(csv, "slow", "reason"), "--by function");
    assert_total(csv, "cycles", 2e9);
}

/* The report, after which the file `sampled` says what the kernel was asked for. */
static struct measurement sample(const char *name, const char *options)
{
    const char *machine = simulate(name, "");

    run_ok("rm -f sampled; cp /sys/devices/system/cpu/online root/sys/devices/system/cpu/");
    return measure_command(machine, text("--by function %s", options),
                           "sh -c 'i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done'");
}

Test(x86_live, asks_for_precise_samples_only_where_the_event_has_them)
{
    const char *csv = sample("skylake", "-m Frontend_Bound,ITLB_MPKI -l 1").csv;

    assert_contains(read_file("sampled"), "config=0x1c6 config1=0x400406 precise=2");
    assert_contains(read_file("sampled"), "config=0xe85 config1=0 precise=0");
    cr_assert(csv_count(csv, "function", NULL, NULL, "FRONTEND_RETIRED.LATENCY_GE_4"), "%s", csv);
    assert_contains(sample("skylake", "-e branch-misses:pp").notes, "no precise samples");
    assert_contains(read_file("sampled"), "config=0xc5 config1=0 precise=0");
}

Test(x86_live, leaves_the_most_precise_counter_to_an_event_that_is_sampled_alone)
{
    sample("sapphire-rapids", "-e branch-misses");
    assert_contains(read_file("sampled"), "config=0xc5 config1=0 precise=3");
    sample("sapphire-rapids", "-e branch-misses,branches");
    assert_contains(read_file("sampled"), "config=0xc5 config1=0 precise=2");
    assert_contains(read_file("sampled"), "config=0xc4 config1=0 precise=2");
}

Test(x86_live, leaves_out_guests_where_the_pmu_cannot_count_them)
{
    assert_golden_cove_tree(measure("sapphire-rapids", "host-only", ""));
}

#ifdef __x86_64__
Test(x86_live, reads_regions_with_rdpmc)
{
    const char *machine = simulate("sapphire-rapids", "");
    struct measurement result =
        measure_command(machine, "--by region -e instructions", "x86_regions");

    cr_assert(strtol(result.out, NULL, 10) >= 200, "rdpmc ran %s times", result.out);
    assert_near(csv_value(result.csv, "region", "short", NULL, "instructions"), 100 * 3e4, 0);
    assert_near(csv_value(result.csv, "region", "long", NULL, "instructions"), 3e9, 0);
    result = measure_command(machine, "--by region -m topdown", "x86_regions");
    cr_assert(strtol(result.out, NULL, 10) >= 200, "rdpmc ran %s times", result.out);
    assert_near(csv_value(result.csv, "region", "short", NULL, "Memory_Bound"), 30, 0.5);
    assert_near(csv_value(result.csv, "region", "long", NULL, "Memory_Bound"), 30, 0.01);
}
#endif
