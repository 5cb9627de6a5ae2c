"""Every line of `perf script` output is read or reported, with any choice of fields."""
import itertools

from harness import SOURCE, assert_in, main, need_program, pmux, report, run, test, write

STACKS = SOURCE / "tests/fixtures/perf_script/stacks.txt"
FIELDS = {"comm": "pool 1 ", "tid": " 4100 ", "cpu": "[001] ", "time": "  500.000000: ",
          "period": "      1000 ", "event": "cpu-clock: "}


def read(content, *options):
    return report(*options, write("capture", content))


def folded(path, *options):
    lines = pmux("report", "--format", "folded", *options, path).stdout.splitlines()
    return dict(line.rsplit(" ", 1) for line in lines)


def sample(heading, *functions):
    return f"{heading}\n" + "".join(
        f"\t{0x401230 + i:16x} {name} (/opt/demo)\n" for i, name in enumerate(functions)) + "\n"


def counts(ours):
    return {row["id"]: int(row["value"]) for row in ours.all("samples", "function")
            if row["value"] not in ("", "0")}


@test
def every_choice_of_fields():
    for count in range(len(FIELDS) + 1):
        for chosen in itertools.combinations(FIELDS, count):
            heading = "".join(FIELDS[field] for field in chosen)
            names = ("fill_rows", "scan_rows", "fill_rows")
            for text in ("".join(sample(heading, name, "main") for name in names),
                         "".join(f"{heading} {0x401230:16x} {name}\n" for name in names)):
                ours = read(text)
                assert counts(ours) == {"fill_rows": 2, "scan_rows": 1}, text
                periods = ours.all("cpu-clock") + ours.all("period")
                assert [row["value"] for row in periods] == ["3000"] * ("period" in chosen), text
                assert "capture:" not in ours.notes.replace("capture:1: the number", ""), text


@test
def a_threads_id_is_no_period():
    text = "".join(sample("worker 1  4100 cpu-clock: ", name, "main") for name in "aba")
    assert folded(write("capture", text)) == {"main;a": "2", "main;b": "1"}
    assert_in("perf_script.last_number", read(text).notes)
    ours = read(text, "--option", "perf_script.last_number=period")
    assert ours.value("cpu-clock") == 12300 and "last_number" not in ours.notes


@test
def fields_around_the_frame_are_no_part_of_it():
    heading, frame = "a 1 1.000000: 5 cycles: ", f" {0x401230:16x} fill+0x1 (/opt/demo)"
    for rest in (f"{0x7ffc0000:16x} table+0x8 (/opt/demo){frame}",
                 f"{0x1e05080021:16x} |OP LOAD|LVL L1 hit|SNP N/A{40:16}{frame}",
                 f"{frame} ABI:2    AX:0x31f8a1    BX:0x0 ", f"{frame} ilen: 3 insn: 48 01 c2",
                 f"{frame} 0x401230/0x401100/P/-/-/1 ", f"{frame}{0x1234000:16x} 4K",
                 f"{frame}\n|12       sum += table[i];",
                 f"{0:16x}\n\t{frame[1:]}\n ABI:2    AX:0x31f8a1"):
        ours = read(f"{heading}{rest}\n")
        assert ours.row("cycles", "function", "fill")["detail"] == "/opt/demo", rest
        assert "capture:" not in ours.notes, ours.notes


@test
def inlined_functions_stay_in_the_stack():
    text = ("demo 1 1.000000: 7 cycles: \n\t115a add_up+0x11 (inlined)\n"
            "\t115a fill+0x11 (/opt/demo)\n\t11a5 main+0x12 (/opt/demo)\n")
    assert folded(write("capture", text)) == {"main;fill;add_up": "7"}
    assert counts(read(text)) == {"fill": 1}


@test
def an_inlined_line_has_its_holders_module():
    row = report("--by", "line", STACKS).row("cpu-clock", "line", "demo.c:5")
    assert (row["value"], row["detail"]) == ("1000000", "/opt/demo")


@test
def threads_and_processes_have_names():
    ours = report("--by", "thread,process", STACKS)
    assert {row["id"]: row["detail"] for row in ours.all("cpu-clock", "thread")} == {
        "4100": "demo", "4107": "pool 2"}
    row = ours.row("cpu-clock", "process", "4100")
    assert (row["value"], row["detail"]) == ("4000000", "demo")


@test
def a_clock_ranks_the_functions_whichever_event_fired_first():
    ours = read(sample("demo 7 1.000000: 90 page-faults:", "load") +
                sample("demo 7 1.001000: 1000000 cpu-clock:", "solve"))
    assert ours.value("share", "function", "solve") == 100


@test
def times_between_samples_are_no_elapsed_time():
    def capture(*times):
        return "".join(sample(f"demo 7 {time:.6f}: 1000000 cpu-clock:", "solve") for time in times)

    deltas = read(capture(0, 0.003, 0.001, 0.002, 0.001))
    assert_in("--deltatime", deltas.notes)
    assert not any(row["value"] for row in deltas.all("CPUs_Utilized"))
    assert read(capture(0, 0.003, 0.004, 0.006, 0.01)).value("CPUs_Utilized") == 0.5


@test
def off_cpu_samples_are_waits():
    ours = read(sample("demo 4100 [001] 500.000000: 1000000 cpu-clock: ", "fill") +
                sample("demo 4100 [001] 502.000000: 1000000 cpu-clock: ", "fill") +
                sample("demo 4100 [000] 18446744069.414584: 1998000000 offcpu-time: ",
                       "wait_for_input", "main"))
    assert (ours.value("duration_time"), ours.value("cpu-clock", "function", "fill")) == (2e9, 2e6)
    assert ours.value("total_ns", "wait", "wait_for_input") == 1998000000
    assert counts(ours) == {"fill": 2}


@test
def the_frames_of_a_damaged_heading_join_no_other_stack():
    text = sample("a 1 1.000000: 5 cycles: ", "f") + sample("a 1 1.0@0001: 5 cycles: ", "g")
    assert folded(write("capture", text)) == {"f": "5"}
    assert_in("capture:4: skipped a line", read(text).notes)


@test
def all_that_the_real_perf_prints_is_known():
    need_program("perf")
    loop = "i=0; while [ $i -lt 10000 ]; do i=$((i+1)); done"
    for stacks in ((), ("-g",)):
        run("perf", "record", "-q", "-N", "-B", "-d", "--sample-cpu", *stacks, "-e", "task-clock:u",
            "-c", "500000", "-o", "perf.data", "--", "sh", "-c", loop)
        wanted = counts(read(run("perf", "script", "-i", "perf.data").stdout))
        for options in ("-Fip,sym", "-Fcomm,tid,ip,sym,dso", "-Fevent,period,ip,sym,symoff",
                        "-F+pid,+misc,+addr", "--header", "--show-task-events"):
            ours = read(run("perf", "script", "-i", "perf.data", options).stdout)
            assert counts(ours) == wanted and "capture:" not in ours.notes, (options, ours.notes)


main()
