"""The limits of docs/formats.md on definitions and runs, each just below and just above.

The figures are read from that page. A command has 60 seconds of CPU time, and 1 GiB unless its test
says otherwise.
"""
import re
import resource
from pathlib import Path

from harness import BUILD, SOURCE, assert_in, main, pmux, test, write
from machines import lay_out

CAPTURE = SOURCE / "tests/fixtures/perf_stat/intervals.csv"
LIMITS = (SOURCE / "docs/formats.md").read_text().partition("## Limits")[2]


def stated(row, unit):
    line = re.search(rf"^\| {row}.*", LIMITS, re.M)[0]
    return int(re.search(rf"(\d[\d,]*) {unit}", line)[1].replace(",", ""))


def cap(gibibytes):
    resource.setrlimit(resource.RLIMIT_AS, (gibibytes << 30, gibibytes << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def has_edge(attempt, limit, *, words=None, slack=0):
    """`slack` is for what pmux adds to the input's own."""
    below = attempt(limit - slack)
    assert below.returncode == 0, f"{limit - slack}: {below.returncode}, {below.stderr[:300]}"
    above = attempt(limit + 1)
    assert above.returncode > 0, f"{limit + 1} gives {above.returncode}"
    assert_in(words or str(limit), above.stderr.replace(",", ""))


def capped(*words, gibibytes=1, **options):
    return pmux(*words, status=None, preexec_fn=lambda: cap(gibibytes), **options)


def with_yaml(text):
    return capped("report", "-c", write("m.yaml", text), "-o", "out.csv", CAPTURE)


def with_formula(text):
    return with_yaml(f'metrics: [{{name: A, expr: "{text}"}}]')


def bulk(what, *options, gibibytes=1):
    return lambda count: capped("report", *options, "-o", "out.csv",
                                write("order", f"bulk {count} {what}\n"), gibibytes=gibibytes,
                                env={"PMUX_PLUGIN_PATH": f"{BUILD}/tests/lib/bulk"})


@test
def size_of_yaml():
    size = stated("A YAML file", "MiB")
    has_edge(lambda count: with_yaml("#" * count), size << 20, words=f"{size} M")


@test
def nesting_of_yaml():
    depth = stated("A YAML file", "levels")
    assert_in("expected keys", with_yaml("[" * depth + "]" * depth).stderr)
    assert_in(f"limit of {depth}", with_yaml("[" * (depth + 1) + "]" * (depth + 1)).stderr)


@test
def nodes_of_yaml():
    def attempt(count):
        metrics, rest = divmod(count - 3, 1000)  # each has 7 nodes and 993 groups
        lines = [f"- {{name: M{i}, expr: 1, groups: *g}}" for i in range(metrics)]
        lines[0] = lines[0].replace("*g", f"&g [{'g,' * 993}]")
        return with_yaml("\n".join(["metrics:", *lines, *["-"] * rest]))

    has_edge(attempt, stated("A YAML file", "nodes"))


@test
def depth_of_includes():
    def attempt(count):
        for level in range(2, count + 1):
            write(f"{level}.yaml", f"include: {level + 1}.yaml" if level < count else "")
        return with_yaml("include: 2.yaml")

    has_edge(attempt, stated("Includes", "files"))


@test
def depth_of_an_expression():
    limit = stated("An expression", "levels")
    for before, after in (("(", ")"), ("-", ""), ("abs(", ")"), ("1 if 0 else ", "")):
        has_edge(lambda count, before=before, after=after:
                 with_formula(before * (count - 1) + "cycles" + after * (count - 1)), limit)


@test
def length_of_a_chain_of_metrics_in_either_order():
    def attempt(count, order):
        lines = [f"- {{name: M{i}, expr: {f'M{i - 1}' if i else 'cycles'} + 1}}"
                 for i in range(count)]
        return with_yaml("\n".join(["metrics:", *order(lines)]))

    for order in (list, reversed):
        has_edge(lambda count, order=order: attempt(count, order),
                 stated("An expression", "levels"))


@test
def number_of_operations():
    has_edge(lambda count: with_formula("cycles" + "+1" * count),
             stated("All expressions", "distinct"), slack=10)


@test
def length_of_a_vector():
    limit = stated("All expressions", "elements")
    has_edge(lambda count: with_formula(f"count(cycles[0..{count - 1}])"), limit)
    has_edge(lambda count: with_formula(f"count(cycles[0,0..{count - 2}])"), limit)
    has_edge(bulk("instances"), limit)


@test
def depth_of_a_tree():
    def attempt(count):
        return with_yaml("metrics:\n- {name: M0, expr: 1}\n" + "".join(
            f"- {{name: M{i}, expr: 1, parent: M{i - 1}}}\n" for i in range(1, count)))

    has_edge(attempt, stated("A tree", "levels"))


@test
def length_of_a_name():
    for form in ("metrics: [{name: NAME, expr: 1}]", "constants: {? NAME : 1}",
                 "events: [{name: NAME, encoding: event=1}]",
                 "metrics: [{name: A, expr: has(NAME)}]"):
        has_edge(lambda count, form=form: with_yaml(form.replace("NAME", "n" * count)),
                 stated("The name", "bytes"))


@test
def cpus_of_a_machine():
    def attempt(count):
        return capped("plan", "-b", "linux",
                      env=lay_out("root", {"sys/devices/system/cpu/online": f"0-{count - 1}"}))

    has_edge(attempt, stated("A machine", "CPUs"))
    assert bulk("cpus", "--by", "cpu")(8200).returncode == 0
    assert_in("cpu,8199,", Path("out.csv").read_text())


@test
def devices_of_a_run():
    has_edge(bulk("devices"), stated("A run", "devices"))


@test
def series_of_a_run():
    has_edge(bulk("series"), stated("A run", "series"), slack=1)


@test
def ranks_and_repeats_of_a_run():
    has_edge(bulk("ranks", gibibytes=2), stated("A run", "ranks"))
    has_edge(bulk("runs"), stated("A run", "repeats"))


@test
def threads_of_a_run():
    has_edge(bulk("threads", "--by", "thread", "--top", "1", gibibytes=6),
             stated("Kernels", "of each"))


main()
