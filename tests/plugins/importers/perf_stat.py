"""`perf stat` output, in the forms that it is printed, saved and pasted in."""
import re

from harness import *

FIXTURES = SOURCE / "tests/fixtures/perf_stat"
TEXT, SEPARATED = (FIXTURES / "text.txt").read_text(), (FIXTURES / "intervals.csv").read_text()


def read(content, *options):
    return report(*options, write("capture", content))


def saved_forms(text):
    yield text.replace("\n", "\r\n")
    yield text.replace("\n", "\r")
    yield text.encode("utf-8-sig")
    yield gzip.compress(text.encode())
    yield text.replace("\n", "\n\n").rstrip()
    yield f"ann@host:~/work$ perf stat -- ./solver\nconverged in 12 steps\n{text}ann@host:~/work$ "
    yield f"# started on Mon Jan  5 10:00:00 2026\n\n{text}"


@test
def text_gives_values_coverage_and_what_was_not_counted():
    ours = read(TEXT)
    assert (ours.value("page-faults"), ours.value("task-clock"), ours.value("IPC")) == (1234, 2000500000, 1.5)
    assert (ours.row("cycles")["status"], ours.row("cycles")["coverage"]) == ("estimated", "0.5")
    for name in ("branches", "branch-misses"):
        assert (ours.row(name)["value"], ours.row(name)["status"]) == ("", "unavailable")


@test
def text_in_any_locale():
    for group, point in ((".", ","), ("\u202f", ","), ("\u00a0", ","), ("’", "."), ("'", "."), ("", "."), ("", ",")):
        local = re.sub(r"(?<=\d)[,.](?=\d)", lambda mark: group if mark[0] == "," else point, TEXT)
        assert read(local).rows == read(TEXT).rows, (group, point)


@test
def saved_and_pasted_forms():
    for text in (TEXT, SEPARATED, (FIXTURES / "hybrid.json").read_text()):
        for form in saved_forms(text):
            assert read(form).rows == read(text).rows, form


@test
def any_separator_and_decimal_mark():
    clean = read(SEPARATED, "--by", "interval,cpu")
    assert (clean.value("IPC"), clean.value("cycles", "interval", "2.000000000")) == (1.5, 600)
    assert read(SEPARATED, "--by", "cpu").value("IPC", "cpu", "1") == 1.5625
    for separator, point in ((";", "."), ("\t", "."), ("|", "."), (";", ","), (",", ",")):
        form = re.sub(r"(?<=\d)\.(?=\d\d[,\n])" if point == separator else r"\.", "\0", SEPARATED)
        assert read(form.replace(",", separator).replace("\0", point), "--by", "interval,cpu").rows == clean.rows


@test
def each_kind_of_core_is_a_device():
    ours = report(FIXTURES / "hybrid.json")
    assert (ours.value("IPC", device="cpu_core"), ours.value("IPC", device="cpu_atom")) == (3, 0.5)


@test
def a_raw_event_is_matched_by_its_encoding():
    ours = read("400,,cpu/event=0x76/,9,100.00,,\n600,,rc0,9,100.00,,\n", "--cpu", "zen4")
    assert ours.value("IPC") == 1.5


@test
def a_repeated_event_binds_to_its_metrics_own_group():
    write("m.yaml", "metrics: [{name: A, expr: a / cycles}, {name: B, expr: b / cycles}]")
    ours = read("100,,cycles,400,40.00,,\n50,,a,400,40.00,,\n200,,cycles,600,60.00,,\n50,,b,600,60.00,,\n", "-c", "m.yaml")
    assert (ours.value("A"), ours.value("B")) == (0.5, 0.25)


@test
def switches_counted_in_user_mode_are_no_zero():
    ours = read("0,,context-switches:u,9,100.00,,\n7,,page-faults:u,9,100.00,,\n")
    assert [row["status"] for row in ours.rows if "switches" in row["name"].lower()].count("measured") == 0
    assert ours.value("page-faults:u") == 7


@test
def a_damaged_line_is_refused_by_number():
    assert_in("capture:3", refusal("report", write("capture", SEPARATED.replace(",200,", ",2x0,"))))


@test
def a_capture_that_ends_after_its_date_names_the_cause():
    write("capture", "# started on Thu Jan  1 12:00:00 2026\n\n")
    assert_in("no counts of perf stat", refusal("report", "capture"))


@test
def the_real_perf_agrees_in_every_format():
    need_program("perf")
    for options in ((), ("-x,",), ("-x;", "-I", "1000"), ("-j",), ("-r", "2")):
        run("perf", "stat", "-o", "capture", "-e", "page-faults", *options, "--", "sleep", 0.2)
        faults = report("capture").rows
        count = next(row["value"] for row in faults if row["name"].startswith("page-faults"))
        assert re.search(rf"\b{count}\b.*page-faults", Path("capture").read_text())


main()
