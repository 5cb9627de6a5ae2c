"""Every line of `perf stat` output is read or reported: runs, commands, versions and top-down."""
import os
import re

from harness import (SOURCE, Path, assert_in, assert_near, main, need_program, refusal, report, run,
                     test, write)

FIXTURES = SOURCE / "tests/fixtures/perf_stat"
LEVEL_1 = ("Retiring", "Bad_Speculation", "Frontend_Bound", "Backend_Bound")


def read(content, *options):
    return report(*options, write("capture", content))


def block(command, *counts, seconds=1.0):
    elapsed = f"\n{seconds:18.9f} seconds time elapsed\n" if seconds else ""
    return f" Performance counter stats for '{command}':\n\n" + "".join(
        f"    {count}\n" for count in counts) + elapsed + "\n"


def level_1(ours, *where, **more):
    return [ours.value(name, *where, **more) for name in LEVEL_1]


def says(ours, name, **where):
    row = ours.row(name, **where)
    return row["status"], row["reason"]


@test
def different_commands_stay_apart():
    ours = read(block("./sort slow", "4,000 cycles", "2,000 instructions") +
                block("./sort fast", "400 cycles", "1,200 instructions") +
                block("./sort slow", "6,000 cycles", "3,000 instructions"))
    assert ours.value("IPC", "command", "./sort slow") == 0.5
    assert ours.value("IPC", "command", "./sort fast") == 3
    assert ours.value("cycles", "command", "./sort slow") == 5000
    assert ours.value("cycles", "command", "./sort fast") == 400
    assert not [row for row in ours.all("IPC") if row["value"]]


@test
def a_command_can_have_several_lines():
    scripts = ("python3 -c import a\n\na.run('slow')", "python3 -c import a\n\na.run('fast')\n")
    ours = read(block(scripts[0], "4,000 cycles") + block(scripts[1], "400 cycles"))
    assert sorted(row["value"] for row in ours.all("cycles", "command")) == ["400", "4000"]
    assert "capture:" not in ours.notes, ours.notes
    cut = read(block("./a\nb", "4,000 cycles").replace("':", ""))
    assert cut.value("cycles") == 4000
    assert_in("capture:1: this line is not a count, and is left out (also at 2)", cut.notes)


@test
def a_run_can_have_nothing_but_its_elapsed_time():
    runs = block("./a", seconds=2) + block("./b", seconds=3)
    ours = read(runs.replace("elapsed", "elapsed  ( +-  9.77% )"))
    assert [ours.value("duration_time", "command", name) for name in ("./a", "./b")] == [2e9, 3e9]


@test
def a_run_without_its_elapsed_time_borrows_no_other():
    ours = read(block("./a", "100.00 msec task-clock", seconds=0) +
                block("./a", "300.00 msec task-clock", seconds=0.3))
    assert ours.value("task-clock") == 200e6
    assert not [row for row in ours.all("CPUs_Utilized") if row["value"]]
    assert_in("capture:1: this run has no elapsed time", ours.notes)


@test
def a_ratio_over_different_runs_is_an_estimate():
    ours = read(block("./a", "1,000 cycles") + block("./a", "2,000 instructions"))
    assert (ours.value("IPC"), says(ours, "IPC")) == (2, ("estimated", "not counted in every run"))


@test
def counts_outside_a_run_are_reported():
    ours = read("12 files_done\n" + block("./a", "500 branches") + "3,000 instructions\n9 cycles\n")
    assert ours.value("branches") == 500 and not ours.all("cycles")
    assert re.search(r"warning: \S*capture:1: .*also at 8-9", ours.notes), ours.notes


@test
def a_run_without_counts_is_reported():
    ours = read(block("./a") + block("./a", "500 branches", seconds=2))
    assert ours.value("duration_time") == 2e9
    assert_in("capture:1: this run has no counts", ours.notes)


@test
def appended_runs_are_all_read():
    ours = report(FIXTURES / "appended.csv")
    faults = ours.row("page-faults")
    assert (faults["min"], faults["value"], faults["max"]) == ("1000", "47000", "90000")
    assert_in("perf_stat.repeats=groups", ours.notes)
    ours = report("--option", "perf_stat.repeats=groups", FIXTURES / "appended.csv")
    assert (ours.value("page-faults"), ours.notes) == (1000, "")


@test
def runs_of_different_events_need_the_option():
    text = "10,,faults,9,100.00,,\n1,,cs,9,100.00,,\n30,,faults,9,100.00,,\n"
    assert re.search(r"capture:3: .*perf_stat.repeats=runs", read(text).notes)
    assert read(text, "--option", "perf_stat.repeats=runs").value("faults") == 20
    assert_in("runs or groups", refusal("report", "--option", "perf_stat.repeats=x", "capture"))


@test
def thousands_of_appended_runs():
    text = "".join(f"{i},,faults,9,100.00,,\n1,,cs,9,100.00,,\n" for i in range(3001))
    assert read(text).value("faults") == 1500


