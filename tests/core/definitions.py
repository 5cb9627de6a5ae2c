"""Metric YAML: its errors, names, includes, matching and trees."""
import json
import random
import re

from harness import *

CAPTURE = SOURCE / "tests/fixtures/perf_stat/intervals.csv"  # 1,000 cycles, 1,500 instructions


def with_yaml(text, *options):
    return report("-c", write("m.yaml", text), *options, CAPTURE)


def error(text):
    write("m.yaml", text)
    return refusal("plan", "-b", "linux", "-c", "m.yaml")


@test
def errors_give_file_line_column_and_cause():
    entry = "metrics:\n  - name: A\n"
    for text, place, cause in (
            ("metrcs: []", "1:1", "did you mean 'metrics'"),
            (entry + "    exrp: 1", "3:5", "did you mean 'expr'"),
            (entry + "    expr: 1 + page_fualts", "3:15", "did you mean 'page"),
            (entry + "    expr: 1 + * 2", "3:15", "expected"),
            (entry + "    expr: (1 + 2", "3:17", ")"),
            (entry + "    expr: mxa(1, 2)", "3:11", "did you mean 'max'"),
            (entry + "    expr: B\n  - name: B\n    expr: 2 * A", "5:15", "A -> B -> A"),
            (entry + "    expr: 1\n  - name: A\n    expr: 2", "4:5", "duplicate name 'A'"),
            (entry + "    expr: 1\n    expr: 2", "4:5", "duplicate key"),
            (entry + "    expr: 1\n    parent: Nobody", "4:13", "Nobody"),
            (entry + "    expr: 1\n    range: [0,5, 1]", "4:12", "decimals after a point"),
            (entry + "    expr: 0,5 * 2", "3:12", "point"),
            (entry, "2:5", "has no 'expr'"),
            (entry + "\texpr: 1", "3:1", "tab"),
            ("include: [nowhere.yaml]", "1:11", "nowhere.yaml"),
            ("level: deep", "1:8", "from 1 to 64")):
        message = error(text)
        assert f"m.yaml:{place}:" in message and cause in message, (text, message)


@test
def a_saved_file_gives_the_clean_files_result():
    clean = "metrics:\n  - name: Größe\n    expr: instructions / cycles\n"
    for form in (clean.replace("\n", "\r\n").encode(), clean.encode("utf-8-sig"), clean.encode("utf-16"),
                 ("# title\n---\n\n" + clean + "  -\n\n").encode(),
                 clean.replace("metrics", "Metrics").replace("expr: instr", "EXPR: INSTR").encode()):
        assert with_yaml(form).value("Größe") == 1.5


@test
def names_are_folded_unless_that_is_ambiguous():
    text = "metrics: [{name: Hit Rate, expr: 1}, {name: hit_rate, expr: 2}, {name: 4K, expr: '`Hit Rate` + hit_rate'}]"
    assert with_yaml(text, "-m", "4k").value("4K") == 3
    assert [row["value"] for row in with_yaml(text, "-m", "m:hit_rate").all("hit_rate")] == ["2"]
    message = refusal("report", "-c", "m.yaml", "-m", "HIT-RATE", CAPTURE)
    assert "Hit Rate" in message and "hit_rate" in message, message


@test
def includes_are_relative_and_follow_the_hardware():
    write("chips/old.yaml", "constants: {width: 4}")
    write("chips/new.yaml", "constants: {width: 6}")
    write("chips/index.yaml", "include:\n - {file: old.yaml, match: {cpu: GenuineIntel-6-55}}\n"
                              " - {file: new.yaml, match: {cpu: 'GenuineIntel-6-(8F|CF)'}}\n"
                              " - {file: missing.yaml, match: {gpu: gfx942}}")
    text = "include: chips/index.yaml\nmetrics: [{name: Room, expr: width * cycles}]"
    assert with_yaml(text, "--cpu", "GenuineIntel-6-55-4").value("Room") == 4000
    assert with_yaml(text, "--cpu", "GenuineIntel-6-CF").value("Room") == 6000
    assert with_yaml(text, "--cpu", "GenuineIntel-6-CF", "--set", "width=8").value("Room") == 8000


