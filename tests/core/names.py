"""Who keeps a name: a user before what is built in, and what is built in beside a catalog."""
import json

from harness import SOURCE, assert_in, assert_near, main, parse, pmux, report, stat, test, write
from machines import lay_out

CAPTURE = SOURCE / "tests/fixtures/perf_stat/intervals.csv"  # 1,000 cycles, 1,500 instructions
ICELAKE = ("--cpu", "GenuineIntel-6-6A", "--smt", "off")
STACK = "app 10 1.000000: 1000 cpu-clock:\n\t401000 work (/app)\n\t402000 main (/app)\n\n"
LEVEL_1 = ("Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring")
# What a virtual machine counts for the built-in tree.
VIRTUAL = {"TOPDOWN.SLOTS_P": 1000, "IDQ_UOPS_NOT_DELIVERED.CORE": 200, "INT_MISC.UOP_DROPPING": 0,
           "TOPDOWN.BACKEND_BOUND_SLOTS": 400, "INT_MISC.CLEARS_COUNT": 0,
           "UOPS_RETIRED.SLOTS": 300, "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE": 30,
           "cycles": 200, "instructions": 300}


def capture(counts):
    return write("perf.csv", "".join(f"{count};;{name};1000000000;100.00;;\n"
                                     for name, count in counts.items()))


def add_catalog(metrics, name="vendor"):
    write(f".data/pmux/{name}/index.yaml",
          f"origin: a test\nmatch: {{cpu: GenuineIntel-6-6A}}\nmetrics:\n{metrics}")


def metrics_of(result):
    return {row["name"]: row["value"] for row in result.rows
            if row["kind"] == "metric" and row["scope"] == "total"}


def listed(*options):
    return [row for row in parse(pmux("list", "--format", "csv", *options).stdout)
            if row["kind"] == "metric"]


@test
def a_catalogs_node_that_cannot_be_counted_takes_the_builtin_formula():
    add_catalog("""
    - {name: Frontend_Bound, tree: topdown, expr: PERF_METRICS.FRONTEND_BOUND / 10, threshold: 1}
    - {name: tma_fetch_latency, parent: Frontend_Bound, expr: PERF_METRICS.RETIRING}
    - {name: Fetch_Bandwidth, parent: Frontend_Bound, expr: Frontend_Bound - tma_fetch_latency + 1}
    - {name: Bad_Speculation, tree: topdown, expr: cycles / 20}
    - {name: Backend_Bound, tree: topdown, expr: PERF_METRICS.BACKEND_BOUND, threshold: 90}
    - {name: Retiring, tree: topdown, expr: PERF_METRICS.RETIRING, threshold: 90}""")
    ours = report(*ICELAKE, capture(VIRTUAL))
    assert [ours.value(name) for name in LEVEL_1] == [20, 10, 40, 30]
    assert (ours.value("tma_fetch_latency"), ours.value("Fetch_Bandwidth")) == (15, 6)
    assert ours.bottlenecks()[0] == "Frontend_Bound"  # by the catalog's thresholds
    assert_in("PERF_METRICS.FRONTEND_BOUND was not counted", ours.notes)
    whole = report(*ICELAKE, capture({**VIRTUAL, "PERF_METRICS.FRONTEND_BOUND": 220}))
    assert whole.value("Frontend_Bound") == 22


@test
def builtin_nodes_that_a_catalogs_tree_lacks_stay():
    before = metrics_of(report(*ICELAKE, capture(VIRTUAL)))
    add_catalog("- {name: Frontend_Bound, tree: topdown, expr: cycles / 8}")
    assert metrics_of(report(*ICELAKE, "perf.csv")) == {**before, "Frontend_Bound": "25"}
    assert metrics_of(report(*ICELAKE, "-m", "builtin:topdown", "perf.csv")).items() \
        <= before.items()
    assert len(report(*ICELAKE, "-m", "topdown,Retiring", "perf.csv").all("Retiring")) == 1
    add_catalog("- {name: Frontend_Bound, tree: topdown, expr: cycles / 8}\n"
                "- {name: Other_Division, parent: Frontend_Bound, expr: cycles / 8}")
    assert not report(*ICELAKE, "perf.csv").all("Fetch_Latency")


