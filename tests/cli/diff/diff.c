/* pmux diff, as users run it. */
#include "tests/support/profiles.h"

#include <stdlib.h>

static void write_captures(void)
{
    write_file("a.csv", "1000,,page-faults,1000,100.00,,\n500,,steady,1000,100.00,,\n"
                        "0,,zero,1000,100.00,,\n7,,lost,1000,100.00,,\n");
    write_file("b.csv", "1200,,page-faults,1000,100.00,,\n500,,steady,1000,100.00,,\n"
                        "3,,zero,1000,100.00,,\n<not counted>,,lost,0,0.00,,\n");
}

Test(diff, compares_captures_in_every_format, .init = write_captures)
{
    const char *csv = run_ok("pmux diff --format csv a.csv b.csv");

    assert_field(csv, "total", NULL, "page_faults", "baseline", "1000");
    assert_field(csv, "total", NULL, "page_faults", "value", "1200");
    assert_field(csv, "total", NULL, "page_faults", "change_percent", "20");
    assert_field(csv, "total", NULL, "page_faults", "verdict", "untested");
    assert_field(csv, "total", NULL, "steady", "verdict", "same");
    assert_field(csv, "total", NULL, "zero", "change_percent", "");
    assert_field(csv, "total", NULL, "lost", "change", "");
    assert_contains(run_ok("pmux diff a.csv b.csv"), "1,000  1,200  +20.0%");
    assert_contains(run_ok("pmux diff a.csv b.csv -o d.json && cat d.json"), "\"change\":200,");
    assert_contains(run_ok("pmux diff a.csv b.csv -o d.html && cat d.html"), ">+20.0%<");
}

Test(diff, gates_rises_falls_and_bounds, .init = write_captures)
{
    static const struct {
        const char *inputs, *gate;
        int status;
    } cases[] = {
        {"a.csv b.csv", "page_faults > 10%", 1},
        {"a.csv b.csv", "page_faults > 20%", 0},
        {"a.csv b.csv", "page_faults >= 20%", 1},
        {"a.csv b.csv", "PAGE-FAULTS>19,5 %", 1},
        {"b.csv a.csv", "page_faults > 10%", 0},
        {"b.csv a.csv", "page_faults < -10%", 1},
        {"b.csv a.csv", "page_faults < 10%", 1},
        {"a.csv b.csv", "page_faults < -10%", 0},
        {"a.csv b.csv", "page_faults > 1199", 1},
        {"a.csv b.csv", "page_faults > 1200", 0},
        {"a.csv b.csv", "page_faults < 1e4", 1},
        {"a.csv b.csv", "page_faults > +150", 1},
        {"a.csv b.csv", "page_faults > +250", 0},
        {"a.csv b.csv", "zero > 1000%", 1},
        {"a.csv a.csv", "zero > 0%", 0},
        {"a.csv b.csv", "page_faults", 2},
        {"a.csv b.csv", "page_faults > ten", 2},
        {"a.csv b.csv", "page_faults > 1,100", 2},
        {"a.csv b.csv", "> 10%", 2},
        {"a.csv", "page_faults > 10%", 2},
        {"a.csv missing", "page_faults > 1%", 2},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome diff = run("pmux diff %s --fail-if '%s'", cases[i].inputs, cases[i].gate);

        cr_assert_eq(diff.status, cases[i].status, "%s: %s: %d\n%s%s", cases[i].inputs,
                     cases[i].gate, diff.status, diff.out, diff.err);
    }
}

Test(diff, fails_a_gate_that_has_no_value_and_says_why, .init = write_captures)
{
    assert_refused("pmux diff a.csv b.csv -o out --fail-if 'lost > 10%'", 1, "unavailable in B");
    assert_refused("pmux diff a.csv b.csv -o out --fail-if 'stedy > 10%'", 1, "steady?");
    assert_refused("pmux diff a.csv b.csv -o out --fail-if 'steady > 1%' --fail-if 'IPC < -5%'", 1,
                   "FAILED \"IPC < -5%\"");
}

Test(diff, tells_change_from_noise)
{
    const char *csv =
        run_ok("synthesize runs a.pmux 1 5 40 1 && synthesize runs b.pmux 2 5 40 1.1 && "
               "pmux diff --format csv a.pmux b.pmux");

    assert_field(csv, "total", NULL, "counter_0", "verdict", "higher");
    cr_assert_lt(strtod(csv_field(csv, "total", NULL, NULL, "counter_0", "change_low"), NULL), 1e5);
    cr_assert_gt(strtod(csv_field(csv, "total", NULL, NULL, "counter_0", "change_high"), NULL),
                 1e5);
    for (int i = 1; i < 40; i++)
        assert_field(csv, "total", NULL, text("counter_%d", i), "verdict", "noise");
    run_ok("pmux diff a.pmux b.pmux --fail-if 'counter_1 > 0%%' --fail-if 'counter_1 < -0%%'");
    cr_assert_eq(run("pmux diff a.pmux b.pmux --fail-if 'counter_0 > 5%%'").status, 1);
}

Test(diff, compares_and_gates_kernels_and_regions)
{
    const char *csv =
        run_ok("synthesize accelerator a.pmux 60 && synthesize accelerator b.pmux 120 "
               "&& pmux diff --by kernel --top 1 --format csv a.pmux b.pmux");

    assert_field(csv, "kernel", "multiply", "calls", "change", "20");
    cr_assert_eq(csv_count(csv, "kernel", NULL, NULL, "calls"), 1);
    assert_refused(
        "pmux diff a.pmux b.pmux --top 1 -o out --fail-if 'calls in kernel gather > 50%'", 1,
        "from 20 to 40");
    assert_refused("pmux diff a.pmux b.pmux -o out --fail-if 'total_ns in region > 50%'", 1,
                   "region step");
    run_ok("pmux diff a.pmux b.pmux --fail-if 'mean_ns in kernel > 50%%'");
}

Test(diff, computes_a_gated_metric_that_was_not_reported)
{
    write_file(".data/pmux/mine.yaml", "metrics: [{name: Double, expr: 2 * counter_0}]\n");
    run_ok("synthesize runs a.pmux 1 1 1 1 && synthesize runs b.pmux 1 1 1 2");
    assert_refused("pmux diff a.pmux b.pmux -o out --fail-if 'Double > 50%'", 1, "+100.0%");
}

Test(diff, warns_of_other_machines_and_definitions)
{
    const char *report;

    write_file("m.yaml", "metrics: [{name: Mine, expr: page_faults}]\n");
    run_ok("pmux stat -c m.yaml --save a.pmux -- true");
    write_file("m.yaml", "metrics: [{name: Mine, expr: 2 * page_faults}]\n");
    report = run_ok("pmux stat -c m.yaml --save b.pmux -- true && pmux diff a.pmux b.pmux");
    assert_contains(report, "the definitions of Mine differ");
    assert_lacks(run_ok("pmux diff a.pmux a.pmux"), "differ");
    assert_contains(run_ok("synthesize names c.pmux here && pmux diff a.pmux c.pmux"),
                    "the hosts differ");
}
