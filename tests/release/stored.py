"""What users stored with the release: profiles, catalogs and their own metrics."""
import os
import re
import shutil
from collections import Counter
from pathlib import Path

from harness import (Report, assert_in, assert_none, data, fold, main, parse, pmux, run, test,
                     write)
from release import (CAPTURES, DATABASES, FIXTURES, HEAT, PROGRAMS, assert_kept, nvidia, old,
                     opencl, query)

# The release's columns of each view, but for the numbers of calls, parts and series.
VIEWS = {
    "counts": "rank, host, run, time_ns, duration_ns, cpu, pid, tid, region, device, name,"
              " instance, raw, enabled_ns, running_ns, value, unit, status, reason",
    "records": "rank, host, run, kind, name, device, region, begin_ns, end_ns, id, pid, tid, cpu,"
               " queue, grid, workgroup, bytes, address, weight",
    "readings": "device, name, instance, group_id, pass, kind, raw, value, status, reason",
    "frames JOIN records USING (call)":
        "begin_ns, tid, depth, frames.address, function, module, source",
    "devices": "name, kind, id, description",
    "constants": "device, name, value",
}


def assert_whole(path):
    """Its report is kept, with the scopes that it remembers, and so is all of it when converted."""
    words = ("report", "--format", "csv", path)
    before = old(*words).stdout
    assert_kept(before, pmux(*words, "--save", "converted.pmux").stdout, path)
    assert_kept(before, pmux(*words[:-1], "converted.pmux").stdout, f"{path}, converted")
    for view, columns in VIEWS.items():
        was, now = (Counter(query(each, f"SELECT {columns} FROM {view}")[1])
                    for each in (path, "converted.pmux"))
        assert_none([(path, view, row) for row in was - now])
    for view in ("parts", "facts", "notes", "definitions", "frames", *list(VIEWS)[:3]):
        was, now = (query(each, f"SELECT * FROM {view} LIMIT 0")[0]
                    for each in (path, "converted.pmux"))
        assert now[:len(was)] == was, view


@test
def its_live_profiles_open_whole():
    write("mine.yaml", "metrics: [{name: Twice, expr: 2 * page_faults}]")
    for index, options in enumerate([
            ("-r", 3), ("-I", 10), ("-e", "page-faults,task-clock", "--by", "thread"),
            ("--spans",), ("-c", "mine.yaml")]):
        old("stat", "--save", f"{index}.pmux", *options, "--", HEAT, "fast", 2)
        assert_whole(f"{index}.pmux")
    os.remove("mine.yaml")
    run("gzip", "4.pmux")
    ours = Report(pmux("report", "--format", "csv", "4.pmux.gz").stdout)
    assert ours.value("Twice") == 2 * ours.value("page_faults")


@test
def its_sampled_profiles_open_whole():
    for options in (("--by", "function,line", "-g", "--", PROGRAMS / "hot", "time", 20),
                    ("--by", "function", "-e", "page-faults,task-clock", "--", PROGRAMS / "hot")):
        old("stat", "--save", "a.pmux", *options)
        assert query("a.pmux", "SELECT count(*) FROM frames")[1] > [(0,)]
        assert_whole("a.pmux")
        words = ("report", "--format", "folded", "a.pmux")
        assert sorted(old(*words).stdout.splitlines()) == sorted(pmux(*words).stdout.splitlines())


@test
def its_gpu_profiles_open_whole():
    run(PROGRAMS / "synthesize", "accelerator", "synthetic.pmux", 60)
    assert_whole("synthetic.pmux")
    for backend in (opencl, nvidia):
        words, env = backend()
        old("stat", "--save", f"{backend.__name__}.pmux", "--by", "dispatch", *words, env=env)
        assert_whole(f"{backend.__name__}.pmux")


@test
def its_profiles_of_captures_open_whole():
    for words in CAPTURES:
        old("report", "--save", f"{words[-1].name}.pmux", *words)
        assert_whole(f"{words[-1].name}.pmux")


@test
def its_merged_profiles_open_whole_and_merge_with_todays():
    for rank, tool in enumerate((old, old, pmux)):
        tool("stat", "--save", "run.%r.pmux", "--", HEAT, "fast", 1, env={"PMI_RANK": str(rank)})
    old("merge", "-o", "both.pmux", "run.0.pmux", "run.1.pmux")
    assert_whole("both.pmux")
    pmux("merge", "-o", "all.pmux", "both.pmux", "run.2.pmux")
    ours = Report(pmux("report", "--format", "csv", "all.pmux").stdout)
    faults = {row["id"]: int(row["value"]) for row in ours.all("page_faults", "rank")}
    assert sorted(faults) == ["0", "1", "2"] and sum(faults.values()) == ours.value("page_faults")
    pmux("diff", "run.0.pmux", "run.2.pmux", "--fail-if", "calls in region step > 0%")


