"""What pmux diff matches with what, and what it tells people of it."""
import html
import json
import re
from pathlib import Path

from harness import assert_in, main, need_program, parse, pmux, run, test, write
from inputs import HOSTILE, counts, hostile_pair, samples


def times(*words, scope="function", key=("id", "module")):
    """The milliseconds of A and B."""
    rows = parse(pmux("diff", "--format", "csv", "--by", scope, *words).stdout)
    return {tuple(row[each] for each in key):
            tuple(float(row[side]) / 1e6 if row[side] else None for side in ("baseline", "value"))
            for row in rows if row["scope"] == scope and row["name"] in ("cpu-clock", "total_ns")}


def causes(*words):
    result = json.loads(pmux("diff", "--format", "json", *words).stdout)
    return [(cause["scope"], cause["id"], cause["change"] / 1e6) for cause in result["causes"]]


@test
def it_leads_with_time_and_folds_what_did_not_change():
    inputs = (counts("a.csv", 2, page_faults=1000, steady=5, nearly=1000),
              counts("b.csv", 3, page_faults=500, steady=5, nearly=1001))
    text = pmux("diff", *inputs).stdout
    assert text.startswith("Elapsed time +50.0%, from 2.000 s to 3.000 s"), text
    assert "Fault_Count" in text and "steady" not in text and "nearly" not in text, text
    assert_in("steady", pmux("diff", "--unfold", *inputs).stdout)
    pmux("diff", *inputs, "--fail-if", "elapsed > 40%", status=1)
    pmux("diff", *inputs, "--fail-if", "elapsed > 60%")


@test
def functions_of_one_name_in_two_modules_stay_apart():
    one, other = ("work", "/lib/liba.so"), ("work", "/lib/libb.so")
    inputs = samples("a", {(one,): 10, (other,): 1}), samples("b", {(one,): 10, (other,): 9})
    assert times(*inputs) == {one: (10, 10), other: (1, 9)}
    assert causes("--by", "function", *inputs) == [("function", "work", 8)]
    done = pmux("diff", *inputs, "--fail-if", "samples in function work > 50%", status=1)
    assert_in("function work (/lib/libb.so) went from 1 to 9", done.stdout)


@test
def a_renamed_program_and_a_newer_library_are_the_same_but_another_library_is_not():
    before = {(("solve", "old"),): 4, (("pack", "libz.so.1"),): 2, (("mix", "liba.so"),): 1}
    after = {(("solve", "new"),): 6, (("pack", "libz.so.2"),): 3, (("mix", "libb.so"),): 1}
    inputs = samples("a", before), samples("b", after)
    assert times(*inputs) == {("solve", "new"): (4, 6), ("pack", "libz.so.2"): (2, 3),
                              ("mix", "liba.so"): (1, None), ("mix", "libb.so"): (None, 1)}
    assert times(*inputs, scope="module/function", key=("part", "id"))["new", "solve"] == (4, 6)


@test
def a_function_that_only_one_side_has_can_be_the_cause():
    inputs = samples("a", {("solve",): 50}), samples("b", {("solve",): 50, ("check",): 9})
    assert causes("--by", "function", *inputs) == [("function", "check", 9)]


@test
def kernels_are_matched_whichever_gpu_a_job_got():
    for name, device, us in (("a.json", 0, 2000), ("b.json", 1, 3000)):
        kernel = {"ph": "X", "cat": "kernel", "name": "multiply", "pid": device, "tid": 7,
                  "ts": 1000, "dur": us, "args": {"device": device, "stream": 7, "correlation": 1}}
        write(name, json.dumps({"schemaVersion": 1, "traceEvents": [kernel]}))
    assert times("a.json", "b.json", scope="kernel", key=["id"]) == {("multiply",): (2, 3)}