@test
def a_catalogs_flat_metric_hides_the_builtin_one_only_if_it_gives_a_value():
    add_catalog("- {name: ipc, expr: 100 * instructions / cycles, unit: '%'}\n"
                "- {name: cpi, expr: PERF_METRICS.RETIRING, groups: [general]}")
    capture(VIRTUAL)
    assert metrics_of(report(*ICELAKE, "perf.csv"))["IPC"] == "1.5"
    assert metrics_of(report(*ICELAKE, "-m", "IPC", "perf.csv")) == {"ipc": "150"}
    assert set(metrics_of(report(*ICELAKE, "-m", "general", "perf.csv"))) >= {"IPC", "CPI"}
    assert list(metrics_of(report(*ICELAKE, "-m", "cpi", "perf.csv"))) == ["CPI"]
    assert metrics_of(report(*ICELAKE, "-m", "vendor:cpi", "perf.csv")) == {"cpi": ""}
    write("m.yaml", "metrics: [{name: Mine, expr: 3 * CPI}]")
    assert report(*ICELAKE, "-c", "m.yaml", "perf.csv").value("Mine") == 2


@test
def a_second_catalog_falls_back_to_the_first():
    add_catalog("- {name: Retiring, tree: topdown, expr: cycles / 4}", "older")
    add_catalog("- {name: Retiring, tree: topdown, expr: PERF_METRICS.RETIRING}", "newer")
    assert report(*ICELAKE, capture(VIRTUAL)).value("Retiring") == 50


@test
def a_counter_that_was_not_counted_is_not_a_catalogs_metric():
    add_catalog("- {name: Page_Faults, expr: 0 * cycles}\n- {name: peak_rss, expr: 7}")
    write("m.yaml", "metrics: [{name: Mine, expr: page_faults}, Fault_Count, Peak_Memory]")
    ours = report(*ICELAKE, "-c", "m.yaml", capture(VIRTUAL))
    assert metrics_of(ours) == {"Mine": "", "Fault_Count": "", "Peak_Memory": ""}


@test
def the_input_that_cannot_be_counted_is_the_reason():
    without_pmu = lay_out("root", {"sys/devices/system/cpu/online": "0"})
    write("m.yaml", "metrics: [{name: Mine, expr: page_faults / `sched:sched_switch`}]")
    ours = stat("-b", "linux", "-c", "m.yaml", "true", env=without_pmu)
    assert not ours.all("page_faults")
    assert ours.row("Mine")["reason"] == ours.row("sched:sched_switch")["reason"]


@test
def a_later_counter_yields_its_name():
    write("m.yaml", "metrics: [{name: Inclusive-Share, expr: 7},"
                    " {name: Twice, expr: 2 * inclusive_share}]")
    ours = report("-c", "m.yaml", "--by", "function",
                  write("perf.txt", STACK))
    assert (ours.value("inclusive_share"), ours.value("Twice")) == (7, 14)
    assert not ours.all("inclusive_share", "function")
    assert ours.value("builtin:inclusive_share", "function", "main") == 100


@test
def wall_time_stays_whole_beside_a_users_names():
    write("m.yaml", "metrics: [{name: Wall_Time, expr: 1}, {name: on-cpu, expr: 2},"
                    " {name: Off_CPU_Time, expr: 3}, {name: Twice, expr: 2 * off_cpu_time}]")
    assert metrics_of(stat("-c", "m.yaml", "-m", "wall_time,On_CPU,Twice", "true")) == {
        "Wall_Time": "1", "on-cpu": "2", "Twice": "6"}
    ours = stat("-c", "m.yaml", "-m", "builtin:wall_time", "sleep", "0.05")
    assert_near(sum(map(ours.value, ("builtin:On_CPU", "CPU_Starved", "Off_CPU"))), 100, 1e-6)
    assert ours.row("User_Code")["level"] == "2"
    assert ours.value("builtin:off_cpu_time") > 3
    assert not ours.all("On_CPU") and not ours.all("off_cpu_time")


