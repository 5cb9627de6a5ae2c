"""The HTML report as a reader uses it, in one browser."""
import itertools
import json
import re

import scenes
from browser import browser, until
from harness import SOURCE, assert_in, assert_near, data, main, pmux, run, test, write
from scenes import HOSTILE

LEVEL, ADVICE = 2, 10  # in a column of the page's data
BOXES = ".flame-boxes button"


def flame_box(name):
    return f'{BOXES}[aria-label="{name}"]'


def share_of(page, name):
    return page.box(flame_box(name))["width"] / page.box(flame_box("all"))["width"]


def color_of(page, name):
    return page.value("getComputedStyle(one(arguments[0])).backgroundColor", flame_box(name))


def select(page, label, words):
    page.value("""(select => {
        select.selectedIndex = [...select.options].findIndex(each => each.text === arguments[1]);
        select.dispatchEvent(new Event('change'));
    })(one(`select[aria-label="${arguments[0]}"]`))""", label, words)


def is_in_view(page, selector, words=""):
    """Whether its middle is on the screen, with nothing over it."""
    return page.value("""((node, box = node.getBoundingClientRect()) =>
        box.left >= 0 && box.right <= innerWidth &&
        node.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2))
    )(arguments[0])""", page.find(selector, words))


def assert_apart(page, selector):
    boxes = page.value("""all(arguments[0]).map(node => node.getBBox())
        .map(box => [box.x, box.x + box.width, box.y, box.y + box.height])""", selector)
    assert len(boxes) >= 5, boxes
    for a, b in itertools.combinations(boxes, 2):
        across, down = (min(a[i + 1], b[i + 1]) - max(a[i], b[i]) for i in (0, 2))
        assert min(across, down) <= 1, (a, b)


@test
def it_opens_with_the_time_the_findings_and_the_hottest_function():
    page = browser().open(scenes.program())
    assert page.text("#elapsed") == "600 ms elapsed"
    assert re.search(r"Computing.* in (sweep|term) .*Try: Compute less", page.text("#findings"))
    assert is_in_view(page, "#findings")
    assert page.text("#function h3") == "sweep"
    assert_in("60.0% (120 ms) its own", page.text("#function"))
    assert page.texts("#callers .call") == ["60.0%solve"]
    assert page.texts("#callees .call") == ["20.0%term inlined"]
    assert_in("Computing bottleneck~100.0%", page.text("#function-metrics"))
    assert page.texts("#lines td.name") == ["app.c:3", "app.c:10", "app.c:11"]
    assert page.text("#lines .hottest") == "40.0%40.0%app.c:10"
    assert_in("solve", page.value("""(getSelection().selectAllChildren(one('#function')),
                                      String(getSelection()))"""))
    page.value("getSelection().removeAllRanges()")
    page.click("#callers .selectable", "solve")
    assert page.texts("#callees .call") == ["60.0%sweep", "20.0%copy"]
    page.click("#by-function td button", "walk")
    assert_in("10.0% (20 ms) with all that it calls", page.text("#function"))
    assert is_in_view(page, "#function h3", "walk")


@test
def the_flame_graph_zooms_searches_and_inverts():
    page = browser().open(scenes.program())
    assert_near(share_of(page, "solve"), 0.8, absolute=0.005)
    page.click(flame_box("solve"))
    assert page.text("#function h3") == "solve"
    assert_near(share_of(page, "sweep"), 0.75, absolute=0.005)
    assert "load" not in page.texts(BOXES)
    page.type(flame_box("solve"), "Down")
    assert page.text(".flame-caption").startswith("sweep60.0% (120 ms)")
    page.click(".flame button", "Reset zoom")
    assert_in("load", page.texts(BOXES))
    page.type(".flame [type=search]", "L")
    assert page.text(".flame-matches") == "100.0% match"
    page.type(".flame [type=search]", "k")
    assert (page.text(".flame-matches"), page.texts(".found[aria-label]")) == \
        ("10.0% match", ["walk", "walk"])
    page.click(".flame [name=invert]")
    assert_near(share_of(page, "copy"), 0.3, absolute=0.005)
    page.click(flame_box("copy"))
    assert page.texts(BOXES) == ["all", "copy", "solve", "load", "main", "main"]
    assert_near(share_of(page, "load"), 1 / 3, absolute=0.005)


