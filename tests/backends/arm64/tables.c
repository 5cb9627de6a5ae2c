/* The built-in YAML. */
#include "tests/support/run.h"

#include <stdio.h>

static const char *report(const char *options, const char *counts)
{
    write_file("counts.txt", text(" Performance counter stats for 'x':\n\n%s\n"
                                  " 1.0 seconds time elapsed\n",
                                  counts));
    return run_ok("pmux report --format csv %s counts.txt", options);
}

static void check_table(const char *cpu, const char *path, size_t expected)
{
    const char *table = read_file(path);
    const char *names = run_ok("tail -n +2 %s | cut -d, -f2 | paste -sd, | tr -d '\\r\\n'", path);
    const char *codes = run_ok("tail -n +2 %s | cut -d, -f1 | paste -sd, | tr -d '\\n'", path);
    const char *by_name = run_ok("pmux plan --cpu %s --format csv -e %s", cpu, names);
    const char *by_code = run_ok("pmux plan --cpu %s --format csv -e %s", cpu, codes);
    size_t count = 0;

    for (const char *line = table; (line = strchr(line, '\n')) && *++line; count++) {
        unsigned long code = strtoul(line, NULL, 16);
        const char *name = strchr(line, ',') + 1;

        name = text("%.*s", (int)strcspn(name, "\r\n"), name);
        assert_contains(by_name, text(",%s,config=0x%lx\n", name, code));
        assert_contains(by_code, text(",config=0x%lx\n", code));
    }
    cr_assert_eq(count, expected);
}

Test(tables, every_ai_cpu_event_by_name_and_by_code)
{
    check_table("ascend-aicpu", test_data("arm64/ascend/ai_cpu_events.csv"), 104);
}

Test(tables, every_ts_cpu_event_by_name_and_by_code)
{
    check_table("ascend-tscpu", test_data("arm64/ascend/ts_cpu_events.csv"), 85);
}

Test(tables, both_spellings_of_0x22)
{
    assert_contains(run_ok("pmux plan --cpu ascend-aicpu -e BR__MIS_PRED_RETIRED"), "config=0x22");
    assert_contains(run_ok("pmux plan --cpu ascend-aicpu -e BR_MIS_PRED_RETIRED"), "config=0x22");
    cr_assert_eq(csv_total(report("--cpu ascend-aicpu", "7 r22\n"), "BR_MIS_PRED_RETIRED"), 7);
}

Test(tables, codes_from_0xc0_belong_to_one_core)
{
    assert_contains(run("pmux plan --cpu neoverse-n1 -e STALL_BACKEND_ILOCK").err, "has no event");
    cr_assert_null(csv_field(report("--cpu neoverse-n1", "7 re4\n"), NULL, NULL, NULL,
                             "STALL_BACKEND_ILOCK", "value"));
}

Test(tables, the_ai_cpu_has_a_tree_of_stall_causes)
{
    const char *csv = report("--cpu ascend-aicpu -l 3 -m topdown,IPC,l1d_cache_miss_rate",
                             "1000 r11\n500 r8\n120 r23\n600 r24\n70 re1\n30 re2\n10 re3\n110 re4\n"
                             "40 re5\n50 re6\n400 re7\n90 re8\n310 re9\n60 rea\n80 reb\n5 rec\n"
                             "20 r3\n400 r4\n");
    static const struct {
        const char *name;
        double value;
    } expected[] = {{"Frontend_Bound", 12},    {"Frontend_Cache", 7}, {"Frontend_TLB", 3},
                    {"Frontend_Predecode", 1}, {"Backend_Bound", 60}, {"Backend_Interlock", 11},
                    {"Interlock_Address", 4},  {"Interlock_FPU", 5},  {"Backend_Load", 40},
                    {"Load_Cache", 31},        {"Load_TLB", 6},       {"Backend_Store", 9},
                    {"Store_Buffer", 8},       {"Store_TLB", 0.5},    {"IPC", 0.5},
                    {"l1d_cache_miss_rate", 5}};

    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_near(csv_total(csv, expected[i].name), expected[i].value, 1e-9);
}

Test(tables, the_n2_erratum_ends_with_r0p3)
{
    static const char counts[] = "1000 cpu_cycles\n4000 stall_slot\n90 op_retired\n100 op_spec\n";

    assert_near(csv_total(report("--cpu 0x410fd492", counts), "Retiring"), 36, 1e-9);
    assert_near(csv_total(report("--cpu 0x6d0fd490", counts), "Retiring"), 36, 1e-9);
    assert_near(csv_total(report("--cpu 0x410fd493", counts), "Retiring"), 18, 1e-9);
    assert_near(csv_total(report("--cpu 0x411fd490", counts), "Retiring"), 18, 1e-9);
}

Test(tables, cores_without_slots_get_a_labelled_stall_cycle_tree)
{
    static const char *const cpus[] = {"neoverse-n1", "cortex-a55", "cortex-a76", "0x410fd410"};

    for (size_t i = 0; i < sizeof cpus / sizeof *cpus; i++) {
        const char *csv = report(text("--cpu %s", cpus[i]),
                                 "1000 cpu_cycles\n100 stall_frontend\n300 stall_backend\n");

        assert_near(csv_total(csv, "Frontend_Bound"), 10, 1e-9);
        assert_near(csv_total(csv, "Backend_Bound"), 30, 1e-9);
        cr_assert_eq(csv_count(csv, NULL, NULL, NULL, "Retiring"), 0);
        assert_contains(run_ok("pmux report --cpu %s counts.txt", cpus[i]), "Stall cycles");
    }
}

Test(tables, every_named_cpu_plans_its_whole_tree)
{
    assert_contains(run_ok("for cpu in $(sed -n 's/^\\([a-z][^:]*\\):.*/\\1/p' " SOURCE_DIR
                           "/configs/arm64/cpu-names.yaml); do "
                           "pmux plan --cpu $cpu -l 4 | grep -q config=0x11 || exit 1; "
                           "echo $cpu; done"),
                    "ascend-tscpu");
}
