"""Help, usage errors, `list` and `explain`."""
import json
import re

from harness import *


def commands():
    return re.findall(r"^  ([a-z-]+)  ", pmux("--help").stdout.split("Examples")[0], re.M)


@test
def every_command_has_help_with_examples():
    assert {"why", "stat", "verify", "check-backend"} <= set(commands())
    for command in commands():
        assert_in(f"pmux {command}", pmux(command, "--help").stdout.split("Examples:")[1])
    assert re.fullmatch(r"pmux \d+\.\d+\.\d+.*\n", pmux("--version").stdout)


@test
def a_usage_error_exits_2_with_the_cause():
    for words, cause in ((["sta"], "did you mean 'stat'"), (["stat", "--intervall", "1", "true"], "--interval"),
                         (["stat"], "command"), (["stat", "-I", "soon", "true"], "'soon'"),
                         (["stat", "-m", "Blockd", "true"], "Blocked"), (["stat", "-e", "page-fault", "true"], "page-faults"),
                         (["stat", "--by", "planet", "true"], "planet"), (["stat", "--format", "cvs", "true"], "'csv'"),
                         (["report"], "input"), (["report", "nowhere"], "nowhere"), (["report", "-l"], "needs a value"),
                         (["report", write("notes.txt", "Dear diary\n")], "notes.txt"),
                         (["plan", "--cpu", "pentium9"], "pentium9"), (["explain", "Blockd"], "Blocked")):
        assert_in(cause, refusal(*words))


@test
def list_says_what_works_and_why_not():
    write("m.yaml", "metrics: [{name: Never, unavailable: it needs luck}, {name: Faults, expr: page_faults}]")
    rows = {row["name"]: row for row in parse(pmux("list", "-c", "m.yaml", "--format", "csv").stdout)}
    assert (rows["Never"]["status"], rows["Never"]["reason"]) == ("unavailable", "it needs luck")
    assert (rows["Faults"]["status"], rows["page-faults"]["kind"]) == ("available", "counter")
    referenced = parse(pmux("list", "-c", "m.yaml", "-m", "Faults", "--format", "csv").stdout)
    assert [row["name"] for row in referenced if row["kind"] == "counter"] == ["page_faults"]


@test
def list_filters_by_words_for_hardware_that_is_not_here():
    text = pmux("list", "--cpu", "zen4", "tlb").stdout
    assert "TLB" in text and "Blocked" not in text, text
    assert_in("Frontend_Bound", str(json.loads(pmux("list", "--cpu", "zen4", "--format", "json").stdout)))


@test
def explain_gives_formula_inputs_and_advice():
    write("m.yaml", "metrics: [{name: Half, expr: Whole / 2, advice: Try less.}, {name: Whole, expr: page_faults}]")
    text = pmux("explain", "-c", "m.yaml", "half").stdout
    for part in ("Whole / 2", "Try less.", "Whole = page_faults", "config=0x2"):
        assert_in(part, text)


@test
def a_report_that_cannot_be_written_is_a_failure():
    capture = SOURCE / "tests/fixtures/perf_stat/text.txt"
    with open("/dev/full", "w") as full:
        for words in (["report", capture], ["list"], ["report", "--format", "json", capture]):
            assert subprocess.run(["pmux", *words], stdout=full, stderr=subprocess.DEVNULL).returncode == 2


main()