@test
def a_negative_count_has_no_value():
    ours = read("-5000,,instructions,1000,50.00,,\n2000,,cycles,1000,50.00,,\n")
    assert (ours.row("instructions")["status"], ours.row("IPC")["value"]) == ("unavailable", "")
    assert_in("capture:1: the count is negative", ours.notes)


@test
def a_count_that_a_spreadsheet_rounded_is_an_estimate():
    for separator, count in ((",", "1.23457E+11"), (";", "1,23457E+11")):
        ours = read("CPU0,@,,cycles,1000,100,,\nCPU1,5000,,cycles,1000,100,,\n"
                    .replace(",", separator).replace("@", count))
        assert (ours.value("cycles"), ours.row("cycles")["status"]) == (123457005000, "estimated")
        assert_in("capture:1: the count has lost digits", ours.notes)


@test
def a_thread_can_have_the_separator_in_its_name():
    ours = read("pool 1, io-4101,34.82,msec,task-clock,34818147,100.00,0.676,CPUs utilized\n",
                "--by", "thread")
    row = ours.row("task-clock", "thread", "4101")
    assert (row["value"], row["detail"]) == ("34820000", "pool 1, io")


@test
def the_clock_of_every_version():
    for line in ("1500.000000  task-clock-msecs  #  0.750 CPUs",
                 "1500.000000 task-clock  #  0.750 CPUs utilized",
                 "1500,000000      task-clock (msec)  #  0,750 CPUs utilized",
                 "1,500.00 msec task-clock  #  0.750 CPUs utilized",
                 "1,500,000,000      task-clock  #  0.750 CPUs utilized"):
        ours = read(block("./a", line, seconds=2))
        assert (ours.value("task-clock"), ours.value("CPUs_Utilized")) == (1.5e9, 0.75), line


@test
def the_coverage_of_every_version():
    for remark in ("(scaled from 50.00%)", "# 2.0 GHz [50.00%]", "# 2.0 GHz ( +- 1.2% )  (50,00%)"):
        row = read(block("./a", f"3,000,000 cycles  {remark}")).row("cycles")
        assert (row["value"], row["status"], row["coverage"]) == ("3000000", "estimated", "0.5")


@test
def separated_rows_of_every_version():
    for text in ("1.500000,task-clock\n200,cycles\n300,instructions\n",
                 "1.500000,,task-clock,0.10%\n200,,cycles,0.20%\n300,,instructions,0.20%\n",
                 "1.500000,,task-clock (msec),9,100.00\n200,,cycles,9,100.00\n"
                 "300,,instructions,9,100.00\n"):
        ours = read(text)
        assert (ours.value("task-clock"), ours.value("IPC")) == (1500000, 1.5), text


@test
def perfs_other_names_for_events():
    ours = read(block("system wide", "4,000.00 msec cpu-clock  #  4.0 CPUs  CPUs_utilized",
                      "2,000 cpu-cycles  #  0.5 GHz  cycles_frequency", "3,000 instructions",
                      "7 faults"))
    assert [ours.value(name) for name in ("IPC", "CPUs_Utilized", "Fault_Count")] == [1.5, 4, 7]


@test
def output_that_is_quoted_in_a_mail_or_a_comment():
    text = (FIXTURES / "text.txt").read_text()
    for mark in ("> ", "// ", " * "):
        assert read(re.sub("(?m)^", mark, text)).rows == read(text).rows, mark


@test
def colours_and_no_break_spaces():
    text = (FIXTURES / "topdown.txt").read_text()
    for form in (text.replace("50.0%", "\033[31m50.0%\033[m"), text.replace("  ", "\u00a0 ")):
        assert read(form).rows == read(text).rows


@test
def a_count_that_earlier_intervals_lack_is_reported():
    ours = read((FIXTURES / "intervals.csv").read_text().replace("instructions", "other", 1))
    assert ours.row("IPC")["status"] == "estimated"
    assert_in("capture:7: the intervals above lack this count", ours.notes)


@test
def perfs_own_top_down_in_each_format():
    pairs = [("55.0", "backend_bound"), ("5.0", "bad_speculation"), ("15.0", "frontend_bound"),
             ("25.0", "retiring")]
    remarks = [f"#  {value} %  tma_{name}" for value, name in pairs]
    for text in (
            block("./a", "200 cycles", "TopdownL1   " + remarks[0], *remarks[1:]),
            block("./a", "".join(f" %  tma_{name}" for _, name in pairs),
                  "".join(f"{value:>20}" for value, _ in pairs)),
            "retiring,bad speculation,frontend bound,backend bound,\n25.0,5.0,15.0,55.0,\n",
            "200,,cycles,9,100.00,,\n,9,100.00,,,,TopdownL1\n" +
            "".join(f",,,,,{value},%  tma_{name}\n" for value, name in pairs),
            '{"counter-value" : "2.0", "unit" : "", "event" : "cycles", "pcnt-running" : 100.00}\n'
            '{"event-runtime" : 9, "pcnt-running" : 100.00, "metricgroup" : "TopdownL1"}\n' +
            "".join(f'{{"metric-value" : "{value}", "metric-unit" : "%  tma_{name}"}}\n'
                    for value, name in pairs)):
        for options in ((), ("--cpu", "spr")):
            ours = read(text, *options)
            assert level_1(ours) == [25, 5, 15, 55], text
            assert says(ours, "Retiring") == ("estimated", "computed by perf")
            assert ours.bottlenecks() == ["Backend_Bound"]
            assert "warning" not in ours.notes, ours.notes


