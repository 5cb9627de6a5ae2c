"""The page of a comparison, in a browser."""
import re

from browser import browser
from harness import assert_in, main, pmux, run, test
from inputs import HOSTILE, counts, hostile_pair, samples


def page_of(*words, width=None):
    pmux("diff", "-o", "page.html", *words)
    return browser().open("page.html", width)


def tinge(page, selector, words, style="color"):
    """Which of red and green there is more of."""
    color = page.value(f"getComputedStyle(arguments[0]).{style}", page.find(selector, words))
    red, green = map(float, re.findall(r"[\d.]+", color)[:2])
    if abs(red - green) < 0.08 * max(red, green) or max(red, green) < 60 and "rgb(" in color:
        return "grey"
    return "red" if red > green else "green"


def tinge_of_change(page, name):
    page.value("saying('#changes .value', arguments[0]).querySelector('.change').id = arguments[0]",
               name)
    return tinge(page, f"#{name}", "")


def program(name, solve, load):
    return samples(name, {("main", "solve", "sweep"): solve, ("main", "load"): load,
                          ("main", "steady"): 40})


@test
def it_opens_with_the_time_and_colours_better_and_worse():
    page = page_of(counts("a.csv", 2, page_faults=900, cycles=100, instructions=100, odd=1, same=1),
                   counts("b.csv", 3, page_faults=300, cycles=100, instructions=200, odd=2, same=1))
    assert_in("+50.0%, from 2.000 s to 3.000 s", page.text("h1"))
    assert tinge(page, ".top", "", "borderLeftColor") == "red"
    tinges = {"duration_time": "red", "Fault_Count": "green", "IPC": "green", "odd": "grey"}
    assert {name: tinge_of_change(page, name) for name in tinges} == tinges
    assert page.box("#changes")["height"] and page.value("one('#flames').hidden")
    assert not page.value("one('#rest').checkVisibility()")
    page.click("summary")
    assert page.value("saying('#rest .name', 'same').checkVisibility()")


@test
def its_one_count_is_that_of_its_rows_and_its_bounds_are_possible():
    run("synthesize", "runs", "a", 1, 2, 40, 1)
    run("synthesize", "runs", "b", 2, 2, 40, 0.001)
    for words in (("a", "b"), ("--by", "function", program("c", 50, 30), program("d", 90, 10))):
        page = page_of(*words)
        [(changed, listed)] = re.findall(r"(\d+) of (\d+)", page.text("main"))
        assert int(changed) == len(page.texts("#changes .value")) > 0
        assert int(listed) == int(changed) + len(page.texts("#rest .value"))
        if words[0] == "a":
            assert page.text("#changes td.interval").startswith("-100.0% to -")


@test
def the_flame_graph_shows_where_b_spends_more_and_less():
    page = page_of("--by", "function", program("a", 50, 30), program("b", 90, 10))
    assert page.texts("#causes td.name") == [f"function {name} (/bin/app)"
                                             for name in ("sweep", "load")]
    box = ".flame-boxes button"
    assert [tinge(page, box, name, "backgroundColor") for name in ("sweep", "load", "steady")] \
        == ["red", "green", "grey"]
    whole = page.box(box, "main")["width"]
    assert abs(page.box(box, "sweep")["width"] / whole - 140 / 260) < 0.01
    page.click("option", "Width: B")
    assert abs(page.box(box, "sweep")["width"] / whole - 90 / 140) < 0.01
    page.click(box, "sweep")
    assert_in("50 ms → 90 ms (+40 ms)", page.text(".flame-caption"))
    assert page.box(box, "sweep")["width"] == whole


@test
def names_stay_text():
    page = page_of("--by", "function", *hostile_pair())
    assert page.value("[document.title, all('img, main script').length]") == ["pmux comparison", 0]
    assert set(HOSTILE) <= set(page.texts(".flame-boxes button"))
    assert {f"function {name} (/bin/app)" for name in HOSTILE} <= set(page.texts(".place th"))


@test
def a_narrow_window_has_names_and_changes_in_view():
    page = page_of("--by", "function", program("a", 50, 30), program("b", 90, 10), width=400)
    assert page.value("document.documentElement.scrollWidth") <= 400
    for cell in ("#causes td.name", "#causes td.change", "#changes td.change"):
        assert page.box(cell)["width"] > 60 and page.box(cell)["right"] <= 400, cell


main()