@test
def it_shows_cpu_time_waits_or_both_in_any_colour():
    page = browser().open(scenes.program())
    assert "nap" not in page.texts(BOXES)
    assert color_of(page, "sweep") == color_of(page, "solve") != color_of(page, "copy")
    for palette, legend in (("bottleneck", "ComputingFaulting"), ("Faults_Per_Ms", "00.83331.667")):
        select(page, "Colour by", palette)
        assert_in(legend, page.text(".legend"))
        assert color_of(page, "sweep") == color_of(page, "term")
        assert len({color_of(page, name) for name in ("sweep", "copy", "solve")}) == 3
    select(page, "What to show", "Waits")
    assert page.text("#function h3") == "nap"
    assert_near(share_of(page, "[sleep]"), 0.75, absolute=0.005)
    select(page, "What to show", "CPU time and waits")
    assert_near(share_of(page, "nap"), 0.5, absolute=0.005)
    assert_near(share_of(page, "sweep"), 0.2, absolute=0.005)
    select(page, "What to show", "page-faults")
    assert page.texts(BOXES) == ["all", "main", "load", "copy"]


@test
def names_and_source_text_stay_text():
    page = browser().open(scenes.program("--option", "html.source=on"))
    assert_in(f"10\tline10(); // {HOSTILE}", page.text("#lines .hottest"))
    assert page.texts("#lines td.name") == [str(n) for n in (1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13)]
    assert_in("changed after the run", page.text("#lines"))
    page.click(BOXES, HOSTILE[:8])
    assert page.text("#function h3") == HOSTILE
    assert page.value("[document.title, all('img, main script').length]") == ["./app · pmux", 0]


@test
def waits_are_on_the_timeline_and_each_scope_has_a_table():
    page = browser().open(scenes.program("--by", "process,thread,module,function,wait,thread/wait"))
    for title in ("Processes", "Threads", "Modules", "Waits", "Waits by thread"):
        assert_in(title, page.texts("nav a"))
    assert_in("100runner", page.text("#by-thread tbody"))
    assert_in("fetchsocket25.0%100 ms5", page.text("#by-wait tbody"))
    assert page.value("laneTracks().map(lane => `${lane.title} ${lane.note}`)") == \
        ["waits runner 100"]
    page.type("#timeline canvas", "n")
    assert page.text("#picked") == "sleep · 300 ms from 200 ms in nap"
    page.type("#timeline canvas", "n")
    assert_in(f"5 waits, together 100 ms from 500 ms in fetch for {HOSTILE}", page.text("#picked"))


@test
def a_node_low_in_a_long_tree_has_its_details_in_view():
    name = scenes.long_tree()
    for width in (None, 400):
        page = browser().open(name, width)
        for node in ("Chain_7_Level_6", "Chain_4_Level_6"):
            page.click("[role=treeitem] .clip", node)
            assert is_in_view(page, "#detail h3", node) and is_in_view(page, "[aria-selected=true]")
    details = page.text("#detail")
    assert_in("Mend chain 4. (as for Chain_4_Level_1)", details)
    assert_in("when Chain_4_Level_6 is above 2% (here 7.0%) and Chain_4_Level_5 is at least 3%",
              details)
    assert_in("MetricsChain_4_Level_58.0%Inputs", details)
    assert page.value("all('[role=treeitem] .clip').every(name => name.clientWidth > 30 && "
                      "name.scrollWidth <= name.clientWidth)")
    assert page.value("document.documentElement.scrollWidth <= innerWidth")


@test
def every_node_of_intels_catalog_has_advice():
    pmux("catalog", "add", data("x86/intel-perfmon"))
    pmux("report", "--cpu", "spr", "-l", 6, data("x86/toplev-synthetic/spr/counts.named.csv"),
         "-o", "page.html")
    page = browser().open("page.html")
    groups = json.loads(page.text("#data"))["groups"]
    advice = [column[ADVICE] for column in groups[-1]["columns"] if column[LEVEL]]
    assert len(advice) == 114 and all(advice) and len(set(advice)) > 40, advice
    page.click("[role=treeitem] .clip", "Core_Bound")
    assert re.search(r"Try.*accumulators.*Core_Bound is above 10% \(here 13.3%\) and Backend_Bound"
                     r".*MetricsBackend_Bound28.1%Memory_Bound14.8%", page.text("#detail"))


