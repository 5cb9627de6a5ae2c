"""What scripts rely on: the release's options, columns, keys, names and exit statuses."""
import json
import re
import shutil
from pathlib import Path

from harness import SOURCE, assert_none, fold, main, parse, pmux, run, test
from release import CAPTURES, FIXTURES, HEAT, PROGRAMS, TREE, assert_kept, old

COMMANDS = ("stat", "report", "diff", "merge", "list", "explain", "plan", "catalog", "doctor",
            "check-backend")


@test
def its_options_are_all_there():
    def options(tool, command):
        """Each spelling, and whether it takes a value."""
        lines = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)( [^ ])?", tool(command, "--help").stdout,
                           re.M)
        return {(name, bool(value)) for *names, value in lines for name in names if name}

    for command in COMMANDS:
        assert len(options(old, command)) > 2, command
        assert_none([(command, *each) for each in options(old, command) - options(pmux, command)])


def keys_of(value, path=""):
    if isinstance(value, dict):
        return {each for key, item in value.items() for each in keys_of(item, f"{path}/{key}")}
    if isinstance(value, list):
        return {path} | {each for item in value for each in keys_of(item, path)}
    return {path}


@test
def its_command_lines_give_its_columns_and_keys():
    shutil.copy(FIXTURES / "yaml/mine.yaml", ".")
    old("stat", "-r", 3, "--save", "a.pmux", "--", HEAT, "fast", 1)
    old("stat", "-r", 3, "--save", "b.pmux", "--", HEAT, "fast", 2)
    run(PROGRAMS / "synthesize", "accelerator", "gpu.pmux", 60)
    for line in (
            "stat -- true", "stat -r 2 -e page-faults,task-clock -D 1 -- sleep 0.01",
            "stat -b linux -m all -l 2 --unfold --no-multiplex --drill --smt off true",
            f"stat -I 10 --spans --by interval,thread,region -- {HEAT} fast 1",
            f"stat --by function,line -g --top 3 -- {PROGRAMS}/hot time 20",
            "stat -c mine.yaml --set width=2 --option linux.none=1 -- true", "stat -- false",
            "report a.pmux b.pmux", "report --by kernel,dispatch --top 2 --kernel mul gpu.pmux",
            "merge a.pmux b.pmux", "diff a.pmux b.pmux",
            "diff a.pmux b.pmux --fail-if page_faults>1", "diff gpu.pmux gpu.pmux --by kernel",
            "list --cpu zen4 cache", "explain --cpu spr Memory_Bound", "plan --gpu gfx942",
            "plan --cpu GenuineIntel-6-8F -l 2 --smt on", "doctor -b linux"):
        command, *rest = line.split()
        results = {}
        for form in ("csv", "json"):
            status = None
            for tool in (old, pmux):
                done = tool(command, "--format", form, "-o", "out", *rest, status=status)
                results[form, tool] = Path("out").read_text()
                status = done.returncode
            assert status in (0, 1), line
        columns = [results["csv", tool].partition("\n")[0].split(",") for tool in (old, pmux)]
        assert columns[1][:len(columns[0])] == columns[0], line
        was, now = (keys_of(json.loads(results["json", tool])) for tool in (old, pmux))
        # A row leaves out its empty keys, which in a live run depend on the moment.
        assert_none([(line, key) for key in was - now
                     if command != "stat" or not key.startswith(("/rows/", "/notes"))])


@test
def its_exit_statuses_stay():
    Path("junk").write_text("junk\n")
    for line in ("stat ./missing", "stat ./junk", "stat -m No_Such_Metric true", "stat --no-such",
                 "stat --save no/folder true", "report junk", "report missing", "diff junk",
                 "explain No_Such_Metric", "doctor -b nothing", "no-such-command"):
        pmux(*line.split(), status=old(*line.split(), status=None).returncode)


@test
def its_captures_give_its_rows():
    for words in CAPTURES:
        words = ("report", "--format", "csv", *words)
        assert_kept(old(*words).stdout, pmux(*words).stdout, words[-1].name)
    words = ("report", "--format", "csv", "-c", FIXTURES / "yaml/mine.yaml", "-m", "all",
             FIXTURES / "perf_stat/intervals.csv")
    assert_kept(old(*words).stdout, pmux(*words).stdout, "mine.yaml", ("counter", "metric"))


@test
def its_built_in_names_are_all_there():
    def names(tool, hardware):
        rows = parse(tool("list", "--format", "csv", *hardware).stdout)
        return {(row["device"], fold(name)) for row in rows if row["kind"] != "device"
                for name in (row["name"], row["tree"], *row["groups"].split(", ")) if name}

    cpus = ("spr", "icx", "skx", "adl", "zen2", "zen3", "zen4", "zen5", "0x410fd0c0", "0x410fd490",
            "0x410fd4f0")
    for hardware in [(), *(("--cpu", cpu) for cpu in cpus),
                     *(("--gpu", gpu) for gpu in ("gfx90a", "gfx942", "gfx1100", "sm_90"))]:
        assert_none([(hardware, name) for name in names(old, hardware) - names(pmux, hardware)])


@test
def its_yaml_keys_are_all_there():
    def keys(tree):
        schema = json.loads((tree / "packaging/schema.json").read_text())
        return {name for key in keys_of(schema) for name in re.findall(r"/properties/(\w+)", key)}

    assert len(keys(TREE)) > 30
    assert_none(sorted(keys(TREE) - keys(SOURCE)))


main()