@test
def its_profile_of_a_killed_run_opens_and_a_damaged_one_is_refused():
    run("sh", "-c", f"trap '' XFSZ; ulimit -f 6000; {PROGRAMS}/synthesize accelerator a.pmux 99999",
        status=1)
    words = ("report", "--format", "csv", "a.pmux")
    done = pmux(*words)
    assert_in("incomplete", done.stderr)
    assert_kept(old(*words).stdout, done.stdout, "killed")
    run("sqlite3", "a.pmux", "UPDATE raw_records SET grid = 1 WHERE id = 7")
    assert_in("checksum", pmux(*words, status=2).stderr)


def assert_catalog_is_whole(path, *hardware):
    def listed(tool):
        rows = parse(tool("list", "--format", "csv", *hardware).stdout)
        return {(row["kind"], row["device"], row["name"], row["encoding"], row["formula"],
                 row["parent"], row["unit"]) for row in rows
                if row["source"].startswith("theirs") or row["encoding"]}

    plain = listed(old)
    old("catalog", "add", "--name", "theirs", path)
    theirs = listed(old) - plain
    assert theirs, path
    assert_none([(path.name, row) for row in theirs - listed(pmux)])
    assert_in("theirs", pmux("catalog", "list").stdout)
    pmux("catalog", "remove", "theirs")


@test
def its_catalogs_open_whole():
    for name, *hardware in DATABASES:
        assert_catalog_is_whole(FIXTURES / name, *hardware)


@test
def its_catalogs_of_real_databases_open_whole():
    assert_catalog_is_whole(data("x86/intel-perfmon"), "--cpu", "spr")
    assert_catalog_is_whole(data("x86/linux-pmu-events"), "--cpu", "zen4")
    assert_catalog_is_whole(data("arm64/telemetry"), "--cpu", "0x410fd490")


def names_taken_since():
    """Of metrics, counters, groups and trees, as they are on this machine."""
    def names(tool):
        rows = parse(tool("list", "--format", "csv").stdout)
        return {name for row in rows if row["kind"] != "device"
                for name in (row["name"], row["tree"], *row["groups"].split(", "))
                if re.fullmatch(r"[A-Za-z]\w+", name)}

    known = {fold(name) for name in names(old)}
    taken = {fold(name): name for name in sorted(names(pmux)) if fold(name) not in known}
    return [*taken.values(), *{"inclusive_share", "critical_ns", "wall_time"} - set(taken)]


@test
def a_users_metric_keeps_its_meaning_when_a_built_in_one_takes_its_name():
    # In another spelling, and each with a value that no built-in one has.
    values = {name.swapcase(): 7000 + index for index, name in enumerate(names_taken_since())}
    write("mine.yaml", "metrics:\n" + "".join(
        f"  - {{name: {name}, expr: {value} + 0 * page_faults}}\n"
        f"  - {{name: Uses_{value}, expr: {name.swapcase()} + 1}}\n"
        for name, value in values.items()))
    selection = ("-m", ",".join([*map(str.lower, values), *(f"Uses_{n}" for n in values.values())]))

    def check(text):
        ours = Report(text)
        for name, value in values.items():
            found = [row["value"] for row in ours.all(name) if row["kind"] == "metric"]
            assert found == [str(value)], (name, found)
            assert ours.value(f"Uses_{value}") == value + 1, name

    for tool, path in ((old, "old.pmux"), (pmux, "new.pmux")):
        tool("stat", "-c", "mine.yaml", *selection, "--save", path, "-o", "a.csv", "true")
        check(Path("a.csv").read_text())
        check(pmux("report", "--format", "csv", path).stdout)
    for name, value in list(values.items())[::4]:
        for bound, status in ((value + 0.5, 0), (value - 0.5, 1)):
            pmux("diff", "old.pmux", "new.pmux", "--fail-if", f"{name.lower()} > {bound}",
                 status=status)
    shutil.move("mine.yaml", write(f"{os.environ['XDG_DATA_HOME']}/pmux/mine.yaml", ""))
    check(pmux("stat", *selection, "--format", "csv", "-o", "-", "true").stdout)


main()
