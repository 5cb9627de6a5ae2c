/* The importer of perf script's text and msprof's folders. */
#include "tests/support/run.h"

#include <stdio.h>

#define SLICE "ai_ctrl_cpu.data.0.slice_"

static const char samples[] = "aicpu_sd 7/8 [002] 10.000100: 300 r11: \n"
                              "\t 4005d0 compute+0x10 (/usr/lib/libops.so)\n"
                              "\t 400100 main+0x4 (/usr/bin/aicpu_sd)\n"
                              "\n"
                              "aicpu_sd 7/9 [012] 10.000200: 100 r11: \n"
                              "\t 4005d0 compute+0x10 (/usr/lib/libops.so)\n"
                              "\n"
                              "aicpu_sd 7/8 [002] 10.000300: 200 r8: \n"
                              "\t 4005d0 compute+0x14 (/usr/lib/libops.so)\n"
                              "\n"
                              "slogd 3/3 [000] 10.000400: 50 r11: \n"
                              "\tffff800010 memset+0x8 ([kernel.kallsyms])\n"
                              "\n"
                              "slogd 3/3 [000] 10.000500: 9 r1f3: \n"
                              "\tffff800010 memset+0x8 ([kernel.kallsyms])\n";

static const char *report(const char *arguments)
{
    return run_ok("pmux report --format csv %s", arguments);
}

static const char *report_text(const char *content)
{
    write_file("script.txt", content);
    return report("script.txt");
}

Test(perf_script, msprofs_two_tables)
{
    const char *csv = report(test_data("arm64/ascend/emulated/" SLICE "0"));
    const char *events =
        read_file(test_data("arm64/ascend/emulated/ai_cpu_pmu_events.expected.csv"));
    const char *functions =
        read_file(test_data("arm64/ascend/emulated/ai_cpu_top_function.expected.csv"));
    char name[64], module[64], count[32], share[16];
    size_t rows = 0;

    for (const char *line = events; (line = strchr(line, '\n')) && *++line; rows++) {
        cr_assert_eq(sscanf(line, "%*[^,],%63[^,],%31s", name, count), 2);
        cr_assert_str_eq(csv_field(csv, "total", NULL, NULL, name, "value"), count);
        cr_assert_str_eq(csv_field(csv, "total", NULL, NULL, name, "status"), "estimated");
    }
    for (const char *line = functions; (line = strchr(line, '\n')) && *++line; rows++) {
        cr_assert_eq(sscanf(line, "%63[^,],%63[^,],%31[^,],%15s", name, module, count, share), 4);
        cr_assert_str_eq(csv_field(csv, "function", name, NULL, "CPU_CYCLES", "value"), count);
        assert_contains(csv_field(csv, "function", name, NULL, "CPU_CYCLES", "detail"), module);
        assert_near(csv_value(csv, "function", name, NULL, "share"), strtod(share, NULL), 0.0005);
    }
    cr_assert_eq(rows, 6);
}

Test(perf_script, codes_get_their_names_or_stay_numbers)
{
    const char *csv;

    write_file(SLICE "0", samples);
    csv = report(SLICE "0");
    cr_assert_eq(csv_total(csv, "CPU_CYCLES"), 450);
    cr_assert_eq(csv_total(csv, "0x1f3"), 9);
    assert_near(csv_total(csv, "IPC"), 200.0 / 450, 1e-9);
    cr_assert_eq(csv_value(csv, "function", "compute", NULL, "CPU_CYCLES"), 400);
}

Test(perf_script, the_cpu_filter_takes_two_digits)
{
    const char *csv;

    write_file(SLICE "0", samples);
    csv = report("-C 1,12 " SLICE "0");
    cr_assert_eq(csv_total(csv, "CPU_CYCLES"), 100);
    cr_assert_eq(csv_value(csv, "function", "compute", NULL, "CPU_CYCLES"), 100);
    cr_assert_eq(csv_count(csv, "function", "memset", NULL, NULL), 0);
    write_file("script.txt", "a 1 1.000000: 5 cycles: 10 f (m)\n");
    assert_contains(run("pmux report -C 0 script.txt").err, "script.txt:1: CPUs were chosen");
}

static void write_device(int device)
{
    write_file(text("PROF_1/device_%d/info.json.%d", device, device),
               "{\"DeviceInfo\": [{\"ctrl_cpu\": \"0\", \"ai_cpu\": \"2,3,12\"}]}");
    write_file(text("PROF_1/device_%d/data/ai_ctrl_cpu.data.%d.slice_0", device, device), samples);
    write_file(text("PROF_1/device_%d/data/ai_ctrl_cpu.data.%d.slice_0.done", device, device),
               "filesize:1\n");
}

