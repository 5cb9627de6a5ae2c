/* Text, CSV, JSON and Perfetto. */
#include "tests/support/profiles.h"

static void make_ranks(void)
{
    run_ok("synthesize ranks . 4");
}

static void assert_before(const char *report, const char *first, const char *second)
{
    assert_contains(report, first);
    assert_contains(strstr(report, first), second);
}

Test(csv, gives_each_value_its_place_in_the_tree, .init = make_ranks)
{
    const char *csv = run_ok("pmux report --format csv" HOST_METRICS "rank.3.pmux");

    assert_contains(csv, "scope,id,device,kind,name,value,unit,status,coverage,exclusive,stddev,");
    assert_contains(csv, ",counter,effort,1600,,measured,");
    assert_field(csv, "total", NULL, "Wasted", "mark", "path");
    assert_field(csv, "total", NULL, "Waiting", "mark", "bottleneck");
    assert_field(csv, "total", NULL, "Waiting", "level", "2");
    assert_field(csv, "total", NULL, "Repeating", "value", "18.75");
    assert_field(csv, "total", NULL, "Undefined", "value", "");
    assert_field(csv, "total", NULL, "Undefined", "status", "unavailable");
    assert_contains(csv_field(csv, "total", NULL, NULL, "Undefined", "reason"), "zero");
    assert_field(csv, "region", "solve", "work", "exclusive", "200");
}

Test(csv, keeps_all_64_bits_and_gives_coverage)
{
    const char *csv;

    write_file("perf.csv", "18446744073709551615,,big,1000,100.00,,\n500,,part,250,25.00,,\n");
    csv = run_ok("pmux report --format csv perf.csv");
    assert_field(csv, "total", NULL, "big", "value", "18446744073709551615");
    assert_field(csv, "total", NULL, "part", "coverage", "0.25");
    assert_contains(run_ok("pmux report --format json perf.csv"), ":18446744073709551615,");
    assert_contains(run_ok("pmux report perf.csv"), "18,446,744,073,709,551,615");
    assert_contains(run_ok("pmux report perf.csv"), "estimated, 25.0% counted");
}

Test(json, has_the_rows_of_the_csv)
{
    need_program("jq");
    run_ok("synthesize accelerator a.pmux 60 && set -- --by interval,dispatch" HOST_METRICS "a.pmux"
           "&& pmux report \"$@\" -o a.json && pmux report \"$@\" -o a.csv");
    cr_assert_str_eq(run_ok("jq -r '.rows[] | [.scope, .id, .device, .kind, .name, .unit, .status] "
                            "| join(\",\")' a.json"),
                     run_ok("sed 1d a.csv | cut -d, -f1-5,7,8"));
    cr_assert_str_eq(run_ok("jq -c '[.schema_version, .facts.command, (.rows[] | select(.scope == "
                            "\"total\" and .name == \"Undefined\") | .value)]' a.json"),
                     "[1,\"./solver\",null]\n");
}

Test(text, marks_the_bottleneck_and_folds_the_rest, .init = make_ranks)
{
    const char *report = run_ok("pmux report" HOST_METRICS "rank.3.pmux");

    assert_before(report, "> Wasted", "75.0%  ███████████████\n");
    assert_before(report, "  > Waiting", "<== bottleneck");
    assert_before(report, "Effort that went into waiting.", "Try: Wait less.");
    assert_before(report, "Unavailable", "Undefined: ");
    assert_lacks(report, "Useful_Half");
    assert_lacks(report, "\033");
    assert_contains(report, "--unfold");
    assert_contains(run_ok("pmux report --unfold" HOST_METRICS "rank.3.pmux"), "Useful_Half");
}

Test(text, fits_100_columns_with_the_elapsed_time_first)
{
    const char *report;

    run_ok("synthesize accelerator a.pmux 60 && pmux report --by interval,dispatch -m "
           "elapsed,host:all,device:all" HOST_METRICS DEVICE_METRICS "a.pmux -o a.txt");
    report = read_file("a.txt");
    assert_before(report, "\nElapsed", "\nEffort");
    assert_before(strstr(report, "\nEffort"), "\nKernels (gpu0)", "multiply");
    assert_contains(report, "\nDispatches");
    cr_assert_str_eq(run("LC_ALL=C.UTF-8 grep -E '.{101}' a.txt").out, "");
}

