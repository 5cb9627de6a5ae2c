"""The ending of -o chooses the format, and what reaches a terminal shows all that it holds."""
from pathlib import Path

from harness import SOURCE, assert_in, main, pmux, refusal, test

STAT = ["stat", "-b", "linux", "-e", "page-faults"]
INVISIBLE = "\u00ad\u061c\u200b\u200e\u2028\u202a\u202e\u2060\u2066\u2069\ufeff\U000e0041"


@test
def a_name_that_promises_no_format_gets_text():
    for name in ("out.txt", "out.log", "run.1", "report", "a.png.out", "notes.md"):
        pmux(*STAT, "--save", f"{name}.pmux", "-o", name, "true")
        assert_in("page-faults", Path(name).read_text())
        for words in (["diff", f"{name}.pmux", f"{name}.pmux"], ["list"]):
            pmux(*words, "-o", name)


@test
def a_converted_profile_is_named_after_its_pattern():
    pmux("report", "--save", "run.%p.pmux", SOURCE / "tests/fixtures/perf_stat/text.txt")
    assert [path.name.split(".")[1].isdigit() for path in Path().glob("run.*.pmux")] == [True]


@test
def a_name_that_promises_another_format_is_refused_before_the_run():
    pmux(*STAT, "--save", "a.pmux", "true")
    for name in ("out.png", "OUT.PDF", "out.xlsx", "out.csv.gz", "out.pmux"):
        for words in ([*STAT, "-o", name, "touch", "ran"], ["report", "-o", name, "a.pmux"],
                      ["diff", "-o", name, "a.pmux", "a.pmux"], ["list", "-o", name]):
            assert_in(".csv, .json, .html", refusal(*words))
            assert not Path(name).exists() and not Path("ran").exists()


@test
def a_named_format_wins_over_the_ending():
    pmux(*STAT, "--format", "csv", "-o", "out.xls", "true")
    assert Path("out.xls").read_text().startswith("scope,")


@test
def an_ending_asks_for_its_writer():
    for name, writer in (("a.svg", "svg"), ("a.pprof", "pprof"), ("a.pb.gz", "pprof")):
        by_name = pmux(*STAT, "--format", writer, "-o", "named", "true", status=None)
        by_ending = pmux(*STAT, "-o", name, "true", status=by_name.returncode)
        if by_name.returncode:
            assert by_ending.stderr == by_name.stderr
        else:
            assert Path(name).read_bytes()[:4] == Path("named").read_bytes()[:4]


@test
def a_flame_graph_without_sampling_is_refused_before_the_run():
    assert_in("add -g", refusal(*STAT, "-o", "a.svg", "touch", "ran"))
    assert not Path("ran").exists()


@test
def a_report_that_fails_leaves_the_profile_whole():
    for word in ("first", "second"):
        pmux(*STAT, "--save", "run.pmux", "-o", "a.folded", "true", word, status=125)
        shown = pmux("report", "run.pmux").stdout
        assert word in shown and "incomplete" not in shown, shown


@test
def invisible_characters_are_spelled_out():
    name = f"é{INVISIBLE}日"
    for form in ("text", "csv", "json"):
        shown = pmux(*STAT, "--format", form, "marked", f"+{name}", f"-{name}", f"-x{name}").stderr
        assert not set(INVISIBLE) & set(shown), (form, shown)
        assert_in("é\\u00ad\\u061c" if form == "json" else "é\\xc2\\xad\\xd8\\x9c", shown)
    assert_in("\\udb40\\udc41日", shown)
    assert_in("\\xe2\\x80\\xae", refusal("stat", "--format", "\u202e", "true") + refusal("\u202e"))


main()