Test(perf_script, info_json_separates_ai_cpus_from_control_cpus)
{
    const char *csv;

    write_device(0);
    csv = report("PROF_1");
    cr_assert_eq(csv_value(csv, "total", NULL, "ai_cpu", "CPU_CYCLES"), 400);
    cr_assert_eq(csv_value(csv, "total", NULL, "ctrl_cpu", "CPU_CYCLES"), 50);
    assert_near(csv_value(csv, "total", NULL, "ai_cpu", "IPC"), 0.5, 0);
    write_device(1);
    cr_assert_eq(csv_value(report("PROF_1"), "total", NULL, "ai_cpu1", "CPU_CYCLES"), 400);
    assert_contains(run("cp -r PROF_1 PROF_2 && pmux report .").err, "second recording");
}

Test(perf_script, slices_can_be_cut_at_any_byte)
{
    const char *csv;

    for (size_t at = 0; at < strlen(samples); at += 7)
        write_file(text("data/" SLICE "%zu", at / 7), text("%.7s", samples + at));
    csv = report("data");
    cr_assert_eq(csv_total(csv, "CPU_CYCLES"), 450);
    cr_assert_eq(csv_value(csv, "function", "compute", NULL, "CPU_CYCLES"), 400);
    cr_assert_eq(csv_value(csv, "function", "memset", NULL, "CPU_CYCLES"), 50);
}

Test(perf_script, a_missing_slice_is_named)
{
    write_file("data/" SLICE "0", samples);
    write_file("data/" SLICE "2", samples);
    assert_contains(run_ok("pmux report data 2>&1"), "slices are missing before data/" SLICE "2");
}

Test(perf_script, other_choices_of_fields)
{
    static const char *const lines[] = {
        "    tmux: server  12 [001] 5.000001:         40 cycles:  55d0 hot+0x1 (/bin/a)\n",
        " Web Content 2  12/-1  5.000000001:         40 cycles:  55d0 hot (/bin/a (deleted))\n",
        "a 12 [001] U  5.000001:         40 cycles:     7ffc0000             55d0 hot (/bin/a)\n",
        "a    12         40 cycles:  55d0 hot\n",
        "$ perf script\r\n# captured on: today\r\na 12 5.000001: 40 cycles: \r\n  55d0 hot (a)\r\n",
        "a 12 5.000001: 40 cycles: \n\t55d0 helper+0x1 (inlined)\n\t55d0 hot+0x1 (a)\n  a.c:7\n",
        "a 12 5.000000: PERF_RECORD_COMM: a:12/12\na 12 5.000001: 40 cycles: 55d0 hot (a)",
    };

    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        const char *csv = report_text(lines[i]);

        cr_assert_eq(csv_total(csv, "cycles"), 40, "%s", lines[i]);
        cr_assert_eq(csv_value(csv, "function", "hot", NULL, "cycles"), 40, "%s", lines[i]);
    }
}

Test(perf_script, a_cpp_name_keeps_its_blanks_and_brackets)
{
    const char *csv = report_text("a 1 1.000000: 5 cycles: 10 n::f(int, void (*)())+0x8 (/l.so)\n");

    cr_assert_eq(csv_value(csv, "function", "n::f(int, void (*)())", NULL, "cycles"), 5);
}

Test(perf_script, samples_without_periods_are_not_taken_for_counts)
{
    const char *csv = report_text("a 1 1.000000: cycles: 10 f (m)\na 1 1.000001: cycles: 10 f (m)\n"
                                  "a 1 [0] 1.000002: sched:sched_switch: prev_comm=a\n");

    cr_assert_eq(csv_count(csv, "total", NULL, NULL, "cycles"), 0);
    cr_assert_eq(csv_total(csv, "samples of cycles"), 2);
    cr_assert_eq(csv_total(csv, "sched:sched_switch"), 1);
}

Test(perf_script, the_header_names_the_cpu)
{
    const char *csv = report_text("# cpuid : 0x00000000410fd0c1\na 1 1.000000: 5 r24: 10 f (m)\n");

    cr_assert_eq(csv_total(csv, "STALL_BACKEND"), 5);
}

Test(perf_script, damage_is_reported_with_its_line)
{
    static const char good[] = "a 1 1.000000: 18446744073709551615 cycles: 10 f (m)\n";

    write_file("script.txt", text("%sa 1 1.000001: 4x0 cycles: 10 f (m)\n", good));
    assert_contains(run("pmux report script.txt").err, "script.txt:2: expected a period");
    write_file("script.txt", text("%s%s", good, good));
    assert_contains(run("pmux report script.txt").err, "more than 64 bits");
    write_file("script.txt", text("%sa 1 1.000001: 12", good));
    assert_contains(run_ok("pmux report script.txt 2>&1"), "script.txt:2: skipped a line");
}

Test(perf_script, agrees_with_the_installed_perf)
{
    need_program("perf");
    run_ok("perf record -q -N -B -g -e task-clock:u -c 200000 -o perf.data -- "
           "sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done' && "
           "perf script -i perf.data --header | gzip >script.gz");
    cr_assert_eq(csv_total(report("script.gz"), "task-clock:u"),
                 200000 * strtod(run_ok("perf script -i perf.data -F period | wc -l"), NULL));
}