Test(text, is_coloured_only_on_a_terminal, .init = make_ranks)
{
    const char *line = "script -qec 'pmux report" HOST_METRICS "rank.3.pmux' /dev/null";

    assert_contains(run_ok("TERM=xterm NO_COLOR= %s", line), "\033[1;31m> Wasted");
    assert_lacks(run_ok("TERM=xterm NO_COLOR=1 %s", line), "\033");
}

Test(perfetto, has_counters_spans_and_dispatches_on_one_clock)
{
    need_program("jq");
    run_ok(
        "synthesize accelerator a.pmux 60 && pmux report --format perfetto -o a.json" HOST_METRICS
        "a.pmux");
    cr_assert_str_eq(run_ok("jq -c '[.traceEvents[] | select(.ph == \"X\") | .cat] | group_by(.) "
                            "| map([.[0], length])' a.json"),
                     "[[\"copy\",6],[\"kernel\",60],[\"region\",3],[\"total\",1]]\n");
    cr_assert_str_eq(run_ok("jq -c '[.traceEvents[] | select(.name == \"work\" or .name == \"step\""
                            " or .args.dispatch == 20) | .ts] | sort' a.json"),
                     "[1000000,1000000,1002000,1002000,1002020,1004000,1004000]\n");
}

static void make_hostile(void)
{
    run_ok("synthesize names a.pmux " HOSTILE_NAMES);
}

Test(hostile_names, never_reach_a_terminal_as_escapes, .init = make_hostile)
{
    static const char *const commands[] = {
        "report --by interval,dispatch a.pmux",
        "report --by interval,dispatch a.pmux --format csv",
        "report --by interval,dispatch a.pmux --format json",
        "report a.pmux --format html",
        "report a.pmux --format perfetto",
        "report a.pmux --format prometheus",
        "diff a.pmux a.pmux --unfold",
        "diff a.pmux a.pmux --format csv",
        "diff a.pmux a.pmux --format json",
        "diff a.pmux a.pmux --format html",
    };

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const char *output = run_ok("pmux %s 2>&1", commands[i]);

        assert_contains(output, "[31mred");
        cr_assert(!strpbrk(output, "\033\377"), "pmux %s", commands[i]);
    }
}

Test(hostile_names, stay_text_in_csv, .init = make_hostile)
{
    const char *reports[] = {run_ok("pmux report --format csv a.pmux"),
                             run_ok("pmux diff --format csv a.pmux a.pmux")};

    for (size_t i = 0; i < 2; i++) {
        assert_field(reports[i], "kernel", "'=1+1", "calls", "value", "1");
        assert_field(reports[i], "kernel", "two\nlines", "calls", "value", "1");
        assert_field(reports[i], "region", "say \"hi\", twice", "'=1+1", "unit", "'=1+1");
        assert_lacks(reports[i], ",=1+1");
    }
}

Test(hostile_names, come_back_from_json, .init = make_hostile)
{
    const char *filter = "jq -c '[.. | strings | select(test(\"^(two|say|=)\"))] | unique[0:3]'";
    const char *names = "[\"=1+1\",\"say \\\"hi\\\", twice\",\"two\\nlines\"]\n";

    need_program("jq");
    cr_assert_str_eq(run_ok("pmux report --format json a.pmux | jq .rows | %s", filter), names);
    cr_assert_str_eq(run_ok("pmux diff --format json a.pmux a.pmux | jq .rows | %s", filter),
                     names);
    cr_assert_str_eq(run_ok("pmux report --format perfetto a.pmux | "
                            "jq '[.traceEvents[] | select(.cat == \"kernel\")]' | %s",
                            filter),
                     names);
}

Test(hostile_names, are_no_markup_in_a_comparison, .init = make_hostile)
{
    const char *page = run_ok("pmux diff --format html a.pmux a.pmux");

    assert_contains(page, "&#60;img src=x&#62;&#38;amp;");
    assert_lacks(page, "<script");
    assert_lacks(page, "<img");
}
