/* Captures from real machines, against what perf and APerf computed from them. */
#include "tests/support/run.h"

#include <math.h>
#include <stdio.h>

static const char *report(const char *cpu, const char *options, const char *capture)
{
    return run_ok("pmux report --cpu %s %s --format csv %s", cpu, options,
                  test_data(text("arm64/perf-stat/%s.txt", capture)));
}

/* perf prints them as "# 19.6 %  l2_tlb_miss_rate". */
static void check_printed_metrics(const char *capture, size_t expected)
{
    const char *at = read_file(test_data(text("arm64/perf-stat/%s.txt", capture)));
    const char *csv = report("neoverse-n2", "-m mpki,miss_rate,branch", capture);
    size_t count = 0;

    for (; (at = strchr(at, '#')); count++) {
        char *rest, name[64];
        double value = strtod(++at, &rest);

        cr_assert_eq(sscanf(rest, "%*s %63s", name), 1);
        assert_near(csv_total(csv, strcmp(name, "l2d_cache_mpki") ? name : "l2_cache_mpki"), value,
                    0.05);
    }
    cr_assert_eq(count, expected);
}

Test(captures, n2_branch_tlb_and_cache_metrics)
{
    check_printed_metrics("n2-branch", 3);
    check_printed_metrics("n2-tlb-a", 7);
    check_printed_metrics("yitian710-cache", 8);
}

Test(captures, a_ratio_over_an_event_that_read_0_is_unavailable)
{
    const char *csv = report("yitian710", "-m miss_rate", "yitian710-cache");

    cr_assert_str_eq(csv_field(csv, "total", NULL, NULL, "l3d_cache_miss_rate", "status"),
                     "unavailable");
}

Test(captures, n2_retiring_allows_for_the_erratum)
{
    const char *csv = report("neoverse-n2", "", "n2-topdownl1-a");

    assert_near(csv_total(csv, "Retiring"), 4.0, 0.05);
    cr_assert_str_eq(csv_field(csv, "total", NULL, NULL, "Frontend_Bound", "status"),
                     "unavailable");
    csv = report("neoverse-n2-r0p3", "", "n2-topdownl1-a");
    assert_near(csv_total(csv, "Retiring"), -16, 0.05);
    cr_assert_str_eq(csv_field(csv, "total", NULL, NULL, "Retiring", "status"), "suspect");
}

Test(captures, n2_level_1_by_the_sbsa_formulas)
{
    const char *a = report("neoverse-n2", "-m sbsa", "n2-topdownl1-a");
    const char *b = report("neoverse-n2", "-m sbsa", "n2-topdownl1-b");

    assert_near(csv_total(a, "sbsa_frontend_bound"), 27.1, 0.05);
    assert_near(csv_total(a, "sbsa_bad_speculation"), 0.0, 0.05);
    assert_near(csv_total(a, "sbsa_backend_bound"), 69.4, 0.05);
    assert_near(csv_total(b, "sbsa_retiring"), 5, 0.5);
    assert_near(csv_total(b, "sbsa_frontend_bound"), 29, 0.5);
    assert_near(csv_total(b, "sbsa_backend_bound"), 67, 0.5);
}

Test(captures, kunpeng_core_bound)
{
    assert_near(csv_total(report("hip08", "-m core_bound", "hip08-core-bound"), "core_bound"), 63,
                0.5);
}

Test(captures, perfs_generic_names)
{
    const char *stalls = report("cortex-a76", "", "cortex-a76-stalls");

    assert_near(csv_total(stalls, "Backend_Bound"), 84.39, 0.005);
    assert_near(csv_total(stalls, "Frontend_Bound"), 0, 0.005);
    assert_near(csv_total(report("cortex-a76", "", "cortex-a76-ipc"), "IPC"), 0.22, 0.005);
    assert_near(csv_total(report("graviton2", "", "graviton2-default"), "IPC"), 1.15, 0.005);
}

/* APerf counts each metric's two events as a group. This writes them as `perf stat -A -I -x,`
 * does, with a running time that tells the groups apart. */
static void write_aperf_capture(void)
{
    run_ok("tr -d ' \\n\"' <%s | sed 's/scale/\\n/g' | "
           "sed -n 's/.*{name:\\([a-z0-9-]*\\),nrs.*config:\\([0-9]*\\)}.*config:\\([0-9]*\\)}.*/"
           "\\1,\\2,\\3/p' >codes.csv",
           test_data("arm64/aperf/graviton2-run1.events.json"));
    run_ok(
        "awk -F, 'NR == FNR { above[$1] = $2; below[$1] = $3; group[$1] = NR; next } FNR > 1 {"
        "  line = \"%%d.000000000,CPU%%d,%%s,,r%%x,%%d,100.00,,\\n\";"
        "  printf line, $1 + 1, $3, $5, above[$4], 1000 + group[$4];"
        "  printf line, $1 + 1, $3, $6, below[$4], 1000 + group[$4] }' codes.csv %s >capture.csv",
        test_data("arm64/aperf/graviton2-run1.counts.csv"));
}

Test(captures, aperfs_1428_values)
{
    const char *expected = read_file(test_data("arm64/aperf/graviton2-run1.expected.csv"));
    const char *command = "pmux report --cpu graviton2 -c arm64/aperf --format csv --by interval";
    const char *by_cpu[16], *summed;
    size_t count = 0;

    write_aperf_capture();
    summed = run_ok("%s capture.csv | grep -v ,counter,", command);
    for (int cpu = 0; cpu < 16; cpu++)
        by_cpu[cpu] = run_ok("%s -C %d capture.csv | grep -v ,counter,", command, cpu);
    for (const char *line = expected; (line = strchr(line, '\n')) && *++line; count++) {
        char cpu[8], name[32], value[32], *rest;
        long interval = strtol(line, &rest, 10);
        const char *csv, *id;
        double ours;

        cr_assert_eq(sscanf(rest, ",%7[^,],%31[^,],%31s", cpu, name, value), 3);
        csv = strcmp(cpu, "all") == 0 ? summed : by_cpu[strtol(cpu, NULL, 10)];
        id = strstr(csv, text("\ninterval,%ld", interval + 1));
        cr_assert_not_null(id);
        id += strlen("\ninterval,");
        ours = csv_value(csv, "interval", text("%.*s", (int)strcspn(id, ","), id), NULL, name);
        /* APerf cuts its values to two decimals. */
        assert_near(ours, strtod(value, NULL) + 0.005, 0.005 + 1e-9);
    }
    cr_assert_eq(count, 1428);
}
