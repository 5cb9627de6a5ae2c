/* The built-in YAML, against the results of perf and toplev and against counts worked by hand. */
#include "tests/backends/x86/plan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *cpu_options(const char *file, const char *database)
{
    return text("--cpu %.*s --smt on %s", (int)strcspn(database, "-"),
                strstr(file, "gnr") ? "gnr" : database,
                strstr(file, "builtin") ? "--set INT_MISC.UOP_DROPPING=0" : "");
}

/* Level 3 of the back end needs the vendor's database. */
static bool is_built_in(const char *file)
{
    return !strstr(file, "tgl-run-3") && !strstr(file, "tgl-run-4");
}

Test(x86_builtin, reproduces_the_percentages_that_perf_printed)
{
    const char *folder = test_data("x86/captures"), *csv = NULL, *last = "";
    char *lines = (char *)read_file(text("%s/expected.csv", folder)), *line;
    unsigned checked = 0;

    while ((line = strsep(&lines, "\r\n"))) {
        const char *fields[7], *metric, *device, *status;

        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] = line ? strsep(&line, ",") : "";
        if (strncmp(fields[6], "match", 5) != 0 || !is_built_in(fields[0]))
            continue;
        if (strcmp(fields[0], last) != 0)
            csv = run_ok("pmux report --format csv -l 2 %s %s/%s",
                         cpu_options(fields[0], fields[1]), folder, fields[0]);
        last = fields[0];
        device = fields[2][0] ? fields[2] : NULL;
        metric = fields[3] + (strncmp(fields[3], "tma_", 4) == 0 ? 4 : 0);
        status = csv_field(csv, "total", NULL, device, metric, "status");
        cr_assert(status, "%s lacks %s:\n%s", last, metric, csv);
        if (strcmp(fields[4], "nan") == 0)
            cr_expect_str_eq(status, "unavailable", "%s: %s", last, metric);
        else
            cr_expect(fabs(csv_value(csv, "total", NULL, device, metric) -
                           strtod(fields[4], NULL)) <= 0.06,
                      "%s: %s is not %s", last, metric, fields[4]);
        checked++;
    }
    cr_assert_geq(checked, 290);
}

Test(x86_builtin, agrees_with_toplev_down_to_level_3)
{
    static const char *const cpus[] = {"skx", "icx", "spr"};

    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        const char *folder = test_data(text("x86/toplev-synthetic/%s", cpus[i]));
        const char *csv = run_ok("pmux report --cpu %s --smt off -l 3 --by interval --format csv "
                                 "%s/counts.named.csv",
                                 cpus[i], folder);
        const char *first = csv_field(csv, "interval", NULL, NULL, "Retiring", "id");
        char *lines = (char *)run_ok("grep -E '^1,.*,1.?$' %s/expected.csv", folder), *line;
        unsigned checked = 0;

        while ((line = strsep(&lines, "\n")) && *line) {
            const char *metric = (strsep(&line, ","), strsep(&line, ","));
            double expected = strtod(strchr(line, ',') + 1, NULL);

            if (!csv_count(csv, "interval", first, NULL, metric))
                continue;
            cr_expect(fabs(csv_value(csv, "interval", first, NULL, metric) - expected) <= 0.06,
                      "%s: %s is not %g", cpus[i], metric, expected);
            checked++;
        }
        cr_assert_eq(checked, 16, "%s: %u nodes", cpus[i], checked);
    }
}

/* `counts` is "COUNT EVENT COUNT EVENT ...". */
static const char *report_on(const char *options, const char *counts)
{
    const char *capture = "";
    char count[32], event[128];

    for (int length; sscanf(counts, "%31s %127s%n", count, event, &length) == 2; counts += length)
        capture = text("%s%s;;%s;1000000000;100.00;;\n", capture, count, event);
    return run_ok("pmux report --format csv %s %s", options, write_file("counts.csv", capture));
}

Test(x86_builtin, knows_the_width_of_each_core)
{
    static const struct {
        const char *cpu;
        double width;
    } e_cores[] = {{"snr", 4}, {"alderlaken", 5}, {"srf", 6}, {"cwf", 8}};
    const char *csv;

    for (size_t i = 0; i < COUNT_OF(e_cores); i++) {
        csv = report_on(text("--cpu %s", e_cores[i].cpu), "1000 cycles 1200 TOPDOWN_FE_BOUND.ALL");
        assert_near(csv_total(csv, "Frontend_Bound"), 120 / e_cores[i].width, 1e-6);
    }
    csv = report_on("--cpu zen5",
                    "1000 ls_not_halted_cyc 2000 de_no_dispatch_per_slot.no_ops_from_frontend "
                    "100 cpu/event=0x1a0,umask=1,cmask=8/ 3000 ex_ret_ops 3800 de_src_op_disp.all "
                    "30 ex_ret_brn_misp 10 bp_redirects.resync");
    assert_near(csv_total(csv, "frontend_bound_by_latency"), 10, 1e-6);
    assert_near(csv_total(csv, "frontend_bound_by_bandwidth"), 15, 1e-6);
    assert_near(csv_total(csv, "bad_speculation_from_pipeline_restarts"), 2.5, 1e-6);
}

Test(x86_builtin, caps_ifetchline_at_1)
{
    const char *options = "--cpu skx --smt off -m IFetchLine";
    const char *stalls = "ICACHE_16B.IFDATA_STALL 50 cpu/ICACHE_16B.IFDATA_STALL,cmask=1,edge/";

    assert_near(csv_total(report_on(options, text("1000 cycles 200 %s", stalls)), "IFetchLine"),
                0.3, 1e-9);
    assert_near(csv_total(report_on(options, text("1000 cycles 950 %s", stalls)), "IFetchLine"), 1,
                0);
}

Test(x86_builtin, finds_fetch_latency_under_its_other_names)
{
    const char *counts = "1000 cycles 100 IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE";

    assert_near(
        csv_total(report_on("--cpu skl --smt off -m Frontend_Latency", counts), "Fetch_Latency"),
        10, 1e-9);
    assert_contains(csv_field(report_on("--cpu skl -m tma_fetch_latency", counts), "total", NULL,
                              NULL, "Fetch_Latency", "reason"),
                    "--smt");
}

Test(x86_builtin, has_every_event_that_its_metrics_count_or_sample)
{
    static const char *const cpus[] = {"skl",
                                       "skx",
                                       "tgl",
                                       "icx",
                                       "spr",
                                       "gnr",
                                       "adl",
                                       "mtl",
                                       "lnl",
                                       "snr",
                                       "srf",
                                       "cwf",
                                       "zen2",
                                       "zen3",
                                       "zen4",
                                       "zen5",
                                       "GenuineIntel-6-C5"};

    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        const char *csv = report_on(text("--cpu %s --smt on -l 3 -m all", cpus[i]), "1 cycles");
        struct outcome outcome = run("pmux plan --cpu %s --smt on -l 3 -m all", cpus[i]);

        cr_assert(csv_count(csv, "total", NULL, NULL, "DTLB_MPKI"), "%s", csv);
        cr_assert_eq(outcome.status, 0, "%s", outcome.err);
        cr_assert_str_empty(outcome.err, "%s: %s", cpus[i], outcome.err);
    }
}