@test
def a_division_by_zero_costs_one_metric_and_is_counted():
    ours = with_yaml("metrics: [{name: Bad, expr: 1 / (cycles - 1000)}, {name: Good, expr: cycles},"
                     " {name: Vendor, expr: 1 / (cycles - 1000), divide_by_zero: zero}]")
    assert (ours.row("Bad")["status"], ours.row("Bad")["reason"]) == ("unavailable", "division by zero")
    assert (ours.value("Good"), ours.value("Vendor")) == (1000, 0)
    assert_in("left 1 value unavailable, first in Bad", ours.notes)


TREE = """
trees: [{name: t, partition: true}]
metrics:
  - {name: Big, expr: 70, tree: t, threshold: 50, partition: true}
  - {name: Small, expr: 30, tree: t, threshold: 50}
  - {name: Twin, expr: 5, parent: Big, threshold: 50}
  - {name: Cause, expr: cause, parent: Big, threshold: self > parent / 2, advice: Mend it., sibling: Twin}
  - {name: Minor, expr: 5, parent: Big, threshold: 50}
constants: {cause: 60}
"""


@test
def the_bottleneck_is_marked_and_the_rest_is_folded():
    assert with_yaml(TREE).bottlenecks() == ["Big", "Cause"]
    text = pmux("report", "-c", "m.yaml", CAPTURE).stdout
    assert "Mend it." in text and "Twin" in text and "Minor" not in text, text
    assert_in("Minor", pmux("report", "-c", "m.yaml", "--unfold", CAPTURE).stdout)


@test
def the_path_takes_the_largest_node_over_its_threshold_in_random_trees():
    rng = random.Random(1)

    def grow(parent, depth):
        """Gives the lines of a subtree, and its path."""
        lines, paths = [], {}
        for value in rng.sample(range(1, 100), rng.randint(1, 4) if depth else 0):
            name, threshold = f"{parent}_{value}", rng.randint(0, 70)
            below, path = grow(name, depth - 1)
            place = "tree: t" if parent == "N" else f"parent: {parent}"
            lines += [f"- {{name: {name}, expr: {value}, threshold: {threshold}, {place}}}", *below]
            paths[value if value > threshold else 0] = [name, *path] if value > threshold else []
        return lines, paths[max(paths)] if paths else []

    for _ in range(30):
        lines, path = grow("N", 4)
        assert with_yaml("\n".join(["metrics:", *lines]), "-l", "4").bottlenecks() == path


@test
def a_suspect_value_is_printed_but_is_never_the_bottleneck():
    ours = with_yaml(TREE, "--set", "cause=95")
    assert (ours.value("Cause"), ours.row("Cause")["status"], ours.bottlenecks()) == (95, "suspect", ["Big"])
    ours = with_yaml(TREE.replace("expr: 70,", "expr: 70, range: [0, 50],"))
    assert (ours.row("Big")["status"], ours.bottlenecks()) == ("suspect", [])


@test
def the_schema_takes_the_shipped_files_and_has_every_key():
    try:
        import jsonschema, yaml
    except ImportError:
        need(False, "python3-jsonschema and python3-yaml")
    text = (SOURCE / "packaging/schema.json").read_text()
    jsonschema.Draft7Validator.check_schema(json.loads(text))
    schema = jsonschema.Draft7Validator(json.loads(text))
    for path in [*SOURCE.glob("configs/*/**/*.yaml"), *SOURCE.glob("examples/*/*.yaml")]:
        if path.name.endswith(".default.yaml"):
            continue
        if path.name != "cpu-names.yaml" or "events:" in path.read_text():
            schema.validate(yaml.load(path.read_text(), yaml.CSafeLoader))
    for bad in ("metrcs: []", "metrics: [{name: A}]", "metrics: [{name: A, expr: 1, range: [1]}]", "level: 0"):
        assert not schema.is_valid(yaml.safe_load(bad)), bad
    keys = set(re.findall(r'\{"(\w+)", read_', (SOURCE / "core/catalog/definitions.c").read_text()))
    parts = [schema.schema, *schema.schema["definitions"].values(), schema.schema["definitions"]["include"]["anyOf"][1]]
    assert keys == {key for part in parts for key in part.get("properties", ())}


main()