@test
def processes_are_matched_by_name_and_added_up():
    inputs = (samples("a", {(11, "cc", "parse"): 2, (12, "cc", "parse"): 3, (13, "ld", "link"): 4}),
              samples("b", {(21, "ld", "link"): 4, (22, "cc", "parse"): 9}))
    assert times(*inputs, scope="process", key=["id"]) == {("cc",): (5, 9), ("ld",): (4, 4)}
    assert times(*inputs, scope="process/function", key=("part", "id"))["cc", "parse"] == (5, 9)
    pmux("diff", *inputs, "--fail-if", "cpu-clock in process cc > 50%", status=1)
    pmux("diff", *inputs, "--fail-if", "cpu-clock in process/function link > 50%")


@test
def waits_are_matched_and_explain_the_time():
    for name, ms in (("a", 100), ("b", 400)):
        pmux("stat", "--by", "wait", "--save", name, "phases", 1, 1, 1, ms)
    before, after = times("a", "b", scope="wait", key=("id", "module", "detail"))[
        "back_off", "phases", "sleep"]
    assert before >= 90 and after >= 390
    assert {("wait", "back_off"), ("node", "Sleep_Wait")} <= {c[:2] for c in causes("a", "b")}
    pmux("diff", "a", "b", "--fail-if", "total_ns in wait back_off > 2e8", status=1)


@test
def a_gate_fails_when_b_newly_fails():
    for status in (0, 1, 2):
        pmux("stat", "--save", status, "sh", "-c", f"exit {status}", status=status)
    for a, b, fails in ((0, 1, 1), (1, 2, 1), (1, 1, 0), (1, 0, 0), (0, 0, 0)):
        done = pmux("diff", a, b, "--fail-if", "page_faults > 1e9", status=fails)
        assert (f"B exited with status {b}" in done.stdout) == bool(fails), done.stdout
    pmux("diff", 0, 1)


@test
def it_warns_of_another_cpu_or_gpu():
    run("synthesize", "accelerator", "gpu.pmux", 6)
    for option, models, source in (("--cpu", ("icx", "spr"), counts("a.csv", 1, cycles=5)),
                                   ("--gpu", ("gfx90a", "gfx942"), "gpu.pmux")):
        for name, model in zip("ab", models, strict=True):
            pmux("report", option, model, "--save", name + option, source)
        warning = f"the {option[2:].upper()}s differ"
        assert_in(warning, pmux("diff", "a" + option, "b" + option).stdout)
        assert warning not in pmux("diff", "a" + option, "a" + option).stdout


@test
def an_interval_ends_where_the_value_must():
    run("synthesize", "runs", "a", 1, 2, 40, 1)
    run("synthesize", "runs", "b", 2, 2, 40, 0.001)
    [row] = [row for row in parse(pmux("diff", "--format", "csv", "a", "b").stdout)
             if row["name"] == "counter_0"]
    assert float(row["change_low"]) == -float(row["baseline"]) < float(row["change"]), row


@test
def markdown_keeps_names_as_text():
    need_program("cmark-gfm")
    pmux("diff", "--by", "function", *hostile_pair(), "--fail-if", "samples > 1%", "-o", "out.md",
         status=1)
    assert Path("out.md").read_text().startswith("### Elapsed time +")
    page = run("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough",
               "out.md").stdout
    assert set(re.findall(r"<(\w+)", page)) <= {"h3", "ul", "li", "strong", "code", "p", "table",
                                                "thead", "tbody", "tr", "th", "td", "details",
                                                "summary"}, page
    cells = [html.unescape(text) for text in re.findall(r"<code>(.*?)</code></td>", page)]
    assert {f"{name} (/bin/app)" for name in HOSTILE} <= set(cells), cells
    assert "someone" not in re.sub("<code>.*?</code>", "", page)
    assert all(row.count("<td") in (0, 7) for row in page.split("<tr>"))


@test
def markdown_fits_in_a_comment():
    inputs = [samples(name, {(f"{n}{'<' * 400}",): ms for n in range(90)})
              for name, ms in (("a", 1), ("b", 2))]
    text = pmux("diff", "--format", "markdown", *inputs, "--fail-if", "samples in function > 1%",
                status=1).stdout
    assert len(text) < 65536 and "have the rest" in text, len(text)


main()