@test
def merged_ranks_give_the_jobs_time_and_name_the_slow_one():
    pmux("report", *scenes.ranks(slow=28, count=30), "-o", "page.html")
    page = browser().open("page.html")
    assert page.text("#elapsed") == \
        "2 s elapsed on 30 ranks · the slowest is rank 28; the median rank took 500 ms"
    assert re.match(r"28slowest.*2 s", page.texts("#by-rank tbody tr")[0])


@test
def many_kernels_are_legible_and_a_row_leads_to_its_dot():
    name = scenes.kernels()
    for width in (None, 400):
        page = browser().open(name, width)
        assert page.texts("#by-kernel td.subject")[:2] == ["demo::blend<1>", "demo::blend<2>"]
        assert "_ZN" not in page.text("main")
        page.value("one('#by-kernel').scrollIntoView()")
        assert is_in_view(page, "#by-kernel td", "Traffic_Limited")
        page.click("#by-kernel tr:nth-child(23) .dot")
        page.settle()
        assert is_in_view(page, "circle.chosen", "demo::blend<23> ·")
        assert_in("void demo::blend<23>(float*)", page.text(".picked-kernel"))
        assert_apart(page, ".roofline .label")
        assert page.box(".roofline text", "FLOP/byte")["height"] >= 11
        assert page.value("document.documentElement.scrollWidth <= innerWidth")
    assert_in("6 of 60 kernels are not drawn", page.text(".omitted"))
    assert page.texts(".omitted .name") == [f"demo::blend<{n}>" for n in range(10, 70, 10)]
    page.type("#timeline canvas", "n")
    assert page.text("#picked").startswith("demo::blend<1> ·")


@test
def kernels_of_several_gpus_share_their_columns():
    trace = (SOURCE / "tests/fixtures/torch/trace.json").read_text()
    write("job/a.json", trace)
    other = trace.replace('"rank": 3', '"rank": 4')
    write("job/b.json", other.replace('"device": 0', '"device": 1'))
    pmux("report", "job", "-o", "job.html")
    page = browser().open("job.html")
    assert page.texts("#by-kernel th").count("total") == 1
    assert_in("cuda1", page.text("#by-kernel tbody"))
    assert "" not in page.texts("#by-kernel td.number")


@test
def sorting_stays_back_returns_and_the_theme_is_remembered():
    page = browser().open(scenes.kernels())
    for _ in range(2):
        page.click("#by-kernel th button", "total")
    order = page.texts("#by-kernel td.subject")
    assert order[0] == "demo::blend<60>"
    page.click("#by-kernel label", "All columns")
    assert_in("traffic", page.text("#by-kernel th"))
    assert page.texts("#by-kernel td.subject") == order
    assert page.text("#by-kernel [aria-sort=ascending]") == "total"

    page.click("nav a", "Kernels")
    page.click("#by-kernel td.subject button", "blend<60>")
    assert is_in_view(page, "[aria-selected=true]")
    page.call("/back", {})
    assert page.call("/url").endswith("page.html#by-kernel")
    until(lambda: is_in_view(page, "#by-kernel h2"), "the table to return")

    def background():
        return page.value("getComputedStyle(document.body).backgroundColor")

    before = background()
    page.click("#theme")
    chosen = background()
    page.call("/refresh", {})
    assert background() == chosen != before
    page.click("#theme")


@test
def stacks_that_do_not_fit_keep_their_last_function():
    run("synthesize", "sprawl", "a.pmux", 20000)
    pmux("report", "a.pmux", "-o", "page.html")
    page = browser().open("page.html")
    assert_in("To fit the page, stacks under", page.text("#code .hint"))
    assert page.text("#function h3") == "hot"
    assert_in("10.0% (500 ms) its own", page.text("#function"))
    page.click(".flame [name=invert]")
    assert_near(share_of(page, "hot"), 0.1, absolute=0.002)


main()