@test
def profiles_bring_one_configuration_from_two_places():
    for place in "ab":
        write(f"{place}/m.yaml", "metrics: [{name: Faults, expr: page_faults},"
                                 " {name: Twice, expr: 2 * Faults}]")
        stat("-c", f"{place}/m.yaml", "--save", f"{place}.pmux", "true")
    assert list(metrics_of(report("a.pmux", "b.pmux"))) == ["Faults", "Twice"]


@test
def a_user_can_give_a_builtin_formula_an_input_that_it_lacks():
    write("m.yaml", "constants: {page_faults: 12}\nmetrics: [Fault_Count]")
    assert report("-c", "m.yaml", CAPTURE).value("Fault_Count") == 12
    write("m.yaml", "metrics: [{name: Page_Faults, expr: 12}, Fault_Count]")
    assert report("-c", "m.yaml", CAPTURE).row("Fault_Count")["status"] == "unavailable"


@test
def every_builtin_name_is_the_users_once_they_define_it():
    builtin = listed("-b", "linux")
    names = sorted({row["name"] for row in builtin if row["source"] == "builtin"})
    write(".data/pmux/mine.yaml", json.dumps({"metrics": [
        {"name": name.swapcase().replace("_", "-"), "expr": 1000 + i}
        for i, name in enumerate(names)]}))
    ours = report("-m", ",".join(names), CAPTURE)
    assert [ours.value(name) for name in names] == list(range(1000, 1000 + len(names)))
    assert len(metrics_of(ours)) == len(names)
    after = [row for row in listed("-b", "linux") if row["source"] == "builtin"]
    assert [(row["name"], row["parent"], row["formula"]) for row in after] == [
        ("builtin:" + row["name"], row["parent"] and "builtin:" + row["parent"], row["formula"])
        for row in builtin if row["source"] == "builtin"]


@test
def a_builtin_tree_stays_whole_beside_a_users_name():
    before = metrics_of(report(*ICELAKE, "-m", "topdown", capture(VIRTUAL)))
    write("m.yaml", "metrics: [{name: frontend bound, expr: 7}]\nconstants: {issue_slots: 1}")
    ours = report(*ICELAKE, "-c", "m.yaml", "-m", "topdown,Frontend_Bound",
                  "--set", "FRONTEND_BOUND=8", "perf.csv")
    before["builtin:Frontend_Bound"] = before.pop("Frontend_Bound")
    assert metrics_of(ours) == {**before, "frontend bound": "8"}
    assert ours.row("Fetch_Latency")["level"] == "2"
    assert metrics_of(report(*ICELAKE, "-c", "m.yaml", "-m", "builtin:frontend-bound",
                             "perf.csv")) == {"builtin:Frontend_Bound": "20"}


@test
def a_gate_means_the_users_metric():
    write("m.yaml", "metrics: [{name: retiring, expr: 7}, topdown]")
    options = ("diff", *ICELAKE, "-c", "m.yaml", capture(VIRTUAL), "perf.csv", "--fail-if")
    pmux(*options, "Retiring > 8")
    pmux(*options, "Retiring > 6", status=1)
    pmux(*options, "builtin:Retiring > 29", status=1)
    pmux(*options, "builtin:Retiring > 31")


@test
def a_users_helper_takes_the_name_only_when_it_is_reported():
    write("m.yaml", "constants: {retiring: 7}\nmetrics: [topdown]")
    assert metrics_of(report(*ICELAKE, "-c", "m.yaml", capture(VIRTUAL)))["Retiring"] == "30"
    both = metrics_of(report(*ICELAKE, "-c", "m.yaml", "-m", "topdown,Retiring", "perf.csv"))
    assert (both["retiring"], both["builtin:Retiring"]) == ("7", "30")


@test
def a_users_metric_joins_a_group_of_the_first_release():
    write(".data/pmux/mine.yaml", "metrics: [{name: Mine, expr: 1, groups: [general]}]")
    assert set(metrics_of(report("-m", "general", CAPTURE))) >= {"Mine", "IPC"}


@test
def a_users_group_comes_before_a_builtin_metric():
    write(".data/pmux/mine.yaml", "metrics: [{name: Mine, expr: 1, groups: [fault_count]}]")
    assert metrics_of(stat("-m", "Fault_Count", "true")) == {"Mine": "1"}


main()
