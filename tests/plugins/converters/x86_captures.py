"""The vendors' x86 databases, against the results of perf and toplev."""
import json
import re

from harness import *


def check(mismatches, ours, expected, *where):
    """`expected` is a percentage, or nan."""
    row = ours.row(*where)
    if not (not row["value"] if expected == "nan" else
            row["value"] and near(float(row["value"]), float(expected), 0, 0.06)):
        mismatches.append((where, expected, row["value"], row["reason"]))


@test
def every_percentage_that_perf_printed():
    folder, mismatches = data("x86/captures"), []
    rows = [row for row in table(folder / "expected.csv") if row["status"].startswith("match")]
    for database in sorted({row["db"] for row in rows}):
        chip = database.split("-")[0]
        pmux("catalog", "add", "--name", "kernel",
             data(f"x86/linux-pmu-events{database[len(chip):]}/{chip}"))
        for file in sorted({row["file"] for row in rows if row["db"] == database}):
            ours = report("--cpu", chip, "--smt", "on", "-m", "kernel:all", folder / file,
                          *(["--set", "INT_MISC.UOP_DROPPING=0"] if "builtin" in file else []))
            for row in rows:
                if (row["file"], row["db"]) == (file, database):
                    check(mismatches, ours, row["perf_printed_percent"], row["metric"], "total",
                          None, row["pmu"] or None)
            if "builtin" in file:
                assert ours.row("Frontend_Bound")["status"] == "estimated"
    assert_none(mismatches)
    assert len(rows) == 302


@test
def every_node_on_which_toplev_agrees_with_intel():
    pmux("catalog", "add", data("x86/intel-perfmon"))
    mismatches, checked = [], 0
    for cpu in ("skx", "icx", "spr"):
        folder = data(f"x86/toplev-synthetic/{cpu}")
        for capture in ("counts.named.csv", "counts.raw.csv"):
            ours = report("--cpu", cpu, "--smt", "off", "-l", "6", "--by", "interval",
                          "--set", "SYSTEM_TSC_FREQ=2e9", folder / capture)
            rows = table(folder / "expected.csv")
            differing = {row["metric"] for row in rows if row["agree"] == "0"}
            for row in rows:
                # Where toplev has a formula of its own, its log can lack an event of Intel's.
                if "raw" in capture and row["metric"] in differing and \
                        "not counted" in ours.row(row["metric"])["reason"]:
                    continue
                if row["agree"] == "1":
                    check(mismatches, ours, row["toplev_value"], row["metric"], "interval",
                          f"{row['interval']}.000000000")
                    checked += 1
            assert_none([(cpu, capture, *each) for each in mismatches])
    assert checked > 2300, checked


@test
def the_bottlenecks_that_toplev_names_on_sapphire_rapids():
    pmux("catalog", "add", data("x86/intel-perfmon"))
    folder = data("x86/toplev-synthetic/spr")
    ours = report("--cpu", "spr", "--smt", "off", "-l", "6", "--by", "interval",
                  "--set", "SYSTEM_TSC_FREQ=2e9", folder / "counts.named.csv")
    theirs = {row["interval"]: row["metric"] for row in table(folder / "expected.csv") if row["toplev_bottleneck"] == "1"}
    assert {interval: ours.bottlenecks("interval", f"{interval}.000000000")[-1] for interval in "1234"} == theirs


@test
def toplevs_cores_with_smt():
    pmux("catalog", "add", data("x86/intel-perfmon"))
    folder, mismatches = data("x86/toplev-synthetic/skx-smt"), []
    ours = report("--cpu", "skx", "--smt", "on", "-l", "2", "--by", "interval,core",
                  folder / "counts.raw.csv")
    cells = {(row["time"], row["id"], row["name"]): row for row in ours.rows}
    theirs = parse("".join(line for line in open(folder / "toplev-output.csv") if line[0] != "#"))
    nodes = [row for row in theirs if row["Area"] != "MUX"]
    for row in nodes:
        cell = cells[row["Timestamp"] + 8 * "0", f"S0-{row['CPUs'][:2]}", row["Area"].split(".")[-1]]
        if not near(float(cell["value"]), float(row["Value"]), 0, 0.06):
            mismatches.append((row, cell["value"]))
    assert_none(mismatches)
    assert len(nodes) == 48


def read(path):
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt").read()


def listed_metrics(cpu, source):
    rows = parse(pmux("list", "--cpu", cpu, "--format", "csv").stdout)
    return [row for row in rows if row["kind"] == "metric" and row["source"] == source]


@test
def no_definition_is_dropped_or_left_untranslated():
    databases = {
        "intel-perfmon": {"skx": "SKX", "icx": "ICX", "spr": "SPR", "gnr": "GNR"},
        "linux-pmu-events": {name: name for name in ("amdzen3", "amdzen4", "amdzen5", "alderlake",
                                                     "sapphirerapids", "skylakex", "tigerlake")}}
    for database, chips in databases.items():
        pmux("catalog", "add", "--name", "vendor", data(f"x86/{database}"))
        for cpu, folder in chips.items():
            theirs = set()
            for path in data(f"x86/{database}/{folder}").rglob("*.json*"):
                if path.parent.name != "perf":
                    theirs |= {fold(name) for name in re.findall(r'"MetricName": "([^"]*)"', read(path))}
            ours = listed_metrics(cpu, "vendor")
            assert_none(sorted(theirs - {fold(row["name"]) for row in ours}))
            assert_none([(cpu, row["name"], row["reason"]) for row in ours
                         if "translate" in row["reason"]])
            assert theirs


@test
def likwids_groups_convert_and_plan():
    pmux("catalog", "add", "--name", "likwid", data("x86/likwid-groups"))
    for database in ("intel-perfmon", "linux-pmu-events"):
        pmux("catalog", "add", data(f"x86/{database}"))
    for cpu, folder in dict(skx="skylakeX", icx="ICX", spr="SPR", gnr="GNR", zen4="zen4",
                            zen5="zen5").items():
        ours = listed_metrics(cpu, "likwid")
        groups = {group for row in ours for group in row["groups"].split(", ")}
        assert_none([path.stem for path in data(f"x86/likwid-groups/{folder}").glob("*.txt")
                     if path.stem not in groups])
        assert_none([(cpu, row["name"], row["reason"]) for row in ours
                     if row["reason"] and "no backend here has" not in row["reason"]])
        assert sum(not row["reason"] for row in ours) > len(ours) / 2
        assert_in("cpu/event=", pmux("plan", "--cpu", cpu, "-m", "likwid:all").stdout)


main()
