"""What the page and the trace hold, and what the reports on ranks say. No browser is needed."""
import json
import os
from pathlib import Path

import scenes
from harness import assert_in, main, pmux, refusal, run, test, write
from scenes import HOSTILE


@test
def source_text_is_there_only_on_request():
    assert "line10()" not in Path(scenes.program()).read_text()
    page = Path(scenes.program("--option", "html.source=on")).read_text()
    assert "line10()" in page and "line16()" not in page
    assert_in("'yes' is neither on nor off",
              refusal("report", "app.pmux", "-o", "a.html", "--option", "html.source=yes"))


@test
def a_source_that_is_gone_or_no_file_is_named():
    os.mkfifo("pipe.c")
    for name, words in (("gone.c", "cannot read gone.c"), ("pipe.c", "pipe.c is not a plain file")):
        page = scenes.program("--option", "html.source=on", source=name)
        assert_in(words, Path(page).read_text())


@test
def every_part_of_the_code_has_its_budget():
    run("synthesize", "sprawl", "a.pmux", 12000)
    pmux("report", "a.pmux", "-o", "page.html")
    assert Path("page.html").stat().st_size < 4000000


@test
def the_trace_has_waits_and_threads_names():
    trace = json.loads(Path(scenes.program("--format", "perfetto", output="a.json")).read_text())
    events = trace["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events
             if event["name"] == "thread_name"}
    waits = [(names[event["tid"]], event["pid"], event["name"], event["ts"], event["dur"],
              event["args"]) for event in events if event.get("cat") == "wait"]
    assert waits == [
        ("waits of runner 100", 100, "sleep", 1.2e6, 3e5, {"waits": 1, "function": "nap"}),
        ("waits of runner 100", 100, "socket", 1.5e6, 1e5,
         {"waits": 5, "function": "fetch", "object": HOSTILE})], waits
    assert names[100] == "runner" and trace["otherData"]["records_without_time"] == 0
    assert all(event["name"] != "undrawn" for event in events)


def facts(*inputs):
    return json.loads(pmux("report", *inputs, "--format", "json").stdout)["facts"]


@test
def a_job_takes_as_long_as_its_slowest_rank():
    inputs = scenes.ranks(slow=2, count=4)
    pmux("merge", "-o", "job.pmux", *inputs)
    for job in (inputs, ["job.pmux"]):
        assert [facts(*job)[key] for key in ("elapsed_ns", "slowest_rank", "median_rank_ns")] == \
            ["2000000000", "2", "500000000"]
        assert_in("2.000 s elapsed, 4 ranks (rank 2 is the slowest; the median took 500.0 ms)",
                  pmux("report", *job).stdout)
    assert "slowest_rank" not in facts(*scenes.ranks(slow=None, count=4))
    live = ["0.pmux", "1.pmux"]
    for name, seconds in zip(live, (0, 0.05), strict=True):
        pmux("stat", "--save", name, "--", "sleep", seconds)
    assert int(facts(*live)["elapsed_ns"]) == max(int(facts(name)["elapsed_ns"]) for name in live)


@test
def a_catalogs_node_has_the_advice_of_the_one_that_it_replaces():
    write(".data/pmux/vendor/index.yaml", """
source: vendor
origin: a database
match: {cpu: GenuineIntel-6-8F}
metrics:
  - {name: Backend_Bound, tree: topdown, expr: 50}
  - {name: Core_Bound, parent: Backend_Bound, expr: 40}
  - {name: Novel_Bound, parent: Core_Bound, expr: 30}
""")
    text = pmux("explain", "--cpu", "spr", "Novel_Bound").stdout
    assert_in("Break long chains with several accumulators", text)


main()
