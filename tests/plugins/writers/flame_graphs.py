"""Callers in the text report, and the three formats of stacks."""
import re
from pathlib import Path
from xml.etree import ElementTree

from harness import assert_in, main, need_program, pmux, refusal, run, test, write

HOSTILE = "</title><script>&amp;\x1b[31m"
SVG = "{http://www.w3.org/2000/svg}"


def capture(stacks):
    """perf script's text for (count, frames from the innermost)."""
    lines = []
    for count, frames in stacks:
        for _ in range(count):
            lines.append(f"demo 7 1.{len(lines):06}: 1000000 cpu-clock:")
            lines += [f"\t4011{i:02x} {name} (/opt/demo)" for i, name in enumerate(frames)] + [""]
    return write("perf.txt", "\n".join(lines) + "\n")


def two_callers():
    return capture([(3, ["leaf", "big", "main"]), (1, ["leaf", "small", "main"])])


@test
def text_gives_self_inclusive_and_callers_within_100_columns():
    text = pmux("report", two_callers()).stdout
    assert re.search(r"leaf +~100.0% +~100.0% +demo +big 75%, small 25%", text), text
    assert re.search(r"big +~0.0% +~75.0% +demo +main 100%", text), text
    long = capture([(1, ["f" * 300, "g" * 300, "main"]), (1, ["f" * 300, "h" * 300, "main"])])
    for by in ("function", "thread/function"):
        table = pmux("report", long, "--by", by).stdout.split("\nFunctions")[-1]
        assert max(len(line) for line in table.splitlines()) <= 100, table


@test
def a_heavy_caller_is_shown_below_the_hottest_functions():
    leaves = [(2, [f"leaf{i}", "heavy" if i % 2 else f"light{i}", "main"]) for i in range(50)]
    assert re.search(r"heavy +~0.0% +~50.0%", pmux("report", capture(leaves)).stdout)


@test
def the_flame_graph_has_boxes_in_proportion_and_names_stay_text():
    pmux("report", capture([(3, ["leaf", "big", "main"]), (1, [HOSTILE, "main"])]), "-o", "a.svg")
    boxes = {group.find(f"{SVG}title").text.rsplit(" (", 1)[0]: group.find(f"{SVG}rect").attrib
             for group in ElementTree.parse("a.svg").iter(f"{SVG}g")}
    assert float(boxes["big"]["width"]) == 0.75 * float(boxes["main"]["width"]), boxes
    assert int(boxes["leaf"]["y"]) < int(boxes["big"]["y"]) < int(boxes["main"]["y"])
    assert boxes["leaf"]["x"] == boxes["big"]["x"] != boxes["main"]["x"]
    assert_in(HOSTILE.replace("\x1b", "\\x1b"), boxes)
    assert "<script" not in Path("a.svg").read_text()


@test
def pprof_opens_its_file():
    need_program("go")
    for name in ("a.pprof", "a.pb.gz"):
        pmux("report", two_callers(), "-o", name)
        top = run("go", "tool", "pprof", "-top", "-cum", name, env={"HOME": str(Path.cwd())}).stdout
        assert re.search(r"4ms +100% .* 4ms +100% +leaf", top), top
        assert re.search(r"3ms +75.00% +big", top), top


@test
def without_samples_each_format_says_how_to_get_them():
    counts = write("stat.txt", " Performance counter stats for 'x':\n\n  1,000  cycles\n")
    for name in ("a.svg", "a.pprof", "a.folded"):
        assert_in("measure with -g", refusal("report", counts, "-o", name))
        assert not Path(name).exists()


main()