@test
def each_type_of_core_has_its_own_figures():
    def figures(heading, *values):
        return [f"{heading if i == 0 else ''}  #  {value} %  tma_{name.lower()}"
                for i, (name, value) in enumerate(zip(LEVEL_1, values, strict=True))]

    core = figures("TopdownL1 (cpu_core)", 25, 5, 15, 55)
    atom = figures("TopdownL1 (cpu_atom)", 40, 10, 30, 20)
    ours = read(block("./a", "200 cpu_core/cycles/", *core, *atom[:3], atom[3] + " (10.00%)"))
    assert level_1(ours, device="cpu_core") == [25, 5, 15, 55]
    assert level_1(ours, device="cpu_atom") == [40, 10, 30, 20]
    assert ours.row("Retiring", device="cpu_atom")["coverage"] == "0.1"
    assert ours.row("cycles")["status"] == "measured"
    ours = read(block("./a", "200 cpu_core/cycles/", *core, *figures("", 40, 10, 30, 20)))
    assert level_1(ours) == [25, 5, 15, 55]
    assert_in("capture:8: this top-down figure comes again", ours.notes)


@test
def figures_of_cores_and_intervals_are_averaged():
    ours = report("--by", "core", FIXTURES / "topdown.txt")
    assert (level_1(ours), level_1(ours, "core", "S0-C1")) == ([25, 5, 15, 55], [30, 6, 4, 60])
    ours = read("#  time  retiring  bad speculation  frontend bound  backend bound\n"
                " 1.000000000  10.0%  5.0%  15.0%  70.0%\n"
                " 4.000000000  30.0%  5.0%  15.0%  50.0%\n")
    assert level_1(ours) == [25, 5, 15, 55]


@test
def files_of_different_programs_are_not_taken_for_ranks_in_silence():
    first, same, other = (write(name, block(command, "200 cycles")) for name, command in
                          (("a", "./app 1"), ("b", "./app 2"), ("c", "./application")))
    assert "different programs" not in report(first, same).notes
    assert_in("different programs", report(first, other).notes)


@test
def the_top_down_table_as_json():
    ours = report("--by", "cpu", FIXTURES / "topdown.json")
    assert (level_1(ours), level_1(ours, "cpu", "1")) == ([25, 5, 15, 55], [30, 5, 15, 50])
    text = (FIXTURES / "topdown.json").read_text()
    assert_in("levels 1 and 2 are read", read(text.replace("}", ', "GHz" : "2.5"}')).notes)
    assert_in("cut:4: not a whole line", refusal("report", write("cut", text[:-10])))


@test
def intels_slots_need_no_model():
    ours = read(block("./a", "10,000 slots", "2,000 topdown-retiring  #  20.0% retiring",
                      "500 topdown-bad-spec", "1,000 topdown-fe-bound", "6,500 topdown-be-bound",
                      "4,000 topdown-mem-bound  #  40.0% Memory Bound  #  25.0% Core Bound"))
    assert (level_1(ours), ours.row("Retiring")["status"]) == ([20, 5, 10, 65], "measured")
    assert (ours.value("Core_Bound"), ours.bottlenecks()) == (25, ["Backend_Bound", "Memory_Bound"])


@test
def formulas_win_over_figures_where_the_model_is_known():
    text = block("./a", "600 ex_ret_ops  #  11.0 %  retiring", "1,000 ls_not_halted_cyc",
                 "60 de_no_dispatch_per_slot.smt_contention  #  1.0 %  smt_contention")
    assert (read(text).value("Retiring"), read(text).value("SMT_Contention")) == (11, 1)
    assert_near(read(text, "--cpu", "zen4").value("Retiring"), 10, 1e-9)


@test
def all_that_the_real_perf_prints_is_known():
    need_program("perf")
    command = ("--", "true")
    intervals = ("-I", "10", "--interval-count", "2", "-p", os.getpid())
    for options in (command, ("-n", *command), ("-n", "-r", "2", *command),
                    ("-e", "duration_time,task-clock", *command), ("sh", "-c", "true\n\ntrue"),
                    ("-r", "2", "--table", *command),
                    ("-x,", "-r", "2", *command), intervals, ("-j", *intervals),
                    ("-x;", "--summary", *intervals)):
        Path("capture").unlink(missing_ok=True)
        for _ in range(2):
            run("perf", "stat", "-o", "capture", "--append", *options)
        ours = report("capture")
        assert ours.rows and not re.search(r"capture:\d", ours.notes), (options, ours.notes)


main()
